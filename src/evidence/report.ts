import { html, raw } from "hono/html";
import { COVERAGE_MEANINGS, type PeriodRange } from "../archive/coverage.ts";
import type { RetirementSummary } from "../archive/retirements.ts";
import { localTimes } from "../base/period.ts";
import type { Span } from "../base/spans.ts";
import { iso } from "../base/time.ts";
import { clockDuration, count, digits, roughly } from "../base/words.ts";
import { cellText } from "../sql/cell.ts";
import type { ResultRow } from "../sql/duckdb.ts";
import type { PeopleAndChanges } from "./people-and-changes.ts";
import { definitionsSection, gapsIn, logShortfall, peopleSection } from "./people-report.ts";
import { retirementsSection } from "./retirements-report.ts";

export interface ReportFacts {
  source: string;
  origin: string;
  period: Span;
  timezone: string;
  pipelines: string[] | undefined;
  hasRaw: boolean;
  madeAt: number;
  receipt: string;
  retirements: RetirementSummary[];
  coverage: PeriodRange[];
  outcomes: ResultRow[];
  /** The first of the runs that failed. */
  failures: ResultRow[];
  debugRuns: number;
  people: PeopleAndChanges;
  /** The Activity Log's, if it was ever asked for. */
  logCoverage: PeriodRange[] | undefined;
}

const MEANINGS: Record<string, string> = {
  ...COVERAGE_MEANINGS,
  "before the archive": "The archive makes no claim about this time.",
  "not yet collected": "No poll has reached this time.",
};

const STYLE = raw(`
  body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f24; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
  h1 { margin-bottom: 0 } h2 { margin-top: 2rem; font-size: 1.15rem }
  table { border-collapse: collapse; width: 100% } th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #d8dee4 }
  th { font-size: .85rem; color: #57606a } .n { text-align: right; font-variant-numeric: tabular-nums } .t { white-space: nowrap }
  td.long, pre { overflow-wrap: anywhere; white-space: pre-wrap } pre, code { font-size: .8rem } .quiet { color: #57606a }
  .verdict { padding: .7rem 1rem; border-left: 4px solid #1a7f37; background: #effaf1 } .verdict.gaps { border-color: #bf8700; background: #fff8e5 }
  .bar { display: flex; height: 1.2rem; margin: 1rem 0; print-color-adjust: exact } .bar span { min-width: 3px; background: #afb8c1 }
  .bar .covered { background: #1a7f37 } .bar .pending { background: #54aeff } .bar .unconfirmed { background: #d4a72c } .bar .pruned { background: #8c959f } .bar .lost { background: #cf222e }`);

export function pageStart(title: string): ReturnType<typeof html> {
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style>
<h1>${title}</h1>`;
}

/** The end of every report. @param rawFiles says whether they are in the bundle, and what they can hold. */
export function evidenceSection(rawFiles: string, receipt: string): ReturnType<typeof html> {
  return html`<h2>Evidence</h2>
<p>This page and the CSV files were made from the raw files, with secrets masked.
${rawFiles}
README.txt says how to check the bundle. Each of its ledgers ends with the commit that is named here:</p>
<pre>${receipt}</pre>
</html>`;
}

/** One page that needs no script, font or network. */
export async function renderReport(facts: ReportFacts): Promise<string> {
  const { source, origin, period, timezone, pipelines, coverage, outcomes, failures } = facts;
  const local = localTimes(timezone);
  const length = ({ from, to }: { from: string; to: string }): number => Date.parse(to) - Date.parse(from);
  const gaps = gapsIn(coverage);
  const namesMissing = logShortfall(gapsIn(facts.logCoverage).length);
  const total = (column: string): number => outcomes.reduce((sum, row) => sum + Number(row[column]), 0);
  const counts = ["runs", "succeeded", "failed", "cancelled", "other"];
  const verdict =
    gaps.length === 0
      ? "The archive covers the whole period."
      : `The archive does not cover the whole period: it has ${count(gaps.length, "gap")}, of ${roughly(gaps.reduce((sum, gap) => sum + length(gap), 0))} in all.`;

  const page = await html`${pageStart(`Run history of ${source}`)}
<p class="quiet">${origin}<br>Runs that started from ${local(iso(period.from))} up to ${local(iso(period.to))}${pipelines && `, of the pipelines ${pipelines.join(", ")}`}.
All times are ${timezone}. Exported ${local(iso(facts.madeAt))}.</p>
<p class="verdict ${(gaps.length > 0 || namesMissing) && "gaps"}">${verdict} Of ${count(total("runs"), "run")}, ${digits(total("succeeded"))} succeeded and ${digits(total("failed"))} failed.${namesMissing && ` ${namesMissing}`}</p>

<h2>Coverage</h2>
<div class="bar">${coverage.map((range) => html`<span class="${range.state}" style="flex: ${length(range)}" title="${range.state}"></span>`)}</div>
<table><tr><th>From<th>To<th>State<th>Meaning
${coverage.map(({ from, to, state }) => html`<tr><td class="t">${local(from)}<td class="t">${local(to)}<td>${state}<td>${MEANINGS[state]}\n`)}</table>
<p class="quiet">Coverage goes by the time at which a run last changed, so a run that started in the period and ended in a later gap can be missing or unfinished here.</p>

${retirementsSection(facts.retirements, local)}

<h2>Outcomes</h2>
<table><tr><th>Pipeline<th class="n">Runs<th class="n">Succeeded<th class="n">Failed<th class="n">Cancelled<th class="n">Open or other<th class="n">Median duration of successes
${outcomes.map((row) => html`<tr><td class="long">${cellText(row.pipeline_name)}${counts.map((name) => html`<td class="n">${digits(Number(row[name]))}`)}<td class="n">${clockDuration(row.median_ms)}\n`)}
<tr><th>All${counts.map((name) => html`<th class="n">${digits(total(name))}`)}<th></table>
${facts.debugRuns > 0 && html`<p class="quiet">The CSV files also have ${count(facts.debugRuns, "debug run")}, which this page leaves out.</p>`}

<h2>Failed runs</h2>
${failures.length === 0 ? html`<p>None.</p>` : html`<table><tr><th>Started<th>Pipeline and run<th>Rerun<th>Error`}
${failures.map((row) => html`<tr><td class="t">${local(row.started_at)}<td>${cellText(row.pipeline_name)}<br><code class="t">${cellText(row.run_id)}</code><td>${row.is_latest ? "no" : "yes"}<td class="long">${cellText(row.error_message)}\n`)}
${failures.length > 0 && html`</table>`}
${failures.length < total("failed") && html`<p>These are the first ${digits(failures.length)}. pipeline_runs.csv has them all.</p>`}

${peopleSection(facts.people, facts.logCoverage, local)}

${definitionsSection(facts.people, local)}

${evidenceSection(facts.hasRaw ? "The raw files are in data/archive/raw. They are not masked, so they can hold secrets, other pipelines' runs and definitions, and people's addresses." : "The raw files are not in this bundle; the ledger has their hashes.", facts.receipt)}
`;
  return page.toString();
}
