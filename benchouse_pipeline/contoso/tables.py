"""From a plan to the eight frames, and from those to a DuckDB file."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import duckdb
import polars as pl

from benchouse_pipeline.contoso.calendar import draw_dates, draw_exchange_rates
from benchouse_pipeline.contoso.customers import draw_customers
from benchouse_pipeline.contoso.places import draw_stores
from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.contoso.products import draw_products
from benchouse_pipeline.contoso.schema import DUCKDB_TYPES, TABLES
from benchouse_pipeline.contoso.trade import TWIN_VOLUME, draw_order_rows, draw_orders
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.sources.fingerprint import Contents
from benchouse_pipeline.storage import READABLE_DUCKDB


def draw_tables(plan: Plan, *, is_twin: bool = False) -> dict[str, pl.DataFrame]:
    """By name, each in the order of its key. Money is in cents."""
    draws = plan.draws.child("twin trade" if is_twin else "trade")
    customers, products, stores = draw_customers(plan), draw_products(plan), draw_stores(plan)
    rates = draw_exchange_rates(plan)
    orders = draw_orders(plan, draws, TWIN_VOLUME if is_twin else 1, customers, stores)
    lines = draw_order_rows(plan, draws, orders, products)
    from_dollars = rates.filter(FromCurrency="USD").select(
        OrderDate="Date", CurrencyCode="ToCurrency", ExchangeRate="Exchange"
    )
    frames = {
        "customer": customers,
        "product": products,
        "store": stores,
        "date": draw_dates(plan),
        "currency_exchange": rates,
        "orders": orders,
        "order_rows": lines,
        "sales": lines.join(orders, on="OrderKey").join(from_dollars, on=["OrderDate", "CurrencyCode"]),
    }
    return {table.name: frames[table.name].select(*table.columns).sort(table.key) for table in TABLES}


def write_warehouse(path: Path, frame_of: Callable[[str], pl.DataFrame], progress: Progress = unwatched) -> None:
    with duckdb.connect(path, config=READABLE_DUCKDB) as database:
        for done, table in enumerate(TABLES, 1):
            database.execute(table.definition(DUCKDB_TYPES, '"{}"'.format))
            database.register("drawn", frame_of(table.name).to_arrow())
            columns = (f'"{name}"' + " * 0.01" * (kind == "money") for name, kind in table.columns.items())
            database.execute(f'insert into "{table.name}" select {", ".join(columns)} from drawn')
            progress(done, len(TABLES))


def read_contents(warehouse: Path) -> Contents:
    """Each row is hashed as text. Floats are written as decimals, which no release of DuckDB will spell otherwise."""
    rows, values, listing = {}, {}, ""
    with duckdb.connect(warehouse, read_only=True) as database:
        for table in TABLES:
            cells = (f'"{name}"' + "::decimal(18, 9)" * (kind == "float") for name, kind in table.columns.items())
            text = ", ".join(f"coalesce({cell}::varchar, '')" for cell in cells)
            counts = " + ".join(f'count("{name}")' for name in table.columns)
            digest = f"sum(('0x' || md5(concat_ws('|', {text}))[:16])::ubigint)"
            [(size, filled, total)] = database.execute(
                f'select count(*), {counts}, {digest} from "{table.name}"'
            ).fetchall()
            rows[f"main.{table.name}"], values[f"main.{table.name}"] = size, filled
            listing += f"{table.name} {size} {total}\n"
    return Contents(hashlib.sha256(listing.encode()).hexdigest(), rows, values)
