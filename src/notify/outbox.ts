// What one target knows, and what it is still owed. It is saved before a message is sent, and again afterwards.
import { DAY } from "../base/time.ts";
import type { NotifyKind } from "../config/notify.ts";
import type { Finding } from "./findings.ts";
import { briefly, type Incident, incidentId, type Message, summaryOf } from "./message.ts";
import type { Problem } from "./problem.ts";

/** More incidents than this in one sync or tick are a storm. */
const MOST_SINGLE_MESSAGES = 5;
/** Further incidents of a storm are kept without their causes, so that a long outage does not fill the file. */
const MOST_WITH_DETAILS = 100;
/** The services keep runs for this long. */
export const LONGEST_MEMORY_IN_MS = 45 * DAY;
/** A run can be collected late, as when reconciling finds it. */
const LOOK_BACK_IN_MS = 7 * DAY;
/** A parent can loop for weeks, so a failed child waits no longer than this for its end. */
const LONGEST_WAIT_IN_MS = DAY;

/** A target's view of one source. */
export interface Watch {
  /** For each kind, the first sync that watched for it. */
  since: Partial<Record<NotifyKind, number>>;
  /** For each kind, the id of a configuration that has collected without it since it was last watched for. */
  droppedBy?: Partial<Record<NotifyKind, string>>;
  /** The keys of the incidents that were taken in, each with its time. */
  known: Record<string, number>;
  /** The last incident of each pipeline that has not recovered, and those of the source itself. */
  open: Pick<Incident, "id" | "kind" | "state" | "subject" | "at">[];
  /** When the source had last caught up, with all of its incidents taken in. */
  caughtUpAt?: number;
  /** Of what the tables held at the last look, and what was looked for. */
  basis?: string;
  /** When to look again, even if the source has nothing new. */
  wakeAt?: number;
}

export interface Owed<T extends Message = Message> {
  message: T;
  keys: string[];
  /** The start of the last round in which the target refused it. */
  refusedIn?: number;
}

export interface Outbox {
  sources: Record<string, Watch>;
  /** Incidents that are in no message yet. */
  waiting: Owed<Incident>[];
  /** Messages that may have been sent already, and so never change. */
  messages: Owed[];
  /** The last sync or tick that had messages. All the workers of a tick count together. */
  round: { startedAt: number; singles: number; hasSummary?: boolean; hasFailed?: boolean };
  /** The times of the last few posts. */
  postedAt: number[];
  /** The target has asked for no posts before then. */
  quietUntil: number;
}

export function emptyOutbox(): Outbox {
  return { sources: {}, waiting: [], messages: [], round: { startedAt: 0, singles: 0 }, postedAt: [], quietUntil: 0 };
}

export function watchOf({ sources }: Outbox, source: string): Watch {
  if (!Object.hasOwn(sources, source)) sources[source] = { since: {}, known: {}, open: [] };
  return sources[source] as Watch;
}

/** Nothing older than this is announced, or remembered. */
export function horizonOf({ caughtUpAt = 0 }: Watch, now: number): number {
  return Math.max(now - LONGEST_MEMORY_IN_MS, Math.min(now, caughtUpAt) - LOOK_BACK_IN_MS);
}

/** Takes in the findings that are new, and no history. */
export function takeIn(outbox: Outbox, source: string, kinds: NotifyKind[], findings: Finding[], now: number): void {
  const watch = watchOf(outbox, source);
  const isKnown = ({ keys }: Finding): boolean => keys.some((key) => key in watch.known);
  const announcedTrees = new Set(findings.filter(isKnown).map(({ openAncestor }) => openAncestor));
  for (const finding of findings) {
    const { incident, time, keys, openAncestor } = finding;
    const kind = incident.kind as NotifyKind;
    if (!kinds.includes(kind)) continue;
    if (kind === "source") {
      if (!watch.open.some((each) => isSameMatter(each, incident))) owe(outbox, incident, []);
      continue;
    }
    if (!isKnown(finding)) {
      if (time < Math.max(watch.since[kind] ?? now, horizonOf(watch, now))) continue;
      // Whether it is the same incident as its relative's shows only when the run above them has ended.
      if (openAncestor && announcedTrees.has(openAncestor) && now - time < LONGEST_WAIT_IN_MS) continue;
      announcedTrees.add(openAncestor);
      owe(outbox, incident, kind === "failed" ? keys : [incident.id]);
    }
    for (const key of kind === "failed" ? keys : [incident.id])
      watch.known[key] = Math.max(time, watch.known[key] ?? 0);
  }
}

