import { literal } from "../../../sql/duckdb.ts";
import { MAX_BYTES, type Table } from "../../../sql/table.ts";
import { inTableTypes, PARQUET_TYPES } from "../../../sql/types.ts";
import { idCell } from "../../../tables/cells.ts";
import { Lines } from "../../../tables/lines.ts";
import type { ParquetFile, ParquetScratch } from "../../../tables/parquet-scratch.ts";
import { MASKING_FUNCTIONS } from "../parse/masking.ts";
import { NO_VALUE, QUOTE, type Row, type RowLayout } from "../parse/row.ts";

/** The columns that say where and when a record was written. No format has to fill them. */
export const COMMON_COLUMNS = ["source", "server", "occurred_at", "log_line", "file_id", "raw_path", "host_in_path"];

const PLACE_COLUMNS = {
  origin: "bigint",
  line: "bigint",
  milliseconds: "bigint",
  run_length: "bigint",
  shared_number: "bigint",
};

/** Each layout takes a reader and its buffers in DuckDB. */
const LAYOUTS_PER_QUERY = 8;
/** A group of rows this small stays in the processor's cache while it is written. */
const SMALL_GROUPS = "row_group_size 32768";
/** Values that rows share should be stored once, which takes large groups with large dictionaries. */
const LARGE_DICTIONARIES =
  "row_group_size_bytes '48MB', dictionary_size_limit 32768, string_dictionary_page_size_limit 8000000";

/** What all the rows from one archived part of a log file share. */
export interface Origin {
  file_id: string;
  raw_path: string;
  server: string | undefined;
  site: string | undefined;
  host_in_path: string | undefined;
}

/** The rows of one layout, and the values that they share. */
interface LayoutRows {
  id: symbol;
  layout: RowLayout;
  /** For each row or run: its origin's number, its line, its time, its length or 0, and the number of any shared values. */
  places: Lines;
  values: Lines;
  hasRuns: boolean;
  shared: Lines;
}

/** New rows for one table and month, as CSV for DuckDB. */
export class StagedRows {
  count = 0;
  /** Times are written as milliseconds from this. */
  private readonly monthStart: number;
  private readonly byLayout = new Map<string, LayoutRows>();
  /** They are numbered from 1, as lists are in DuckDB. */
  private readonly origins: { origin: Origin; lastLine: number }[] = [];

  constructor(
    readonly table: Table,
    readonly month: string,
  ) {
    this.monthStart = Date.parse(month);
  }

  /** For each log file, the last of its lines among these rows. */
  get lastLines(): Record<string, number> {
    return Object.fromEntries(this.origins.map(({ origin, lastLine }) => [origin.file_id, lastLine]));
  }

  /** @returns how many bytes the row takes. */
  add(origin: Origin, line: number, time: number, { layout, values, shared, runLength }: Row): number {
    const count = runLength ?? 1;
    const last = this.origins[this.origins.length - 1];
    if (last?.origin === origin) last.lastLine = line + count - 1;
    else this.origins.push({ origin, lastLine: line + count - 1 });
    let rows = this.byLayout.get(layout.id);
    if (!rows) {
      rows = { id: Symbol(), layout, places: new Lines(), values: new Lines(), hasRuns: false, shared: new Lines() };
      this.byLayout.set(layout.id, rows);
    }
    const { places } = rows;
    const before = places.bytes + rows.values.bytes + rows.shared.bytes;
    if (shared && shared.stagedWith !== rows.id) {
      shared.stagedWith = rows.id;
      rows.shared.add(shared.values);
      shared.number = rows.shared.rows;
    }
    places.addNumber(this.origins.length);
    places.addNumber(line);
    places.addNumber(Math.floor(time) - this.monthStart);
    places.addNumber(runLength ?? 0);
    places.addNumber(shared?.number ?? 0);
    places.endLine();
    rows.values.add(values);
    rows.hasRuns ||= runLength !== undefined;
    this.count += count;
    return places.bytes + rows.values.bytes + rows.shared.bytes - before;
  }

