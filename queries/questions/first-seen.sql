-- When was an event first seen? VALUE is an origin or a signature.
-- @value origin signature
select source, first_seen_at, last_seen_at, events, origin, signature, example
from event_types
where {{in_period(first_seen_at)}} and {{in_sources(source)}} and ({{matches(origin)}} or {{matches(signature)}})
order by first_seen_at desc
