-- DuckDB. Each incident is one error.
select source, coalesce(ended_at, started_at, run_date) as occurred_at, 'pipeline' as kind, cause_pipeline_name as origin,
    error_signature as signature, 'error' as severity, cause_error_message as example
from failure_causes
where root_run_id = run_id
