// One small scenario. Every expected value below was worked out from it by hand.
import { beforeAll, describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { at, fails, run, step } from "../support/scenario.ts";
import { world } from "../support/world.ts";

const NOW = at("11-10T12:00");

const billed = (activityType: string, duration: number, meterType = "AzureIR") => ({
  billingReference: {
    activityType,
    billableDuration: [{ meterType, duration }],
    totalBillableDuration: [{ meterType, duration }],
  },
});
const copied = (rows: number, queue: number) => ({
  rowsRead: rows,
  rowsCopied: rows - 1,
  dataRead: rows * 10,
  dataWritten: rows * 5,
  durationInQueue: { integrationRuntimeQueue: queue },
});
const INNER = fails("ActionFailed", "Activity failed because an inner activity failed");
const DEADLOCK = (process: number) =>
  fails("2200", `Process ${process} was deadlocked at 2026-11-01T00:${process % 60}:00Z`);

/** master → middle → leaf, across the turn of a month. The leaf's loop has a copy that a retry saved, and one that failed for good. */
const FAMILY = [
  run("master", "master", "10-31T23:50", 40, "Failed", {
    message: "Operation on target Run middle failed: see child",
    activities: [
      step("Optional", "Lookup", "10-31T23:50", 1, fails("2100", "handled by the pipeline")),
      step("Run middle", "ExecutePipeline", "10-31T23:55", 30, {
        ...fails("BadRequest", "see child"),
        output: { pipelineRunId: "middle" },
      }),
      step("Send mail", "WebActivity", "11-01T00:26", 1, fails("2108", "mail server down")),
    ],
  }),
  run("middle", "middle", "10-31T23:56", 28, "Failed", {
    parent: { id: "master", pipeline: "master" },
    message: "Operation on target Run leaf failed: see child",
    activities: [step("Run leaf", "ExecutePipeline", "11-01T00:01", 22, fails("BadRequest", "see child"))],
  }),
  run("leaf", "leaf", "11-01T00:02", 20, "Failed", {
    parent: { id: "middle", pipeline: "middle" },
    message: "Operation on target Each table failed: Activity failed because an inner activity failed",
    activities: [
      step("Each table", "ForEach", "11-01T00:02", 19, INNER),
      step("Copy", "Copy", "11-01T00:03", 2, { iteration: "1", ...DEADLOCK(71) }),
      step("Copy", "Copy", "11-01T00:03", 9, { iteration: "2", ...fails("2200", "timeout, then retried") }),
      step("Copy", "Copy", "11-01T00:13", 5, { iteration: "2" }),
    ],
  }),
  run("master-again", "master", "11-01T08:00", 30, "Succeeded", { groupId: "master" }),
  run("alone", "leaf", "11-02T09:00", 5, "Failed", {
    message: "Operation on target Copy failed: x",
    activities: [step("Copy", "Copy", "11-02T09:00", 4, DEADLOCK(305))],
  }),
  run("never-started", "leaf", "11-02T10:00", 1, "Failed", { message: "The parameter 'table' is missing" }),
];

const LOADS = [
  run("load-1", "load", "11-03T01:00", 10, "Succeeded", {
    parameters: { region: "emea", tables: '["a"]', password: "hunter22" },
    annotations: ["tier-1", "sales"],
    trigger: { name: "nightly", type: "ScheduleTrigger", runId: "t1" },
    activities: [
      step("Wait", "Wait", "11-03T01:00", 1),
      step("Copy", "Copy", "11-03T01:01", 4, {
        output: { ...copied(1000, 3), ...billed("DataMovement", 2) },
        userProperties: { Table: "orders" },
      }),
      step("Flow", "ExecuteDataFlow", "11-03T01:05", 4, { output: billed("executedataflow", 10, "Data Flow") }),
    ],
  }),
  run("load-2", "load", "11-03T02:00", 20, "Succeeded", {
    activities: [
      step("Copy", "Copy", "11-03T02:00", 9, {
        output: { ...copied(500, 1), ...billed("DataMovement", 4, "SelfhostedIR") },
      }),
    ],
  }),
  run("load-3", "load", "11-03T23:50", 60, "Succeeded", {
    activities: [
      step("Copy", "Copy", "11-03T23:50", 9, { output: { ...copied(10, 0), ...billed("DataMovement", 1) } }),
      step("Copy", "Copy", "11-04T00:10", 9, { output: copied(20, 0) }),
    ],
  }),
  run("load-4", "load", "11-03T04:00", 1, "Failed", {
    activities: [
      step("Flow", "ExecuteDataFlow", "11-03T04:00", 1, { output: billed("executedataflow", 1, "MemoryOptimized") }),
    ],
  }),
  run("load-5", "load", "11-03T05:00", 1, "Cancelled"),
  run("load-hung", "load", "11-10T09:00", 0, "InProgress"),
  run("load-usual", "load", "11-10T11:00", 0, "InProgress"),
  run("new-for-hours", "new", "11-09T14:00", 0, "InProgress"),
  run("new-for-days", "new", "11-08T14:00", 0, "InProgress"),
];

const TRENDS = ["10-10", "10-20", "10-30", "11-05", "11-06", "11-07"].flatMap((day, index) => [
  run(`slow-${day}`, "slow", `${day}T06:00`, [10, 11, 30, 14, 22, 23][index] as number, "Succeeded"),
  run(`steady-${day}`, "steady", `${day}T06:00`, 10 + (index % 2), "Succeeded"),
]);

/** Due at 06:00 Oslo time on weekdays, which is 04:00 UTC until 25 October and 05:00 after. */
const CLOSINGS = [
  run("fri-23", "Close", "10-23T04:00", 30, "Succeeded"),
  run("mon-26", "Close", "10-26T05:00", 30, "Succeeded"),
  run("tue-27", "Close", "10-27T05:00", 90, "Succeeded"),
  run("wed-28", "Close", "10-28T05:00", 10, "Failed"),
  run("thu-29", "Close", "10-29T05:00", 10, "Failed"),
  // A rerun on a later day belongs to its original's occurrence, and leaves Friday without a run.
  run("thu-29-again", "Close", "10-30T05:10", 10, "Succeeded", { groupId: "thu-29" }),
  run("on-the-skipped-day", "Close", "11-02T05:00", 10, "Succeeded"),
];

const SETTINGS = {
  labels: { team: "finance" },
  prices: { DataMovement: { azure: 0.5 }, DataFlowMemoryOptimized: { azure: null } },
  expectations: [
    {
      source: "sales",
      pipeline: "close",
      schedule: "0 6 * * MON-FRI",
      timezone: "Europe/Oslo",
      deadline: "1h",
      from: "2026-10-23",
      until: "2026-11-02",
      skip: ["2026-11-02"],
    },
    {
      source: "sales",
      pipeline: "slow",
      name: "before the archive",
      schedule: "0 6 1 * *",
      deadline: "1h",
      from: "2026-08-01",
      until: "2026-09-01",
    },
    { source: "sales", pipeline: "load", name: "today", schedule: "0 9,13 * * *", deadline: "1h", from: "2026-11-10" },
  ],
};

describe.for(["published as it happened", "rebuilt"])("the views, %s", (how) => {
  const w = world({ start: at("10-20T00:00"), settings: SETTINGS });
  const rows = async (sql: string) => (await w.rows(sql)).map(Object.values);
  beforeAll(async () => {
    w.adf().add({ runs: [...FAMILY, ...LOADS, ...TRENDS, ...CLOSINGS] });
    for (const moment of how === "rebuilt"
      ? [w.clock.time]
      : [w.clock.time, at("11-01T00:10"), at("11-01T00:23"), at("11-04T00:05")]) {
      w.clock.time = moment;
      await w.sync();
    }
    w.clock.time = NOW;
    await w.sync();
    if (how === "rebuilt") await w.publish({ rebuild: true });
  });

  test("pipeline_runs tells originals from reruns", async () => {
    expect(
      await rows(
        "select run_id, is_latest, run_label from pipeline_runs where pipeline_name = 'master' order by started_at",
      ),
    ).toEqual([
      ["master", 0, "Original"],
      ["master-again", 1, "Rerun (Latest)"],
    ]);
  });

  test("failures lead through children and loops to the activity that failed for good", async () => {
    const deadlock = "2200: Process # was deadlocked at #";
    expect(
      await rows(
        "select run_id, is_root, cause_run_id, cause_activity_name, error_signature, is_fixed, fixed_at::varchar from failures where pipeline_name in ('master', 'middle', 'leaf') order by started_at",
      ),
    ).toEqual([
      ["master", 1, "leaf", "Copy", deadlock, 1, expect.stringContaining("2026-11-01 08:30")],
      ["middle", 0, "leaf", "Copy", deadlock, 1, expect.stringContaining("2026-11-01 08:30")],
      ["leaf", 0, "leaf", "Copy", deadlock, 1, expect.stringContaining("2026-11-01 08:30")],
      ["alone", 1, "alone", "Copy", deadlock, 0, null],
      ["never-started", 1, "never-started", null, "The parameter 'table' is missing", 0, null],
    ]);
    expect(await rows("select cause_error_message from failures where run_id = 'master'")).toEqual([
      ["Process 71 was deadlocked at 2026-11-01T00:11:00Z"],
    ]);
  });

  test("pipeline_days and run_totals count a run under the day on which it started", async () => {
    const [day] = await w.rows("from pipeline_days where pipeline_name = 'load' and run_date = '2026-11-03'");
    expect(day).toMatchObject({
      runs: 5,
      succeeded: 3,
      failed: 1,
      cancelled: 1,
      success_rate: 0.75,
      median_duration_ms: 20 * MINUTE,
      queue_ms: 4000,
    });
    expect(day).toMatchObject({
      rows_read: 1530,
      rows_written: 1526,
      bytes_read: 15300,
      bytes_written: 7650,
      p95_duration_ms: expect.closeTo(56 * MINUTE),
    });
    expect(
      await rows(
        "select run_id, activities, failed_activities, rows_read from run_totals where run_id in ('load-3', 'leaf') order by 1",
      ),
    ).toEqual([
      ["leaf", 4, 3, null],
      ["load-3", 2, 0, 30],
    ]);
  });

  test("pipeline_trends goes by medians", async () => {
    expect(
      await rows(
        "select pipeline_name, earlier_median_ms, recent_median_ms, slowdown, is_slower from pipeline_trends where pipeline_name like 's%' order by 1",
      ),
    ).toEqual([
      ["slow", 11 * MINUTE, 22 * MINUTE, 2, 1],
      ["steady", 10 * MINUTE, 11 * MINUTE, 1.1, 0],
    ]);
  });

  test("costs use the configured prices, and what has no meter or no price is unknown", async () => {
    const first = 2 * 0.5 + 10 * 0.274 + 4 * 0.001;
    const second = 4 * 0.1 + 0.0015;
    const near = (value: number) => expect.closeTo(value, 9);
    expect(
      await rows(
        "select run_id, estimated_cost, known_cost from run_costs where run_id similar to 'load-\\d' order by 1",
      ),
    ).toEqual([
      ["load-1", near(first), near(first)],
      ["load-2", near(second), near(second)],
      ["load-3", null, near(0.502)],
      ["load-4", null, near(0.001)],
      ["load-5", null, 0],
    ]);
    expect(
      await rows(
        "select run_month, runs, incomplete_runs, known_cost, estimated_cost from pipeline_costs where pipeline_name = 'load'",
      ),
    ).toEqual([["2026-11-01", 7, 5, near(first + second + 0.503), null]]);
    // November also has the five activities of leaf and alone; middle's and master's count under October, when they started.
    expect(
      await rows("select label, value, known_cost from label_costs where run_month = '2026-11-01' order by 1"),
    ).toEqual([
      ["team", "finance", near(first + second + 0.508)],
      ["type", "adf", near(first + second + 0.508)],
    ]);
    expect(await rows("select price from prices where meter = 'DataMovement' order by runtime")).toEqual([
      [0.5],
      [0.25],
      [0.1],
    ]);
  });

  test("open runs are hung against their usual duration, or after a day when there is none", async () => {
    expect(
      await rows(
        `select run_id, round(age_ms / ${HOUR}), round(usual_ms / ${MINUTE}), is_hung from open_runs order by started_at`,
      ),
    ).toEqual([
      ["new-for-days", (2 * DAY) / HOUR - 2, null, 1],
      ["new-for-hours", 22, null, 0],
      ["load-hung", 3, 56, 1],
      ["load-usual", 1, 56, 0],
    ]);
  });

  test("parameters, annotations, user properties and labels are rows", async () => {
    expect(await rows("select name, value from run_parameters order by 1")).toEqual([
      ["password", "***"],
      ["region", "emea"],
      ["tables", '["a"]'],
    ]);
    expect(await rows("select run_id, annotation from run_annotations order by 2")).toEqual([
      ["load-1", "sales"],
      ["load-1", "tier-1"],
    ]);
    expect(await rows("select activity_name, name, value from user_properties")).toEqual([["Copy", "Table", "orders"]]);
    expect(await rows("from source_labels order by label")).toEqual([
      ["sales", "team", "finance"],
      ["sales", "type", "adf"],
    ]);
  });

  test("expected_runs judges each occurrence, across the end of summer time", async () => {
    expect(
      await rows(
        "select expectation, strftime(due_at, '%m-%d %H'), outcome, run_id, runs from expected_runs order by due_at",
      ),
    ).toEqual([
      ["before the archive", "08-01 06", "not covered", null, 0],
      ["before the archive", "09-01 06", "not covered", null, 0],
      ["close", "10-23 04", "met", "fri-23", 1],
      ["close", "10-26 05", "met", "mon-26", 1],
      ["close", "10-27 05", "late", "tue-27", 1],
      ["close", "10-28 05", "failed", "wed-28", 1],
      ["close", "10-29 05", "late", "thu-29", 2],
      ["close", "10-30 05", "missing", null, 0],
      ["today", "11-10 09", "late", "load-hung", 2],
    ]);
  });

  test("every table is what the archive gives", { tags: "long" }, async () => {
    expect((await verifyLake(await w.context(), { tables: true })).faults).toEqual([]);
  });
});
