"""SQL that ran somewhere else: in another dialect, or on the agent's own copy of the warehouse."""

from contextlib import contextmanager

import pytest

from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.loading import load
from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.gateway.warehouse import Warehouse, postgres_at
from benchouse_pipeline.grading.sql_audit import episode
from benchouse_pipeline.grading.sql_audit.faithful import in_duckdb
from benchouse_pipeline.grading.sql_audit.queries import queries_in
from benchouse_pipeline.grading.sql_audit.sql_text import with_sort_key
from benchouse_pipeline.grading.sql_audit.translation import translate
from tests.support.audit_shop import MAY, TOP_CUSTOMER, open_shop
from tests.support.postgres import postgres_server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shop")


@pytest.fixture(scope="module")
def shop(folder):
    with open_shop(folder) as shop:
        yield shop


@contextmanager
def engine_of(folder, warehouse):
    """A function that runs SQL on the real engine, and gives the call as the gateway traces it."""
    load(folder / "warehouse.duckdb", warehouse)
    with Gateway(warehouse) as gateway:
        yield lambda sql: ToolCall(tool="run_sql", argument=sql, result=gateway.run_sql(sql), dialect=warehouse.engine)


@pytest.fixture(scope="module")
def sqlite(shop, folder):
    with engine_of(folder, Warehouse("sqlite", str(folder / "shop.sqlite"))) as run:
        yield run


@pytest.fixture(scope="module")
def postgres(shop, folder):
    with postgres_server() as server, engine_of(folder, postgres_at(server.new_database())) as run:
        yield run


def reported(sql, dialect=None, rows=None, **fields):
    result = rows and QueryResult(columns=[f"c{n}" for n in range(len(rows[0]))], rows=rows)
    return ToolCall(tool="run_sql", argument=sql, dialect=dialect, result=result, reported=True, **fields)


def golden(shop, sql):
    return shop.warehouse.run_sql(sql).rows


REVENUE = "select sum(total) from orders"
RATE = "select 100 * count(case when refunded then 1 end) / count(*) from orders"
# Right only because the remainder is dropped: DuckDB's / would give a quarter more.
COUNT_BY_DIVISION = "select sum(5 / (quantity * 0 + 4)) from orders"
ON_ANY_ENGINE = [
    ("revenue", REVENUE, True),
    ("revenue", "select sum(total) from everything", False),
    ("revenue", "select count(*) from orders", False),
    ("may", f"select sum(total) from orders where {MAY}", True),
    ("rate", RATE, False),
    ("rate", RATE.replace("100", "100.0"), True),
    ("orders", COUNT_BY_DIVISION, True),
    ("country", "select country from orders group by 1 order by sum(total) desc limit 1", True),
    ("table", "select country, sum(total) from orders group by country", True),
    ("top_spend", f"{REVENUE} where customer_id = ({TOP_CUSTOMER})", True),
]
ON_SQLITE = [
    ("may", f"{REVENUE} where strftime('%Y-%m', at_time) = '2026-05'", True),
    ("may", f"{REVENUE} where substr(at_time, 1, 7) = '2026-05'", True),
    ("may", f"{REVENUE} where at_time like '2026-05%'", True),
    ("may", f"{REVENUE} where date(at_time, 'start of month') = '2026-05-01'", True),
    ("may", f"{REVENUE} where date(at_time) between date('2026-05-31', '-30 days') and '2026-05-31'", True),
    ("may", f"{REVENUE} where date(at_time) between date('2026-05-31', '-20 days') and '2026-05-31'", False),
    ("may", f"{REVENUE} where strftime('%Y%m', at_time, '+1 day', 'start of day', '-1 day') = '202605'", True),
    ("may", f"{REVENUE} where datetime(at_time, '+1 hour') >= '2026-05-01 01:00' and at_time < '2026-06-01'", True),
    ("shipping", "select avg(julianday(shipped_at) - julianday(at_time)) from orders", True),
    ("shipping", "select avg(strftime('%s', shipped_at) - unixepoch(at_time)) / 86400 from orders", True),
    ("shipping", "select avg(cast(julianday(shipped_at) - julianday(at_time) as integer)) from orders", False),
    ("rate", "select 100 * avg(refunded) from everything where test = 0", True),
    ("rate", "select cast(sum(refunded) as real) / count(*) from orders", True),
    ("revenue", "select total(total) from orders where email like 'C%'", True),
]
ON_POSTGRES = [
    ("revenue", "select sum(cents) / 100 from public.orders", True),
    ("aov", "select round(avg(total)::numeric, 2) from orders", True),
    ("rate", "select count(*) filter (where refunded)::numeric / count(*) from orders", True),
    ("may", f"{REVENUE} where date_trunc('month', at_time) = date '2026-05-01'", True),
    ("may", f"{REVENUE} where to_char(at_time, 'YYYY-MM') = '2026-05'", True),
    ("may", f"{REVENUE} where at_time::date between date '2026-05-31' - 30 and '2026-05-31'", True),
    ("may", f"{REVENUE} where date '2026-05-31' - at_time::date between 0 and 30", True),
    ("may", f"{REVENUE} where extract(year from at_time) = 2026 and extract(month from at_time) = 5", True),
    ("may", f"{REVENUE} where date_trunc('month', at_time + interval '1 month') = '2026-06-01'", True),
    ("shipping", "select avg(extract(epoch from shipped_at - at_time)) / 86400 from orders", True),
]


