// Why a run failed: each of its causes, and the run's own message.
import { html } from "hono/html";
import { count, digits } from "../../base/words.ts";
import { causeNote, causesQuery } from "../../commands/show.ts";
import { type Cell, cellText } from "../../sql/cell.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import type { Content } from "../markup.ts";
import type { PageRequest } from "../page-request.ts";
import { card, facts } from "../parts/blocks.ts";
import { badge, runLink } from "../parts/cells.ts";

const CAUSES_SHOWN = 200;

export async function errorCard(request: PageRequest, run: ResultRow): Promise<Content> {
  const [sql, key] = causesQuery(run);
  const causes = run.status === "Failed" ? await request.snapshot.rows(sql, key) : [];
  if (causes.length === 0 && !run.error_message) return false;
  const fix = await request.snapshot.row("from failure_fixes where source = $source and run_id = $id", key);
  const isRepeated = causes.some((cause) => cause.cause_error_message === run.error_message);
  const lines = facts([
    ...causes.slice(0, CAUSES_SHOWN).flatMap((cause) => linesOf(request, cause)),
    [
      `${digits(causes.length - CAUSES_SHOWN)} more`,
      causes.length > CAUSES_SHOWN && html`<code>runledger show ${cellText(run.run_id)} --json</code> lists them all`,
    ],
    ["The run's message", !isRepeated && message(run.error_message)],
  ]);
  const aside = [
    causes.length > 1 && `${count(causes.length, "cause")} `,
    "fixed_at" in fix && badge("Fixed by a rerun", "good"),
  ];
  return html`<div class="alarm">${card("Error", lines, aside)}</div>`;
}

function linesOf(request: PageRequest, cause: ResultRow): [string, Content][] {
  const child =
    cause.cause_run_id !== cause.run_id &&
    runLink(request, { ...cause, run_id: cause.cause_run_id ?? null }, cellText(cause.cause_pipeline_name));
  const activity = cellText(cause.cause_activity_name);
  return [
    [
      "Caused by",
      Boolean(activity || child) && html`${activity}${activity && child && " in "}${child}${causeNote(cause)}`,
    ],
    ["Code", [cause.cause_error_code, cause.cause_failure_type].filter(Boolean).join(" · ")],
    ["Cause", message(cause.cause_error_message)],
  ];
}

function message(text: Cell | undefined): Content {
  return Boolean(text) && html`<pre>${cellText(text)}</pre>`;
}
