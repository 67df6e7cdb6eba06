"""A chart's SQL gives its values and its dates, or the reason that it cannot."""

from dataclasses import replace
from pathlib import Path

import pytest

from benchouse_pipeline.evals.drafting.chart import Chart, Dashboard
from benchouse_pipeline.evals.drafting.text_dates import period_from
from tests.support.drafting import OPTIONS, TABLES, drafted, opened, total, values_of

SUM = "select sum(amount) as revenue from sales"
MONTHLY = "select date_trunc('month', day) as month, sum(amount) as revenue from sales {} group by 1"
NAMES = {1: "January", 2: "February", 3: "March", 4: "April", 5: "May"}


def values(sql, database, options=OPTIONS):
    return values_of(Dashboard("d", charts=[Chart("c", Path("c"), sql=sql)]), database, options)


def months(*numbers):
    return {("revenue", f"{NAMES[month]} 2026"): total(month) for month in numbers}


@pytest.mark.parametrize(
    "where",
    [
        "day between '2026-05-01' and '2026-05-31'",
        "sold_at >= '2026-05-01' and sold_at < date '2026-06-01'; -- May",
        "year(day) = 2026 and (month(day) = 5)",
        "strftime(sold_at, '%Y-%m') = '2026-05'",
        "date_trunc('month', sold_at) = date_trunc('month', current_date) - interval 1 month",
        "sold_at >= date_trunc('month', now()) - interval 1 month and sold_at < date_trunc('month', today())",
    ],
)
def test_the_period_is_whatever_days_the_filter_lets_through(database, where):
    assert values(f"{SUM} where {where}", database) == months(5)


def test_a_row_for_each_month_stands_for_the_month(database):
    assert values(f"select revenue from ({MONTHLY.format('')}) where month = '2026-05-01'", database) == months(5)


def test_periods_that_are_unfinished_or_partly_filtered_are_left_out(database):
    assert values(MONTHLY.format(""), database) == months(1, 2, 3, 4, 5)
    assert values(MONTHLY.format("where day >= current_date - 90"), database) == months(4, 5)
    assert values(MONTHLY.format("where sold_at between '2026-03-01' and '2026-05-31'"), database) == months(3, 4)
    same_name = "select date_trunc('month', day) as day, sum(amount) as revenue from sales where day < '2026-02-15'"
    assert values(f"{same_name} group by 1", database) == months(1)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        (SUM, "names no dates"),
        (f"{SUM} where day >= '2026-05-01'", "not one period"),
        (f"{SUM} where day between '2026-06-01' and '2026-06-30'", "no whole period"),
        (f"{SUM} where sold_at between '2026-05-01' and '2026-05-31'", "part of a day"),
        (f"{SUM} where day = (select max(day) from sales)", "depend on the data"),
        (f"{SUM} where day = '2026-05-01' or channel = 'web'", "other columns"),
        (f"{SUM} where day = '2026-05-01' and sold_at >= '2026-04-01'", "several different periods"),
        ("select sum(case when day = '2026-05-01' then amount end) as revenue from sales", "outside WHERE"),
        (MONTHLY.format("where store < 20260515"), "query fails"),
        ("select day, amount from sales", "several values"),
        ("select month(day) as month, sum(amount) as revenue from sales group by 1", "no one year"),
        ("select nothing from sales", "query fails"),
        ("delete from sales", "not one SELECT"),
        (f"{SUM}; drop table sales", "not one SELECT"),
        ("select * from read_csv('charts.csv')", "query fails"),
        ("select " + "(" * 3000 + "1" + ")" * 3000, "nested too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_cannot_be_dated_or_run_is_skipped_with_its_reason(database, sql, reason):
    assert reason in values(sql, database)


def test_period_pins_a_chart_with_one_date_column(database):
    options = replace(OPTIONS, period=period_from("2026-05"))
    assert values("select sum(amount) as revenue from daily", database, options) == months(5)
    assert "2 date columns" in values(SUM, database, options)


def test_a_number_that_is_grouped_by_is_a_label(database):
    sql = "select store, sum(units) as units from sales where year(day) = 2026 and quarter(day) = 1 group by all"
    west = total(of="units", keep=lambda sale: sale.store == 3 and sale.day.month <= 3)
    assert values(sql, database)["units", "Q1 2026", "3"] == west


def test_on_sqlite(sqlite, tmp_path):
    last_month = "sold_at >= date('now', 'start of month', '-1 month') and sold_at < date('now', 'start of month')"
    assert values(f"{SUM} where {last_month}", sqlite) == months(5)
    sql = "select strftime('%Y-%m', day) as month, sum(amount) as revenue from sales group by 1"
    _, evals = drafted(tmp_path, [{"title": "Revenue", "sql": sql}], sqlite)
    assert [sqlite.run(each.sql).rows for each in evals] == [[[total(month)]] for month in (5, 4, 3, 2, 1)]


@pytest.mark.integration
def test_on_postgres(tmp_path):
    from tests.support.postgres import execute, postgres_server

    last_month = "date_trunc('month', sold_at) = date_trunc('month', now()) - interval '1 month'"
    charts = [
        {"title": "Revenue", "sql": MONTHLY.format("")},
        {"title": "Units", "sql": f"select channel, sum(units) as units from sales where {last_month} group by 1"},
        {"title": "Gone", "sql": "with gone as (delete from sales returning amount) select sum(amount) from gone"},
    ]
    with postgres_server() as server:
        execute(url := server.new_database(), TABLES)
        for database in opened(url):
            result, evals = drafted(tmp_path, charts, database)
            assert database.run(evals[0].sql).rows == [[total(5)]]
        assert execute(url, "select sum(amount) from sales") == [(total(),)]
    assert [title for title, _ in result.skipped] == ["Gone"]
    assert any(each.query.startswith("Which channel had the most units") for each in evals)
    assert not any(server.password in path.read_text() for path in tmp_path.rglob("*") if path.is_file())
