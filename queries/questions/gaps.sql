-- Do I have every run? Lists the time that is not covered. The last quarter of an hour is always pending.
select source, state, from_at, to_at, round({{ms_between(from_at, to_at)}} / cast(3600000 as double precision), 1) as hours
from coverage
where state <> 'covered' and {{in_sources(source)}}
order by source, from_at
