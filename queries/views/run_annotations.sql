-- One row for each annotation of each run.
-- @annotation The annotation.
select source, run_id, pipeline_name, run_date, name as annotation
from base_run_properties
where kind = 'annotation'
