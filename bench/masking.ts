// What it costs to mask secrets across trees of runs. BENCH_OTHER_CLI names the cli.js of another build to compare with.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "../src/simulator/model.ts";
import { CLI, scratch } from "../tests/support/processes.ts";
import { fabricate } from "./fabricate.ts";
import { inTurns, PEAK_MEMORY, report, s, timed } from "./measure.ts";

/** Every tenth run is the parent of the next nine, and has a password of its own that their errors repeat. */
export function plantSecrets(runs: Run[]) {
  runs.forEach((run, at) => {
    const parent = runs[at - (at % 10)] as Run;
    const password = `Pw9-${parent.id.slice(0, 13)}`;
    if (run === parent) run.parameters = { ...run.parameters, dbPassword: password };
    else run.parent = { id: parent.id, pipeline: parent.pipeline };
    for (const activity of run.activities)
      if (activity.failure)
        activity.failure = { ...activity.failure, message: `${activity.failure.message} ${password}` };
  });
}

export async function masking() {
  for (const [what, change] of [
    ["no secrets", undefined],
    ["a secret in every tree", plantSecrets],
  ] as const) {
    const lake = scratch();
    await fabricate(lake, { days: 60, runsPerDay: 1000, activitiesPerRun: 5, change });
    const rebuild = (cli: string) => () => {
      rmSync(join(lake, "tables"), { recursive: true, force: true });
      return timed(process.execPath, [PEAK_MEMORY, cli, "rebuild", "--lake", lake]);
    };
    const [ours, other] = await inTurns(3, rebuild(CLI), rebuild(process.env.BENCH_OTHER_CLI ?? CLI));
    const ratio = ours.seconds / other.seconds;
    const compared = process.env.BENCH_OTHER_CLI && `, ${ratio.toFixed(2)} times the other build's ${s(other.seconds)}`;
    report(
      `rebuild of 60,000 runs, ${what}`,
      `${s(ours.seconds)} in ${ours.peakMb} MB${compared ?? ""}`,
      compared ? ratio <= 1.1 : undefined,
    );
  }
}
