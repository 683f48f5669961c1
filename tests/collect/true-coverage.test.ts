import { describe, expect, test } from "vitest";
import { Deadline } from "../../src/base/deadline.ts";
import { DAY, HOUR, iso, MINUTE } from "../../src/base/time.ts";
import { status } from "../../src/commands/status.ts";
import { memoryLake } from "../../src/lake/memory.ts";
import { Budget } from "../../src/services/http/budget.ts";
import { json, wrappedError } from "../../src/simulator/answers.ts";
import { coverageWatch } from "../support/true-coverage.ts";
import { simpleRun, T0, world } from "../support/world.ts";

const SERVICES = ["adf", "synapse", "fabric"] as const;
const runAt = (end: number, id?: string) => simpleRun(end - MINUTE, end, id ? { id } : {});

function watched(type: (typeof SERVICES)[number], ends: number[]) {
  const w = world({ lake: memoryLake(), budget: 600_000 });
  const runs = ends.map((end) => runAt(end));
  const factory = w[type]("sales").add({ runs });
  const check = coverageWatch(w, "sales");
  const poll = async (options = {}) => {
    const [outcome] = await w.collect(options);
    await check(runs);
    return outcome;
  };
  const states = async () => (await w.coverage()).map(({ state }) => state);
  const stateAt = async (time: number) =>
    (await w.coverage()).find(({ from, to }) => from <= iso(time) && iso(time) < to)?.state;
  return { w, factory, poll, states, stateAt };
}

describe.for(SERVICES)("a wrong clock, with %s", (type) => {
  const cases = ["header", "machine"].flatMap((clock) => [2, -2, 1920, -1920].map((hours) => [clock, hours] as const));
  const setError = (w, clock: string, error: number) => {
    if (clock === "header") w.simulator.dateHeaderErrorInMs = error;
    else w.machine.errorInMs = error;
  };

  test.for(cases)("the %s is off by %i hours, at the first poll and a later one", async ([clock, hours]) => {
    const { w, poll, states, stateAt } = watched(type, [T0 - 50 * DAY, T0 - 20 * DAY, T0 + HOUR, T0 + 4 * HOUR]);
    for (const isFirst of [true, false]) {
      const before = await w.coverage();
      setError(w, clock, hours * HOUR);
      expect(await poll()).toMatchObject({
        exitCode: 0,
        warnings: [expect.stringContaining("The service's clock is")],
      });
      if (!isFirst) expect((await w.coverage())[0]).toMatchObject({ from: before[0]?.from, state: "covered" });
      setError(w, clock, 0);
      const [{ totalsInMs, clockDifferenceInMs = 0 }] = await status(await w.context());
      expect(Math.round(clockDifferenceInMs / HOUR)).toBe(clock === "header" ? hours : -hours);
      if (!isFirst) expect(totalsInMs?.lost).toBe(0);
      w.pass(isFirst ? 30 * MINUTE : 3 * HOUR);
      expect(await poll()).toMatchObject({ exitCode: 0, warnings: [] });
      w.pass(isFirst ? 150 * MINUTE : 0);
    }
    expect(await states()).toEqual(["covered", "pending"]);
    expect([await stateAt(T0 - 25 * DAY), await stateAt(T0 + 4 * HOUR)]).toEqual(["covered", "covered"]);
  });

  test.for(["header", "machine"])("a slow %s after an outage does not cover the days that expired", async (clock) => {
    const { w, poll, stateAt } = watched(type, [T0 + 2 * DAY, T0 + 30 * DAY]);
    await poll();
    w.pass(50 * DAY);
    setError(w, clock, -25 * DAY);
    await poll();
    setError(w, clock, 0);
    await poll();
    expect([await stateAt(T0 + 2 * DAY), await stateAt(T0 + 30 * DAY)]).toEqual(["lost", "covered"]);
  });
});

test("a hung run that the service has forgotten is given up without an error, although a slow clock says that it is kept", async () => {
  const { w, factory, poll, stateAt } = watched("adf", []);
  factory.add({ runs: [simpleRun(T0 - 44 * DAY)] });
  w.machine.errorInMs = -3 * HOUR;
  await poll();
  w.pass(DAY + HOUR);
  expect(await poll()).toMatchObject({ exitCode: 0, problems: [] });
  expect(await stateAt(T0 - 44 * DAY)).toBe("unconfirmed");
});

test("a timer's query budget does not hold it up after the machine's clock has been set back", async () => {
  const { machine } = world();
  const budget = new Budget(1);
  for (const errorInMs of [80 * DAY, 0]) {
    machine.errorInMs = errorInMs;
    await budget.spend(new Deadline(machine, machine.now() + 2 * MINUTE));
  }
  expect(machine.now()).toBe(T0 + MINUTE);
});

test("clocks that differ by four minutes are not reported", async () => {
  const { w, poll } = watched("adf", []);
  w.machine.errorInMs = 4 * MINUTE;
  expect((await poll())?.warnings).toEqual([]);
});

