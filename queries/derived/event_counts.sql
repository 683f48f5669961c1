-- DuckDB. events stands for what one of the events_of_ queries makes of one table file.
select
    source,
    cast(make_timestamp(epoch_us(occurred_at)) as date) as event_date,
    kind,
    coalesce(origin, '') as origin,
    signature,
    count(*) filter (severity = 'error') as errors,
    count(*) filter (severity = 'warning') as warnings,
    count(*) filter (severity = 'information') as informations,
    count(*) filter (severity is null) as unclassified,
    min(occurred_at) as first_at,
    max(occurred_at) as last_at,
    left(min(example), 500) as example
from events
group by all
