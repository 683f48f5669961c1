-- One row for each annotation of each run, with the run's cost. A run without annotations has one row, under (none).
-- A child run counts under its own annotations, and not under its parent's.
-- @annotation The annotation, or (none).
-- @known_cost The known parts of the whole run's cost. Each of its annotations has all of it.
-- @split_cost known_cost divided evenly among the run's annotations, so that the rows add up to the total.
with annotations as (
    select source, run_id, min(annotation) as annotation
    from run_annotations
    group by source, run_id, lower(annotation)
)

select
    c.source,
    c.run_id,
    c.pipeline_name,
    c.run_date,
    coalesce(a.annotation, '(none)') as annotation,
    c.known_cost,
    c.known_cost / count(*) over (partition by c.source, c.run_id) as split_cost,
    c.is_complete,
    c.currency,
    c.run_at
from run_costs as c
left join annotations as a on a.source = c.source and a.run_id = c.run_id
