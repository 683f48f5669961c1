// What a capable user would write for the same questions: DuckDB on one plain Parquet file of runs, and one of activities.
import { scratch } from "../tests/support/processes.ts";
import type { SharedLake } from "./lakes.ts";
import { duckdb } from "./measure.ts";

const RUN_COLUMNS =
  "run_id, run_group_id, parent_run_id, pipeline_name, status, started_at, ended_at, duration_ms, triggered_by, seen_superseded, error_message, parameters, annotations";
const ACTIVITY_COLUMNS =
  "run_id, activity_run_id, activity_name, activity_type, status, started_at, ended_at, duration_ms, queue_ms, error_code, error_message, rows_read, rows_written, bytes_read, bytes_written, usage";

/** Makes the two files. @returns a function that times a query on them, as a whole process. */
export async function plainCopyOf({ folder }: SharedLake) {
  const own = scratch();
  const copy = (table: string, columns: string, name: string) =>
    `copy (select ${columns.replace(/\w+_at/g, "make_timestamp(epoch_us($&)) as $&")} from '${folder}/lake/tables/${table}/*/*.parquet') to '${name}.parquet'`;
  await duckdb(own, `${copy("pipeline_runs", RUN_COLUMNS, "r")}; ${copy("activity_runs", ACTIVITY_COLUMNS, "a")}`);
  return (sql: string) => duckdb(own, sql.replace(/(?<=(?:from|join) )[ra]\b/g, "'$&.parquet' as $&"));
}

export const PLAIN_RUNS = "from r order by started_at desc limit 40";
export const PLAIN_FILTERED_RUNS =
  "from r where status = 'Failed' and pipeline_name = 'load_7' and seen_superseded = 0 order by started_at desc limit 40";
export const plainShow = (id: string) =>
  `from r where '${id}' in (run_id, parent_run_id); from a where run_id = '${id}' order by started_at`;

const TOTALS = `select run_id, count(*) as activities, count(*) filter (status = 'Failed') as failed, sum(queue_ms) as queue_ms,
  sum(rows_read) as rows_read, sum(rows_written) as rows_written, sum(bytes_read) as bytes_read, sum(bytes_written) as bytes_written from a group by run_id`;
const COSTS = `select run_id, pipeline_name, started_at, cost from r left join (
    select run_id, sum(u.quantity * case u.meter when 'DataMovement' then 0.25 else 0.005 end) as cost
    from (select run_id, unnest(from_json(usage, '[{"meter": "varchar", "quantity": "double"}]')) as u from a) group by run_id
  ) using (run_id)`;
const ERRORS = `select cast(started_at as date) as day, error_code, regexp_replace(error_message, '[0-9a-f-]{36}|\\d+', '#', 'g') as signature, ended_at
  from a where status = 'Failed'`;
const SINCE = (days: number) => `epoch_us(started_at) > epoch_us(now()) - ${days} * 86400e6`;

/**
 * By the view that they stand in for. They leave out its finer points, such as reruns and child runs.
 * Nobody would write the other views by hand, so those have no baseline.
 */
export const PLAIN_VIEWS: Record<string, string> = {
  run_totals: TOTALS,
  run_costs: COSTS,
  pipeline_costs: `select pipeline_name, date_trunc('month', started_at), count(*), sum(cost) from (${COSTS}) group by all`,
  pipeline_days: `select pipeline_name, cast(started_at as date), count(*), count(*) filter (status = 'Failed'),
      quantile_cont(duration_ms, [0.5, 0.95]) filter (status = 'Succeeded'), sum(queue_ms), sum(rows_read), sum(rows_written), sum(bytes_read), sum(bytes_written)
    from r left join (${TOTALS}) using (run_id) group by all`,
  pipeline_trends: `select pipeline_name, median(duration_ms) filter (${SINCE(7)}), median(duration_ms) filter (not ${SINCE(7)})
    from r where status = 'Succeeded' and ${SINCE(35)} group by all`,
  open_runs: "from r where status in ('Queued', 'InProgress', 'Canceling')",
  failing_pipelines: `select pipeline_name, arg_max(run_id, ended_at), arg_max(error_message, ended_at) from r
    where status in ('Succeeded', 'Failed') group by all having arg_max(status, ended_at) = 'Failed'`,
  failures: `select r.*, cause from r left join (
      select run_id, arg_max([activity_name, error_code, error_message], ended_at) as cause from a where status = 'Failed' group by run_id
    ) using (run_id) where status = 'Failed'`,
  activity_failures: `select pipeline_name, r.status as run_status, run_id, activity_name, activity_type, a.ended_at, error_code, a.error_message
    from a join r using (run_id) where a.status = 'Failed'`,
  run_parameters: `select run_id, pipeline_name, started_at, unnest(map_entries(from_json(parameters, '"map(varchar, varchar)"')), recursive := true) from r`,
  run_annotations: `select run_id, pipeline_name, started_at, unnest(from_json(annotations, '["varchar"]')) from r`,
  daily_events: `select day, error_code, signature, count(*) from (${ERRORS}) group by all`,
  event_types: `select error_code, signature, count(*), min(ended_at), max(ended_at) from (${ERRORS}) group by all`,
};
