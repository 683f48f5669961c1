-- Monitor's grid of trigger runs, from plain response files as a Copy activity lands them. For Synapse serverless SQL.
-- Change the path: its first * is the source and its second the day of landing. It needs nothing else of runledger.
-- It reads as you, and it shows secrets unmasked.
declare @first_day date = dateadd(day, -7, sysutcdatetime());
declare @last_day date = sysutcdatetime();
declare @latest_file date = dateadd(day, 46, @last_day);

with sightings as (
    select f.filepath(1) as source, f.filepath() as raw_path, f.filepath() as seen, r.*
    from openrowset(
        bulk 'https://ACCOUNT.dfs.core.windows.net/landing/runs/*/trigger_runs/date=*/*.json',
        format = 'csv', parser_version = '1.0', maxerrors = 0,
        fieldterminator = '0x0b', fieldquote = '0x0b', rowterminator = '0x0b'
    ) with (document nvarchar(max)) as f
    -- Copy can write a byte order mark, and a file that is still being written is not yet JSON.
    cross apply (select replace(f.document collate Latin1_General_100_BIN2, nchar(65279), '') as content) as cleaned
    cross apply openjson(case when isjson(cleaned.content) = 1 then cleaned.content end) with (
        records nvarchar(max) '$.value' as json
    ) as response
    cross apply openjson(response.records) with (
        trigger_run_id nvarchar(400) '$.triggerRunId',
        trigger_name nvarchar(1000) '$.triggerName',
        trigger_type nvarchar(400) '$.triggerType',
        status nvarchar(400) '$.status',
        trigger_time nvarchar(100) '$.triggerRunTimestamp',
        message nvarchar(max) '$.message',
        triggered_pipelines nvarchar(max) '$.triggeredPipelines' as json,
        properties nvarchar(max) '$.properties' as json
    ) as r
    where cast(f.filepath(2) as date) between @first_day and @latest_file
),

-- The same trigger run can be in many files. Its newest state counts.
ranked as (
    select
        sightings.*,
        row_number() over (
            partition by source, trigger_run_id
            order by
                case when status in ('Succeeded', 'Failed', 'Cancelled', 'Canceled', 'Skipped', 'Inactive', 'TimedOut') then 1 else 0 end desc,
                seen desc
        ) as recency
    from sightings
),

grid as (
    select
        source,
        trigger_name,
        trigger_type,
        try_cast(nullif(trigger_time, '') as datetime2(7)) as fired_at,
        status,
        nullif(message, '') as message,
        triggered_pipelines,
        properties,
        trigger_run_id,
        raw_path
    from ranked
    where recency = 1
)

select *
from grid
where cast(fired_at as date) between @first_day and @last_day
order by fired_at desc;
