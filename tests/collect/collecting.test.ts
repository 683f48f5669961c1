import { describe, expect, test } from "vitest";
import { DAY, dayOf, HOUR, iso, MINUTE, SECOND } from "../../src/base/time.ts";
import { status } from "../../src/commands/status.ts";
import { memoryLake } from "../../src/lake/memory.ts";
import { wrappedError } from "../../src/simulator/answers.ts";
import { estate, steadyLoad } from "../../src/simulator/estate.ts";
import { plainWorld } from "../support/few-tables.ts";
import { allRows, assertViewsMatchRecord } from "../support/record.ts";
import { simpleRun, T0, type World } from "../support/world.ts";

const states = async (w: World) => (await w.coverage()).map(({ state }) => state);
const rawFiles = async (w: World) => (await w.lake.archive.list("raw")).length;
const commits = async (w: World) => w.lake.archive.list("ledger");

function record(w: World) {
  const calls: any[] = [];
  w.simulator.intercept = (call) => void calls.push(call);
  return calls;
}

test("a first sync holds all 45 days; a second changes no row and stores nothing; a rebuild gives the same rows", {
  tags: "long",
}, async () => {
  const w = plainWorld();
  const days = { seed: 7, from: T0 - 50 * DAY, to: T0 + DAY, present: T0 };
  w.adf().add(estate("sales", days)).add(estate("finance", days));
  w.synapse().add(estate("warehouse", days));
  expect(await w.sync()).toEqual([]);
  const seen = await assertViewsMatchRecord(w.simulator, w.rows, T0 - 44.9 * DAY, T0 + 5 * MINUTE);
  expect(seen.runs).toBeGreaterThan(1500);
  expect(await states(w)).toEqual(["covered", "pending"]);

  const [rows, files] = [await allRows(w.rows), await rawFiles(w)];
  await w.sync();
  expect([await allRows(w.rows), await rawFiles(w)]).toEqual([rows, files]);
  await w.publish({ rebuild: true });
  expect(await allRows(w.rows)).toEqual(rows);
});

test("windows stay within a UTC day; the present goes first, then the oldest; later syncs ask only for what is new", async () => {
  const w = plainWorld({ budget: 40 });
  w.adf();
  const calls = record(w);
  await w.collect();
  const days = calls
    .filter(({ query }) => query === "queryPipelineRuns")
    .map(({ body }) => [body.lastUpdatedAfter.slice(0, 10), dayOf(Date.parse(body.lastUpdatedBefore) - 1)]);
  for (const [first, last] of days) expect(first).toBe(last);
  expect(days.slice(1, 5).map(([day]) => day)).toEqual([0, 1, 45, 44].map((ago) => dayOf(T0 - ago * DAY)));

  calls.length = 0;
  w.pass(5 * MINUTE);
  await w.collect();
  expect(calls).toHaveLength(5);
  for (const { body } of calls) expect(Date.parse(body.lastUpdatedAfter)).toBeGreaterThan(T0 - 20 * MINUTE);
});

test("a run that leaves its window between two pages hides no other", async () => {
  const w = plainWorld({ latencyInMs: 10 });
  const day = T0 - 3 * DAY;
  const leaver = simpleRun(day, day + 10 * DAY);
  w.adf().add({
    runs: [leaver, ...Array.from({ length: 150 }, (_, index) => simpleRun(day + (index + 1) * SECOND, day + HOUR))],
  });
  w.simulator.intercept = ({ body }) => {
    if (body.continuationToken && leaver.changes[1])
      leaver.changes[1].at = (leaver.activities[0] as any).end = T0 - SECOND;
    return undefined;
  };
  await w.sync();
  await w.sync();
  expect((await assertViewsMatchRecord(w.simulator, w.rows, 0)).runs).toBe(151);
});

test("an open run is followed to its end even when the listings never show that end, and asked for less and less often", {
  tags: "long",
}, async () => {
  const w = plainWorld();
  w.adf().add({ runs: [simpleRun(T0 - HOUR, T0 + 20 * HOUR, { id: "long" })] });
  await w.sync();
  expect(await w.rows("select status from pipeline_runs union all select status from activity_runs")).toEqual([
    { status: "InProgress" },
    { status: "InProgress" },
  ]);
  let reads = 0;
  w.simulator.intercept = ({ query }) => {
    reads += Number(query === "getRun");
    return query === "queryPipelineRuns" ? { status: 200, headers: {}, body: Buffer.from('{"value":[]}') } : undefined;
  };
  for (let tick = 0; tick < 288; tick++, w.pass(5 * MINUTE)) await w.collect();
  await w.publish();
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
  expect(reads).toBeLessThan(25);
});

