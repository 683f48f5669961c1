import { html } from "hono/html";
import { cellText } from "../../sql/cell.ts";
import { inScope, type Page, type PageRequest } from "../page-request.ts";
import { nothingFound } from "../parts/blocks.ts";
import { entriesOf, runHref, toMinute } from "../parts/cells.ts";
import { filterForm, sourceFields } from "../parts/forms.ts";
import { SOURCE_COLUMN, STATUS_COLUMN, timeColumn } from "../parts/run-columns.ts";
import { type Listing, pagedTable, pageOfMany, rowKey, TABLE_FILTERS } from "../parts/table.ts";
import { runsHeading } from "../run-filters.ts";
import { sourceNotices } from "../source-health.ts";

function listingOf(request: PageRequest): Listing {
  const { local } = request;
  return {
    defaultSort: "-fired_at",
    thenBy: "run_date desc, row_key",
    pageSize: 50,
    columns: [
      {
        title: "Trigger",
        sort: "trigger_name",
        look: "name",
        cell: (row) => html`<span>${cellText(row.trigger_name)}</span>`,
      },
      SOURCE_COLUMN,
      STATUS_COLUMN,
      timeColumn(request, "Fired", "fired_at"),
      {
        title: "Type",
        sort: "trigger_type",
        look: "minor",
        cell: (row) => cellText(row.trigger_type).replace(/Trigger$/, ""),
      },
      {
        title: "Scheduled for",
        look: "time minor",
        cell: (row) =>
          row.window_start_at
            ? `${toMinute(local(row.window_start_at))} – ${toMinute(local(row.window_end_at))}`
            : toMinute(local(row.scheduled_at)),
      },
      {
        title: "Started",
        look: "name",
        cell: (row) =>
          entriesOf(row.triggered_pipelines).map(
            ([name, id]) => html`<a href="${runHref(request, row.source, id)}">${name}</a> `,
          ),
      },
      { title: "Message", look: "long wide", cell: (row) => html`<span class="whole">${cellText(row.message)}</span>` },
    ],
  };
}

export const triggers: Page = {
  filters: ["from", "to", "search", "status", ...TABLE_FILTERS],
  async render(request) {
    const { address, snapshot } = request;
    const statuses = await snapshot.rows("from kept_trigger_statuses order by all");
    const choices = [...new Set(["Succeeded", "Failed", ...statuses.map((row) => cellText(row.status))])];
    const [search, status] = [address.one("search")?.trim(), address.one("status")?.trim()];
    const sql = [
      inScope(request, "coalesce(fired_at, run_date)"),
      status && "lower(status) = lower(cast($status as varchar))",
      search &&
        "contains(lower(concat_ws(chr(10), trigger_name, trigger_run_id, triggered_pipelines, message)), lower(cast($search as varchar)))",
    ];
    const listing = listingOf(request);
    const whole = `select *, ${rowKey("trigger_run_id")} from trigger_runs`;
    const matching = {
      sql: `${whole} where ${sql.filter(Boolean).join(" and ")}`,
      parameters: { ...(status && { status }), ...(search && { search }) },
    };
    const rows = await pageOfMany(request, listing, matching, whole);
    const form = filterForm(request, [
      { name: "search", label: "Search names, ids, messages" },
      ...sourceFields(request),
      { name: "status", label: "Any status", choices },
    ]);
    const grid = rows.length > 0 ? pagedTable(request, listing, rows) : nothingFound(request, "trigger runs");
    return {
      title: "Trigger runs",
      body: html`${runsHeading(request)}${await sourceNotices(request)}${form}<section class="card">${grid}</section>`,
    };
  },
};
