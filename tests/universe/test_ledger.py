from datetime import date

import pytest

from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.plot import plot_business
from tests.support.identities import broken_identities, open_ledger
from tests.support.sources import AS_OF


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    plan = SeasonPlan.draw(11, AS_OF, 1)
    ledger = plan.write_ledger(tmp_path_factory.mktemp("ledger"))
    return plan, ledger, open_ledger(ledger)


def one(database, sql):
    return database.execute(sql).fetchone()[0]


@pytest.mark.parametrize(
    ("seed", "as_of", "is_twin"),
    [
        (0, AS_OF, False),
        (2**128 - 1, date(2027, 1, 1), False),
        (5, date(2024, 2, 29), True),
        (6, date(2025, 11, 3), False),
    ],
)
def test_the_accounting_identities_hold_at_the_smallest_scale(tmp_path, seed, as_of, is_twin):
    assert broken_identities(open_ledger(SeasonPlan.draw(seed, as_of, 0.05).write_ledger(tmp_path, is_twin))) == []


def test_the_identities_notice_a_lost_cent(season):
    database = open_ledger(season[1])
    assert broken_identities(database) == []
    database.execute("create table kept as from order_lines")
    database.execute(
        "create or replace view order_lines as "
        "select * replace (gross_cents - (line_id = 9)::int as gross_cents) from kept"
    )
    assert broken_identities(database) == ["an order is the sum of its lines"]


def test_scale_one_is_about_fifty_thousand_orders_over_24_months(season):
    count, first, last = season[2].execute("select count(*), min(ordered_on), max(ordered_on) from orders").fetchone()
    assert 40_000 < count < 62_000
    assert (first, last) == (date(2024, 7, 1), date(2026, 7, 14))


def test_the_business_grows_and_has_weeks_and_holidays(season):
    def ratio(this, that):
        days = "(select ordered_on as day, count(*) as n from orders group by 1)"
        return one(season[2], f"select avg(n) filter ({this}) / avg(n) filter ({that}) from {days}")

    assert ratio("year(day) = 2026 and quarter(day) = 2", "year(day) = 2025 and quarter(day) = 2") > 1.15
    assert ratio("isodow(day) in (1, 7)", "isodow(day) in (5, 6)") > 1.1
    assert ratio("day between '2025-11-27' and '2025-12-01'", "day between '2025-09-15' and '2025-10-31'") > 2


def test_customers_and_products_are_heavy_tailed(season):
    def top_tenth(key, table):
        ranked = f"select sum(net_cents) as n, ntile(10) over (order by n desc) as tenth from {table} group by {key}"
        return one(season[2], f"select sum(n) filter (tenth = 1) / sum(n) from ({ranked})")

    assert top_tenth("customer_id", "orders") > 0.3
    assert top_tenth("product", "order_lines") > 0.22


def test_late_parcels_raise_tickets_and_lower_repeat_buying(season):
    on_time, late = (
        season[2]
        .execute("""
        select avg((order_id in (select order_id from tickets where topic = 'Delivery'))::int), avg(came_back::int)
        from (select *, lead(order_id) over (partition by customer_id
            order by order_id) is not null as came_back from orders)
        join shipments using (order_id) where ordered_on < '2026-01-01' group by is_late order by is_late""")
        .fetchall()[:2]
    )
    assert late[0] > 5 * on_time[0]
    assert late[1] < 0.7 * on_time[1]


def test_the_twin_shares_the_company_and_differs_in_averages(season, tmp_path):
    twin = open_ledger(season[0].write_ledger(tmp_path, is_twin=True))
    assert twin.execute("from variants").fetchall() == season[2].execute("from variants").fetchall()
    for sql in (
        "count(*) from orders",
        "avg(units) from orders",
        "avg(is_late::int) from shipments",
        "avg(step) from sessions",
    ):
        assert one(twin, f"select {sql}") != pytest.approx(one(season[2], f"select {sql}"), rel=0.03)


def test_the_plot_is_a_picture(season):
    plan, ledger, _ = season
    assert plot_business(plan.company, plan.story, ledger).startswith(b"\x89PNG")
