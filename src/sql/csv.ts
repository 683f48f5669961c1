import { stringify } from "csv-stringify/sync";
import { type Cell, cellText } from "./cell.ts";
import type { ResultSet } from "./duckdb.ts";

/** Makes Excel read a file as UTF-8. */
export const BYTE_ORDER_MARK = "\uFEFF";

/** RFC 4180 text. A text cell that a spreadsheet would take for a formula gets an apostrophe in front. */
export async function* toCsv({ columns, chunks }: ResultSet): AsyncGenerator<string> {
  const field = (cell: Cell): string =>
    typeof cell === "string" && /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(cell) ? `'${cell}` : cellText(cell);
  // Where the list separator is a semicolon, Excel starts a new cell at one that is not in quotes.
  const lines = (rows: Cell[][]): string =>
    stringify(
      rows.map((row) => row.map(field)),
      { record_delimiter: "\r\n", quoted_match: /[;\t\r\n]/ },
    );
  yield lines([columns]);
  for await (const rows of chunks) yield lines(rows);
}
