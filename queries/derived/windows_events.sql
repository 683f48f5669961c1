-- DuckDB. event_sightings stands for one source's files of a month.
-- Each export is a snapshot, so the next overlaps it. Identical rows in one export are separate events: the most that any export has are kept.
with numbered as (
    select *, row_number() over (partition by file_id, identity order by log_line) as repeat
    from (
        select
            *,
            case
                when record_id is null then (lower(server), occurred_at, null, provider, event_id, level, category, username, message)
                else (lower(server), occurred_at, record_id, provider, event_id, null, log_name, null, null)
            end as identity
        from event_sightings
    )
)

select * from numbered
qualify row_number() over (partition by identity, repeat order by file_id) = 1
