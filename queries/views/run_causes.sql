-- One row for each cause of each failed run, followed down through loops and child pipelines. failures has only the first of each run.
-- @cause_number 1 for the cause that the service reports or that is likeliest, and then 2, 3 and so on.
-- @is_root 0 for a child run whose failure also failed its parent, and otherwise 1.
with every_cause as (
    select
        source, run_id, pipeline_name, run_date, root_run_id, root_pipeline_name, 1 as cause_number, cause_run_id, cause_pipeline_name, cause_activity_run_id,
        cause_activity_name, cause_activity_type, cause_error_code, cause_failure_type, cause_error_message, error_signature, times, is_inferred
    from base_failure_causes
    union all
    select
        source, run_id, pipeline_name, run_date, root_run_id, root_pipeline_name, cause_number, cause_run_id, cause_pipeline_name, cause_activity_run_id,
        cause_activity_name, cause_activity_type, cause_error_code, cause_failure_type, cause_error_message, error_signature, times, is_inferred
    from base_run_causes
    where cause_number > 1
)

select every_cause.*, case when root_run_id = run_id then 1 else 0 end as is_root
from every_cause
