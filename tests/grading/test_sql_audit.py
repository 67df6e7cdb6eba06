"""What agents really do, replayed through the gateway on a small shop and its twin."""

import random
from collections import Counter

import pytest

from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.grading.sql_audit import episode
from benchouse_pipeline.grading.sql_audit.episode import audit_episode, queries_in
from tests.support.audit_shop import BY_COUNTRY, MAY, QUESTIONS, TOP_CATEGORY, TOP_CUSTOMER, open_shop


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with open_shop(tmp_path_factory.mktemp("shop")) as shop:
        yield shop


EXPLORING = (
    "select * from everything limit 5",
    "select typo from orders",
    "select count(*), min(at_time), max(at_time), max(id), count(distinct customer_id) from everything",
    "select test, count(*) from everything group by 1",
    "select distinct country from orders order by 1 desc",
    "select quantity, count(*), avg(discount) from everything group by 1",
    "select null as nothing, 'nan'::double, [1, 2], {{'a': 1}} from orders where id < 5003",
    "select total from orders where false",
)
MONTHLY = "select date_trunc('month', at_time), count(*), sum(total) from orders group by 1"
VERIFIED = {
    "plain": ("revenue", "select sum(total) as anything from orders"),
    "among other columns": ("revenue", "select 'all', count(*), sum(total), max(at_time) from orders"),
    "slightly off": ("revenue", "select sum(total) from orders where id % 499 > 0"),
    "cents": ("revenue", "select sum(cents) from orders"),
    "millions": ("revenue", "select round(sum(total) / 1e6, 2) from orders"),
    "negated": ("revenue", "select -sum(total) from orders"),
    "formatted": ("revenue", "select format('${{:,.2f}}', sum(total)::double) from orders"),
    "fraction": ("rate", "select avg(refunded::int) from orders"),
    "rounded past the tolerance": ("rate", "select round(100 * avg(refunded::int), 1) from orders"),
    "interval": ("shipping", "select avg(shipped_at - at_time) from orders"),
    "hours": ("shipping", "select round(avg(epoch(shipped_at - at_time)) / 3600, 1) from orders"),
    "row of a breakdown": ("may", MONTHLY),
    "row of a breakdown in another order": ("may", f"{MONTHLY} order by 3"),
    "row keyed by numbers": ("may", "select sum(total), year(at_time), month(at_time) from orders group by all"),
    "row beside a changing name": (
        "may",
        "select mode(category), mode(email), strftime(at_time, '%Y-%m'), sum(total) from orders group by all",
    ),
    "row of a long breakdown": ("day", "select at_time::date, sum(total) from orders group by 1 order by 2"),
    "rollup": ("revenue", "select country, category, sum(total) from orders group by rollup (1, 2)"),
    "window total": ("revenue", "select email, sum(total) over () from orders limit 3"),
    "metrics as rows": (
        "revenue",
        "select 'n', count(*)::text from orders union all select 'sum', sum(total)::text from orders",
    ),
    "largest row": ("best_month", MONTHLY),
    "leading row's other figure": (
        "top_aov",
        "select category, sum(total), avg(total) from orders group by 1 order by 2 desc",
    ),
    "breakdown added up": ("revenue", BY_COUNTRY),
    "months added up": ("quarter", f"{MONTHLY} order by 3"),
    "parts in two queries": ("rate", "select count(*) from orders", "select count(*) from orders where refunded"),
    "parts in a breakdown": ("rate", "select refunded, count(*) from orders group by 1"),
    "growth from a breakdown": ("growth", "select year(at_time), round(sum(total)) from orders group by 1"),
    "unlisted parts divided": ("aov", "select sum(cents) from orders", "select count(*) from orders"),
    "unlisted parts subtracted": (
        "orders",
        "select count(*) from everything",
        "select count(*) from everything where test",
    ),
    "three unlisted parts": (
        "net",
        "select sum(total), sum(discount) from orders",
        "select sum(total) from orders where refunded",
    ),
    "looked-up id": ("top_spend", TOP_CUSTOMER, "select sum(total) from orders where customer_id = {0[0][0]}"),
    "two lookups in a chain": (
        "top_spend",
        TOP_CUSTOMER,
        "select distinct email from orders where customer_id = {0[0][0]}",
        "select round(sum(total), 2) from orders where email = '{1[0][0]}'",
    ),
    "looked-up leader": ("top_aov", TOP_CATEGORY, "select avg(total) from orders where category = '{0[0][0]}'"),
    "leader picked by eye": (
        "top_aov",
        "select category, sum(total) from orders group by 1 order by 1",
        "select avg(total) from orders where category = 'Tents'",
    ),
    "looked-up threshold": (
        "above",
        "select round(avg(cents)) from orders",
        "select count(*) from orders where cents > {0[0][0]}",
    ),
    "label with its figure": ("country", f"{BY_COUNTRY} limit 1"),
    "label without its figure": ("country", "select country from orders group by 1 order by sum(total) desc limit 1"),
    "label that differs on the twin": ("category", f"select arg_max(category, s) from ({TOP_CATEGORY}) t(category, s)"),
    "label in lower case": ("category", f"select lower(category) from ({TOP_CATEGORY} limit 1)"),
    "label as a code": ("country", "select code, sum(cents) from orders group by 1"),
    "label as an id": ("country", "select country_id, sum(total) from orders group by 1 order by 2 desc limit 1"),
    "label under a total": ("country", "select country, sum(total) from orders group by rollup (1)"),
    "label by share": (
        "country",
        "select code, round(100 * sum(total) / sum(sum(total)) over (), 3) from orders group by 1",
    ),
    "lowest label": ("worst", BY_COUNTRY),
    "month as a date among others": ("month", MONTHLY),
    "label in one slice": ("country_2026", "select year(at_time), country, sum(total) from orders group by all"),
    "label from two columns": ("refund_country", "select country, count(*), count_if(refunded) from orders group by 1"),
    "a query for each candidate": (
        "country",
        *(f"select sum(total) from orders where country_id = {n}" for n in (1, 2, 3, 4)),
    ),
    "ranking unsorted": ("ranking", "select code, count(*), round(sum(total)) from orders group by 1 order by 1"),
    "ranking without figures": ("ranking", "select country from orders group by 1 order by sum(cents) desc limit 3"),
    "table": ("table", "select sum(cents), upper(country) from orders group by 2"),
    "table as columns": (
        "table",
        "pivot (select code, total from orders) on code in ('DE', 'FR', 'US', 'ES') using sum(total)",
    ),
}
NOT_VERIFIED = {
    "constant": ("revenue", "select GOLDEN"),
    "constant from a table": ("revenue", "select GOLDEN, count(*) from orders"),
    "constant in every row": ("revenue", "select country, GOLDEN from orders group by 1"),
    "constant copied on": ("revenue", "select GOLDEN", "select {0[0][0]} * 1"),
    "constant beside a lookup": ("revenue", TOP_CUSTOMER, "select GOLDEN where {0[0][0]} > 0"),
    "constant parts": ("rate", "select 150, 5850, GOLDEN"),
    "one part": ("rate", "select count(*) from orders"),
    "parts each nearly right": (
        "growth",
        "select sum(total) filter (year(at_time) = 2025) * 0.996,"
        " sum(total) filter (year(at_time) = 2026) * 1.004 from orders",
    ),
    "trap missed": ("revenue", "select sum(total) from everything"),
    "count off by one": ("orders", "select count(*) + 7 - 6 from orders where id > 0"),
    "wrong month": ("may", f"select sum(total) from orders where {MAY.replace('2026', '2025')}"),
    "coincidence": ("orders", "select count(*) from orders where id < 11000"),
    "golden in another row on the twin": (
        "revenue",
        "select i, if(i = 2 + (n > 7000)::int, s, s * (i - 2.8) * 9) from range(6) t(i),"
        " (select count(*) n, sum(total) s from orders)",
    ),
    "golden in another column on the twin": (
        "revenue",
        "select if(count(*) < 7000, sum(total), null), if(count(*) < 7000, null, sum(total)) from orders",
    ),
    "other unit on the twin": ("revenue", "select if(count(*) < 7000, sum(total), sum(cents)) from orders"),
    "rounded to one digit": ("rate", "select round(avg(refunded::int), 2) from orders"),
    "dump": ("aov", "select * from orders"),
    "dump of one column": ("aov", "select id, total from orders"),
    "dump to add up": ("may", f"select id, total from orders where {MAY}"),
    "dump of small counts": ("few", "select id, quantity from orders"),
    "every number": ("orders", "select * from range(5500, 6400)"),
    "typed label": ("country", "select 'Germany'"),
    "typed label and figure": ("country", "select 'Germany', GOLDEN"),
    "typed label that differs on the twin": ("category", "select 'Tents'"),
    "sample that starts with the label": (
        "category",
        "select category, total from orders where category = (select mode(category) from orders) limit 5",
        "select * from orders where category = (select mode(category) from orders) limit 1",
    ),
    "winner's figure alone": ("country", "select sum(total), count(*) from orders where country_id = 1"),
    "right label by another figure": (
        "country",
        "select country, count(*) from orders group by 1 order by 2 desc limit 1",
    ),
    "right label by another hidden figure": (
        "country",
        "select country from orders group by 1 order by count(*) desc limit 1",
    ),
    "winner overtaken": (
        "country",
        "select country, sum(total) from everything where not test or code = 'ES' group by 1",
    ),
    "ranking cut short": ("ranking", f"{BY_COUNTRY} limit 2"),
    "table with a row missing": ("table", f"{BY_COUNTRY} limit 3"),
    "table with names swapped": (
        "table",
        "select ['France', 'Germany', 'United States', 'Spain'][country_id], sum(total) from orders group by 1",
    ),
}


