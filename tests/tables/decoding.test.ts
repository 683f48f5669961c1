import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, HOUR, iso } from "../../src/base/time.ts";
import { runs } from "../../src/datasets/runs/index.ts";
import { estate } from "../../src/simulator/estate.ts";
import { plainWorld } from "../support/few-tables.ts";
import { T0, type World } from "../support/world.ts";

const rowsByView = (w: World) =>
  Promise.all(["pipeline_runs", "activity_runs", "trigger_runs"].map((view) => w.rows(`from ${view} order by all`)));

const AT = iso(T0 - HOUR);
const RUN = {
  runId: "r",
  pipelineName: "p",
  status: "Succeeded",
  runStart: AT,
  runEnd: AT,
  lastUpdated: AT,
  durationInMs: 5,
  parameters: {},
  invokedBy: {},
  message: "",
  annotations: [],
  runGroupId: "r",
};
const ACTIVITY = {
  activityRunId: "a",
  pipelineRunId: "r",
  activityName: "n",
  activityType: "Copy",
  status: "Succeeded",
  activityRunStart: AT,
  input: {},
  output: {},
  error: {},
  userProperties: {},
};
const TRIGGER = {
  triggerRunId: "t",
  triggerName: "n",
  status: "Succeeded",
  triggerRunTimestamp: AT,
  properties: {},
  triggeredPipelines: {},
  message: null,
};

/** Sends pages through the poller. A page that is a string goes as it is. */
async function archive({ runs = [RUN], activities = [], triggers = [] }: Record<string, object[] | string>) {
  const w = plainWorld();
  const body = (value: unknown) => Buffer.from(typeof value === "string" ? value : JSON.stringify({ value }));
  w.adf().replays.push(
    { query: "queryPipelineRuns", at: T0 - HOUR, body: body(runs) },
    { query: "queryActivityruns", runId: "r", body: body(activities) },
    { query: "queryTriggerRuns", at: T0 - HOUR, body: body(triggers) },
  );
  expect(await w.sync()).toEqual([]);
  return w;
}

test("a missing or oddly typed field costs that field, never the row", async () => {
  const odd = fc.oneof(
    fc.constantFrom(
      undefined,
      "",
      "0001-01-01T00:00:00",
      "2026-02-30T00:00:00Z",
      "2026-10-14T00:00:00+99:99",
      1e300,
      -1.5,
      "\uD800",
      "\0",
      "é".repeat(900),
    ),
    fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }),
  );
  const spoil = (good: object, id: string) =>
    fc
      .sample(fc.dictionary(fc.constantFrom(...Object.keys(good).filter((name) => name !== id)), odd), 300)
      .map((fields, index) => ({ ...good, ...fields, [id]: `id${index}` }));
  const outputs = fc.sample(
    fc.dictionary(
      fc.constantFrom(
        "rowsRead",
        "rowsCopied",
        "executionDetails",
        "durationInQueue",
        "runStatus",
        "usedDataIntegrationUnits",
        "billingReference",
      ),
      odd,
    ),
    100,
  );
  const w = await archive({
    runs: [RUN, ...spoil(RUN, "runId")],
    activities: [
      ...spoil(ACTIVITY, "activityRunId"),
      ...outputs.map((output, index) => ({ ...ACTIVITY, activityRunId: `o${index}`, output })),
    ],
    triggers: spoil(TRIGGER, "triggerRunId"),
  });
  expect((await rowsByView(w)).map((rows) => rows.length)).toEqual([301, 400, 300]);
  expect(
    await w.rows(
      "select bool_and(json_valid(parameters)) as valid, max(strlen(pipeline_name)) as longest from pipeline_runs",
    ),
  ).toEqual([{ valid: true, longest: 1000 }]);
});

test("an unknown status counts as open, and other spellings become Monitor's", async () => {
  const w = await archive({
    runs: ["Paused", "canceled", "SUCCEEDED", "Inprogress"].map((status, index) => ({
      ...RUN,
      runId: `r${index}`,
      status,
    })),
  });
  expect((await w.rows("select status, is_final from pipeline_runs order by run_id")).map(Object.values)).toEqual([
    ["Paused", 0],
    ["Cancelled", 1],
    ["Succeeded", 1],
    ["InProgress", 0],
  ]);
});

