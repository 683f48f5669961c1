// A factory or workspace that is deleted and made again keeps its id but not its history. Its empty answers about
// the time before look just like those of an idle factory, so every poll first checks that it is still the same one.
// A Fabric workspace needs no such check, because a new one has a new id.
import type { Archive } from "../../../archive/archive.ts";
import type { Commit, StoredCommit } from "../../../archive/commit.ts";
import { readCoverage } from "../../../archive/coverage.ts";
import { commitBefore, latestTimeOf } from "../../../archive/period.ts";
import { type Span, subtract } from "../../../base/spans.ts";
import { DAY, iso } from "../../../base/time.ts";
import { ServiceError } from "../../../services/http/service-error.ts";
import type { RunReference, RunSummary, WindowedApi } from "../../../services/run-api.ts";
import { archivedRecords } from "./archived-records.ts";
import type { CollectorState } from "./collector-state.ts";
import { giveUp } from "./follow-run.ts";
import { rememberNewestRun } from "./newest-run.ts";
import { resumeOf } from "./resume.ts";
import type { Session } from "./session.ts";
import { isIncomplete } from "./task.ts";
import type { Identity } from "./timeline.ts";

const REASON = "the factory or workspace seems to have been deleted and made again";
/** A run this near the end of its retention may be gone already, as when a clock is a little slow. */
const EXPIRY_MARGIN = DAY;

/** A sign that the history has been lost. */
interface Suspicion {
  /** The last commit that was certainly made from the old history. */
  lastTrusted: Commit | undefined;
  /** A run that started before this time belongs to the old history. */
  oldHistoryBefore: number;
  /** The key of a run of the old history. */
  oldRun?: string;
  /** The new history began at this time or earlier. */
  newHistoryFrom: number;
}

/**
 * If the factory has been made again, marks the time that the archive had not covered by then as unconfirmed.
 * @returns a warning in that case.
 * @throws ServiceError when there is a sign of it, and the service cannot be asked more.
 */
export async function checkForRecreation(session: Session<WindowedApi>, archive: Archive): Promise<string | undefined> {
  const { state, api, deadline } = session;
  const createdAt = await api.createdAt(deadline);
  const { head } = state;
  const suspicion = head && resumeOf(head) ? await findSuspicion(session, archive, head, createdAt) : undefined;
  // An earlier factory with the same id may have had runs, so the first poll that is answered claims nothing from
  // before this one.
  const isFirst = !suspicion && state.timeline.listed.pipeline_runs.length === 0;
  const isYoung = isFirst && createdAt !== undefined && createdAt > state.timeline.since;
  if (isYoung && !(await showsOldRun(session, { oldHistoryBefore: createdAt }))) state.beginAt(createdAt);
  // A 404 can be a passing fault, and no document says that an update leaves createTime alone.
  const isRecreated = suspicion && !(await showsOldRun(session, suspicion));
  const warning = isRecreated ? await markHistoryLost(session, archive, suspicion) : undefined;
  state.updateIdentity({
    createdAt: createdAt ?? (isRecreated ? undefined : state.timeline.identity?.createdAt),
    wasNotFound: undefined,
    ...(isRecreated && { newestRun: null }),
  });
  return warning;
}

/** A move explains why the old id was not found. The other signs still count, since the move may be a new factory. */
export function noteMove(state: CollectorState): void {
  state.updateIdentity({ wasNotFound: undefined });
}

