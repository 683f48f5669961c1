-- What or who started each run? A person is named where the Activity Log shows one. VALUE is a pipeline.
-- @from 30d
-- @value pipeline_name
select source, min(pipeline_name) as pipeline_name, triggered_by_type, min(trigger_label) as trigger_label, started_by, started_by_rule, count(*) as runs, max(run_at) as last_at
from pipeline_runs
where is_counted = 1 and {{in_period(run_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
group by source, lower(pipeline_name), triggered_by_type, lower(trigger_label), started_by, started_by_rule
order by source, pipeline_name, runs desc
