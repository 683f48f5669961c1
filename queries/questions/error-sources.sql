-- Which are the commonest sources of errors? VALUE is a kind: pipeline, web, php or windows.
-- @value kind
select source, kind, origin, sum(errors) as errors, count(distinct signature) as signatures
from daily_events
where errors > 0 and {{in_days(event_date)}} and {{in_sources(source)}} and {{matches(kind)}}
group by source, kind, origin
order by errors desc
