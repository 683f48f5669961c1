import { Archive } from "../archive/archive.ts";
import type { VerifyReport } from "../archive/verify.ts";
import type { Clock } from "../base/clock.ts";
import { Deadline } from "../base/deadline.ts";
import { RunledgerError } from "../base/errors.ts";
import type { OnProgress } from "../base/progress.ts";
import { DAY, floorTo } from "../base/time.ts";
import { type Context, openContext } from "../config/context.ts";
import { isUrl } from "../config/file.ts";
import { parseConfig } from "../config/load.ts";
import { addTallies } from "../datasets/polling.ts";
import { connectSources, type Source } from "../services/connect.ts";
import { addBadDeployment } from "../simulator/bad-deployment.ts";
import { estate } from "../simulator/estate.ts";
import { estateDefinitions } from "../simulator/estate-definitions.ts";
import { serveSimulator } from "../simulator/server.ts";
import { serverLogs } from "../simulator/server-logs.ts";
import { Simulator } from "../simulator/simulator.ts";
import { tableLoop, tableLoopDefinitions } from "../simulator/table-loop.ts";
import { type Collected, collectAll } from "./collect.ts";
import { type SyncResult, sync } from "./sync.ts";
import { verifyLake } from "./verify.ts";

const SEED = 1;
const LOG_SOURCE = "demo-servers";
/** The services keep no old definitions, so this source is also polled as of each of the last few days. */
const WATCHED = { source: "finance", days: 5 };
const SOURCES = [
  { name: "sales", type: "adf", team: "commerce" },
  { name: "finance", type: "adf", team: "finance" },
  { name: "warehouse", type: "synapse", team: "commerce" },
  { name: "lakehouse", type: "fabric", team: "plants" },
] as const;

const EXPECTATIONS = [
  { source: "sales", pipeline: "nightly_load", schedule: "0 2 * * *", deadline: "3h" },
  { source: "finance", pipeline: "close_ledger", schedule: "0 5 * * MON-SAT", deadline: "35m" },
];

const CUSTOM_FIELDS = { tables_to_load: { activity: "List tables", path: "$.output.count" } };

export interface DemoResult extends SyncResult {
  context: Context;
  verified: VerifyReport & { ok: boolean };
}

/** The whole job against the simulator. Run again on the same folder, it collects what has happened since. */
export async function demo(
  folder: string,
  options: { onProgress?: OnProgress; abortSignal?: AbortSignal },
): Promise<DemoResult> {
  if (isUrl(folder))
    throw new RunledgerError(
      "USAGE",
      "The demo's lake is a local folder: made-up runs could never be removed from a real archive.",
    );
  const base = await openContext({ ...parseConfig("{}", "the demo"), lake: folder }, options);
  const now = base.clock.now();
  const present = (await firstDemoTime(base)) ?? now;
  for (const [path, text] of Object.entries(serverLogs(SEED, present)))
    await base.lake.landing.create(`logs/${LOG_SOURCE}/${path}`, [Buffer.from(text)]);
  let daysAgo = 0;
  const clock: Clock = { now: () => base.clock.now() - daysAgo * DAY, sleep: (...wait) => base.clock.sleep(...wait) };
  const simulator = new Simulator({ clock });
  const server = await serveSimulator(simulator);
  try {
    const sources = SOURCES.map(({ name, type, team }) => {
      const period = { seed: SEED, from: now - 46 * DAY, to: now + DAY, present };
      const factory = simulator.addFactory({ type, name }).add(estate(name, period));
      factory.definitions.add(estateDefinitions(name, present));
      if (name === "sales") factory.add(tableLoop(period)).definitions.add(tableLoopDefinitions(present));
      if (name === WATCHED.source) {
        addBadDeployment(factory, period);
        factory.createdAt = floorTo(DAY, present) - 46 * DAY;
      }
      if (type === "adf") {
        simulator.activityLog.addManualRuns(factory, "operator@example.com");
        simulator.activityLog.addPublications(factory, "deployment@example.com");
      }
      return { ...simulator.sourceOf(factory, server.url), queriesPerMinute: 600_000, labels: { team } };
    });
    const context = {
      ...base,
      config: parseConfig(
        JSON.stringify({
          lake: folder,
          sources,
          expectations: EXPECTATIONS,
          customFields: CUSTOM_FIELDS,
          activityLog: true,
        }),
        "the demo",
      ),
    };
    const earlier = { ...context, clock, archive: new Archive(base.lake.archive, clock) };
    const isNew = (await base.archive.newestSequence(WATCHED.source)) === 0;
    const earlierPolls: Collected[] = [];
    for (daysAgo = isNew ? WATCHED.days : 0; daysAgo > 0; daysAgo--) {
      const watched = connect(earlier).filter(({ name }) => name === WATCHED.source);
      const deadline = new Deadline(clock, undefined, options.abortSignal);
      earlierPolls.push(...(await collectAll(earlier, watched, { deadline, interactive: false })));
    }
    const result = await sync(context, { sources: connect(context), abortSignal: options.abortSignal });
    for (const own of result.collected.filter(({ source }) => source === WATCHED.source))
      for (const { tally } of earlierPolls) own.tally = addTallies(own.tally ?? {}, tally ?? {});
    return { ...result, context, verified: await verifyLake(context, {}) };
  } finally {
    await server.close();
  }
}

/** The simulator's port differs from run to run, so the origins leave it out. */
function connect(context: Context): Source[] {
  return connectSources(context).map((source) => ({
    ...source,
    origin: { type: source.origin.type, id: `demo:${source.name}` },
  }));
}

/** When the demo first ran in this lake. @throws USAGE when the lake holds anything real. */
async function firstDemoTime({ archive, lake }: Context): Promise<number | undefined> {
  const firsts = await Promise.all(
    (await archive.sources()).map(async (source) => (await archive.ledgerFile(source, 1))?.commit),
  );
  const commits = firsts.flatMap((commit) => commit ?? []);
  const isOwn = (id: string): boolean => id.startsWith("demo:") || id === `logs:${LOG_SOURCE}`;
  const first = commits.find(({ source }) => source !== WATCHED.source);
  if (commits.every(({ origin }) => isOwn(origin.id))) return first && Date.parse(first.time);
  throw new RunledgerError("USAGE", `${lake.location} holds an archive that is not the demo's.`, {
    hint: "Give the demo a folder of its own with --lake.",
  });
}
