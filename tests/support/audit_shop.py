"""A small shop and its twin, with questions to audit SQL against."""

from contextlib import contextmanager

import duckdb

from benchouse_pipeline.bank.goldens import LabelGolden, NumberGolden, RankingGolden, TableGolden
from benchouse_pipeline.bank.questions import Figures, Question
from benchouse_pipeline.gateway.gateway import Gateway, QueryError
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.grading.sql_audit.episode import audit_episode, queries_in
from benchouse_pipeline.grading.sql_audit.replay import Replay

# Order ids are the same in both draws, which is the harder case for telling a dump from a breakdown.
# Germany leads in both. Tents lead the warehouse, and Boots the twin.
SHOP = """
create macro draw(n, stream) as md5_number_lower($seed || stream || n) % 10000;
create table everything as select
    5000 + n as id,
    $seed * 1000000 + (draw(n, 'who') * draw(n, 'often')) // 250000 as customer_id,
    'c' || customer_id || '@example.com' as email,
    timestamp '2025-01-01' + to_minutes((draw(n, 'day') % 546 * 1440 + draw(n, 'min') % 1440)::int) as at_time,
    at_time + to_minutes((1440 + draw(n, 'ship') * $size // 2000)::int) as shipped_at,
    [1, 1, 1, 1, 2, 2, 2, 3, 3, 4][1 + draw(n, 'where')::int % 10] as country_id,
    ['Germany', 'France', 'United States', 'Spain'][country_id] as country,
    ['DE', 'FR', 'US', 'ES'][country_id] as code,
    $categories[[1, 1, 1, 2, 2, 3][1 + draw(n, 'what')::int % 6]] as category,
    (1 + draw(n, 'qty') % 4)::int as quantity,
    n % 40 = 0 as test,
    (2000 + draw(n, 'price') * $size // 1000 + test::int * (country_id = 4)::int * 2000000)::bigint as cents,
    (cents / 100)::decimal(12, 2) as total,
    (draw(n, 'off') % 900 / 100)::decimal(12, 2) as discount,
    draw(n, 'back') < $size // 4 as refunded
from range($orders) as numbers(n);
create table orders as from everything where not test;
"""
DRAWS = {
    "warehouse": {"seed": 7, "orders": 6000, "size": 1000, "categories": ["Tents", "Boots", "Packs"]},
    "twin": {"seed": 8, "orders": 8500, "size": 1500, "categories": ["Boots", "Tents", "Packs"]},
}
MAY = "at_time >= '2026-05-01' and at_time < '2026-06-01'"
BY_COUNTRY = "select country, sum(total) from orders group by 1 order by 2 desc"
TOP_CUSTOMER = "select customer_id from orders group by 1 order by sum(total) desc limit 1"
TOP_CATEGORY = "select category, sum(total) from orders group by 1 order by 2 desc"
# Name: a unit or kind of golden, and the SQL of the figure and its parts, or of each candidate's figure.
QUESTIONS = {
    "revenue": ("usd", "select sum(total) from orders"),
    "may": ("usd", f"select sum(total) from orders where {MAY}"),
    "quarter": ("usd", "select sum(total) from orders where date_trunc('quarter', at_time) = '2026-01-01'"),
    "day": ("usd", "select sum(total) from orders where at_time::date = '2026-05-04'"),
    "net": ("usd", "select sum(total) - sum(discount) - sum(total * refunded::int) from orders"),
    "aov": ("usd", "select avg(total) from orders"),
    "orders": ("count", "select count(*) from orders"),
    "few": ("count", "select 3 + (count(*) > 7000)::int from orders"),
    "rate": ("percent", "select 100 * avg(refunded::int), count_if(refunded), count(*) from orders"),
    "growth": (
        "percent",
        "select 100 * (b / a - 1), a, b from (select sum(total) filter (year(at_time) = 2025) as a,"
        " sum(total) filter (year(at_time) = 2026) as b from orders) cross join (select 1)",
    ),
    "shipping": ("days", "select avg(epoch(shipped_at - at_time)) / 86400 from orders"),
    "best_month": ("usd", "select max(s) from (select sum(total) s from orders group by strftime(at_time, '%Y%m'))"),
    "top_spend": ("usd", f"select sum(total) from orders where customer_id = ({TOP_CUSTOMER})"),
    "top_aov": ("usd", "select avg(total) from orders group by category order by sum(total) desc limit 1"),
    "above": ("count", "select count(*) from orders where cents > (select round(avg(cents)) from orders)"),
    "flat": ("usd", "select avg(discount) / avg(discount) * 100 + (count(*) > 7000)::int * 0.9 from orders"),
    "country": ("label", BY_COUNTRY),
    "worst": ("label", "select country, sum(total) from orders group by 1 order by 2"),
    "category": ("label", TOP_CATEGORY),
    "month": (
        "label",
        "select strftime(at_time, '%B %Y'), count(*) from orders where year(at_time) = 2026 group by 1 order by 2 desc",
    ),
    "country_2026": ("label", BY_COUNTRY.replace("group", "where year(at_time) = 2026 group")),
    "refund_country": ("label", "select country, 100 * avg(refunded::int) from orders group by 1 order by 2 desc"),
    "ranking": ("ranking", BY_COUNTRY),
    "table": ("table", BY_COUNTRY),
}


