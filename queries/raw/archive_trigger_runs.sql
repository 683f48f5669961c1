-- Monitor's grid of trigger runs, straight from a runledger archive's raw files. For Synapse serverless SQL.
-- Change ACCOUNT in the path, and the two dates if you like. It reads as you, and it shows secrets unmasked.
-- It cannot read the rare response that is stored in base64: archive_encoded_responses.sql lists those.
declare @first_day date = dateadd(day, -7, sysutcdatetime());
declare @last_day date = sysutcdatetime();
declare @latest_file date = dateadd(day, 46, @last_day);

with sightings as (
    select f.filepath(1) as source, f.filepath() as raw_path, concat(left(f.filename(), 12), response.received_at) as seen, r.*
    from openrowset(
        bulk 'https://ACCOUNT.dfs.core.windows.net/archive/raw/trigger_runs/source=*/date=*/*.json',
        format = 'csv', parser_version = '1.0', maxerrors = 0,
        fieldterminator = '0x0b', fieldquote = '0x0b', rowterminator = '0x0b'
    ) with (document nvarchar(max)) as f
    cross apply openjson(f.document, '$.responses') with (
        received_at nvarchar(100) '$.receivedAt',
        records nvarchar(max) '$.body.value' as json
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
    -- A trigger run is filed under the days on which it changed, which can be weeks after its start.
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
