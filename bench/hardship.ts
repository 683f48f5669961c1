// Extreme loads, killed processes and a full disk.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { packagePath } from "../src/base/package-file.ts";
import { DAY, HOUR } from "../src/base/time.ts";
import { steadyLoad } from "../src/simulator/estate.ts";
import type { History } from "../src/simulator/model.ts";
import { Random } from "../src/simulator/random.ts";
import { CLI, project, runledger, scratch, start } from "../tests/support/processes.ts";
import { assertViewsMatchRecord } from "../tests/support/record.ts";
import { simpleRun } from "../tests/support/world.ts";
import { PEAK_MEMORY, report, SEED, s, timed, withSimulator } from "./measure.ts";

const queryIn = (folder: string) => async (sql: string) => (await runledger(folder, "query", sql, "--json")).json;

function oneRun(activities: number, output: object) {
  const start = Date.now() - DAY;
  const step = (index: number) => start + Math.floor((index * HOUR) / activities);
  const list = Array.from({ length: activities }, (_, index) => ({
    id: `a${index}`,
    name: "Step",
    type: "Lookup",
    start: step(index),
    end: step(index) + 20,
    status: "Succeeded",
    output,
  }));
  return { runs: [simpleRun(start, start + HOUR + 99, { activities: list })] };
}

const fourMegabytes = () => ({
  value: Array.from({ length: 5000 }, (_, id) => ({ id, city: "Zürich 東京", note: "x".repeat(750) })),
});

/** Each load, and the seconds that one call is given. */
const LOADS: Record<string, [() => Partial<History>, number]> = {
  "100,000 runs in one hour": [
    () =>
      steadyLoad({
        seed: SEED,
        from: Date.now() - DAY,
        to: Date.now() - DAY + HOUR,
        runs: 100_000,
        activitiesPerRun: 1,
      }),
    15,
  ],
  "one run with 100,000 activities": [() => oneRun(100_000, {}), 4],
  "10,000 open runs": [
    () => ({ runs: Array.from({ length: 10_000 }, (_, index) => simpleRun(Date.now() - 5 * HOUR + index * 1000)) }),
    3,
  ],
  "a page of 60 Lookup outputs of 4 MB": [() => oneRun(60, fourMegabytes()), 30],
  "a page of 100 Lookup outputs of 4 MB": [() => oneRun(100, fourMegabytes()), 30],
};

/** Each call is a new process, as a timer's can be, with its time limit scaled down along with the latency. */
export async function extremeLoads() {
  for (const [name, [make, limit]] of Object.entries(LOADS)) {
    await withSimulator({ behaviour: { indented: false } }, async ({ simulator, sources }) => {
      simulator.addFactory({ type: "adf", name: "f" }).add(make());
      const folder = project({ sources: sources(6_000_000) });
      const figures = [];
      let peak = 0;
      for (const timer of ["collect", "publish"]) {
        let [calls, most] = [0, 0];
        for (let finished = false; !finished; calls++) {
          const args = [
            PEAK_MEMORY,
            packagePath("scripts/run.mjs"),
            "bench/one-call.ts",
            timer,
            String(limit),
            join(folder, "runledger.json"),
          ];
          const { json, peakMb } = await timed(process.execPath, args);
          if (json.problems.length > 0 || calls > 60) throw new Error(`${name} does not finish: ${json.problems}`);
          [finished, most] = [json.finished, Math.max(most, peakMb)];
        }
        figures.push(`${timer} in ${calls} calls and ${most} MB`);
        peak = Math.max(peak, most);
      }
      await assertViewsMatchRecord(simulator, queryIn(folder), 0);
      const ledger = join(folder, "lake/archive/ledger/f/0");
      const largest = Math.max(...readdirSync(ledger).map((file) => statSync(join(ledger, file)).size));
      report(name, `${figures.join(", ")}; largest commit ${Math.round(largest / 1000)} kB`, peak < 1000);
    });
  }
}

export function killedSyncs() {
  return withSimulator({}, async ({ simulator, sources }) => {
    const random = new Random(SEED);
    const factory = simulator.addFactory({ type: "adf", name: "f" });
    const folder = project({ sources: sources(600_000) });
    let [kills, longestWait] = [0, 0];
    for (let round = 0; ; round++) {
      // There is always something new, so that kills fall in collecting, committing and publishing alike.
      factory.add(
        steadyLoad({
          seed: `${SEED}/${round}`,
          from: Date.now() - (round ? 600_000 : 40 * DAY),
          to: Date.now() - 120_000,
          runs: round ? 150 : 3000,
        }),
      );
      const [began, requests] = [performance.now(), simulator.counts.requests];
      const { child, done } = start(process.execPath, [CLI, "sync"], { cwd: folder });
      while (simulator.counts.requests === requests) await setTimeout(10);
      longestWait = Math.max(longestWait, (performance.now() - began) / 1000);
      if (kills < 20) await setTimeout(random.between(0, 1500)).then(() => child.kill("SIGKILL"));
      const { code, stderr } = await done;
      if (code !== null && code !== 0) throw new Error(stderr);
      if (kills === 20) break;
      kills += Number(code === null);
    }
    const { runs } = await assertViewsMatchRecord(simulator, queryIn(folder), 0);
    const verified = (await runledger(folder, "verify", "--tables")).code === 0;
    report(
      `sync killed ${kills} times`,
      `all ${runs} runs once each; longest wait for a stale lock ${s(longestWait)}`,
      verified && longestWait < 15,
    );
  });
}

/** Needs the right to mount a small tmpfs, which is to say root on Linux. */
export async function fullDisk() {
  const lake = scratch();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=3m", "tmpfs", lake]).status !== 0)
    return report("a full disk", "skipped: cannot mount a tmpfs");
  await withSimulator({}, async ({ simulator, sources }) => {
    simulator
      .addFactory({ type: "adf", name: "f" })
      .add(steadyLoad({ seed: SEED, from: Date.now() - 40 * DAY, to: Date.now() - HOUR, runs: 1500 }));
    const folder = project({ lake, sources: sources(600_000) });
    const full = await runledger(folder, "sync");
    const intact = (await runledger(folder, "verify")).code === 0;
    spawnSync("mount", ["-o", "remount,size=200m", lake]);
    await runledger(folder, "sync");
    await assertViewsMatchRecord(simulator, queryIn(folder), 0);
    report("a full disk", `exit ${full.code}: ${full.stderr.split("\n")[0]}`, full.code === 3 && intact);
  }).finally(() => spawnSync("umount", [lake]));
}
