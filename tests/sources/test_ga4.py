"""The GA4 export, against the ledger and the shop."""

import duckdb
import polars as pl
import pytest

from benchouse_pipeline.sources.ga4.nesting import key_values
from benchouse_pipeline.universe.incidents.kind import WINDOW_DAYS
from tests.support.sources import land

EVENTS = """
    create temporary view events as
    select *, strptime(event_date, '%Y%m%d')::date as day,
        list_filter(event_params, lambda p: p.key = 'ga_session_id')[1].value.int_value as session,
        list_filter(event_params, lambda p: p.key = 'ga_session_number')[1].value.int_value as number
    from ga4.events"""


def opened(folder, traps):
    landed = land(folder, seed=3, scale=0.05, traps=traps, sources=("ga4",), chunk_rows=30_000)
    with duckdb.connect(landed.warehouse, read_only=True) as database:
        database.execute(EVENTS)
        yield landed, lambda sql: database.sql(sql).fetchall()


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    yield from opened(tmp_path_factory.mktemp("clean"), ())


@pytest.fixture(scope="module")
def trapped(tmp_path_factory):
    yield from opened(tmp_path_factory.mktemp("trapped"), "all")


def test_purchases_are_the_shops_orders_with_their_lines(clean):
    landed, ask = clean
    ledger = landed.ledger
    orders = ledger.read("orders").with_columns(id=landed.plan.landing(ledger).shop_orders["id"].cast(pl.String))
    calendar = landed.plan.company.calendar
    online = orders.filter(pl.col("ordered_on") >= calendar.date(calendar.web_start))
    purchases = ask("""
        select ecommerce.transaction_id, make_timestamp(event_timestamp // 1000000 * 1000000),
            round(ecommerce.purchase_revenue * 100), round(ecommerce.shipping_value * 100),
            ecommerce.total_item_quantity
        from events where event_name = 'purchase'""")
    assert sorted(purchases) == sorted(online.select("id", "ordered_at", "net_cents", "shipping_cents", "units").rows())
    items = ask("""
        select ecommerce.transaction_id, item.item_id, item.quantity, round(item.item_revenue * 100)
        from events, unnest(items) as listed(item) where event_name = 'purchase'""")
    lines = ledger.read("order_lines").join(online.select("order_id", "id"), on="order_id")
    assert sorted(items) == sorted(lines.select("id", "sku", "quantity", "net_cents").rows())


def test_a_session_fires_every_step_up_to_its_furthest_in_order(clean):
    landed, ask = clean
    funnel = ["session_start", "view_item", "add_to_cart", "begin_checkout", "purchase"]
    paths = ask(f"""
        select path, count(*) from (
            select list(event_name order by at_first, list_position({funnel}, event_name)) as path
            from (
                select user_pseudo_id, session, event_name, min(event_timestamp) as at_first
                from events where event_name in {funnel} group by all
            )
            group by user_pseudo_id, session
        ) group by path order by len(path)""")
    steps = landed.ledger.read("sessions")["step"].value_counts().sort("step")
    assert paths == [(funnel[: step + 1], count) for step, count in steps.rows()]
    assert 4 < ask("select count(*) from events")[0][0] / steps["count"].sum() < 5


def test_a_visitor_first_seen_in_the_export_has_a_first_visit_and_counts_sessions_from_it(clean):
    landed, ask = clean
    calendar = landed.plan.company.calendar
    visitors = ask(f"""
        select list(number order by session) filter (event_name = 'session_start'),
            list(event_timestamp - user_first_touch_timestamp) filter (event_name = 'first_visit')
        from events where user_first_touch_timestamp >= {calendar.midnight[calendar.web_start] * 10**6}
        group by user_pseudo_id""")
    assert max(len(numbers) for numbers, _ in visitors) > 2
    assert all(numbers == list(range(1, len(numbers) + 1)) and lags == [0] for numbers, lags in visitors)


def test_every_event_falls_on_its_local_date_planted_or_not(trapped):
    landed, ask = trapped
    calendar = landed.plan.company.calendar
    local = f"timezone('{calendar.time_zone}', timezone('UTC', make_timestamp(event_timestamp)))::date"
    assert ask(f"select count(*) filter ({local} <> day), min(day), max(day) from events") == [
        (0, calendar.date(calendar.web_start), calendar.date(calendar.days - 1))
    ]


def test_people_share_the_bots_city_and_their_system_but_never_both(trapped):
    landed, ask = trapped
    bots = landed.plan.traps["bot_traffic"]
    shoppers = ask(f"""
        select distinct geo.city = '{bots["bot_city"]}', device.operating_system_version = '{bots["bot_os_version"]}'
        from events where event_name = 'view_item'""")
    assert sorted(shoppers) == [(False, False), (False, True), (True, False)]


def test_the_staging_host_is_one_of_several(trapped):
    landed, ask = trapped
    domain, staging = landed.plan.company.domain, landed.plan.traps["staging_host"]["staging_hostname"]
    hosts = {host for (host,) in ask("select distinct device.web_info.hostname from events")}
    assert hosts == {domain, f"checkout.{domain}", f"journal.{domain}", staging}


def test_tracking_faults_empty_the_quiet_window_and_no_more(trapped):
    landed, ask = trapped
    traps, start = landed.plan.traps, landed.plan.company.calendar.date(landed.plan.story.quiet_start)
    lost, renamed = traps["purchase_tag_missing"], traps["renamed_event"]
    for struck in (
        f"event_name = 'purchase' and '{lost['subject']}' in (device.category, device.web_info.browser)",
        f"event_name = '{renamed['subject']}'",
    ):
        windows = ask(f"select distinct floor((day - date '{start}') / {WINDOW_DAYS}) from events where {struck}")
        assert {window for (window,) in windows} & {-1, 0, 1} == {-1, 1}


def test_parameters_take_the_slot_for_their_type_and_leave_out_nulls():
    flat = pl.DataFrame({"id": [7, None, None], "id as text": [None, None, "8"], "value": [0.0, None, 1.5]})
    listed = [[(entry["key"], *entry["value"].values()) for entry in entries] for entries in key_values(flat).to_list()]
    assert listed == [
        [("id", None, 7, None), ("value", None, None, 0.0)],
        [],
        [("id", "8", None, None), ("value", None, None, 1.5)],
    ]