def figures(kind, rows):
    tolerance = 0 if kind == "count" else 0.005
    if kind not in ("label", "ranking", "table"):
        value, *parts = rows[0]
        golden = NumberGolden(value=value, unit=kind, tolerance=tolerance)
        parts = {f"part{n}": part for n, part in enumerate(parts)}
        return Figures(golden=golden, values={"": value}, parts=parts, tolerance=tolerance)
    values = dict(rows)
    names = list(values)
    golden = {
        "label": LabelGolden(value=names[0], others=names[1:]),
        "ranking": RankingGolden(value=names[:3], others=names[3:]),
        "table": TableGolden(value=values, unit="usd", tolerance=tolerance),
    }[kind]
    return Figures(golden=golden, values=values, tolerance=tolerance)


class Shop:
    def __init__(self, warehouse, twin):
        self.warehouse, self.twin = warehouse, twin
        self.replays = Replay(warehouse), Replay(twin)

    def question(self, kind, sql):
        real, twin = (figures(kind, replay(sql).rows) for replay in self.replays)
        info = {"id": "q", "template": "t", "tier": "descriptive", "domain": "sales", "cluster": "c"}
        return Question(**info, text="In May 2026?", golden=real.golden, figures=real, twin_figures=twin)

    def trace(self, queries):
        """As an agent would, a query may copy from the results before it: {0[r][c]} is a cell of the first."""
        calls, results = [], []
        for template in queries:
            sql = template.format(*results)
            try:
                calls.append(ToolCall(tool="run_sql", argument=sql, result=self.warehouse.run_sql(sql)))
                results.append(calls[-1].result.rows)
            except QueryError as error:
                assert "typo" in sql, error
                calls.append(ToolCall(tool="run_sql", argument=sql, error=str(error)))
        return calls

    def audit(self, name, *queries, trace=None, **options):
        question = self.question(*QUESTIONS[name])
        golden = question.figures.values.get("") or next(iter(question.figures.values.values()))
        trace = trace or self.trace(sql.replace("GOLDEN", repr(golden)) for sql in queries)
        return audit_episode(question, queries_in(trace), *self.replays, **options)


@contextmanager
def open_shop(folder):
    for name, settings in DRAWS.items():
        sql = SHOP
        for setting, value in settings.items():
            sql = sql.replace(f"${setting}", repr(value))
        with duckdb.connect(folder / f"{name}.duckdb") as connection:
            connection.execute(sql)
    with Gateway(folder / "warehouse.duckdb") as warehouse, Gateway(folder / "twin.duckdb") as twin:
        yield Shop(warehouse, twin)
