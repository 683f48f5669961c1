// One seeded life of an archive: 60 days of everything going wrong, after which nothing may be missing.
import { deepStrictEqual, ok } from "node:assert";
import { RunledgerError } from "../../src/base/errors.ts";
import { DAY, HOUR, MINUTE } from "../../src/base/time.ts";
import { verifyLake } from "../../src/commands/verify.ts";
import { memoryLake } from "../../src/lake/memory.ts";
import type { Lake } from "../../src/lake/store.ts";
import { type Behaviour, randomBehaviour } from "../../src/simulator/behaviour.ts";
import { estate } from "../../src/simulator/estate.ts";
import type { Factory } from "../../src/simulator/factory.ts";
import { FAULTS, type Fault } from "../../src/simulator/faults.ts";
import { type History, startOf } from "../../src/simulator/model.ts";
import { Random } from "../../src/simulator/random.ts";
import { fire } from "../../src/simulator/run-builder.ts";
import { plainWorld } from "./few-tables.ts";
import { assertViewsMatchRecord } from "./record.ts";
import { coverageWatch } from "./true-coverage.ts";
import { simpleRun, T0, type World, world } from "./world.ts";

const END = T0 + 60 * DAY;

/** What one process sees of a lake. It can die at any write, lose a write's reply, and find its locks worthless. */
function shaky(lake: Lake, random: Random, crashRate: number, counts: { crashes: number; lostReplies: number }): Lake {
  let dead = false;
  const maybeDie = () => {
    if (!dead && random.chance(crashRate)) {
      dead = true;
      counts.crashes++;
    }
    if (dead) throw new RunledgerError("LAKE", "The process died.");
  };
  const wrap = (store: any, writeOnce: boolean) =>
    new Proxy(store, {
      get: (target, name: string) => {
        if (name === "tryLock") return async () => ({ held: true, release: async () => {} });
        if (!["create", "replace", "move", "remove"].includes(name)) return target[name]?.bind(target);
        ok(!writeOnce || name === "create", `The archive refuses ${name}.`);
        return async (...args: unknown[]) => {
          maybeDie();
          const result = await target[name](...args);
          maybeDie();
          if (result !== "created" || !random.chance(0.05)) return result;
          counts.lostReplies++;
          return "exists";
        };
      },
    });
  return { ...lake, archive: wrap(lake.archive, true), tables: wrap(lake.tables, false) };
}

/** Several pages of tumbling windows that fire together and end one by one, while a collector is paging through them. */
function rush(random: Random, at: number, pipelines: number): History {
  const history: History = { runs: [], triggerRuns: [] };
  for (let index = 0; index < 130; index++) {
    fire(
      history,
      random,
      { name: `rush ${index % 7}`, at: at + index * 100, windowInMs: HOUR },
      { pipeline: `rush ${index % pipelines}` },
      (run) =>
        run.step({
          name: "Wait",
          type: "Wait",
          durationInMs: random.chance(0.9) ? random.between(1, 25 * MINUTE) : random.between(HOUR, 3 * DAY),
        }),
    );
  }
  return history;
}

/** Makes one of the two clocks wrong, or neither. @returns whether it did. */
function maybeWrongClock(w: World, random: Random, chance: number): boolean {
  const error = random.chance(chance)
    ? random.pick([1, -1]) * random.pick([20 * MINUTE, 2 * HOUR, 10 * DAY, 80 * DAY])
    : 0;
  const isHeader = error !== 0 && random.chance(0.5);
  w.simulator.dateHeaderErrorInMs = isHeader ? error : 0;
  // Some behaviours have the machine's clock wrong all the time. It is put right while the header is wrong.
  w.machine.errorInMs = isHeader ? w.simulator.behaviour.clockSkewInMs : error;
  return error !== 0;
}

