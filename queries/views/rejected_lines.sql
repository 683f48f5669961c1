-- One row for each line of a log file that could not be read.
select r.source, f.file_name, r.log_line, r.reason, r.line_text, r.file_id, r.raw_path
from base_rejected_lines as r
left join base_log_files as f on f.source = r.source and f.file_id = r.file_id
