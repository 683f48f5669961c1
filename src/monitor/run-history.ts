// Runs added up over time, for the charts.

import type { Span } from "../base/spans.ts";
import { iso, MINUTE } from "../base/time.ts";
import { digits } from "../base/words.ts";
import type { Condition } from "../datasets/runs/filter.ts";
import type { ResultRow } from "../sql/duckdb.ts";
import type { Changes } from "./address.ts";
import { type Bucket, bucketsOf, millisecondOf, type Unit, unitFor } from "./buckets.ts";
import type { Html } from "./markup.ts";
import type { PageRequest } from "./page-request.ts";
import { card, legend, nothingFound } from "./parts/blocks.ts";
import { timeOf } from "./parts/cells.ts";
import { barChart, type Mark, type Series } from "./parts/charts.ts";
import { MOST_RUNS_TO_PRICE } from "./snapshot.ts";

/** Every zone in use is a whole number of these away from UTC, so none of them lies in two buckets. */
const SLOT = 15 * MINUTE;

const CHANGE = { tone: "warn", name: "Change" } as const;

export const OUTCOMES = `count(is_counted) as runs, count(*) filter (success = 1) as succeeded, count(*) filter (success = 0) as failed,
  avg(success) as success_rate`;

export const DURATIONS = `quantile_cont(succeeded_ms, [0.5, 0.95]) as percentiles_ms`;

export const COSTS = "sum(known_cost) as known_cost, min(is_complete) as is_cost_complete, min(currency) as currency";

/** A FROM and a WHERE: the costs of the matching runs. */
export async function costsWhere({ snapshot }: PageRequest, { sql, parameters }: Condition): Promise<string> {
  const count = `select count(*) as runs from run_facts where ${sql}`;
  const isKept = snapshot.isPriced || Number((await snapshot.row(count, parameters)).runs) > MOST_RUNS_TO_PRICE;
  return `from ${isKept ? "kept_costs" : "run_costs"} where ${sql}`;
}

/** A SELECT for those three kinds of sums. Each run has a second row with its cost, which is quicker than a join. */
export async function runsAndCosts(request: PageRequest, runs: Condition): Promise<Condition> {
  return {
    sql: `select run_at, is_counted, success, succeeded_ms from run_facts where ${runs.sql}
      union all by name select run_at, known_cost, is_complete, currency ${await costsWhere(request, runs)}`,
    parameters: runs.parameters,
  };
}

export function percentile(row: ResultRow | undefined, index: 0 | 1): number | undefined {
  return (row?.percentiles_ms as number[] | null | undefined)?.[index];
}

export interface History {
  unit: Unit;
  buckets: Bucket[];
  /** One for each bucket that has runs, in the bucket's place. */
  rows: (ResultRow | undefined)[];
  /** Of the whole period. */
  total: ResultRow;
  marks?: Mark[];
}

/** The part of the period in which the archive has runs, or could have had by now. */
export async function shownPeriod({ snapshot, period, inSources, now }: PageRequest): Promise<Span> {
  const { first, last } = await snapshot.row(
    `select min(first_at) as first, max(last_at) as last from kept_days where ${inSources}`,
  );
  const from = Math.max(period.from, timeOf(first) || 0);
  return { from, to: Math.max(from + 1, Math.min(period.to, Math.max(now, timeOf(last) + 1 || 0))) };
}

/** @param runs is a SELECT of run_at and of what the sums need. */
export async function historyOf(request: PageRequest, runs: Condition, sums: string): Promise<History> {
  const period = await shownPeriod(request);
  const unit = unitFor(period);
  const buckets = bucketsOf(period, unit, request.timezone);
  const slots = buckets.map(({ from }) => Math.floor(from / SLOT));
  // A run finds its bucket by its slot. Converting each run's time to the zone would be slower.
  const found = await request.snapshot.rows(
    `with runs as materialized (${runs.sql}),
    slots as (
      select slot, place
      from (select distinct ${millisecondOf("run_at")} // ${SLOT} as slot from runs)
      asof join (select unnest([${slots}]) as slot, unnest(range(${slots.length})) as place) using (slot)
    )
    select place, ${sums} from runs join slots on slot = ${millisecondOf("run_at")} // ${SLOT} group by rollup (place)`,
    runs.parameters,
  );
  const rowAt = (index: number | null): ResultRow | undefined => found.find(({ place }) => place === index);
  return { unit, buckets, rows: buckets.map((_, index) => rowAt(index)), total: rowAt(null) ?? {} };
}

/** Each bar leads to its runs. */
export function outcomesCard(request: PageRequest, history: History, filters: Changes = {}): Html {
  const { unit, buckets, rows, marks } = history;
  const counts = (column: string): number[] => rows.map((row) => Number(row?.[column] ?? 0));
  const series: Series[] = [
    { name: "Failed", tone: "bad", values: counts("failed") },
    { name: "Succeeded", tone: "good", values: counts("succeeded") },
    {
      name: "Open or cancelled",
      tone: "plain",
      values: rows.map((row) => (row ? Number(row.runs) - Number(row.succeeded) - Number(row.failed) : 0)),
    },
  ];
  const href = ({ from, to }: Span): string =>
    request.address.to("/runs", { ...filters, from: iso(from), to: iso(to) });
  return history.total.runs === 0
    ? card("Runs", nothingFound(request, "runs"))
    : card(
        `Runs by ${unit}`,
        barChart({ buckets, marks, series, href, format: digits }),
        legend([...series, ...(marks?.length ? [CHANGE] : [])].map(({ tone, name }) => [tone, name])),
      );
}
