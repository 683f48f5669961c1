-- The counts that daily_events and event_types add up. One day and kind of event can have several rows.
-- Origins that differ only in letter case are one, under one of their spellings. The paths of PHP files stay apart.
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
    select source, kind, lower(origin) as origin_key, min(origin) as origin
    from base_event_counts
    where kind <> 'php'
    group by source, kind, lower(origin)
) as p on p.source = e.source and p.kind = e.kind and p.origin_key = lower(e.origin)
