-- How many web requests are there for each server? VALUE is a URI.
select
    source,
    min(server) as server,
    count(*) as requests,
    sum(case when status >= 500 then 1 else 0 end) as server_errors,
    round(avg(cast(time_taken_ms as double precision)), 0) as mean_ms
from web_requests
where {{in_period(occurred_at)}} and {{in_sources(source)}} and {{matches(uri_stem)}}
group by source, lower(server)
order by requests desc
