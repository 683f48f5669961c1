-- DuckDB. event_sightings stands for one source's files of a month. Each export is a snapshot, so the next overlaps it.
-- Times are in seconds here, since exports as CSV leave out the fractions.
with recursive unsure_minutes as (
    select epoch_ms(other_time) // 60000 as later_minute, min(epoch_ms(other_time) - epoch_ms(occurred_at)) // 1000 as shift
    from event_sightings
    where other_time is not null
    group by all
),

timed as not materialized (
    select
        event_sightings.*,
        epoch_ms(occurred_at) // 1000 as at_second,
        -- Where an export could not tell autumn's two passes through an hour apart, this is the same for both.
        at_second - coalesce(shift, 0) as clock_second,
        hash(clock_second // 60, event_id) as bucket,
        -- Event Viewer leaves out this start of a provider's name.
        regexp_replace(lower(provider), '^microsoft-windows-', '') as writer,
        -- Exports word some levels differently, but agree on this much.
        case when level in ('Critical', 'Error') then 'Error' when level in ('Warning', 'Information') then level end as severity,
        2 * (1 - has_seconds) + cast(other_time is not null as integer) as vagueness,
        -- A computer is named with or without its domain. An address stays whole.
        regexp_replace(lower(server), '\.[a-z].*', '') as named_machine,
        -- An export can name no server, as Event Viewer's CSV does not. It stands alone until its events show whose it is.
        coalesce(named_machine, concat_ws('/', '', file_id, export_number)) as owner
    from event_sightings
    left join unsure_minutes on later_minute = epoch_ms(occurred_at) // 60000
),

-- Most events have nothing near them that could be the same event, and need no comparing.
contested as (
    select
        bucket, min(has_seconds) = 1 as all_have_seconds, min(has_text) = 1 as all_have_text,
        count(writer) = count(*) as all_have_writer, count(severity) = count(*) as all_have_severity
    from timed
    group by bucket
    having min(hash(file_id, export_number)) <> max(hash(file_id, export_number)) or count(distinct record_id) < count(record_id)
),

described as (
    select
        timed.* exclude (message, raw_path),
        if(all_have_seconds, clock_second, clock_second // 60 * 60) as moment,
        -- Only what all of them say can be compared.
        hash(moment, event_id, case when all_have_writer then writer when all_have_severity then severity end) as slot,
        -- Exports differ in their line ends, and some turn all but ASCII into question marks.
        if(all_have_text, hash(regexp_replace(message, '[^a-zA-Z0-9]+', '', 'g')), 0) as wording
    from timed
    join contested using (bucket)
),

-- Each owner's different events.
events as (
    select owner, moment, slot, event_id, min(writer) as writer, min(level) as level, min(record_id) as number, min(wording) as wording
    from (
        select owner, moment, slot, writer, event_id, level, record_id, wording from described
        union all
        select owner, clock_second, hash(file_id, log_line), writer, event_id, level, record_id, 0 from timed anti join contested using (bucket)
    )
    -- Not EXISTS: DuckDB 2.0 gets that wrong for a table in memory after a left join to no rows.
    where (select bool_or(server is null) from described)
    group by owner, moment, slot, event_id
),

-- A kind is what a filter can choose by.
kinds as (select distinct owner, event_id, writer, level from events),

owners as (
    select *
    from (
        select owner, min(moment) as first_at, max(moment) as last_at, count(*) as all_events, count(distinct pause) as pauses
        from (select owner, moment, moment - lag(moment) over (partition by owner order by moment) as pause from events)
        group by owner
    )
    join (
        select
            owner,
            bool_or(server is not null) as is_named,
            min(host_in_path) as host,
            count(distinct writer) as writers,
            bool_or(level = 'Information') as has_information
        from timed
        group by owner
    ) using (owner)
),

-- Of those that have an event, an unnamed export is compared with the named servers, the largest, and the two before it.
pairs as (
    select distinct owner, other
    from (
        select owner, is_named, unnest(list_concat(
            list(owner) filter (is_named) over (partition by slot),
            [arg_max(owner, (all_events, owner)) over (partition by slot), lag(owner) over in_time, lag(owner, 2) over in_time]
        )) as other
        from events
        join owners using (owner)
        semi join described using (slot)
        window in_time as (partition by slot order by last_at, owner)
    )
    where not is_named and other <> owner
),

-- Both sides of each pair, with the time that the other covers.
spans as materialized (
    select pair.owner, other, first_at, last_at
    from (from pairs union select other, owner from pairs) as pair
    join owners on owners.owner = other
),

-- For each side of a pair, its events of the time that both cover.
sides as materialized (
    select
        spans.owner, other,
        count(*) as in_both_times,
        count(twin.owner) as shared,
        count(distinct twin.event_id) as shared_ids,
        count(*) filter (twin.number = events.number) as same_numbers,
        count(*) filter (twin.wording = events.wording) as same_words,
        -- No filter explains an event that the other lacks, though it has that kind.
        count(*) filter (twin.owner is null and exists (
            from kinds
            where kinds.owner = other and kinds.event_id = events.event_id
                and (kinds.writer = events.writer) is not false and (kinds.level = events.level) is not false
        )) as missing
    from spans
    join events on events.owner = spans.owner and moment between first_at and last_at
    left join events as twin on twin.owner = other and twin.slot = events.slot
    group by spans.owner, other
),

-- Two servers share an event now and then. Two exports of one log share all events of the kinds that both have, or one
-- has all of the other's. One or two events show that only if nothing speaks against it, or a filter is plain to see.
verdicts as (
    select
        one.owner, one.other, one.shared, others.is_named, own.is_named as is_from_named,
        case
            -- Clones number their events alike, so this comes first.
            when own.host <> others.host then 'different'
            when 2 * one.same_numbers > one.shared then 'same'
            -- Servers can keep the same schedule, or see the same outages. Many events of many kinds at the same uneven
            -- times are one log's, in another language or edited.
            when 2 * one.same_words <= one.shared and (least(one.shared, own.pauses, others.pauses) < 10 or one.shared_ids < 5) then 'different'
            -- An event can be lost to a bad line. Without providers, different kinds can look like one.
            when least(greatest(one.missing, two.missing), least(one.in_both_times, two.in_both_times) - one.shared)
                > one.shared / if(least(own.writers, others.writers) = 0, 2, 20) then 'different'
            -- Each has kinds of its own, and neither is plainly filtered. So would clones with different roles.
            when 20 * (least(one.in_both_times, two.in_both_times) - one.shared) > one.shared
                and least(own.writers, others.writers) > 1 and own.has_information and others.has_information then null
            when one.shared >= least(3, greatest(one.in_both_times, two.in_both_times), own.all_events, others.all_events) then 'same'
            when one.missing + two.missing = 0
                and (least(own.writers, others.writers) < least(2, greatest(own.writers, others.writers)) or own.has_information <> others.has_information) then 'same'
        end as verdict
    from sides as one
    join sides as two on two.owner = one.other and two.other = one.owner
    join owners as own on own.owner = one.owner
    join owners as others on others.owner = one.other
),

-- A small export can fit two servers. It goes with the one that it shares more with.
same_logs as (
    select owner, other, is_named
    from verdicts as weaker
    where verdict = 'same' and not is_from_named and (is_named or not exists (
        from verdicts as stronger
        join verdicts as apart on apart.owner = stronger.other and apart.verdict = 'different'
        where stronger.verdict = 'same' and stronger.owner in (weaker.owner, weaker.other)
            and apart.other = if(stronger.owner = weaker.owner, weaker.other, weaker.owner)
            and (stronger.shared, greatest(stronger.owner, stronger.other), least(stronger.owner, stronger.other))
                > (weaker.shared, greatest(weaker.owner, weaker.other), least(weaker.owner, weaker.other))
    ))
),

-- Exports of one log are one server's, also where only a third shows that.
linked as (
    select owner, other from same_logs where not is_named
    union
    select linked.owner, same_logs.other from linked join same_logs on same_logs.owner = linked.other and not is_named
),

first_exports as (select owner, min(other) as first_export from linked group by owner),

named_events as (
    select named_owner, slot as named_slot, min(other) as found_on
    from (
        select distinct coalesce(first_export, owner) as named_owner, other from same_logs left join first_exports using (owner) where is_named
    )
    join events on events.owner = other
    group by all
),

-- Each of a server's logs has its own numbers. Exports can differ in an event's provider or its words, but not in both.
reused_numbers as (
    select bucket, record_id, true as is_reused
    from described
    where record_id is not null
    group by bucket, record_id
    having count(writer) = count(*) and min(writer) <> max(writer) and min(wording) <> max(wording)
),

-- A server's exports are in two languages when they word many events of many kinds differently. Exports that were filtered
-- by their text do that too, by chance, but have more events that the other lacks.
translated as (
    select owner, true as is_translated
    from (
        select owner, moment, event_id, count(*) as exports, len(list_distinct(flatten(list(wordings)))) > max(len(wordings)) as is_reworded
        from (
            select owner, moment, event_id, slot, list(distinct wording) as wordings
            from described
            where server is not null
            group by owner, moment, event_id, slot, file_id, export_number
        )
        group by owner, moment, event_id, slot
    )
    group by owner
    having count(*) filter (is_reworded) >= greatest(10, count(*) filter (exports = 1))
        and count(distinct event_id) filter (is_reworded) >= 5
),

identified as (
    select
        described.*,
        coalesce(found_on, first_export, owner) as machine,
        -- Exports that were found to be of one log can word an event differently.
        if(server is null or matched_server is not null or is_translated, slot, hash(slot, wording)) as likeness,
        case
            when record_id is null then hash(machine, at_second, vagueness, likeness)
            else hash(machine, clock_second // 60, record_id, event_id, if(is_reused, writer, null))
        end as identity
    from described
    left join first_exports using (owner)
    left join named_events on named_owner = coalesce(first_export, owner) and named_slot = slot
    left join (select distinct found_on as matched_server from named_events) on matched_server = owner
    left join translated using (owner)
    left join reused_numbers using (bucket, record_id)
),

-- Where exports were joined into one file, a numbered event can be in it twice.
unrepeated as (
    from identified where record_id is null
    union all
    from identified where record_id is not null
    qualify row_number() over (partition by file_id, identity, occurred_at, computer, log_name, wording order by log_line) = 1
),

-- Other rows of one export are separate events, however alike. The most that any export has are kept.
distinct_events as (
    select *
    from (select *, row_number() over (partition by file_id, export_number, identity order by log_line) as repeat from unrepeated)
    qualify row_number() over (partition by identity, repeat order by vagueness, server is null, file_id, log_line) = 1
),

-- Event Viewer's CSV has no record numbers. Each of its rows can be an event that another export has with its number.
numbered_first as (
    select *
    from distinct_events
    qualify record_id is not null
        or row_number() over (partition by machine, at_second, vagueness, likeness, record_id is null order by file_id, log_line)
            > count(record_id) over (partition by machine, at_second, vagueness, likeness)
),

-- Likewise, a row with a vague time can be an event that another export has with a better one, unless their numbers differ.
kept as (
    select file_id, log_line
    from (
        select *, row_number() over (partition by machine, likeness, vagueness order by record_id is not null, file_id, log_line) as place
        from numbered_first
    )
    qualify vagueness = min(vagueness) over (partition by machine, likeness, place)
        or (record_id is not null and vagueness <= min(if(record_id is null, vagueness, 3)) over (partition by machine, likeness))
)

select * from event_sightings
anti join (select file_id, log_line from described except from kept) using (file_id, log_line)
