-- Who started it? Run history names a trigger or a parent, never a person: that needs the Azure Activity Log. VALUE is a pipeline.
-- @from 30d
with starts as (
    select
        source,
        pipeline_name,
        triggered_by_type,
        case when triggered_by_type = 'PipelineActivity' then parent_pipeline_name else triggered_by end as started_by,
        started_at
    from base_pipeline_runs
    where {{in_period(started_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
)

select source, pipeline_name, triggered_by_type, started_by, count(*) as runs, max(started_at) as last_at
from starts
group by source, pipeline_name, triggered_by_type, started_by
order by source, pipeline_name, runs desc
