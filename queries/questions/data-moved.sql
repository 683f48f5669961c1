-- How much was read, written and skipped? VALUE is a pipeline.
-- @from 7d
-- @value pipeline_name
select
    source,
    min(pipeline_name) as pipeline_name,
    min(activity_name) as activity_name,
    count(*) as times,
    sum(rows_read) as rows_read,
    sum(rows_written) as rows_written,
    sum(rows_skipped) as rows_skipped,
    sum(bytes_read) as bytes_read,
    sum(bytes_written) as bytes_written
from activity_facts
where coalesce(rows_read, rows_written, bytes_read) is not null
    and {{in_period(started_at)}} and {{in_sources(source)}} and {{matches(pipeline_name)}}
group by source, lower(pipeline_name), lower(activity_name)
order by coalesce(sum(bytes_written), 0) desc, coalesce(sum(rows_written), 0) desc
