-- One row for each kind of event that a source has had.
-- @events How many there have been.
-- @first_seen_at When the first happened.
-- @last_seen_at When the last happened.
select
    source,
    kind,
    origin,
    signature,
    min(example) as example,
    min(first_at) as first_seen_at,
    max(last_at) as last_seen_at,
    sum(errors + warnings + informations + unclassified) as events,
    sum(errors) as errors
from event_facts
group by source, kind, origin, signature