async function findSuspicion(
  session: Session<WindowedApi>,
  archive: Archive,
  head: StoredCommit,
  createdAt: number | undefined,
): Promise<Suspicion | undefined> {
  const { identity = {}, until } = session.state.timeline;
  if (createdAt !== undefined && createdAt !== identity.createdAt) {
    const lastTrusted = await lastPollBefore(archive, head, createdAt);
    // Where no createTime was recorded, the sign is that the archive was already polling before this factory existed.
    if (lastTrusted || identity.createdAt !== undefined)
      return { lastTrusted, oldHistoryBefore: createdAt, newHistoryFrom: createdAt };
  }
  if (createdAt !== undefined && !identity.wasNotFound) return undefined;
  const run = await newestKeptRun(session, archive, head);
  const isSuspect = run ? !(await canRead(session, run)) : identity.wasNotFound && createdAt === undefined;
  if (!isSuspect) return undefined;
  // With a slow clock, the last poll's time is earlier than runs that it archived.
  const oldHistoryBefore = Math.max(until, (run?.start ?? 0) + 1);
  return { lastTrusted: head.commit, oldHistoryBefore, oldRun: run?.key, newHistoryFrom: session.latestNow };
}

async function lastPollBefore(archive: Archive, head: StoredCommit, time: number): Promise<Commit | undefined> {
  const sequence = await commitBefore(archive, head.source, head.sequence, time, 0);
  const { commit } = await archive.commitAt(head.source, sequence);
  return commit.resume && latestTimeOf(commit) < time ? commit : undefined;
}

/** The newest archived run, if the service must still have it. */
async function newestKeptRun(session: Session, archive: Archive, head: StoredCommit): Promise<Identity["newestRun"]> {
  const { state } = session;
  if (state.timeline.identity?.newestRun === undefined) {
    state.updateIdentity({ newestRun: null });
    // The newest commit names no run, so look in the archive. A busy source has one in its last day.
    for (const lookBackInMs of [DAY, state.retentionInMs]) {
      const archived = await archivedRecords(archive, head, state.timeline.until - lookBackInMs);
      rememberNewestRun(state, archived.pipeline_runs.values());
      if (archived.pipeline_runs.size > 0) break;
    }
  }
  const run = state.timeline.identity?.newestRun;
  return run && run.start >= session.expiredBefore + EXPIRY_MARGIN ? run : undefined;
}

async function canRead({ api, deadline }: Session, run: RunReference): Promise<boolean> {
  try {
    for await (const _ of api.run(run, deadline));
    return true;
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    return false;
  }
}

/** Whether the service lists a run of the old history. It may have changed since, as an open run does. */
async function showsOldRun(
  session: Session<WindowedApi>,
  { oldHistoryBefore: time, oldRun }: Pick<Suspicion, "oldHistoryBefore" | "oldRun">,
): Promise<boolean> {
  const { expiredBefore, latestNow } = session;
  if ((await earliestRuns(session, { from: expiredBefore, to: time })).length > 0) return true;
  const changedSince = await earliestRuns(session, { from: Math.max(expiredBefore, time), to: latestNow });
  return changedSince.some(({ key, startedAt = time }) => key === oldRun || startedAt < time);
}

/** One page of the runs that last changed in a window. The service is asked for those that started first. */
async function earliestRuns({ api, deadline }: Session<WindowedApi>, window: Span): Promise<RunSummary[]> {
  if (window.to <= window.from) return [];
  for await (const { summaries } of api.list("pipeline_runs", window, deadline))
    if (summaries.length > 0) return summaries;
  return [];
}

async function markHistoryLost(session: Session, archive: Archive, suspicion: Suspicion): Promise<string | undefined> {
  const { state } = session;
  const { lastTrusted, newHistoryFrom } = suspicion;
  const before = lastTrusted && (await readCoverage(archive, lastTrusted));
  const settled = before ? [...before.covered, ...before.lost, ...before.unconfirmed] : [];
  const doubts = subtract([{ from: state.timeline.since, to: newHistoryFrom }], settled);
  for (const span of doubts) state.markUnconfirmed(span, REASON);
  // The new factory would answer that these runs have no activities.
  for (const task of state.tasks.values())
    if (isIncomplete(task) && task.at < newHistoryFrom) giveUp(session, task, REASON);
  return (
    doubts[0] &&
    "The factory or workspace seems to have been deleted and made again, and shows none of its earlier runs. " +
      `What was not archived from ${iso(doubts[0].from)} to ${iso(newHistoryFrom)} is now unconfirmed.`
  );
}
