-- One row for each run, with an estimate of its cost from its activities' billingReference. It is not the bill.
-- A child run has a row of its own. Spark, Databricks and SQL compute are billed elsewhere and are not in it.
-- The whole run has the prices of the day on which it started.
-- @run_date The UTC day on which the run started.
-- @estimated_cost The estimate. Null when any part of it is unknown.
-- @known_cost The parts that are known, which is the least that the run cost.
-- @is_complete 0 when the run is open, has no activities in the archive, or has an activity without a meter or a meter without a price.
-- @incomplete_runs How many runs have a part whose cost is unknown.
-- @is_lower_bound 1 when some part is unknown, so that the runs cost at least known_cost.
with charges as (
    -- A run is charged for what its activities used, and for a trigger's firing, which is billed like one activity run.
    select
        r.source, r.run_id, r.pipeline_name, r.run_date, r.run_at, r.status, r.is_final,
        case when k.is_firing = 1 then 'Orchestration' else u.meter end as meter,
        case when k.is_firing = 1 then 'azure' else u.runtime end as runtime,
        case when k.is_firing = 1 then cast(0.001 as double precision) else u.quantity end as quantity
    from run_facts as r
    cross join (select 0 as is_firing union all select 1) as k
    left join base_run_usage as u
        on u.source = r.source and u.run_id = case when k.is_firing = 0 then r.run_id end
        -- This only spares the older files, when the runs are recent. The service keeps a run for 45 days.
        and u.run_date >= case when r.started_at is null then {{make_date(1, 1, 1)}} else cast({{add_days(r.run_date, -46)}} as date) end
    where k.is_firing = 0 or r.trigger_run_id is not null
),

priced as (
    select
        c.source,
        c.run_id,
        c.pipeline_name,
        c.run_date,
        min(c.status) as status,
        coalesce(sum(c.quantity * p.price), 0) as known_cost,
        min(case when c.is_final = 1 and c.quantity * p.price is not null then 1 else 0 end) as is_complete,
        min(p.currency) as currency,
        c.run_at
    from charges as c
    left join base_prices as p
        on p.source = c.source and p.meter = c.meter and p.runtime = c.runtime
        and c.run_date >= coalesce(p.from_date, {{make_date(1, 1, 1)}})
        and c.run_date <= coalesce(p.until_date, {{make_date(9999, 12, 31)}})
    group by c.source, c.run_id, c.pipeline_name, c.run_date, c.run_at
)

select source, run_id, pipeline_name, run_date, status, known_cost, is_complete, case when is_complete = 1 then known_cost end as estimated_cost, currency, run_at
from priced
