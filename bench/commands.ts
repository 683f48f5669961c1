// The commands that have no benchmark of their own, every built-in question, and the library.
import { join } from "node:path";
import { packagePath } from "../src/base/package-file.ts";
import { DAY, HOUR } from "../src/base/time.ts";
import { steadyLoad } from "../src/simulator/estate.ts";
import { shippedQueries } from "../src/sql/catalog.ts";
import { project, scratch } from "../tests/support/processes.ts";
import { ADDRESS, copyOf, onEachLake, type SharedLake } from "./lakes.ts";
import { inTurns, PEAK_MEMORY, RUNS, report, SEED, s, timed, timedCli, withSimulator } from "./measure.ts";

/** One run of a command. @param limit is in seconds. */
async function timeCommand(folder: string, size: string, args: string[], limit?: number) {
  const { seconds, cpuSeconds, peakMb } = await timedCli(folder, ...args);
  const figures = `${s(seconds)}, ${s(cpuSeconds)} of CPU, ${peakMb} MB`;
  report(`${args.join(" ")}, ${size}`, figures, limit === undefined ? undefined : seconds < limit);
}

/** A method of the library beside the command that does the same. */
async function timeMethod(folderOf: () => string, size: string, args: string[], options: Record<string, string> = {}) {
  const program = [PEAK_MEMORY, packagePath("bench/library-call.mjs"), JSON.stringify([...args, options])];
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const [library, command] = await inTurns(
    RUNS,
    () => timed(process.execPath, program, { cwd: folderOf() }),
    () => timedCli(folderOf(), ...args, ...flags, "--json"),
  );
  report(
    `the library's ${args.join(" ")}, ${size}`,
    `${s(library.seconds)}, ${library.peakMb} MB (the command: ${s(command.seconds)}, ${command.peakMb} MB)`,
    library.seconds < command.seconds * 1.2 + 0.1,
  );
}

async function commands(lake: SharedLake) {
  const { size, shape, runId } = lake;
  const folder = await copyOf(lake);
  const time = (limit: number | undefined, ...args: string[]) => timeCommand(folder, size, args, limit);
  for (const { name } of shippedQueries("questions")) await time(2, "query", name);
  for (const args of [["status"], ["receipt"], ["show", runId, "--raw"], ["sql", "print"], ["templates", "templates"]])
    await time(1, ...args);
  for (const args of [["query", "what-failed"], ["query", "from pipeline_runs limit 10000"], ["verify"]])
    await timeMethod(() => folder, size, args);
  await time(undefined, "export", "last-day", "--from", "2d");
  await time(undefined, "powerbi", "report");
  await time(undefined, "prune", "--older-than", `${Math.ceil(shape.days * 0.9)}d`);
  await time(undefined, "erase", ADDRESS, "--reason", "case 1");
}

export const smallCommands = () => onEachLake(0.01, commands);
export const largeCommands = () => onEachLake(1, commands);

/** These decode the whole history, as a rebuild does, so they get a tenth of it. */
export const wholeHistoryCommands = () =>
  onEachLake(0.1, async (lake) => {
    const [folder, age] = [await copyOf(lake), `${Math.ceil(lake.shape.days * 0.9)}d`];
    await timeCommand(folder, lake.size, ["export", "one-pipeline", "--pipeline", "load_7", "--no-raw"]);
    await timeCommand(folder, lake.size, ["erase", ADDRESS, "--reason", "case 1", "--yes"]);
    await timeCommand(folder, lake.size, ["prune", "--older-than", age, "--yes"]);
  });

/** What talks to a factory. Its budget is lifted, so that runledger's own work is timed. */
export function sourceCommands() {
  return withSimulator({}, async ({ simulator, sources }) => {
    const [runs, size] = [1000, "1,000 runs"];
    const load = steadyLoad({ seed: SEED, from: Date.now() - 3 * DAY, to: Date.now() - HOUR, runs });
    simulator.addFactory({ type: "adf", name: "f" }).add(load);
    const newProject = () => project({ sources: sources(600_000) });
    await timeMethod(newProject, size, ["sync"]);
    const folder = newProject();
    for (const command of ["sync", "reconcile", "doctor"]) await timeCommand(folder, size, [command]);
    const demo = scratch();
    await timeCommand(demo, "its own runs", ["demo", "--no-serve"]);
    const logs = join(demo, "demo-lake/landing/logs");
    await timeMethod(() => project({}), "the demo's logs", ["import", logs], { source: "logs" });
  });
}
