-- One row for each failed run that a rerun has fixed. That is a later rerun that succeeded, of this run or of the topmost parent that failed with it.
-- @fixed_at When the first such rerun ended.
with groups_to_watch as (
    select f.source, f.run_id, f.started_at, case when s.of_root = 1 then f.root_run_group_id else f.run_group_id end as run_group_id
    from base_failure_causes as f
    cross join (select 0 as of_root union all select 1) as s
)

select g.source, g.run_id, min(coalesce(r.ended_at, r.started_at)) as fixed_at
from groups_to_watch as g
join base_reruns as r on r.source = g.source and r.run_group_id = g.run_group_id and r.started_at > g.started_at
where r.status = 'Succeeded'
group by g.source, g.run_id
