import { html } from "hono/html";
import { chooseSources } from "../../archive/sources.ts";
import type { Span } from "../../base/spans.ts";
import { iso } from "../../base/time.ts";
import { clockDuration, digits } from "../../base/words.ts";
import { cellText } from "../../sql/cell.ts";
import { literal, type ResultRow } from "../../sql/duckdb.ts";
import { pageOfRuns, runsInScope } from "../listed-runs.ts";
import type { Html } from "../markup.ts";
import { type Page, samePeriod } from "../page-request.ts";
import { card, empty, heading, legend, tiles } from "../parts/blocks.ts";
import { cost, duration, money, percent, slowerBadge } from "../parts/cells.ts";
import { barChart, DURATION_STEPS, lineChart, roundSteps, type Series } from "../parts/charts.ts";
import { periodPicker } from "../parts/forms.ts";
import { runColumns, runListing } from "../parts/run-columns.ts";
import { table } from "../parts/table.ts";
import { onlyPipeline } from "../run-filters.ts";
import {
  COSTS,
  DURATIONS,
  type History,
  historyOf,
  OUTCOMES,
  outcomesCard,
  percentile,
  runsAndCosts,
} from "../run-history.ts";
import { sourceNotices } from "../source-health.ts";
import { changesOfPipeline } from "./pipeline-changes.ts";

export const pipeline: Page = {
  filters: ["in", "name", "from", "to"],
  defaultFrom: "30d",
  async render(asked) {
    const { address, snapshot } = asked;
    const [source = ""] = chooseSources(snapshot.sources, [address.one("in") ?? ""]);
    const wanted = address.one("name") ?? "";
    // An expectation can spell a name in another case, or name a pipeline that has never run.
    const known = await snapshot.row(
      `select pipeline_name from kept_pipelines where source = $source and lower(pipeline_name) = lower(cast($wanted as varchar))
      order by pipeline_name <> $wanted, last_date desc, pipeline_name limit 1`,
      { source, wanted },
    );
    const name = cellText(known.pipeline_name ?? wanted);
    const parameters = { source, name };
    const isOwn = "source = $source and lower(pipeline_name) = lower(cast($name as varchar))";
    const above = html`<a href="${address.to("/pipelines", samePeriod(asked))}" data-back>Pipelines</a> / ${source}`;
    const notices = await sourceNotices({ ...asked, inSources: `source = ${literal(source)}` });
    if (!known.pipeline_name) {
      const none = empty("The archive has no run of this pipeline. It has never run, or it has another name.");
      return { title: name, body: html`${heading(name, undefined, above)}${notices}${card("Runs", none)}` };
    }
    const request = { ...asked, inSources: "true" };
    const sql = `${isOwn} and ${await runsInScope(request)}`;
    const [changes, sums, newest, trend] = await Promise.all([
      changesOfPipeline(request, parameters),
      runsAndCosts(request, { sql, parameters }).then((runs) =>
        historyOf(request, runs, `${OUTCOMES}, ${DURATIONS}, ${COSTS}`),
      ),
      pageOfRuns(request, { ...runListing(request), pageSize: 10 }, { sql: `is_counted = 1 and ${sql}`, parameters }),
      snapshot.row(`from kept_trends where ${isOwn} and is_slower = 1`, parameters),
    ]);
    const [history, all] = [{ ...sums, marks: changes.marks }, sums.total];

    const filters = { source, ...onlyPipeline(name) };
    const runs = (status?: string): string => address.to("/runs", { ...filters, ...samePeriod(request), status });
    const href = ({ from, to }: Span): string => address.to("/runs", { ...filters, from: iso(from), to: iso(to) });
    const failed = Number(all.failed);
    const figures = tiles([
      { label: "Runs", value: digits(Number(all.runs)), href: runs() },
      { label: "Failed", value: digits(failed), href: runs("Failed"), tone: failed > 0 && "bad" },
      { label: "Success rate", value: percent(all.success_rate) },
      { label: "Median duration", value: duration(percentile(all, 0)) },
      { label: "95th percentile", value: duration(percentile(all, 1)) },
      { label: "Estimated cost", value: cost(all) },
    ]);
    const details =
      newest.length > 0 &&
      html`<div class="pair">${durationCard(history, href)}${costCard(history, all, href)}</div>
${card("Newest runs", table(runColumns(request), newest), html`<a href="${runs()}">All runs</a>`)}`;
    const slower =
      trend.is_slower === 1 &&
      html`<p>${slowerBadge(trend)} Its median is ${duration(trend.recent_median_ms)} in the last 7 days, and was ${duration(trend.earlier_median_ms)} in the 28 days before.</p>`;
    return {
      title: name,
      body: html`${heading(name, periodPicker(request), above)}${notices}${slower}${figures}${outcomesCard(request, history, filters)}${details}${changes.card}`,
    };
  },
};

function durationCard({ buckets, rows, marks }: History, href: (span: Span) => string): Html {
  const series: Series[] = [
    { name: "95th percentile", tone: "plain", values: rows.map((row) => percentile(row, 1)) },
    { name: "Median", tone: "busy", values: rows.map((row) => percentile(row, 0)) },
  ];
  const chart = rows.some((row) => row?.percentiles_ms)
    ? lineChart({ buckets, marks, series, href, format: clockDuration, steps: DURATION_STEPS })
    : empty("No run succeeded in this period.");
  return card("Duration of successful runs", chart, legend(series.map(({ tone, name }) => [tone, name])));
}

function costCard({ buckets, rows, marks }: History, all: ResultRow, href: (span: Span) => string): Html {
  const values = rows.map((row) => Number(row?.known_cost ?? 0));
  const series: Series[] = [{ name: "Estimated cost", tone: "busy", values }];
  const chart = values.some(Boolean)
    ? barChart({ buckets, marks, series, href, format: money, steps: roundSteps(-4) })
    : empty("These runs report no usage that has a price.");
  const note =
    all.is_cost_complete === 0 ? "A lower bound: some usage or price is not known" : "At the configured prices";
  return card("Estimated cost", chart, `${all.currency ? `In ${all.currency}. ` : ""}${note}; not the bill`);
}
