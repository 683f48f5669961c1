-- DuckDB. pipeline_runs stands for one file of that table.
with parameters as (
    select *, unnest(map_entries(json_transform(parameters, '"map(varchar, varchar)"'))) as entry
    from pipeline_runs
    where starts_with(parameters, '{"')
),

annotations as (
    select *, unnest(list_distinct(json_extract_string(annotations, '$[*]'))) as annotation
    from pipeline_runs
    where annotations <> '[]'
)

select source, run_id, pipeline_name, run_date, 'parameter' as kind, left(entry.key, 250) as name, entry.value as value from parameters
union all
select source, run_id, pipeline_name, run_date, 'annotation', left(annotation, 250), null from annotations
