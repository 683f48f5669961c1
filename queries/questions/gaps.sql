-- Do I have every run? Lists the periods for which the archive may lack runs. The last quarter of an hour is always pending.
with sources_of_runs as (
    select source from source_labels where label = 'type'
    union
    select source from source_problems where kind = 'failing'
),
archived as (
    select source, min(from_at) as first_at, max(to_at) as last_at
    from coverage
    group by source
    union all
    -- A source that has only imports, or that has never answered, has all of its time still to be collected.
    select source, {{make_date(1970, 1, 1)}}, {{make_date(1970, 1, 1)}}
    from sources_of_runs
    where source not in (select source from coverage)
),
uncovered as (
    select source, state, from_at, to_at from coverage where state <> 'covered'
    union all
    select source, 'before the archive', {{period_start(case when {{period_end(last_at)}} <= first_at then {{make_date(1970, 1, 1)}} else first_at end)}}, first_at from archived
    union all
    select source, 'not yet collected', last_at, {{period_end(case when {{period_start(first_at)}} >= last_at then {{now}} else last_at end)}} from archived
),
within_period as (
    select
        source,
        state,
        case when from_at < {{period_start(from_at)}} then {{period_start(from_at)}} else from_at end as from_at,
        case when to_at > {{period_end(to_at)}} then {{period_end(to_at)}} else to_at end as to_at
    from uncovered
)
select source, state, from_at, to_at, round({{ms_between(from_at, to_at)}} / cast(3600000 as double precision), 1) as hours
from within_period
where from_at < to_at and {{in_sources(source)}}
order by source, from_at
