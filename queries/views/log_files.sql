-- One row for each log file in the archive. records, continuations, directives, blanks and rejected add up to its number of lines.
select * from base_log_files
