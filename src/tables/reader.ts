import { noArchive } from "../archive/sources.ts";
import { RunledgerError } from "../base/errors.ts";
import type { Catalog } from "../sql/catalog.ts";
import { Engine, type EngineOptions, type Parameters, type ResultRow, type ResultSet } from "../sql/duckdb.ts";
import { type Dialect, duckDbDialect } from "../sql/macros.ts";
import { DuckDbViews } from "../sql/views.ts";
import { problemsOf } from "./damage.ts";
import { PublishedTables, type Slice, untilUnchanged } from "./published-tables.ts";
import { storedRows } from "./stored-rows.ts";
import type { TableSet, TablesContext } from "./table-set.ts";

const OUTDATED =
  'Another version of runledger made these tables, so its rules for masking and counting still apply. The next "runledger sync" or "runledger rebuild" makes them again.';

/** `views` is the folder of the user's own views. */
export type ReaderContext = TablesContext & { config: { views?: string } };

export async function catalogOf(context: ReaderContext): Promise<Catalog> {
  return (await PublishedTables.open(context)).catalog(context.config.views);
}

export interface ReaderOptions {
  mayBeEmpty?: boolean;
  slice?: Slice;
  engine?: EngineOptions;
}

/** SQL over the views, as one publish of each source left them. It needs access to tables/ only, so analysts can use it. */
export class Reader {
  readonly views: DuckDbViews;

  private constructor(
    readonly tables: PublishedTables,
    readonly catalog: Catalog,
    readonly dialect: Dialect,
    readonly engine: Engine,
    datasets: readonly TableSet[],
  ) {
    this.views = new DuckDbViews(engine, (table) => storedRows({ tables, datasets, engine }, table), catalog, dialect);
  }

  /** The caller closes it, and uses it within `untilUnchanged`. @throws LAKE when the lake has no tables. */
  static async open(context: ReaderContext, { mayBeEmpty, slice, engine }: ReaderOptions = {}): Promise<Reader> {
    const tables = await PublishedTables.open(context, slice);
    if (!mayBeEmpty && ![...tables.manifests.values()].some(({ sequence }) => sequence > 0)) {
      if ((await context.archive.sources()).length === 0) throw noArchive(context);
      throw new RunledgerError("LAKE", `The archive in ${context.lake.location} has no tables yet.`, {
        hint: 'Make them with "runledger rebuild".',
      });
    }
    if (tables.outdatedSources.length > 0) context.onNotice?.(OUTDATED);
    for (const [source, { datasets }] of tables.manifests) {
      const [problem] = problemsOf(Object.values(datasets).flatMap(({ damage }) => damage));
      if (problem) context.onNotice?.(`The tables of "${source}" lack rows, because of damage: ${problem}`);
    }
    const catalog = await tables.catalog(context.config.views);
    return new Reader(tables, catalog, duckDbDialect(context.clock.now()), new Engine(engine), context.datasets);
  }

  /** The work runs again when a publish gets in its way, so it must not show anything before its last query has begun. */
  static use<T>(context: ReaderContext, work: (reader: Reader) => Promise<T>, options?: ReaderOptions): Promise<T> {
    return untilUnchanged(async () => {
      const reader = await Reader.open(context, options);
      try {
        return await work(reader);
      } finally {
        await reader.close();
      }
    });
  }

  /** The sources that have been published. */
  async sources(): Promise<string[]> {
    return [...this.tables.manifests.keys()];
  }

  async rows(sql: string, parameters?: Parameters): Promise<ResultRow[]> {
    await this.views.prepare(sql);
    return this.engine.rows(sql, parameters);
  }

  async stream(sql: string, parameters?: Parameters): Promise<ResultSet> {
    await this.views.prepare(sql);
    return this.engine.stream(sql, parameters);
  }

  async close(): Promise<void> {
    await this.engine.close();
    await this.tables.close();
  }
}
