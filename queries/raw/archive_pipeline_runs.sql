-- Monitor's grid of pipeline runs, straight from a runledger archive's raw files. For Synapse serverless SQL.
-- Change ACCOUNT in the path, and the two dates if you like. It reads as you, and it shows secrets unmasked.
-- It cannot read the rare response that is stored in base64: archive_encoded_responses.sql lists those.
declare @first_day date = dateadd(day, -7, sysutcdatetime());
declare @last_day date = sysutcdatetime();
declare @latest_file date = dateadd(day, 46, @last_day);

with sightings as (
    select f.filepath(1) as source, f.filepath() as raw_path, concat(left(f.filename(), 12), response.received_at) as seen, r.*
    from openrowset(
        bulk 'https://ACCOUNT.dfs.core.windows.net/archive/raw/pipeline_runs/source=*/date=*/*.json',
        format = 'csv', parser_version = '1.0', maxerrors = 0,
        fieldterminator = '0x0b', fieldquote = '0x0b', rowterminator = '0x0b'
    ) with (document nvarchar(max)) as f
    cross apply openjson(f.document, '$.responses') with (
        received_at nvarchar(100) '$.receivedAt',
        records nvarchar(max) '$.body.value' as json,
        body nvarchar(max) '$.body' as json
    ) as response
    -- A response is a page of runs, or one run that was asked for by its id.
    cross apply openjson(coalesce(response.records, concat('[', response.body, ']'))) with (
        run_id nvarchar(400) '$.runId',
        run_group_id nvarchar(400) '$.runGroupId',
        pipeline_name nvarchar(1000) '$.pipelineName',
        status nvarchar(400) '$.status',
        run_start nvarchar(100) '$.runStart',
        run_end nvarchar(100) '$.runEnd',
        last_updated nvarchar(100) '$.lastUpdated',
        duration nvarchar(100) '$.durationInMs',
        triggered_by nvarchar(1000) '$.invokedBy.name',
        parent_run_id nvarchar(400) '$.invokedBy.pipelineRunId',
        parameters nvarchar(max) '$.parameters' as json,
        annotations nvarchar(max) '$.annotations' as json,
        error_message nvarchar(max) '$.message'
    ) as r
    -- A run is filed under the days on which it changed, which can be weeks after its start.
    where cast(f.filepath(2) as date) between @first_day and @latest_file
),

-- The same run can be in many files. Its newest state counts.
ranked as (
    select
        sightings.*,
        row_number() over (
            partition by source, run_id
            order by
                coalesce(try_cast(nullif(last_updated, '') as datetime2(7)), cast('0001-01-01' as datetime2(7))) desc,
                case when status in ('Succeeded', 'Failed', 'Cancelled', 'Canceled', 'Skipped', 'Inactive', 'TimedOut') then 1 else 0 end desc,
                seen desc
        ) as recency
    from sightings
),

grid as (
    select
        source,
        pipeline_name,
        try_cast(nullif(run_start, '') as datetime2(7)) as started_at,
        try_cast(nullif(run_end, '') as datetime2(7)) as ended_at,
        try_cast(nullif(duration, '') as bigint) as duration_ms,
        triggered_by,
        status,
        nullif(error_message, '') as error_message,
        case
            when coalesce(run_group_id, run_id) = run_id then 'Original'
            when row_number() over (partition by source, run_group_id order by case when run_group_id = run_id then 1 else 0 end, try_cast(run_start as datetime2(7)) desc, run_id desc) = 1 then 'Rerun (Latest)'
            else 'Rerun'
        end as run_label,
        parameters,
        annotations,
        run_id,
        parent_run_id,
        raw_path
    from ranked
    where recency = 1
)

select *
from grid
where cast(started_at as date) between @first_day and @last_day
order by started_at desc;
