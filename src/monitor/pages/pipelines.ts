import { html } from "hono/html";
import type { Condition } from "../../datasets/runs/filter.ts";
import { cellText } from "../../sql/cell.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import { runsInScope } from "../listed-runs.ts";
import { type Page, type PageRequest, samePeriod } from "../page-request.ts";
import { heading, nothingFound } from "../parts/blocks.ts";
import { ago, cost, duration, percent, pipelineLink, slowerBadge, whole } from "../parts/cells.ts";
import { filterForm, periodPicker, sourceFields } from "../parts/forms.ts";
import { SOURCE_COLUMN } from "../parts/run-columns.ts";
import { type Listing, orderOf, pagedTable, pageOf, TABLE_FILTERS } from "../parts/table.ts";
import { COSTS, costsWhere, DURATIONS, OUTCOMES } from "../run-history.ts";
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

/** What tells pipelines apart within a source. Some imported runs have no pipeline's name. */
const KEY = "coalesce(lower(pipeline_name), '')";

/** Costs take longest to work out. So only the page's own pipelines are priced, unless the order depends on the costs. */
async function pageOfPipelines(request: PageRequest, listing: Listing): Promise<ResultRow[]> {
  const inScope = await runsInScope(request);
  const costsOf = async (runs: Condition): Promise<string> =>
    `select source, ${KEY} as key, ${COSTS} ${await costsWhere(request, runs)} group by source, key`;
  const isByCost = orderOf(request.address, listing).includes("known_cost");
  const rows = await pageOf(
    request,
    listing,
    `select *, lower(pipeline_name) as name, percentiles_ms[1] as median_ms, percentiles_ms[2] as p95_ms
    from (
      select source, key, arg_max(pipeline_name, run_at) as pipeline_name, ${OUTCOMES}, ${DURATIONS}, max(run_at) as last_at
      from (select *, ${KEY} as key from run_facts where ${inScope}) group by source, key
    )
    left join (select source, ${KEY} as key, is_slower, slowdown from kept_trends where is_slower = 1) using (source, key)
    ${isByCost ? `left join (${await costsOf({ sql: inScope, parameters: {} })}) using (source, key)` : ""}
    where contains(key, lower(cast($search as varchar)))`,
    { search: request.address.one("search")?.trim() ?? "" },
  );
  if (isByCost || rows.length === 0) return rows;
  const parameters = Object.fromEntries(rows.map(({ key }, at) => [`key${at}`, cellText(key)]));
  const sql = `${inScope} and ${KEY} in (${Object.keys(parameters).map((name) => `cast($${name} as varchar)`)})`;
  const costs = await request.snapshot.rows(await costsOf({ sql, parameters }), parameters);
  return rows.map((row) => ({ ...row, ...costs.find(({ source, key }) => source === row.source && key === row.key) }));
}

export const pipelines: Page = {
  filters: ["from", "to", "search", ...TABLE_FILTERS],
  defaultFrom: "30d",
  async render(request) {
    const listing = listingOf(request);
    const rows = await pageOfPipelines(request, listing);
    const form = filterForm(request, [{ name: "search", label: "Search names" }, ...sourceFields(request)]);
    const grid = rows.length > 0 ? pagedTable(request, listing, rows) : nothingFound(request, "pipelines");
    return {
      title: "Pipelines",
      body: html`${heading("Pipelines", periodPicker(request))}${await sourceNotices(request)}${form}<section class="card">${grid}</section>`,
    };
  },
};
