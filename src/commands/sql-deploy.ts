import { RunledgerError } from "../base/errors.ts";
import type { Context } from "../config/context.ts";
import { isUrl } from "../config/file.ts";
import { isPortable } from "../sql/catalog.ts";
import type { ResultSet } from "../sql/duckdb.ts";
import { explainSqlError } from "../sql/synapse.ts";
import { deployment, quoted } from "../sql/tsql.ts";
import { catalogOf, Reader } from "../tables/reader.ts";
import { prepareLake, type SqlOptions, scriptOptions, withServer } from "./sql.ts";

export interface DeployedView {
  view: string;
  /** How many rows the server counts. Null when it refused the view. */
  onServer: number | null;
  /** How many rows DuckDB counts in the same tables. Null when the server refused the view. */
  here: number | null;
  /** Why the server would not create the view, or select from it. */
  error?: string;
}

type RunStatement = (sql: string, doing: string) => Promise<ResultSet>;

/**
 * Creates or updates the database and its views on Synapse serverless SQL, and counts every view there and here.
 * A view that the server refuses does not stop the other views or the reader role.
 */
export async function deploySql(context: Context, options: SqlOptions): Promise<DeployedView[]> {
  if (!isUrl(context.lake.location)) {
    throw new RunledgerError("CONFIG", `lake is "${context.lake.location}", a folder, which Synapse cannot read.`, {
      hint: "Use a storage account's URL.",
    });
  }
  const settings = scriptOptions(context, "synapse", options);
  const catalog = await catalogOf(context);
  const statements = deployment(catalog, settings);
  const report = (step: string, done: number, total: number): void =>
    context.onProgress?.({ source: settings.database, step, done, total });

  return withServer(context, options, async (server) => {
    await prepareLake(context);
    const notCreated = new Map<string, DeployedView>();
    for (const [index, { step, sql, inMaster, view }] of statements.entries()) {
      report("deploying", index, statements.length);
      await server.run(inMaster ? "master" : settings.database, sql, step).catch((error) => {
        if (view === undefined) throw error;
        notCreated.set(view, refusedView(view, error));
      });
    }

    const run: RunStatement = (sql, doing) => server.run(settings.database, sql, doing);
    const portable = catalog.views.filter(isPortable);
    return withReader(context, async (reader) => {
      const views: DeployedView[] = [];
      for (const { name } of portable) {
        report("counting views", views.length, portable.length);
        views.push(
          notCreated.get(name) ??
            (await checkView(context, reader, run, name).catch((error) => refusedView(name, error))),
        );
      }
      return views;
    });
  });
}

/** One message for each view that was refused, or whose counts differ. */
export function problemsOf(views: DeployedView[]): string[] {
  return views.flatMap(({ view, onServer, here, error }) => {
    if (error !== undefined) return error;
    return onServer === here
      ? []
      : `The counts differ for ${view}. Check that the workspace reads this same lake, and that no rebuild is under way.`;
  });
}

/** A lost connection or a missing role would fail every view alike, so such an error is thrown again. */
function refusedView(view: string, error: unknown): DeployedView {
  if (!(error instanceof RunledgerError && error.code === "USAGE")) throw error;
  return { view, onServer: null, here: null, error: error.message };
}

function withReader<T>(context: Context, work: (reader: Reader) => Promise<T>): Promise<T> {
  return Reader.use(context, work, { mayBeEmpty: true });
}

async function checkView(context: Context, shared: Reader, run: RunStatement, view: string): Promise<DeployedView> {
  // Selecting every column finds a type that does not fit its file, which counting alone would not.
  await firstCell(run, `select top 1 * from ${quoted(view)}`, `select from ${view}`);
  const count = async (reader: Reader): Promise<DeployedView> => {
    const onServer = await firstCell(run, `select count_big(*) as n from ${quoted(view)}`, `count ${view}`);
    const [row] = await reader.rows(`select count(*) as n from "${view}"`);
    return { view, onServer: Number(onServer), here: Number(row?.n) };
  };
  const first = await count(shared);
  // A publish since that reader was opened makes them differ, and a new reader sees it.
  return first.onServer === first.here ? first : withReader(context, count);
}

async function firstCell(run: RunStatement, sql: string, doing: string): Promise<unknown> {
  const { chunks } = await run(sql, doing);
  let first: unknown;
  try {
    for await (const rows of chunks) first ??= rows[0]?.[0];
  } catch (error) {
    throw explainSqlError(error, doing);
  }
  return first;
}
