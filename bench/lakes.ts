// Two lakes of a million runs, of opposite character. Each is made once, and shared by the benchmarks that read it.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../src/base/hash.ts";
import { digits } from "../src/base/words.ts";
import type { Run } from "../src/simulator/model.ts";
import { scratch } from "../tests/support/processes.ts";
import { fabricate } from "./fabricate.ts";
import { report, SCALE, s, timed, timedCli } from "./measure.ts";

export const CONFIG = {
  sources: [{ name: "big", type: "synapse", endpoint: "http://127.0.0.1:1", labels: { team: "data" } }],
  expectations: [1, 2, 3].map((index) => ({
    source: "big",
    pipeline: `load_${index}`,
    schedule: "0 * * * *",
    timezone: "Europe/Oslo",
    deadline: "1h",
  })),
};

/** One run has it on every tenth day, so that there is something to erase. */
export const ADDRESS = "customer@example.com";

/** 2,000 pipelines, and parameters that no two runs share. */
export function vary(runs: Run[]) {
  for (const run of runs) {
    const hash = sha256(run.id);
    run.pipeline = `load_${Number.parseInt(hash.slice(0, 6), 16) % 2000}`;
    run.parameters = { ...run.parameters, file: `in/${hash.slice(6, 20)}/${hash.slice(20, 44)}.csv` };
  }
}

const SHAPES = {
  /** Three years of 50 pipelines whose runs are much alike, in many small files. */
  long: { days: 1095, runsPerDay: 914, activitiesPerRun: 5, isVaried: false },
  /** Twenty days in a few large files. Every run is recent, so no query can skip any. */
  busy: { days: 20, runsPerDay: 50_000, activitiesPerRun: 1, isVaried: true },
};

export type Shape = keyof typeof SHAPES;

export interface SharedLake {
  /** It has runledger.json and lake/. Do not change the lake: `copyOf` gives one that may be changed. */
  folder: string;
  /** In words. */
  size: string;
  shape: (typeof SHAPES)[Shape];
  /** A run in the middle of the history. */
  runId: string;
}

/** Measures on each lake, or on the one that BENCH_SHAPE names. Targets are for the full size only. */
export async function onEachLake(scale: number, measure: (lake: SharedLake) => Promise<void>) {
  for (const name of (process.env.BENCH_SHAPE?.split(",") ?? Object.keys(SHAPES)) as Shape[])
    await measure(await sharedLake(name, scale * SCALE));
}

async function sharedLake(name: Shape, scale: number): Promise<SharedLake> {
  const shape = { ...SHAPES[name], runsPerDay: Math.ceil(SHAPES[name].runsPerDay * scale) };
  const size = `${digits(shape.days * shape.runsPerDay)} runs in ${digits(shape.days)} days`;
  const folder = join(process.env.BENCH_LAKES ?? scratch(), `${name}-${shape.runsPerDay}`);
  if (!existsSync(join(folder, "lake"))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "runledger.json"), JSON.stringify(CONFIG));
    let day = 0;
    const change = (runs: Run[]) => {
      if (shape.isVaried) vary(runs);
      if (day++ % 10 === 0) Object.assign(runs[0]?.parameters ?? {}, { owner: ADDRESS });
    };
    await fabricate(join(folder, "lake"), { ...shape, change });
    const { seconds, peakMb } = await timedCli(folder, "rebuild");
    report(`rebuild, ${size}`, `${s(seconds)} in ${peakMb} MB`);
  }
  const [run] = (await timedCli(folder, "runs", "--to", `${shape.days >> 1}d`, "--limit", "1", "--json")).json;
  return { folder, size, shape, runId: run.run_id };
}

/** It is made of hard links, which is safe because runledger replaces files and never writes into one. */
export async function copyOf({ folder }: SharedLake) {
  const copy = scratch();
  await timed("cp", ["-al", `${folder}/.`, copy]);
  return copy;
}
