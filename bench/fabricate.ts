// Writes large archives directly, in the form that the collector gives them, without the hours of polling.
import { Archive } from "../src/archive/archive.ts";
import { RawFileBatcher } from "../src/archive/raw-file.ts";
import { DAY, dayOf, floorTo, iso } from "../src/base/time.ts";
import { folderLake } from "../src/lake/folder.ts";
import type { Lake } from "../src/lake/store.ts";
import { USUAL } from "../src/simulator/behaviour.ts";
import { steadyLoad } from "../src/simulator/estate.ts";
import type { Change, Run } from "../src/simulator/model.ts";
import { activityRecord, runRecord, serialize } from "../src/simulator/records.ts";
import { TestClock } from "../tests/support/world.ts";
import { SEED } from "./measure.ts";

interface Size {
  from?: number;
  days: number;
  runsPerDay: number;
  activitiesPerRun: number;
  source?: string;
  /** Makes a commit of every so many runs, as frequent polls do. */
  runsPerPoll?: number;
  /** Changes each day's runs before they are written. */
  change?(runs: Run[]): void;
}

/** Adds one commit a day to a source. By default the last day is yesterday. */
export async function fabricate(
  lake: string | Lake,
  {
    days,
    from = floorTo(DAY, Date.now()) - days * DAY,
    runsPerDay,
    activitiesPerRun,
    source = "big",
    runsPerPoll,
    change,
  }: Size,
) {
  const clock = new TestClock();
  const archive = new Archive((typeof lake === "string" ? folderLake(lake) : lake).archive, clock);
  const resourceId = `/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/data/providers/Microsoft.DataFactory/factories/${source}`;
  const view = { now: Number.POSITIVE_INFINITY, resourceId, isSynapse: false, behaviour: USUAL };
  let head = await archive.head(source);
  const since = head?.commit.coverage[0]?.from ?? iso(from);
  let someRun = "";
  for (let day = from; day < from + days * DAY; day += DAY) {
    clock.time = day + DAY;
    const { runs } = steadyLoad({ seed: SEED, from: day, to: day + DAY - 600_000, runs: runsPerDay, activitiesPerRun });
    // The random numbers repeat after 2^32 steps, so two busy days could otherwise share thousands of ids.
    for (const run of runs) run.id = run.id.slice(0, -4) + (day / DAY).toString(16);
    for (let index = 50; index < runs.length; index += 100)
      Object.assign(runs[index] ?? {}, { groupId: runs[index - 1]?.id });
    change?.(runs);
    let files = new RawFileBatcher();
    const commit = async () => {
      const coverage = [{ from: since, to: iso(day + DAY), state: "covered" as const }];
      head = await archive.commit(head, {
        source,
        origin: { type: "adf", id: resourceId.toLowerCase() },
        action: "poll",
        files: files.take(),
        coverage,
      });
      files = new RawFileBatcher();
    };
    const add = (kind: string, path: string, value: object[]) => {
      const request = { method: "POST", url: `https://management.azure.com${resourceId}/${path}` };
      files.add(
        kind,
        dayOf(day),
        { request, status: 200, receivedAt: iso(clock.time), requestId: null, body: serialize({ value }, false) },
        value.length,
      );
    };
    for (let first = 0; first < runs.length; first += runsPerPoll ?? 100) {
      const page = runs.slice(first, first + (runsPerPoll ?? 100));
      add(
        "pipeline_runs",
        "queryPipelineRuns",
        page.map((run) => runRecord(run, run.changes.at(-1) as Change, view)),
      );
      for (const run of activitiesPerRun > 0 ? page : []) {
        add(
          "activity_runs",
          `pipelineruns/${run.id}/queryActivityruns`,
          run.activities.map((activity) => activityRecord(run, activity, activity.id, view)),
        );
      }
      if (runsPerPoll || files.size > 16e6) await commit();
    }
    await commit();
    if (day <= from + (days * DAY) / 2) someRun = runs[0]?.id ?? "";
  }
  return { someRun };
}
