import { join } from "node:path";
import { Deadline } from "../base/deadline.ts";
import { RunledgerError } from "../base/errors.ts";
import type { Context } from "../config/context.ts";
import { isUrl } from "../config/file.ts";
import { dataLakeUrl } from "../config/open-lake.ts";
import { writeFiles, writeNewFolder } from "../config/output-file.ts";
import { DATASETS } from "../datasets/index.ts";
import { MODEL_TABLES } from "../powerbi/model.ts";
import type { Connection } from "../powerbi/power-query.ts";
import { PROJECT_FILE, projectFiles } from "../powerbi/project.ts";
import { hasReportFiles, publishReport } from "../powerbi/report-files.ts";
import { Catalog } from "../sql/catalog.ts";
import { describeViews } from "../sql/describe.ts";
import { publish } from "../tables/publish.ts";
import { Reader } from "../tables/reader.ts";
import { tablesOf } from "../tables/table-set.ts";
import { type SqlOptions, serverOf, sqlSettingsOf } from "./sql.ts";

export interface PowerBiOptions extends SqlOptions {
  /** Reads Parquet even though the configuration names a SQL server. */
  parquet?: boolean;
  incremental?: boolean;
}

export async function powerBiFiles(connection: Connection, now: number): Promise<Record<string, string>> {
  const catalog = await Catalog.load(tablesOf(DATASETS));
  const wanted = Object.values(MODEL_TABLES).map(({ view }) => view);
  const views = await describeViews(
    catalog,
    catalog.views.filter(({ name }) => wanted.includes(name)),
  );
  return projectFiles(views, connection, now);
}

/** Writes a Power BI project that reads this lake. For the Parquet form it first writes the files, unless they exist. */
export async function writePowerBi(
  context: Context,
  target: string,
  options: PowerBiOptions,
): Promise<{ project: string; connection: Connection }> {
  const connection = connectionOf(context, options);
  const { folder } = await writeNewFolder(context, target, async (partial) => {
    if (connection.kind !== "sql" && !(await hasReportFiles(context))) await writeParquetFiles(context);
    await writeFiles(partial, await powerBiFiles(connection, context.clock.now()));
    return {};
  });
  return { project: join(folder, PROJECT_FILE), connection };
}

/** Tables that an earlier version made are upgraded first. */
async function writeParquetFiles(context: Context): Promise<void> {
  const deadline = new Deadline(context.clock);
  await Reader.use({ ...context, onNotice: undefined }, async ({ tables, engine }) => {
    for (const source of tables.outdatedSources) await publish(context, source, { engine, deadline });
  });
  await publishReport(context, deadline);
}

function connectionOf(context: Context, options: PowerBiOptions): Connection {
  const { incremental = false, parquet } = options;
  if (!parquet && (incremental || options.database || sqlSettingsOf(context, options).server)) {
    const { host, database } = serverOf(context, options);
    // SQL Server's clients write a port after a comma.
    return { kind: "sql", server: host.replace(":", ","), database, incremental };
  }
  if (context.config.powerBi.parquet === false) {
    throw new RunledgerError(
      "CONFIG",
      "powerBi.parquet is false, so the files that this project reads would go stale.",
      {
        hint: "Remove that setting, or name a SQL endpoint with --server.",
      },
    );
  }
  const { location } = context.lake;
  return isUrl(location)
    ? { kind: "lake", tables: `${dataLakeUrl(location)}/tables` }
    : { kind: "folder", tables: join(location, "tables") };
}
