-- One row for each trigger or Fabric schedule that used to be started and has stayed stopped, as after a deployment.
-- It is listed from 50 minutes after it was stopped until 45 days after. One whose end time has passed is left out.
-- @trigger_name The trigger. A Fabric schedule has its pipeline's name and the start of its own id.
-- @stopped_at When it was stopped or, where the service does not tell, when it was first seen stopped.
-- @last_fired_at When it last fired. Null in Fabric.
-- @last_seen_at When runledger last saw that it is still stopped.
with marked as (
    select
        source, kind, name, valid_from, valid_to, first_seen_at, last_seen_at, state, trigger_type, pipelines, ends_at, commit_sequence,
        max(case when state = 'Started' then commit_sequence end) over (partition by source, kind, lower(name)) as started_in
    from definition_versions
    where kind in ('trigger', 'schedule')
),

-- Later changes to a trigger that is stopped do not move the time.
since as (
    select
        marked.*,
        min(valid_from) over (partition by source, kind, lower(name)) as stopped_from,
        min(first_seen_at) over (partition by source, kind, lower(name)) as first_seen_stopped_at
    from marked
    where commit_sequence > coalesce(started_in, 0)
),

stopped as (
    select
        s.source,
        s.name as trigger_name,
        s.trigger_type,
        s.state,
        s.pipelines,
        case when f.last_fired_at > s.stopped_from then s.first_seen_stopped_at else s.stopped_from end as stopped_at,
        f.last_fired_at,
        s.last_seen_at
    from since as s
    left join (
        select source, lower(trigger_name) as trigger_key, max(fired_at) as last_fired_at
        from base_trigger_runs
        group by source, lower(trigger_name)
    ) as f on f.source = s.source and f.trigger_key = lower(s.name)
    where s.valid_to is null
        and s.state in ('Stopped', 'Disabled')
        and (s.started_in is not null or f.last_fired_at >= {{add_days({{now}}, -45)}})
        and (s.ends_at is null or s.ends_at > {{now}})
)

-- A trigger that has fired since is started again, and definitions that are no longer read say nothing about now.
select *
from stopped
where {{ms_between(stopped_at, last_seen_at)}} >= 3000000
    and stopped_at >= {{add_days({{now}}, -45)}}
    and last_seen_at >= {{add_days({{now}}, -3)}}
    and (last_fired_at is null or last_fired_at <= last_seen_at)
