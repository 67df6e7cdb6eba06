"""A small shop whose right values are worked out in Python, and drafting from it in process."""

from dataclasses import dataclass
from datetime import date, timedelta

import pytest
import yaml

from benchouse_pipeline.evals.drafting.chart import Options
from benchouse_pipeline.evals.drafting.database import LIMITS, Database
from benchouse_pipeline.evals.drafting.draft import draft
from benchouse_pipeline.evals.drafting.points import points_of
from benchouse_pipeline.evals.drafting.queries import run_chart
from benchouse_pipeline.evals.files import read_folder
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.warehouse import find_warehouse

AS_OF = date(2026, 6, 20)
OPTIONS = Options(AS_OF)


@dataclass(frozen=True)
class Sale:
    day: date
    channel: str | None
    store: int
    units: int
    amount: int
    is_test: bool


# From 1 January to 19 June 2026.
SALES = [
    Sale(
        date(2026, 1, 1) + timedelta(n // 4),
        ["web", "web", "web", "web", "shop", "shop", "app", None, "web"][n % 9],
        [1, 1, 2, 3, 1][n % 5],
        1 + n % 3,
        100 + n * 37 % 400 + n,
        n % 11 == 0,
    )
    for n in range(680)
]
_ROWS = ", ".join(
    f"('{sale.day}', '{sale.day} 13:00:00', {f'{sale.channel!r}' if sale.channel else 'null'}, "
    f"{sale.store}, {sale.units}, {sale.amount}, {sale.is_test})"
    for sale in SALES
)
TABLES = f"""
create table sales (
    day date, sold_at timestamp, channel text, store integer, units integer, amount integer, is_test boolean
);
insert into sales values {_ROWS};
create table stores (id integer, region text);
insert into stores values (1, 'North'), (2, 'South'), (3, 'West');
create table managers (store integer, name text);
insert into managers values (1, 'A'), (1, 'B');
create table daily as select day, channel, amount from sales;
"""


def total(month=None, of="amount", keep=lambda sale: True):
    return sum(getattr(sale, of) for sale in SALES if month in (None, sale.day.month) and keep(sale))


def opened(address):
    with Gateway(find_warehouse(str(address)), LIMITS) as gateway:
        yield Database(gateway)


@pytest.fixture(scope="session")
def shop_file(tmp_path_factory):
    import duckdb

    with duckdb.connect(path := tmp_path_factory.mktemp("drafting") / "shop.duckdb") as connection:
        connection.execute(TABLES)
    return path


@pytest.fixture(scope="package")
def database(shop_file):
    yield from opened(shop_file)


@pytest.fixture(scope="package")
def sqlite(tmp_path_factory):
    import sqlite3

    connection = sqlite3.connect(path := tmp_path_factory.mktemp("drafting") / "shop.db")
    connection.executescript(TABLES.replace("table daily as", "view daily as"))
    connection.close()
    yield from opened(path)


def values_of(dashboard, database=None, options=OPTIONS):
    """Of its one chart, by measure, period and labels; or why it is skipped."""
    for chart in dashboard.charts:
        with dashboard.reading(chart.title):
            if chart.sql:
                run_chart(chart, database, options)
            return {
                (point.measure, point.period.name, *(text for _, text in point.labels)): float(point.figure.value)
                for point in points_of(chart, options)
            }
    return dashboard.skipped[0][1]


def drafted(folder, charts, database, options=OPTIONS, name="Trading"):
    """The result for a YAML list of charts, and all the evals that are then in the folder."""
    (source := folder / "charts.yml").write_text(yaml.safe_dump({"dashboard": name, "charts": charts}))
    [result] = draft([source], folder / "evals", options, database)
    return result, evals_in(folder / "evals")


def evals_in(folder):
    if not folder.exists():
        return []
    found = read_folder(folder)
    assert found.faults == []
    return [file.eval for file in found.files]
