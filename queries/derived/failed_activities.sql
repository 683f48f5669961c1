-- DuckDB. activity_tries stands for one source's files of a month and of the months beside it.
select
    *,
    coalesce(ended_at <= max(started_at) over (partition by source, run_id, activity_name, iteration_hash), false) and ended_at > started_at as was_retried
from activity_tries
qualify is_failed = 1