test("a run without an id keeps its row, and its time is unconfirmed", async () => {
  const w = await archive({
    runs: [
      { ...RUN, runId: undefined },
      { ...RUN, runId: null, id: "/X/pipelineruns/from-path" },
    ],
  });
  expect((await w.rows("select run_id from pipeline_runs order by 1")).map(({ run_id }) => run_id)).toEqual([
    "from-path",
    expect.stringMatching(/^no-id-/),
  ]);
  expect((await w.coverage()).map(({ state }) => state)).toContain("unconfirmed");
});

test("times keep microseconds in UTC, and counters keep every digit", async () => {
  const activity = {
    ...ACTIVITY,
    activityRunStart: "2026-10-14T01:00:00.1234567+02:00",
    activityRunEnd: "2026-10-14T00:00:00.29",
    output: { rowsRead: "BIG", rowsCopied: "12" },
  };
  const w = await archive({ activities: JSON.stringify({ value: [activity] }).replace('"BIG"', "9007199254740993") });
  expect(await w.rows("select started_at, ended_at, run_date, rows_read, rows_written from activity_runs")).toEqual([
    {
      started_at: "2026-10-13T23:00:00.123456Z",
      ended_at: "2026-10-14T00:00:00.290000Z",
      run_date: "2026-10-13",
      rows_read: 9007199254740993n,
      rows_written: 12,
    },
  ]);
});

test("rows come from copies and data flows, but not from what a web server answered", async () => {
  const source = { sources: { orders: { rowsRead: 100 } } };
  const w = await archive({
    activities: [
      {
        ...ACTIVITY,
        activityRunId: "1",
        output: {
          rowsRead: 5,
          rowsCopied: 4,
          durationInQueue: { integrationRuntimeQueue: 3 },
          executionDetails: [{ detailedDurations: { queuingDuration: 2 } }],
        },
      },
      {
        ...ACTIVITY,
        activityRunId: "2",
        activityType: "ExecuteDataFlow",
        output: { runStatus: { metrics: { a: { rowsWritten: 60, ...source }, b: { rowsWritten: 30, ...source } } } },
      },
      { ...ACTIVITY, activityRunId: "3", activityType: "WebActivity", output: { rowsRead: 7, rowsCopied: 7 } },
    ],
  });
  expect(
    (await w.rows("select rows_read, rows_written, queue_ms from activity_runs order by activity_run_id")).map(
      Object.values,
    ),
  ).toEqual([
    [5, 4, 5000],
    [100, 90, null],
    [null, null, null],
  ]);
});

test("a body with a byte order mark, bad UTF-8 and bottomless nesting still gives its rows", async () => {
  const w = plainWorld();
  const deep = `${"[".repeat(20_000)}${"]".repeat(20_000)}`;
  const page = JSON.stringify({ value: [{ ...RUN, pipelineName: "caf#", parameters: { deep: "DEEP" } }] })
    .replace('"DEEP"', deep)
    .replace("#", "\xE9");
  w.adf().replays.push({
    query: "queryPipelineRuns",
    at: T0 - HOUR,
    body: Buffer.from(`\xEF\xBB\xBF${page}`, "latin1"),
  });
  expect(await w.sync()).toEqual([]);
  expect(await w.rows("select pipeline_name from pipeline_runs")).toEqual([{ pipeline_name: "caf\uFFFD" }]);
});

test("the dataset's version is raised whenever the same responses give other rows", async () => {
  const w = plainWorld();
  for (const team of ["sampler", "finance"] as const)
    w.adf(team).add(estate(team, { seed: 1, from: T0 - 9 * DAY, to: T0 - DAY, present: T0 }));
  await w.sync();
  const rows = (await rowsByView(w))
    .flat()
    .map(({ raw_path, raw_response, commit_sequence, observed_at, ...row }) => row);
  // When this fails after a change to a decoder or to masking, raise the version, so that users' tables rebuild.
  expect([
    runs.version,
    createHash("sha256").update(JSON.stringify(rows)).digest("hex").slice(0, 12),
  ]).toMatchInlineSnapshot(`
    [
      3,
      "ca53b87978eb",
    ]
  `);
});
