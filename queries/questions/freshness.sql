-- Is logging working? When each source last answered, as of the last publish.
select
    source,
    max(to_at) as checked_at,
    round({{ms_between(max(to_at), {{now}})}} / cast(60000 as double precision), 0) as minutes_ago,
    max(case when state = 'covered' then to_at end) as covered_until
from coverage
where {{in_sources(source)}}
group by source
order by checked_at
