-- Did a rerun fix it? VALUE is a pipeline.
-- @from 30d
select source, pipeline_name, started_at, is_fixed, fixed_at, run_id, error_signature
from failures
where is_root = 1 and {{in_period(started_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
order by is_fixed, started_at desc
