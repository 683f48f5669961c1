-- DuckDB. failed_runs and failed_activities stand for one source's files of a month and of the months beside it.
-- Run history does not say which activity depends on which, so causes are found from messages and from times:
-- https://learn.microsoft.com/azure/data-factory/tutorial-pipeline-failure-error-handling
with recursive

-- Each id is given its source, so that the steps below need not compare sources. DuckDB could join by source alone first.
runs as materialized (
    select
        * replace (source || ' ' || run_id as run_id, source || ' ' || parent_run_id as parent_run_id),
        run_id as plain_run_id,
        parent_run_id as plain_parent_run_id
    from failed_runs
),

activities as (
    select * replace (source || ' ' || run_id as run_id, source || ' ' || child_run_id as child_run_id) from failed_activities
),

failed as (
    select
        a.*,
        coalesce(starts_with(r.error_message, 'Operation on target ' || a.activity_name || ' failed'), false) as is_target,
        coalesce(contains(r.error_message, a.error_message), false) as is_quoted,
        -- A loop or a branch that only reports the failure of an activity inside it.
        coalesce(a.activity_type in ('ForEach', 'IfCondition', 'Switch', 'Until')
            and (a.error_code = 'ActionFailed' or regexp_matches(a.error_message, 'inner activity|^Operation on target')), false) as passes_on
    from activities as a
    join runs as r using (run_id)
),

-- What was going on beside or inside the activity that the run's message names. The pipeline got past an earlier
-- failure, and a later one is a consequence, such as an alert that could not be sent.
beside_target as (
    select
        *,
        coalesce(ended_at > min(started_at) filter (is_target) over whole_run, true)
            and coalesce(started_at < max(ended_at) filter (is_target) over whole_run, true) or is_target as is_beside
    from failed
    window whole_run as (partition by run_id)
),

-- A second loop that failed beside it can have begun earlier or ended later.
suspects as (
    select
        *,
        (is_beside or coalesce(
            started_at >= min(started_at) filter (is_beside and passes_on) over whole_run
            and ended_at <= max(ended_at) filter (is_beside and passes_on) over whole_run, false
        )) and was_retried = 0 as is_suspect
    from beside_target
    window whole_run as (partition by run_id)
),

-- The activities that the messages of the run and of its loops name.
blamed as (
    select distinct run_id, unnest(
        regexp_extract_all(error_message, '^Operation on target (.+?) failed', 1)
        || regexp_extract_all(error_message, 'Inner activity name: (.+?)(?:, Error:|$)', 1)
    ) as activity_name
    from (select run_id, error_message from runs union all select run_id, error_message from suspects where is_suspect and passes_on)
),

-- Each turn of a loop is judged by itself. A failure there that ended before the named one began was handled.
unhandled as (
    select
        s.*,
        s.is_target or b.run_id is not null as is_named,
        s.is_suspect and (is_named or coalesce(s.ended_at > min(s.started_at) filter (is_named and s.is_suspect) over turn, true)) as is_unhandled
    from suspects as s
    left join blamed as b using (run_id, activity_name)
    window turn as (partition by s.run_id, s.iteration_hash)
),

-- In each turn: what is named, and what did not start after another failure.
judged as (
    select
        *,
        min(ended_at) filter (is_unhandled) over (partition by run_id, iteration_hash) as first_failed_at,
        is_unhandled and not passes_on and (is_named or coalesce(started_at < first_failed_at or ended_at = first_failed_at, true)) as is_cause
    from unhandled
),

-- The one that the service reports comes first. A run in which nothing qualifies keeps its likeliest failed activity.
culprits as (
    select
        *,
        row_number() over (
            partition by run_id order by is_cause desc, is_suspect desc, passes_on, is_named desc, is_quoted desc, ended_at desc, activity_run_id
        ) as place
    from judged
    qualify is_cause or place = 1
),

