import { html } from "hono/html";
import type { Condition } from "../../datasets/runs/filter.ts";
import { ADDED_RUN_COLUMNS, listed, pageOfRuns } from "../listed-runs.ts";
import type { Page, PageRequest } from "../page-request.ts";
import { nothingFound } from "../parts/blocks.ts";
import { runListing } from "../parts/run-columns.ts";
import { orderOf, pagedTable, TABLE_FILTERS } from "../parts/table.ts";
import { matchingRuns, RUN_FILTERS, runFilterForm, runsHeading, typedFilterProblem } from "../run-filters.ts";
import { sourceNotices } from "../source-health.ts";

export const runs: Page = {
  filters: [...RUN_FILTERS, ...TABLE_FILTERS],
  async render(request) {
    const refusal = await typedFilterProblem(request);
    if (refusal) return { title: "Runs", body: refusal };
    const listing = runListing(request);
    const matching = await matchingRuns(request);
    const [rows, notices, form] = await Promise.all([
      pageOfRuns(request, listing, matching),
      sourceNotices(request),
      runFilterForm(request),
    ]);
    const download = html`<a class="button" href="${request.address.with({}, "/runs.csv")}" download>Download CSV</a>`;
    const grid = rows.length > 0 ? pagedTable(request, listing, rows, download) : nothingFound(request, "runs");
    return {
      title: "Runs",
      body: html`${runsHeading(request)}${notices}${form}<section class="card">${grid}</section>`,
    };
  },
};

/** Every page of the grid, with the columns of pipeline_runs. */
export async function runsToDownload(request: PageRequest): Promise<Condition> {
  const { sql, parameters } = await matchingRuns(request);
  const order = orderOf(request.address, runListing(request));
  return {
    sql: `select * exclude (${ADDED_RUN_COLUMNS}) from (${listed(`from pipeline_runs where ${sql}`)}) order by ${order}`,
    parameters,
  };
}
