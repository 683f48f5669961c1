-- One row for each pipeline that is failing now: the last of its runs to finish failed, however long ago. Cancelled runs do not count.
-- Runs that share a parent run, a trigger firing or an incident count as one attempt, which has failed if any of them did.
-- A child pipeline that fails under one parent pipeline stays listed even if it succeeds under another.
-- A failed run is cleared when its own rerun succeeds, or a later run in the same attempt with the same parameters.
-- @failed_runs How many of its runs have failed and are not cleared. The other columns describe the last of them.
with attempts as (
    select
        source,
        run_id,
        lower(pipeline_name) as pipeline_key,
        case when parent_run_id is null then '' else lower(coalesce(parent_pipeline_name, '?')) end as caller_key,
        coalesce(parent_run_id, case when coalesce(is_rerun, 0) = 0 then trigger_run_id end, run_id) as siblings_key,
        parameters,
        success,
        run_at,
        finished_at
    from run_facts
    where status = 'Failed' or (status = 'Succeeded' and coalesce(is_rerun, 0) = 0)
),

troubled as (
    select distinct source, coalesce(parent_run_id, case when coalesce(is_rerun, 0) = 0 then trigger_run_id end, run_id) as siblings_key
    from run_facts
    where status = 'Failed'
),

-- Of the many runs that have no failed sibling, only the last finish is kept.
condensed as (
    select
        a.source,
        a.pipeline_key,
        a.caller_key,
        t.siblings_key,
        case when t.siblings_key is not null then a.parameters end as parameters_key,
        case when a.success = 0 then a.run_id end as failed_run_id,
        max(a.run_at) as run_at,
        max(a.finished_at) as finished_at
    from attempts as a
    left join troubled as t on t.source = a.source and t.siblings_key = a.siblings_key
    group by
        a.source, a.pipeline_key, a.caller_key, t.siblings_key,
        case when t.siblings_key is not null then a.parameters end,
        case when a.success = 0 then a.run_id end
),

compared as (
    select
        condensed.*,
        max(case when failed_run_id is null then run_at end) over (partition by source, pipeline_key, siblings_key, parameters_key) as good_try_at,
        max(finished_at) over (partition by source, pipeline_key, siblings_key) as siblings_finished_at,
        case
            when caller_key = '' then max(finished_at) over (partition by source, pipeline_key)
            else max(finished_at) over (partition by source, pipeline_key, caller_key)
        end as last_finished_at
    from condensed
),

incidents as (
    select
        c.*,
        f.pipeline_name,
        f.cause_pipeline_name,
        f.cause_activity_name,
        f.cause_error_message,
        f.other_causes,
        max(c.finished_at) over (partition by f.source, f.root_run_id) as incident_finished_at
    from compared as c
    join base_failure_causes as f on f.source = c.source and f.run_id = c.failed_run_id
),

standing as (
    select
        i.*,
        count(*) over (partition by i.source, i.pipeline_key) as failed_runs,
        row_number() over (partition by i.source, i.pipeline_key order by i.finished_at desc, i.failed_run_id) as recency
    from incidents as i
    left join failure_fixes as x on x.source = i.source and x.run_id = i.failed_run_id
    where x.run_id is null
        and (i.good_try_at is null or i.good_try_at < i.finished_at)
        and (i.incident_finished_at >= i.last_finished_at or i.siblings_finished_at >= i.last_finished_at)
)

select
    source,
    pipeline_name,
    failed_runs,
    failed_run_id as run_id,
    run_at,
    finished_at,
    cause_pipeline_name,
    cause_activity_name,
    cause_error_message,
    other_causes
from standing
where recency = 1
