import type { KeyedTable, Row } from "../../sql/table.ts";
import { Lines } from "../lines.ts";
import { idHash, sortedHashes } from "./key-index.ts";
import { lineOf, rowOf } from "./staged-lines.ts";

const MOST_BYTES = 100_000_000;

/** The new rows of one table and day. Each list has an item for each row. */
export interface DayRows {
  lines: Lines;
  /** The hash of the id in its first key column. */
  ids: number[];
  /** The bytes of its line. */
  lengths: number[];
  marks: number[];
}

const LISTS = ["ids", "lengths", "marks"] as const;

/** A batch's rows, in a form that can pass between threads. */
export interface BatchRows {
  /** All the lines of `days`, in their order. */
  memory: ArrayBuffer;
  days: { table: string; day: string; bytes: number; lists: Float64Array[] }[];
}

/** Decoded rows on their way to the files of keyed tables. */
export class Batch {
  readonly tables: Map<KeyedTable, Map<string, DayRows>> = new Map();
  private rows = 0;
  private size = 0;
  private newestDay = "";
  private sizeAtNewestMonth = 0;

  /** A month that is cut in two is written twice, so a batch prefers to end just after a month has begun. */
  get isWorthWriting(): boolean {
    return this.size >= MOST_BYTES || (this.sizeAtNewestMonth >= MOST_BYTES / 5 && this.newestDay.slice(8) > "01");
  }

  /** The sorted hashes of the ids in the first key column of all its rows. */
  get ids(): Float64Array {
    return sortedHashes(...[...this.tables.values()].flatMap((byDay) => [...byDay.values()].map(({ ids }) => ids)));
  }

  /**
   * Of two rows that are equal in the table's order of preference, the one that is added later wins.
   * @param mark is any number by which `find` can choose the row. It is not stored.
   */
  add(table: KeyedTable, row: Row, mark: number = 0): void {
    const line = lineOf(table, row, ++this.rows);
    const { lines, ids, lengths, marks } = this.rowsFor(table, row.run_date as string, line.length);
    const before = lines.bytes;
    lines.add(line);
    ids.push(idHash(String(row[table.key[0]])));
    lengths.push(lines.bytes - before);
    marks.push(mark);
  }

  /** Some of a table's rows, chosen by the hash of their id and by their mark. All of their values are text. */
  *find(table: KeyedTable, isWanted: (id: number, mark: number) => boolean): Generator<Row> {
    for (const { lines, ids, lengths, marks } of this.tables.get(table)?.values() ?? []) {
      let row = 0;
      for (const chunk of lines.chunks)
        for (let start = 0; start < chunk.length; row++) {
          const end = start + (lengths[row] as number);
          if (isWanted(ids[row] as number, marks[row] as number))
            yield rowOf(table, chunk.toString("utf8", start, end));
          start = end;
        }
    }
  }

  /** Nothing may use the batch afterwards. */
  takeRows(): BatchRows {
    const all = [...this.tables].flatMap(([{ name }, byDay]) => [...byDay].map(([day, rows]) => ({ name, day, rows })));
    const memory = Buffer.allocUnsafeSlow(all.reduce((sum, { rows }) => sum + rows.lines.bytes, 0));
    let at = 0;
    for (const { rows } of all) for (const chunk of rows.lines.chunks) at += chunk.copy(memory, at);
    this.release();
    const days = all.map(({ name, day, rows }) => ({
      table: name,
      day,
      bytes: rows.lines.bytes,
      lists: LISTS.map((list) => new Float64Array(rows[list])),
    }));
    return { memory: memory.buffer as ArrayBuffer, days };
  }

  /**
   * Adds the rows that were taken from another batch. They lose a tie to rows that `add` gets later, but only the
   * table's order of preference decides between the rows of two such batches.
   */
  addRows({ memory, days }: BatchRows, tables: KeyedTable[]): void {
    let at = 0;
    for (const { table, day, bytes, lists } of days) {
      const target = this.rowsFor(tables.find(({ name }) => name === table) as KeyedTable, day, bytes);
      const rows = lists[0]?.length ?? 0;
      target.lines.addWhole(Buffer.from(memory, at, bytes), rows);
      for (const [place, list] of LISTS.entries()) for (const item of lists[place] ?? []) target[list].push(item);
      this.rows += rows;
      at += bytes;
    }
  }

  /** Hands its memory on to the next batch. */
  release(): void {
    for (const byDay of this.tables.values()) for (const { lines } of byDay.values()) lines.release();
  }

  /** Where so many more bytes of a table and day go. */
  private rowsFor(table: KeyedTable, day: string, bytes: number): DayRows {
    const byDay = this.tables.get(table) ?? new Map<string, DayRows>();
    const rows = byDay.get(day) ?? { lines: new Lines(), ids: [], lengths: [], marks: [] };
    if (rows.lines.rows === 0) this.tables.set(table, byDay.set(day, rows));
    if (day > this.newestDay) {
      if (day.slice(0, 7) > this.newestDay.slice(0, 7)) this.sizeAtNewestMonth = this.size;
      this.newestDay = day;
    }
    this.size += bytes;
    return rows;
  }
}
