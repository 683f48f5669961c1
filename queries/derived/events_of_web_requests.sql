-- DuckDB. Requests that went well are one kind for each status. Failures are told apart by their path, without its numbers.
select
    source,
    occurred_at,
    'web' as kind,
    coalesce(site, server) as origin,
    case
        when status >= 400 then concat_ws(' ', 'HTTP', status, regexp_replace(lower(left(uri_stem, 200)), '[0-9a-f-]{32,}|[0-9]+', '#', 'g'))
        when status is null then concat_ws(' ', 'No status', left(other_fields ->> 's-reason', 100))
        else 'HTTP ' || status
    end as signature,
    case when status >= 500 then 'error' when status >= 400 then 'warning' when status is not null then 'information' end as severity,
    uri_stem as example
from web_requests
