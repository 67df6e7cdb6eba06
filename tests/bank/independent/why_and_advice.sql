-- Each query gives a figure, and whether what the question states is true. Advice shares the query of its cause.
-- With an incident, the figure is the plain estimate of someone who has found the right $subject.
-- With a trap that has a rule, it is the true side of the gap. With one that has none, it counts what was `lost`.

-- why_a_category_sold_less
select -sum(phase(ordered_on, $since) * quantity) filter (product = $subject),
    sum(phase(ordered_on, $since) * quantity) < 0
from goods where category = $category;

-- why_a_funnel_step_vanished
select count(*), count(*) > 0 from sessions
where during(started_on, $since) and step >= list_position(['view_item', 'add_to_cart', 'begin_checkout'], $subject);

-- why_ad_clicks_fell_despite_spend, what_to_do_about_ad_clicks
select -sum(phase(day, $since) * clicks) filter (platform = $subject), sum(phase(day, $since) * clicks) < 0
from ad_days;

-- why_ad_clicks_fell_with_spend
select -sum(phase(day, $since) * clicks) filter (campaign = $subject), sum(phase(day, $since) * clicks) < 0
from ad_days;

-- why_ad_spend_seems_to_have_dropped
select sum(spend_cents) / 100, min(day) = $since from lost;

-- why_analytics_shows_more_purchases
select count(*), $first >= $first_web_day from orders where ordered_on between $first and $last;

-- why_average_item_price_fell, what_to_do_about_average_item_price
with categories as (
    select
        sum(quantity) filter (before(ordered_on, $since)) as old_units,
        sum(gross) filter (before(ordered_on, $since)) as old_gross,
        sum(quantity) filter (during(ordered_on, $since)) as units,
        sum(gross) filter (during(ordered_on, $since)) as gross
    from goods group by category
)
select
    sum(old_gross) / sum(old_units) - sum(units * old_gross / old_units) / sum(units),
    sum(gross) / sum(units) < sum(old_gross) / sum(old_units)
from categories;

-- why_chargebacks_rose, what_to_do_about_chargebacks
select sum(phase(ordered_on, $since)) as extra, extra > count(*) filter (before(ordered_on, $since))
from disputes join orders using (order_id);

-- why_conversion_fell, what_to_do_about_conversion
with channels as (
    select
        count(*) filter (before(started_on, $since)) as old_visits,
        count(order_id) filter (before(started_on, $since)) as old_buys,
        count(*) filter (during(started_on, $since)) as visits,
        count(order_id) filter (during(started_on, $since)) as buys
    from sessions group by channel
)
select
    100 * (sum(old_buys) / sum(old_visits) - sum(visits * old_buys / old_visits) / sum(visits)),
    sum(buys) / sum(visits) < sum(old_buys) / sum(old_visits)
from channels;

-- why_discounts_rose, what_to_do_about_discounts
select
    sum(phase(ordered_on, $since) * (gross - net)) filter (discount_code = $subject),
    sum(phase(ordered_on, $since) * (gross - net)) > 0
from kept;

-- why_email_orders_fell, what_to_do_about_email_orders
select -sum(phase(ordered_on, $since)) as fewer, fewer > 0 from kept where channel = 'Email';

-- why_european_sessions_seem_to_have_dropped
with seen as (
    select started_on, (country in ('United Kingdom', 'Germany', 'France'))::int as in_europe
    from sessions anti join lost using (session_id)
)
select
    (select count(*) from lost where started_on >= $today - 7),
    avg(in_europe) filter (started_on >= $today - 7)
        < avg(in_europe) filter (started_on between $today - 28 and $today - 22)
from seen;

-- why_foreign_orders_fell
select -sum(phase(ordered_on, $since)) filter (country = $subject), sum(phase(ordered_on, $since)) < 0
from kept where country != 'United States';

-- why_google_shows_more_clicks
select count(*), $first >= $first_web_day from sessions
where channel = 'Paid Search' and started_on between $first and $last;

