// What is usual for a run and for the steps on its path. Both go by the rule of the open_runs view.
import { DAY } from "../../base/time.ts";
import { literal } from "../../sql/duckdb.ts";
import { USUAL, USUAL_SAMPLE } from "../../sql/usual.ts";
import { DID_RUN, during, listOf, type PathStep, type Tables, type TimedRun } from "./path.ts";

export interface UsualRun {
  runs: number;
  /** Null with too few runs. */
  durationMs: number | null;
  /** The start of the last earlier run that took no longer than that. */
  lastUsualAt: number | null;
}

export interface UsualStep {
  durationMs: number;
  queueMs: number;
  workMs: number;
  retryMs: number;
  /** From its run's start to its own. */
  offsetMs: number;
  /** The median, since rows are compared by their ratio. */
  rows: number | null;
  /** How often it runs in one run. */
  times: number;
}

export type UsualOf = (step: PathStep) => UsualStep | undefined;

const keyOf = (...parts: unknown[]): string => JSON.stringify(parts);
const usualOf = (column: string): string => `quantile_cont(${column}, ${USUAL.percentile})`;

export class History {
  private readonly scope: string;

  constructor(
    private readonly tables: Tables,
    source: string,
    private readonly run: TimedRun,
  ) {
    this.scope = during(source, { from: run.to - USUAL.days * DAY, to: run.to });
  }

  async ofRun(): Promise<UsualRun> {
    const [row] = await this.tables.rows(
      `with earlier as materialized (${this.successfulRuns([this.run.pipeline])}),
      usual as (select count(*) as runs, if(runs >= ${USUAL.leastRuns}, ${usualOf("succeeded_ms")}, null) as "durationMs" from earlier)
      select *, (select epoch_ms(max(run_at)) from earlier where succeeded_ms <= "durationMs" and run_at < epoch_ms(${this.run.from})) as "lastUsualAt"
      from usual`,
    );
    return row as unknown as UsualRun;
  }

  /** A step without a history of its own takes that of the activity which used to load its table, as after a renaming. */
  async ofSteps(steps: PathStep[]): Promise<UsualOf> {
    const own = await this.underNames(steps, ({ last }) => last.name);
    const unknown = steps.filter((step) => step.load?.table && !own(step));
    if (unknown.length === 0) return own;
    const rows = await this.tables.rows(
      `with earlier as (${this.successfulRuns(unknown.map(({ run }) => run.pipeline))})
      select earlier.pipeline_name, table_name, mode(activity_name) as name
      from (from table_loads where ${this.scope}) join earlier using (run_id)
      where table_name in ${listOf(unknown.map(itemOf))} and activity_name not in ${listOf(steps.map(({ last }) => last.name))}
      group by all`,
    );
    const names = new Map(rows.map((row) => [keyOf(row.pipeline_name, row.table_name), String(row.name)]));
    if (names.size === 0) return own;
    const former = await this.underNames(
      unknown,
      (step) => names.get(keyOf(step.run.pipeline, itemOf(step))) ?? step.last.name,
    );
    return (step) => own(step) ?? former(step);
  }

  /**
   * A step is compared with earlier ones that loaded the same table or, without a table, had the same iteration's hash.
   * With too few of those, it is compared with the longest of each earlier run, so that a loop's largest item is not blamed for its size.
   */
  private async underNames(steps: PathStep[], nameOf: (step: PathStep) => string): Promise<UsualOf> {
    const names = listOf(steps.map(nameOf));
    const pipelines = steps.map(({ run }) => run.pipeline);
    const own = `${this.scope} and activity_name in ${names} and run_id in (select run_id from earlier)`;
    const measures = ["durationMs", "queueMs", "workMs", "retryMs"];
    const usual = `${[...measures, "offsetMs"].map((name) => `${usualOf(name)} as ${name}`)}, median(rows) as rows`;
    const rows = await this.tables.rows(
      `with earlier as materialized (${this.successfulRuns(pipelines)}),
      loads as (select run_id, activity_run_id, min(table_name) as table_name from table_loads where ${own} group by all),
      tries as (
        select run_id, activity_name, coalesce(table_name, iteration_hash) as item, duration_ms, status, epoch_ms(started_at) as started,
          least(coalesce(queue_ms, 0), duration_ms) as queued, coalesce(rows_written, rows_read) as rows, iteration_hash
        from (from activity_runs where ${own} and duration_ms is not null and ${DID_RUN}) left join loads using (run_id, activity_run_id)
      ),
      joined as (
        select run_id, activity_name, any_value(item) as item, min(started) as started, max(rows) as rows, max(queued) as queueMs,
          if(iteration_hash is null, count(*), 1) as times,
          coalesce(max(duration_ms - queued) filter (status = 'Succeeded'), max(duration_ms - queued)) as workMs,
          coalesce(max(started) - min(started) filter (status in ('Failed', 'TimedOut')), 0) as retryMs
        from tries group by run_id, activity_name, tries.item, iteration_hash
      ),
      steps as materialized (
        select joined.*, pipeline_name, if(pipeline_name = ${literal(this.run.pipeline)}, run_id, coalesce(parent_run_id, run_id)) as family,
          queueMs + workMs + retryMs as durationMs,
          started - epoch_ms(run_at) as offsetMs
        from joined join earlier using (run_id)
      ),
      longest as (
        select pipeline_name, activity_name, ${measures.map((name) => `max(${name}) as ${name}`)}, min(offsetMs) as offsetMs,
          max(rows) as rows, sum(times) / count(distinct run_id) as times
        from steps group by pipeline_name, activity_name, family
      )
      select pipeline_name, activity_name, item, ${usual}, null as times
      from steps where item in ${listOf(steps.map(itemOf).filter(Boolean))}
      group by pipeline_name, activity_name, item having count(*) >= ${USUAL.leastRuns}
      union all
      select pipeline_name, activity_name, '', ${usual}, ${usualOf("times")}
      from longest group by pipeline_name, activity_name having count(*) >= ${USUAL.leastRuns}`,
    );
    const known = new Map(
      rows.map((row) => [keyOf(row.pipeline_name, row.activity_name, row.item), row as unknown as UsualStep]),
    );
    return (step) => {
      const [same, any] = [itemOf(step), ""].map((item) => known.get(keyOf(step.run.pipeline, nameOf(step), item)));
      return same ? { ...same, times: any?.times ?? 1 } : any;
    };
  }

  /**
   * Runs of other pipelines that began during this run may be its own children, so they do not count.
   * A name matches in any letter case, and comes back as it was given.
   */
  private successfulRuns(pipelines: string[]): string {
    const { id, pipeline, from, to } = this.run;
    return `select run_id, parent_run_id, given as pipeline_name, run_at, succeeded_ms
      from run_facts join unnest([${[...new Set(pipelines)].map(literal)}]::varchar[]) as names(given) on lower(pipeline_name) = lower(given)
      where ${this.scope} and ${USUAL_SAMPLE} is not null and run_id <> ${literal(id)}
        and run_at >= epoch_ms(${to - USUAL.days * DAY}) and run_at < epoch_ms(if(lower(given) = lower(${literal(pipeline)}), ${to}, ${from}))`;
  }
}

function itemOf({ load, last }: PathStep): string {
  return load?.table ?? last.iteration;
}
