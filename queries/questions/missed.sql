-- Did each pipeline run when it should have? Lists the times when it was due and did not succeed in time. VALUE is a pipeline.
-- @from 92d
-- @value pipeline_name
select source, expectation, pipeline_name, due_date, due_at, outcome, deadline_at, succeeded_at, run_id
from expected_runs
where outcome <> 'met' and {{in_period(due_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
order by due_at desc
