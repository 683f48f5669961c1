-- Do I have every run? Lists the periods for which the archive may lack runs. The last quarter of an hour is always pending.
with known as (
    select source, from_at, to_at from coverage
    union all
    select source, null, null from source_labels where label = 'type'
    union all
    select source, null, null from source_problems where kind = 'failing'
),
-- A source that has only imports, or that has never answered, has all of its time still to be collected.
archived as (
    select source, coalesce(min(from_at), {{make_date(1970, 1, 1)}}) as first_at, coalesce(max(to_at), {{make_date(1970, 1, 1)}}) as last_at
    from known
    group by source
),
sides as (
    select 1 as is_before, 'before the archive' as state union all select 0, 'not yet collected'
),
uncovered as (
    select source, state, from_at, to_at from coverage where state <> 'covered'
    union all
    select
        source,
        state,
        case when is_before = 1 then {{period_start(case when {{period_end(last_at)}} <= first_at then {{make_date(1970, 1, 1)}} else first_at end)}} else last_at end,
        case when is_before = 1 then first_at else {{period_end(case when {{period_start(first_at)}} >= last_at then {{now}} else last_at end)}} end
    from archived
    cross join sides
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
