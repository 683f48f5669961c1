-- One row for each source, annotation and month, with the costs of the runs that have it. Runs without annotations count under (none).
-- Annotations that differ only in letter case are one.
-- @runs How many runs with the annotation started in the month.
-- @run_month The first day of the month, in UTC.
-- @known_cost The total of every part that is known. A run with several annotations counts in full under each.
-- @split_cost The same, with each run's cost divided evenly among its annotations. Add this one up across annotations.
select
    source,
    min(annotation) as annotation,
    {{month_of(run_date)}} as run_month,
    count(*) as runs,
    {{incomplete_runs}},
    sum(known_cost) as known_cost,
    sum(split_cost) as split_cost,
    {{is_lower_bound}},
    min(currency) as currency
from run_annotation_costs
group by source, lower(annotation), {{month_of(run_date)}}
