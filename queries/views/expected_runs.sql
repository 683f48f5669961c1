-- One row for each time that a run was due, by an expectation in the configuration or by a started trigger. The row appears when a run has succeeded or the deadline has passed.
-- A run counts for a due time if it started from shortly before that time until the next one. A rerun counts for the same time as its original.
-- A trigger's run counts for the firing that started it, and is not listed while it is still going.
-- @deadline_at When it should have succeeded or, for a trigger, started. A trigger's run is met whenever it succeeds.
-- @outcome met: succeeded by the deadline. late: succeeded after it, or is still going. failed: every run failed or was cancelled. missing: none started. not covered: the archive cannot tell, since it has a gap there or lacks how a run ended.
-- @is_missed 1 when the outcome is late, failed or missing.
-- @runs How many runs and reruns there were.
-- @run_id The original run. Of several, one that succeeded if any did.
-- @succeeded_at When the first successful run ended.
-- @basis configured, or trigger. A pipeline that has an expectation in the configuration gets none from its triggers.
with attempts as (
    select
        r.source,
        e.expectation,
        r.run_group_id,
        min(r.run_at) as run_at,
        count(*) as runs,
        min(r.is_final) as is_final,
        max(r.is_open) as is_open,
        min(case when r.success = 1 then r.finished_at end) as succeeded_at
    from run_facts as r
    join (select distinct source, expectation, lower(pipeline_name) as pipeline_key from base_occurrences) as e
        on e.source = r.source and e.pipeline_key = lower(r.pipeline_name)
    group by r.source, e.expectation, r.run_group_id
),

-- Occurrences and attempts on one time line, where each attempt follows its occurrence. A join by time would be quadratic.
time_line as (
    select
        source, expectation, opens_at as happened_at, 0 as is_attempt, pipeline_name, due_date, due_at, deadline_at, closes_at,
        null as run_group_id, 0 as runs, 1 as is_final, 0 as is_open, null as succeeded_at
    from base_occurrences
    union all
    select source, expectation, run_at, 1, null, null, null, null, null, run_group_id, runs, is_final, is_open, succeeded_at
    from attempts
),

assigned as (
    select
        time_line.*,
        max(closes_at) over (partition by source, expectation order by happened_at, is_attempt rows between unbounded preceding and current row) as slot_closes_at
    from time_line
),

slots as (
    select
        source,
        expectation,
        max(pipeline_name) as pipeline_name,
        max(due_date) as due_date,
        max(due_at) as due_at,
        max(deadline_at) as deadline_at,
        slot_closes_at,
        sum(runs) as runs,
        min(is_final) as is_final,
        max(is_open) as is_open,
        coalesce(min(case when succeeded_at is not null then run_group_id end), min(run_group_id)) as run_id,
        min(succeeded_at) as succeeded_at
    from assigned
    where happened_at < slot_closes_at
    group by source, expectation, slot_closes_at
),

due as (
    select
        source, expectation, pipeline_name, due_date, due_at, deadline_at, slot_closes_at as closes_at,
        runs, is_final, is_open, 0 as has_fired, run_id, succeeded_at, 'configured' as basis
    from slots
    union all
    select
        source, expectation, pipeline_name, due_date, due_at, deadline_at, closes_at,
        runs, is_final, 0, has_fired, run_id, succeeded_at, 'trigger'
    from base_trigger_occurrences
),

-- Coverage goes by when a run ended, so a gap after the deadline can hide a run too. Time that is merely pending there does not count.
ranges as (
    select
        source, state, from_at, to_at,
        min(case when state not in ('covered', 'pending') then from_at end)
            over (partition by source order by from_at desc rows between unbounded preceding and current row) as next_gap_at
    from base_coverage
),

outcomes as (
    select
        d.source,
        d.expectation,
        d.pipeline_name,
        d.due_date,
        d.due_at,
        d.deadline_at,
        case
            when d.succeeded_at <= d.deadline_at or (d.basis = 'trigger' and d.succeeded_at is not null) then 'met'
            when d.succeeded_at is not null then 'late'
            when d.runs > 0 and d.is_final = 1 then 'failed'
            when c.source is null then 'not covered'
            when d.is_open = 1 then 'late'
            when d.runs > 0 or d.has_fired = 1 or c.next_gap_at < d.closes_at then 'not covered'
            else 'missing'
        end as outcome,
        d.runs,
        d.run_id,
        d.succeeded_at,
        d.basis
    from due as d
    left join (select * from ranges where state = 'covered') as c
        on c.source = case when d.succeeded_at is null then d.source end and c.from_at <= d.due_at and c.to_at >= d.deadline_at
    where d.succeeded_at is not null or d.deadline_at <= {{now}}
)

select outcomes.*, case when outcome in ('late', 'failed', 'missing') then 1 else 0 end as is_missed
from outcomes
