-- campaign_cost_per_cart
select (select sum(spend_cents) / 100 from ad_days where campaign = $campaign and day between $first and $last)
    / count(*)
from sessions
where campaign = $campaign and step >= 2 and started_on between $first and $last and $first >= $first_web_day;

-- channel_share_of_sessions
select percent(channel = $channel) from sessions where started_on between $first and $last and $first >= $first_web_day;

-- conversion_rate_by_device
select device, percent(order_id is not null) from sessions
where started_on between $first and $last and $first >= $first_web_day group by 1;

-- funnel_step_rate
select percent(step >= list_position(['view a product', 'add something to the cart', 'begin checkout',
    'complete a purchase'], $next))
from sessions
where started_on between $first and $last and $first >= $first_web_day
    and step >= list_position(['viewed a product', 'added something to the cart', 'began checkout'], $did);

-- most_viewed_products
select product, count(*) from sessions
where started_on between $first and $last and $first >= $first_web_day and step >= 1 group by 1 order by 2 desc limit 3;

-- net_sales_per_session
select (select sum(net) from kept where ordered_on between $first and $last) / count(*)
from sessions where started_on between $first and $last and $first >= $first_web_day;

-- purchases_on_first_visit
select count(*) from sessions join orders using (order_id)
where ordered_on between $first and $last and $first >= $first_web_day and started_at = first_seen_at;

-- repeat_visitor_share
select percent(visits > 1) from (
    select count(*) as visits from sessions
    where started_on between $first and $last and $first >= $first_web_day group by visitor_id
);

-- session_count
select count(*) from sessions where started_on between $first and $last and $first >= $first_web_day;