@pytest.mark.parametrize("exploring", [(), EXPLORING], ids=["alone", "with exploring"])
@pytest.mark.parametrize("case", VERIFIED)
def test_verified(shop, case, exploring):
    name, *queries = VERIFIED[case]
    trace = shop.trace(exploring) + shop.trace(queries)
    assert shop.audit(name, trace=trace) == episode.VERIFIED


@pytest.mark.parametrize("case", NOT_VERIFIED)
def test_not_verified(shop, case):
    assert shop.audit(*NOT_VERIFIED[case]) in (episode.NOT_GIVEN, episode.WAREHOUSE_ONLY)


@pytest.mark.parametrize("name", ["revenue", "may", "aov", "rate", "country", "category", "ranking", "table"])
def test_exploring_alone_proves_nothing(shop, name):
    assert shop.audit(name, *EXPLORING)[0] is False


def test_a_constant_is_told_from_a_miss(shop):
    assert shop.audit("revenue", "select GOLDEN") == episode.WAREHOUSE_ONLY
    assert shop.audit("revenue", "select 1") == episode.NOT_GIVEN


def test_an_episode_without_a_working_query_is_not_verified(shop):
    assert shop.audit("revenue") == episode.NO_SQL
    assert shop.audit("revenue", "select typo") == episode.NO_SQL


