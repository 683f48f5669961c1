// What happens between two readings, and what a reading gets wrong. T0 is 10:20 on Wednesday, 14 October 2026.
import { expect, test } from "vitest";
import { DAY, floorTo, HOUR, MINUTE } from "../../src/base/time.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { json } from "../../src/simulator/answers.ts";
import { activity, pipeline, scheduleTrigger, tumblingWindowTrigger } from "../../src/simulator/authoring.ts";
import { daily } from "../../src/simulator/estate-definitions.ts";
import type { History } from "../../src/simulator/model.ts";
import { Random } from "../../src/simulator/random.ts";
import { fire, rerun } from "../../src/simulator/run-builder.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const at = (day: number, hour: number) => floorTo(DAY, T0) + (day - 14) * DAY + hour * HOUR;
const calling = (url: string) => pipeline([activity("Call", "WebActivity", { url })]);

test("a change that was undone between two readings makes no run certain and no run missing", async () => {
  const w = world();
  const runs = [at(14, 9), at(14, 13), at(15, 1), at(15, 4)].map((time) => simpleRun(time, time + MINUTE));
  w.adf()
    .add({ runs })
    .definitions.publish("pipelines", "pipe", calling("a"), T0 - DAY)
    .publish("pipelines", "pipe", calling("b"), at(14, 11))
    .publish("pipelines", "pipe", calling("a"), at(15, 2))
    .publish("triggers", "paused", daily("paused", [12, 6]), T0 - DAY)
    .publish("triggers", "paused", daily("paused", [12, 6], 0, "Stopped"), at(14, 11))
    .publish("triggers", "paused", daily("paused", [12, 6]), at(15, 2))
    .publish("triggers", "moved", daily("moved", [12]), T0 - DAY)
    .publish("triggers", "moved", daily("moved", [7]), at(15, 2));
  await w.sync();
  w.pass(DAY);
  await w.sync();
  expect((await w.rows("from run_versions order by run_at")).map(({ certainty }) => certainty)).toEqual([
    "certain",
    "likely",
    "likely",
    "certain",
  ]);
  // From the last write on, both were as they are now.
  expect(await w.rows("select expectation, due_at from expected_runs where is_missed = 1 order by 2")).toEqual([
    { expectation: "paused", due_at: "2026-10-15T06:00:00.000000Z" },
    { expectation: "moved", due_at: "2026-10-15T07:00:00.000000Z" },
  ]);
});

test("a failed run is listed though its trigger was started or stopped between two readings", async () => {
  const w = world();
  const [history, random]: [History, Random] = [{ runs: [], triggerRuns: [] }, new Random(1)];
  for (const name of ["added", "started", "stopped"])
    fire(history, random, { name, at: at(15, 2) }, { pipeline: name }, (builder) =>
      builder.step({ name: "Wait", type: "Wait", durationInMs: MINUTE, failure: { code: "1", message: "No." } }),
    );
  w.adf()
    .add(history)
    .definitions.publish("triggers", "added", daily("added", [2, 4]), at(14, 20))
    .publish("triggers", "started", daily("started", [2, 4], 0, "Stopped"), T0 - DAY)
    .publish("triggers", "started", daily("started", [2, 4]), at(14, 20))
    .publish("triggers", "stopped", daily("stopped", [2, 4]), T0 - DAY)
    .publish("triggers", "stopped", daily("stopped", [2, 4], 0, "Stopped"), at(15, 8));
  await w.sync();
  w.pass(DAY);
  await w.sync();
  // Nothing ran at 04:00, when each of them may have been stopped.
  expect(await w.rows("select expectation, due_at, outcome from expected_runs order by all")).toEqual(
    ["added", "started", "stopped"].map((expectation) => ({
      expectation,
      due_at: "2026-10-15T02:00:00.000000Z",
      outcome: "failed",
    })),
  );
});

test("a list that is empty or short by mistake deletes nothing, and one that stays empty does", async () => {
  const w = world();
  const { definitions } = w.adf();
  for (const name of "ab") definitions.publish("datasets", name, { type: "Json" }, T0 - DAY);
  const deletedAfter = async (durationInMs: number, ...lists: object[][]) => {
    definitions.intercept = (list) =>
      list === "datasets" && lists[0] ? json(200, { value: lists.shift() }) : undefined;
    w.pass(durationInMs);
    expect(await w.sync()).toEqual([]);
    return (await w.rows("from definition_changes")).length;
  };
  await w.collect();
  expect(await deletedAfter(DAY, [], [])).toBe(0);
  expect(await deletedAfter(HOUR, [{ name: "a", properties: { type: "Json" } }])).toBe(0);
  expect(await deletedAfter(DAY, [], [])).toBe(0);
  expect(await deletedAfter(HOUR, [], [])).toBe(2);
});

