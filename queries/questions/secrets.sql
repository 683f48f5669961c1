-- Do pipelines leak secrets into their run history? Lists where the tables have one masked. The raw files still hold it. What Azure itself hid is not listed, but other text with exactly three stars is. Activity input and output are not searched, and a run's own error is listed only if the run has no other place. VALUE is a pipeline.
-- @from 45d
-- @value pipeline_name
with logged as (
    select source, run_id, name, max(run_date) as run_date
    from base_logged_properties
    where {{has_mask(value)}}
    group by source, run_id, name
),

places as (
    select source, run_id, pipeline_name, concat('error of ', activity_name) as place, run_date, started_at
    from activity_runs
    where {{has_mask(error_message)}}
    union all
    select source, run_id, pipeline_name, concat(kind, ' ', name), run_date, null
    from base_run_properties
    where {{has_mask(value)}}
    union all
    select source, run_id, pipeline_name, concat(case when kind = 'property' then 'user property' else kind end, ' ', name), run_date, null
    from base_activity_properties
    where {{has_mask(value)}}
    union all
    select source, run_id, null, concat('custom ', name), run_date, null
    from logged
),

-- Serverless SQL allows five tables, so the runs are read once, both for their own errors and for their names and times.
masked as (
    select
        coalesce(p.source, r.source) as source,
        coalesce(p.pipeline_name, r.pipeline_name) as pipeline_name,
        coalesce(p.place, 'error of the run') as place,
        coalesce(p.run_date, r.run_date) as run_date,
        coalesce(p.started_at, r.run_at, p.run_date) as happened_at
    from places as p
    full join all_run_facts as r on r.source = p.source and r.run_id = p.run_id
    where p.place is not null or {{has_mask(r.error_message)}}
)

select source, min(pipeline_name) as pipeline_name, place, count(*) as times, max(run_date) as last_date
from masked
where {{in_period(happened_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
group by source, lower(pipeline_name), place
order by times desc
