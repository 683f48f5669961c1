// A row of the view attention in words, for "check" and for messages.
import { count, digits, roughly } from "../base/words.ts";
import { type Cell, cellText } from "../sql/cell.ts";
import type { ResultRow } from "../sql/duckdb.ts";

/** A message must stay well under the 28 KB of Teams, and the 3,000 characters of a block in Slack. */
const LONGEST_DETAIL = 1000;

/** The kinds of the view attention, in the order in which to read them. */
export const KIND_TITLES = {
  source: "Sources",
  gap: "Gaps in the archive",
  failed: "Failing now",
  hung: "Hung",
  missing: "Missing",
  late: "Late",
  "unusual-load": "Unusual loads",
  "stopped-trigger": "Stopped triggers",
};

export interface Problem {
  kind: string;
  /** Says more about some kinds, such as whether a source is failing, stale or damaged. */
  state: string | null;
  source: string;
  /** The pipeline, table, trigger or source that it is about. */
  subject: string;
  pipeline: string | null;
  runId: string | null;
  /** When it happened, in UTC. */
  at: string | null;
  title: string;
  detail: string;
  /** The deepest cause of a failure. */
  cause: { pipeline: string | null; activity: string | null; message: string | null; others: number } | null;
  /** The run in Studio or Fabric. */
  url: string | null;
}

export interface Wording {
  local(time: unknown): string;
  urlOf(row: ResultRow): string | undefined;
}

type Words = (row: ResultRow, local: Wording["local"]) => [predicate: string, detail: string];

const WORDS: Record<string, Words> = {
  failed: ({ pipeline_name, cause_pipeline_name, cause_activity_name, other_causes, detail }) => {
    const place = [cause_pipeline_name !== pipeline_name && cause_pipeline_name, cause_activity_name].filter(Boolean);
    const share = other_causes ? `1 of ${count(Number(other_causes) + 1, "cause")}` : "";
    return ["failed", [share, place.join(" > "), detail || "The service gives no reason."].filter(Boolean).join(": ")];
  },
  hung: ({ age_ms, usual_ms }) => [
    "is hung",
    `Running for ${roughly(Number(age_ms))}.${usual_ms === null ? "" : ` It usually ends within ${roughly(Number(usual_ms))}.`}`,
  ],
  missing: ({ due_at }, local) => ["did not run", `It was due at ${local(due_at)}.`],
  late: ({ state, due_at, happened_at, succeeded_at }, local) => {
    const lateInMs = Date.parse(cellText(succeeded_at)) - Date.parse(cellText(happened_at));
    const outcome = succeeded_at
      ? `succeeded ${roughly(lateInMs)} after its deadline`
      : state === "failed"
        ? "every try failed or was cancelled"
        : "has not finished";
    return ["missed its deadline", `It was due at ${local(due_at)}, and ${outcome}.`];
  },
  "unusual-load": ({ state, pipeline_name, loaded_at, rows_written, usual_rows }, local) => {
    if (state === "stopped") return ["has stopped loading", `${pipeline_name} last loaded it at ${local(loaded_at)}.`];
    const usual = usual_rows === null ? "" : `, and usually writes about ${digits(Math.round(Number(usual_rows)))}`;
    const amount = state === "empty" ? "no" : state === "low" ? "few" : "many";
    return [`got ${amount} rows`, `${pipeline_name} wrote ${count(Number(rows_written), "row")}${usual}.`];
  },
  "stopped-trigger": ({ last_fired_at }, local) => [
    "is stopped",
    `It used to be started.${last_fired_at ? ` It last fired at ${local(last_fired_at)}.` : ""}`,
  ],
  source: ({ state, happened_at, detail }, local) => {
    const answered = happened_at ? `It last answered at ${local(happened_at)}.` : "It has never answered.";
    const reason = detail ?? 'Collecting or publishing has stopped: run "runledger sync", or check the function app.';
    const predicate = state === "unknown" ? "cannot be checked" : `is ${state}`;
    return [predicate, state === "failing" || state === "stale" ? `${reason} ${answered}` : cellText(reason)];
  },
  gap: ({ state, from_at, happened_at }, local) => [
    "has a gap",
    `The archive may lack runs from ${local(from_at)} to ${local(happened_at)}. That time is ${state}.`,
  ],
  recovered: ({ state }) => ["has recovered", `It is no longer ${state ?? "failing"}.`],
};

export function problemOf(row: ResultRow, { local, urlOf }: Wording): Problem {
  const [kind, subject] = [cellText(row.kind), cellText(row.subject)];
  const [predicate, detail] = WORDS[kind]?.(row, local) ?? ["needs attention", cellText(row.detail)];
  const cause = {
    pipeline: textOrNull(row.cause_pipeline_name),
    activity: textOrNull(row.cause_activity_name),
    message: textOrNull(row.detail),
    others: Number(row.other_causes ?? 0),
  };
  return {
    kind,
    state: textOrNull(row.state),
    source: cellText(row.source),
    subject,
    pipeline: textOrNull(row.pipeline_name),
    runId: textOrNull(row.run_id),
    at: textOrNull(row.happened_at),
    title: `${subject || "A run without a pipeline name"} ${predicate}`,
    detail: cutAtWord(detail),
    cause: kind === "failed" ? cause : null,
    url: (row.run_id && urlOf(row)) || null,
  };
}

function textOrNull(cell: Cell | undefined): string | null {
  return cutAtWord(cellText(cell)) || null;
}

/** An outbox keeps this text, and "erase" would not find half of an address or a number there. */
function cutAtWord(text: string): string {
  const cut = shortened(text, LONGEST_DETAIL);
  return cut === text ? text : cut.replace(/[\p{L}\p{N}@.%+_-]{1,100}…$/u, "…");
}

export function shortened(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest - 1).toWellFormed()}…` : text;
}