/** Closes the open incident of a pipeline that has since succeeded, or that of the source. */
export function takeInRecovery(outbox: Outbox, kinds: NotifyKind[], recovery: Problem): void {
  const watch = watchOf(outbox, recovery.source);
  const open = watch.open.find((each) =>
    isSameMatter(each, { ...recovery, kind: recovery.pipeline ? "failed" : "source" }),
  );
  if (!open || (recovery.pipeline && (recovery.at ?? "") <= (open.at ?? ""))) return;
  const incident = { id: incidentId(recovery.source, "recovered", open.id), ...recovery, recovers: open.id };
  if (kinds.includes("recovered")) owe(outbox, incident, []);
  else track(watch, incident);
}

function owe(outbox: Outbox, incident: Incident, keys: string[]): void {
  const isBrief = outbox.waiting.length >= MOST_WITH_DETAILS;
  outbox.waiting.push({ message: isBrief ? briefly(incident) : incident, keys });
  track(watchOf(outbox, incident.source), incident);
}

/** Keeps `open` up to date with an incident that is announced. */
export function track(
  watch: Watch,
  { id, kind, state, subject, at, recovers }: Watch["open"][number] & { recovers?: string },
): void {
  const incident = { id, kind, state, subject, at };
  watch.open = watch.open.filter((each) => each.id !== recovers && !isSameMatter(each, incident));
  if (canRecover(incident)) watch.open.push(incident);
}

export function canRecover({ kind }: Pick<Problem, "kind">): boolean {
  return kind === "failed" || kind === "source";
}

type Matter = Pick<Problem, "kind" | "state" | "subject">;

/** Damage can last for ever, and must not hide that its source then stops answering. Stale and failing are one matter. */
export function isSameMatter(a: Matter, b: Matter): boolean {
  const isAlike = a.kind === b.kind && (a.state === "damaged") === (b.state === "damaged");
  return isAlike && a.subject.toLowerCase() === b.subject.toLowerCase();
}

export function forgetOld(watch: Watch, now: number): void {
  const horizon = horizonOf(watch, now);
  watch.known = Object.fromEntries(Object.entries(watch.known).filter(([, time]) => time >= horizon - DAY));
  watch.open = watch.open.filter(
    ({ kind, at }) => kind === "source" || Date.parse(at ?? "") >= now - LONGEST_MEMORY_IN_MS,
  );
}

/**
 * Makes messages of the waiting incidents: one for each, or one summary for a storm. After a summary the rest wait for
 * the next round, and they also wait while the target is behind. Messages that it refuses hold up no others.
 */
export function compose(outbox: Outbox): void {
  const { waiting, messages, round } = outbox;
  const behind = messages.filter(({ refusedIn }) => refusedIn === undefined).length;
  if (waiting.length === 0 || round.hasSummary || behind > MOST_SINGLE_MESSAGES) return;
  if (waiting.length === 1 || Math.max(round.singles, behind) + waiting.length <= MOST_SINGLE_MESSAGES) {
    if (round.singles > MOST_SINGLE_MESSAGES) return;
    messages.push(...waiting);
    round.singles += waiting.length;
  } else {
    messages.push({
      message: summaryOf(waiting.map(({ message }) => message)),
      keys: waiting.flatMap(({ keys }) => keys),
    });
    round.hasSummary = true;
  }
  outbox.waiting = [];
}

/** Those that were refused come last, and take turns at a few tries in each round. */
export function nextMessage({ messages, round }: Outbox): Owed | undefined {
  const untried = messages.filter(({ refusedIn }) => refusedIn !== round.startedAt);
  const [next] = untried.sort((a, b) => (a.refusedIn ?? 0) - (b.refusedIn ?? 0));
  const mayRetry = messages.length - untried.length < MOST_SINGLE_MESSAGES;
  return next?.refusedIn === undefined || mayRetry ? next : undefined;
}
