import { join } from "node:path";
import { expect, test } from "vitest";
import { Deadline } from "../../src/base/deadline.ts";
import { DAY, HOUR } from "../../src/base/time.ts";
import { publishAll } from "../../src/commands/publish.ts";
import { landServerLogs } from "../support/logs.ts";
import { expectFilesToBeViews } from "../support/report-files.ts";
import { at, run, step } from "../support/scenario.ts";
import { watched } from "../support/tables.ts";
import { world } from "../support/world.ts";

const copy = (start: string) =>
  step("Copy", "Copy", start, 5, {
    output: {
      rowsRead: 7,
      billingReference: { activityType: "DataMovement", billableDuration: [{ meterType: "AzureIR", duration: 2 }] },
    },
  });
const locked = { message: "The table is locked" };

const RUNS = [
  // It fails in the month after its start, and is rerun during the next day's occurrence and again a month later.
  run("june", "Nightly", "06-30T23:30", 60, "Failed", { ...locked, activities: [copy("07-01T00:10")] }),
  run("june-again", "Nightly", "07-01T23:40", 5, "Failed", { ...locked, groupId: "june" }),
  run("june-fixed", "Nightly", "08-02T23:40", 5, "Succeeded", { groupId: "june" }),
  run("after-midnight", "nightly", "08-01T00:10", 5, "Succeeded"),
  run("long", "slow", "07-20T10:00", 30 * 1440, "Succeeded", {
    activities: [copy("07-20T10:00"), copy("08-19T09:00")],
  }),
  run("never-ends", "slow", "07-25T10:00", 0, "InProgress", { activities: [copy("08-20T10:00")] }),
  run("quarter-late", "close", "09-10T06:00", 5, "Succeeded"),
  run("locked-again", "Nightly", "10-03T23:30", 5, "Failed", locked),
  run("new-error", "Nightly", "10-04T23:30", 5, "Failed", { message: "The disk is full" }),
];

test("over five months, the pieces add up to the views, and a publish leaves the settled ones alone", {
  tags: "long",
}, async () => {
  const expectations = [
    { source: "sales", pipeline: "nightly", schedule: "30 1 * * *", timezone: "Europe/Oslo", deadline: "2h" },
    { source: "sales", pipeline: "close", schedule: "0 6 1 1,4,7,10 *", deadline: "1h" },
    { source: "sales", pipeline: "absent", schedule: "0 * * * *", deadline: "30m", from: "2026-10-01" },
  ];
  const w = world({ start: at("07-05T00:00"), settings: { expectations, labels: { team: "finance" } } });
  w.adf().add({ runs: RUNS });
  w.adf("idle");
  for (const time of ["07-05T00:00", "08-10T00:00", "09-15T00:00", "10-14T10:20"]) {
    w.clock.time = at(time);
    await w.collect({ interactive: true });
  }
  await landServerLogs(w, w.clock.now());
  // These are names that version 0.1.0 gave its files. Any file in the report's folder also turns the report on.
  for (const old of ["report_events/all", "report_runs/sales__2026-07"])
    await w.lake.tables.replace(`report/${old}.parquet`, Buffer.from("old"));

  // Each write takes a minute, so that it takes several calls to write everything.
  const slow = watched(w.lake, async () => w.pass(60_000));
  const old = await w.lake.tables.list("report");
  let calls = 1;
  const isUnfinished = async () =>
    (await w.publish({ through: slow, limitInMs: HOUR / 2 })).some(({ finished }) => !finished);
  for (; calls < 30 && (await isUnfinished()); calls++) expect(await w.lake.tables.list("report")).toEqual(old);
  expect(calls).toBeGreaterThan(2);
  w.pass(HOUR);
  expect(await w.sync()).toEqual([]);
  await expectFilesToBeViews(w);
  const files = `'${join(w.lake.location, "tables/report/report_expectations/*.parquet")}'`;
  expect(await w.rows(`select due_date, run_id from ${files} where outcome = 'late' order by all`)).toEqual([
    { due_date: "2026-07-01", run_id: "june" },
    { due_date: "2026-07-01", run_id: "quarter-late" },
  ]);

  w.pass(DAY);
  await w.collect();
  const written: string[] = [];
  const context = { ...(await w.context()), onProgress: ({ step }) => written.push(step) };
  await publishAll(context, await context.archive.sources(), { deadline: new Deadline(w.clock) });
  const times = (view: string) => written.filter((step) => step === `writing ${view}`).length;
  expect(["report_expectations", "report_events", "report_costs"].map(times)).toEqual([1, 0, 0]);
  await expectFilesToBeViews(w);
});
