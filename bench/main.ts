// npm run bench -- [NAME…]. docs/performance.md has the current figures.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import * as archive from "./archive.ts";
import { onAzurite } from "./azurite.ts";
import * as beingTold from "./being-told.ts";
import * as collecting from "./collecting.ts";
import * as commands from "./commands.ts";
import { busyTriggers, definitionViews } from "./definitions.ts";
import { explainLoop } from "./explaining.ts";
import { finding } from "./finding.ts";
import { functionApp } from "./function-app.ts";
import * as hardship from "./hardship.ts";
import * as history from "./history.ts";
import { tableLoads } from "./loads.ts";
import * as logs from "./logs.ts";
import { masking } from "./masking.ts";
import { SEED, s } from "./measure.ts";
import { hugeRun, largeMonitor, smallMonitor } from "./monitor.ts";
import * as otherWays from "./other-ways.ts";
import { callers } from "./people.ts";
import * as querying from "./querying.ts";
import { readersDuringRebuilds } from "./readers.ts";
import * as rebuilding from "./rebuilding.ts";
import * as scalingOut from "./scaling-out.ts";
import { smallLogs } from "./small-logs.ts";

const BENCHMARKS: Record<string, () => Promise<void>> = {
  ...collecting,
  ...hardship,
  ...archive,
  ...querying,
  ...rebuilding,
  ...commands,
  ...beingTold,
  ...logs,
  ...otherWays,
  ...history,
  finding,
  smallLogs,
  functionApp,
  ...scalingOut,
  smallMonitor,
  largeMonitor,
  hugeRun,
  callers,
  tableLoads,
  explainLoop,
  definitionViews,
  busyTriggers,
  masking,
  readersDuringRebuilds,
  onAzurite,
};

const names = process.argv.slice(2);
const unknown = names.find((name) => !(name in BENCHMARKS));
if (unknown) throw new Error(`There is no benchmark "${unknown}". They are: ${Object.keys(BENCHMARKS).join(", ")}.`);
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, seed ${SEED}`);
const newFolder = () => mkdtempSync(join(tmpdir(), "runledger-bench-"));
const remove = (folder: string) => rmSync(folder, { recursive: true, force: true });
// BENCH_LAKES names a folder in which the shared lakes are kept from one run to the next.
const lakes = newFolder();
process.env.BENCH_LAKES ??= lakes;
process.once("exit", () => remove(lakes));
for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
  const [folder, began] = [newFolder(), performance.now()];
  Object.assign(process.env, { RUNLEDGER_TEST_FOLDER: folder, XDG_CACHE_HOME: folder });
  console.log(`\n${name}`);
  await BENCHMARKS[name]?.().finally(() => remove(folder));
  console.log(`      (${name} took ${s((performance.now() - began) / 1000)})`);
}
