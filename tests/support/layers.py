"""A toy reference layer that scores in milliseconds, and ways to change any manifest."""

import re
from dataclasses import replace

import duckdb

from benchouse_pipeline.bank.project import Model
from benchouse_pipeline.layers.manifest import NAME, Manifest, Table
from benchouse_pipeline.layers.reference import Reference

_ORDERS = """
select id as order_id, (created_at - case when true /* rule utc_timestamps */ then interval 8 hour else interval 0 hour end)::date as ordered_on,
    country, status = 'cancelled' as is_cancelled, (amount * 100)::bigint as net_cents
from "shopify"."order" where not (true /* rule test_orders */ and test) and not (true /* rule staff_orders */ and tag = 'staff')
"""  # noqa: E501
_LINES = """
select id as line_id, order_id, ordered_on, title as product, quantity
from "shopify"."order_line" join "fct_orders" using (order_id)
"""
_SALE = {"is_cancelled": False}
TOY = Manifest(
    rules={"staff_orders": "Staff.", "test_orders": "Tests.", "utc_timestamps": "UTC."},
    models=[Model("fct_orders", "semantic", _ORDERS, ()), Model("fct_lines", "semantic", _LINES, ("fct_orders",))],
    tables={
        "orders": Table(
            model="fct_orders",
            means="Orders.",
            key="order_id",
            recorded_in=["shopify.order"],
            dimensions={
                "ordered_on": {"type": "date", "means": "When."},
                "country": {"means": "Where."},
                "is_cancelled": {"type": "boolean", "means": "Cancelled."},
            },
            metrics={
                "order_count": {"agg": "count", "where": _SALE, "means": "Orders."},
                "cancelled_orders": {"agg": "count", "where": {"is_cancelled": True}, "means": "Cancelled."},
                "net_sales": {"agg": "sum", "of": "net_cents", "where": _SALE, "unit": "usd", "means": "Sales."},
                "order_value": {"formula": "net_sales / order_count", "unit": "usd", "means": "Per order."},
            },
        ),
        "lines": Table(
            model="fct_lines",
            means="Lines.",
            key="line_id",
            recorded_in=["shopify.order_line"],
            joins={"orders": "order_id"},
            dimensions={
                "ordered_on": {"type": "date", "means": "When.", "is_atom": False},
                "product": {"means": "What."},
            },
            metrics={
                "units_sold": {"agg": "sum", "of": "quantity", "means": "Units."},
                "unit_price": {"formula": "net_sales / units_sold", "unit": "usd", "means": "Per unit."},
            },
        ),
    },
)


def toy_warehouse(path, orders):
    """Order n is worth n.25 dollars and has two lines. Every 7th is cancelled, 10th a test, 13th staff's."""
    with duckdb.connect(path) as database:
        database.execute(f"""
            create schema shopify;
            create table shopify."order" as
            select 5000 + n as id, timestamp '2026-01-01' + interval (5 * n) hour as created_at,
                ['Canada', 'United States', 'Japan'][n % 3 + 1] as country,
                if(n % 7 = 0, 'cancelled', 'paid') as status,
                n % 10 = 0 as test, if(n % 13 = 0, 'staff', '') as tag, (n + 0.25)::double as amount,
                if(n % 4 = 0, null, 'note ' || n % 2) as note, {{'kind': ['phone', 'pc'][n % 2 + 1]}} as device
            from range(1, {orders} + 1) as numbers(n);
            create table shopify.order_line as
            select 9000 + n as id, 5001 + n // 2 as order_id, 70 + n % 5 as product_id, 'Tent ' || n % 5 as title,
                n % 4 + 1 as quantity
            from range(2 * {orders}) as numbers(n);
            create table shopify.product as select 70 + n as id, 'Tent ' || n as title from range(5) as numbers(n);
        """)
    return path


def toy_reference(folder):
    return Reference(TOY, toy_warehouse(folder / "main.duckdb", 60), toy_warehouse(folder / "twin.duckdb", 85))


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def edited(manifest, edit):
    """`edit` changes the manifest's tables in place, as plain mappings."""
    content = manifest.model_dump()
    edit(content["tables"])
    return Manifest.model_validate(content)


def with_sql(manifest, old, new):
    assert any(old in model.sql for model in manifest.models), old
    models = [replace(model, sql=model.sql.replace(old, new)) for model in manifest.models]
    return Manifest(tables=manifest.tables, rules=manifest.rules, models=models)


def renamed(manifest):
    """Every model, table, column and metric under a name that says nothing, and the tables in reverse order."""
    names = {}

    def new(name):
        return names.setdefault(name, f"zz{len(names)}") if name else name

    models, tables = [], {}
    for model in manifest.models:
        sql = model.sql
        for parent in model.parents:
            sql = re.sub(rf'(?<!\.)"{parent}"', f'"{new("model " + parent)}"', sql)
        models.append(
            Model(new("model " + model.name), model.layer, sql, tuple(new("model " + p) for p in model.parents))
        )
    for name, table in reversed(manifest.tables.items()):
        metrics = {
            new(metric): each.model_dump()
            | {"of": new(each.of), "dated_by": new(each.dated_by), "means": "Something."}
            | {"where": {new(column): value for column, value in each.where.items()}}
            | {"formula": each.formula and NAME.sub(lambda found: new(found[0]), each.formula)}
            for metric, each in table.metrics.items()
        }
        used = {*table.id_columns, table.anchor, *table.dimensions, *(each.of for each in table.metrics.values())}
        columns = ", ".join(f"{column} as {new(column)}" for column in sorted(used - {None}))
        inner = new("model " + table.model)
        models.append(Model(new("view " + name), "semantic", f'select {columns} from "{inner}"', (inner,)))
        tables[new("table " + name)] = table.model_dump() | {
            "model": new("view " + name),
            "key": new(table.key),
            "joins": {new("table " + other): new(column) for other, column in table.joins.items()},
            "dimensions": {new(column): each for column, each in table.dimensions.items()},
            "metrics": metrics,
        }
    return Manifest(tables=tables, rules={}, models=models)
