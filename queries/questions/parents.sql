-- Which parent started this run? VALUE is the child run's id.
-- @from 7d
-- @value run_id child_run_id
select source, pipeline_name as parent_pipeline_name, activity_name, run_id as parent_run_id, child_run_id as run_id, started_at
from activity_runs
where child_run_id is not null and {{in_period(started_at)}} and {{in_sources(source)}} and {{matches_id(child_run_id)}}
union all
-- An Execute Pipeline activity need not name its child, and a child need not name its parent.
select r.source, r.parent_pipeline_name, null, r.parent_run_id, r.run_id, r.started_at
from run_facts as r
where r.parent_run_id is not null and {{in_period(r.run_at)}} and {{in_sources(r.source)}} and {{matches_id(r.run_id)}}
    and not exists (select 1 from activity_runs as a where a.source = r.source and a.child_run_id = r.run_id)
order by started_at desc
