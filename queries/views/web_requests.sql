-- One row for each request in a W3C web log.
select * from base_web_requests
