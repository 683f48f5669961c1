-- The event cube: one row for each source, UTC day and kind of event, over pipeline failures and every log.
-- @events All of them: errors, warnings, informations and unclassified.
-- @firsts 1 on the first day on which the source has this event, and otherwise 0. Importing older data moves it back.
select
    source,
    event_date,
    kind,
    origin,
    signature,
    sum(errors) as errors,
    sum(warnings) as warnings,
    sum(informations) as informations,
    sum(unclassified) as unclassified,
    sum(errors + warnings + informations + unclassified) as events,
    case when event_date = min(event_date) over (partition by source, kind, origin, signature) then 1 else 0 end as firsts
from event_facts
group by source, event_date, kind, origin, signature
