import { join } from "node:path";
import { folderLake } from "../src/lake/folder.ts";
import type { Run } from "../src/simulator/model.ts";
import { scratch } from "../tests/support/processes.ts";
import { fabricate } from "./fabricate.ts";
import { inTurns, medianOf, report, SCALE, s, timed, timedCli, timedFloor } from "./measure.ts";

/** Every run has an address at the same domain, as a customer list would. */
function addAddresses(runs: Run[], wanted: string[]) {
  for (const [index, run] of runs.entries())
    run.parameters = { ...run.parameters, to: `user${index}.name@example.com` };
  for (const [index, text] of wanted.entries()) Object.assign(runs[index]?.parameters ?? {}, { cc: text });
}

/** `find` against grep on the same raw files, with a long text, a short one, one that is not ASCII and one of only digits. */
export async function finding() {
  const texts = ["customer.1042@example.com", "Kvitfjell", "Blåbær Økonomi", "4791234567"];
  const peaks: number[] = [];
  for (const days of [12, 120].map((full) => Math.ceil(full * SCALE))) {
    const lake = scratch();
    let day = 0;
    const change = (runs: Run[]) => addAddresses(runs, day++ % 40 === 0 ? [texts.join(" ")] : []);
    await fabricate(lake, { days, runsPerDay: 1000, activitiesPerRun: 5, change });
    const gigabytes = (await folderLake(lake).archive.list("raw")).reduce((sum, { size }) => sum + size, 0) / 1e9;
    const floor = await medianOf(3, () => timedFloor(join(lake, "archive"), "read"));
    report(`only reading ${gigabytes.toFixed(2)} GB, in Node on all cores`, s(floor.seconds));
    for (const text of texts) {
      const grep = (LC_ALL = "C") => timed("grep", ["-rFi", text, join(lake, "archive")], { env: { LC_ALL } });
      const inUtf8 = await medianOf(3, () => grep("C.UTF-8"));
      const [ours, baseline] = await inTurns(3, () => timedCli(lake, "find", text, "--lake", ".", "--json"), grep);
      if (ours.json.length !== Math.ceil(days / 40)) throw new Error(`find gave ${ours.json.length} records.`);
      peaks.push(ours.peakMb);
      const figures = `${s(ours.seconds)} (${s(ours.cpuSeconds)} of processor time) in ${ours.peakMb} MB; grep -rFi ${s(baseline.seconds)} in the C locale, ${s(inUtf8.seconds)} in UTF-8`;
      report(
        `find of ${text.length} characters in ${gigabytes.toFixed(2)} GB`,
        figures,
        gigabytes >= 1 ? ours.seconds <= Math.min(baseline.seconds, inUtf8.seconds) : undefined,
      );
    }
  }
  const [small = 0, large = 0] = [peaks[0], peaks[texts.length]];
  report("memory with ten times the archive", `${(large / small).toFixed(2)} times`, large < small * 1.5);
}
