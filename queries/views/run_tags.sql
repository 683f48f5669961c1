-- One row for each parameter, custom field and annotation of each run. It is quicker than run_parameters, which also looks up each run.
-- @kind parameter, annotation, or custom for a field from the configuration or from the logger template.
-- @name The parameter's or the field's name, or the annotation.
-- @value Its value, with secrets masked.
-- @pipeline_name The run's pipeline. Null for a field from the logger template.
-- @activity_name The activity whose input or output has the field. Null for anything else.
-- @activity_run_id That activity's run.
-- @run_date The day on which the run or that activity started, or on which the field was logged.
with logged as (
    select source, run_id, run_date, name, value, row_number() over (partition by source, run_id, name order by logged_at desc, value) as recency
    from base_logged_properties
)

select source, run_id, pipeline_name, run_date, kind, name, value, activity_name, activity_run_id
from base_activity_properties
where kind = 'custom'
union all
select source, run_id, pipeline_name, run_date, kind, name, value, null, null
from base_run_properties
union all
select source, run_id, null, run_date, 'custom', name, value, null, null
from logged
where recency = 1
