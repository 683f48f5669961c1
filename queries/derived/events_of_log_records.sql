-- DuckDB.
select source, occurred_at, format as kind, server as origin, signature,
    case
        when regexp_matches(level, '^\s*(err|fatal|crit|severe|alert|emerg|panic)', 'i') then 'error'
        when regexp_matches(level, '^\s*warn', 'i') then 'warning'
        when regexp_matches(level, '^\s*(info|notice|debug|trace|verbose|fine)', 'i') then 'information'
    end as severity,
    fields as example
from log_records
