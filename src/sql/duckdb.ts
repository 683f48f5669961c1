import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as DuckDB from "@duckdb/node-api";
import { messageOf, RunledgerError } from "../base/errors.ts";
import { type Cell, toCell } from "./cell.ts";

export type Parameters = Record<string, string | number | bigint>;
export type ResultRow = Record<string, Cell>;

export interface ResultSet {
  columns: string[];
  /** The rows, some thousands at a time. */
  chunks: AsyncIterable<Cell[][]> | Iterable<Cell[][]>;
}

/** In a parse tree: a COPY or other change inside a WITH, or a function that runs more SQL or writes a file. */
const WRITES =
  /"type":"\w+_QUERY_NODE"|"function_name":"(query|json_execute_serialized_sql|(enable|disable|truncate|write)_\w+|\w*checkpoint)"/i;

/** DuckDB could not write a file, or had no room for the rows that do not fit in memory. */
const DISK_FULL =
  /^IO Error.*(No space left on device|not enough space on the disk)|^Out of Memory Error.*max_temp_directory_size/s;

/** The temporary folder could not be used. */
export function scratchError(problem: string, cause: unknown): RunledgerError {
  const hint = "The tables are not harmed. Free some space there, or name another folder in TMPDIR.";
  return new RunledgerError("ENGINE", `Could not work in ${tmpdir()}: ${problem}.`, { cause, hint });
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** A path for read_parquet and its kin, which would take *, ? and [ in a folder's name for wildcards. */
export function globLiteral(path: string): string {
  return literal(path.replace(/[*?[]/g, "[$&]"));
}

/** A SELECT of all the rows in these files. */
export function readParquet(paths: string[], haveOtherColumns: boolean = false): string {
  return `select * from ${parquetFiles(paths, haveOtherColumns)}`;
}

/** The same for a FROM clause. Its hidden column file_index is a file's place in the list, from 0. */
export function parquetFiles(paths: string[], haveOtherColumns: boolean = false): string {
  return `read_parquet([${paths.map(globLiteral).join(", ")}], hive_partitioning = false, union_by_name = ${haveOtherColumns})`;
}

async function loadDuckDb(): Promise<typeof import("./duckdb-library.ts")> {
  try {
    return await import("./duckdb-library.ts");
  } catch (cause) {
    throw new RunledgerError("ENGINE", `Could not load DuckDB: ${messageOf(cause).split("\n")[0]}.`, {
      cause,
      hint: "Collecting and verifying work without it. Install runledger again on this machine to get its build of DuckDB.",
    });
  }
}

export interface EngineOptions {
  /** DuckDB spills to disk beyond it. It is lifted when a statement cannot run within it, as with very long texts. */
  memoryLimit?: string;
  threads?: number;
  /** Each Parquet file's footer is parsed only once, which suits many queries on the same files. */
  cachesFooters?: boolean;
}

/** An embedded DuckDB that starts when first used, works in UTC and downloads nothing. */
export class Engine {
  private folder: Promise<string> | undefined;
  private database: Promise<DuckDB.DuckDBInstance> | undefined;
  private readonly functions = new Map<string, Promise<void>>();

  constructor(private readonly options: EngineOptions = {}) {}

  /** A private temporary folder that lasts until `close`. */
  scratch(): Promise<string> {
    this.folder ??= mkdtemp(join(tmpdir(), "runledger-"));
    return this.folder;
  }

  /** Runs runledger's own SQL, and returns the rows of its last statement. */
  async rows(sql: string, parameters?: Parameters): Promise<ResultRow[]> {
    const connection = await this.connect();
    try {
      const result = await this.withEnoughMemory(connection, () => connection.runAndReadAll(sql, parameters));
      const names = result.columnNames();
      return result
        .getRows()
        .map((row) => Object.fromEntries(row.map((value, index) => [names[index], toCell(value)])));
    } catch (cause) {
      throw DISK_FULL.test(messageOf(cause))
        ? scratchError("the disk is full", cause)
        : new RunledgerError("ENGINE", messageOf(cause), { cause });
    } finally {
      connection.closeSync();
    }
  }

  /** Lets SQL call a function from text to text. It runs on the main thread. A name keeps its first definition. */
  define(name: string, change: (text: string) => string): Promise<void> {
    const register = async (): Promise<void> => {
      const [{ textFunction }, connection] = [await loadDuckDb(), await this.connect()];
      connection.registerScalarFunction(textFunction(name, change));
      connection.closeSync();
    };
    const defined = this.functions.get(name) ?? register();
    this.functions.set(name, defined);
    return defined;
  }

  /** @throws USAGE, with the engine's message, unless the text is one statement that only reads. */
  async checkReadOnly(sql: string): Promise<void> {
    const [parsed] = await this.rows("select cast(json_serialize_sql(cast($sql as varchar)) as varchar) as tree", {
      sql,
    });
    const { error_type, error_message, statements } = JSON.parse(String(parsed?.tree));
    if (error_type === "parser") throw new RunledgerError("USAGE", `Parser Error: ${error_message}`);
    if (statements?.length !== 1 || WRITES.test(String(parsed?.tree)))
      throw new RunledgerError("USAGE", "A query is one SELECT statement: it cannot change anything.");
  }

  /** Streams the result of a query. Its errors are the user's, so they have the code USAGE. */
  async stream(sql: string, parameters?: Parameters): Promise<ResultSet> {
    const connection = await this.connect();
    const mistake = (cause: unknown): never => {
      connection.closeSync();
      throw new RunledgerError("USAGE", messageOf(cause), { cause });
    };
    const result = await this.withEnoughMemory(connection, () => connection.stream(sql, parameters)).catch(mistake);
    async function* chunks(): AsyncGenerator<Cell[][]> {
      try {
        for (;;) {
          const chunk = await result.fetchChunk().catch(mistake);
          if (!chunk?.rowCount) return;
          yield chunk.getRows().map((row) => row.map(toCell));
        }
      } finally {
        connection.closeSync();
      }
    }
    return { columns: result.deduplicatedColumnNames(), chunks: chunks() };
  }

  async close(): Promise<void> {
    (await this.database?.catch(() => undefined))?.closeSync();
    const folder = await this.folder?.catch(() => undefined);
    if (folder) await rm(folder, { recursive: true, force: true });
  }

  private withEnoughMemory<T>(connection: DuckDB.DuckDBConnection, run: () => Promise<T>): Promise<T> {
    return run().catch(async (error) => {
      if (!this.options.memoryLimit || !messageOf(error).startsWith("Out of Memory")) throw error;
      await connection.run("reset memory_limit");
      return run();
    });
  }

  private async connect(): Promise<DuckDB.DuckDBConnection> {
    this.database ??= this.start();
    return (await this.database).connect();
  }

  private async start(): Promise<DuckDB.DuckDBInstance> {
    const scratch = await this.scratch();
    const database = await (await loadDuckDb()).DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      temp_directory: join(scratch, "spill"),
      ...(this.options.threads && { threads: String(this.options.threads) }),
      ...(this.options.memoryLimit && { memory_limit: this.options.memoryLimit }),
    });
    const connection = await database.connect();
    await connection.run(
      `set global TimeZone = 'UTC'; set global parquet_metadata_cache = ${this.options.cachesFooters ?? false};
      set global allowed_configs = ['memory_limit']; set global lock_configuration = true`,
    );
    connection.closeSync();
    return database;
  }
}
