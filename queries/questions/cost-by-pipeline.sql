-- What does each pipeline cost? known_cost leaves out what the incomplete runs did not report.
-- @from 30d
select source, pipeline_name, count(*) as runs, round(sum(known_cost), 2) as known_cost, count(*) - sum(is_complete) as incomplete_runs
from run_costs
where {{in_days(run_date)}} and {{in_sources(source)}}
group by source, pipeline_name
order by sum(known_cost) desc
