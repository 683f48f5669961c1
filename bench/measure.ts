import { pathToFileURL } from "node:url";
import { packagePath } from "../src/base/package-file.ts";
import { serveSimulator } from "../src/simulator/server.ts";
import { Simulator, type SimulatorOptions } from "../src/simulator/simulator.ts";
import { CLI, start } from "../tests/support/processes.ts";
import { sourceConfig } from "../tests/support/world.ts";

/** New for each run, so that no input has been tuned to. BENCH_SEED repeats one. */
export const SEED = Number(process.env.BENCH_SEED ?? Date.now() % 1e6);

/** BENCH_SCALE=0.1 gives most benchmarks a tenth of their input. */
export const SCALE = Number(process.env.BENCH_SCALE ?? 1);

/** Of how many runs a median is taken. */
export const RUNS = Number(process.env.BENCH_RUNS ?? 3);

export const PEAK_MEMORY = `--import=${pathToFileURL(packagePath("bench/peak-memory.mjs"))}`;

/** Times a whole process, which must exit 0. */
export async function timed(command: string, args: string[], options: { cwd?: string; env?: object } = {}) {
  const began = performance.now();
  const result = await start(command, args, options).done;
  const seconds = (performance.now() - began) / 1000;
  if (result.code !== 0)
    throw new Error(`${args.join(" ")} exited ${result.code}: ${result.stderr}${result.stdout.slice(0, 500)}`);
  return Object.assign(result, {
    seconds,
    peakMb: peakMbOf(result.stderr),
    cpuSeconds: Number(/cpu-microseconds (\d+)/.exec(result.stderr)?.[1]) / 1e6,
  });
}

export function peakMbOf(stderr: string) {
  return Math.round(Number(/peak-kb (\d+)/.exec(stderr)?.[1]) / 1024);
}

export function timedCli(cwd: string, ...args: string[]) {
  return timed(process.execPath, [PEAK_MEMORY, CLI, ...args], { cwd });
}

/** A bare Node program that reads or hashes a folder's files on all cores. */
export function timedFloor(folder: string, work: "read" | "hash") {
  return timed(process.execPath, [PEAK_MEMORY, packagePath("bench/floor.mjs"), folder, work]);
}

/** One call of a timer in a new process, which must succeed. */
export async function timedTimer(name: string, config: object, env: object = {}) {
  const args = [PEAK_MEMORY, packagePath("tests/support/functions-host.mjs"), packagePath("."), name];
  const result = await timed(process.execPath, args, { env: { ...env, RUNLEDGER_CONFIG: JSON.stringify(config) } });
  const [{ error, logs }] = result.json.invocations;
  if (error) throw new Error([error, ...logs.map(({ message }) => message)].join("\n"));
  return result;
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** The run with the median time. */
export async function medianOf<T extends { seconds: number }>(runs: number, run: () => Promise<T>) {
  const results: T[] = [];
  for (let index = 0; index < runs; index++) results.push(await run());
  return results.sort((a, b) => a.seconds - b.seconds)[runs >> 1] as T;
}

/** The median run of each of two things. They take turns, so that a slow spell of the machine hits both. */
export async function inTurns<T extends { seconds: number }>(
  runs: number,
  first: () => Promise<T>,
  second: () => Promise<T>,
) {
  const pairs: T[][] = [];
  for (let index = 0; index < runs; index++) pairs.push([await first(), await second()]);
  const middle = (side: number) =>
    pairs.map((pair) => pair[side] as T).sort((a, b) => a.seconds - b.seconds)[runs >> 1] as T;
  return [middle(0), middle(1)] as const;
}

/** Prints one figure. A missed target fails the run. */
export function report(what: string, figures: string, met?: boolean) {
  if (met === false) process.exitCode = 1;
  console.log(`${met === undefined ? "      " : met ? "ok    " : "MISS  "}${what}: ${figures}`);
}

export const s = (seconds: number) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;

export interface LiveSimulator {
  simulator: Simulator;
  url: string;
  sources: (queriesPerMinute?: number) => object[];
}

export async function withSimulator<T>(
  options: SimulatorOptions & { latencyInMs?: number },
  work: (live: LiveSimulator) => Promise<T>,
) {
  const simulator = new Simulator(options);
  const server = await serveSimulator(simulator, options);
  const sources = (queriesPerMinute?: number) =>
    simulator.factories.map((factory) => sourceConfig(simulator, factory, server.url, queriesPerMinute));
  return work({ simulator, url: server.url, sources }).finally(() => server.close());
}

/** One statement on a plain DuckDB, as a whole process. */
export const duckdb = (cwd: string, sql: string) =>
  timed(process.execPath, [PEAK_MEMORY, packagePath("bench/duckdb-baseline.mjs"), sql], { cwd });
