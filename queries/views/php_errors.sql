-- One row for each record in a PHP error log.
select * from base_php_errors
