// The jobs that add to the archive. All the sources that share a quota are polled by one job, so that one process
// keeps their budget. More instances could not poll them faster, since the quota is what limits them.
import type { Deadline } from "../../base/deadline.ts";
import { type Outcome, outcomeOf } from "../../base/outcome.ts";
import { HOUR, MINUTE } from "../../base/time.ts";
import { landingFolders } from "../../intake/landing.ts";
import { Notifier } from "../../notify/notifier.ts";
import { markRemovedTargets } from "../../notify/removed-targets.ts";
import { checkLake, checkSource } from "../../setup/doctor.ts";
import { collectAll, collectWithLandings } from "../collect.ts";
import type { App } from "./app.ts";
import { type Part, polledSources, type Work } from "./job.ts";
import { type Log, report, write } from "./log.ts";
import { notifyAsTheyEnd } from "./notifying.ts";

/** The collect timer's schedule in functions/index.ts. */
const TICK_IN_MS = 5 * MINUTE;
const RECONCILE_DAYS = 3;
const LANDING = "landing";

export const collect: Work = {
  divide: async (app) => [...quotasOf(app), { part: LANDING }],

  /** Ends half a minute before a tick, so that the tick's job need not wait. A job gets at least a minute. */
  limitInMs(waitedInMs) {
    const left = TICK_IN_MS - MINUTE / 2 - (waitedInMs % TICK_IN_MS);
    return left < MINUTE ? left + TICK_IN_MS : left;
  },

  async run(app, job, deadline, log, goOnWith) {
    const { context } = app;
    const notifier = context.config.notify.length > 0 ? new Notifier(context, job.queuedAt) : undefined;
    const due = (await notifier?.dueSources()) ?? [];
    const landing = job.part === LANDING ? [importLandings(app, deadline)] : [];
    const polls = polledSources(app, job).map((source) =>
      collectAll(context, [source], { deadline, interactive: false, mustRecord: due.includes(source.name) }),
    );
    if (notifier) {
      const withRuns = [...polls, ...landing.map(async (each) => (await each).ofRunsOnly)];
      goOnWith(notifyAsTheyEnd(context, notifier, withRuns, deadline, log));
    }
    const outcomes = [...(await Promise.all(polls)), ...(await Promise.all(landing)).map(({ all }) => all)].flat();
    report(log, "collect", outcomes);
    // Each tick has one such job.
    if (job.part === LANDING)
      await markRemovedTargets(
        context,
        outcomes.map(({ source }) => source),
        job.queuedAt,
      );
    await diagnose(app, outcomes, log);
  },
};

export const reconcile: Work = {
  divide: async (app) => quotasOf(app),

  async run(app, job, deadline, log) {
    const options = { deadline, interactive: false, reconcileDays: RECONCILE_DAYS };
    report(log, "reconcile", await collectAll(app.context, polledSources(app, job), options));
  },
};

function quotasOf({ sources }: App): Part[] {
  return [...new Set(sources.map(({ quota }) => quota))].map((part) => ({ part }));
}

/** `ofRunsOnly` has the sources whose runs come from landing/ alone, so that no other job announces them. */
async function importLandings(
  { context, sources }: App,
  deadline: Deadline,
): Promise<{ all: Outcome[]; ofRunsOnly: Outcome[] }> {
  const listed = await outcomeOf(LANDING, async () => ({
    finished: true,
    problems: [],
    folders: await landingFolders(context),
  }));
  if (!listed.folders) return { all: [listed], ofRunsOnly: [] };
  const isPolled = ({ source }: { source: string }): boolean => sources.some(({ name }) => name === source);
  // The folder of a polled source may have to wait for that poll, so it goes last.
  const folders = listed.folders.toSorted((a, b) => Number(isPolled(a)) - Number(isPolled(b)));
  const outcomes = await collectWithLandings(context, [], folders, { deadline, interactive: false });
  // Alerts go by the source's name. If a landing folder were logged under it, its success would hide a failed poll.
  const all = outcomes.map((outcome) =>
    isPolled(outcome) ? { ...outcome, source: `landing/runs/${outcome.source}` } : outcome,
  );
  const hasRuns = ({ source }: Outcome): boolean =>
    folders.some((each) => each.source === source && each.dataset === "runs");
  return { all, ofRunsOnly: all.filter(hasRuns) };
}

/** Runs doctor's checks on sources that fail, at most hourly, so that the log says what to fix. */
async function diagnose({ context, sources, diagnosedAt }: App, outcomes: Outcome[], log: Log): Promise<void> {
  const now = context.clock.now();
  const failed = outcomes.filter(({ exitCode }) => exitCode !== 0).map(({ source }) => source);
  const due = sources.filter(
    ({ name }) => failed.includes(name) && Math.abs(now - (diagnosedAt.get(name) ?? 0)) >= HOUR,
  );
  if (due.length === 0) return;
  for (const { name } of due) diagnosedAt.set(name, now);
  const checks = await Promise.all([
    checkLake(context, "APP_PRINCIPAL_ID"),
    ...due.map((source) => checkSource(context, source, "APP_PRINCIPAL_ID")),
  ]);
  for (const own of checks)
    write(
      log,
      "doctor",
      own.every(({ ok }) => ok),
      { source: own[0]?.subject, checks: own.map(({ subject: _, ...check }) => check) },
    );
}
