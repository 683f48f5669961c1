-- One row for each table whose name is used in more than one place, such as dbo.Orders in two databases.
-- @table_key The name in lower case.
-- @table_label The name with its place.
select source, table_key, table_place, concat(table_name, ' in ', table_place) as table_label
from (
    select source, lower(table_name) as table_key, table_place, max(table_name) as table_name, count(*) over (partition by source, lower(table_name)) as places
    from base_table_months
    where is_listed = 1 and table_place is not null
    group by source, lower(table_name), table_place
) as known
where places > 1
