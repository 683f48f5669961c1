-- What does each team cost, month by month? VALUE is a label's name, such as team.
select label, value, run_month, runs, round(known_cost, 2) as known_cost, incomplete_runs
from label_costs
where {{matches(label)}}
order by label, run_month desc, known_cost desc
