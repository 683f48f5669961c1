-- One row for each run that had not ended when its source was last checked.
-- @checked_at When the source last answered. The run's age is measured up to then, so that it does not look hung just because collecting has stopped.
-- @age_ms How long the run had been going by then.
-- @usual_ms The 95th percentile of its pipeline's successful runs in the 60 days before, without reruns, which can skip work. Null with fewer than three.
-- @hung_after_ms Twice the usual duration, and at least 10 minutes more than it. With no usual duration, 24 hours.
-- @is_hung 1 when its age is over hung_after_ms.
with pipelines as (
    select source, coalesce(lower(pipeline_name), '') as name, min(run_date) as first_date
    from run_facts
    where is_final = 0 and is_open = 1
    group by source, coalesce(lower(pipeline_name), '')
),

-- The condition on run_date only spares the older files. A run can be queued for as long as the service keeps it, 45 days.
recent as (
    select
        r.source,
        r.run_id,
        r.pipeline_name,
        r.status,
        r.is_open,
        r.started_at,
        r.run_at,
        r.triggered_by,
        r.trigger_label,
        r.parent_run_id,
        r.origin,
        coalesce(c.checked_at, r.observed_at) as checked_at,
        {{usual_sample}} as succeeded_ms
    from run_facts as r
    join pipelines as o on o.source = r.source and o.name = coalesce(lower(r.pipeline_name), '')
    left join source_freshness as c on c.source = r.source
    where (r.is_open = 1 or r.run_at >= {{add_days(c.checked_at, -{{usual_days}})}})
        and r.run_date >= (select cast({{add_days(min(first_date), -{{usual_days}} - 46)}} as date) from pipelines)
),

measured as (
    select
        recent.*,
        {{ms_between(started_at, checked_at)}} as age_ms,
        count(succeeded_ms) over (partition by source, lower(pipeline_name)) as good_runs,
        {{percentile({{usual_percentile}}, succeeded_ms)}} over (partition by source, lower(pipeline_name)) as p95_ms
    from recent
),

limited as (
    select
        measured.*,
        case when good_runs < {{usual_least_runs}} then 86400000 when p95_ms > 600000 then 2 * p95_ms else p95_ms + 600000 end as hung_after_ms
    from measured
    where is_open = 1
)

select
    source,
    run_id,
    pipeline_name,
    status,
    started_at,
    triggered_by,
    parent_run_id,
    checked_at,
    age_ms,
    case when good_runs >= {{usual_least_runs}} then p95_ms end as usual_ms,
    case when age_ms > hung_after_ms then 1 else 0 end as is_hung,
    run_at,
    trigger_label,
    origin,
    hung_after_ms
from limited
