-- Which run produced this data, and can you prove it? The raw file's full hash is in its commit. VALUE is a pipeline or a run's id.
-- @from 2d
-- @value pipeline_name run_id
select source, pipeline_name, activity_name, ended_at, rows_written, run_id, commit_sequence, raw_path, raw_response
from activity_runs
where coalesce(rows_written, bytes_written) is not null
    and {{in_period(started_at)}} and {{in_sources(source)}} and ({{matches(pipeline_name)}} or {{matches_id(run_id)}})
order by ended_at desc
