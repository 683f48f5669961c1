-- DuckDB. An incident is one error for each different thing that went wrong in it.
select source, coalesce(ended_at, started_at, run_date) as occurred_at, 'pipeline' as kind, cause_pipeline_name as origin,
    error_signature as signature, 'error' as severity, cause_error_message as example
from run_causes
where root_run_id = run_id
qualify row_number() over (partition by source, run_id, lower(cause_pipeline_name), error_signature order by cause_number) = 1
