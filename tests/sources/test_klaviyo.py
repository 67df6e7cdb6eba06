from collections import defaultdict
from datetime import timedelta
from uuid import UUID

import duckdb
import numpy as np
import polars as pl
import pytest

from benchouse_pipeline.sources.klaviyo.ids import person_ids
from benchouse_pipeline.universe.draws import Draws
from tests.support.sources import land

EMAIL_EVENTS = "type in ('Received Email', 'Opened Email', 'Clicked Email', 'Unsubscribed')"


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    traps = ("machine_opens", "scanner_clicks", "seed_list")
    return land(tmp_path_factory.mktemp("klaviyo"), scale=0.05, traps=traps, sources=("klaviyo",), chunk_rows=9000)


@pytest.fixture(scope="module")
def rows(landed):
    with duckdb.connect(landed.warehouse, read_only=True) as database:
        database.execute("use klaviyo")
        yield lambda sql: database.execute(sql).fetchall()


@pytest.mark.parametrize("parent", ["person", "metric", "campaign", "flow"])
def test_every_key_finds_exactly_one_parent(rows, parent):
    [(children,)] = rows(f"select count({parent}_id) from event")
    joined = rows(f"select count(*) from event join {parent} on {parent}.id = event.{parent}_id")
    assert children > 0 and joined == [(children,)]


def test_events_are_in_order_of_time_and_follow_their_profile(rows, landed):
    times = [at for (at,) in rows("select datetime from event")]
    assert times == sorted(times) and times[-1] < landed.plan.landing(landed.ledger).end
    assert rows("""
        select distinct person.created <= first and person.last_event_date = last
        from person
        join (select person_id as id, min(datetime) as first, max(datetime) as last from event group by 1) using (id)
    """) == [(True,)]


def test_ids_are_distinct_and_a_uuid_holds_its_events_time(rows):
    assert rows("select count(distinct id) = count(*), count(distinct uuid) = count(*) from event") == [(True, True)]
    for text, second in rows("select uuid, epoch(datetime) from event where rowid % 500 = 0"):
        assert str(UUID(text)) == text and UUID(text).version == 1
        assert UUID(text).time == int(second) * 10**7 + 0x01B21DD213814000
    assert person_ids(Draws.from_seed(1), np.arange(1, 500_000)).is_unique().all()


def test_every_reaction_follows_one_receipt_of_one_message_by_one_person(rows):
    assert rows(f"""
        select distinct
            count(*) filter (type = 'Received Email'),
            count(distinct (person_id, campaign_id, flow_message_id)),
            arg_min(type, datetime)
        from event where {EMAIL_EVENTS} group by property_event_id
    """) == [(1, 1, "Received Email")]


def test_the_shops_events_add_up_to_the_ledger(rows, landed):
    orders, lines, abandoned = map(landed.ledger.read, ("orders", "order_lines", "abandoned_checkouts"))
    cents = dict(rows("select type, sum(property_value::decimal(12, 2) * 100) from event group by 1"))
    assert cents["Placed Order"] == orders["total_cents"].sum()
    assert cents["Ordered Product"] == lines["gross_cents"].sum()
    assert cents["Checkout Started"] == orders["total_cents"].sum() + abandoned["total_cents"].sum()
    assert cents["Cancelled Order"] == orders.filter("is_cancelled")["total_cents"].sum()


def test_a_credit_points_to_the_buyers_open_or_click_of_that_message(rows):
    assert set(
        rows("""
        select touch.type, touch.person_id = sale.person_id
            and coalesce(touch.campaign_id, touch.flow_id) = coalesce(sale.campaign_id, sale.flow_id)
            and sale.datetime - touch.datetime between interval 1 second and interval 5 days
        from event as sale
        left join event as touch on touch.id = (sale.property_attribution::json ->> 'attributed_event_id')
        where sale.property_attribution is not null
        """)
    ) == {("Opened Email", True), ("Clicked Email", True)}


def test_the_ledger_credits_each_order_to_the_last_touch_in_five_days(landed):
    touches = defaultdict(list)
    for email in landed.ledger.read("emails").drop_nulls("opened_at").iter_rows(named=True):
        touches[email["customer_id"]] += [(email[at], email["name"]) for at in ("opened_at", "clicked_at") if email[at]]
    expected = []
    for order_id, customer_id, at in landed.ledger.read("orders")["order_id", "customer_id", "ordered_at"].rows():
        if recent := [touch for touch in touches[customer_id] if at - timedelta(days=5) < touch[0] < at]:
            expected.append((order_id, max(recent)[1]))
    assert len(expected) > 50 and landed.ledger.read("email_orders")["order_id", "name"].rows() == expected


def test_a_flow_is_drafted_on_the_storys_day_and_sends_nothing(rows, landed):
    calendar, days = landed.plan.company.calendar, landed.plan.story.innocent_days("new_flow")
    drafts = rows(f"select created from flow where status = 'draft' and created > '{calendar.first}' order by 1")
    drafted = pl.Series([at for (at,) in drafts]).dt.convert_time_zone(calendar.time_zone).dt.date()
    assert days and drafted.to_list() == [calendar.date(day) for day in days]
    assert rows("select distinct status from flow join event on flow.id = event.flow_id") == [("live",)]
