-- Which errors keep coming back? VALUE is a pipeline.
-- @from 30d
select
    count(*) as incidents,
    count(distinct cause_pipeline_name) as pipelines,
    min(started_at) as first_at,
    max(started_at) as last_at,
    error_signature
from failures
where is_root = 1 and {{in_period(started_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
group by error_signature
order by incidents desc, last_at desc
