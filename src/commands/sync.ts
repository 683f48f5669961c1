import { setTimeout } from "node:timers/promises";
import { chooseSources } from "../archive/sources.ts";
import { Deadline } from "../base/deadline.ts";
import { RunledgerError } from "../base/errors.ts";
import { SECOND } from "../base/time.ts";
import type { Context } from "../config/context.ts";
import { discoverSources } from "../config/discovery/discover.ts";
import { type LabelFilter, selectSources } from "../config/labels.ts";
import { landingFolders } from "../intake/landing.ts";
import type { Notified, OpenTables } from "../notify/notifier.ts";
import { recentSlice } from "../notify/recent.ts";
import { markRemovedTargets } from "../notify/removed-targets.ts";
import type { Source } from "../services/connect.ts";
import { connectSources } from "../services/connect.ts";
import { PublishedTables } from "../tables/published-tables.ts";
import { type Collected, collectWithLandings } from "./collect.ts";
import { type Published, publishAll } from "./publish.ts";

/** During a long first sync, the tables fill this often. */
const PUBLISH_EVERY_MS = 25 * SECOND;

export interface SyncOptions {
  /** The names to sync. All by default. */
  only?: string[];
  labels?: LabelFilter;
  /** The connected sources. Those in the configuration by default. */
  sources?: Source[];
  reconcileDays?: number;
  abortSignal?: AbortSignal;
}

export interface SyncResult {
  collected: Collected[];
  published: Published[];
  /** How each target of "notify" fared. */
  notified: Notified[];
}

/** Collects until every source has caught up with now, publishes, and notifies. */
export async function sync(context: Context, options: SyncOptions = {}): Promise<SyncResult> {
  const deadline = new Deadline(context.clock, undefined, options.abortSignal);
  const startedAt = context.clock.now();
  // This fails at once, and once, when the lake cannot be reached.
  const [landing] = await Promise.all([
    options.reconcileDays ? [] : landingFolders(context),
    context.archive.sources(),
  ]);
  const searched = await discoverSources(context, deadline);
  const all = options.sources ?? connectSources(context);
  if (all.length + landing.length === 0) {
    if (searched.some(({ exitCode }) => exitCode)) return { collected: searched, published: [], notified: [] };
    throw new RunledgerError("CONFIG", "There are no sources to collect.", {
      hint: context.config.discover
        ? '"discover" found none that is not excluded. Azure lists only what the caller has a role on.'
        : 'List them under "sources" in runledger.json ("runledger sync --help" has an example), or try "runledger demo".',
    });
  }
  const known = [...new Set([...all.map(({ name }) => name), ...landing.map(({ source }) => source)])];
  const only = await selectSources(context, { sources: options.only, labels: options.labels }, () => known);
  const names = chooseSources(known, only);

  const collecting = new AbortController();
  const filling = fillTablesUntil(collecting.signal, context, names, deadline);
  const sources = all.filter(({ name }) => names.includes(name));
  const folders = landing.filter(({ source }) => names.includes(source));
  const { reconcileDays } = options;
  const collected = await collectWithLandings(context, sources, folders, {
    deadline,
    interactive: true,
    reconcileDays,
  });
  collecting.abort();
  await filling;
  const archived = await context.archive.sources();
  const published = await publishAll(context, only ? names.filter((name) => archived.includes(name)) : archived, {
    deadline,
  });
  const withRuns = [
    ...sources.map(({ name }) => name),
    ...folders.flatMap(({ dataset, source }) => (dataset === "runs" ? source : [])),
  ];
  // A source can have two outcomes, of its poll and of its folder.
  const polls = [...new Set(withRuns)].flatMap((name) => collected.find(({ source }) => source === name) ?? []);
  return {
    collected: [...collected, ...searched.filter(({ exitCode, warnings }) => exitCode || warnings?.length)],
    published,
    notified: await notify(context, polls, published, startedAt, deadline),
  };
}

async function notify(
  context: Context,
  polls: Collected[],
  published: Published[],
  startedAt: number,
  deadline: Deadline,
): Promise<Notified[]> {
  await markRemovedTargets(
    context,
    polls.map(({ source }) => source),
    startedAt,
  );
  if (context.config.notify.length === 0) return [];
  const { Notifier } = await import("../notify/notifier.ts");
  const openTables: OpenTables = async (source) =>
    deadline.passed || published.some((each) => each.source === source && !each.finished)
      ? undefined
      : PublishedTables.open(context, recentSlice(source, context.clock.now()));
  // A folder in landing/ can add to the ledger after the poll, so the poll's last commit does not tell what is new.
  const unnumbered = polls.map((poll) => ({ ...poll, sequence: undefined }));
  return new Notifier(context, startedAt, deadline.abortSignal).notify(unnumbered, openTables);
}

/** Ignores failures: the publish at the end of the sync runs into them again, and reports them. */
async function fillTablesUntil(
  signal: AbortSignal,
  context: Context,
  names: string[],
  deadline: Deadline,
): Promise<void> {
  while (await setTimeout(PUBLISH_EVERY_MS, true, { signal }).catch(() => false)) {
    await publishAll({ ...context, onProgress: undefined }, names, { deadline });
  }
}
