-- One row for each firing of a trigger, in its newest state: Monitor's grid of trigger runs.
select * from base_trigger_runs
