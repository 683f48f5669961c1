import { html } from "hono/html";
import { explain, RunledgerError } from "../../base/errors.ts";
import { digits } from "../../base/words.ts";
import { customFieldsQuery, daysAround, fieldLabel } from "../../commands/show.ts";
import { rawFileOf } from "../../commands/show-raw.ts";
import { runUrlsOf } from "../../config/run-urls.ts";
import { callerFacts } from "../../datasets/activity-log/callers.ts";
import { type Cell, cellText } from "../../sql/cell.ts";
import type { ResultRow } from "../../sql/duckdb.ts";
import { listed } from "../listed-runs.ts";
import type { Content, Html } from "../markup.ts";
import type { Page, PageRequest } from "../page-request.ts";
import { card, empty, facts, heading, tiles } from "../parts/blocks.ts";
import { badge, cost, duration, entriesOf, pipelineLink, runHref, whole } from "../parts/cells.ts";
import { isStillGoing, runColumns } from "../parts/run-columns.ts";
import { TABLE_FILTERS, table } from "../parts/table.ts";
import { COSTS } from "../run-history.ts";
import { changeNotice, versionFact } from "./pipeline-changes.ts";
import { activitiesOf } from "./run-activities.ts";
import { errorCard } from "./run-causes.ts";
import { criticalIds, explanationOf, timingCard } from "./run-timing.ts";

const RELATIVES_SHOWN = 50;

const IS_OWN = "source = $source and run_id = $id";

export const run: Page = {
  filters: ["in", "id", "search", "status", "path", ...TABLE_FILTERS],
  async render(request) {
    const { address, snapshot, local } = request;
    const key = { source: address.one("in") ?? "", id: address.one("id") ?? "" };
    const [found] = await snapshot.rows(listed(`from pipeline_runs where ${IS_OWN}`), key);
    if (!found) {
      throw new RunledgerError("USAGE", `The archive has no run "${key.id}" in a source "${key.source}".`, {
        hint: "It may be a debug run, be older than the archive, or not have been collected yet.",
      });
    }
    const explaining = explanationOf(request, found);
    const [explanation, { totals, card: activities }, costs, version, fields, change, error, related, proof] =
      await Promise.all([
        explaining,
        explaining.then((known) => activitiesOf(request, found, criticalIds(known))),
        snapshot.row(`select ${COSTS} from run_costs where ${IS_OWN} and run_date = date '${found.run_date}'`, key),
        versionFact(request, found),
        snapshot.rows(...customFieldsQuery(found)),
        changeNotice(request, found),
        errorCard(request, found),
        relatives(request, found),
        evidence(request, found),
      ]);
    const figures = tiles([
      { label: isStillGoing(found) ? "Duration so far" : "Duration", value: duration(found.elapsed_ms) },
      { label: "Activities", value: whole(totals.activities) },
      { label: "Rows read", value: whole(totals.rows_read) || "–" },
      { label: "Rows written", value: whole(totals.rows_written) || "–" },
      { label: "Estimated cost", value: cost(costs) },
    ]);
    const details = facts([
      ["Pipeline", pipelineLink(request, found)],
      ["Definition", version],
      ["Run ID", html`<code>${key.id}</code>`],
      ["Start", local(found.started_at)],
      ["End", local(found.ended_at)],
      found.parent_run_id
        ? [
            "Parent",
            html`<a href="${runHref(request, found.source, found.parent_run_id)}">${cellText(found.trigger_label)}</a>`,
          ]
        : ["Triggered by", cellText(found.trigger_label)],
      ...callerFacts(found).filter(([, text]) => text),
      ["Run", found.is_debug ? "Debug" : cellText(found.run_label)],
      [
        "Annotations",
        entriesOf(found.annotations)
          .map(([, text]) => text)
          .join(", "),
      ],
    ]);
    const parameters = [
      ...entriesOf(found.parameters),
      ...fields.map((field): [string, string] => [fieldLabel(field), cellText(field.value)]),
      ...entriesOf(found.run_dimensions).filter(([, value]) => value),
    ];
    const name = cellText(found.pipeline_name);
    const url = (await runUrlsOf(request.context, [key.source]))(found);
    const original =
      url &&
      !found.is_debug &&
      html`<a href="${url}" rel="noreferrer">Open in ${url.startsWith("https://app.fabric.") ? "Fabric" : "Studio"}</a>`;
    const above = html`<a href="${address.to("/runs")}" data-back>Runs</a> / ${key.source}`;
    return {
      title: `${name} ${key.id.slice(0, 8)}`,
      body: html`${heading(html`${name} ${badge(found.status)}`, original, above)}${figures}${change}${error}${timingCard(request, explanation)}${activities}
<div class="pair">${card("Details", details)}${card("Parameters", parameters.length > 0 ? facts(parameters.map(([name, value]) => [name, html`<code>${value}</code>`])) : empty("This run has no parameters."))}</div>
${related}${proof}`,
    };
  },
};

async function relatives(request: PageRequest, found: ResultRow): Promise<Content> {
  const { source, run_id, run_group_id, is_rerun, is_latest } = found;
  const list = async (
    title: string,
    condition: string,
    id: Cell | undefined,
    filter: string,
    order: string,
  ): Promise<Content> => {
    const rows = await request.snapshot.rows(
      `select *, count(*) over () as total from (${listed(`from pipeline_runs where source = $source and ${condition}`)}) order by ${order}, run_id limit ${RELATIVES_SHOWN}`,
      { source: cellText(source), id: cellText(id) },
    );
    const total = Number(rows[0]?.total);
    const all = request.address.to("/runs", { source: cellText(source), [filter]: cellText(id) });
    const more = total > rows.length && html`<a href="${all}">All ${digits(total)}</a>`;
    return rows.some((row) => row.run_id !== run_id) && card(title, table(runColumns(request), rows), more);
  };
  return [
    await list(
      "Child runs",
      `parent_run_id = $id and ${daysAround(found)}`,
      run_id,
      "parent",
      "status <> 'Failed', run_at",
    ),
    (is_rerun !== 0 || !is_latest) &&
      (await list("Rerun group", "run_group_id = $id", run_group_id, "group", "run_at")),
  ];
}

async function evidence({ context, local }: PageRequest, found: ResultRow): Promise<Html> {
  // Readers of the tables need not have access to the archive.
  const hash = await rawFileOf(context, found).then(
    (entry) => (entry ? html`<code>${entry.sha256}</code>` : "The ledger does not list this file."),
    (error) => `The ledger could not be read. ${explain(error)}`,
  );
  return card(
    "Evidence",
    facts([
      ["Raw file", html`<code>archive/${cellText(found.raw_path)}</code>`],
      ["SHA-256", hash],
      ["Received", `${local(found.observed_at)}, in commit ${whole(found.commit_sequence)}`],
    ]),
    html`<code>runledger show ${cellText(found.run_id).slice(0, 8)} --raw</code> prints the exact bytes`,
  );
}
