-- One row for each thing that needs a person. "runledger check", the monitor's overview, alerts and notifications select from it.
-- It reads more tables than serverless SQL allows, so "sql deploy" leaves it out. The views that it reads are deployed.
-- @engine duckdb
-- @kind failed, hung, missing, late, unusual-load, stopped-trigger, source or gap.
-- @subject The pipeline, table, trigger or source that it is about.
-- @item An id that is unique within the source and kind. It stays the same when a missing run turns up late.
-- @happened_at When the run failed or became hung, the deadline passed, the load started, the trigger was stopped, the source last answered, or the gap ends.
-- @is_current 1 for a problem that still lasts, which is always listed. 0 for one that is listed only when happened_at is in the chosen period.
-- @detail The cause of a failure, or what is wrong with a source.
-- @loaded_at When an unusual load started, or the last load of a table that has stopped.
-- @state The outcome of an expected run, the finding of a load, the health of a source, or the state of a gap.
select
    'failed' as kind, source, pipeline_name as subject, run_id as item, finished_at as happened_at, 1 as is_current,
    cause_error_message as detail, cast(null as varchar) as state,
    pipeline_name, run_id, cause_pipeline_name, cause_activity_name, other_causes
from failing_pipelines

union all by name
select
    'hung' as kind, source, pipeline_name as subject, run_id as item,
    started_at + to_milliseconds(hung_after_ms) as happened_at, 1 as is_current,
    pipeline_name, run_id, age_ms, usual_ms
from open_runs
where is_hung = 1

union all by name
select
    case when outcome = 'missing' then 'missing' else 'late' end as kind, source, pipeline_name as subject,
    concat(expectation, ' ', due_at) as item, deadline_at as happened_at, 0 as is_current, outcome as state,
    pipeline_name, run_id, due_at, succeeded_at
from expected_runs
-- A trigger sets no time by which its run must succeed, so a run of it that failed is only a failure.
where is_missed = 1 and (basis = 'configured' or outcome = 'missing')

union all by name
select
    'unusual-load' as kind, source, table_label as subject,
    concat(table_name, ' ', coalesce(activity_run_id, concat(started_at, ' ', table_place))) as item,
    noticed_at as happened_at, cast(finding = 'stopped' as integer) as is_current, finding as state,
    pipeline_name, run_id, started_at as loaded_at, rows_written, usual_rows
from unusual_loads as u
where finding <> 'stopped' or not exists (
    select 1
    from base_retired_tables as r
    where r.source = u.source and lower(r.table_name) in (lower(u.table_name), lower(u.table_label))
        and cast(u.started_at as date) <= r.retired_date
)

union all by name
select
    'stopped-trigger' as kind, source, trigger_name as subject, concat(trigger_name, ' ', stopped_at) as item,
    stopped_at as happened_at, 1 as is_current, last_fired_at
from stopped_triggers

-- A damaged source that is also failing or stale has a row for each.
union all by name
select
    'source' as kind, source, source as subject, concat(p.state, ' ', f.checked_at) as item, f.checked_at as happened_at,
    1 as is_current, p.problem as detail, p.state
from source_freshness as f
join (
    select source, kind as state, min(problem) as problem from source_problems group by all
    union all
    select source, 'stale', null from source_freshness
    where is_stale = 1 and source not in (select source from source_problems where kind = 'failing')
) as p using (source)

-- The last minutes before a poll are always pending, until they have settled.
union all by name
select
    'gap' as kind, c.source, c.source as subject, cast(c.from_at as varchar) as item, c.to_at as happened_at, 0 as is_current,
    c.state, c.from_at
from coverage as c
join source_freshness as f on f.source = c.source
where c.state not in ('covered', 'pruned') and (c.state <> 'pending' or c.from_at < f.checked_at - interval 1 hour)
