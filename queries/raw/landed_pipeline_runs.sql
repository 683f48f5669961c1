-- Monitor's grid of pipeline runs, from plain response files as a Copy activity lands them. For Synapse serverless SQL.
-- Change the path: its first * is the source and its second the day of landing. It needs nothing else of runledger.
-- It reads as you, and it shows secrets unmasked.
declare @first_day date = dateadd(day, -7, sysutcdatetime());
declare @last_day date = sysutcdatetime();
declare @latest_file date = dateadd(day, 46, @last_day);

with sightings as (
    select f.filepath(1) as source, f.filepath() as raw_path, f.filepath() as seen, r.*
    from openrowset(
        bulk 'https://ACCOUNT.dfs.core.windows.net/landing/runs/*/pipeline_runs/date=*/*.json',
        format = 'csv', parser_version = '1.0', maxerrors = 0,
        fieldterminator = '0x0b', fieldquote = '0x0b', rowterminator = '0x0b'
    ) with (document nvarchar(max)) as f
    -- Copy can write a byte order mark, and a file that is still being written is not yet JSON.
    cross apply (select replace(f.document collate Latin1_General_100_BIN2, nchar(65279), '') as content) as cleaned
    cross apply openjson(case when isjson(cleaned.content) = 1 then cleaned.content end) with (
        records nvarchar(max) '$.value' as json
    ) as response
    cross apply openjson(response.records) with (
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
