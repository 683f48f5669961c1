-- One row for each pipeline and month, with the costs of its runs.
-- @runs How many runs started in the month.
-- @run_month The first day of the month, in UTC.
-- @incomplete_runs How many runs have a part whose cost is unknown.
select
    source,
    pipeline_name,
    {{month_of(run_date)}} as run_month,
    count(*) as runs,
    count(*) - sum(is_complete) as incomplete_runs,
    sum(known_cost) as known_cost,
    case when min(is_complete) = 1 then sum(known_cost) end as estimated_cost
from run_costs
group by source, pipeline_name, {{month_of(run_date)}}
