-- One row for each parameter of each run.
select source, run_id, pipeline_name, run_date, name, value
from base_run_properties
where kind = 'parameter'
