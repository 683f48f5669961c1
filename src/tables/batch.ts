import type { Row, Table } from "../schema/table.ts";
import { tableFilePath } from "../schema/tables.ts";
import type { Checkpoint } from "./checkpoint.ts";

/** A file takes another day only while it stays under this, so that replacing it stays quick. */
const ROWS_PER_FILE = 200_000;

/** New rows for one file, each a line of JSON. */
export interface FileChange {
  table: Table;
  path: string;
  lines: string[];
}

/** Decoded rows on their way to the table files. */
export class Batch {
  size = 0;
  private readonly byTable = new Map<Table, Map<string, string[]>>();

  /** @param days is the checkpoint's record of days that are already given. The batch keeps it up to date. */
  constructor(readonly days: Checkpoint["days"]) {}

  add(table: Table, row: Row): void {
    // A run's start can move while it is queued. Its row must not, or it would stand in two files.
    const id = `${table.name}/${table.key.map((column) => row[column]).join("/")}`;
    const own = row.run_date as string;
    const day = this.days[id] ?? own;
    if (!row.is_final) this.days[id] = day;
    else if (day === own) delete this.days[id];
    row.run_date = day;

    const line = JSON.stringify(row);
    const byDay = this.byTable.get(table) ?? new Map<string, string[]>();
    const lines = byDay.get(day) ?? [];
    this.byTable.set(table, byDay.set(day, lines));
    lines.push(line);
    this.size += line.length;
  }

  /** Sorts the rows into files, and enters days that are new in `files`. */
  assign(source: string, files: Checkpoint["files"]): FileChange[] {
    const changes = new Map<string, FileChange>();
    for (const [table, byDay] of this.byTable) {
      for (const [day, lines] of [...byDay].sort(([a], [b]) => (a < b ? -1 : 1))) {
        const bit = 1 << (Number(day.slice(8)) - 1);
        const ownPath = tableFilePath(table.name, source, day);
        const inMonth = Object.entries(files).filter(([path]) =>
          path.startsWith(ownPath.slice(0, ownPath.lastIndexOf("/"))),
        );
        const hasRoom = (path: string, rows: number): boolean =>
          rows + (changes.get(path)?.lines.length ?? 0) + lines.length <= ROWS_PER_FILE;
        const [path, file] = inMonth.find(([, { days }]) => days & bit) ??
          inMonth.findLast(([other, { rows }]) => hasRoom(other, rows)) ?? [ownPath, { days: 0, rows: 0 }];
        files[path] = { ...file, days: file.days | bit };
        changes.set(path, { table, path, lines: (changes.get(path)?.lines ?? []).concat(lines) });
      }
    }
    return [...changes.values()];
  }
}
