-- What do the runs with each annotation cost, month by month? known_cost counts a run under each of its annotations, and split_cost divides it among them. VALUE is an annotation.
-- @value annotation
select
    min(annotation) as annotation,
    {{month_of(run_date)}} as run_month,
    count(*) as runs,
    round(sum(known_cost), 2) as known_cost,
    round(sum(split_cost), 2) as split_cost,
    {{incomplete_runs}},
    {{is_lower_bound}},
    case when min(currency) = max(currency) then min(currency) end as currency
from run_annotation_costs
where {{in_period(run_at)}} and {{in_sources(source)}} and {{matches(annotation)}}
group by lower(annotation), {{month_of(run_date)}}
order by run_month desc, known_cost desc, annotation
