-- One row for each failed run, with the activity and message that caused it, followed down through child pipelines.
-- Of several causes it has the first. run_causes has them all.
-- @is_root 0 for a child run whose failure also failed its parent, and otherwise 1. Filter on 1 to count each incident once.
-- @is_fixed 1 when a later rerun succeeded, of this run or of root_run_id.
select
    f.*,
    case when f.root_run_id = f.run_id then 1 else 0 end as is_root,
    case when x.run_id is null then 0 else 1 end as is_fixed,
    x.fixed_at,
    r.run_at,
    r.finished_at,
    r.trigger_label,
    r.parameters,
    r.origin
from base_failure_causes as f
join run_facts as r on r.source = f.source and r.run_id = f.run_id and r.status = 'Failed'
left join failure_fixes as x on x.source = f.source and x.run_id = f.run_id
