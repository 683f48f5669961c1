-- One row for each activity run in table_loads. Join it to activity_runs to show each activity's table. A data flow with several sinks has only table_name and finding.
-- @table_name The name that its load is listed under. For several sinks, the first name and how many more there are.
select source, run_id, activity_run_id, run_date, table_name, from_name, to_name, name_note, usual_rows, finding
from base_table_loads
where sink_name is null
union all
select
    source,
    run_id,
    activity_run_id,
    run_date,
    case when count(*) > 1 and count(table_name) > 0 then concat(min(table_name), ' and ', count(*) - 1, ' more') else min(table_name) end,
    case when count(*) = 1 then min(from_name) end,
    case when count(*) = 1 then min(to_name) end,
    case when count(*) = 1 then min(name_note) end,
    case when count(*) = 1 then min(usual_rows) end,
    min(finding)
from base_table_loads
where sink_name is not null
group by source, run_id, activity_run_id, run_date
