-- Which runs had this parameter or tag? VALUE is a parameter's name or value, or an annotation.
-- @from 2d
select source, pipeline_name, run_date, kind, name, value, run_id
from base_run_properties
where {{in_days(run_date)}} and {{in_sources(source)}} and ({{matches(name)}} or {{matches(value)}})
order by run_date desc, source, pipeline_name, run_id
