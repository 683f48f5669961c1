-- One row for each time that a definition was added, changed or deleted. The definitions that already existed when runledger first read them are not listed.
-- @changed_at When it happened, as time_basis says.
-- @changed_by Who published it, from the Activity Log or a gateway log. Null when that is in doubt, as when two callers wrote to it between two readings. docs/people.md has the rules.
select
    d.source,
    d.kind,
    d.name,
    d.version,
    d.change,
    d.summary,
    d.valid_from as changed_at,
    d.time_basis,
    case
        when min(e.caller) = max(e.caller) and count(e.caller) = count(*)
            and count(case when e.successes > 0
                and (d.time_basis = 'seen' or {{ms_between(d.valid_from, e.occurred_at)}} between -60000 and 60000)
                and (
                    (e.action = 'write' and coalesce(d.summary, '') not in ('started', 'stopped', 'disabled'))
                    or (e.action = 'start' and d.summary like '%started%')
                    or (e.action = 'stop' and d.summary like '%stopped%')
                    or (e.action = 'delete' and d.change = 'deleted')
                )
            then 1 end) > 0
        then min(e.caller)
    end as changed_by,
    d.prior_read_at,
    d.first_seen_at
from base_definition_events as d
left join (
    select
        source, kind, lower(name) as name_key, action, caller, occurred_at, status,
        count(case when status = 'Succeeded' then 1 end) over (partition by source, kind, lower(name), action, caller, coalesce(correlation_id, event_id)) as successes,
        count(case when status = 'Failed' then 1 end) over (partition by source, kind, lower(name), action, caller, coalesce(correlation_id, event_id)) as failures
    from base_activity_log
    where action in ('write', 'start', 'stop', 'delete')
) as e
    on e.source = d.source and e.kind = d.kind and e.name_key = lower(d.name)
    -- A request that has not failed may have made the change, even if its end is not logged.
    and (e.status = 'Succeeded' or e.failures = 0)
    -- A request's last event comes a moment after its effect.
    and e.occurred_at > d.prior_read_at and {{ms_between(d.first_seen_at, e.occurred_at)}} <= 10000
    and (d.change in ('added', 'changed') or (d.change = 'deleted' and e.action = 'delete'))
where d.change <> 'first seen'
group by d.source, d.kind, d.name, d.version, d.change, d.summary, d.valid_from, d.time_basis, d.prior_read_at, d.first_seen_at
