import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DAY, floorTo } from "../src/base/time.ts";
import { shippedQueries } from "../src/sql/catalog.ts";
import { CLI, scratch } from "../tests/support/processes.ts";
import { fabricate } from "./fabricate.ts";
import { onEachLake, type SharedLake } from "./lakes.ts";
import { inTurns, medianOf, RUNS, report, s, timed, timedCli, timedTimer } from "./measure.ts";
import { PLAIN_FILTERED_RUNS, PLAIN_RUNS, PLAIN_VIEWS, plainCopyOf, plainShow } from "./plain-answers.ts";

/** Power BI's views are timed by "powerbi". The others here have no rows in these lakes, and benchmarks of their own. */
const NOT_TIMED = /^(report_|day_numbers|web_|php_|windows_|log_|rejected_|activity_log|definition_|table_)/;

/** A hash of every cell makes the engine work out all of the rows. */
const whole = (rows: string) => `select max(hash(*columns(*))) from ${rows}`;

async function views(lake: SharedLake) {
  const { folder, size, runId } = lake;
  const plain = await plainCopyOf(lake);
  const time = async (what: string, args: string[], limit: number, baseline?: string) => {
    const command = () => timedCli(folder, ...args);
    const [{ seconds }, other] = baseline
      ? await inTurns(RUNS, command, () => plain(baseline))
      : [await medianOf(RUNS, command)];
    const ratio = other && `, ${(seconds / other.seconds).toFixed(1)} times plain DuckDB's ${s(other.seconds)}`;
    report(`${what}, ${size}`, s(seconds) + (ratio ?? ""), seconds < limit);
  };
  await time("runs", ["runs"], 0.5, PLAIN_RUNS);
  const filtered = ["runs", "--status", "Failed", "--pipeline", "load_7", "--latest"];
  await time("runs, filtered", filtered, 0.5, PLAIN_FILTERED_RUNS);
  await time("show", ["show", runId], 0.5, plainShow(runId));
  await time("explain", ["explain", runId], 1);
  for (const { name } of shippedQueries("views").filter((view) => !NOT_TIMED.test(view.name))) {
    // The views that are the large tables themselves are listed.
    const sql = /^(pipeline_runs|activity_(runs|facts))$/.test(name) ? name : whole(name);
    await time(name, ["query", sql], 2, PLAIN_VIEWS[name] && whole(`(${PLAIN_VIEWS[name]})`));
  }
}

export const smallViews = () => onEachLake(0.01, views);
export const largeViews = () => onEachLake(1, views);

function sizeOf(folder: string) {
  try {
    return readdirSync(folder, { recursive: true, encoding: "utf8" }).reduce(
      (sum, path) => sum + (statSync(join(folder, path), { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
  } catch {
    return 0;
  }
}

/** The publish that takes in a whole day of a busy source, on top of days that are already published. */
export async function busyPublish() {
  const [folder, temporary] = [scratch(), scratch()];
  const from = floorTo(DAY, Date.now()) - 3 * DAY;
  const day = { runsPerDay: 50_000, activitiesPerRun: 5 };
  await fabricate(join(folder, "lake"), { ...day, from, days: 2 });
  await timed(process.execPath, [CLI, "rebuild"], { cwd: folder });
  await fabricate(join(folder, "lake"), { ...day, from: from + 2 * DAY, days: 1 });
  let disk = 0;
  const watch = setInterval(() => {
    disk = Math.max(disk, sizeOf(temporary));
  }, 50);
  const { seconds, peakMb } = await timedTimer("publish", { lake: join(folder, "lake") }, { TMPDIR: temporary });
  clearInterval(watch);
  const diskMb = Math.round(disk / 1e6);
  report(
    "the timer's publish of 50,000 runs and 250,000 activities",
    `${s(seconds)}, ${peakMb} MB of memory, ${diskMb} MB of temporary disk`,
    seconds < 60 && peakMb < 1000 && diskMb < 400,
  );
}
