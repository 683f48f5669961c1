-- Which PHP files have fatal or parse errors? VALUE is a server.
-- @value server
select source, file_path, count(*) as errors, min(occurred_at) as first_at, max(occurred_at) as last_at
from php_errors
where level in ('Fatal error', 'Recoverable fatal error', 'Parse error')
    and {{in_period(occurred_at)}} and {{in_sources(source)}} and {{matches(server)}}
group by source, file_path
order by errors desc