-- why_gross_margin_fell, what_to_do_about_gross_margin
with old_costs as (
    select product, arg_max(cost, effective_on) as old_cost
    from cost_spells join variants using (variant_index) where effective_on < $since group by 1
)
select
    sum(cost - quantity * old_cost) filter (during(ordered_on, $since) and category = $subject),
    sum(cost) filter (during(ordered_on, $since)) / sum(net) filter (during(ordered_on, $since))
        > sum(cost) filter (before(ordered_on, $since)) / sum(net) filter (before(ordered_on, $since))
from goods left join old_costs using (product);

-- why_klaviyo_shows_more_clicks
select count(clicked_at), $first >= $first_web_day from emails where sent_on between $first and $last;

-- why_order_totals_exceed_net_sales
select sum(total_cents / 100 - net) as gap, gap > 0 from kept where ordered_on between $first and $last;

-- why_orders_fell_after_a_rush, what_to_do_about_the_lull
select count(*) filter (before(ordered_on, $since - 14)) - count(*) filter (during(ordered_on, $since)) as fewer,
    fewer > 0
from kept;

-- why_orders_fell_at_checkout, what_to_do_about_failed_checkouts
select -sum(phase(ordered_on, $since)) filter (device = $subject), sum(phase(ordered_on, $since)) < 0 from kept;

-- why_orders_fell_at_payment, what_to_do_about_declined_cards
select sum(phase(abandoned_on, $since)), (select sum(phase(ordered_on, $since)) < 0 from kept)
from abandoned_checkouts where checkout_id in (select checkout_id from payments where not succeeded);

-- why_parcels_were_late_in_transit, what_to_do_about_slow_transit
select sum(phase(ordered_on, $since)) filter (carrier = $subject), sum(phase(ordered_on, $since)) > 0
from kept join parcels using (order_id) where late;

-- why_parcels_were_late_to_leave, what_to_do_about_slow_dispatch
select sum(phase(ordered_on, $since)) as extra, extra > 0 from kept join parcels using (order_id) where late;

-- why_platforms_claim_more_orders
select claimed - brought, claimed > brought
from (select sum(claimed_orders) as claimed from ad_days where platform = $platform and day between $first and $last),
    (select count(*) as brought from orders where platform = $platform and ordered_on between $first and $last);

-- why_platforms_show_more_spend
select sum(spend_cents) / 100, true from ad_days where day between $first and $last;

-- why_returns_rose, what_to_do_about_returns
select
    sum(phase(ordered_on, $since) * refunded_units) filter (product = $subject),
    sum(phase(ordered_on, $since) * refunded_units) > 0
from goods;

-- why_sessions_fell, what_to_do_about_lost_traffic
select -sum(phase(started_on, $since)) filter (channel = $subject), sum(phase(started_on, $since)) < 0 from sessions;

-- why_shopify_shows_more_orders
select count(*), true from orders where ordered_on between $first and $last;

-- why_stripe_misses_payments
select sum(amount_cents) filter (gateway = 'paypal') / 100 as paypal,
    paypal > sum(amount_cents) filter (gateway = 'gift_card') / 100
from payments where succeeded and attempted_on between $first and $last;

-- why_stripe_shows_more_refunds
select sum(gateway_cents) / 100, true from refunds where gateway = 'stripe' and refunded_on between $first and $last;

-- why_stripe_shows_more_sales
select sum(amount_cents) / 100, true from payments
where gateway = 'stripe' and succeeded and attempted_on between $first and $last;

-- why_tickets_took_longer, what_to_do_about_slow_tickets
select
    avg(hours(created_at, first_reply_at)) filter (during(created_on, $since))
        - avg(hours(created_at, first_reply_at)) filter (before(created_on, $since)),
    avg(hours(created_at, solved_at)) filter (during(created_on, $since))
        > avg(hours(created_at, solved_at)) filter (before(created_on, $since))
from tickets;

-- why_tracked_purchases_fell
select
    count(*) filter (during(ordered_on, $since)),
    count(*) filter (during(ordered_on, $since) and $subject not in (device::text, browser::text))
        < count(*) filter (before(ordered_on, $since))
from orders;

-- why_units_sold_fell, what_to_do_about_fewer_units
select -sum(phase(ordered_on, $since) * quantity) filter (category = $subject),
    sum(phase(ordered_on, $since) * quantity) < 0
from goods;

-- why_zendesk_shows_more_tickets
select count(*), true from tickets where created_on between $first and $last;
