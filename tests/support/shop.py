"""A small warehouse with keys, comments and restricted columns, on any engine."""

import duckdb

from benchouse_pipeline.gateway.loading import load
from benchouse_pipeline.gateway.warehouse import Warehouse

RESTRICTED = ("customer.Surname", "customer.Latitude")
# In every restricted value, and nowhere else.
MARKS = ("zq7", "73.1908")

SHOP = """
create table customer (
    CustomerKey integer primary key, Surname varchar not null, City varchar, Latitude double, Age integer
);
create table store (StoreKey integer primary key, Code varchar unique, Latitude double);
create table orders (
    OrderKey bigint, Line integer, CustomerKey integer references customer (CustomerKey),
    StoreKey integer references store (StoreKey), Day date, Price decimal(10, 2), primary key (OrderKey, Line)
);
comment on table orders is 'A row for each line.';
comment on column orders.Price is 'In US dollars, -- it''s net.';
insert into customer select n, '{initial}zq7' || (n * {step} % 23), ['Oslo', 'Lyon', 'Graz'][n % 3 + 1],
    {sign} * (73.1908 + n * {step} % 23 / 1e6), 20 + n from range(1, 21) t(n);
insert into store values (1, 'north', 10.5), (2, 'south', -3.25);
insert into orders select n // 2, n % 2, n % 20 + 1, n % 2 + 1, date '2026-01-01' + n::int, n + 0.25
    from range(100) t(n);
"""


def shop(folder, engine, server=None, restricted=(), other_secrets=False):
    """With `other_secrets`, the restricted values differ, in size and in order, and nothing else does."""
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "shop.duckdb"
    secrets = {"initial": "Aaa", "step": 7, "sign": -1} if other_secrets else {"initial": "W", "step": 1, "sign": 1}
    with duckdb.connect(source) as connection:
        connection.execute(SHOP.format(**secrets))
    if engine == "duckdb":
        return Warehouse(engine, str(source), restricted)
    address = server.new_database() if engine == "postgres" else str(folder / "shop.sqlite")
    return load(source, Warehouse(engine, address, restricted))
