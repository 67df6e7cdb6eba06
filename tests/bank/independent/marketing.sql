-- ad_click_growth
select 100 * (
    sum(clicks) filter (day between $first and $last)
    / sum(clicks) filter (day >= $first - interval 1 year and day < $last + 1 - interval 1 year) - 1
)
from ad_days where platform = $platform and $first - interval 1 year >= $opening_day;

-- ad_share_of_sales_by_month
select month, 100 * spend / net
from (select monthname(day) as month, sum(spend_cents) / 100 as spend from ad_days where day between $first and $last
    group by 1)
join (select monthname(ordered_on) as month, sum(net) as net from kept where ordered_on between $first and $last
    group by 1)
    using (month);

-- ad_spend
select sum(spend_cents) / 100 from ad_days where platform = $platform and day between $first and $last;

-- ad_spend_per_new_customer
select sum(spend_cents) / 100 / (select count(*) from people where first_on between $first and $last)
from ad_days where day between $first and $last;

-- campaign_return_on_spend
select sum(net)
    / (select sum(spend_cents) / 100 from ad_days where campaign = $campaign and day between $first and $last)
from kept where campaign = $campaign and ordered_on between $first and $last;

-- campaigns_with_dearest_clicks
select campaign, sum(spend_cents) / 100 / sum(clicks) from ad_days where day between $first and $last
group by platform, campaign order by 2 desc limit 3;

-- claimed_purchases
select sum(claimed_orders) from ad_days where platform = $platform and day between $first and $last;

-- paid_channel_cost_per_order
select sum(spend_cents) / 100
    / (select count(*) from kept where channel = $channel and ordered_on between $first and $last)
from ad_days where platform = $platform and day between $first and $last
    and $channel = case platform when 'Meta' then 'Paid Social' else 'Paid Search' end;
