// From when a target hears of each kind of incident in each source, as its configuration changes.
// Several configurations can collect one source, such as a function app's and a laptop's. One that lacks a target must
// not silence it for the others. So it only leaves a mark, which any configuration that has the target takes off again.
// The target begins afresh when the configuration that left the mark gets it back.
import { MINUTE } from "../base/time.ts";
import { NOTIFY_KINDS, type NotifyKind } from "../config/notify.ts";
import { isSummary } from "./message.ts";
import { type Outbox, type Owed, watchOf } from "./outbox.ts";

/** The clocks of a function app's instances differ by less than this. */
const CLOCK_SKEW_IN_MS = MINUTE;

/** What one configuration wants a target to hear. */
export interface Wishes {
  /** Tells it from other configurations. Without it, nothing is marked. */
  configId: string | undefined;
  /** For each source that it collects. */
  kinds: Map<string, NotifyKind[]>;
  /** The sources of this sync or job. Only in those does a new watch begin. */
  polled: string[];
  startedAt: number;
  now: number;
}

/** Brings the outbox in line with the wishes. @returns the kinds whose watch has begun, for each source. */
export function follow(outbox: Outbox, wishes: Wishes): Record<string, NotifyKind[]> {
  const { configId, polled, startedAt, now } = wishes;
  const started: [string, NotifyKind[]][] = [];
  for (const [source, wanted] of wishes.kinds) {
    if (!Object.hasOwn(outbox.sources, source) && !(polled.includes(source) && wanted.length > 0)) continue;
    const watch = watchOf(outbox, source);
    const kinds: NotifyKind[] = [];
    for (const kind of NOTIFY_KINDS) {
      const [since, droppedBy] = [watch.since[kind], watch.droppedBy?.[kind]];
      if (!wanted.includes(kind)) {
        if (configId && since && since < startedAt) watch.droppedBy = { ...watch.droppedBy, [kind]: configId };
        continue;
      }
      delete watch.droppedBy?.[kind];
      const isBack = droppedBy !== undefined && droppedBy === configId;
      if (isBack) forget(outbox, source, kind);
      // A start in the future was noted by a wrong clock, and would silence the target until then.
      if (isBack || (since ? since > now + CLOCK_SKEW_IN_MS : polled.includes(source))) kinds.push(kind);
    }
    for (const kind of kinds) watch.since[kind] = startedAt;
    if (kinds.length > 0) started.push([source, kinds]);
  }
  return Object.fromEntries(started);
}

/** Drops the incidents that are open or unsent. A summary stays if it has others too. */
export function forget(outbox: Outbox, source: string, kind: NotifyKind): void {
  const stays = ({ message }: Owed): boolean =>
    (isSummary(message) ? message.incidents : [message]).some((each) => each.source !== source || each.kind !== kind);
  outbox.waiting = outbox.waiting.filter(stays);
  outbox.messages = outbox.messages.filter(stays);
  const watch = watchOf(outbox, source);
  watch.open = watch.open.filter((each) => each.kind !== kind);
  watch.basis = undefined;
}
