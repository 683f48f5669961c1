-- Which errors and other events appeared for the first time in a period? VALUE is an origin, such as a pipeline or a web site, or a signature, which is a message without its numbers and ids.
-- @from 30d
-- @value origin signature
select source, first_seen_at, last_seen_at, events, origin, signature, example
from event_types
where {{in_period(first_seen_at)}} and {{in_sources(source)}} and ({{matches(origin)}} or {{matches(signature)}})
order by first_seen_at desc