/** A factory that is deleted and made again, either between two polls or after days of answering 404. */
function recreation(factory: Factory, random: Random) {
  const deletedAt = T0 + random.between(10 * DAY, 28 * DAY);
  const createdAt = deletedAt + random.pick([MINUTE, 4 * DAY]);
  if (random.chance(0.3)) factory.denied.add("getFactory");
  const runs = [...factory.runs.values()].filter(
    (run) => (run.changes.at(-1)?.at ?? 0) < deletedAt || startOf(run) > createdAt,
  );
  const update = (now: number) => {
    if (now < deletedAt || factory.createdAt === createdAt) return;
    if (now < createdAt) factory.exists = false;
    else factory.recreate(createdAt);
  };
  return { factory, deletedAt, createdAt, runs, update };
}

interface Life {
  behaviour?: Behaviour;
  inFabric?: boolean;
  /** Nothing reconciles but `sync` itself, and one run shows up hours late. */
  onlySync?: boolean;
  /** Also publishes the derived tables, which nothing here compares. */
  allTables?: boolean;
}

export async function liveSixtyDays(seed: number, { behaviour: chosen, inFabric, onlySync, allTables }: Life = {}) {
  const random = new Random("sixty days", seed);
  const behaviour = chosen ?? randomBehaviour(random);
  const w = (allTables ? world : plainWorld)({
    behaviour,
    lake: { ...memoryLake(), location: `memory ${seed}` },
    latencyInMs: 200,
    queriesPerMinute: 1000,
  });
  const rushes = [T0 + random.between(DAY, 25 * DAY), T0 + random.between(30 * DAY, 55 * DAY)];
  (inFabric ? [w.fabric("one"), w.fabric("two")] : [w.adf(), w.synapse()]).forEach((factory, index) => {
    factory.add(
      estate(index ? "warehouse" : "sampler", {
        seed,
        from: T0 - 4 * DAY,
        to: END,
        present: T0 + random.between(0, 60) * DAY,
      }),
    );
    // More than 100 runs of one pipeline could be lost in Fabric, whatever the collector does.
    factory.add(rush(random, rushes[index] as number, inFabric ? 2 : 1));
  });
  const { factories } = w.simulator;
  // A new Fabric workspace has a new id, so none is made again.
  const remade = inFabric ? undefined : recreation(factories[seed % 2] as Factory, random);
  const steady = factories[(seed + 1) % 2] as Factory;
  const watches = factories.map((factory) => ({
    check: coverageWatch(w, factory.name),
    runs: factory === remade?.factory ? remade.runs : [...factory.runs.values()],
  }));
  const checkCoverage = () => Promise.all(watches.map(({ check, runs }) => check(runs)));
  let lateRunAt = onlySync ? T0 + random.between(5 * DAY, 50 * DAY) : Number.POSITIVE_INFINITY;
  const counts = { ticks: 0, wrongClocks: 0, faults: 0, crashes: 0, lostReplies: 0, races: 0 };
  let faultRate = 0;
  w.simulator.intercept = () => {
    if (!random.chance(faultRate)) return undefined;
    counts.faults++;
    return random.pick(Object.keys(FAULTS) as Fault[]);
  };
  const process = (crashRate: number) => shaky(w.lake, random, crashRate, counts);
  const expectOnlyPlannedTrouble = (outcomes: { problems: string[] }[]) =>
    deepStrictEqual(
      outcomes
        .flatMap(({ problems }) => problems)
        .filter((problem) => !/^(Could not (list|read) |The process died)/.test(problem)),
      [],
    );

  while (w.simulator.now() < END) {
    faultRate = random.pick([0, 0.02, 0.1, 0.1, 0.6]);
    counts.wrongClocks += Number(maybeWrongClock(w, random, counts.ticks === 0 ? 0.5 : 0.12));
    remade?.update(w.simulator.now());
    const collectors = random.chance(0.2) ? 2 : 1;
    const collect = () =>
      w.collect({
        through: process(random.pick([0, 0, 0.05])),
        limitInMs: random.pick([0.2, 4.5, 4.5]) * MINUTE,
        interactive: onlySync || random.chance(0.2),
        reconcileDays: !onlySync && random.chance(0.1) ? 3 : 0,
      });
    expectOnlyPlannedTrouble((await Promise.all(Array.from({ length: collectors }, collect))).flat());
    counts.ticks++;
    counts.races += collectors - 1;
    await checkCoverage();
    const covered =
      lateRunAt < w.simulator.now() && (await w.coverage(steady.name)).findLast(({ state }) => state === "covered");
    if (covered) {
      steady.add({ runs: [simpleRun(Date.parse(covered.to) - 3 * HOUR, Date.parse(covered.to) - 2 * HOUR)] });
      lateRunAt = Number.POSITIVE_INFINITY;
    }

    if (random.chance(0.03)) {
      expectOnlyPlannedTrouble(await w.publish({ through: process(0.05), rebuild: random.chance(0.1) }));
      if ((await w.lake.tables.children("_manifests")).length > 0) {
        const twice =
          "select 1 from pipeline_runs group by source, run_id having count(*) > 1 union all select 1 from activity_runs group by source, run_id, activity_run_id having count(*) > 1";
        deepStrictEqual(await w.rows(twice), []);
      }
    }
    const now = w.simulator.now();
    const untilRush = Math.min(
      ...rushes.map((at) => (now > at + 40 * MINUTE ? Number.POSITIVE_INFINITY : Math.max(2 * MINUTE, at - now))),
    );
    w.pass(
      Math.min(
        untilRush,
        random.pick([5 * MINUTE, 5 * MINUTE, random.between(HOUR, 12 * HOUR), random.between(DAY, 3 * DAY)]),
      ),
    );
  }

  faultRate = 0;
  maybeWrongClock(w, random, 0);
  w.pass(5 * DAY);
  for (let tick = 0; tick < 4; tick++) {
    await w.collect({ interactive: onlySync });
    w.pass(3 * HOUR);
  }
  deepStrictEqual(await w.sync(), []);
  await checkCoverage();
  const rows = await assertViewsMatchRecord(w.simulator, w.rows, 0, w.simulator.now(), remade && steady);
  if (remade)
    await assertViewsMatchRecord(w.simulator, w.rows, remade.createdAt + 1, w.simulator.now(), remade.factory);
  deepStrictEqual((await verifyLake(await w.context(), {})).faults, []);
  for (const factory of w.simulator.factories) {
    let gaps = (await w.coverage(factory.name)).slice(0, -1).filter(({ state }) => state !== "covered");
    if (factory === remade?.factory) {
      const deletion = gaps.find(
        ({ from, to }) => Date.parse(from) < remade.deletedAt && remade.deletedAt < Date.parse(to),
      );
      deepStrictEqual(deletion?.state, "unconfirmed");
      // Runs that were open at the deletion leave earlier doubts.
      gaps = gaps.filter(({ state, from }) => state !== "unconfirmed" || Date.parse(from) > remade.createdAt);
    }
    // The only doubt that may remain is about a run that hung until the service forgot it, and that of its trigger.
    const hung = [...factory.runs.values()].filter(({ changes }) => changes.at(-1)?.status === "InProgress");
    const isExcused = ({ state, from, to }: (typeof gaps)[number]) =>
      state === "unconfirmed" && Date.parse(to) - Date.parse(from) <= MINUTE;
    // When the first days' collectors all crash, the oldest days, which have no runs, are rightly lost.
    const unexplained = gaps.filter((gap) => !isExcused(gap) && Date.parse(gap.to) > T0 - (inFabric ? 15 : 30) * DAY);
    deepStrictEqual(unexplained, []);
    ok(gaps.filter(isExcused).length <= hung.length, JSON.stringify(gaps));
  }
  return { ...counts, ...rows };
}
