// Runs as the pages list them. They are read from Parquet for each page, so that a publish leaves nothing to load.
import type { Span } from "../base/spans.ts";
import type { Condition } from "../datasets/runs/filter.ts";
import type { ResultRow } from "../sql/duckdb.ts";
import { inScope, type PageRequest } from "./page-request.ts";
import { type Listing, orderOf, pageOfMany, rowKey } from "./parts/table.ts";

/** The columns that `listed` adds. */
export const ADDED_RUN_COLUMNS = "row_key, listed_at, elapsed_ms";

/** listed_at puts a run that is waiting to start before all that have started. */
const SORT_KEYS = `${rowKey("run_id")},
  case when is_open = 1 and started_at is null then timestamp '9999-01-01' else run_at end as listed_at`;

/** A SELECT of the matching runs. The joins of pipeline_runs are made only for a condition that needs them. */
export function runsWhere(condition: string): string {
  return `from ${/\bis_latest\b/.test(condition) ? "pipeline_runs" : "all_run_facts"} where ${condition}`;
}

/** Adds what a list shows, and sorts by, to a SELECT of runs. */
export function listed(runs: string): string {
  return `select r.*, ${SORT_KEYS}, case when is_final = 0 then age_ms else duration_ms end as elapsed_ms
    from (${runs}) as r left join (select source, run_id, age_ms from kept_open_runs) using (source, run_id)`;
}

/** The page of the matching runs that the URL asks for. */
export function pageOfRuns(
  request: PageRequest,
  listing: Listing,
  { sql, parameters }: Condition,
): Promise<ResultRow[]> {
  const isByDuration = orderOf(request.address, listing).includes("elapsed_ms");
  const matching = isByDuration ? listed(runsWhere(sql)) : `select *, ${SORT_KEYS} from (${runsWhere(sql)})`;
  return pageOfMany(request, listing, { sql: matching, parameters }, listed("from pipeline_runs"));
}

/** A condition on run_date: the days of the runs that started, or were going on, in a period. Other days' files are then not read. */
export async function daysOf({ snapshot, inSources }: PageRequest, { from, to }: Span): Promise<string> {
  const { first, last } = await snapshot.row(
    `select min(run_date) as first, max(run_date) as last from kept_days
    where ${inSources} and first_at < epoch_ms(${to}) and (open_runs > 0 or last_end_at >= epoch_ms(${from}))`,
  );
  return first ? `run_date between date '${first}' and date '${last}'` : "false";
}

/** A condition: the run is of a chosen source, and in the period. */
export async function runsInScope(request: PageRequest): Promise<string> {
  return `${await daysOf(request, request.period)} and ${inScope(request, "run_at")}`;
}
