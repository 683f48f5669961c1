-- DuckDB. activity_runs stands for one file of that table. A retry can fall on the next day, and so in another file.
select *, coalesce(status in ('Failed', 'TimedOut'), false) as is_failed
from activity_runs
semi join (from activity_runs where (status in ('Failed', 'TimedOut') or retry_attempt > 0) and is_debug is distinct from 1) using (source, run_id)
qualify retry_attempt > 0 or bool_or(is_failed) over (partition by source, run_date, run_id, activity_name, iteration_hash)