test("a run's time stays pending until its activities have been read once more after settling", async () => {
  const w = plainWorld({ behaviour: { lateActivitiesInMs: 10 * MINUTE } });
  w.adf().add({ runs: Array.from({ length: 5 }, () => simpleRun(T0 - 2 * MINUTE, T0 - MINUTE)) });
  await w.sync();
  expect((await w.rows("from activity_runs")).length).toBeLessThan(5);
  w.pass(20 * MINUTE);
  await w.sync();
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
  expect(Date.parse((await w.coverage())[0]?.to ?? "")).toBeGreaterThan(T0);
});

test("an idle source commits at least hourly, and no more often than that needs", async () => {
  const w = plainWorld();
  w.adf();
  for (let tick = 0; tick < 288; tick++, w.pass(5 * MINUTE)) await w.collect();
  const times = await Promise.all(
    (await commits(w)).map(async ({ path }) => Date.parse(JSON.parse(String(await w.lake.archive.read(path))).time)),
  );
  expect(Math.max(...times.slice(1).map((time, index) => time - (times[index] as number)))).toBeLessThanOrEqual(HOUR);
  expect(times.length).toBeLessThan(32);
});

test("after a 50-day outage the expired days are lost and the rest covered, in status even before the next sync", async () => {
  const w = plainWorld();
  w.adf().add(estate("finance", { seed: 1, from: T0 - DAY, to: T0 + 51 * DAY, present: T0 }));
  await w.sync();
  w.clock.time = T0 + 50 * DAY;
  const days = async () =>
    Object.values((await status(await w.context()))[0]?.totalsInMs ?? {}).map((ms) => Math.round(ms / DAY));
  expect(await days()).toEqual([45, 45, 0, 5, 0]);
  await w.sync();
  expect(await days()).toEqual([90, 0, 0, 5, 0]);
  const ranges = await w.rows("select state, from_at, to_at from coverage order by from_at");
  expect(ranges.map(({ state }) => state)).toEqual(["covered", "lost", "covered", "pending"]);
  expect([ranges[1].from_at.slice(0, 16), ranges[1].to_at.slice(0, 16)]).toEqual([
    iso(T0 - 15 * MINUTE).slice(0, 16),
    iso(T0 + 5 * DAY).slice(0, 16),
  ]);
  await assertViewsMatchRecord(w.simulator, w.rows, T0 + 5.1 * DAY);
});

test("time that was claimed under a service clock far in the future is listed again", async () => {
  const w = plainWorld();
  w.adf().add({ runs: [simpleRun(T0 + 2 * HOUR, T0 + 3 * HOUR)] });
  await w.collect();
  const date = new Date(T0 + 10 * DAY).toUTCString();
  w.simulator.intercept = () => ({ status: 200, headers: { date }, body: Buffer.from('{"value":[]}') });
  await w.collect();
  w.simulator.intercept = () => undefined;
  for (const wait of [5 * MINUTE, DAY]) {
    w.pass(wait);
    await w.sync();
  }
  expect((await assertViewsMatchRecord(w.simulator, w.rows, 0)).runs).toBe(1);
});

test("years of gaps do not make commits grow, and coverage still tells of them all", async () => {
  const w = plainWorld({ lake: memoryLake() });
  w.adf();
  for (let outage = 0; outage < 130; outage++, w.pass(46 * DAY)) await w.collect();
  expect((await states(w)).filter((state) => state === "lost")).toHaveLength(129);
  expect(Math.max(...(await commits(w)).map(({ size }) => size))).toBeLessThan(16_000);
});

