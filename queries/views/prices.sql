-- The prices that costs are estimated with.
select * from base_prices
