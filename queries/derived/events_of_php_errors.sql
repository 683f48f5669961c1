-- DuckDB.
select source, occurred_at, 'php' as kind, file_path as origin, signature,
    case when ends_with(level, 'error') then 'error' when level = 'Warning' then 'warning' else 'information' end as severity,
    message as example
from php_errors
