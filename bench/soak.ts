// Lives the 60-day fault test with many seeds: npm run soak -- [FIRST_SEED] [LAST_SEED]. Every fifth is in Fabric.
// Every eleventh also publishes the derived tables, which the comparison does not read.
// The seeds are shared out among copies of this program, one for each core.
import "../tests/support/loopback-only.mjs";
import { fork } from "node:child_process";
import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { scratch } from "../tests/support/processes.ts";
import { liveSixtyDays } from "../tests/support/sixty-days.ts";

type Counts = Record<string, number>;

/** A life makes much short-lived garbage. Inlining gains less than it costs the compiler, which has no core to itself. */
const NODE_FLAGS = ["--min-semi-space-size=32", "--max-semi-space-size=32", "--no-turbo-inlining"];

async function live(seed: number): Promise<Counts> {
  process.env.XDG_CACHE_HOME = scratch();
  const kind = { inFabric: seed % 5 === 0, onlySync: seed % 3 === 0, allTables: seed % 11 === 0 };
  const life = await liveSixtyDays(seed, kind).catch((error) => {
    console.log(`Seed ${seed} failed: ${error.message}`);
    return { failedSeeds: 1 };
  });
  rmSync(process.env.XDG_CACHE_HOME, { recursive: true });
  return { seeds: 1, ...life };
}

function shareOut(first: number, last: number): void {
  const totals: Counts & { seeds: number } = { seeds: 0, failedSeeds: 0 };
  const wanted = last - first + 1;
  let next = first;
  for (let count = Math.min(availableParallelism(), wanted); count > 0; count--) {
    const copy = fork(fileURLToPath(import.meta.url), { execArgv: NODE_FLAGS });
    let seed = next++;
    copy.send(seed);
    copy.on("message", (counts: Counts) => {
      for (const [name, value] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + value;
      if (totals.seeds % 50 === 0 || totals.seeds === wanted) console.log(JSON.stringify(totals));
      seed = next++;
      if (seed <= last) copy.send(seed);
      else copy.disconnect();
    });
    copy.on("exit", () => seed <= last && console.log(`Seed ${seed} ended its process.`));
  }
  process.on("exit", () => {
    if (totals.failedSeeds || totals.seeds < wanted) process.exitCode = 1;
  });
}

const [first = 1, last = 1000] = process.argv.slice(2).map(Number);
if (process.send) process.on("message", async (seed: number) => process.send?.(await live(seed)));
else shareOut(first, last);
