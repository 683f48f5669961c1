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

const PARTS_TO_PRICE = `select min(run_date) as first, max(run_date) as last
  from (select run_date, sum(runs) over (order by run_date) // ${MOST_RUNS_TO_PRICE} as part from kept_days) group by part`;

/** The tables as one publish left them. */
export class Snapshot {
  /** Whether kept_costs is whole, so that a query need not wait for it. */
  isPriced = false;
  /** The statements that have been started, of those that make the kept tables. */
  private readonly started = new Map<string, Promise<ResultRow[]>>();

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

  /** Whether the tables may lack something, whatever the sources' health. */
  get isInDoubt(): boolean {
    const { outdatedSources, unfinishedSources } = this.reader.tables;
    return outdatedSources.length + unfinishedSources.length > 0;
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

  /** Runs one more of the statements that make what pages usually need. @returns false when none was left. */
  async prepareMore(): Promise<boolean> {
    for await (const statement of this.statementsFor(Object.keys(KEPT).join())) {
      const isNew = !this.started.has(statement);
      await this.once(statement);
      if (isNew) return true;
    }
    return false;
  }

  private async prepare(sql: string): Promise<void> {
    for await (const statement of this.statementsFor(sql)) await this.once(statement);
  }

  /** The statements that make the kept tables that some SQL names. Each must have run before the next is asked for. */
  private async *statementsFor(sql: string): AsyncGenerator<string> {
    for (const [name, select] of Object.entries({ ...KEPT, ...KEPT_ON_DEMAND })) {
      if (!sql.includes(name)) continue;
      if (name === "kept_costs") yield* this.pricing();
      else yield `create table ${name} as ${select}`;
    }
  }

  private async *pricing(): AsyncGenerator<string> {
    yield* this.statementsFor(PARTS_TO_PRICE);
    yield `create table kept_costs as ${KEPT.kept_costs} limit 0`;
    for (const { first, last } of await this.once(PARTS_TO_PRICE))
      yield `insert into kept_costs ${KEPT.kept_costs} where run_date between date '${first}' and date '${last}'`;
    this.isPriced = true;
  }

  private once(statement: string): Promise<ResultRow[]> {
    const result = this.started.get(statement) ?? this.reader.rows(statement);
    this.started.set(statement, result);
    return result;
  }
}
