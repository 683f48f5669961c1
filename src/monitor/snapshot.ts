import { queryableSources } from "../datasets/runs/import/mixed-files.ts";
import type { Parameters, ResultRow, ResultSet } from "../sql/duckdb.ts";
import type { Reader } from "../tables/reader.ts";

/** Working out the costs of more runs than this at once takes too long for a page, and too much memory. */
export const MOST_RUNS_TO_PRICE = 150_000;

/**
 * What pages ask about again and again. Each is worked out once, into a table in memory.
 * Only kept_costs has a row for each run. It is narrow, and comes last because few pages wait for it.
 */
const KEPT = {
  kept_attention: "from attention",
  kept_open_runs: "from open_runs",
  kept_days: `select source, run_date, count(*) as runs, sum(is_open) as open_runs, min(run_at) as first_at, max(run_at) as last_at,
    greatest(last_at, max(ended_at)) as last_end_at from all_run_facts group by source, run_date`,
  kept_event_types: "from event_types",
  kept_daily_events: "from daily_events",
  kept_trends: "from pipeline_trends",
  kept_coverage:
    "select c.*, l.value as type from coverage as c left join source_labels as l on l.source = c.source and l.label = 'type'",
  kept_problems: "from source_problems",
  kept_freshness: "from source_freshness",
  kept_pipelines: "select source, pipeline_name, max(last_date) as last_date from base_pipeline_spans group by all",
  kept_costs: "select source, pipeline_name, run_date, run_at, known_cost, is_complete, currency from run_costs",
};

/** Only one page needs each of these, so it is made on first use. */
const KEPT_ON_DEMAND = {
  kept_changed_before_failure: "from changed_before_failure",
  kept_tables: `select t.*, coalesce(l.table_label, table_name) as table_label from table_freshness as t
    left join table_labels as l on l.source = t.source and l.table_key = lower(table_name) and l.table_place = t.table_place`,
  kept_unusual_loads: "from unusual_loads",
  kept_trigger_statuses: "select distinct status from trigger_runs where status is not null",
};

/** The tables as one publish left them. */
export class Snapshot {
  private readonly kept = new Map<string, Promise<unknown>>();

  constructor(
    readonly reader: Reader,
    readonly sources: string[],
    /** Every source, with its labels. */
    readonly labels: ReadonlyMap<string, Record<string, string>>,
  ) {}

  static async of(reader: Reader): Promise<Snapshot> {
    const sources = await queryableSources(reader);
    const rows = await reader.rows("select source, label, value from source_labels");
    const labelsOf = (name: string): Record<string, string> =>
      Object.fromEntries(rows.filter(({ source }) => source === name).map(({ label, value }) => [label, value]));
    return new Snapshot(reader, sources, new Map(sources.map((name) => [name, labelsOf(name)])));
  }

  /** Whether another version of runledger made some of the tables, which may then lack what this one adds. */
  get isOutdated(): boolean {
    return this.reader.tables.outdatedSources.length > 0;
  }

  async rows(sql: string, parameters?: Parameters): Promise<ResultRow[]> {
    await this.prepare(sql);
    return this.reader.rows(sql, parameters);
  }

  /** For a query that always gives one row. */
  async row(sql: string, parameters?: Parameters): Promise<ResultRow> {
    return (await this.rows(sql, parameters))[0] ?? {};
  }

  async stream(sql: string, parameters?: Parameters): Promise<ResultSet> {
    await this.prepare(sql);
    return this.reader.stream(sql, parameters);
  }

  /** Makes the kept tables that some SQL names or, without any, all that pages usually need. */
  async prepare(sql?: string): Promise<void> {
    for (const [name, select] of Object.entries(sql ? { ...KEPT, ...KEPT_ON_DEMAND } : KEPT)) {
      if (sql && !sql.includes(name)) continue;
      if (!this.kept.has(name)) this.kept.set(name, this.make(name, select));
      await this.kept.get(name);
    }
  }

  private async make(name: string, select: string): Promise<void> {
    await this.prepare(select);
    if (name !== "kept_costs") return void (await this.reader.rows(`create table ${name} as ${select}`));
    await this.reader.rows(`create table ${name} as ${select} limit 0`);
    const parts = await this.rows(
      `select min(run_date) as first, max(run_date) as last
      from (select run_date, sum(runs) over (order by run_date) // ${MOST_RUNS_TO_PRICE} as part from kept_days) group by part`,
    );
    for (const { first, last } of parts)
      await this.reader.rows(`insert into ${name} ${select} where run_date between date '${first}' and date '${last}'`);
  }
}
