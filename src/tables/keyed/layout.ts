// Which file of a keyed table holds which day. A month has one file, or several when it is busy. A rebuild keeps the
// days where they were, so that each new file can replace a live one.
import type { KeyedTable } from "../../sql/table.ts";
import type { TableFile } from "../manifest.ts";
import { monthAfter, parseTableFilePath, tableFilePath } from "../paths.ts";

/** A file takes another day only while it stays under this, so that replacing it stays quick. */
const ROWS_PER_FILE = 200_000;

type Files = Iterable<[path: string, file: Pick<TableFile, "rows" | "days">]>;

export class Layout {
  private readonly files = new Map<string, { rows: number; days: number }>();

  constructor(
    private readonly table: KeyedTable,
    private readonly source: string,
    live: Files,
    written: Files,
  ) {
    for (const [path, { days }] of live)
      if (this.isOwn(path)) this.files.set(path, { rows: 0, days: days ?? bitOf(path.slice(-18, -8)) });
    for (const [path, { rows, days = 0 }] of written) if (this.isOwn(path)) this.files.set(path, { rows, days });
  }

  /** The file for some new rows of a day. */
  assign(day: string, rows: number): string {
    const ownPath = tableFilePath(this.table.name, this.source, day);
    const inMonth = [...this.files].filter(([path]) => path.startsWith(ownPath.slice(0, -"DD.parquet".length)));
    const [path, file] = inMonth.find(([, { days }]) => days & bitOf(day)) ??
      inMonth.findLast(([, other]) => other.rows + rows <= ROWS_PER_FILE) ?? [ownPath, { rows: 0, days: 0 }];
    this.files.set(path, { rows: file.rows + rows, days: file.days | bitOf(day) });
    return path;
  }

  /** At most so many, with those that have been assigned to it. */
  rowsIn(path: string): number {
    return this.files.get(path)?.rows ?? 0;
  }

  daysOf(path: string): number {
    return this.files.get(path)?.days ?? 0;
  }

  /** An SQL condition for the rows that belong in a file. */
  belongsIn(path: string): string {
    const month = parseTableFilePath(path)?.month ?? "";
    const isInMonth = `run_date >= date '${month}-01' and run_date < date '${monthAfter(month, 1)}-01'`;
    return `${isInMonth} and (${this.daysOf(path)} >> (day(run_date) - 1)) & 1 = 1`;
  }

  private isOwn(path: string): boolean {
    return path.startsWith(`${this.table.name}/`);
  }
}

function bitOf(day: string): number {
  return 1 << (Number(day.slice(8)) - 1);
}
