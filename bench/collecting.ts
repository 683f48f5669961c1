import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { unzipSync } from "fflate";
import pMap from "p-map";
import { Archive } from "../src/archive/archive.ts";
import type { StoredCommit } from "../src/archive/commit.ts";
import { systemClock } from "../src/base/clock.ts";
import { each } from "../src/base/each.ts";
import { sum } from "../src/base/lists.ts";
import { packagePath } from "../src/base/package-file.ts";
import { DAY, HOUR, MINUTE } from "../src/base/time.ts";
import { openLake } from "../src/config/open-lake.ts";
import { memoryLake } from "../src/lake/memory.ts";
import { estate, steadyLoad } from "../src/simulator/estate.ts";
import { startOf } from "../src/simulator/model.ts";
import { startAzurite } from "../tests/support/azurite.ts";
import { CLI, project, runledger, scratch, start, WITH_NETWORK } from "../tests/support/processes.ts";
import { sdkClient } from "../tests/support/sdk.ts";
import { NO_CREDENTIAL, T0, world } from "../tests/support/world.ts";
import {
  type LiveSimulator,
  medianOf,
  report,
  SCALE,
  SEED,
  s,
  timed,
  timedCli,
  timedTimer,
  withSimulator,
} from "./measure.ts";

const AZURE = { latencyInMs: 250, queriesPerMinute: 1000 };
const backlog = (runs: number, seed: number | string = SEED, activitiesPerRun?: number) =>
  steadyLoad({ seed, from: Date.now() - 44 * DAY, to: Date.now() - HOUR, runs, activitiesPerRun });
const subscription = (index: number) => `00000000-0000-0000-0000-00000000000${index}`;

/** Enough to use a factory's whole quota, at this latency. */
const SDK_CONCURRENCY = 16;

async function* pagesOf<Page extends { continuationToken?: string }>(ask: (token?: string) => Promise<Page>) {
  let page: Page | undefined;
  do {
    page = await ask(page?.continuationToken);
    yield page;
  } while (page.continuationToken);
}

/** A good script on Microsoft's SDK: many queries at once, and the SDK waits when it is throttled. It saves nothing. */
async function sdkLoop(url: string, { name, subscription }: { name: string; subscription: string }) {
  const client = sdkClient(url, subscription, { retryOptions: { maxRetries: 20 } });
  const window = { lastUpdatedAfter: new Date(Date.now() - 45 * DAY), lastUpdatedBefore: new Date() };
  async function* runs() {
    const ask = (continuationToken?: string) =>
      client.pipelineRuns.queryByFactory("data", name, { ...window, continuationToken });
    for await (const page of pagesOf(ask)) yield* page.value;
  }
  const countActivities = async ({ runId = "" }) => {
    const ask = (continuationToken?: string) =>
      client.activityRuns.queryByPipelineRun("data", name, runId, { ...window, continuationToken });
    let activities = 0;
    for await (const page of pagesOf(ask)) activities += page.value.length;
    return activities;
  };
  return sum(await pMap(runs(), countActivities, { concurrency: SDK_CONCURRENCY }));
}

/** Both sides get a simulator of their own, with the same runs. They mostly wait, so they can run at once. */
async function catchUp(factories: number, fullRuns: number, activitiesPerRun: number, target: number = 0) {
  const runs = Math.ceil(fullRuns * SCALE);
  const side = (read: (live: LiveSimulator) => Promise<number>) =>
    withSimulator(AZURE, async (live) => {
      for (let index = 0; index < factories; index++)
        live.simulator
          .addFactory({ type: "adf", name: `f${index}`, subscription: subscription(index) })
          .add(backlog(runs, SEED + index, activitiesPerRun));
      const began = performance.now();
      const activities = await read(live);
      if (activities !== factories * runs * activitiesPerRun) throw new Error(`${activities} activities were read.`);
      return { seconds: (performance.now() - began) / 1000, throttled: live.simulator.counts.throttled };
    });
  const [ours, sdk] = await Promise.all([
    side(async ({ sources }) => {
      const { json } = await timedCli(project({ sources: sources() }), "sync", "--json");
      return sum(json.collected.map(({ tally }: any) => tally.activity_runs));
    }),
    side(async ({ simulator, url }) => sum(await Promise.all(simulator.factories.map((one) => sdkLoop(url, one))))),
  ]);
  const rate = (factories * runs) / ours.seconds;
  report(
    `sync of ${factories} × ${runs} runs with ${activitiesPerRun} activities`,
    `${s(ours.seconds)}, ${rate.toFixed(1)} runs a second, ${ours.throttled} throttled: ${(ours.seconds / sdk.seconds).toFixed(2)} times the SDK loop's ${s(sdk.seconds)}, with ${sdk.throttled} throttled`,
    rate >= target && ours.throttled === 0,
  );
}