-- The failed children that the culprits started. Where an activity's output names none, they are found by their times.
steps_down as (
    select *
    from (
        select run_id, child_run_id, place, false as is_by_time from culprits where child_run_id in (select run_id from runs)
        union all
        select c.run_id, child.run_id, c.place, true
        from (
            select run_id, min(place) as place, min(started_at) as started_at, max(ended_at) as ended_at
            from culprits
            where activity_type = 'ExecutePipeline' and child_run_id is null
            group by run_id
        ) as c
        join runs as child on child.parent_run_id = c.run_id
        where coalesce(child.ended_at >= c.started_at, true) and coalesce(child.started_at <= c.ended_at, true)
    )
    where child_run_id <> run_id
    qualify row_number() over (partition by child_run_id order by is_by_time, run_id, place) = 1
),

-- Where the failure arose: a culprit that leads to no failed child, or a run without a failed activity.
origins as (
    select
        r.run_id,
        r.plain_run_id,
        r.pipeline_name,
        c.* exclude (source, run_id, error_message, error_signature),
        coalesce(c.error_message, r.error_message) as error_message,
        coalesce(c.error_signature, r.error_signature, 'No message') as error_signature,
        coalesce((r.run_id, c.child_run_id) in (select (run_id, child_run_id) from steps_down), false)
            or coalesce(c.activity_type = 'ExecutePipeline' and c.child_run_id is null
                and r.run_id in (select run_id from steps_down where is_by_time), false) as leads_down
    from runs as r
    left join culprits as c using (run_id)
),

-- A child is part of its parent's incident, unless the parent is known to have failed for another reason.
steps_up as (
    select run_id, min(parent_run_id) as parent_run_id
    from (
        select child_run_id as run_id, run_id as parent_run_id from steps_down
        union all
        select child.run_id, parent.run_id
        from runs as child
        join origins as parent on parent.run_id = child.parent_run_id
        where parent.activity_run_id is null or contains(parent.error_message, child.error_message)
    )
    group by run_id
),

descent as (
    select run_id, run_id as reached, cast([] as bigint[]) as places from runs
    union all
    select d.run_id, s.child_run_id, list_append(d.places, s.place)
    from descent as d
    join steps_down as s on s.run_id = d.reached
    where len(d.places) < 50 and s.child_run_id <> d.run_id
),

ascent as (
    select run_id, run_id as reached, 0 as depth from runs
    union all
    select a.run_id, s.parent_run_id, a.depth + 1 from ascent as a join steps_up as s on s.run_id = a.reached where a.depth < 50
),

-- Only a circle of runs, or a chain too deep to follow, has nothing but culprits that lead further down.
deepest as (
    select d.run_id as failed_run_id, o.*, (list_append(d.places, o.place), o.run_id) as precedence
    from descent as d
    join origins as o on o.run_id = d.reached
    qualify o.leads_down = min(o.leads_down) over (partition by d.run_id)
),

-- One activity that fails in the same way in many turns or children is one cause.
causes as (
    select *, count(*) over same_cause as times
    from deepest
    window same_cause as (partition by failed_run_id, pipeline_name, activity_name, error_signature)
    qualify row_number() over (same_cause order by precedence) = 1
)

select
    r.* exclude (error_signature) replace (r.plain_run_id as run_id, r.plain_parent_run_id as parent_run_id),
    root.plain_run_id as root_run_id,
    root.pipeline_name as root_pipeline_name,
    root.run_group_id as root_run_group_id,
    c.plain_run_id as cause_run_id,
    c.pipeline_name as cause_pipeline_name,
    c.activity_run_id as cause_activity_run_id,
    c.activity_name as cause_activity_name,
    c.activity_type as cause_activity_type,
    c.error_code as cause_error_code,
    c.failure_type as cause_failure_type,
    c.error_message as cause_error_message,
    c.error_signature,
    row_number() over (partition by r.run_id order by c.precedence) as cause_number,
    count(*) over (partition by r.run_id) - 1 as other_causes,
    c.times,
    coalesce(not c.is_named, false) as is_inferred
from runs as r
join causes as c on c.failed_run_id = r.run_id
join (select run_id, arg_max(reached, depth) as reached from ascent group by run_id) as up on up.run_id = r.run_id
join runs as root on root.run_id = up.reached
