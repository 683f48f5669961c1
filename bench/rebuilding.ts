// `rebuild`, beside DuckDB's copy of the same raw files to Parquet.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "../src/simulator/model.ts";
import { scratch } from "../tests/support/processes.ts";
import { fabricate } from "./fabricate.ts";
import { onEachLake, vary } from "./lakes.ts";
import { plantSecrets } from "./masking.ts";
import { duckdb, inTurns, RUNS, report, s, timedCli } from "./measure.ts";

/** Without `records = true`, DuckDB takes several times as long, since it words an error for each member that it skips. */
function copyOf(kind: string, fields: string) {
  const columns = `{responses: 'struct(body struct(value struct(${fields})[]))[]'}`;
  const files = `read_json('lake/archive/raw/${kind}/*/*/*.json', format = 'unstructured', records = true, columns = ${columns}, hive_partitioning = false)`;
  return `copy (select unnest(response.body.value, max_depth := 2) from (select unnest(responses) as response from ${files})) to '${kind}.parquet'`;
}

const COPY = [
  copyOf(
    "pipeline_runs",
    "runId varchar, runGroupId varchar, pipelineName varchar, status varchar, runStart timestamp, runEnd timestamp, lastUpdated timestamp, durationInMs bigint, message varchar, parameters json, annotations json, invokedBy json",
  ),
  copyOf(
    "activity_runs",
    "pipelineRunId varchar, activityRunId varchar, activityName varchar, activityType varchar, status varchar, activityRunStart timestamp, activityRunEnd timestamp, durationInMs bigint, error struct(errorCode varchar, message varchar), output struct(rowsRead bigint, rowsCopied bigint, dataRead bigint, dataWritten bigint, billingReference json)",
  ),
].join(";");

/** Both must come to the same number of activity runs. */
async function compare(folder: string, what: string, runs: number, mostTimes: number) {
  const [theirs, ours] = await inTurns(
    runs,
    () => duckdb(folder, COPY),
    () => timedCli(folder, "rebuild"),
  );
  const [{ found }] = (await timedCli(folder, "query", "select count(*) as found from activity_runs", "--json")).json;
  const copied = Number((await duckdb(folder, "select count(*) from 'activity_runs.parquet'")).stdout);
  if (found !== copied) throw new Error(`runledger has ${found} activity runs, and DuckDB ${copied}.`);
  for (const kind of ["pipeline_runs", "activity_runs"]) rmSync(join(folder, `${kind}.parquet`));
  const figures = ({ seconds, cpuSeconds, peakMb }: typeof ours) =>
    `${s(seconds)}, ${s(cpuSeconds)} of CPU, ${peakMb} MB`;
  report(
    `rebuild of ${what}`,
    `${figures(ours)} (DuckDB: ${figures(theirs)}), ${(ours.seconds / theirs.seconds).toFixed(1)} times as long`,
    ours.seconds <= mostTimes * theirs.seconds && ours.peakMb < 1000,
  );
}

/** 30,000 runs with 75,000 activities. */
export async function smallRebuild() {
  for (const [what, days, changes] of [
    ["much alike, in 20 days", 20, []],
    ["varied and in trees with secrets, in 375 days", 375, [vary, plantSecrets]],
  ] as const) {
    const folder = scratch();
    const change = (runs: Run[]) => {
      for (const [at, { activities }] of runs.entries()) if (at % 2) activities.splice(1, 1);
      for (const each of changes) each(runs);
    };
    await fabricate(join(folder, "lake"), { days, runsPerDay: 30_000 / days, activitiesPerRun: 3, change });
    await compare(folder, `30,000 runs, ${what}`, RUNS, 1.5);
  }
}

export const largeRebuild = () => onEachLake(1, ({ folder, size }) => compare(folder, size, 1, 1));
