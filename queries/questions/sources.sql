-- How are all our factories and workspaces doing? VALUE is a type: adf, synapse or fabric.
-- @from 7d
-- @value service
select
    l.source,
    l.value as service,
    count(r.run_id) as runs,
    count(distinct lower(r.pipeline_name)) as pipelines,
    sum(case when r.status = 'Failed' then 1 else 0 end) as failed,
    coalesce(sum(r.is_open), 0) as still_open,
    -- Rounded down, so that a single failure never shows as 100.
    floor(avg(r.success) * 1000 + 0.000001) / 10 as success_percent,
    max(r.started_at) as last_started_at
from source_labels as l
left join (select * from run_facts where {{in_period(run_at)}}) as r on r.source = l.source
where l.label = 'type' and {{in_sources(l.source)}} and {{matches(l.value)}}
group by l.source, l.value
order by l.source
