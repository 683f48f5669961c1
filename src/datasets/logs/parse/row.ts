// How a record gets to DuckDB: as one line of values between spaces, and SQL that makes a table's columns of them.
import { fingerprint } from "../../../base/hash.ts";
import type { Table } from "../../../sql/table.ts";

/** Logs are full of quotation marks, so a control character stands around a text. */
export const QUOTE = "\x01";
export const NO_VALUE = "-";
/** A pattern for a value that needs no quoting. */
export const BARE_VALUE = String.raw`[^\0- ]+`;

/** What many rows have in common. In its SQL their values are text, and are named v0, v1 and so on. */
export interface RowLayout {
  /** The same for layouts that are equal. */
  id: string;
  table: Table;
  valueCount: number;
  /** Named SQL expressions that `columns` can use. */
  helpers?: Record<string, string>;
  /** SQL for each column. Those that are left out are null, or say where and when the record was written. */
  columns: Record<string, string>;
  /** SQL for the time of day, as text. With it, the time that a run is given is the start of its day. */
  timeOfDay?: string;
  /** The columns that are made of the rows' shared values, which are named v0, v1 and so on too. */
  shared?: { valueCount: number; columns: Record<string, string> };
}

export function rowLayout(layout: Omit<RowLayout, "id">): RowLayout {
  return { ...layout, id: fingerprint(JSON.stringify({ ...layout, table: layout.table.name })) };
}

export interface Row {
  kind: "row";
  layout: RowLayout;
  /** As `joinValues` writes them. */
  values: string;
  /** Set for a run: so many lines of the log itself stand in `values`, and each is a row. */
  runLength?: number;
  /** Every row has these, if its layout says so. */
  shared?: SharedValues;
}

/** Values that many rows have in common. They go to DuckDB once for all the rows that are written together. */
export class SharedValues {
  /** Which rows they last went with, and under which number. */
  stagedWith: symbol | undefined;
  number = 0;

  /** @param values are as `joinValues` writes them. */
  constructor(readonly values: string) {}
}

export type Value = string | number | undefined;

export function joinValues(values: Value[]): string {
  return values.reduce<string>((line, value) => (line ? `${line} ` : "") + writeValue(value), "");
}

function writeValue(value: Value): string {
  if (typeof value !== "string") return value === undefined ? NO_VALUE : String(value);
  return QUOTE + (value.includes(QUOTE) ? value.replaceAll(QUOTE, QUOTE + QUOTE) : value) + QUOTE;
}
