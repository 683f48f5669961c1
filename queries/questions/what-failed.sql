-- What failed, where, and why? A failed child run and the parents that failed with it are one row, which names the activity that caused it. "runledger show" lists any other causes. VALUE is a pipeline.
-- @from 7d
-- @value pipeline_name
with asked as (
    select failures.*, max(is_root) over (partition by source, root_run_id) as has_root
    from failures
    where {{in_period(run_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
)

select source, pipeline_name, started_at, is_fixed, cause_pipeline_name, cause_activity_name, other_causes, cause_error_message, run_id
from asked
-- A child is listed itself only when the run that stands for its incident is of another pipeline or period than is asked for.
where is_root = 1 or has_root = 0
order by run_at desc
