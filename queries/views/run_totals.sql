-- One row for each run that has activities, with their sums. A child run's activities count under the child.
select
    source,
    run_id,
    cast(sum(activities) as bigint) as activities,
    cast(sum(failed_activities) as bigint) as failed_activities,
    cast(sum(queue_ms) as bigint) as queue_ms,
    cast(sum(rows_read) as bigint) as rows_read,
    cast(sum(rows_written) as bigint) as rows_written,
    cast(sum(rows_skipped) as bigint) as rows_skipped,
    cast(sum(bytes_read) as bigint) as bytes_read,
    cast(sum(bytes_written) as bigint) as bytes_written
from base_activity_totals
group by source, run_id
