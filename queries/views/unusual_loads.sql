-- One row for each successful load that wrote no rows or far from its usual, and for each table that stopped loading in the last 60 days.
-- An empty load is not listed if the table's loads are often empty, or usually are on that weekday.
-- @finding empty, low, high or stopped. The other columns of a stopped table are those of its last successful load.
-- @table_label The table's name. If tables in several places have that name, its place is added.
-- @noticed_at When the load started, or when the table became overdue.
with found as (
    select
        source,
        table_name,
        table_place,
        finding,
        started_at as noticed_at,
        started_at,
        rows_written,
        usual_rows,
        from_name,
        to_name,
        from_place,
        pipeline_name,
        activity_name,
        run_id,
        activity_run_id
    from base_table_loads
    where finding is not null
    union all
    select source, table_name, table_place, 'stopped', overdue_at, last_loaded_at, last_rows, null, null, null, null, pipeline_name, activity_name, run_id, null
    from table_freshness
    where is_stopped = 1 and overdue_at >= {{add_days({{now}}, -60)}}
)

select found.*, coalesce(l.table_label, found.table_name) as table_label
from found
left join table_labels as l on l.source = found.source and l.table_key = lower(found.table_name) and l.table_place = found.table_place
