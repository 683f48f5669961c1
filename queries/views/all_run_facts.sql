-- One row for each pipeline run, debug runs included, with the rules that commands, questions, the monitor and Power BI share.
-- Use it to list runs, and run_facts for statistics and alerts.
-- @run_at The time that --from, --to and the monitor filter on. It is the run's start or, without one, its last change.
-- @finished_at When the run reached its final status: its end or, without one, its last change. Null while it is open.
-- @trigger_label What "Triggered by" shows: the trigger's name, Manual, or the parent run's pipeline.
-- @is_counted 1 for a run that counts in statistics and alerts, which is every run but a debug run.
-- @is_open 1 for a run that was last seen unfinished. An unfinished run that was only imported has 0, since runledger will not learn how it ended.
-- @success 1 when the run succeeded, 0 when it failed, and otherwise null. Its average is the success rate.
-- @succeeded_ms The duration of a run that succeeded, and otherwise null. Medians and percentiles are taken of this.
select
    r.*,
    coalesce(started_at, updated_at, run_date) as run_at,
    case when is_final = 1 then coalesce(ended_at, updated_at, started_at, run_date) end as finished_at,
    case when triggered_by_type = 'PipelineActivity' then coalesce(parent_pipeline_name, 'a parent run') else triggered_by end as trigger_label,
    1 - coalesce(is_debug, 0) as is_counted,
    case when is_final = 0 and coalesce(origin, case when raw_path like 'raw/saved/%' then 'saved' else 'polled' end) = 'polled' then 1 else 0 end as is_open,
    cast(case status when 'Succeeded' then 1 when 'Failed' then 0 end as double precision) as success,
    case when status = 'Succeeded' then cast(duration_ms as double precision) end as succeeded_ms
from base_pipeline_runs as r
