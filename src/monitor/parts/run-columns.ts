import { html } from "hono/html";
import { triggerWithCaller } from "../../datasets/activity-log/callers.ts";
import { cellText } from "../../sql/cell.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import type { Content } from "../markup.ts";
import type { PageRequest } from "../page-request.ts";
import { badge, duration, entriesOf, excerpt, runHref, runLink } from "./cells.ts";
import type { Column, Listing } from "./table.ts";

export const SOURCE_COLUMN: Column = {
  title: "Source",
  sort: "source",
  look: "quiet minor",
  cell: (row) => cellText(row.source),
};
export const STATUS_COLUMN: Column = { title: "Status", sort: "status", cell: (row) => badge(row.status) };
/** Its rows have `elapsed_ms`: the duration or, for what is still open, the time up to the source's last answer. */
export const DURATION_COLUMN: Column = {
  title: "Duration",
  sort: "-duration_ms",
  look: "number",
  cell: (row) => [duration(row.elapsed_ms), isStillGoing(row) && html` <span class="quiet">so far</span>`],
};

export function isStillGoing({ is_final, elapsed_ms }: ResultRow): boolean {
  return is_final === 0 && elapsed_ms !== null;
}

export function timeColumn({ local }: PageRequest, title: string, name: string, look: string = ""): Column {
  return { title, sort: `-${name}`, look: `time ${look}`, cell: (row) => local(row[name]) };
}

/** Monitor's grid of pipeline runs. */
export function runListing(request: PageRequest): Listing {
  return {
    columns: runColumns(request),
    defaultSort: "-started_at",
    thenBy: "run_at desc, row_key",
    sortColumns: { started_at: "listed_at", duration_ms: "elapsed_ms" },
    pageSize: 50,
  };
}

export function runColumns(request: PageRequest): Column[] {
  return [
    { title: "Pipeline", sort: "pipeline_name", look: "name", cell: (row) => runLink(request, row) },
    SOURCE_COLUMN,
    STATUS_COLUMN,
    {
      ...timeColumn(request, "Start", "started_at"),
      cell: (row) =>
        request.local(row.started_at) || html`<span class="quiet">${row.is_final ? "–" : "Not started"}</span>`,
    },
    DURATION_COLUMN,
    {
      title: "Triggered by",
      sort: "trigger_label",
      look: "name minor",
      cell: (row) =>
        row.parent_run_id
          ? html`<a class="quiet" href="${runHref(request, row.source, row.parent_run_id)}">${cellText(row.trigger_label)}</a>`
          : html`<span>${triggerWithCaller(row)}</span>`,
    },
    {
      title: "Run",
      look: "minor",
      cell: (row) =>
        row.is_rerun || !row.is_latest
          ? html`<a title="All the runs of its rerun group" href="${request.address.to("/runs", { source: cellText(row.source), group: cellText(row.run_group_id) })}">${cellText(row.run_label)}</a>`
          : html`<span class="quiet">${row.is_debug ? "Debug" : cellText(row.run_label)}</span>`,
    },
    {
      title: "Run ID",
      look: "minor",
      cell: (row) => html`<code title="${cellText(row.run_id)}">${cellText(row.run_id).slice(0, 8)}</code>`,
    },
    { title: "Error and parameters", look: "long", cell: errorAndParameters },
  ];
}

function errorAndParameters({ error_message, parameters }: ResultRow): Content {
  const pairs = entriesOf(parameters).map((pair) => pair.join("="));
  return [
    Boolean(error_message) && html`<span class="bad ink">${excerpt(error_message)}</span>`,
    pairs.length > 0 && excerpt(pairs.join(", ")),
  ];
}
