import { html } from "hono/html";
import type { Span } from "../../base/spans.ts";
import { iso } from "../../base/time.ts";
import { count } from "../../base/words.ts";
import type { Condition } from "../../datasets/runs/filter.ts";
import { cellText } from "../../sql/cell.ts";
import { literal, type ResultRow } from "../../sql/duckdb.ts";
import { millisecondOf } from "../buckets.ts";
import { daysOf, runsWhere } from "../listed-runs.ts";
import { type Page, type PageRequest, samePeriod } from "../page-request.ts";
import { nothingFound } from "../parts/blocks.ts";
import { pipelineLink, runHref, statusWords, toneOf, whole } from "../parts/cells.ts";
import { type Bar, Gantt } from "../parts/gantt.ts";
import { SOURCE_COLUMN } from "../parts/run-columns.ts";
import { type Listing, pagedTable, pageOf, TABLE_FILTERS } from "../parts/table.ts";
import { clockTicks } from "../parts/time-axis.ts";
import {
  activeFrom,
  endOf,
  matchingRuns,
  onlyPipeline,
  RUN_FILTERS,
  runFilterForm,
  runsHeading,
  typedFilterProblem,
} from "../run-filters.ts";
import { shownPeriod } from "../run-history.ts";
import { sourceNotices } from "../source-health.ts";

/** Runs of one pipeline and status share a bar when they overlap, or start within the same hundredth of the period. */
const SLOTS = 100;

export const timeline: Page = {
  filters: [...RUN_FILTERS, ...TABLE_FILTERS],
  defaultFrom: "24h",
  async render(request) {
    const refusal = await typedFilterProblem(request);
    if (refusal) return { title: "Timeline", body: refusal };
    const period = await shownPeriod(request);
    // A run that started earlier and was still going belongs in the picture too.
    const started = await matchingRuns({ ...request, period: { from: 0, to: request.period.to } });
    const days = await daysOf(request, { from: period.from, to: request.period.to });
    const active = Math.max(period.from, (await activeFrom(request)) ?? 0);
    const matching = {
      ...started,
      sql: runsWhere(`${days} and ${started.sql} and ${endOf(request)} >= ${active}`),
    };
    const gantt = new Gantt(period, clockTicks(request, period));
    const listing: Listing = {
      defaultSort: "name",
      thenBy: "source, pipeline_name",
      pageSize: 25,
      columns: [
        {
          title: "Pipeline",
          sort: "name",
          look: "name",
          cell: (row) => pipelineLink(request, row, samePeriod(request)),
        },
        SOURCE_COLUMN,
        { title: "Runs", sort: "-runs", look: "number minor", cell: (row) => whole(row.runs) },
        { title: gantt.axis(), look: "gantt", cell: (row) => gantt.lane(tracksOf(row)) },
      ],
    };
    const lanes = await pageOf(
      request,
      listing,
      `select source, arg_max(pipeline_name, run_at) as pipeline_name, lower(r.pipeline_name) as name, count(*) as runs
      from (${matching.sql}) as r group by source, name`,
      matching.parameters,
    );
    const groups = lanes.length > 0 ? await groupsOf(request, matching, lanes, period) : [];
    // Each status has a track of its own, so that a failed run and a good one never cover each other.
    const tracksOf = (lane: ResultRow): Bar[][] => {
      const own = groups.filter((group) => group.lane === lanes.indexOf(lane));
      return [...new Set(own.map(({ status }) => status))].map((status) =>
        withoutOverlaps(
          gantt,
          own.filter((group) => group.status === status),
        ).map((group) => barOf(request, lane, group, active)),
      );
    };
    const chart = lanes.length > 0 ? pagedTable(request, listing, lanes) : nothingFound(request, "runs");
    return {
      title: "Timeline",
      body: html`${runsHeading(request)}${await sourceNotices(request)}${await runFilterForm(request)}<section class="card">${chart}</section>`,
    };
  },
};

/** Runs of one lane and status, from the first one's start to the last end. */
interface RunGroup extends Span {
  lane: number;
  status: string;
  runs: number;
  /** Of any one of them. */
  runId: string;
  lastStart: number;
}

/** Failures come first, and then the groups are in order of time. */
async function groupsOf(
  request: PageRequest,
  matching: Condition,
  lanes: ResultRow[],
  period: Span,
): Promise<RunGroup[]> {
  const names = lanes.map((row, lane) => `(${lane}, ${literal(cellText(row.source))}, $lane${lane})`);
  const rows = await request.snapshot.rows(
    `select lane, status, count(*) as runs, any_value(run_id) as run_id, ${millisecondOf("min(run_at)")} as first_start,
      ${millisecondOf("max(run_at)")} as last_start, max(${endOf(request)}) as last_end
    from (${matching.sql})
    join (values ${names}) as lanes(lane, lane_source, lane_name) on source = lane_source and coalesce(lower(pipeline_name), '') = lane_name
    group by lane, status, (${millisecondOf("run_at")} - ${period.from}) // ${Math.ceil((period.to - period.from) / SLOTS)}
    order by status <> 'Failed', first_start`,
    {
      ...matching.parameters,
      ...Object.fromEntries(lanes.map((row, lane) => [`lane${lane}`, cellText(row.name)])),
    },
  );
  return rows.map((row) => ({
    lane: Number(row.lane),
    status: cellText(row.status),
    runs: Number(row.runs),
    runId: cellText(row.run_id),
    from: Number(row.first_start),
    lastStart: Number(row.last_start),
    to: Number(row.last_end),
  }));
}

function withoutOverlaps(gantt: Gantt, groups: RunGroup[]): RunGroup[] {
  const joined: RunGroup[] = [];
  for (const group of groups) {
    const last = joined.at(-1);
    if (last && gantt.wouldOverlap(last, group.from))
      Object.assign(last, {
        runs: last.runs + group.runs,
        lastStart: group.lastStart,
        to: Math.max(last.to, group.to),
      });
    else joined.push({ ...group });
  }
  return joined;
}

/** @param active Runs that ended before this time are not in the picture, so the bar's link leaves them out too. */
function barOf(request: PageRequest, lane: ResultRow, group: RunGroup, active: number): Bar {
  const { from, to, status, runs, runId, lastStart } = group;
  const [source, pipeline] = [cellText(lane.source), cellText(lane.pipeline_name)];
  const filters = {
    source,
    ...onlyPipeline(pipeline),
    status,
    from: iso(from),
    to: iso(lastStart + 1),
    sort: undefined,
    active: from < active ? iso(active) : undefined,
  };
  return {
    from,
    to,
    tone: toneOf(status),
    title: `${statusWords(status)}: ${count(runs, "run")} from ${request.local(iso(from))}`,
    href: runs === 1 ? runHref(request, source, runId) : request.address.with(filters, "/runs"),
  };
}
