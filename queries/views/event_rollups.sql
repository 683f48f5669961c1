-- The totals of daily_events by day, month, quarter and year, at four levels of detail. Filter on period and detail.
-- At the detail "all", a period without events has a row of zeros.
-- @period day, month, quarter or year.
-- @period_start The period's first day.
-- @detail all, source, origin or event. The columns of the finer levels are null.
-- @firsts How many kinds of event were seen for the first time.
with periods as (
    select 'day' as period union all select 'month' union all select 'quarter' union all select 'year'
),

details as (
    select 'all' as detail, 0 as depth union all select 'source', 1 union all select 'origin', 2 union all select 'event', 3
),

cells as (
    select
        p.period,
        case p.period when 'day' then c.event_date when 'month' then c.month_start when 'quarter' then c.quarter_start else c.year_start end as period_start,
        l.detail,
        case when l.depth >= 1 then e.source end as source,
        case when l.depth >= 2 then e.kind end as kind,
        case when l.depth >= 2 then e.origin end as origin,
        case when l.depth >= 3 then e.signature end as signature,
        e.errors,
        e.warnings,
        e.informations,
        e.events,
        e.firsts
    from calendar as c
    left join daily_events as e on e.event_date = c.event_date
    cross join periods as p
    cross join details as l
    where l.depth = 0 or e.source is not null
)

select
    period,
    period_start,
    detail,
    source,
    kind,
    origin,
    signature,
    coalesce(sum(errors), 0) as errors,
    coalesce(sum(warnings), 0) as warnings,
    coalesce(sum(informations), 0) as informations,
    coalesce(sum(events), 0) as events,
    coalesce(sum(firsts), 0) as firsts
from cells
group by period, period_start, detail, source, kind, origin, signature
