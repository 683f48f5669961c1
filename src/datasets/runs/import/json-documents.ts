// A file can hold many JSON documents: one on each line, indented ones in a row, or joined with nothing between them.
import { parseExactly } from "../../../base/long-integers.ts";

const NOT_VALID = "it is not valid JSON. It may be cut short, or still being written";

/**
 * Calls `onDocument` with each document in the text.
 * @returns the last line, when that starts a document which it does not finish, and others came before it.
 * @throws SyntaxError that quotes nothing of the text.
 */
export function readDocuments(
  text: string,
  onDocument: (value: unknown) => void,
  mayHaveLongIntegers: boolean = true,
): string | undefined {
  const nonBlank = /\S/g;
  let isOnLines = true;
  for (let count = 0; nonBlank.test(text); count++) {
    const start = nonBlank.lastIndex - 1;
    let end = isOnLines ? text.indexOf("\n", start) + 1 || text.length : start;
    let value = isOnLines ? parsedOrUndefined(text.slice(start, end), mayHaveLongIntegers) : undefined;
    // One indented document is common, and finding its end would take longer than parsing it.
    if (value === undefined && count === 0) [value, end] = [parsedOrUndefined(text, mayHaveLongIntegers), text.length];
    if (value === undefined) {
      isOnLines = false;
      if (!"{[".includes(text.charAt(start)))
        throw new SyntaxError(count === 0 ? "it is not JSON" : atLine(text, start));
      end = endOfDocument(text, start);
      const rest = text.slice(start);
      if (end < 0 && count > 0 && !rest.trimEnd().includes("\n")) return rest;
      value = end < 0 ? undefined : parsedOrUndefined(text.slice(start, end), mayHaveLongIntegers);
      if (value === undefined) throw new SyntaxError(count === 0 ? NOT_VALID : atLine(text, start));
    }
    onDocument(value);
    nonBlank.lastIndex = end;
  }
  return undefined;
}

function atLine(text: string, start: number): string {
  return `it is not valid JSON from line ${text.slice(0, start).split("\n").length} on. It may be cut short or damaged`;
}

function parsedOrUndefined(document: string, mayHaveLongIntegers: boolean): unknown {
  try {
    return parseExactly(document, mayHaveLongIntegers);
  } catch {
    return undefined;
  }
}

/** Just past the bracket that closes the one at `start`, or -1. It does not check the grammar. */
function endOfDocument(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
    } else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return at + 1;
  }
  return -1;
}
