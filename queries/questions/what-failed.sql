-- What failed, where, and why? One row for each incident, with the deepest cause. VALUE is a pipeline.
-- @from 7d
select source, pipeline_name, started_at, is_fixed, cause_pipeline_name, cause_activity_name, cause_error_message, run_id
from failures
where is_root = 1 and {{in_period(started_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
order by started_at desc
