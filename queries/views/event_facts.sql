-- The counts that daily_events and event_types add up. One day and kind of event can have several rows.
-- Pipelines whose names differ only in letter case are one origin, under one of their spellings.
select
    e.source,
    e.event_date,
    e.kind,
    coalesce(p.origin, e.origin) as origin,
    e.signature,
    e.errors,
    e.warnings,
    e.informations,
    e.unclassified,
    e.first_at,
    e.last_at,
    e.example
from base_event_counts as e
left join (
    select source, kind, lower(origin) as pipeline_key, min(origin) as origin
    from base_event_counts
    where kind = 'pipeline'
    group by source, kind, lower(origin)
) as p on p.source = e.source and p.kind = e.kind and p.pipeline_key = lower(e.origin)
