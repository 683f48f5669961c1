-- One row for each activity run, in its newest state: Monitor's grid of activities.
select * from base_activity_runs
