import { join } from "node:path";
import pLimit from "p-limit";
import { RunledgerError } from "../base/errors.ts";
import type { Lock, MutableStore } from "../lake/store.ts";
import { type Engine, parquetFiles } from "../sql/duckdb.ts";
import { ParquetScratch } from "./parquet-scratch.ts";

/** The files are not what their manifest says, or the ledger is another, so the dataset's tables have to be made again. */
export class StaleTables extends Error {}

/** tables/ as one publisher sees it, for as long as it holds its lock. */
export class LockedTables {
  /** DuckDB's memory is enough for two statements at once. */
  private readonly turns = pLimit(2);

  constructor(
    private readonly tables: MutableStore,
    private readonly lock: Lock,
    private readonly engine: Engine,
  ) {}

  /** @throws LOCKED once another publisher may have taken over. */
  get store(): MutableStore {
    if (this.lock.held) return this.tables;
    throw new RunledgerError("LOCKED", "Publishing stopped, because its lock ran out.", {
      hint: "The next publish carries on.",
    });
  }

  withScratch<T>(work: (scratch: ParquetScratch) => Promise<T>): Promise<T> {
    return ParquetScratch.use(this.engine, work);
  }

  /** The same, when DuckDB has room. The work must not ask for another turn. */
  inTurn<T>(work: (scratch: ParquetScratch) => Promise<T>): Promise<T> {
    return this.turns(() => this.withScratch(work));
  }

  /** A SELECT of the rows in one or more Parquet files. Those of a lake in Azure are copied into the scratch folder. */
  async rowsAt(scratch: ParquetScratch, paths: string[], columns: string = "*"): Promise<string> {
    const { localFolder } = this.tables;
    const localPaths: string[] = [];
    for (const path of paths) {
      if (localFolder) localPaths.push(join(localFolder, path));
      else localPaths.push(await scratch.put([(await this.tables.read(path)) ?? ""]));
    }
    return `select ${columns} from ${parquetFiles(localPaths)}`;
  }
}
