// One kind of event: an example, when it was seen and, for a pipeline's error, the runs that had it.
import { html } from "hono/html";
import type { Span } from "../../base/spans.ts";
import type { Condition } from "../../datasets/runs/filter.ts";
import { cellText } from "../../sql/cell.ts";
import { pageOfRuns } from "../listed-runs.ts";
import type { Content, Html } from "../markup.ts";
import type { PageRequest } from "../page-request.ts";
import { card, empty, facts } from "../parts/blocks.ts";
import { whole } from "../parts/cells.ts";
import { runListing } from "../parts/run-columns.ts";
import { pagedTable } from "../parts/table.ts";

/** @param event is a condition on the columns source, kind, origin and signature. */
export async function eventCard({ snapshot, local }: PageRequest, event: Condition): Promise<Html> {
  const found = await snapshot.row(
    `select min(signature) as signature, min(example) as example, min(first_seen_at) as first_at, max(last_seen_at) as last_at, sum(events) as events
    from kept_event_types where ${event.sql}`,
    event.parameters,
  );
  return card(
    "Event",
    facts([
      ["Signature", html`<pre>${cellText(found.signature)}</pre>`],
      ["Example", found.example !== null && html`<pre>${cellText(found.example)}</pre>`],
      ["First seen", local(found.first_at)],
      ["Last seen", local(found.last_at)],
      ["In all time", whole(found.events)],
    ]),
  );
}

/** An incident counts once, so these are the failed runs that no failed parent stands for. */
export async function runsWithError(request: PageRequest, event: Condition, days: Span): Promise<Content> {
  const causes = `select source, run_id, 'pipeline' as kind, coalesce(cause_pipeline_name, '') as origin, error_signature as signature
    from run_causes where is_root = 1`;
  const listing = runListing(request);
  const rows = await pageOfRuns(request, listing, {
    sql: `status = 'Failed' and finished_at >= epoch_ms(${days.from}) and finished_at < epoch_ms(${days.to})
      and (source, run_id) in (select (source, run_id) from (${causes}) where ${event.sql})`,
    parameters: event.parameters,
  });
  return card(
    "Runs that failed with it",
    rows.length > 0 ? pagedTable(request, listing, rows) : empty("The list ends before this page."),
  );
}
