import { each } from "../base/each.ts";
import { RunledgerError } from "../base/errors.ts";
import { readPackageFile } from "../base/package-file.ts";
import type { Lock, MutableStore } from "../lake/store.ts";
import { failedActivities, failedRuns, failureCauses } from "../schema/derived-tables.ts";
import type { KeyedTable, Row, Table } from "../schema/table.ts";
import { monthAfter, parseTableFilePath, placeholderPath, TABLES, tableFilePath } from "../schema/tables.ts";
import type { Engine } from "../sql/duckdb.ts";
import type { FileChange } from "./batch.ts";
import { StaleTables } from "./checkpoint.ts";
import { type ParquetFile, Workbench } from "./workbench.ts";

/** Writes one source's files in tables/, for as long as its lock holds. */
export class TableWriter {
  constructor(
    readonly store: MutableStore,
    readonly source: string,
    private readonly engine: Engine,
    private readonly lock: Lock,
  ) {}

  /**
   * Merges new rows into a file, and makes the files that are derived from it again.
   * @returns how many rows the file now has.
   */
  merge({ table, path, chunks }: FileChange, expectsOld: boolean): Promise<number> {
    return Workbench.use(this.engine, async (bench) => {
      const oldBytes = await this.store.read(path);
      if (!oldBytes && expectsOld) throw new StaleTables();
      const old = await bench.fromParquet(table, oldBytes ? [oldBytes] : []);
      const merged = await bench
        .toParquet(table, newestRows(table, `${await bench.fromLines(table, chunks)} union all ${old}`))
        .catch(async (error) => {
          const isReadable =
            error.hint || (await this.engine.rows(`select max(hash(*columns(*))) from (${old})`).catch(() => false));
          throw isReadable ? error : new StaleTables();
        });
      await this.replace(path, merged.bytes);
      if (!oldBytes) await this.store.remove(placeholderPath(table.name));
      for (const derived of TABLES.filter(({ derivedFrom }) => derivedFrom === table.name)) {
        const file = await bench.toParquet(derived, derivation(derived, { [table.name]: merged.select }));
        await this.update(derived.name + path.slice(table.name.length), file);
      }
      return merged.rows;
    });
  }

  /** Works out the causes of failures again, for every month that changes in these months can bear on. */
  async traceFailures(months: string[]): Promise<void> {
    const around = (month: string): string[] => [-1, 0, 1].map((step) => monthAfter(month, step));
    const filesOf = async (table: Table, month: string): Promise<Buffer[]> => {
      const paths = (
        await Promise.all(around(month).map((near) => this.ownFiles(`${table.name}/month=${near}`)))
      ).flat();
      return (await Promise.all(paths.map((path) => this.store.read(path)))).flatMap((bytes) => bytes ?? []);
    };
    await each(new Set(months.flatMap(around)), 1, async (month) => {
      const path = tableFilePath(failureCauses.name, this.source, `${month}-01`);
      if ((await this.ownFiles(`${failedRuns.name}/month=${month}`)).length === 0) return this.remove(path);
      await Workbench.use(this.engine, async (bench) => {
        const inputs = {
          [failedRuns.name]: await bench.fromParquet(failedRuns, await filesOf(failedRuns, month)),
          [failedActivities.name]: await bench.fromParquet(failedActivities, await filesOf(failedActivities, month)),
        };
        const select = `from (${derivation(failureCauses, inputs)}) where strftime(run_date, '%Y-%m') = '${month}'`;
        await this.update(path, await bench.toParquet(failureCauses, select));
      });
    });
  }

  /** Makes a small table's file hold exactly these rows. */
  writeRows(table: Table, day: string, rows: Row[]): Promise<void> {
    const lines = rows.map((row) => `${JSON.stringify({ source: this.source, ...row })}\n`).join("");
    const path = tableFilePath(table.name, this.source, day);
    if (!lines) return this.remove(path);
    return Workbench.use(this.engine, async (bench) =>
      this.update(path, await bench.toParquet(table, await bench.fromLines(table, [lines]))),
    );
  }

  /** This source's files below a folder. */
  async ownFiles(folder: string): Promise<string[]> {
    return (await this.store.list(folder))
      .map(({ path }) => path)
      .filter((path) => parseTableFilePath(path)?.source === this.source);
  }

  replace(path: string, bytes: Buffer): Promise<void> {
    this.checkLock();
    return this.store.replace(path, bytes);
  }

  remove(path: string): Promise<void> {
    this.checkLock();
    return this.store.remove(path);
  }

  /** Replacing a file can fail a query that is reading it, so an equal file stays. One without rows goes. */
  private async update(path: string, { bytes, rows }: ParquetFile): Promise<void> {
    if (rows === 0) await this.remove(path);
    else if (!(await this.store.read(path))?.equals(bytes)) await this.replace(path, bytes);
  }

  private checkLock(): void {
    if (this.lock.held) return;
    throw new RunledgerError("LOCKED", "Publishing stopped, because its lock ran out.", {
      hint: "The next publish carries on.",
    });
  }
}

/** Few keys occur twice, so only those are ranked. The hash breaks a tie within one response the same way each time. */
function newestRows({ key, recency, columns }: KeyedTable, select: string): string {
  const keyHash = `hash(${key.join(", ")})`;
  const order = [...recency.map((column) => `${column} desc`), `hash(${Object.keys(columns).join(", ")})`];
  return `
    with every_row as materialized (${select}),
    repeated as materialized (select ${keyHash} as key_hash from every_row group by all having count(*) > 1)
    select * from every_row anti join repeated on key_hash = ${keyHash}
    union all
    select * from every_row semi join repeated on key_hash = ${keyHash}
    qualify row_number() over (partition by ${key.join(", ")} order by ${order.join(", ")}) = 1`;
}

function derivation(table: Table, inputs: Record<string, string>): string {
  const named = Object.entries(inputs).map(([name, select]) => `${name} as not materialized (${select})`);
  return `with ${named.join(", ")} from (\n${readPackageFile(`queries/derived/${table.name}.sql`)})`;
}
