-- The handbook's terms over the ledger, for the independent queries. Money is in dollars.

create table cost_spells as
select variant_index, effective_on, unit_cost_cents / 100 as cost from unit_costs;

-- The goods on orders that were not cancelled.
create table goods as
select
    order_id, ordered_on, product, category, quantity, refunded_units,
    quantity * price_cents / 100 as gross,
    (quantity * price_cents - order_lines.discount_cents) / 100 as net,
    quantity * cost as cost,
    refunded_cents / 100 as returned
from order_lines
join orders using (order_id)
asof join cost_spells on order_lines.variant_index = cost_spells.variant_index and ordered_on >= effective_on
where cancelled_at is null;

-- Those orders. One that holds only a gift card has no goods.
create table kept as
select
    orders.*, email as person, coalesce(gross, 0) as gross, coalesce(net, 0) as net, coalesce(cost, 0) as cost,
    row_number() over (partition by email order by ordered_at, order_id) as nth
from orders
join (select customer_id, lower(email) as email from customers) using (customer_id)
left join (select order_id, sum(gross) as gross, sum(net) as net, sum(cost) as cost from goods group by 1)
    using (order_id)
where cancelled_at is null;

create table people as
select person, min(ordered_on) as first_on, min(ordered_on) filter (nth = 2) as second_on from kept group by 1;

create table returns as
select refunded_on, product, category, returned from goods join refunds using (order_id) where refunded_units > 0;

create table parcels as
select *, delivered_on > promised_on as late from shipments;

create macro hours(earlier, later) as (epoch(later) - epoch(earlier)) / 3600;
create macro percent(condition) as 100 * count(*) filter (condition) / count(*);
-- 1 in the two weeks from `since`, -1 in the two before, and otherwise null. So a sum of it is a change.
create macro phase(day, since) as
case when day - since between 0 and 13 then 1 when day - since between -14 and -1 then -1 end;
create macro during(day, since) as phase(day, since) = 1;
create macro before(day, since) as phase(day, since) = -1;
