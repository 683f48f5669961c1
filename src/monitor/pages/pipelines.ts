import { html } from "hono/html";
import { runsInScope } from "../listed-runs.ts";
import { type Page, type PageRequest, samePeriod } from "../page-request.ts";
import { heading, nothingFound } from "../parts/blocks.ts";
import { ago, cost, duration, percent, pipelineLink, slowerBadge, whole } from "../parts/cells.ts";
import { filterForm, periodPicker, sourceFields } from "../parts/forms.ts";
import { SOURCE_COLUMN } from "../parts/run-columns.ts";
import { type Listing, pagedTable, pageOf, TABLE_FILTERS } from "../parts/table.ts";
import { COSTS, DURATIONS, OUTCOMES, runsAndCosts } from "../run-history.ts";
import { sourceNotices } from "../source-health.ts";

function listingOf(request: PageRequest): Listing {
  return {
    defaultSort: "-runs",
    thenBy: "source, pipeline_name",
    pageSize: 50,
    columns: [
      {
        title: "Pipeline",
        sort: "name",
        look: "name",
        cell: (row) => pipelineLink(request, row, samePeriod(request)),
      },
      { ...SOURCE_COLUMN, look: "quiet" },
      { title: "Runs", sort: "-runs", look: "number", cell: (row) => whole(row.runs) },
      { title: "Failed", sort: "-failed", look: "number", cell: (row) => whole(row.failed) },
      {
        title: "Success rate",
        sort: "success_rate",
        look: "number",
        cell: (row) => percent(row.success_rate),
      },
      { title: "Median", sort: "-median_ms", look: "number", cell: (row) => duration(row.median_ms) },
      { title: "95th percentile", sort: "-p95_ms", look: "number", cell: (row) => duration(row.p95_ms) },
      {
        title: "Last 7 days",
        sort: "-slowdown",
        cell: slowerBadge,
      },
      {
        title: "Estimated cost",
        sort: "-known_cost",
        look: "number",
        cell: (row) => cost(row),
      },
      { title: "Last run", sort: "-last_at", look: "number", cell: (row) => ago(request, row.last_at) },
    ],
  };
}

export const pipelines: Page = {
  filters: ["from", "to", "search", ...TABLE_FILTERS],
  defaultFrom: "30d",
  async render(request) {
    const listing = listingOf(request);
    const runs = await runsAndCosts(request, { sql: await runsInScope(request), parameters: {} });
    const rows = await pageOf(
      request,
      listing,
      `select p.* exclude (percentiles_ms), lower(p.pipeline_name) as name, percentiles_ms[1] as median_ms, percentiles_ms[2] as p95_ms,
        t.is_slower, case when t.is_slower = 1 then t.slowdown end as slowdown
      from (
        select source, arg_max(pipeline_name, run_at) as pipeline_name, ${OUTCOMES}, ${DURATIONS}, ${COSTS}, max(run_at) as last_at
        from (${runs.sql}) as r group by source, lower(r.pipeline_name)
      ) as p
      left join kept_trends as t on t.source = p.source and lower(t.pipeline_name) = lower(p.pipeline_name)
      where contains(lower(coalesce(p.pipeline_name, '')), lower(cast($search as varchar)))`,
      { search: request.address.one("search")?.trim() ?? "" },
    );
    const form = filterForm(request, [{ name: "search", label: "Search names" }, ...sourceFields(request)]);
    const grid = rows.length > 0 ? pagedTable(request, listing, rows) : nothingFound(request, "pipelines");
    return {
      title: "Pipelines",
      body: html`${heading("Pipelines", periodPicker(request))}${await sourceNotices(request)}${form}<section class="card">${grid}</section>`,
    };
  },
};
