import { dayOf } from "../../base/time.ts";
import type { Entry, Fields, ValueType } from "../../logs/reader.ts";
import type { Table } from "../../schema/table.ts";
import { monthAfter } from "../../schema/tables.ts";
import { wellFormedJson } from "../cells.ts";
import { Lines } from "../lines.ts";
import { columnsOf, TABLE_OF } from "./log-rows.ts";

const BATCH_CHARACTERS = 48_000_000;
const BATCH_ROWS = 500_000;

/** What all the rows from one archived part of a log file share. */
export interface Origin {
  file_id: string;
  raw_path: string;
  server: string | undefined;
  site: string | undefined;
}

/** New rows for one table and month. A line of JSON stands for every record that says the same, with their lines and times. */
export interface Staged {
  table: Table;
  month: string;
  json: Lines;
  /** Times are written as milliseconds from this one. Small integers become text several times as fast. */
  epoch: number;
  /** A line names its origin by its place in this list, from 1. */
  origins: Origin[];
  rows: number;
  /** For each log file, the last of its lines among them. */
  lastLines: Record<string, number>;
}

interface Repeats {
  staged: Staged;
  lines: number[];
  times: number[];
}

/** The rows of log files on their way to the tables. */
export class LogBatch {
  /** For each log file that was read, the line from which its old rows no longer stand. */
  readonly replaces = new Map<string, number>();
  /** The columns of each format that has a view of its own. */
  readonly formats = new Map<string, Set<Record<string, ValueType>>>();
  private readonly staged = new Map<string, Staged>();
  private readonly repeats = new Map<Entry, Repeats>();
  private origin: Origin | undefined;
  private current: { kind: string; from: number; to: number; staged: Staged } | undefined;
  private size = 0;
  private rows = 0;

  get isFull(): boolean {
    return this.size >= BATCH_CHARACTERS || this.rows >= BATCH_ROWS;
  }

  record(origin: Origin, line: number, time: number, entry: Entry): void {
    if (origin !== this.origin) this.writeRepeats(origin);
    if (entry.kind !== this.current?.kind || time < this.current.from || time >= this.current.to) {
      const month = dayOf(time).slice(0, 7);
      this.current = {
        kind: entry.kind,
        from: Date.parse(month),
        to: Date.parse(monthAfter(month, 1)),
        staged: this.stage(TABLE_OF[entry.kind], month),
      };
    }
    const { staged } = this.current;
    const offset = (time - staged.epoch) | 0;
    if (entry.kind === "other" && entry.types)
      this.formats.set(entry.view, (this.formats.get(entry.view) ?? new Set()).add(entry.types));
    this.count(staged, origin, line);
    // Only the PHP reader hands over the same entry again.
    if (entry.kind !== "php") return this.write(staged, origin, columnsOf(entry), [line], [offset]);
    let repeats = this.repeats.get(entry);
    if (repeats && repeats.staged !== staged)
      this.write(repeats.staged, origin, columnsOf(entry), repeats.lines, repeats.times);
    if (repeats?.staged !== staged) {
      repeats = { staged, lines: [], times: [] };
      this.repeats.set(entry, repeats);
    }
    repeats.lines.push(line);
    repeats.times.push(offset);
  }

  /** A row without a time. */
  plainRow(table: Table, month: string, origin: Origin, line: number, columns: Fields): void {
    const staged = this.stage(table, month);
    this.count(staged, origin, line);
    this.write(staged, origin, columns, [line], [0]);
  }

  finish(): Staged[] {
    this.writeRepeats(undefined);
    return [...this.staged.values()];
  }

  private stage(table: Table, month: string): Staged {
    const staged = this.staged.get(table.name + month) ?? {
      table,
      month,
      json: new Lines(),
      epoch: Date.parse(`${month}-16`),
      origins: [],
      rows: 0,
      lastLines: {},
    };
    this.staged.set(table.name + month, staged);
    return staged;
  }

  private count(staged: Staged, { file_id }: Origin, line: number): void {
    staged.lastLines[file_id] = line;
    staged.rows++;
    this.rows++;
  }

  private writeRepeats(next: Origin | undefined): void {
    for (const [entry, { staged, lines, times }] of this.repeats)
      this.write(staged, this.origin as Origin, columnsOf(entry), lines, times);
    this.repeats.clear();
    this.origin = next;
  }

  private write(
    staged: Staged,
    origin: Origin,
    columns: Record<string, unknown>,
    lines: number[],
    times: number[],
  ): void {
    columns.server = origin.server ?? columns.computer;
    columns.site ??= origin.site;
    if (staged.origins.at(-1) !== origin) staged.origins.push(origin);
    columns.o = staged.origins.length;
    columns.l = lines;
    columns.t = times;
    const line = wellFormedJson(JSON.stringify(columns));
    staged.json.add(line);
    this.size += line.length;
  }
}
