import { asText, isObject, type JsonObject } from "../../base/json-fields.ts";
import { outline } from "../../base/json-outline.ts";
import { hasSixteenDigits, parseExactly } from "../../base/long-integers.ts";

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

function parse(bytes: Buffer): unknown {
  return parseExactly(decoder.decode(bytes), hasSixteenDigits(bytes));
}
