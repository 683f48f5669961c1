-- One row for each version of each pipeline, trigger, dataset, data flow, linked service, set of global parameters and Fabric schedule.
-- The services keep only the published version, so a version that came and went between two readings is not here.
-- @valid_to When the next version came into force, or the deletion was seen. Null for the version that is in force.
-- @last_seen_at When runledger last saw this version. Between this and valid_to there may have been another.
-- @known_to Runs that started before this time count as having used this version. It is valid_to, or last_seen_at when the time of the next change is not known.
-- @ended_by changed, deleted or unreadable. Null for the version that is in force.
with events as (
    select
        e.*,
        lead(valid_from) over (partition by source, kind, lower(name) order by commit_sequence) as valid_to,
        lead(prior_read_at) over (partition by source, kind, lower(name) order by commit_sequence) as next_prior_read_at,
        lead(time_basis) over (partition by source, kind, lower(name) order by commit_sequence) as next_time_basis,
        lead(change) over (partition by source, kind, lower(name) order by commit_sequence) as ended_by
    from base_definition_events as e
),

seen as (
    select
        e.*,
        case when e.valid_to is null then coalesce(own.read_at, r.read_at) else e.next_prior_read_at end as read_at
    from events as e
    left join base_definition_reads as r on r.source = e.source and r.kind = e.kind and r.name is null
    left join base_definition_reads as own on own.source = e.source and own.kind = e.kind and own.name = e.name
    where e.definition is not null
)

select
    source,
    kind,
    name,
    version,
    valid_from,
    valid_to,
    time_basis,
    first_seen_at,
    case when read_at > first_seen_at then read_at else first_seen_at end as last_seen_at,
    case
        when next_time_basis <> 'seen' or ended_by = 'deleted' or valid_to is null then valid_to
        when read_at > first_seen_at then read_at
        else first_seen_at
    end as known_to,
    change,
    summary,
    ended_by,
    state,
    trigger_type,
    pipelines,
    ends_at,
    definition,
    commit_sequence,
    raw_path,
    raw_response
from seen
