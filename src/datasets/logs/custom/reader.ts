import { RE2JS, RE2Set } from "re2js";
import { Zone } from "../../../base/clock-time.ts";
import { QuotedLines, splitValues } from "../parse/delimited.ts";
import {
  type CustomFormat,
  type Fields,
  type LogReader,
  needsTimezone,
  type ParseOptions,
  type Sink,
  sqlName,
  type ValueType,
} from "../parse/reader.ts";
import { RecordLines } from "../parse/record-lines.ts";
import { type TimeParser, timeParser } from "./time-pattern.ts";

/** RE2 takes time in proportion to the text, whatever the pattern, so a user's regex cannot hang an import. */
function compile(pattern: string): RE2JS {
  return RE2JS.compile(pattern, /\(\?<[=!]/.test(pattern) ? RE2JS.LOOKBEHINDS : 0);
}

/** A user's format, ready to use. @throws Error that says what is wrong with it. */
export class CompiledFormat {
  readonly columns: string[];
  readonly types: Record<string, ValueType>;
  readonly timeAt: number;
  readonly parseTime: TimeParser;
  readonly recordStart: RE2JS | undefined;
  private readonly regex: RE2JS | undefined;
  private readonly groups: number[];

  constructor(readonly format: CustomFormat) {
    const { regex, delimiter, columns, types = {}, time, recordStart } = format;
    if ((regex === undefined) === (delimiter === undefined)) throw new Error('it needs either "regex" or "delimiter"');
    // Where a record can have several lines, a dot matches their breaks too.
    this.regex = regex === undefined ? undefined : compile(recordStart ? `(?s)${regex}` : regex);
    const named = Object.entries(this.regex?.namedGroups() ?? {}).sort(([, a], [, b]) => a - b);
    const names = columns ?? named.map(([name]) => name);
    if (names.length === 0) throw new Error('it needs "columns", or a regex with named groups');
    if (columns && this.regex && this.regex.groupCount() !== columns.length)
      throw new Error(`its regex has ${this.regex.groupCount()} groups, and "columns" names ${columns.length}`);
    const unknown = [time.column, ...Object.keys(types)].find((name) => !names.includes(name));
    if (unknown !== undefined) throw new Error(`it has no column "${unknown}"`);
    this.groups = columns ? columns.map((_, index) => index + 1) : named.map(([, group]) => group);
    this.columns = names.map(sqlName);
    if (new Set(this.columns).size < names.length) throw new Error("two of its columns have the same name");
    this.types = Object.fromEntries(
      names.map((name) => [sqlName(name), (Object.hasOwn(types, name) && types[name]) || "text"]),
    );
    this.timeAt = names.indexOf(time.column);
    this.parseTime = timeParser(time.format);
    this.recordStart = recordStart === undefined ? undefined : compile(recordStart);
  }

  isHeader(values: string[] | undefined): boolean {
    return values?.length === this.columns.length && values.every((value, at) => sqlName(value) === this.columns[at]);
  }

  /** A record's values, or undefined when it does not have the format's shape. As in Hive, a regex must match all of it. */
  split(text: string): string[] | undefined {
    if (!this.regex) return splitValues(text, this.format.delimiter ?? ",");
    // A Matcher would run twice, the second time for the groups.
    const [, spans] = this.regex
      .re2()
      .matchWithGroup(text, 0, text.length, RE2Set.ANCHOR_BOTH, this.regex.groupCount() + 1);
    return spans ? this.groups.map((group) => text.slice(spans[2 * group], spans[2 * group + 1])) : undefined;
  }
}

export class CustomReader implements LogReader {
  readonly state: { previous: number };
  private readonly format: CompiledFormat;
  private readonly lines: RecordLines | QuotedLines;

  constructor(
    private readonly options: ParseOptions & { format: CustomFormat },
    private readonly sink: Sink,
    state?: object,
  ) {
    this.state = { previous: 0, ...state };
    this.format = new CompiledFormat(options.format);
    const { delimiter, recordStart } = options.format;
    this.lines =
      delimiter && !recordStart
        ? new QuotedLines(
            sink,
            () => delimiter,
            (values, line, count) => this.take(values, line, count),
          )
        : new RecordLines(sink, (text, line, count) =>
            this.take(text.trim() === "" ? [] : this.format.split(text), line, count),
          );
  }

  get pendingFrom(): number | undefined {
    return this.lines.pendingFrom;
  }

  line(text: string, number: number): void {
    const { lines, format } = this;
    if (lines instanceof QuotedLines) lines.add(text, number);
    else if (format.recordStart && !format.recordStart.matcher(text.slice(0, 1000)).lookingAt())
      lines.continueWith(text, number);
    else lines.start(text, number);
  }

  end(): void {
    this.lines.end();
  }

  private take(values: string[] | undefined, line: number, count: number): string | undefined {
    const { columns, types, timeAt, parseTime, format } = this.format;
    if (count === 1 && values?.every((value) => value.trim() === "")) return void this.sink.pass("blanks");
    if (!values) return `it does not match the format ${format.name}`;
    if (values.length !== columns.length)
      return `it has ${values.length} values, and the format names ${columns.length}`;
    const written = values[timeAt]?.trim() ?? "";
    const time = parseTime(written);
    if (!time && count === 1 && this.format.isHeader(values)) return void this.sink.pass("directives");
    if (!time) return `its time does not have the form ${format.time.format}`;

    const fields: Fields = {};
    for (const [index, column] of columns.entries()) {
      const [value = "", type] = [values[index], types[column]];
      if (value === "" || (type !== "text" && value.trim() === "-")) continue;
      const pattern =
        type === "integer" ? /^\s*[+-]?\d{1,18}\s*$/ : /^\s*[+-]?(\d{1,40}(\.\d*)?|\.\d+)(e[+-]?\d\d?)?\s*$/i;
      if (type !== "text" && !pattern.test(value)) return `its ${column} is no ${type}`;
      fields[column] = type === "text" ? value : value.trim();
    }
    const zone = this.options.timezone ? Zone.named(this.options.timezone) : undefined;
    if (time.offset === undefined && !zone) throw needsTimezone(line, written);
    this.state.previous =
      time.offset === undefined && zone ? zone.instant(time.wall, this.state.previous) : time.wall - (time.offset ?? 0);
    this.sink.record(line, count, this.state.previous, { kind: "other", view: format.name, types, fields });
    return undefined;
  }
}
