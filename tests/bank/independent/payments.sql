-- card_decline_rate
select percent(not succeeded) from payments where gateway = 'stripe' and attempted_on between $first and $last;

-- card_payments
select sum(amount_cents) / 100 from payments
where gateway = 'stripe' and succeeded and attempted_on between $first and $last;

-- card_refunds
select sum(gateway_cents) / 100 from refunds where gateway = 'stripe' and refunded_on between $first and $last;

-- chargebacks_lost
select sum(amount_cents) filter (status = 'lost') / 100 from disputes where opened_on between $first and $last
having count(*) filter (status = 'under_review') = 0;

-- net_card_proceeds
select sum(cents) / 100 from (
    select attempted_on as day, amount_cents - fee_cents as cents from payments where gateway = 'stripe' and succeeded
    union all select refunded_on, -gateway_cents from refunds where gateway = 'stripe'
    union all select opened_on, -amount_cents from disputes
    union all select created_on, -fee_cents from balance_entries where kind != 'charge'
    union all select timezone($time_zone, timezone('UTC', closed_at))::date, amount_cents from disputes
    where status = 'won'
)
where day between $first and $last;

-- orders_after_a_decline
select count(*) from orders
where ordered_on between $first and $last
    and checkout_id in (select checkout_id from payments where gateway = 'stripe' and not succeeded);

-- paypal_share
select 100 * sum(amount_cents) filter (gateway = 'paypal') / sum(amount_cents) from payments
where succeeded and attempted_on between $first and $last;

-- profit_after_card_fees
select sum(net - cost - coalesce(fees, 0))
from kept left join (
    select order_id, sum(fee_cents) / 100 as fees from balance_entries where kind = 'charge' group by 1
) using (order_id)
where ordered_on between $first and $last;

-- unspent_gift_cards
select (select sum(gift_card_cents) from kept where ordered_on <= $last) / 100
    - (select coalesce(sum(amount_cents), 0) from payments where gateway = 'gift_card' and attempted_on <= $last) / 100;
