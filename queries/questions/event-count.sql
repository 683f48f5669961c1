-- How many events of a type were there in a period? VALUE is an origin or a signature, such as "Print event 20".
-- @value origin signature
select source, origin, sum(events) as events, sum(errors) as errors, signature
from daily_events
where {{in_days(event_date)}} and {{in_sources(source)}} and ({{matches(origin)}} or {{matches(signature)}})
group by source, kind, origin, signature
order by events desc