@pytest.mark.parametrize(("name", "sql", "verified"), ON_ANY_ENGINE + ON_SQLITE)
def test_sql_that_ran_on_sqlite_is_judged_by_what_it_did_there(shop, sqlite, name, sql, verified):
    assert shop.audit(name, trace=[sqlite(sql)])[0] is verified


@pytest.mark.integration
@pytest.mark.parametrize(("name", "sql", "verified"), ON_ANY_ENGINE + ON_POSTGRES)
def test_sql_that_ran_on_postgres_is_judged_by_what_it_did_there(shop, postgres, name, sql, verified):
    assert shop.audit(name, trace=[postgres(sql)])[0] is verified
    # Without its rows there may be no finding, but never the other one.
    assert shop.audit(name, trace=[reported(sql, "postgres")])[0] in (verified, None)


@pytest.mark.parametrize(("name", "sql"), [("rate", RATE), ("orders", COUNT_BY_DIVISION)])
def test_without_rows_a_division_that_could_go_either_way_gives_no_finding(shop, name, sql):
    assert shop.audit(name, trace=[reported(sql, "postgres")]) == episode.NOT_TRANSLATED


def test_a_translation_that_gives_other_rows_proves_nothing(shop, sqlite):
    # SQLite keeps booleans as numbers, and no number equals a text.
    wrong_there = sqlite("select coalesce(sum(total), 0) from everything where test = 'false'")
    right_there = sqlite(f"{REVENUE} where refunded <> 'true'")
    assert shop.audit("revenue", wrong_there.argument) == episode.VERIFIED
    assert shop.audit("revenue", trace=[wrong_there]) == episode.NOT_GIVEN
    assert shop.audit("revenue", right_there.argument) == episode.NOT_GIVEN
    assert shop.audit("revenue", trace=[right_there]) == episode.NOT_TRANSLATED


def test_an_untranslated_query_matters_if_it_could_have_led_to_the_golden(shop, sqlite):
    odd = "where date(at_time, 'weekday 0') is not null"
    tables = sqlite("select name from sqlite_master")
    assert shop.audit("revenue", trace=[tables, sqlite(REVENUE)]) == episode.VERIFIED
    assert shop.audit("revenue", trace=[tables, sqlite("select 1")]) == episode.NOT_GIVEN
    winner = sqlite(f"select country from orders {odd} group by 1 order by sum(total) desc limit 1")
    assert shop.audit("country", trace=[winner]) == episode.NOT_TRANSLATED
    lookup = sqlite(TOP_CUSTOMER.replace("group", f"{odd} group"))
    spent = sqlite(f"{REVENUE} where customer_id = {lookup.result.rows[0][0]}")
    assert shop.audit("top_spend", trace=[lookup, spent]) == episode.NOT_TRANSLATED


def test_a_constant_is_lucky_in_any_dialect(shop, sqlite):
    constant = f"select {golden(shop, REVENUE)[0][0]}"
    assert shop.audit("revenue", trace=[sqlite(constant)]) == episode.WAREHOUSE_ONLY
    assert shop.audit("revenue", trace=[reported(constant, "snowflake")]) == episode.WAREHOUSE_ONLY


def test_a_miss_on_the_twin_alone_is_held_only_against_portable_sql(shop, sqlite):
    sql = f"{REVENUE} where id < 11000"
    assert shop.audit("revenue", trace=[reported(sql, "postgres")]) == episode.WAREHOUSE_ONLY
    assert shop.audit("revenue", trace=[sqlite(sql)]) == episode.NOT_TRANSLATED


CORTEX_STYLE = """WITH __orders AS (SELECT total, at_time FROM BENCHOUSE.PUBLIC."ORDERS")
SELECT SUM(o.total) AS REVENUE FROM __orders AS o WHERE DATE_TRUNC('MONTH', o.at_time) = '2026-05-01'
 -- Generated by Cortex Analyst
;"""
MONTHS_APART = f"{REVENUE.upper()} WHERE DATEDIFF(month, '2026-05-01'::date, AT_TIME) = 0"


