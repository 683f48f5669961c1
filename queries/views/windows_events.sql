-- One row for each Windows event, however many exports hold it.
select * from base_windows_events
