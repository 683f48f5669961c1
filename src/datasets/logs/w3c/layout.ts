// What follows from a W3C log's header: how its lines are cut into values, and what record those make.
import { splitValues } from "../parse/delimited.ts";
import { type Fields, type LogRecord, sqlName } from "../parse/reader.ts";
import { BARE_VALUE, joinValues, type RowLayout } from "../parse/row.ts";
import { isWebLog, webLayout } from "./web-columns.ts";

/** The longest real header, of Exchange's web services, has under 100. */
export const MAX_FIELDS = 250;
const TIME_OF_DAY = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,6})?`;

/** The values of the last directives. */
export interface Header {
  fields: string;
  software: string;
  logType: string;
  /** "#Time Format: Local", as Windows Firewall writes it. */
  isLocal: boolean;
}

export interface Layout {
  count: number;
  delimiter: "," | "\t" | " ";
  /** IIS never quotes a value, and its cookies hold bare quotation marks. */
  neverQuotes: boolean;
  /** The places of the date and the time among the values, or -1. They are the same when one value has both. */
  dateAt: number;
  timeAt: number;
  isLocal: boolean;
  recordOf(values: string[]): LogRecord;
  /** For a web log with spaces between its values. See `runPattern`. */
  run?: { pattern: RegExp; layout: RowLayout };
}

export function layoutOf(header: Header): Layout {
  const delimiter = header.fields.includes(",") ? "," : header.fields.includes("\t") ? "\t" : " ";
  const allNames = splitValues(header.fields, delimiter) ?? [];
  const names = allNames.slice(0, MAX_FIELDS).map((name) => name.trim());
  const at = (...wanted: string[]): number =>
    wanted.map((name) => names.findIndex((each) => each.toLowerCase() === name)).find((index) => index >= 0) ?? -1;
  const hasOnlyLocal = at("date-time", "datetime", "time") < 0 && at("time-local") >= 0;
  const [dateAt, timeAt] = hasOnlyLocal
    ? [at("date-local"), at("time-local")]
    : [at("date-time", "datetime", "date"), at("date-time", "datetime", "time")];
  const neverQuotes = /Internet Information|HTTP API/i.test(header.software);
  const isLocal = hasOnlyLocal || header.isLocal;
  const common = { count: allNames.length, delimiter, neverQuotes, dateAt, timeAt, isLocal } as const;
  // In Exchange's logs a dash is data.
  const present = (value: string): string | undefined =>
    value === "" || (value === "-" && delimiter !== ",") ? undefined : value;
  if (!isWebLog(names)) return { ...common, recordOf: otherRecords(names, header, present) };

  const hasUtcDays = dateAt >= 0 && timeAt >= 0 && dateAt !== timeAt && !isLocal;
  const layout = webLayout(names, header.software, hasUtcDays ? `v${timeAt}` : undefined);
  return {
    ...common,
    recordOf: (found) => ({ kind: "row", layout, values: joinValues(found.map(present)) }),
    run:
      delimiter === " " && common.count <= MAX_FIELDS ? { pattern: runPattern(common, hasUtcDays), layout } : undefined,
  };
}

/**
 * Most lines of a web log are already a row's values as DuckDB reads them. This matches as many of those as have the
 * first one's `date` and `time`. Where days are in UTC, the date is enough, and DuckDB adds each line's time of day.
 * It can do so only if the first has a `usualTime`, as the others must.
 */
function runPattern({ count, dateAt, timeAt, neverQuotes }: Omit<Layout, "recordOf">, hasUtcDays: boolean): RegExp {
  const value = neverQuotes ? BARE_VALUE : `(?!")${BARE_VALUE}`;
  const line = (date: string, time: string): string => {
    const values = Array.from({ length: count }, (_, index) =>
      index === dateAt ? date : index === timeAt ? time : value,
    );
    return String.raw`(?![#\uFEFF])${values.join(" ")}\r?\n`;
  };
  const first = line(`(?<date>${value})`, `(?<time>(?<usualTime>${TIME_OF_DAY})|${value})`);
  const next = line(String.raw`\k<date>`, hasUtcDays ? TIME_OF_DAY : String.raw`\k<time>`);
  return new RegExp(`${first}(?:${next})*`, "y");
}

/** A log without requests gets a view of its own, named for its type. */
function otherRecords(
  names: string[],
  { software, logType }: Header,
  present: (value: string) => string | undefined,
): Layout["recordOf"] {
  const view = sqlName(
    `w3c ${(logType || software || "other").replace(/^Microsoft |( Protocol)? Logs?$|[ \d.]+$/gi, "")}`,
  );
  const columns = names
    .map(sqlName)
    .map((name, index, all) => (all.indexOf(name) < index ? `${name}_${index + 1}` : name));
  const types = Object.fromEntries(columns.map((column) => [column, "text" as const]));
  // An object that is given its members one by one becomes a slow hash table.
  const empty: Fields = Object.fromEntries(columns.map((column) => [column, undefined]));
  return (values) => {
    const fields = { ...empty };
    for (const [index, value] of values.entries()) if (present(value)) fields[columns[index] as string] = value;
    return { kind: "other", view, types, fields };
  };
}

/** The values of a line between tabs or spaces. Where the writer never quotes, quoting is tried only if the count is off. */
export function valuesOf(text: string, { delimiter, count, neverQuotes }: Layout): string[] {
  if (delimiter === "\t" || text.includes("\t")) {
    const values = text.split("\t");
    if (values.length === count + 1 && values[count] === "") values.pop();
    if (delimiter === "\t" || values.length === count) return values;
  }
  if (neverQuotes) {
    const values = text.split(" ").filter(Boolean);
    if (values.length === count) return values;
  }
  const quoted = splitValues(text, " ");
  return quoted?.length === count ? quoted : text.trim().split(/ +/);
}