describe("the activities of a run that has ended", () => {
  const END = T0 - DAY;
  function answering(answer) {
    const seen = watched("adf", [END]);
    seen.w.simulator.intercept = ({ query }) => (query === "queryActivityruns" ? answer : undefined);
    return seen;
  }

  test("are asked for once more after an empty answer", async () => {
    const { w, poll, stateAt } = answering(json(200, { value: [] }));
    await poll();
    expect(await stateAt(END)).toBe("covered");
    w.simulator.intercept = () => undefined;
    w.pass(20 * MINUTE);
    expect((await poll())?.tally.activity_runs).toBe(1);
  });

  test.for([
    [1, 2],
    [44.5, 1],
  ] as const)("count as none for good, with polls every %d days", async ([days, expected]) => {
    const { w, poll, stateAt } = watched("adf", [END]);
    let asked = 0;
    w.simulator.intercept = ({ query }) =>
      query === "queryActivityruns" && ++asked ? json(200, { value: [] }) : undefined;
    for (let polls = 0; polls < 3; polls++) {
      await poll();
      w.pass(days * DAY);
    }
    expect([asked, await stateAt(END)]).toEqual([expected, "covered"]);
  });

  test.for([
    [3, 1, "covered"],
    [25, 0, "unconfirmed"],
  ] as const)(
    "are asked for again after %i hours of refusals, unless that is over a day",
    async ([hours, found, state]) => {
      const { w, poll, stateAt } = answering(wrappedError(404, "NotFound", "No such run."));
      const exitCodes: unknown[] = [];
      for (const pause of [0, 0, 0, hours * HOUR]) {
        w.pass(pause);
        exitCodes.push((await poll({ interactive: true }))?.exitCode);
      }
      expect(exitCodes).toEqual([1, 1, 0, 0]);
      w.simulator.intercept = () => undefined;
      w.pass(HOUR);
      expect([(await poll())?.tally.activity_runs, await stateAt(END)]).toEqual([found, state]);
    },
  );
});

