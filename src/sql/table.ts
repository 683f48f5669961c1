/**
 * id and name are short text, cut to the byte limits below, since a longer value fails a serverless SQL
 * query. json is text that holds JSON. flag is an integer, 1 or 0, which both SQL engines can add up.
 */
export type ColumnType = "id" | "name" | "text" | "json" | "time" | "date" | "integer" | "bigint" | "double" | "flag";

export const MAX_BYTES: Partial<Record<ColumnType, number>> = { id: 400, name: 1000 };

export type Column = readonly [type: ColumnType, description: string];
export type Columns = Readonly<Record<string, Column>>;

/** One column list yields the Parquet files, the base views and the column reference. */
export interface Table<C extends Columns = Columns> {
  name: string;
  description: string;
  columns: C;
  /** The order of rows in a file. */
  order: readonly string[];
  /** Within a source, the values that tell which thing a row is about. A table whose rows can change files needs it. */
  key?: readonly string[];
  /** Its rows come from the configuration, and not from the archive. */
  isSetting?: boolean;
  /** Each source has one file, whatever the months of its rows. */
  isSingleFile?: boolean;
  /** It is small, and what it says of today depends on all its months. */
  isReadWhole?: boolean;
  /** For partial sums, whose rows depend on how files were cut: a SELECT from `rows` that does not. */
  addedUp?: string;
}

/** A table of things that the archive can hold in several states, of which one is kept. Rows are filed by `run_date`. */
export interface KeyedTable<C extends Columns = Columns> extends Table<C> {
  /** The first is a column of text, by which rows can be looked up. */
  key: readonly [string, ...string[]];
  /** Tells records apart where masking can change `key`. A record that is decoded again replaces its earlier row. */
  recordKey?: KeyedTable["key"];
  /** Of two rows with one key, the one that is greater in these SQL values is kept. */
  preference: readonly string[];
  /**
   * SQL conditions for rows whose `run_date` is better than a guess, the surest first. The earliest day of the surest
   * rows is kept. `preference` must rank rows in the same order, so that the order of their arrival makes no difference.
   */
  datedWhen?: readonly string[];
}

export function isKeyed(table: Table): table is KeyedTable {
  return "preference" in table;
}

/** A table without its descriptions. */
export function shapeOf({ description: _, columns, ...rest }: Table): { columns: [string, ColumnType][] } {
  return { ...rest, columns: Object.entries(columns).map(([name, [type]]) => [name, type]) };
}

export function pick<C extends Columns>(columns: C, names: (keyof C)[]): Columns {
  return Object.fromEntries(names.map((name) => [name, columns[name] as Column]));
}

export type Value = string | number | undefined;
export type Row<C extends Columns = Columns> = { -readonly [Name in keyof C]: Value };

export const SOURCE: Column = ["id", "The source's name in the configuration."];

/** Where a row came from. Later in the archive is greater in the first four. */
export const PROVENANCE = {
  commit_sequence: ["bigint", "The number of the commit that lists the raw file."],
  observed_at: ["time", "When runledger received this state."],
  raw_path: ["name", "The raw file that the row came from, relative to archive/."],
  raw_response: ["integer", "The response's place in that file, from 0."],
} as const satisfies Columns;

export const LATER_IN_ARCHIVE: readonly string[] = Object.keys(PROVENANCE);