/** Less than a minute's quota, then many small runs, and then few large ones. */
export async function catchUpOne() {
  await Promise.all([catchUp(1, 800, 2, 14.3), catchUp(1, 3000, 2, 14.3), catchUp(1, 400, 350)]);
}

export const catchUpEight = () => catchUp(8, 3000, 2, 100);

/** How soon a new source's grid fills, while its activities are still being read. */
export function firstGrid() {
  return withSimulator(AZURE, async ({ simulator, sources }) => {
    const history = backlog(90_000);
    simulator.addFactory({ type: "adf", name: "busy" }).add(history);
    const folder = project({ sources: sources() });
    const since = Date.now() - DAY;
    const { child, done } = start(process.execPath, [CLI, "sync"], { cwd: folder });
    const began = performance.now();
    const goals = [
      ["the last day", since, 60],
      ["all 45 days", 0, 300],
    ] as const;
    for (const [name, from, limit] of goals) {
      const wanted = history.runs.filter((run) => startOf(run) >= from).length;
      const shown = async () => {
        const result = await runledger(
          folder,
          "query",
          `select count(*) as n from pipeline_runs where started_at >= epoch_ms(${from})`,
          "--json",
        );
        return result.code === 0 ? result.json[0].n : 0;
      };
      while ((await shown()) < wanted && performance.now() - began < 600_000) await setTimeout(2000);
      const seconds = (performance.now() - began) / 1000;
      report(
        `${name} of 90,000 runs in the grid`,
        `${s(seconds)} (all activities would take 100 minutes)`,
        seconds < limit,
      );
    }
    child.kill();
    await done;
  });
}

/** Azure bills for each record that it returns. */
export async function billedReads() {
  const days = { seed: SEED, from: T0, to: T0 + 7 * DAY, present: T0 + 5 * DAY };
  const estates = {
    "the demo's sales factory": estate("sales", days),
    "2,000 runs a day": steadyLoad({ ...days, runs: 14_000, activitiesPerRun: 5 }),
  };
  for (const [name, history] of Object.entries(estates)) {
    const w = world({ lake: memoryLake(), start: Math.floor(T0 / DAY) * DAY });
    w.adf().add(history);
    for (let tick = 0; tick < 11 * 288; tick++, w.pass(5 * MINUTE))
      await w.collect({ reconcileDays: tick % 288 === 36 ? 3 : 0 });
    const records = history.runs.reduce((sum, run) => sum + 1 + run.activities.length, history.triggerRuns.length);
    const reads = w.simulator.counts.records / records;
    report(`a week of ${name}`, `${reads.toFixed(2)} reads a record (re-reading 7 days hourly: 168)`, reads <= 4);
  }
}

export async function idleTick() {
  const azurite = await startAzurite();
  await withSimulator({}, async ({ simulator, sources }) => {
    for (let index = 0; index < 30; index++)
      simulator
        .addFactory({ type: "adf", name: `f${index}`, subscription: subscription(index % 4) })
        .add(backlog(20, index));
    const tick = (queriesPerMinute?: number) =>
      timedTimer("collect", { lake: azurite.url, sources: sources(queriesPerMinute) });
    await tick(600_000);
    const { seconds } = await medianOf(5, tick);
    report("a timer tick with nothing new, 30 sources, Azurite, cold start included", s(seconds), seconds < 3);

    const archive = new Archive((await openLake(azurite.url, NO_CREDENTIAL)).archive, systemClock);
    await each(await archive.sources(), 4, async (source) => {
      let head = await archive.head(source);
      const { origin, action, coverage, resume } = (head as StoredCommit).commit;
      for (let count = 0; count < 300; count++)
        head = await archive.commit(head, { source, origin, action, coverage, resume, files: [] });
    });
    const later = await medianOf(5, tick);
    report("the same after 300 more commits of each", s(later.seconds), later.seconds < 3);
  }).finally(() => azurite.stop());
}

export async function appStart() {
  await timed(process.execPath, [packagePath("scripts/package.mjs")], { env: WITH_NETWORK });
  const folder = scratch();
  for (const [path, bytes] of Object.entries(unzipSync(readFileSync(packagePath("build/runledger.zip"))))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { mode: 0o444 });
  }
  const { seconds } = await medianOf(5, () =>
    timed(process.execPath, [packagePath("tests/support/functions-host.mjs"), folder]),
  );
  report("the unpacked zip starts and registers its timers", s(seconds), seconds < 2);
}
