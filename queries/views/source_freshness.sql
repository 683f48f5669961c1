-- One row for each source that has been polled or has a problem: whether its tables can be trusted, and how up to date they are.
-- @checked_at When the service last answered, as of the last publish. Null if it never has.
-- @covered_until The end of the newest time that is covered.
-- @silent_ms How long ago the service last answered.
-- @is_stale 1 after more than 90 minutes of silence, or if the service has never answered. Even an idle source is recorded every hour.
-- @gaps How many ranges of time are lost or unconfirmed.
-- @health damaged, failing, stale or ok. If several apply, the first of these. source_problems says more about the first two.
with facts as (
    select source, to_at, state from base_coverage
    union all
    select source, null, kind from base_source_problems
),

checked as (
    select
        source,
        max(to_at) as checked_at,
        max(case when state = 'covered' then to_at end) as covered_until,
        {{ms_between(max(to_at), {{now}})}} as silent_ms,
        sum(case when state in ('lost', 'unconfirmed') then 1 else 0 end) as gaps,
        min(case when state in ('damaged', 'failing') then state end) as worst_problem,
        max(case when state = 'failing' then 1 else 0 end) as is_failing
    from facts
    group by source
),

judged as (
    select checked.*, case when silent_ms > {{stale_after_ms}} or (checked_at is null and is_failing = 1) then 1 else 0 end as is_stale
    from checked
)

select
    source,
    checked_at,
    covered_until,
    silent_ms,
    gaps,
    is_stale,
    coalesce(worst_problem, case when is_stale = 1 then 'stale' else 'ok' end) as health
from judged