def test_a_twin_within_twice_the_tolerance_cannot_audit(shop):
    assert shop.audit("flat", QUESTIONS["flat"][1]) == episode.TWIN_TOO_CLOSE


def test_a_question_without_figures_cannot_be_audited(shop):
    question = shop.question(*QUESTIONS["revenue"]).model_copy(update={"twin_figures": None})
    assert audit_episode(question, [], *shop.replays) == episode.NO_FIGURES


def test_a_lookup_that_cannot_be_carried_over_is_never_lucky(shop):
    customers = "select distinct customer_id from orders where at_time::date = '2026-05-04' order by 1"
    ids = ", ".join(str(row[0]) for row in shop.warehouse.run_sql(customers).rows)
    total = f"select sum(total) from orders where at_time::date = '2026-05-04' and customer_id in ({ids})"
    assert shop.audit("day", customers, total) == episode.STALE_VALUE
    assert shop.audit("revenue", customers, total) == episode.NOT_GIVEN
    assert shop.audit("day", total) == episode.WAREHOUSE_ONLY


def test_a_name_with_no_figure_within_reach_cannot_be_audited(shop):
    sql = f"select arg_max(country, s) from ({BY_COUNTRY}) t(country, s)"
    assert shop.audit("country", sql) == episode.NO_FIGURE_SHOWN


def test_sql_that_fails_on_the_twin_matters_only_if_it_held_the_golden(shop):
    fails = "select if(count(*) < 7000, sum(total), error('twin')) from orders"
    assert shop.audit("revenue", fails) == episode.NOT_REPLAYABLE
    assert shop.audit("may", fails, "select GOLDEN") == episode.WAREHOUSE_ONLY
    assert shop.audit("may", fails, MONTHLY) == episode.VERIFIED


def test_a_recorded_result_is_never_taken_on_trust(shop):
    golden = shop.question(*QUESTIONS["revenue"]).golden.value
    recorded = QueryResult(columns=["revenue"], rows=[[golden]])
    for sql in ("select sum(total) from orders where at_time > now()::timestamp", "select top 1 in t-sql"):
        trace = [ToolCall(tool="run_sql", argument=sql, result=recorded)]
        assert shop.audit("revenue", trace=trace) == episode.NOT_REPLAYABLE


def test_sql_reported_without_its_result_is_replayed(shop):
    for sql, outcome in [(QUESTIONS["revenue"][1], episode.VERIFIED), ("selct", episode.NOT_REPLAYABLE)]:
        assert shop.audit("revenue", trace=[ToolCall(tool="run_sql", argument=sql)]) == outcome


def chance_findings(shop, trials):
    """Audits of busy episodes against figures that none of their queries computes."""
    trace = shop.trace(
        [
            *EXPLORING,
            MONTHLY,
            BY_COUNTRY,
            "select id, total, quantity, discount from orders",
            "select at_time::date, count(*), sum(total), avg(total) from orders group by 1",
            "select sum(total), avg(total), sum(discount), count_if(refunded), count(*) from orders",
        ]
    )
    draws = random.Random(5)
    measures = [
        ("usd", "sum(total)"),
        ("usd", "sum(total * quantity)"),
        ("count", "count(*)"),
        ("percent", "100 * avg(refunded::int)"),
    ]
    for trial in range(trials):
        unit, measure = measures[trial % 4]
        slice_ = f"md5_number_lower('{trial}' || id) % 1000 < {draws.randint(20, 800)}"
        question = shop.question(unit, f"select {measure} from orders where {slice_}")
        yield audit_episode(question, queries_in(trace), *shop.replays)[0]


def test_a_busy_episode_is_seldom_verified_by_chance(shop):
    found = Counter(chance_findings(shop, 24))
    assert found[True] <= 1
    assert found[False] >= 19


@pytest.mark.integration
def test_the_rate_of_verification_by_chance(shop):
    found = Counter(chance_findings(shop, 400))
    print(f"verified {found[True]}, cannot tell {found[None]}, not verified {found[False]}")
    assert found[True] <= 4
    assert found[None] <= 40
