-- Who did what, and what was refused? Each request in the Activity Log or a gateway log. VALUE is a person, or the name of a pipeline, a trigger or another definition.
-- @from 30d
-- @value caller name pipeline_name trigger_name
select source, occurred_at, caller, action, kind, name, status
from activity_log
where status <> 'Started' and {{in_period(occurred_at)}} and {{in_sources(source)}} and (
    {{matches(caller)}} or {{matches(name)}}
    -- A request to cancel or rerun names only an id.
    or (kind = 'run' and concat(source, '/', lower(name)) in (
        select concat(source, '/', lower(run_id)) from base_pipeline_runs where {{matches(pipeline_name)}}
    ))
    or (kind = 'trigger_run' and concat(source, '/', lower(name)) in (
        select concat(source, '/', lower(trigger_run_id)) from trigger_runs where {{matches(trigger_name)}}
    ))
)
order by occurred_at desc
