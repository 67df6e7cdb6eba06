-- A small shop, January to June 2026. Every value follows from the row's number, so it is the same everywhere.
create table orders as
select
    n + 1 as order_id,
    date '2026-01-01' + (n // 20)::integer as ordered_on,
    ['web', 'web', 'web', 'store', 'app'][n % 5 + 1] as channel,
    ['Tents', 'Boots', 'Tents', 'Packs', 'Boots', 'Tents', 'Stoves'][n % 7 + 1] as category,
    (1200 + n * 7919 % 1500 + n // 14 + n % 100 / 100)::decimal(10, 2) as amount_usd,
    n % 23 = 0 as is_test
from range(181 * 20) as numbers(n);

comment on table orders is 'One row for each order, test orders included.';

create table revenue_certified as
select ordered_on as day, channel, category, count(*) as orders, sum(amount_usd) as revenue_usd
from orders
where not is_test
group by all
order by all;

comment on table revenue_certified is 'Revenue by day, channel and category, as the revenue dashboard shows it.';
