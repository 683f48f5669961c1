-- Which errors keep coming back? A failure with several causes counts under each. VALUE is a pipeline.
-- @from 30d
-- @value pipeline_name
with asked as (
    select c.*, r.run_at, max(c.is_root) over (partition by c.source, c.root_run_id) as has_root
    from run_causes as c
    join run_facts as r on r.source = c.source and r.run_id = c.run_id
    where {{in_period(r.run_at)}} and {{in_sources(c.source)}} and {{matches(c.pipeline_name)}}
)

select
    count(distinct concat(source, '/', root_run_id)) as incidents,
    count(distinct concat(source, '/', lower(coalesce(cause_pipeline_name, pipeline_name)))) as pipelines,
    min(run_at) as first_at,
    max(run_at) as last_at,
    error_signature
from asked
-- A child is counted itself only when the run that stands for its incident is of another pipeline or period than is asked for.
where is_root = 1 or has_root = 0
group by error_signature
order by incidents desc, last_at desc, error_signature