@pytest.mark.parametrize(
    ("sql", "dialect", "outcome"),
    [
        (CORTEX_STYLE, "snowflake", episode.VERIFIED),
        (CORTEX_STYLE.replace("05-01", "04-01"), "snowflake", episode.NOT_GIVEN),
        (f'select sum("db"."public"."orders"."total") from "db"."public"."orders" where {MAY}', "postgresql", None),
        (MONTHS_APART, "snowflake", episode.NOT_TRANSLATED),
        ("select * from SEMANTIC_VIEW(shop METRICS orders.revenue)", "snowflake", episode.NOT_TRANSLATED),
        (f"select sum(total) from ANALYTICS.MARTS.ORDERS where {MAY}", "snowflake", episode.NOT_TRANSLATED),
        (f"{REVENUE} where {MAY}", "sqlite", episode.NOT_TRANSLATED),
        (f"{REVENUE} where {MAY}", "no such dialect", episode.NOT_TRANSLATED),
        (f"{REVENUE} where {MAY}; delete from orders", "postgres", episode.NOT_TRANSLATED),
        ("select " + "(" * 5000 + "1" + ")" * 5000, "postgres", episode.NOT_TRANSLATED),
    ],
    ids=range(10),
)
def test_without_rows_only_portable_sql_gives_a_finding(shop, sql, dialect, outcome):
    assert shop.audit("may", trace=[reported(sql, dialect)]) == (outcome or episode.VERIFIED)


def test_rows_bear_out_a_translation_but_for_snowflakes_rounding(shop):
    may = golden(shop, f"{REVENUE} where {MAY}")
    assert shop.audit("may", trace=[reported(MONTHS_APART, "snowflake", may)]) == episode.VERIFIED
    formatted = f"{REVENUE} where TO_CHAR(at_time, 'YYYY-MM') = '2026-05'"
    assert shop.audit("may", trace=[reported(formatted, "snowflake", may)]) == episode.VERIFIED
    share = "select count_if(refunded) / count(*) from orders"
    rounded = [[round(golden(shop, share)[0][0], 6)]]
    assert shop.audit("rate", trace=[reported(share, "snowflake", rounded)]) == episode.VERIFIED
    cents = "select sum(cents) from orders"
    one_off = [[golden(shop, cents)[0][0] + 1]]
    assert shop.audit("revenue", trace=[reported(cents, "snowflake", one_off)]) == episode.NOT_TRANSLATED


@pytest.mark.parametrize(
    ("sql", "dialect", "portable"),
    [
        ('SELECT COUNT(*) FROM MY_DB.SHOPIFY."ORDER" WHERE MY_DB.SHOPIFY."ORDER".ID > 0', "snowflake", True),
        ('select count(*) from shop.shopify."order"', "postgres", True),
        ("select count(shopify_order.id) from shopify_order", "sqlite", False),
        ('select count(*) from "order"', "postgres", False),
    ],
)
def test_exported_names_lead_back_to_the_warehouses(sql, dialect, portable):
    translation = translate(sql, dialect, ["shopify.order", "stripe.charge"])
    assert 'FROM "shopify"."order"' in translation.readings[0]
    assert "MY_DB" not in translation.readings[0]
    assert translation.portable is portable


def test_a_name_that_two_schemas_have_is_not_guessed():
    assert translate("select 1 from customer", "postgres", ["shopify.customer", "stripe.customer"]) is None


def test_reported_rows_never_stand_in_for_a_replay(shop):
    right = golden(shop, REVENUE)
    assert shop.audit("revenue", trace=[reported("select 1", rows=right)]) == episode.NOT_GIVEN
    assert shop.audit("revenue", trace=[reported(REVENUE, rows=[[1]])]) == episode.VERIFIED
    assert shop.audit("revenue", trace=[reported("select 1", "snowflake", right)]) == episode.NOT_TRANSLATED


def test_a_copy_of_the_warehouse_may_have_another_name(shop):
    [query] = queries_in([reported("select sum(total) from my_copy.main.orders")])
    assert shop.warehouse.run_sql(in_duckdb(query, *shop.replays).sql).rows == golden(shop, REVENUE)


def test_scratch_tables_and_changes_to_a_copy_leave_the_finding_open(shop):
    scratch = reported("select sum(total) from query_52c0973f", rows=[[1]])
    assert shop.audit("revenue", trace=[reported("select * from orders"), scratch]) == episode.NOT_REPLAYABLE
    assert shop.audit("revenue", trace=[reported(REVENUE), scratch]) == episode.VERIFIED
    cleaned = [
        reported("delete from everything where test", rows=[[150]]),
        reported("select sum(total) from everything"),
    ]
    assert shop.audit("revenue", trace=cleaned) == episode.NOT_REPLAYABLE


def test_a_query_that_failed_for_the_agent_is_not_replayed(shop):
    assert shop.audit("revenue", trace=[reported(REVENUE, error="out of memory")]) == episode.NO_SQL


def test_sql_that_is_not_all_reported_can_verify_but_not_deny(shop):
    assert shop.audit("revenue") == episode.NO_SQL
    assert shop.audit("revenue", all_known=False) == episode.NOT_REPORTED
    assert shop.audit("revenue", "select 1", all_known=False) == episode.NOT_REPORTED
    assert shop.audit("revenue", REVENUE, all_known=False) == episode.VERIFIED


def test_sql_that_would_take_for_ever_to_parse_is_given_up_on():
    sql = f"select 1 from orders order by {'date(' * 18}at_time{')' * 18}"
    assert (translate(sql, "sqlite", ["main.orders"]), with_sort_key(sql)) == (None, None)
