-- Which runs had this parameter or tag? VALUE is the name or value of a parameter or a custom field, both as name=value, or an annotation.
-- @from 2d
select t.source, coalesce(t.pipeline_name, r.pipeline_name) as pipeline_name, coalesce(r.run_date, t.run_date) as run_date, t.kind, t.name, t.value, t.run_id
from run_tags as t
left join all_run_facts as r on r.source = t.source and r.run_id = t.run_id
where {{in_period(coalesce(r.run_at, t.run_date))}} and {{in_sources(t.source)}}
    and ({{matches(t.name)}} or {{matches(t.value)}} or {{matches_pair(t.name, t.value)}})
order by run_date desc, source, pipeline_name, run_id
