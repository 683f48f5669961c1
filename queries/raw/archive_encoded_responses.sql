-- The responses that the other archive templates cannot read, because their bytes would break a JSON reader and
-- are stored in base64. Usually there are none. runledger's tables do hold their rows.
-- For Synapse serverless SQL. Change ACCOUNT in the path, and the two dates if you like.
declare @first_day date = dateadd(day, -7, sysutcdatetime());
declare @last_day date = sysutcdatetime();

select f.filepath(1) as kind, f.filepath(2) as source, f.filepath() as raw_path, response.url, response.received_at
from openrowset(
    bulk 'https://ACCOUNT.dfs.core.windows.net/archive/raw/*_runs/source=*/date=*/*.json',
    format = 'csv', parser_version = '1.0', maxerrors = 0,
    fieldterminator = '0x0b', fieldquote = '0x0b', rowterminator = '0x0b'
) with (document nvarchar(max)) as f
cross apply openjson(f.document, '$.responses') with (
    url nvarchar(max) '$.request.url',
    received_at nvarchar(100) '$.receivedAt',
    encoded nvarchar(max) '$.bodyBase64'
) as response
where cast(f.filepath(3) as date) between @first_day and @last_day and response.encoded is not null;
