// One statement makes the small files of several months.
import { expect, test } from "vitest";
import { HOUR, iso } from "../../src/base/time.ts";
import { DATASETS } from "../../src/datasets/index.ts";
import { RUN_DERIVATIONS } from "../../src/datasets/runs/derived-tables.ts";
import { FEW_ROWS, inStatements } from "../../src/tables/small-files.ts";
import { byWildcard, type Delivery, deliver } from "../support/tables.ts";
import { type World, world } from "../support/world.ts";

/** A run fails just before a month begins, because of a child whose activity is tried on both sides of midnight. */
function incident(month: string): Delivery[] {
  const at = (hours: number) => iso(Date.parse(month) + hours * HOUR);
  const [parent, child] = [`parent ${month}`, `child ${month}`];
  const run = (runId: string, start: number, more: object) => ({
    runId,
    pipelineName: "load",
    status: "Failed",
    runStart: at(start),
    runEnd: at(3),
    parameters: { month },
    message: "Operation on target step failed: no",
    ...more,
  });
  const activity = (pipelineRunId: string, start: number, end: number, more: object) => ({
    pipelineRunId,
    activityRunId: `try at ${start}`,
    activityName: "step",
    status: "Failed",
    activityRunStart: at(start),
    activityRunEnd: at(end),
    userProperties: { month },
    error: { message: "no" },
    ...more,
  });
  const activities = [
    activity(parent, -2, 3, { activityType: "ExecutePipeline", output: { pipelineRunId: child } }),
    activity(child, -1, -0.5, { activityType: "Copy" }),
    activity(child, 1, 2, { activityType: "Copy", retryAttempt: 1 }),
  ];
  return [
    [
      "pipeline_runs",
      [run(parent, -2, { runGroupId: "first" }), run(child, 0, { invokedBy: { pipelineRunId: parent } })],
    ],
    ["activity_runs", activities],
  ];
}

const MONTHS = ["2026-06", "2026-07", "2026-08"];

test("derived files that are made together have the rows that each has alone, and keep their bytes", {
  tags: "long",
}, async () => {
  const oneByOne = DATASETS.map((dataset) => ({
    ...dataset,
    derivations: dataset.derivations.map((rule) => ({ ...rule, keepsSourcesApart: false })),
  }));
  const [together, alone] = [world(), world({ datasets: oneByOne })];
  for (const w of [together, alone]) {
    await deliver(w, MONTHS.flatMap(incident));
    await w.publish();
  }
  const rowsOf = async (w: World, table: string) =>
    (await byWildcard(w.lake, table, "*")).map((row) => JSON.stringify(row)).sort();
  for (const { to } of RUN_DERIVATIONS.filter(({ to }) => to.name !== "logged_properties"))
    expect(await rowsOf(together, to.name), to.name).toEqual(await rowsOf(alone, to.name));

  const causes = await byWildcard(together.lake, "run_causes", "[run_id, root_run_id, cause_activity_run_id] as found");
  expect(causes.map(({ found }) => String(found)).sort()).toEqual(
    ["child", "parent"].flatMap((run) => MONTHS.map((month) => `${run} ${month},parent ${month},try at 1`)),
  );

  // The last month's failed runs are now made alone, and in the rebuild together with the others.
  await deliver(together, [["pipeline_runs", [{ runId: "late", status: "Failed", runStart: "2026-08-09T00:00:00Z" }]]]);
  await together.publish();
  const before = await together.lake.tables.list("failed_runs");
  await together.publish({ rebuild: true });
  expect(await together.lake.tables.list("failed_runs")).toEqual(before);
});

test("a statement reads only a few rows, unless one file has more", () => {
  const [half, large] = [FEW_ROWS / 2, FEW_ROWS + 1];
  const statements = inStatements([half, large, half, 0, 1, 2], (rows) => rows);
  expect(statements.map(({ files }) => files)).toEqual([[half, half, 0], [large], [1, 2]]);
});
