-- Monitor's grid of activity runs, straight from a runledger archive's raw files. For Synapse serverless SQL.
-- Change ACCOUNT in the path, and the two dates if you like. It reads as you, and it shows secrets unmasked.
-- It cannot read the rare response that is stored in base64: archive_encoded_responses.sql lists those.
declare @first_day date = dateadd(day, -7, sysutcdatetime());
declare @last_day date = sysutcdatetime();
declare @earliest_file date = dateadd(day, -46, @first_day);

with sightings as (
    select f.filepath(1) as source, f.filepath() as raw_path, concat(left(f.filename(), 12), response.received_at) as seen, r.*
    from openrowset(
        bulk 'https://ACCOUNT.dfs.core.windows.net/archive/raw/activity_runs/source=*/date=*/*.json',
        format = 'csv', parser_version = '1.0', maxerrors = 0,
        fieldterminator = '0x0b', fieldquote = '0x0b', rowterminator = '0x0b'
    ) with (document nvarchar(max)) as f
    cross apply openjson(f.document, '$.responses') with (
        received_at nvarchar(100) '$.receivedAt',
        records nvarchar(max) '$.body.value' as json
    ) as response
    cross apply openjson(response.records) with (
        run_id nvarchar(400) '$.pipelineRunId',
        activity_run_id nvarchar(400) '$.activityRunId',
        pipeline_name nvarchar(1000) '$.pipelineName',
        activity_name nvarchar(1000) '$.activityName',
        activity_type nvarchar(400) '$.activityType',
        status nvarchar(400) '$.status',
        run_start nvarchar(100) '$.activityRunStart',
        run_end nvarchar(100) '$.activityRunEnd',
        duration nvarchar(100) '$.durationInMs',
        error_code nvarchar(400) '$.error.errorCode',
        error_message nvarchar(max) '$.error.message',
        integration_runtime nvarchar(max) '$.output.effectiveIntegrationRuntime',
        runtime_name nvarchar(max) '$.integrationRuntimeNames[0]',
        rows_read nvarchar(max) '$.output.rowsRead',
        rows_copied nvarchar(max) '$.output.rowsCopied',
        user_properties nvarchar(max) '$.userProperties' as json,
        activity_input nvarchar(max) '$.input' as json,
        activity_output nvarchar(max) '$.output' as json
    ) as r
    -- Activities are filed under the day on which their run started.
    where cast(f.filepath(2) as date) between @earliest_file and @last_day
),

-- The same activity run can be in many files. Its newest state counts.
ranked as (
    select
        sightings.*,
        row_number() over (
            partition by source, run_id, activity_run_id
            order by
                case when status in ('Succeeded', 'Failed', 'Cancelled', 'Canceled', 'Skipped', 'Inactive', 'TimedOut') then 1 else 0 end desc,
                seen desc
        ) as recency
    from sightings
),

grid as (
    select
        source,
        pipeline_name,
        activity_name,
        activity_type,
        try_cast(nullif(run_start, '') as datetime2(7)) as started_at,
        try_cast(nullif(run_end, '') as datetime2(7)) as ended_at,
        try_cast(nullif(duration, '') as bigint) as duration_ms,
        status,
        nullif(error_code, '') as error_code,
        nullif(error_message, '') as error_message,
        coalesce(integration_runtime, runtime_name) as integration_runtime,
        case when activity_type = 'Copy' then try_cast(nullif(rows_read, '') as bigint) end as rows_read,
        case when activity_type = 'Copy' then try_cast(nullif(rows_copied, '') as bigint) end as rows_written,
        user_properties,
        activity_input,
        activity_output,
        run_id,
        activity_run_id,
        raw_path
    from ranked
    where recency = 1
)

select *
from grid
where cast(started_at as date) between @first_day and @last_day
order by started_at desc;
