// New rows go to DuckDB as CSV, which takes half the bytes of JSON lines. Its marks are control characters, so that
// hardly any cell needs quotes.
import type { ColumnType, Row, Table } from "../../sql/table.ts";
import { PARQUET_TYPES } from "../../sql/types.ts";
import type { ParquetScratch } from "../parquet-scratch.ts";
import { cutCell, MOST_CHARACTERS_IN_CELL } from "./long-rows.ts";

const DELIMITER = "\x1f";
const QUOTE = "\x1e";
const PLAIN_CELL = "[ -\\uffff]*";
const IS_PLAIN_CELL = new RegExp(`^${PLAIN_CELL}$`);

interface LineFormat {
  places: Map<string, number>;
  types: ColumnType[];
  /** Matches a line in which no cell has a control character. One test of it is quicker than a test of each cell. */
  plainLine: RegExp;
}

const formats = new WeakMap<Table, LineFormat>();

function formatOf(table: Table): LineFormat {
  const columns = Object.entries(table.columns);
  const format = {
    places: new Map(columns.map(([name], place) => [name, place])),
    types: columns.map(([, [type]]) => type),
    plainLine: new RegExp(`^(?:${PLAIN_CELL}${DELIMITER}){${columns.length}}\\d+$`),
  };
  formats.set(table, format);
  return format;
}

/** @param arrival becomes a last column of that name. */
export function lineOf(table: Table, row: Row, arrival: number): string {
  const { places, types, plainLine } = formats.get(table) ?? formatOf(table);
  const cells: unknown[] = new Array(types.length + 1);
  for (const name in row) {
    const value = row[name];
    const place = value === undefined ? undefined : places.get(name);
    if (place !== undefined) cells[place] = value;
  }
  cells[types.length] = arrival;
  const line = cells.join(DELIMITER);
  if (line.length <= MOST_CHARACTERS_IN_CELL && plainLine.test(line) && !cells.includes("")) return line;
  return cells.map((value, place) => (typeof value === "string" ? cellOf(value, types[place]) : value)).join(DELIMITER);
}

function cellOf(value: string, type: ColumnType | undefined): string {
  const text = value.length > MOST_CHARACTERS_IN_CELL ? cutCell(value, type) : value;
  return text !== "" && IS_PLAIN_CELL.test(text) ? text : QUOTE + text.replaceAll(QUOTE, QUOTE + QUOTE) + QUOTE;
}

/** The row in such a line. All of its values are text. */
export function rowOf(table: Table, line: string): Row {
  const cells: string[] = [];
  let isInQuotes = false;
  for (const piece of line.split(DELIMITER)) {
    cells.push(isInQuotes ? cells.pop() + DELIMITER + piece : piece);
    if (piece.includes(QUOTE) && piece.split(QUOTE).length % 2 === 0) isInQuotes = !isInQuotes;
  }
  const row: Row = {};
  for (const [name, place] of (formats.get(table) ?? formatOf(table)).places) {
    const cell = cells[place];
    if (cell) row[name] = cell.startsWith(QUOTE) ? cell.slice(1, -1).replaceAll(QUOTE + QUOTE, QUOTE) : cell;
  }
  return row;
}

/** A SELECT of such lines. */
export function stagedRows(scratch: ParquetScratch, { columns }: Table, chunks: Buffer[]): Promise<string> {
  const types = Object.fromEntries(Object.entries(columns).map(([name, [type]]) => [name, PARQUET_TYPES[type]]));
  return scratch.fromCsv({ ...types, arrival: "bigint" }, chunks, { delimiter: DELIMITER, quote: QUOTE, nullText: "" });
}