describe("a factory that is deleted and made again", () => {
  const ends = [T0 - DAY, T0 + HOUR, T0 + 4 * HOUR];

  test.for([
    ["adf", "a 404"],
    ["adf", "no 404"],
    ["adf", "no 404 and no right to read the factory"],
    ["adf", "no 404 and no createTime on record"],
    ["synapse", "a 404"],
    ["synapse", "no 404"],
    ["synapse", "no 404 and a 403 for the newest run"],
  ] as const)("leaves the time since the last poll unconfirmed: %s with %s", async ([type, sign]) => {
    const { w, factory, poll, states, stateAt } = watched(type, sign === "a 404" ? ends.slice(1) : ends);
    if (/no right|on record/.test(sign)) factory.denied.add("getFactory");
    expect((await poll())?.exitCode).toBe(0);
    if (sign.endsWith("on record")) factory.denied.clear();
    if (sign.includes("403")) factory.denied.add("getRun");
    w.pass(2 * HOUR);
    factory.exists = false;
    if (sign === "a 404") expect((await poll())?.exitCode).toBe(1);
    factory.recreate(T0 + 2.5 * HOUR);
    w.pass(HOUR);
    expect(await poll()).toMatchObject({ exitCode: 0, warnings: [expect.stringContaining("deleted and made again")] });
    w.pass(3 * HOUR);
    expect(await poll()).toMatchObject({ warnings: [], tally: { pipeline_runs: 1 } });
    expect(await states()).toEqual(["covered", "unconfirmed", "covered", "pending"]);
    expect([await stateAt(T0 - HOUR), await stateAt(T0 + HOUR)]).toEqual(["covered", "unconfirmed"]);
  });

  test("is found afterwards, when polls that could not tell have covered the time", async () => {
    const { factory, stateAt, w } = watched("adf", [T0 + HOUR]);
    factory.denied.add("getFactory");
    await w.collect();
    factory.recreate(T0 + 2 * HOUR);
    w.clock.time = T0 + DAY;
    await w.collect();
    factory.denied.clear();
    await w.collect();
    expect([await stateAt(T0 + HOUR), await stateAt(T0 + 3 * HOUR)]).toEqual(["unconfirmed", "covered"]);
  });

  test("is not assumed from a passing 404 or a new createTime while earlier runs are still there", async () => {
    const { w, factory, poll, states } = watched("adf", ends);
    await poll();
    factory.exists = false;
    await poll();
    Object.assign(factory, { exists: true, createdAt: T0 + HOUR });
    w.pass(5 * HOUR);
    expect([(await poll())?.warnings, await states()]).toEqual([[], ["covered", "pending"]]);
  });

  test.for(
    (["a 404", "an error for the newest run"] as const).flatMap((sign) =>
      (["was open at the last poll", "was archived with a slow clock"] as const).map((run) => [sign, run] as const),
    ),
  )("is not assumed from %s when the only run %s", async ([sign, run]) => {
    const { w, factory, poll, states } = watched("synapse", []);
    const isSlow = run.endsWith("clock");
    factory.add({ runs: [simpleRun(T0 - MINUTE * 2, isSlow ? T0 - MINUTE : T0 + HOUR)] });
    w.machine.errorInMs = isSlow ? -10 * DAY : 0;
    await poll();
    w.machine.errorInMs = 0;
    w.pass(2 * HOUR);
    factory.exists = sign !== "a 404";
    w.simulator.intercept = ({ query }) => (query === "getRun" ? "serverError" : undefined);
    const first = await poll();
    factory.exists = true;
    w.simulator.intercept = () => undefined;
    const second = await poll();
    expect([first?.warnings, second?.warnings, await states()]).toEqual([[], [], ["covered", "pending"]]);
  });

  test("is not assumed from a 404 of an idle factory whose createTime has not changed", async () => {
    const { w, factory, poll, states } = watched("adf", []);
    for (const exists of [true, false, true]) {
      factory.exists = exists;
      expect((await poll())?.warnings).toEqual([]);
      w.pass(HOUR);
    }
    expect(await states()).toEqual(["covered", "pending"]);
  });

  test("is not assumed when the newest run has just expired, and the clock is a little slow", async () => {
    const { w, poll, states } = watched("synapse", [T0 - 44 * DAY]);
    await poll();
    w.pass(DAY + MINUTE);
    w.machine.errorInMs = -4 * MINUTE;
    expect([(await poll())?.warnings, await states()]).toEqual([[], ["covered", "pending"]]);
  });

  test("is noticed when the only run was still queued", async () => {
    const { w, factory, poll, stateAt } = watched("synapse", []);
    const queued = { runId: "queued", pipelineName: "pipe", status: "Queued", lastUpdated: iso(T0 - MINUTE) };
    w.simulator.intercept = ({ query }) => (query === "queryPipelineRuns" ? json(200, { value: [queued] }) : undefined);
    await poll();
    w.simulator.intercept = () => undefined;
    factory.recreate(T0 + HOUR);
    w.pass(2 * HOUR);
    await poll();
    expect(await stateAt(T0 + HOUR / 2)).toBe("unconfirmed");
  });

  test("is still noticed after a poll that failed to read the newest run", async () => {
    const { w, factory, poll, stateAt } = watched("synapse", ends);
    await poll();
    w.simulator.intercept = ({ query }) => (query === "getRun" ? "serverError" : undefined);
    await poll({ reconcileDays: 0.1 });
    w.simulator.intercept = () => undefined;
    factory.recreate(T0 + 2 * HOUR);
    w.clock.time = T0 + 3 * HOUR;
    await poll();
    expect(await stateAt(T0 + HOUR)).toBe("unconfirmed");
  });

  test("costs an idle poll no billed record", async () => {
    const { w, poll } = watched("adf", [T0 - DAY]);
    await poll();
    const { records } = w.simulator.counts;
    w.pass(5 * MINUTE);
    await poll();
    expect(w.simulator.counts.records).toBe(records);
  });
});

describe.for(SERVICES)("reconciling, with %s", (type) => {
  test("names the archived runs that the service no longer shows", async () => {
    const { factory, poll } = watched(type, [T0 - 9 * DAY, T0 - HOUR]);
    factory.add({ runs: [runAt(T0 - DAY, "vanished")] });
    await poll();
    expect((await poll({ reconcileDays: 3 }))?.comparisons?.[0]).toMatchObject({ listed: 2, gone: 0 });
    factory.recreate(T0 - 2 * HOUR);
    expect((await poll({ reconcileDays: 3 }))?.comparisons?.[0]).toMatchObject({ gone: 1, goneIds: ["vanished"] });
  });

  test.for([1, 7])("a sync every %i days finds a run that showed up late, and reconciles once a day", async (days) => {
    const { w, factory, poll } = watched(type, [T0 - HOUR]);
    const sync = async () => (await poll({ interactive: true }))?.comparisons?.[0];
    expect(await sync()).toBeUndefined();
    factory.add({ runs: [runAt(T0 - 20 * MINUTE)] });
    w.pass(days * DAY - MINUTE);
    expect((await poll())?.comparisons).toBeUndefined();
    expect(await sync()).toMatchObject({ added: 1, complete: true });
    w.pass(12 * HOUR);
    expect(await sync()).toBeUndefined();
  });
});

test("the first sync of a young factory claims no time from before it was made, then or later", async () => {
  const { w, factory, poll, stateAt } = watched("adf", [T0 - 10 * DAY, T0 - DAY]);
  factory.recreate(T0 - 3 * DAY);
  for (const _ of ["first", "next"]) {
    await poll({ interactive: true });
    expect([(await w.coverage())[0].from, await stateAt(T0 - DAY)]).toEqual([iso(T0 - 3 * DAY), "covered"]);
    w.pass(DAY);
  }
});
