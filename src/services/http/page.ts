import { asText, isObject, type JsonObject } from "../../base/json-fields.ts";
import { outline } from "../../base/json-outline.ts";

/** Past this size a body is parsed one record at a time, so that memory follows the record and not the page. */
const PIECEWISE_FROM_BYTES = 16 << 20;

export interface Page<T> {
  items: T[];
  /** Present while more pages follow. */
  continuationToken: string | undefined;
}

/**
 * Reads a response body, which is a page of records or one run, and keeps what `take` makes of each record.
 * @throws SyntaxError when the body is not JSON of either shape. Its message quotes nothing of the body.
 */
export function readPage<T>(body: Buffer, take: (record: JsonObject) => T, mayBeBare: boolean = true): Page<T> {
  const ranges = body.length < PIECEWISE_FROM_BYTES ? [] : outline(body).records;
  const top = parse(ranges.length > 0 ? withPlaceholders(body, ranges) : body);
  // Fabric's documentation shows activities without a page around them.
  if (Array.isArray(top) && mayBeBare) return { items: top.filter(isObject).map(take), continuationToken: undefined };
  if (isObject(top) && Array.isArray(top.value)) {
    const items: T[] = ranges.length > 0 ? [] : top.value.filter(isObject).map(take);
    const listed = new Set(ranges.length > 0 ? top.value.filter(isObject).map(({ index }) => index) : []);
    ranges.forEach((range, index) => {
      // An object outside "value" is parsed too, since all of the body must be JSON.
      const record = parse(body.subarray(...range)) as JsonObject;
      if (listed.has(index)) items.push(take(record));
    });
    return { items, continuationToken: asText(top.continuationToken) };
  }
  if (isObject(top) && ("runId" in top || "pipelineName" in top || "itemId" in top)) {
    return { items: [take(ranges.length > 0 ? (parse(body) as JsonObject) : top)], continuationToken: undefined };
  }
  throw new SyntaxError("JSON that is neither a page of records nor a run");
}

function withPlaceholders(body: Buffer, ranges: [number, number][]): Buffer {
  const parts = ranges.flatMap(([start], index) => [
    body.subarray(ranges[index - 1]?.[1] ?? 0, start),
    Buffer.from(`{"index":${index}}`),
  ]);
  return Buffer.concat([...parts, body.subarray(ranges.at(-1)?.[1])]);
}

const decoder = new TextDecoder();
/** A member's integer of sixteen digits or more. With {15,}, some megabytes of digits would overflow the stack. */
const LONG_INTEGER = /:\s*(-?[1-9]\d{15}\d*)(?=\s*[,}])/g;

function parse(bytes: Buffer): unknown {
  return parseExactly(decoder.decode(bytes), hasSixteenDigits(bytes));
}

/** So many digits have four in a row at one of every thirteenth byte. Looking only there is far quicker than a pattern. */
export function hasSixteenDigits(bytes: Uint8Array): boolean {
  const isDigit = (at: number): boolean => ((bytes[at] ?? 0) - 0x30) >>> 0 < 10;
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 12, last = bytes.length - 4; at <= last; at += 13) {
    if ((words.getUint32(at) & 0xf0f0f0f0) !== 0x30303030 || !isDigit(at)) continue;
    let from = at;
    let to = at;
    while (isDigit(from - 1)) from--;
    while (to - from < 15 && isDigit(to + 1)) to++;
    // Only what follows a colon, a minus or a blank can be a member's integer. The rest are fractions and ids.
    const before = bytes[from - 1] ?? 0;
    if (to - from >= 15 && (before === 0x3a || before === 0x2d || before <= 0x20)) return true;
    while (isDigit(at + 1)) at++;
  }
  return false;
}

/** JSON.parse, except that an integer which it could round becomes a string of its digits. */
export function parseExactly(text: string, mayHaveOne: boolean = true): unknown {
  try {
    return JSON.parse(mayHaveOne ? withLongIntegersQuoted(text) : text);
  } catch {
    throw new SyntaxError("something that is not JSON");
  }
}

function withLongIntegersQuoted(json: string): string {
  let at = 0;
  let isInString = false;
  return json.replace(LONG_INTEGER, (match: string, integer: string, offset: number) => {
    for (; at < offset; at++) {
      if (json[at] === '"') isInString = !isInString;
      else if (json[at] === "\\") at++;
    }
    return isInString ? match : `:"${integer}"`;
  });
}
