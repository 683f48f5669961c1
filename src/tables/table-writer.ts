import { each } from "../base/each.ts";
import type { Row, Table } from "../sql/table.ts";
import { emptySelect } from "../sql/types.ts";
import { type LockedTables, StaleTables } from "./locked-tables.ts";
import { contentHash, type DatasetFiles, isContentOf, stagedPath, type TableFile } from "./manifest.ts";
import type { ParquetFile, ParquetScratch } from "./parquet-scratch.ts";
import { isPrivate, parseTableFilePath } from "./paths.ts";

/** Only two files are worked out at once. Those that are being stored meanwhile keep no core waiting for the disk. */
export const FILES_AT_ONCE = 4;

/** Makes a SELECT, which may read files in the scratch folder. */
export type Select = (scratch: ParquetScratch) => Promise<string>;

/** Writes one dataset's files for one source. No reader sees them before the whole publish has finished. */
export class TableWriter {
  /** @param live has the source's files that readers see now. */
  constructor(
    private readonly tables: LockedTables,
    readonly source: string,
    readonly dataset: DatasetFiles,
    readonly live: ReadonlyMap<string, TableFile>,
  ) {}

  get files(): Readonly<Record<string, TableFile>> {
    return this.dataset.files;
  }

  pathsOf(table: Table): string[] {
    return Object.keys(this.files)
      .filter((path) => parseTableFilePath(path)?.table === table.name)
      .sort();
  }

  withScratch<T>(work: (scratch: ParquetScratch) => Promise<T>): Promise<T> {
    return this.tables.withScratch(work);
  }

  inTurn<T>(work: (scratch: ParquetScratch) => Promise<T>): Promise<T> {
    return this.tables.inTurn(work);
  }

  /** A SELECT of the rows in those of these files that exist. */
  async rowsOf(scratch: ParquetScratch, table: Table, paths: string[]): Promise<string> {
    const places = paths.flatMap((path) => this.placeOf(path) ?? []);
    return places.length === 0 ? emptySelect(table) : this.tables.rowsAt(scratch, places);
  }

  /** A SELECT of the rows in several lists of files, in which `source` is the number of a row's list. */
  async rowsApart(scratch: ParquetScratch, table: Table, lists: string[][]): Promise<string> {
    const places = lists.map((paths) => paths.flatMap((path) => this.placeOf(path) ?? []));
    const numbers = places.flatMap((list, at) => list.map(() => at));
    if (numbers.length === 0) return emptySelect(table);
    const source = `cast([${numbers}][cast(file_index as integer) + 1] as varchar)`;
    return this.tables.rowsAt(scratch, places.flat(), `* replace (${source} as source)`);
  }

  /** Undefined when there is no such file. @throws StaleTables when it is not as it was written. */
  async read(path: string): Promise<Buffer | undefined> {
    const [place, file] = [this.placeOf(path), this.files[path]];
    if (!place || !file) return undefined;
    const bytes = await this.tables.store.read(place);
    if (!isContentOf(file, bytes)) throw new StaleTables();
    return bytes;
  }

  /** Replacing a live file can fail a query on Synapse that is reading it, so one with the same content stays. */
  async put(path: string, bytes: Buffer, facts: Pick<TableFile, "rows" | "days"> = { rows: 0 }): Promise<void> {
    const file: TableFile = { ...facts, size: bytes.length, hash: contentHash(bytes) };
    const same = [this.live.get(path), this.files[path]].find((known) => known?.hash === file.hash);
    // A private file is cheap to write again, and that mends one that was damaged.
    if (!same || isPrivate(path)) await this.tables.store.replace(stagedPath(this.source, path, file), bytes);
    this.dataset.files[path] = { ...file, version: same?.version };
  }

  /** A table file without rows is removed. */
  async putRows(path: string, { bytes, rows }: ParquetFile, days?: number): Promise<void> {
    if (rows === 0) this.remove(path);
    else await this.put(path, bytes, { rows, days });
  }

  /** Makes a file hold the rows of a SELECT. */
  async putSelect(table: Table, path: string, select: Select, days?: number): Promise<void> {
    const file = await this.inTurn(async (scratch) => scratch.toParquet(table, await select(scratch)));
    await this.putRows(path, file, days);
  }

  /** Shares out the rows of one SELECT. @param part is an SQL expression for a row's place in `files`. */
  async putSelects(
    table: Table,
    files: { path: string; days?: number }[],
    select: Select,
    part: string,
  ): Promise<void> {
    const made = await this.inTurn(async (scratch) =>
      scratch.toParquetFiles(table, await select(scratch), part, files.length),
    );
    await each(files.entries(), FILES_AT_ONCE, async ([at, { path, days }]) =>
      made[at] ? this.putRows(path, made[at], days) : this.remove(path),
    );
  }

  /** Makes a small file hold exactly these rows. */
  async writeRows(table: Table, path: string, rows: Row[]): Promise<void> {
    const lines = rows.map((row) => `${JSON.stringify({ source: this.source, ...row })}\n`).join("");
    if (!lines) return this.remove(path);
    await this.putSelect(table, path, (scratch) => scratch.fromLines(table, [lines]));
  }

  remove(path: string): void {
    delete this.dataset.files[path];
  }

  private placeOf(path: string): string | undefined {
    const file = this.files[path];
    return file && (file.version === undefined ? stagedPath(this.source, path, file) : path);
  }
}
