"""Shopify and Stripe add up, as an analyst's usual models need, and the warehouse as a whole gives nothing away."""

import re

import duckdb
import pytest

from benchouse_pipeline.sources.catalogue import all_traps
from benchouse_pipeline.universe.incidents.story import KINDS
from tests.support.sources import land

OFF = "abs(({}) - ({})) > 0.001".format
PRESENTED = "(total_price_set::json ->> '$.presentment_money.amount')::double"
# Each finds the rows that break it.
MUST_HOLD = {
    "lines make the order": f"""
        from "order" o left join (select order_id, sum(price * quantity) s from order_line group by 1) on order_id = id
        where s is null or {OFF("s", "total_line_items_price")}""",
    "allocations make the discount": f"""
        from "order" o left join (select order_id, sum(amount) s from discount_allocation join order_line l
            on l.id = order_line_id group by 1)
        on order_id = id where {OFF("coalesce(s, 0)", "total_discounts")}""",
    "tax lines make the tax": f"""
        from "order" o left join (select order_id, sum(price) s from (
            select order_id, t.price from tax_line t join order_line l on l.id = order_line_id union all
            select order_id, t.price from order_shipping_tax_line t join order_shipping_line l
                on l.id = order_shipping_line_id
        ) group by 1) on order_id = id where {OFF("coalesce(s, 0)", "total_tax")}""",
    "the total is its parts": f"""
        from "order" o join order_shipping_line s on s.order_id = o.id
        where {OFF("total_price", "subtotal_price + s.price + if(taxes_included, 0, total_tax)")}
            or {OFF("total_price", "(total_price_set::json ->> '$.shop_money.amount')::double")}""",
    "transactions pay the order in its own currency": f"""
        from "order" o left join (
            select order_id, sum(amount) s from "transaction" where status = 'success'
                and kind in ('sale', 'capture') group by 1
        ) on order_id = id where {OFF("coalesce(s, 0)", PRESENTED)}""",
    "a refund's cash is its lines less its adjustments": f"""
        from refund r join "order" o on o.id = r.order_id
        where presentment_currency = 'USD' and {
        OFF(
            'select sum(amount) from "transaction" where refund_id = r.id',
            "(select coalesce(sum(subtotal + total_tax), 0) from order_line_refund where refund_id = r.id)"
            " - (select coalesce(sum(amount + tax_amount), 0) from order_adjustment where refund_id = r.id)",
        )
    }""",
    "a card transaction is a Stripe charge of that amount": """
        from "transaction" t left join stripe.charge c on c.id = t."authorization"
        where gateway = 'stripe' and kind = 'sale'
            and (c.id is null or round(t.amount * if(t.currency = 'JPY', 1, 100)) <> c.amount
                or (t.status = 'success') <> c.paid)""",
    "a payout is the entries that it bundles": """
        from stripe.payout p left join (
            select m.payout_id, sum(net) s from stripe.payout_balance_transaction m
            join stripe.balance_transaction b on b.id = m.balance_transaction_id where type <> 'payout' group by 1
        ) on payout_id = p.id where s is distinct from amount""",
    "a balance entry has its source": """
        from stripe.balance_transaction where net <> amount - fee or source not in (
            select id from stripe.charge union all select id from stripe.refund
            union all select id from stripe.dispute union all select id from stripe.payout)""",
    "a charge knows its refunds and its intent": """
        from stripe.charge c where payment_intent_id not in (select id from stripe.payment_intent)
            or amount_refunded <> (select coalesce(sum(amount), 0) from stripe.refund where charge_id = c.id
                and status = 'succeeded')""",
    "a customer's count is their orders": """
        from customer c where orders_count <> (select count(*) from "order" where customer_id = c.id
            and not _fivetran_deleted)""",
    "order ids and numbers follow time, planted or not": """
        from (select id, number, created_at, lag(id) over w a, lag(created_at) over w b
            from "order" window w as (order by number))
        where id <= a or created_at < b""",
}


@pytest.fixture(scope="module", params=["all", ()], ids=["every trap", "fixed traps only"])
def landed(request, tmp_path_factory):
    season = land(tmp_path_factory.mktemp("commerce"), seed=8, scale=0.05, traps=request.param)
    with duckdb.connect(season.warehouse, read_only=True) as database:
        yield season, database.execute("use shopify")


def columns(database, where):
    listed = database.execute(
        f"select schema_name, table_name, column_name from duckdb_columns() where not internal and {where}"
    )
    return [(f'{schema}."{table}"', column) for schema, table, column in listed.fetchall()]


def test_amounts_add_up_and_keys_join(landed):
    assert [name for name, sql in MUST_HOLD.items() if landed[1].sql(sql).limit(1).fetchall()] == []


def test_all_sixty_connector_tables_and_the_finance_sheet_have_rows(landed):
    sizes = landed[1].execute("select schema_name, estimated_size from duckdb_tables()").fetchall()
    assert sum(schema != "finance" for schema, _ in sizes) == 60
    assert len(columns(landed[1], "schema_name <> 'finance'")) == 1143
    assert min(size for _, size in sizes) > 0


def test_shopify_and_stripe_ids_are_unique(landed):
    for table, _ in columns(landed[1], "column_name = 'id' and schema_name in ('shopify', 'stripe')"):
        assert landed[1].execute(f"select count(*) = count(distinct id) from {table}").fetchone()[0], table


def test_nothing_has_happened_after_yesterday(landed):
    season, database = landed
    end = season.plan.landing(season.ledger).end
    past = (
        "('created_at', 'created', 'processed_at', 'updated_at', 'happened_at', 'cancelled_at', 'datetime', 'updated')"
    )
    for table, column in columns(database, f"column_name in {past}"):
        assert database.execute(f"select count(*) from {table} where {column} >= ?", [end]).fetchone()[0] == 0, (
            table,
            column,
        )


def test_no_text_names_a_trap_an_incident_or_a_real_mailbox(landed):
    giveaway = "|".join(sorted({*all_traps(), *KINDS}))
    for table in {table for table, _ in columns(landed[1], "true")}:
        found = (
            landed[1]
            .execute(f"""
            select list(distinct regexp_extract(row, '{giveaway}')),
                list(distinct lower(regexp_extract(row, '\\w@([\\w.-]*\\w)', 1)))
            from (select row(*columns(*))::varchar as row from {table})""")
            .fetchone()
        )
        assert set(found[0]) <= {""}, table
        assert all(re.search(r"(^|\.)example(\.(com|net|org))?$", domain) for domain in found[1] if domain), (
            table,
            found[1],
        )
