-- How many log records are there of each level? VALUE is a server.
-- @value server
select source, 'php' as kind, level, count(*) as records
from php_errors
where {{in_period(occurred_at)}} and {{in_sources(source)}} and {{matches(server)}}
group by source, level
union all
select source, 'windows', level, count(*)
from windows_events
where {{in_period(occurred_at)}} and {{in_sources(source)}} and {{matches(server)}}
group by source, level
order by source, records desc
