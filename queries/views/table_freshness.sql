-- One row for each table_name in table_loads, with its last successful load and whether it has stopped loading.
-- @loads How many of its loads have succeeded.
-- @longest_pause_days The most days between two days with loads, in the last two months that had any.
-- @overdue_at When it counts as stopped, which is 1.5 times longest_pause_days after the last load. Null until it has loaded on four days, spread over more than a week.
-- @is_stopped 1 when that time has passed, and the archive covers enough of the time since the last load to be sure.
with listed as (
    select
        m.*,
        lower(table_name) as table_key,
        row_number() over (
            partition by source, lower(table_name), is_written, pipeline_name, activity_name, place_varies
            order by case when table_place is null then 1 else 0 end, last_loaded_at desc, table_place
        ) as place_age
    from base_table_months as m
    where is_listed = 1
),

-- An activity with one place takes its history along when that place changes or becomes known.
placed as (
    select
        listed.*,
        case
            when place_varies = 1 then table_place
            else max(case when place_age = 1 then table_place end) over (partition by source, table_key, is_written, pipeline_name, activity_name, place_varies)
        end as place
    from listed
),

months as (
    select
        placed.*,
        row_number() over (partition by source, table_key, place, is_written order by last_loaded_at desc) as recency,
        max(first_date) over (partition by source, table_key, place, is_written order by last_loaded_at rows between 1 following and 1 following) as next_date,
        max(last_loaded_at) over (partition by source, table_key, place, is_written order by last_loaded_at rows between 1 preceding and 1 preceding) as before_at
    from placed
),

paused as (
    select
        months.*,
        {{ms_between(cast(before_at as date), first_date)}} / 86400000 as pause_before,
        sum(case when {{month_of(next_date)}} = {{month_of(first_date)}} then 0 else 1 end) over (
            partition by source, table_key, place, is_written order by recency rows between unbounded preceding and current row
        ) as month_recency
    from months
),

summed as (
    select
        source,
        is_written,
        place as table_place,
        max(case when recency = 1 then table_name end) as table_name,
        max(last_loaded_at) as last_loaded_at,
        max(case when recency = 1 then last_rows end) as last_rows,
        max(case when recency = 1 then run_id end) as run_id,
        max(case when recency = 1 then pipeline_name end) as pipeline_name,
        max(case when recency = 1 then activity_name end) as activity_name,
        cast(sum(loads) as bigint) as loads,
        sum(load_days) as load_days,
        min(first_date) as first_date,
        cast(max(case when month_recency > 2 then null when recency = 1 and pause_before > coalesce(longest_pause_days, 0) then pause_before else longest_pause_days end) as int) as longest_pause_days,
        max(max(last_loaded_at)) over (partition by source, table_key, is_written) as any_place_at,
        max(max(case when place is null then last_loaded_at end)) over (partition by source, table_key, is_written) as unknown_place_at
    from paused
    group by source, table_key, place, is_written
),

due as (
    select
        summed.*,
        case
            -- A later load may have been this table's, when the place of either is not known.
            when last_loaded_at < case when table_place is null then any_place_at else unknown_place_at end then null
            when load_days >= 4 and {{add_days(first_date, 7)}} <= last_loaded_at then {{add_hours(last_loaded_at, longest_pause_days * 36)}}
        end as overdue_at
    from summed
    -- Once more is known about an activity, its loads can be listed under the name on their other side.
    where not exists (
        select 1
        from base_table_months as m
        where m.is_listed = 0 and m.source = summed.source and lower(m.table_name) = lower(summed.table_name)
            and m.pipeline_name = summed.pipeline_name and m.activity_name = summed.activity_name and m.last_loaded_at > summed.last_loaded_at
    )
),

-- A table that is written regularly is judged by that, or a daily export of it would hide that it has stopped.
ranked as (
    select
        due.*,
        cast(sum(loads) over (partition by source, lower(table_name), table_place) as bigint) as all_loads,
        row_number() over (
            partition by source, lower(table_name), table_place
            order by case when overdue_at is null then 0 else is_written end desc, last_loaded_at desc, is_written desc
        ) as choice
    from due
)

select
    source,
    table_name,
    table_place,
    last_loaded_at,
    last_rows,
    all_loads as loads,
    longest_pause_days,
    overdue_at,
    case
        when exists (
            select 1
            from base_coverage as c
            where c.source = due.source and c.state = 'covered' and c.to_at > due.overdue_at
                and {{add_hours(c.from_at, due.longest_pause_days * 36)}} < c.to_at
        ) then 1
        else 0
    end as is_stopped,
    pipeline_name,
    activity_name,
    run_id
from ranked as due
where choice = 1
