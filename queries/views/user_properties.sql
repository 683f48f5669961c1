-- One row for each user property of each activity run.
select * from base_activity_properties
