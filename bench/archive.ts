import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Archive } from "../src/archive/archive.ts";
import { encodeCommit, type FileEntry } from "../src/archive/commit.ts";
import { commitPath } from "../src/archive/paths.ts";
import { systemClock } from "../src/base/clock.ts";
import { sha256 } from "../src/base/hash.ts";
import { digits } from "../src/base/words.ts";
import { folderLake } from "../src/lake/folder.ts";
import { CLI, project, scratch } from "../tests/support/processes.ts";
import { fabricate } from "./fabricate.ts";
import { inTurns, median, medianOf, report, SCALE, s, timed, timedCli, timedFloor, withSimulator } from "./measure.ts";

/** The same runs in few large files, as catching up leaves them, and in the many small ones of frequent polls. */
export async function verifying() {
  for (const runsPerPoll of [undefined, 10]) {
    const lake = scratch();
    await fabricate(lake, { days: Math.ceil(120 * SCALE), runsPerDay: 1000, activitiesPerRun: 5, runsPerPoll });
    const archive = new Archive(folderLake(lake).archive, systemClock);
    const files: FileEntry[] = [];
    for (const sequence of await archive.sequences("big"))
      files.push(...(await archive.commitAt("big", sequence)).commit.files);
    writeFileSync(join(lake, "sums"), files.map((file) => `${file.sha256}  ${file.path}\n`).join(""));
    const baseline = await medianOf(3, () =>
      timed("sha256sum", ["--check", "--quiet", "../sums"], { cwd: join(lake, "archive") }),
    );
    const [ours, floor] = await inTurns(
      3,
      () => timedCli(lake, "verify", "--lake", "."),
      () => timedFloor(join(lake, "archive"), "hash"),
    );
    const gigabytes = files.reduce((sum, { size }) => sum + size, 0) / 1e9;
    const ratio = baseline.seconds / ours.seconds;
    report(
      `verify of ${gigabytes.toFixed(2)} GB in ${digits(files.length)} files`,
      `${s(ours.seconds)} in ${ours.peakMb} MB, ${ratio.toFixed(1)} times as fast as sha256sum -c (${s(baseline.seconds)}); only hashing on all cores ${s(floor.seconds)}`,
      gigabytes >= 1 ? ratio >= 6 || ours.seconds <= floor.seconds : undefined,
    );
  }
}

/** A ledger of hourly commits, made by repeating a real one. */
export function longLedger() {
  return withSimulator({}, async ({ simulator, sources }) => {
    simulator.addFactory({ type: "adf", name: "f" });
    const folders = [24, 87_660].map((commits) => ({
      commits,
      folder: project({ sources: sources(600_000) }),
      syncs: [] as number[],
    }));
    for (const { commits, folder } of folders) {
      await timedCli(folder, "sync");
      const fileOf = (sequence: number) => join(folder, "lake/archive", commitPath("f", sequence));
      let bytes: Buffer = readFileSync(fileOf(1));
      const commit = JSON.parse(String(bytes));
      for (let sequence = 2; sequence <= commits; sequence++) {
        bytes = encodeCommit({ ...commit, sequence, previous: sha256(bytes), files: [] });
        mkdirSync(dirname(fileOf(sequence)), { recursive: true });
        writeFileSync(fileOf(sequence), bytes);
      }
      await timedCli(folder, "sync");
    }
    for (let run = 0; run < 9; run++)
      for (const { folder, syncs } of folders) syncs.push((await timedCli(folder, "sync")).seconds);
    const [day, decade] = folders.map(({ syncs }) => median(syncs)) as [number, number];
    report("sync with nothing new", `${s(decade)} on ten years of ledger, ${s(day)} on one day's`, decade < day * 1.15);

    const cwd = folders[1]?.folder as string;
    const bare = (...args: string[]) =>
      medianOf(9, () => timed(process.execPath, args, { cwd, env: { NODE_OPTIONS: "" } }));
    const node = (await bare("-e", "0")).seconds;
    for (const [command, limit] of [
      ["--help", 0.1],
      ["status", 0.3],
    ] as const) {
      const more = (await bare(CLI, command)).seconds - node;
      report(command, `${Math.round(more * 1000)} ms more than node -e 0`, more < limit);
    }
    const verified = await timedCli(cwd, "verify");
    report("verify of 87,660 commits", `${s(verified.seconds)} in ${verified.peakMb} MB`);
  });
}