test("a secret that one definition names is masked in the others, earlier or later, as a rebuild does", async () => {
  const w = world();
  const named = (value: string) => ({ api_token: { type: "String", value } });
  w.adf()
    .definitions.publish("globalParameters", "default", named("Hunter2x"), T0 - DAY)
    .publish("pipelines", "early", calling("https://example.com/Hunter2x-k3Zp"), T0 - DAY)
    .publish("globalParameters", "default", named("Hunter2x-k3Zp"), T0 + 19 * DAY)
    .publish("pipelines", "late", calling("https://example.com/Hunter2x"), T0 + 39 * DAY);
  for (const _ of [1, 2, 3]) {
    await w.sync();
    w.pass(20 * DAY);
  }
  const urls = await w.rows(
    "select definition ->> '$.activities[0].typeProperties.url' as url from definition_versions where kind = 'pipeline'",
  );
  expect(urls).toEqual([{ url: "https://example.com/***" }, { url: "https://example.com/***" }]);
  expect(await verifyLake(await w.context(), { tables: true })).toMatchObject({ ok: true });
});

test("a stopped trigger leaves the list within an hour of being started", async () => {
  const w = world();
  w.adf()
    .definitions.publish("triggers", "nightly", daily("nightly", [11]), T0 - DAY)
    .publish("triggers", "nightly", daily("nightly", [11], 0, "Stopped"), T0 + MINUTE)
    .publish("triggers", "nightly", daily("nightly", [11]), T0 + 150 * MINUTE);
  const counts = [];
  for (const _ of [0, 1, 2, 3]) {
    await w.sync();
    counts.push((await w.rows("from stopped_triggers")).length);
    w.pass(HOUR);
  }
  expect(counts).toEqual([0, 1, 1, 0]);
});

test("reruns, late windows and what a trigger has shown of its times all count across the end of a month", async () => {
  const w = world();
  const [history, random]: [History, Random] = [{ runs: [], triggerRuns: [] }, new Random(1)];
  const run = (name: string, time: number, windowInMs?: number, failure?: { code: string; message: string }) =>
    fire(history, random, { name, at: time, windowInMs }, { pipeline: name }, (builder) =>
      builder.step({ name: "Wait", type: "Wait", durationInMs: MINUTE, failure }),
    );
  const monthly = { frequency: "Month", startTime: "2026-01-31T12:00:00Z" };
  const inDoubt = { frequency: "Day", startTime: "2026-10-31T04:00:00Z", schedule: { weekDays: ["Saturday"] } };
  rerun(history, random, run("again", at(31, 12), undefined, { code: "1", message: "No." }), 2 * DAY, () => {});
  run("dies", at(31, 4));
  run("first", at(31, 12));
  // The window of 30 October runs on 2 November.
  run("window", at(33, 0), 3 * DAY);
  const window = tumblingWindowTrigger("window", at(30, 0), { frequency: "Hour", interval: 24 });
  w.adf()
    .add(history)
    .definitions.publish("triggers", "again", scheduleTrigger(["again"], monthly), 0)
    .publish("triggers", "first", scheduleTrigger(["first", "second"], monthly), 0)
    .publish("triggers", "dies", scheduleTrigger(["dies"], inDoubt), 0)
    .publish("triggers", "window", window, 0);
  for (const time of [T0, at(32, 1), at(33, 20)]) {
    w.pass(time - w.clock.now());
    await w.sync();
  }
  const rows = await w.rows(
    "from expected_runs where expectation <> 'window' or day(due_date) = 31 order by 2, due_at",
  );
  expect(rows.map(({ expectation, due_date, outcome }) => `${expectation} ${due_date} ${outcome}`)).toEqual([
    "again 2026-10-31 met",
    "dies 2026-10-31 met",
    "dies 2026-11-01 missing",
    "first: first 2026-10-31 met",
    "first: second 2026-10-31 missing",
    "window 2026-10-31 met",
  ]);
});

test("a parameter's default value is masked when an expression uses it as a secret", async () => {
  const w = world();
  const defaults = { p1: "Wintermute", p2: "Straylight", p3: "Neuromancer", server: "warehouse" };
  const parameters = Object.entries(defaults).map(([name, defaultValue]) => [name, { type: "string", defaultValue }]);
  const expression = (value: string) => ({ value, type: "Expression" });
  const call = activity("Call", "WebActivity", {
    url: "https://etl:@{pipeline().parameters.p1}@example.com/@{pipeline().parameters.server}",
    body: expression("@concat('Server=', pipeline().parameters.server, ';Pwd=', pipeline().parameters.p2, ';')"),
    authentication: { password: expression("@pipeline().parameters.p3") },
  });
  const properties = { ...pipeline([call]), parameters: Object.fromEntries(parameters) };
  w.adf().definitions.publish("pipelines", "pipe", properties, T0 - DAY);
  await w.sync();
  expect(await w.rows("select definition ->> '$.parameters.*.defaultValue' as list from definition_versions")).toEqual([
    { list: ["***", "***", "***", "warehouse"] },
  ]);
});
