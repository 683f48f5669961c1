-- One row for each value of each label and month, with the costs of the sources that have it.
select
    l.label,
    l.value,
    c.run_month,
    sum(c.runs) as runs,
    sum(c.incomplete_runs) as incomplete_runs,
    sum(c.known_cost) as known_cost,
    case when sum(c.incomplete_runs) = 0 then sum(c.known_cost) end as estimated_cost
from pipeline_costs as c
join base_source_labels as l on l.source = c.source
group by l.label, l.value, c.run_month
