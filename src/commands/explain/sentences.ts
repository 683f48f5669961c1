// An explanation in words, for the command line and the monitor alike.
import { MINUTE, SECOND } from "../../base/time.ts";
import { count, digits } from "../../base/words.ts";
import { isFinal } from "../../services/run-status.ts";
import { USUAL } from "../../sql/usual.ts";
import type { Change } from "./changes.ts";
import type { Explanation } from "./index.ts";
import type { Reason } from "./reasons.ts";

/** "40 s", "12 min", "2 h 05". */
export function lengthInWords(durationMs: number): string {
  if (durationMs < 99.5 * SECOND) return `${Math.round(durationMs / SECOND)} s`;
  const minutes = Math.round(durationMs / MINUTE);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${String(minutes % 60).padStart(2, "0")}`;
}

export function reasonInWords(reason: Reason): string {
  const { kind, within, activity, table, times } = reason;
  const subject =
    table ?? (kind === "iteration" && times === 1 && activity ? `one iteration of ${activity}` : activity);
  const place = [...within, subject ?? []].flat().join(", ") || "the run";
  return `${place} ${whatHappened(reason)}${times > 1 ? `, over ${count(times, "iteration")}` : ""}`;
}

function whatHappened(reason: Reason): string {
  const { durationMs, usualMs, integrationRuntime } = reason;
  const [number, usualNumber] = [reason.count ?? 0, reason.usualCount ?? 0];
  const took = lengthInWords(durationMs);
  const longer = `${reason.isOpen ? "has taken" : "took"} ${took} instead of ${lengthInWords(usualMs ?? 0)}`;
  // A wait that is short as a rule needs no comparison.
  const usually = usualMs !== null && usualMs >= durationMs / 10 ? ` (usually ${lengthInWords(usualMs)})` : "";
  switch (reason.kind) {
    case "queueing":
      return `${reason.isOpen ? "has waited" : "waited"} ${took} ${integrationRuntime ? `for ${integrationRuntime}` : "in a queue"}${usually}`;
    case "retries":
      return `lost ${took} to ${count(number, "retry", "retries")}${usually}`;
    case "rows":
      return `${longer}, with ${Number((number / Math.max(1, usualNumber)).toPrecision(2))} times the rows (${digits(number)} instead of ${digits(usualNumber)})`;
    case "new":
      return `${reason.isOpen ? "has taken" : "took"} ${took}, and has too few earlier runs to compare with`;
    case "loop":
      return usualNumber > 0 && number > usualNumber
        ? `${longer}, with ${count(number, "iteration")} instead of ${digits(usualNumber)}`
        : `${longer}, spread over ${count(number, "iteration")}${reason.atOnce ? `, at most ${digits(reason.atOnce)} at a time` : ""}`;
    case "start":
      return `waited ${took} before its first activity${usually}`;
    case "order":
      return `started only after ${reason.after}, and usually runs beside it`;
    case "untimed":
      return `lacks its start or end in the archive, which leaves ${took} unaccounted for`;
    case "idle":
      return `spent ${took} with no activity running`;
    default:
      return longer;
  }
}

export function summaryOf(found: Omit<Explanation, "summary">): string {
  const { verdict, status, isOpen, durationMs, usualMs, usualRuns, reasons, changes, path } = found;
  const took = lengthInWords(durationMs ?? 0);
  const usual = lengthInWords(usualMs ?? 0);
  const ended = { Failed: "failed after", Cancelled: "was cancelled after" }[status ?? ""] ?? "took";
  const went = `it ${isOpen ? "has been going for" : ended} ${took}`;
  if (verdict === "unknown")
    return status === null || isFinal(status)
      ? "The archive does not say how long this run took."
      : `The archive does not have the end of this run. Its last known status is ${status}.`;
  if (verdict === "too little history")
    return `Too little history to say what is usual: ${went}, and its pipeline had ${count(usualRuns, "other successful run")} in the ${USUAL.days} days before, not counting reruns. ${USUAL.leastRuns} are needed.`;
  if (verdict === "usual")
    return `${status === "Succeeded" ? "Nothing stands out" : `Not unusually long${isOpen ? " so far" : ""}`}: ${went}, ${(durationMs ?? 0) > (usualMs ?? 0) ? `close to the usual ${usual}` : `and up to ${usual} is usual`}.`;
  const without =
    path.length > 0
      ? "no single step stands out"
      : status === "Queued"
        ? "it is still queued"
        : "the archive has none of its activities";
  const why =
    reasons
      .slice(0, 2)
      .map(({ text }) => text)
      .join("; ") || without;
  const changed = [...new Set(changes.filter(({ isCertain }) => isCertain).map(nameOf))];
  const since =
    changed.length > 0 ? ` The definition of ${changed.join(" and of ")} has changed since the last usual run.` : "";
  return `${lengthInWords((durationMs ?? 0) - (usualMs ?? 0))} longer than usual${isOpen ? " so far" : ""}: ${why}.${since}`;
}

const nameOf = ({ kind, name }: Change): string => (kind === "pipeline" ? name : `${kind.replace("_", " ")} ${name}`);

/** @param when is the time of the change, in the reader's zone. */
export function changeInWords(change: Change, when: string): string {
  const { version, summary, isCertain } = change;
  const time = isCertain ? `by ${when}` : `by ${when}, which may or may not be between the last usual run and this one`;
  return `${nameOf(change)} changed to version ${version} ${time}${summary ? `: ${summary}` : ""}`;
}

export function timeInWords({ workMs, queueMs, retryMs, otherMs }: NonNullable<Explanation["time"]>): string {
  const parts = { "of work": workMs, "in queues": queueMs, "of retries": retryMs, "between activities": otherMs };
  return Object.entries(parts)
    .filter(([, durationMs], index) => index === 0 || durationMs >= SECOND)
    .map(([what, durationMs]) => `${lengthInWords(durationMs)} ${what}`)
    .join(", ");
}
