-- DuckDB. activity_runs stands for one file of that table.
select source, run_id, activity_run_id, pipeline_name, activity_name, run_date, left(entry.key, 250) as name, entry.value as value
from (
    select *, unnest(map_entries(json_transform(user_properties, '"map(varchar, varchar)"'))) as entry
    from activity_runs
    where starts_with(user_properties, '{"')
)
