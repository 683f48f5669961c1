-- One row for each log file in the archive. Its lines are the sum of the five counts.
select * from base_log_files
