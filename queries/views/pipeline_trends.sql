-- One row for each pipeline: its median duration in the last 7 days against the 28 days before.
-- Names that differ only in letter case are one pipeline. Only original runs that succeeded count, since a rerun can skip work.
-- @recent_runs How many such runs started in the last 7 days.
-- @earlier_runs How many in the 28 days before.
-- @recent_median_ms The median duration of the recent runs.
-- @earlier_median_ms The median duration of the earlier runs.
-- @slowdown Recent divided by earlier.
-- @is_slower 1 when it takes at least 20% and 10 seconds longer, with three or more runs on each side.
with runs as (
    select
        source,
        pipeline_name,
        lower(pipeline_name) as pipeline_key,
        case when run_at >= {{add_days({{now}}, -7)}} then succeeded_ms end as recent_ms,
        case when run_at < {{add_days({{now}}, -7)}} then succeeded_ms end as earlier_ms
    from run_facts
    where status = 'Succeeded' and coalesce(is_rerun, 0) = 0
        and run_date >= cast({{add_days({{now}}, -36)}} as date) and run_at >= {{add_days({{now}}, -35)}}
),

medians as (
    select distinct
        source,
        min(pipeline_name) over (partition by source, pipeline_key) as pipeline_name,
        count(recent_ms) over (partition by source, pipeline_key) as recent_runs,
        count(earlier_ms) over (partition by source, pipeline_key) as earlier_runs,
        {{percentile(0.5, recent_ms)}} over (partition by source, pipeline_key) as recent_median_ms,
        {{percentile(0.5, earlier_ms)}} over (partition by source, pipeline_key) as earlier_median_ms
    from runs
)

select
    medians.*,
    recent_median_ms / nullif(earlier_median_ms, 0) as slowdown,
    case
        when recent_runs >= 3 and earlier_runs >= 3
            and recent_median_ms >= {{slower_factor}} * earlier_median_ms and recent_median_ms >= earlier_median_ms + {{slower_by_ms}} then 1
        else 0
    end as is_slower
from medians
