import { Parser } from "csv-parse";
import { MAX_RECORD, type Sink, TOO_LONG } from "./reader.ts";

/** No line holds a NUL, so that ends a record here. */
const END_OF_RECORD = "\0";

/** Making a parser takes longer than reading a record, so each delimiter keeps one. */
const parsers = new Map<string, Parser>();

/**
 * The values of a delimited record, or undefined while a quote is still open. A quote counts only at
 * the start of a value, as in Excel. The delimiter " " stands for any run of spaces.
 */
export function splitValues(text: string, delimiter: string): string[] | undefined {
  if (!text.includes('"')) return delimiter === " " ? text.trim().split(/ +/) : text.split(delimiter);
  const written = writtenValues(text, delimiter);
  return (delimiter === " " ? written?.filter(Boolean) : written)?.map((value) => unquoted(value, delimiter));
}

/** Whether a record goes on in the next line. */
function endsInQuotes(text: string, delimiter: string): boolean {
  return writtenValues(text, delimiter) === undefined;
}

/** A record's values with their quotes. Undefined while one is still open. */
function writtenValues(text: string, delimiter: string): string[] | undefined {
  const values: string[] = [];
  for (let from = 0, at = 0; at >= 0; from = at + delimiter.length) {
    at = from;
    if (text[at] === '"') {
      at = text.indexOf('"', at + 1);
      while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
      if (at < 0) return undefined;
    }
    at = text.indexOf(delimiter, at);
    values.push(text.slice(from, at < 0 ? text.length : at));
  }
  return values;
}

/** csv-parse is slow, so it gets only the values that have quotes inside their quotes. */
function unquoted(value: string, delimiter: string): string {
  if (value[0] !== '"') return value;
  if (value.indexOf('"', 1) === value.length - 1) return value.slice(1, -1);
  const options = { delimiter, record_delimiter: END_OF_RECORD, relax_quotes: true, skip_empty_lines: true };
  const parser = parsers.get(delimiter) ?? new Parser({ ...options, relax_column_count: true });
  parsers.set(delimiter, parser);
  // csv-parse looks ahead by a delimiter's length before it ends a record.
  parser.write(value + END_OF_RECORD.repeat(Buffer.byteLength(delimiter) + 3));
  const parsed: string[] | null = parser.read();
  if (parsed?.length !== 1) parsers.delete(delimiter);
  return parsed?.[0] ?? value;
}

/**
 * Joins the lines of a record whose quoted value holds line breaks. A stray quote would swallow the
 * records after it, so when the joined record is refused, only its first line is, and the rest are read again.
 */
export class QuotedLines {
  private lines: string[] = [];
  private first = 0;
  private size = 0;

  /** @param take returns why it refuses a record, or undefined. */
  constructor(
    private readonly sink: Sink,
    private readonly delimiter: () => string,
    private readonly take: (values: string[], line: number, lines: number) => string | undefined,
  ) {}

  get pendingFrom(): number | undefined {
    return this.lines.length > 0 ? this.first : undefined;
  }

  add(text: string, number: number): void {
    this.read([text], number);
  }

  end(): void {
    while (this.lines.length > 0) this.read(this.refuse("a quote is never closed"), this.first + 1);
  }

  private read(texts: string[], firstNumber: number): void {
    const waiting = texts.reverse();
    for (let number = firstNumber, text = waiting.pop(); text !== undefined; number++, text = waiting.pop()) {
      if (this.lines.length === 0) [this.first, this.size] = [number, 0];
      this.lines.push(text);
      this.size += text.length + 1;
      // Inside a quoted value, a line closes it only with a quote that is not doubled.
      const mayBeWhole = this.lines.length === 1 || !endsInQuotes(`"${text}`, this.delimiter());
      const values =
        mayBeWhole && this.size <= MAX_RECORD ? splitValues(this.lines.join("\n"), this.delimiter()) : undefined;
      if (!values && this.size <= MAX_RECORD) continue;
      const reason = values ? this.take(values, this.first, this.lines.length) : TOO_LONG;
      if (reason) {
        for (const again of this.refuse(reason).reverse()) waiting.push(again);
        number = this.first;
      } else this.lines = [];
    }
  }

  /** Rejects the first line. So that no line is read again without end, a later one that opens a quote too goes with it. */
  private refuse(reason: string): string[] {
    const [first = "", ...rest] = this.lines;
    this.lines = [];
    this.sink.reject(this.first, first, reason);
    while (
      rest.length > 1 &&
      endsInQuotes(rest[0] ?? "", this.delimiter()) &&
      endsInQuotes(`"${rest[0]}`, this.delimiter())
    ) {
      this.sink.reject(++this.first, rest.shift() ?? "", reason);
    }
    return rest;
  }
}
