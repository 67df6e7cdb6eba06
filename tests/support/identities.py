"""The ledger's accounting identities. Each query finds the rows that break one."""

import duckdb

IDENTITIES = {
    "an order is the sum of its lines": """
        from orders left join (
            select order_id, sum(gross_cents) g, sum(discount_cents) d, sum(tax_cents) t, sum(quantity) q
            from order_lines group by 1) using (order_id)
        where (gross_cents, discount_cents, goods_tax_cents, units) is distinct from (g, d, t, q)""",
    "a total is goods, shipping, tax and gift cards": """
        from orders where total_cents <> gross_cents - discount_cents + shipping_cents + tax_cents + gift_card_cents
            or net_cents <= 0 or tax_cents < 0""",
    "an order is paid exactly": """
        from orders left join (select order_id, sum(collected_cents) paid from payments group by 1) using (order_id)
        where paid is distinct from total_cents""",
    "only an order is paid for": "from payments where succeeded and order_id is null",
    "a refund follows its order and never exceeds it": """
        from refunds r join orders o using (order_id)
        where r.total_cents > o.total_cents or r.total_cents <= 0 or refunded_at <= ordered_at
            or (is_cancelled and r.total_cents <> o.total_cents)""",
    "a refund's goods are its lines'": """
        from (select order_id, sum(refunded_cents) c from order_lines group by 1) left join refunds using (order_id)
        where c <> coalesce(goods_cents, 0)""",
    "gift cards are never overspent": """
        from (select sum(gift_card_cents - gift_card_paid_cents) over (order by order_id) owed from orders)
            where owed < 0""",
    "the balance is card payments less fees, refunds and lost disputes": """
        select 1 where (select sum(net_cents) from balance_entries) <>
            (select sum(collected_cents - fee_cents) from payments where gateway = 'stripe')
            - (select coalesce(sum(gateway_cents), 0) from refunds where gateway = 'stripe')
            - (select coalesce(sum(1500 + amount_cents * (status <> 'won')::int), 0) from disputes)""",
    "payouts are what had settled": """
        select 1 where (select sum(amount_cents) from payouts) <> (
            select sum(net_cents) from balance_entries where created_at::date + 2 <= (select max(paid_at)::date
                from payouts))""",
    "stock rolls forward and is never negative": """
        from (select *, coalesce(lag(closing_units) over (partition by variant_index
            order by week_on), 0) opening from stock_weeks)
        where closing_units <> opening + received_units - sold_units + restocked_units
            or least(closing_units, received_units, restocked_units) < 0""",
    "every unit ordered left stock": """
        select 1 where (select sum(sold_units) from stock_weeks) <> (select sum(quantity) from order_lines)""",
    "parcels leave after the order and arrive after that": """
        from shipments join orders using (order_id) where is_cancelled or shipped_at <= ordered_at
            or delivered_at <= shipped_at""",
    "customers join at their first checkout": """
        from orders left join customers using (customer_id) where joined_at is null or joined_at > ordered_at""",
    "every order of the web period is one session": """
        from (from orders where ordered_on >= (select min(started_on) from sessions)) o
        full join (from sessions where step = 4) s using (order_id)
        where (o.ordered_on, o.channel, o.device) is distinct from (s.started_on, s.channel, s.device)""",
    "every ad click is a session": """
        from ad_days left join (select day, campaign, sum(sessions) n from traffic group by all) using (day, campaign)
        where clicks <> coalesce(n, 0) or impressions < clicks""",
    "a paid order has spend behind it": """
        from orders o anti join ad_days a on a.day = ordered_on and a.campaign = o.campaign
            where o.campaign is not null""",
    "an email order follows a click on that newsletter": """
        from (from orders where channel = 'Email') o anti join emails e
        on e.customer_id = o.customer_id and e.name::varchar = o.newsletter::varchar and clicked_at < ordered_at""",
    "an email is sent, then opened, then clicked": """
        from emails where opened_at < sent_at or clicked_at < opened_at or (clicked_at is not null
            and opened_at is null)""",
    "a ticket is answered, then solved, then rated": """
        from tickets where customer_id is null or first_reply_at <= created_at or solved_at <= first_reply_at
            or rated_at <= solved_at""",
}


def open_ledger(ledger):
    database = duckdb.connect()
    for name in ledger.names():
        database.read_parquet(list(map(str, ledger.files(name)))).create_view(name)
    return database


def broken_identities(database):
    return [name for name, sql in IDENTITIES.items() if database.sql(sql).limit(1).fetchall()]