describe("when part of the work fails", () => {
  test("one run whose activities cannot be read holds up no other, and its time stays pending until they can", async () => {
    const w = plainWorld();
    w.adf().add({
      runs: [simpleRun(T0 - 9 * DAY, T0 - 9 * DAY + HOUR, { id: "bad" }), simpleRun(T0 - DAY, T0 - DAY + HOUR)],
    });
    w.simulator.intercept = ({ runId }) => (runId === "bad" ? "serverError" : undefined);
    expect(await w.sync()).toEqual([
      expect.stringContaining("Could not read a run's activities: the service answered 500"),
    ]);
    expect([await states(w), (await w.rows("from activity_runs")).length]).toEqual([
      ["covered", "pending", "covered", "pending"],
      1,
    ]);
    w.simulator.intercept = () => undefined;
    expect(await w.sync()).toEqual([]);
    expect(await states(w)).toEqual(["covered", "pending"]);
  });

  test.for([404, 400])("an open run that keeps giving %i is recorded as unconfirmed", async (code) => {
    const w = plainWorld();
    w.adf().add({ runs: [simpleRun(T0 - DAY, undefined, { id: "gone" })] });
    await w.collect();
    w.simulator.intercept = ({ query }) => (query === "getRun" ? wrappedError(code, "NotFound", "") : undefined);
    for (let tick = 0; tick < 4; tick++, w.pass(10 * MINUTE)) await w.collect();
    expect(await states(w)).toEqual(["covered", "unconfirmed", "covered", "pending"]);
    expect(await w.sync()).toEqual([]);
    const findings = await Promise.all(
      (await commits(w)).map(async ({ path }) => JSON.parse(String(await w.lake.archive.read(path))).findings ?? []),
    );
    expect(findings.flat()).toMatchObject([{ id: "gone", reason: "the service no longer shows it" }]);
  });

  test("an open run that changed lately and then expires by its start is unconfirmed, and no failure", async () => {
    const w = plainWorld({ behaviour: { touchesRunningRuns: true, expiresByStart: true } });
    w.adf().add({ runs: [simpleRun(T0 - 45 * DAY + HOUR)] });
    await w.collect();
    w.pass(2 * HOUR);
    expect((await w.collect())[0]?.problems).toEqual([]);
    expect(await states(w)).toEqual(["covered", "unconfirmed", "covered", "pending"]);
  });

  test("activities read at the edge of retention are unconfirmed", async () => {
    const w = plainWorld();
    w.adf().add({ runs: [simpleRun(T0 - 46 * DAY, T0 - 44 * DAY)] });
    await w.sync();
    expect(await states(w)).toEqual(["covered", "unconfirmed", "covered", "pending"]);
  });

  test("runs are archived while trigger runs are refused, and nothing is called covered", async () => {
    const w = plainWorld();
    w.adf()
      .add({ runs: [simpleRun(T0 - DAY, T0 - DAY + HOUR)] })
      .denied.add("queryTriggerRuns");
    expect(await w.sync()).toEqual([
      expect.stringContaining("Microsoft.DataFactory/factories/querytriggerruns/action"),
    ]);
    expect([await states(w), (await w.rows("from activity_runs")).length]).toEqual([["pending"], 1]);
  });

  test("a repeated continuation token ends the listing with an error", async () => {
    const w = plainWorld();
    w.adf().replays.push({
      query: "queryPipelineRuns",
      at: T0 - HOUR,
      body: Buffer.from('{"value":[],"continuationToken":"same"}'),
    });
    expect(await w.sync()).toEqual([expect.stringContaining("repeats a continuation token")]);
  });

  test("an answer over 256 MB is cut up by time, and what stays too large is unconfirmed", async () => {
    const w = plainWorld();
    const steps = Array.from({ length: 40 }, (_, index) => ({
      id: `a${index}`,
      name: "L",
      type: "Lookup",
      start: T0 - DAY + index * MINUTE,
      end: T0 - DAY + index * MINUTE + 9,
      status: "Succeeded",
    }));
    w.adf().add({
      runs: ["cut", "hopeless"].map((id, index) =>
        simpleRun(T0 - DAY, T0 - DAY + (index + 1) * HOUR, { id, activities: steps }),
      ),
    });
    const huge = { status: 200, headers: { "content-length": "256000001" }, body: Buffer.alloc(0) };
    let tries = 0;
    w.simulator.intercept = ({ runId, body }) => {
      tries += Number(runId === "hopeless");
      const holdsAll =
        Date.parse(body.lastUpdatedAfter as string) < T0 - DAY && Date.parse(body.lastUpdatedBefore as string) > T0;
      return runId === "hopeless" || (runId === "cut" && holdsAll) ? huge : undefined;
    };
    expect(await w.sync()).toEqual([]);
    expect(await w.rows("select run_id, count(*) as n from activity_runs group by all")).toEqual([
      { run_id: "cut", n: 40 },
    ]);
    expect([await states(w), tries]).toEqual([["covered", "unconfirmed", "covered", "pending"], 6]);
  });

  test("collecting goes on when tables/ cannot be written", async () => {
    const w = plainWorld();
    w.adf().add({ runs: [simpleRun(T0 - DAY, T0 - DAY + HOUR)] });
    await w.lake.tables.create("_locks", [Buffer.from("a file where the folder should be")]);
    expect((await w.collect())[0]).toMatchObject({ exitCode: 0, tally: { activity_runs: 1 } });
  });
});