  /** A file with these rows, after those of a SELECT if one is given. It can be called once. */
  async toParquet(scratch: ParquetScratch, source: string, old: string | undefined): Promise<ParquetFile> {
    for (const [name, mask] of Object.entries(MASKING_FUNCTIONS)) await scratch.engine.define(name, mask);
    const options = [...this.byLayout.values()].some(({ layout }) => layout.shared) ? LARGE_DICTIONARIES : SMALL_GROUPS;
    const write = (some: string[]): Promise<ParquetFile> =>
      scratch.copy(inTableTypes(this.table, some.join(" union all ")), `preserve_order false, ${options}`);
    const selects = old ? [old] : [];
    for (const rows of this.byLayout.values()) selects.push(await this.select(scratch, source, rows));
    while (selects.length > LAYOUTS_PER_QUERY) selects.push((await write(selects.splice(0, LAYOUTS_PER_QUERY))).select);
    return write(selects);
  }

  private async select(scratch: ParquetScratch, source: string, rows: LayoutRows): Promise<string> {
    const { helpers = {}, valueCount, shared, timeOfDay } = rows.layout;
    const values = await csvOf(scratch, rows.values, textColumns(valueCount), rows.hasRuns);
    let places = await csvOf(scratch, rows.places, PLACE_COLUMNS);
    if (rows.hasRuns)
      places = `select * replace (line + unnest(range(greatest(run_length, 1))) as line) from (${places})`;
    let from = `select *, ${named(helpers)} from (${values}) positional join (${places})`;
    const columns = { ...rows.layout.columns };
    if (shared) {
      const csv = await csvOf(scratch, rows.shared, textColumns(shared.valueCount));
      const lists = Object.entries(shared.columns).map(([name, sql]) => `list(${sql}) as all_${name}`);
      // One thread reads the file, so the lists are in its order. Unlike a join, they keep the order of the rows too.
      from = `from (${from}), (select ${lists.join(", ")} from (${csv}))`;
      for (const name of Object.keys(shared.columns)) columns[name] = `all_${name}[shared_number]`;
    }
    const own = Object.entries(this.table.columns)
      .filter(([name]) => !COMMON_COLUMNS.includes(name))
      .map(([name, [type]]) => [name, `try_cast(${columns[name] ?? "null"} as ${PARQUET_TYPES[type]})`]);
    const intoDay = timeOfDay ? `if(run_length > 0, epoch_us(try_cast(${timeOfDay} as time)) // 1000, 0)` : 0;
    const withOwn = `select origin, line, milliseconds + ${intoDay} as milliseconds, ${named(Object.fromEntries(own))} from (${from})`;
    return `select ${named(this.finalColumns(source))} from (${withOwn})`;
  }

  /** Adds the common columns, and cuts short text to its column's size. A character takes at most four bytes. */
  private finalColumns(source: string): Record<string, string> {
    const fitted = (name: string): string => {
      const most = MAX_BYTES[this.table.columns[name]?.[0] ?? "text"];
      return most ? `if(strlen(${name}) > ${most}, left(${name}, ${most / 4}), ${name})` : name;
    };
    const server = this.byOrigin((origin) => idCell(origin.server));
    const common: Record<string, string> = {
      source: literal(source),
      server: "computer" in this.table.columns ? `coalesce(${server}, ${fitted("computer")})` : server,
      site: `coalesce(${fitted("site")}, ${this.byOrigin((origin) => idCell(origin.site))})`,
      host_in_path: this.byOrigin((origin) => idCell(origin.host_in_path)),
      occurred_at: `make_timestamptz((milliseconds + ${this.monthStart}) * 1000)`,
      log_line: "line",
      file_id: this.byOrigin((origin) => origin.file_id),
      raw_path: this.byOrigin((origin) => origin.raw_path),
    };
    return Object.fromEntries(Object.keys(this.table.columns).map((name) => [name, common[name] ?? fitted(name)]));
  }

  private byOrigin(valueFor: (origin: Origin) => string | undefined): string {
    const values = this.origins.map(({ origin }) => valueFor(origin)).map((text) => (text ? literal(text) : "null"));
    return new Set(values).size === 1 ? `cast(${values[0]} as varchar)` : `cast([${values}] as varchar[])[origin]`;
  }
}

function textColumns(count: number): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`v${index}`, "varchar"]));
}

/** A SELECT of lines of values. The lines cannot be used afterwards. */
async function csvOf(
  scratch: ParquetScratch,
  lines: Lines,
  types: Record<string, string>,
  takesCrLf = false,
): Promise<string> {
  const select = await scratch.fromCsv(types, lines.chunks, {
    delimiter: " ",
    quote: QUOTE,
    nullText: NO_VALUE,
    takesCrLf,
  });
  lines.release();
  return select;
}

function named(expressions: Record<string, string>): string {
  return Object.entries(expressions)
    .map(([name, sql]) => `${sql} as ${name}`)
    .join(", ");
}
