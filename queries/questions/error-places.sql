-- At which distinct PHP files and lines did errors arise, month by month? VALUE is a level, such as "Fatal error".
-- @value level
select source, {{month_of(occurred_at)}} as month_start, file_path, line_number, count(*) as records
from php_errors
where file_path is not null and {{in_period(occurred_at)}} and {{in_sources(source)}} and {{matches(level)}}
group by source, {{month_of(occurred_at)}}, file_path, line_number
order by month_start desc, file_path, line_number
