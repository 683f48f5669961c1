// A run has one row, whatever states of it arrive, from wherever, and in whatever order.
import fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR, iso, MINUTE } from "../../src/base/time.ts";
import { allRows } from "../support/record.ts";
import { byWildcard, type Delivery, deliver } from "../support/tables.ts";
import { casesToTry } from "../support/thorough.ts";
import { simpleRun, world } from "../support/world.ts";

const [QUEUED, STARTED, ENDED] = ["2025-02-28T23:58:00", "2025-03-01T00:01:00", "2025-03-01T00:09:00"];
const at = (time, fraction = ".1234567") => `${time}${fraction}Z`;

/** Every state of one run and its activity. Each list is in the order of preference, the best last. */
function statesOf(runId: string): { runs: Delivery[]; activities: Delivery[] } {
  const run = { runId, pipelineName: "load" };
  const invoked = { ...run, invokedBy: { name: "nightly" } };
  const failed = { ...invoked, status: "Failed", runStart: at(STARTED), runEnd: at(ENDED), lastUpdated: at(ENDED) };
  const activity = { pipelineRunId: runId, activityRunId: "a", activityName: "Copy" };
  const ended = { ...activity, status: "Failed", activityRunStart: at(STARTED), activityRunEnd: at(ENDED) };
  const logged = (category, fields, status, end, message) => ({
    time: at(ENDED, ".2"),
    category,
    ...fields,
    status,
    start: at(STARTED),
    end: end ? at(ENDED) : "1601-01-01T00:00:00Z",
    properties: { Message: message },
  });
  return {
    runs: [
      ["saved", [{ ...run, status: "Failed", message: "0" }]],
      ["saved", [{ ...run, status: "Failed", lastUpdated: at(ENDED), message: "1" }]],
      ["diagnostics", [logged("PipelineRuns", run, "InProgress", false, "2")]],
      ["saved", [{ ...run, status: "InProgress", runStart: at(STARTED), lastUpdated: at(STARTED), message: "3" }]],
      ["saved", [{ ...failed, invokedBy: undefined, message: "4" }]],
      ["diagnostics", [logged("PipelineRuns", run, "Failed", true, "5")]],
      ["pipeline_runs", [{ ...run, status: "Queued", runStart: at(QUEUED), lastUpdated: at(QUEUED), message: "6" }]],
      ["saved", [{ ...invoked, status: "Failed", runStart: at(STARTED), message: "7" }]],
      ["saved", [{ ...failed, message: "8" }]],
      ["saved", [{ ...failed, lastUpdated: at(ENDED, ".123"), durationInMs: 1, message: "9" }]],
      ["pipeline_runs", [{ ...failed, lastUpdated: at(STARTED, ""), message: "10" }]],
    ],
    activities: [
      ["saved", [{ ...activity, status: "Failed", error: { message: "0" } }]],
      ["diagnostics", [logged("ActivityRuns", activity, "InProgress", false, "1")]],
      ["diagnostics", [logged("ActivityRuns", activity, "Failed", true, "2")]],
      ["activity_runs", [{ ...activity, status: "Queued", activityRunStart: at(QUEUED), error: { message: "3" } }]],
      ["saved", [{ ...ended, error: { message: "4" } }]],
      ["activity_runs", [{ ...ended, error: { message: "5" } }]],
    ],
  };
}

const someOf = (length) => fc.array(fc.nat(length - 1), { minLength: 1, maxLength: 4 });

