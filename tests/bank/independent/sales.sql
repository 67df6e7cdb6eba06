-- average_order_value
select sum(net) / count(*) from kept where ordered_on between $first and $last;

-- best_day_sales
select sum(net) from kept where ordered_on between $first and $last group by ordered_on order by 1 desc limit 1;

-- cancellation_rate
select percent(cancelled_at is not null) from orders where ordered_on between $first and $last;

-- checkout_abandonment_rate
select 100 * abandoned / (abandoned + placed)
from (select count(*) as abandoned from abandoned_checkouts where abandoned_on between $first and $last),
    (select count(*) as placed from orders where ordered_on between $first and $last);

-- costliest_discount_codes
select discount_code, sum(gross - net) from kept
where ordered_on between $first and $last and discount_code is not null
group by 1 order by 2 desc limit 3;

-- fastest_growing_market
select country, 100 * (
    sum(net) filter (ordered_on between $first and $last)
    / sum(net) filter (ordered_on >= $first - interval 1 year and ordered_on < $last + 1 - interval 1 year) - 1
)
from kept where $first - interval 1 year >= $opening_day group by 1 order by 2 desc limit 1;

-- market_sales_by_month
select monthname(ordered_on), sum(net) from kept
where ordered_on between $first and $last and $destination in (country, 'the ' || country) group by 1;

-- order_count
select count(*) from kept where ordered_on between $first and $last;

-- refunds_given
select sum(total_cents) / 100 from refunds semi join kept using (order_id) where refunded_on between $first and $last;

-- revenue
select (select sum(net) from kept where ordered_on between $first and $last)
    - (select coalesce(sum(returned), 0) from returns where refunded_on between $first and $last);

-- shipping_charged_abroad
select sum(shipping_cents) / 100 from kept
where ordered_on between $first and $last and $destination in (country, 'the ' || country);

-- top_foreign_markets
select country, sum(net) from kept where ordered_on between $first and $last and country != 'United States'
group by 1 order by 2 desc limit 3;

-- yearly_sales_growth
select 100 * (
    sum(net) filter (ordered_on between $first and $last)
    / sum(net) filter (ordered_on >= $first - interval 1 year and ordered_on < $last + 1 - interval 1 year) - 1
)
from kept where $first - interval 1 year >= $opening_day;
