-- Did a rerun fix each failed run? Those that are not fixed come first. VALUE is a pipeline.
-- @from 30d
-- @value pipeline_name
with asked as (
    select failures.*, max(is_root) over (partition by source, root_run_id) as has_root
    from failures
    where {{in_period(run_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
)

select source, pipeline_name, started_at, is_fixed, fixed_at, run_id, error_signature
from asked
-- A child is listed itself only when the run that stands for its incident is of another pipeline or period than is asked for.
where is_root = 1 or has_root = 0
order by is_fixed, run_at desc
