-- Every day from the first event to the last, without gaps, for up to 40,000 days.
-- @event_date The UTC day.
-- @month_start The first day of its month.
-- @quarter_start The first day of its quarter.
-- @year_start The first day of its year.
with digits as (
    select 0 as n union all select 1 union all select 2 union all select 3 union all select 4
    union all select 5 union all select 6 union all select 7 union all select 8 union all select 9
),

days as (
    select cast({{add_days(span.first_date, a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n)}} as date) as event_date, span.last_date
    from (select min(event_date) as first_date, max(event_date) as last_date from base_event_counts) as span
    cross join digits as a
    cross join digits as b
    cross join digits as c
    cross join digits as d
    cross join digits as e
    where e.n < 4
)

select
    event_date,
    {{month_of(event_date)}} as month_start,
    {{make_date(year(event_date), month(event_date) - (month(event_date) - 1) % 3, 1)}} as quarter_start,
    {{make_date(year(event_date), 1, 1)}} as year_start
from days
where event_date <= last_date