describe("across timer calls", () => {
  async function ticksToFinish(w: World, limitInMs: number) {
    for (let tick = 1; tick < 100; tick++) {
      const began = w.clock.now();
      const [outcome] = await w.collect({ limitInMs });
      expect(outcome?.problems).toEqual([]);
      expect(w.clock.now() - began).toBeLessThanOrEqual(limitInMs + SECOND);
      if (outcome?.finished) return tick;
    }
    throw new Error("It never finished.");
  }

  test("a dense hour is listed in pieces, within the quota, and its runs reach the grid before their activities", {
    tags: "long",
  }, async () => {
    const w = plainWorld({ queriesPerMinute: 1000, latencyInMs: 250 });
    w.adf().add(steadyLoad({ seed: 1, from: T0 - 3 * DAY, to: T0 - 3 * DAY + HOUR, runs: 4000, activitiesPerRun: 1 }));
    await w.collect({ limitInMs: MINUTE });
    await w.publish();
    const [{ runs, activities }] = await w.rows(
      "select (select count(*) from pipeline_runs) as runs, (select count(*) from activity_runs) as activities",
    );
    expect([runs, activities < 1000]).toEqual([4000, true]);
    w.pass(MINUTE);
    await w.sync();
    await assertViewsMatchRecord(w.simulator, w.rows, 0);
    expect(w.simulator.counts.throttled).toBe(0);
  });

  test("a run with more pages of activities than one call can read is finished by later calls", async () => {
    const w = plainWorld({ latencyInMs: 1000 });
    const factory = w.adf();
    await w.collect();
    const start = w.clock.now();
    const activities = Array.from({ length: 6000 }, (_, index) => ({
      id: `a${index}`,
      name: "W",
      type: "Wait",
      start: start + index * 99,
      end: start + index * 99 + 50,
      status: "Succeeded",
    }));
    factory.add({ runs: [simpleRun(start, start + HOUR, { activities })] });
    w.pass(2 * HOUR);
    expect(await ticksToFinish(w, 25 * SECOND)).toBeGreaterThan(2);
    await w.publish();
    await assertViewsMatchRecord(w.simulator, w.rows, 0);
  });

  test("commits stay small with 2,000 open runs, and each is followed to its end", { tags: "long" }, async () => {
    const w = plainWorld();
    w.adf().add({
      runs: Array.from({ length: 2000 }, (_, index) =>
        simpleRun(T0 - HOUR + index * SECOND, T0 + 3 * HOUR + index * SECOND),
      ),
    });
    for (let tick = 0; tick < 5; tick++, w.pass(HOUR)) await ticksToFinish(w, 4.5 * MINUTE);
    await w.publish();
    await assertViewsMatchRecord(w.simulator, w.rows, 0);
    expect(Math.max(...(await commits(w)).map(({ size }) => size))).toBeLessThan(70_000);
  });
});

test("reconcile archives a run that appeared too late and one that changed silently, and records the comparison", async () => {
  const w = plainWorld();
  const changing = simpleRun(T0 - 2 * DAY, T0 - 2 * DAY + HOUR, { id: "changing" });
  const factory = w
    .adf()
    .add({ runs: [changing, simpleRun(T0 - DAY, T0 - DAY + HOUR), simpleRun(T0 - 9 * DAY, T0 - 9 * DAY + HOUR)] });
  await w.sync();
  const files = await rawFiles(w);
  expect((await w.collect({ reconcileDays: 3 }))[0]?.comparisons?.[0]).toMatchObject({
    listed: 2,
    added: 0,
    changed: 0,
    complete: true,
  });
  expect(await rawFiles(w)).toBe(files);

  factory.add({ runs: [simpleRun(T0 - DAY, T0 - DAY + 2 * HOUR)] });
  Object.assign(changing.changes[1] ?? {}, { status: "Failed" });
  await w.sync();
  expect(await w.rows("from pipeline_runs")).toHaveLength(3);
  await w.collect({ reconcileDays: 3 });
  await w.publish();
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
  const ledger = await Promise.all(
    (await commits(w)).map(async ({ path }) => JSON.parse(String(await w.lake.archive.read(path)))),
  );
  expect(ledger.findLast(({ action }) => action === "reconcile").comparisons).toMatchObject([
    { kind: "pipeline_runs", listed: 3, added: 1, changed: 1 },
    { kind: "trigger_runs", listed: 0 },
  ]);
});

test("a refused continuation token starts the reading again, and is never taken for a run that is gone", async () => {
  const w = plainWorld({ behaviour: { shortPages: true } });
  w.adf().add(steadyLoad({ seed: 1, from: T0 - 2 * DAY, to: T0 - DAY, runs: 1, activitiesPerRun: 9 }));
  let refusals = 13;
  w.simulator.intercept = ({ body }) =>
    body.continuationToken && refusals-- > 0 ? wrappedError(400, "BadRequest", "") : undefined;
  for (let tick = 0; tick < 5; tick++, w.pass(HOUR)) await w.sync();
  await assertViewsMatchRecord(w.simulator, w.rows, 0);
  expect(await states(w)).toEqual(["covered", "pending"]);
});
