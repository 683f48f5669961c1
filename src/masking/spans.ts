import type { NameKind } from "./secret-names.ts";
import { maskFor } from "./values.ts";

/** A part of a text that is to be masked. */
export interface Span {
  start: number;
  end: number;
}

/** A secret that was found by what stands around it, or by its own looks. */
export interface Found extends Span {
  kind: NameKind;
}

/** The text with one mask for each stretch that the spans cover, however they overlap. */
export function withMasks(text: string, spans: Span[]): string {
  const stretches: Span[] = [];
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    const last = stretches.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else stretches.push({ start, end });
  }
  let masked = "";
  let done = 0;
  for (const { start, end } of stretches) {
    masked += text.slice(done, start) + maskFor(text.slice(start, end));
    done = end;
  }
  return masked + text.slice(done);
}

/** What a sticky pattern matches at this place. */
export function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** Where a global pattern next matches, or else the end of the text. */
export function nextIndex(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

/** Inside JSON text a quote has backslashes before it, and inside XML it is an entity. */
export const QUOTE: string = String.raw`(?:\\{0,15}["']|&quot;|\\{1,8}u002[27]|%2[27])`;
/** SQL inside a string of SQL has ''…''. An empty string is followed by a space or by punctuation. */
const DOUBLED_QUOTE = String.raw`(?:''){1,2}(?=[^\s'",.:;&|+)}\]<>/\\])`;
/** Many languages have a letter before it: N'…' in SQL, f"…" in Python, @"…" in C#. */
const OPENING_QUOTE = new RegExp(`[NbrEfsu@]?(?:${DOUBLED_QUOTE}|${QUOTE})`, "y");

/**
 * The inside of the quotes that open at this place. Quotes that are never closed run to the end of the line.
 * This is a loop because a pattern for it would overflow the stack on a value of some megabytes.
 */
export function quotedAt(text: string, at: number): Span | undefined {
  const opening = matchAt(OPENING_QUOTE, text, at);
  if (opening === undefined) return undefined;
  const quote = opening.replace(/^[NbrEfsu@]/, "");
  const start = at + opening.length;
  // Where the quote is written \", a backslash of the value is written \\.
  const backslash = /["']$/.test(quote) ? "\\".repeat(quote.length) : undefined;
  let end = start;
  while (end < text.length && text[end] !== "\n") {
    if (text.startsWith(quote, end)) {
      // SQL writes a quote inside quotes twice.
      if (!text.startsWith(quote, end + quote.length)) break;
      end += 2 * quote.length;
    } else if (backslash && text.startsWith(backslash, end)) {
      end += backslash.length;
      end += text.startsWith(quote, end) ? quote.length : text.startsWith(backslash, end) ? backslash.length : 0;
    } else end++;
  }
  return { start, end };
}

const END_OF_ARGUMENT = /\s|\\{0,15}"[,}\]]/g;

/** The argument of a command or a call that starts at this place. */
export function wordOrQuotedAt(text: string, at: number): Span {
  return quotedAt(text, at) ?? { start: at, end: nextIndex(END_OF_ARGUMENT, text, at) };
}

/** How sh, PowerShell and cmd go on with a command in the next line, also inside JSON text. */
export const CONTINUATION: string = String.raw`(?:[\\\x60^][ \t]{0,8}\r?\n|(?<= )(?:\\\\|[\x60^])(?:\\r)?\\n(?:\\t){0,8})`;

/** The inside of the braces or brackets that open at this place. In ODBC's braces, }} stands for a brace. */
export function bracketedAt(text: string, at: number, isOdbc: boolean): Span {
  let depth = 1;
  let end = at + 1;
  for (; end < text.length; end++) {
    const character = text[end];
    if (isOdbc) {
      if (character === "\n" || (character === "}" && text[end + 1] !== "}")) break;
      if (character === "}") end++;
    } else if (character === '"') end = quotedAt(text, text[end - 1] === "\\" ? end - 1 : end)?.end ?? end;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) break;
    if (!isOdbc && text[end] === "\\" && text[end + 1] === '"' && character === '"') end++;
  }
  return { start: at + 1, end: Math.min(end, text.length) };
}
