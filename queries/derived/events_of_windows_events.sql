-- DuckDB. An event's type is its provider and id together.
select source, occurred_at, 'windows' as kind, provider as origin, concat_ws(' ', left(provider, 200), 'event', event_id) as signature,
    case
        when level in ('Critical', 'Error', 'Audit Failure') then 'error'
        when level = 'Warning' then 'warning'
        when level in ('Information', 'Verbose', 'Audit Success') then 'information'
    end as severity,
    message as example
from windows_events
