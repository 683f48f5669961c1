import { randomUUID } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, RunledgerError } from "../base/errors.ts";
import { cellText } from "../sql/cell.ts";
import { type Engine, globLiteral, literal, readParquet, scratchError } from "../sql/duckdb.ts";
import type { Table } from "../sql/table.ts";
import { emptySelect, inTableTypes, PARQUET_TYPES } from "../sql/types.ts";

export interface ParquetFile {
  bytes: Buffer;
  rows: number;
  /** A SELECT of its rows, good until the scratch files are removed. */
  select: string;
}

const FORMAT = "format parquet, compression snappy";

/** DuckDB's type for each column. */
type Types = Record<string, string>;

interface CsvDialect {
  delimiter: string;
  quote: string;
  nullText: string;
  /** Some rows may end with CRLF. */
  takesCrLf?: boolean;
}

/**
 * Turns rows and Parquet files into SELECTs, and SELECTs into Parquet files, in temporary files that are then removed.
 * Most are small, and a trip to the thread pool would cost more than reading or removing them.
 */
export class ParquetScratch {
  private readonly paths: string[] = [];

  private constructor(
    readonly engine: Engine,
    private readonly folder: string,
  ) {}

  static async use<T>(engine: Engine, work: (scratch: ParquetScratch) => Promise<T>): Promise<T> {
    const scratch = new ParquetScratch(engine, await engine.scratch());
    try {
      return await work(scratch);
    } catch (cause) {
      if (cause instanceof RunledgerError || !codeOf(cause)) throw cause;
      throw scratchError(messageOf(cause), cause);
    } finally {
      for (const path of scratch.paths) rmSync(path, { force: true, recursive: true });
    }
  }

  /** @param chunks hold one JSON object to a line. */
  async fromLines(table: Table, chunks: (Buffer | string)[]): Promise<string> {
    const types = Object.entries(table.columns).map(([name, [type]]) => [name, PARQUET_TYPES[type]]);
    return chunks.length === 0 ? emptySelect(table) : this.fromJson(Object.fromEntries(types), chunks);
  }

  /** @param chunks hold one JSON object to a line. */
  async fromJson(types: Types, chunks: (Buffer | string)[]): Promise<string> {
    const longest = chunks.reduce((most, chunk) => Math.max(most, Buffer.byteLength(chunk)), 1 << 24);
    return `select * from read_json(${globLiteral(await this.put(chunks))}, format = 'newline_delimited',
      hive_partitioning = false, maximum_object_size = ${longest}, columns = ${struct(types)})`;
  }

  /** @param chunks hold whole rows, each ended by LF. A quoted value is never null. */
  async fromCsv(
    types: Types,
    chunks: Buffer[],
    { delimiter, quote, nullText, takesCrLf }: CsvDialect,
  ): Promise<string> {
    const longest = chunks.reduce((most, { length }) => Math.max(most, length + 1), 8_000_000);
    return `select * from read_csv(${globLiteral(await this.put(chunks))}, auto_detect = false, header = false,
      hive_partitioning = false, delim = ${literal(delimiter)}, quote = ${literal(quote)}, escape = ${literal(quote)},
      nullstr = ${literal(nullText)}, allow_quoted_nulls = false, new_line = '\\n', parallel = false,
      strict_mode = ${!takesCrLf}, max_line_size = ${longest}, buffer_size = ${longest}, columns = ${struct(types)})`;
  }

  /** The table's columns of a SELECT, as a file. */
  toParquet(table: Table, select: string): Promise<ParquetFile> {
    const order = table.order.length > 0 ? `order by ${table.order.join(", ")}` : "";
    return this.copy(`${inTableTypes(table, select)} ${order}`, `preserve_order ${order !== ""}`);
  }

  /**
   * The same for several files at once. A file's bytes do not depend on the others. They can differ from those of
   * `toParquet`, where DuckDB marks a column as required when it can tell that no value is null.
   * @param part is an SQL expression for the number of a row's file, from 0. A file without rows is undefined.
   */
  async toParquetFiles(
    table: Table,
    select: string,
    part: string,
    count: number,
  ): Promise<(ParquetFile | undefined)[]> {
    const parted = { ...table, columns: { ...table.columns, part: ["integer", ""] } } satisfies Table;
    const order = table.order.length > 0 ? `order_by (${table.order.join(", ")}),` : "";
    // A statement that runs out of memory is run again, and must then overwrite what it had written.
    const written = await this.engine.rows(
      `copy (${inTableTypes(parted, `select *, ${part} as part from (${select})`)}) to ${literal(this.newPath())}
      (${FORMAT}, ${order} partition_by part, hive_file_pattern false, return_stats, overwrite)`,
    );
    const files: (ParquetFile | undefined)[] = new Array(count).fill(undefined);
    for (const { filename, count: rows, partition_keys } of written) {
      const at = Number(/\d+/.exec(cellText(partition_keys))?.[0]);
      if (!(at < count) || files[at])
        throw new Error(`DuckDB wrote a file that was not asked for: ${cellText(partition_keys)}`);
      files[at] = fileAt(String(filename), rows);
    }
    return files;
  }

  /** A SELECT as a file. @param options are those of DuckDB's COPY. */
  async copy(select: string, options: string): Promise<ParquetFile> {
    const path = this.newPath();
    const [written] = await this.engine.rows(`copy (${select}) to ${literal(path)} (${FORMAT}, ${options})`);
    return fileAt(path, written?.Count);
  }

  /** Writes a temporary file, and gives its path. */
  async put(chunks: (Buffer | string)[]): Promise<string> {
    const path = this.newPath();
    await writeFile(path, chunks);
    return path;
  }

  private newPath(): string {
    const path = join(this.folder, randomUUID());
    this.paths.push(path);
    return path;
  }
}

function fileAt(path: string, rows: unknown): ParquetFile {
  return { bytes: readFileSync(path), rows: Number(rows), select: readParquet([path]) };
}

function struct(types: Types): string {
  return `{${Object.entries(types).map((pair) => pair.map(literal).join(": "))}}`;
}