test("any states of a run, in any order and batches, leave the best one, as a rebuild does", {
  tags: "long",
}, async () => {
  // Each case has many runs, since it is the publishes that take time.
  const choices = fc.array(
    fc.record({ runs: someOf(11), activities: someOf(6), batches: fc.infiniteStream(fc.nat(3)) }),
    {
      minLength: 60,
      maxLength: 60,
    },
  );
  await fc.assert(
    fc.asyncProperty(choices, fc.infiniteStream(fc.boolean()), async (chosen, publishes) => {
      const w = world();
      const batches: Delivery[][] = [[], [], [], []];
      chosen.forEach((choice, index) => {
        const states = statesOf(`run-${100 + index}`);
        for (const kind of ["runs", "activities"])
          for (const state of choice[kind]) batches[choice.batches.next().value].push(states[kind][state]);
      });
      for (const batch of batches) {
        await deliver(w, batch);
        if (publishes.next().value) await w.publish();
      }
      await w.publish();
      for (const [kind, table, queued] of [
        ["runs", "pipeline_runs", 6],
        ["activities", "activity_runs", 3],
      ] as const) {
        const expected = chosen.map(({ [kind]: states }, index) => ({
          run_id: `run-${100 + index}`,
          error_message: String(Math.max(...states)),
          run_date: states.includes(queued) ? "2025-02-28" : Math.max(...states) > 0 ? "2025-03-01" : "2026-10-14",
        }));
        const columns = "run_id, error_message, run_date";
        expect(await w.rows(`select ${columns} from ${table} order by run_id`)).toEqual(expected);
        expect(await byWildcard(w.lake, table, "count(*) as n")).toEqual([{ n: 60 }]);
      }
      const all = async () => [await allRows(w.rows), await w.rows("from daily_events order by all")];
      const published = await all();
      await w.publish({ rebuild: true });
      expect(await all()).toEqual(published);
    }),
    { seed: 15, numRuns: casesToTry(3), endOnFailure: true },
  );
});

test("a polled run whose start moves into the next month while it is queued keeps one row", async () => {
  const midnight = Date.UTC(2026, 10, 1);
  const w = world({ start: midnight - MINUTE });
  const run = simpleRun(midnight - 2 * MINUTE, midnight + HOUR);
  w.adf().add({ runs: [run] });
  await w.sync();
  run.overrides = { runStart: iso(midnight + MINUTE) };
  w.pass(61.5 * MINUTE);
  await w.sync();
  run.overrides.message = "seen once more";
  await w.sync();
  const rows = await w.rows("select run_date, started_at, status, error_message from pipeline_runs");
  expect(rows).toEqual([
    {
      run_date: "2026-10-31",
      started_at: "2026-11-01T00:01:00.000000Z",
      status: "Succeeded",
      error_message: "seen once more",
    },
  ]);
  await w.publish({ rebuild: true });
  expect(await w.rows("select run_date, started_at, status, error_message from pipeline_runs")).toEqual(rows);
});

test.for([
  ["before", [0, 9]],
  ["after", [9, 0]],
] as const)("a record without times, archived %s the whole one, counts for nothing", async ([, order]) => {
  const w = world();
  for (const state of order) {
    await deliver(w, [statesOf("run").runs[state]]);
    await w.publish();
  }
  expect(await w.rows("select run_date, ended_at from pipeline_runs")).toEqual([
    { run_date: "2025-03-01", ended_at: `${ENDED}.123456Z` },
  ]);
  expect(await w.rows("select event_date, errors from daily_events")).toEqual([
    { event_date: "2025-03-01", errors: 1 },
  ]);
});

test.for([[false], [true]])("an imported state without a start does not move the run's day (%s)", async ([isFirst]) => {
  const w = world();
  const run = { runId: "run", pipelineName: "load" };
  const done = { ...run, status: "Succeeded", runStart: at(STARTED), runEnd: at(ENDED), lastUpdated: at(ENDED) };
  const queued = { ...run, status: "Queued", runStart: null, lastUpdated: at(QUEUED) };
  for (const state of isFirst ? [queued, done] : [done, queued]) {
    await deliver(w, [["saved", [state]]]);
    await w.publish();
  }
  expect(await w.rows("select run_date, status from pipeline_runs")).toEqual([
    { run_date: "2025-03-01", status: "Succeeded" },
  ]);
});
