"""A tiny proved season that builds in a blink: a warehouse, its twin and six questions.

Its one trap, `test_orders`, is a few large orders flagged as tests. Goldens are worked out here in Python
from the orders as they really happened, apart from the SQL that they check.
"""

from collections import Counter
from pathlib import Path

import duckdb

from benchouse_pipeline.bank.goldens import LabelGolden, NumberGolden, RankingGolden, TableGolden
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Bank, Figures, Question
from benchouse_pipeline.seasons import Season

TRAP = "test_orders"
TOLERANCE = 0.005
HANDBOOK = "Today is 2026-07-15. The company's time zone is America/New_York. Revenue is in US dollars."
COUNTRIES = ("Germany", "France", "Spain", "Italy")


def _orders(counts, base_cents):
    """(country, cents, refunded, test) for each order."""
    real = [
        (country, base_cents + 137 * n + 911 * place, n % refund_every == 0, False)
        for place, (country, (size, refund_every)) in enumerate(zip(COUNTRIES, counts, strict=True))
        for n in range(size)
    ]
    return real + [("Italy", 250_000, False, True)] * 9


ORDERS = _orders([(40, 8), (28, 7), (17, 6), (9, 5)], 8_000)
TWIN_ORDERS = _orders([(61, 4), (37, 5), (25, 3), (12, 4)], 11_500)


def _write(path, orders):
    start = "timestamptz '2026-06-01 12:00Z'"
    rows = ", ".join(
        f"({n}, '{country}', {cents / 100}, {refunded}, {test}, {start} + to_hours({n}))"
        for n, (country, cents, refunded, test) in enumerate(orders, 1)
    )
    with duckdb.connect(path) as connection:
        connection.execute(f"""
            create schema shopify; create schema stripe; create schema ga4;
            create table shopify."order" (
                id bigint, country varchar, total_price decimal(12, 2), refunded boolean, test boolean,
                created_at timestamptz
            );
            insert into shopify."order" values {rows};
            comment on column shopify."order".total_price is 'In US dollars.';
            create table shopify."transaction" as select id, id as order_id, total_price as amount
                from shopify."order";
            create table stripe.charge as select 'ch_' || id as id, (total_price * 100)::bigint as amount
                from shopify."order" where not test;
            create table ga4.events as select 'purchase' as event_name, {{'country': country}} as geo,
                [{{'key': 'order_id', 'value': {{'int_value': id}}}}] as event_params from shopify."order";
        """)
    return path


def _number(value, unit, tolerance=TOLERANCE, **parts):
    golden = NumberGolden(value=value, unit=unit, tolerance=tolerance)
    return Figures(golden=golden, values={"": value}, parts=parts, tolerance=tolerance)


def _figures(orders):
    """By question id."""
    cents = Counter()
    for country, amount, _, _ in orders:
        cents[country] += amount
    revenue = {country: amount / 100 for country, amount in cents.most_common()}
    names, total, n = list(revenue), cents.total() / 100, len(orders)
    refunded = sum(order[2] for order in orders)

    def by_country(golden):
        return Figures(golden=golden, values=revenue, tolerance=TOLERANCE)

    return {
        "revenue": _number(total, "usd"),
        "orders": _number(n, "count", 0),
        "refund_rate": _number(100 * refunded / n, "percent", refunded=refunded, orders=n),
        "top_country": by_country(LabelGolden(value=names[0], others=names[1:])),
        "top_countries": by_country(RankingGolden(value=names[:3], others=names[3:])),
        "revenue_by_country": by_country(TableGolden(value=revenue, unit="usd", tolerance=TOLERANCE)),
    }


_BY_COUNTRY = "select country as label, sum(total_price) as value from orders group by 1 order by 2 desc"
_QUESTIONS = {
    "revenue": ("What was our revenue in June 2026?", "select sum(total_price) as value from orders"),
    "orders": ("How many orders were placed in June 2026?", "select count(*) as value from orders"),
    "refund_rate": (
        "What percentage of orders were refunded?",
        "select 100 * count_if(refunded) / count(*) as value, count_if(refunded) as refunded,"
        " count(*) as orders from orders",
    ),
    "top_country": ("Which country brought the most revenue?", f"{_BY_COUNTRY} limit 1"),
    "top_countries": ("Which three countries brought the most revenue, in order?", f"{_BY_COUNTRY} limit 3"),
    "revenue_by_country": ("What was the revenue of each country?", _BY_COUNTRY),
}


def toy_bank(season_id="toy"):
    real, twin = (_figures([o for o in orders if not o[3]]) for orders in (ORDERS, TWIN_ORDERS))
    trapped = _figures(ORDERS)
    questions = [
        Question(
            id=name,
            template=name,
            tier="descriptive",
            domain="sales",
            cluster=name,
            traps=[TRAP],
            text=text,
            golden=real[name].golden,
            reference_sql=f'with orders as (select * from shopify."order" where not test) {select}',
            naive_sql=f'with orders as (select * from shopify."order") {select}',
            wrong_answers={TRAP: trapped[name].golden},
            figures=real[name],
            twin_figures=twin[name],
        )
        for name, (text, select) in _QUESTIONS.items()
    ]
    return Bank(
        season=season_id,
        version="toy-1",
        generator_version="toy-1",
        warehouse_fingerprint="toy-warehouse",
        handbook=HANDBOOK,
        questions=questions,
    )


def toy_season(folder: Path, **season_fields) -> ProvedSeason:
    """Writes the two databases into `folder`, unless they are there. `season_fields` go to the Season."""
    folder.mkdir(parents=True, exist_ok=True)
    season = Season(**{"id": "toy", "seed": 7, "questions": len(_QUESTIONS)} | season_fields)
    for name, orders in (("warehouse", ORDERS), ("twin", TWIN_ORDERS)):
        if not (folder / f"{name}.duckdb").exists():
            _write(folder / f"{name}.duckdb", orders)
    return ProvedSeason(season, toy_bank(season.id), folder / "warehouse.duckdb", folder / "twin.duckdb")
