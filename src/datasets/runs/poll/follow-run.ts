import { DAY, HOUR, MINUTE } from "../../../base/time.ts";
import { ServiceError } from "../../../services/http/service-error.ts";
import { readActivities } from "./activities.ts";
import { observe } from "./observe.ts";
import type { Session } from "./session.ts";
import { type Task, taskId } from "./task.ts";
import { minuteOf, SETTLING_LAG } from "./timeline.ts";

const LONGEST_BACK_OFF = 2 * HOUR;
/** How long after a run's end an activity that is not final is still expected to change. */
const OPEN_ACTIVITY_WAIT_IN_MS = DAY;
const REFUSALS_UNTIL_GONE = 3;
/** An ended run is not listed again, so its activities are asked for until they have been refused for this long. */
const REFUSED_ACTIVITIES_WAIT_IN_MS = DAY;

/** The task, due again after 0, 1, 3, 7 … minutes. Reading it before it is due leaves the schedule alone. */
export function postponed(task: Task, now: number): Task {
  if (task.due > now) return task;
  const checks = task.checks ?? 0;
  return { ...task, checks: checks + 1, due: now + Math.min(LONGEST_BACK_OFF, (2 ** checks - 1) * MINUTE) };
}

/** Ends a task that can never be completed, and says so in coverage. */
export function giveUp({ state }: Session, task: Task, reason: string): void {
  state.markUnconfirmed(minuteOf(task.at), reason, task.key);
  state.setTask(finished(task));
}

function finished({ kind, key, version, at, start, due }: Task): Task {
  return { kind, key, version, at, start, due, stage: "done" };
}

/** Does what one run still needs: its present state while it is open, and its activities. */
export async function followRun(session: Session, id: string): Promise<void> {
  const current = (): Task => session.state.tasks.get(id) as Task;
  try {
    if (current().stage === "open" && !session.fresh.has(id)) await refresh(session, current());
    if (current().stage === "open") await followOpenRun(session, current());
    else await followEndedRun(session, current());
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    if (noteFailure(session, current(), error)) throw error;
  }
}

/** Postpones the task, or gives it up. @returns whether the failure is still worth reporting. */
function noteFailure(session: Session, task: Task, error: ServiceError): boolean {
  const { now } = session;
  const [all = 0, refusedBefore = 0, firstRefusedAt = now] = task.failures ?? [];
  const refused = refusedBefore + Number(error.concernsOneRequest);
  const seemsGone = error.concernsOneRequest && refused >= REFUSALS_UNTIL_GONE && now > task.at + SETTLING_LAG;
  if (hasExpired(session, task, error)) giveUp(session, task, "it expired before it could be read");
  else if (seemsGone && (task.stage === "open" || now >= firstRefusedAt + REFUSED_ACTIVITIES_WAIT_IN_MS))
    giveUp(session, task, "the service no longer shows it");
  else {
    const failures = refused > 0 ? ([all + 1, refused, firstRefusedAt] as const) : ([all + 1, 0] as const);
    session.state.setTask({ ...postponed(task, now), failures });
    return !seemsGone;
  }
  return false;
}

function hasExpired({ expiredBefore, retainedFrom }: Session, task: Task, error: ServiceError): boolean {
  if (!error.concernsOneRequest) return task.at < expiredBefore;
  // For an open run, a refusal and one clock are enough: if it is still there, it will be listed when it changes.
  const edge = task.stage === "open" ? retainedFrom : expiredBefore;
  // The service may forget a run by its start, however lately it changed.
  return Math.min(task.start, task.at) < edge;
}

async function refresh(session: Session, task: Task): Promise<void> {
  const { api, deadline } = session;
  for await (const page of api.run(task, deadline)) {
    const shown = page.summaries.find(({ key }) => taskId({ kind: task.kind, key }) === taskId(task));
    if (!shown) throw new ServiceError("not-found", "Could not read a run: the service answered with another.");
    const at = Math.min(shown.selectedAt ?? task.at, session.latestNow);
    await observe(session, "pipeline_runs", { from: at, to: at }, page);
  }
}

async function followOpenRun(session: Session, before: Task): Promise<void> {
  const { now } = session;
  // Now and then: each time the run has doubled in age, but between once an hour and once a day.
  const readAt = before.readAt ?? Number.NEGATIVE_INFINITY;
  const wanted = before.reading || now - readAt >= Math.min(DAY, Math.max(HOUR, readAt - before.start));
  const task = wanted ? (await readActivities(session, before)).task : before;
  const next = postponed(task, now);
  if (next !== before || before.failures) session.state.setTask({ ...next, failures: undefined });
}

async function followEndedRun(session: Session, before: Task): Promise<void> {
  if (before.stage === "empty" && before.start < session.retainedFrom) return session.state.setTask(finished(before));
  const { task, reading, isEmpty } = await readActivities(session, before);
  const { now } = session;
  if (task.start < session.expiredBefore)
    return giveUp(session, task, "some of its activities may have expired before they were read");
  const settlesAt = task.at + SETTLING_LAG;
  const next = { ...task, failures: undefined };
  const mayChange = reading.sawOpen && now < task.at + OPEN_ACTIVITY_WAIT_IN_MS;
  // When only one clock says that the run has expired, it stays pending until the clocks agree.
  const mayHaveExpired = task.start < session.retainedFrom;
  // The service also answers with an empty list for a run that it cannot find, and few runs have no activity.
  const needsSecondLook = isEmpty && before.stage !== "empty";
  if (reading.beganAt < settlesAt) session.state.setTask({ ...next, due: settlesAt });
  else if (mayChange || mayHaveExpired) session.state.setTask(postponed({ ...next, stage: "ended" }, now));
  else if (needsSecondLook) session.state.setTask({ ...next, stage: "empty", due: now + SETTLING_LAG });
  else session.state.setTask(finished(task));
}
