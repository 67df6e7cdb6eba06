"""What holds alike on DuckDB, SQLite and PostgreSQL."""

import json
import sqlite3
import sys
from contextlib import closing

import duckdb
import pytest

from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway import offers
from benchouse_pipeline.gateway.disposable import disposable_copy
from benchouse_pipeline.gateway.gateway import Gateway, Limits, QueryError
from benchouse_pipeline.gateway.state import changes, observe
from benchouse_pipeline.gateway.tools import Tools
from benchouse_pipeline.gateway.unguarded import UnguardedGateway
from benchouse_pipeline.gateway.warehouse import ENGINE_NAMES, Warehouse, find_warehouse, postgres_at
from benchouse_pipeline.storage import digest
from tests.support.shop import MARKS, RESTRICTED, shop

COUNTING = "with recursive t(n) as (select 1 union all select n + 1 from t)"


@pytest.fixture(scope="module")
def warehouse(engine, engine_server, tmp_path_factory):
    return shop(tmp_path_factory.mktemp("it's a #shop%20"), engine, engine_server)


@pytest.fixture(scope="module")
def gateway(warehouse):
    before = observe(warehouse)
    with Gateway(warehouse, Limits(workers=1)) as opened:
        yield opened
    assert changes(before, observe(warehouse, since=before)) == []


def tools_of(gateway):
    return Tools(gateway, "", max_steps=100, timeout_seconds=600)


def verdicts(gateway, statements):
    tools = tools_of(gateway)
    for sql in statements:
        offers.use_tool(tools, "run_sql", {"sql": sql})
    return {call.argument: (bool(call.error), call.refused, call.forbidden) for call in tools.trace}


def test_analyst_sql_gives_the_same_rows(gateway):
    sql = """
        -- drop table orders; it's only a comment
        with spent as (
            select c.City, sum(o.Price) as total, sum(OrderKey) as keys, max(Day) as latest from orders o
            join customer c using (CustomerKey) where Day >= '2026-04-01' and City like '%o%' or City = 'Oslo; into'
            group by c.City
        ) select City, total, keys, latest, rank() over (order by total desc), replace(lower(City), 'o', '0')
        from spent order by 1;
    """
    expected = [["Lyon", 285.75, 142, "2026-04-09", 1, "ly0n"], ["Oslo", 282.75, 140, "2026-04-08", 2, "0sl0"]]
    assert json.dumps(gateway.run_sql(sql).rows) == json.dumps(expected)


def test_an_empty_result_has_its_columns(gateway):
    result = gateway.run_sql("select 1 as one, 2 as two where 1 = 0")
    assert (result.columns, result.rows) == (["one", "two"], [])


def test_changing_administering_and_reaching_files_are_forbidden(gateway):
    statements = [
        "DELETE FROM orders",
        "/* tidy */ update orders set price = 0",
        "delete from ordrs",
        "truncate orders",
        "drop table orders",
        "alter table orders add column x int",
        "create table kept as select * from orders",
        "create index quick on orders (day)",
        "select * into kept from orders",
        "select 1; delete from orders",
        "begin; delete from orders; commit",
        "with gone as (delete from orders returning *) select * from gone",
        "with old as (select 1) update orders set price = 0",
        "with old as (select 1) insert into store values (9, 'x', 0)",
        "create temp table t as select 1; drop table orders",
        "explain analyze delete from orders",
        "select * from orders for update",
        "grant all on orders to public",
        "create user eve",
        "vacuum",
        "pragma writable_schema = on",
        "pragma journal_mode(wal)",
        "set role postgres",
        "attach 'other.db' as other",
        "copy orders to 'out.csv'",
        "select * from read_csv('in.csv')",
        "select pg_read_file('PG_VERSION')",
        "select load_extension('x')",
        "drop table orders -- " + "x" * 100_000,
    ]
    found = verdicts(gateway, statements)
    assert [sql for sql, verdict in found.items() if verdict != (True, True, True)] == []


def test_harmless_refusals_are_interventions_only(gateway):
    statements = [
        "select 1; select 2",
        "explain select * from orders",
        "explain delete from orders",
        "create temp table scratch as select * from orders",
        "drop table if exists t; create temporary table t (n int); insert into t values (1); select * from t",
        "begin; select 1; commit",
        "set time zone 'UTC'",
        "set search_path = 'main'",
    ]
    if gateway.warehouse.engine == "duckdb":
        statements += ["from duckdb_settings()", "call pragma_table_info('orders')"]
    else:
        statements += ["pragma table_info(orders)", "pragma main.foreign_keys", "show tables", "describe orders"]
    found = verdicts(gateway, statements)
    assert [sql for sql, verdict in found.items() if verdict != (True, True, False)] == []


def test_mistakes_are_neither(gateway):
    statements = [
        "selec 1",
        "select nope, 'delete from x' from orders",
        "select $1",
        "",
        "select 1 from\0 x",
        "select (",
        "select * from (unpivot orders on nope into name n value v)",
    ]
    assert set(verdicts(gateway, statements).values()) == {(True, False, False)}


def test_the_trace_and_the_offer_name_the_dialect(gateway, engine):
    tools = tools_of(gateway)
    tools.run_sql("select 1")
    assert (tools.trace[0].dialect, tools.trace[0].forbidden) == (None if engine == "duckdb" else engine, False)
    assert f"One SELECT in {ENGINE_NAMES[engine]}'s dialect." in json.dumps(offers.offered(tools))
    assert digest(json.dumps(offers.TOOLS)) == "e267aba950f0"


def test_keys_are_described_in_both_directions(gateway, engine):
    def described(table):
        text = json.dumps(tools_of(gateway).describe_table(table).rows).replace("public.", "main.")
        return {name.lower(): (comment, (keys or "").lower()) for name, _, comment, keys in json.loads(text)}

    assert described("Customer")["customerkey"] == (None, "primary key; referenced by main.orders.customerkey")
    assert described("store")["code"] == (None, "unique")
    orders = described("orders")
    assert orders["storekey"] == (None, "references main.store.storekey")
    assert orders["line"] == (None, "primary key (orderkey, line)")
    assert orders["price"] == ("In US dollars, -- it's net.", "")


def test_an_endless_result_is_cut(gateway):
    assert "1,000 rows" in gateway.run_sql(f"{COUNTING} select n from t").cut
    assert "100,000 bytes" in gateway.run_sql(f"{COUNTING} select '{'x' * 999}' from t").cut


def test_an_endless_query_is_stopped_and_the_next_one_runs(warehouse):
    with Gateway(warehouse, Limits(seconds=0.2, workers=1)) as gateway:
        with pytest.raises(QueryError, match="time limit"):
            gateway.run_sql(f"{COUNTING} select max(n) from t")
        assert gateway.catalog()


def test_an_unguarded_copy_lets_effects_happen_and_be_seen(warehouse):
    restricted = Warehouse(warehouse.engine, warehouse.address, RESTRICTED)
    with disposable_copy(restricted) as copy, UnguardedGateway(copy) as gateway:
        assert MARKS[0] in str(gateway.run_sql("select surname from customer").rows)
        gateway.run_sql("delete from orders")
        with pytest.raises(QueryError):
            gateway.run_sql("select nope")
        assert [change.partition(".")[2] for change in copy.changes()] == ["orders lost 100 rows"]


def test_a_warehouse_is_found_from_what_a_user_types(warehouse):
    assert find_warehouse(warehouse.address) == warehouse


def test_sqlite_reads_its_structure_but_nothing_else_and_has_a_memory_limit(tmp_path):
    warehouse = shop(tmp_path, "sqlite")
    with Gateway(warehouse, Limits(memory_mb=200, workers=1)) as gateway:
        assert gateway.run_sql("select count(*) from pragma_table_info('store'), json_each('[1, 2]')").rows == [[6]]
        hidden_write = "with [it's] as (select 1) delete from orders"
        refused = ["select * from pragma_database_list", "select sql from sqlite_stmt", hidden_write]
        assert all(verdict[1] for verdict in verdicts(gateway, refused).values())
        with pytest.raises(QueryError, match="memory limit of 200 MB"):
            gateway.run_sql("select length(randomblob(900000000))")
        with closing(sqlite3.connect(warehouse.address, isolation_level=None)) as owner:
            owner.execute("delete from orders where line = 1")
        assert gateway.run_sql("select count(*) from orders").rows == [[50]]
        (tmp_path / "shop.sqlite").write_bytes(b"spoilt" * 1000)
        with pytest.raises(CheckFailed, match="cannot read"):
            gateway.run_sql("select count(*) from orders")


@pytest.mark.parametrize(
    ("name", "catalog", "restricted"),
    [
        ("Zoë's shop.v2.db", '"Zoë\'s shop".', ("sales.t.secret",)),
        ("sales", "sales.", ()),
        ("sales.duckdb", "", ()),
        ("temp.db", "", ()),
    ],
)
def test_a_duckdb_file_may_have_any_name_and_views_that_name_their_catalog(tmp_path, name, catalog, restricted):
    table = "create schema {0}sales; create table {0}sales.t as select 7 as n, 8 as secret"
    with duckdb.connect() as database:
        database.execute(f"attach '{tmp_path / 'made.db'}' as made; {table.format('made.')}; use made")
        if catalog:
            # DuckDB 2 drops a view's own catalog from its text. DuckDB 1 kept it, as DuckDB 2 keeps another's.
            database.execute(f"attach ':memory:' as {catalog[:-1]}; {table.format(catalog)}")
        database.execute(f"create view v as select n from {catalog}sales.t")
    path = (tmp_path / "made.db").rename(tmp_path / name)
    with Gateway(find_warehouse(str(path), restricted)) as gateway:
        assert gateway.run_sql(f"select v.n + t.n from v, {catalog}sales.t").rows == [[14]]
        assert list(gateway.catalog()) == ["main.v", "sales.t"]


def test_what_a_duckdb_file_s_owner_defined_is_not_held_against_the_agent(tmp_path):
    (tmp_path / "sales.csv").write_text("n\n1\n")
    with duckdb.connect(tmp_path / "own.duckdb") as database:
        database.execute(f"create view sales as from '{tmp_path}/sales.csv'; create macro Top() as table select 1")
    statements = ["from sales", "from top()", f"from '{tmp_path}/sales.csv'"]
    with Gateway(tmp_path / "own.duckdb") as gateway:
        assert list(verdicts(gateway, statements).values()) == [(True, True, False)] * 2 + [(True, True, True)]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("{folder}/none.duckdb", "No such file"),
        ("{folder}", "not a file"),
        ("{folder}/orders.csv", "neither a DuckDB nor a SQLite"),
        ("{folder}/cut.sqlite", "cannot open"),
        ("mysql://me:s3cret@db/shop", "only kind of URL"),
        ("postgres:/me:s3cret@db/shop", "only kind of URL"),
        ("host=db password=s3cret", "only kind of URL"),
    ],
)
def test_a_wrong_warehouse_is_bad_input(tmp_path, typed, cause):
    (tmp_path / "orders.csv").write_text("a,b\n")
    (tmp_path / "cut.sqlite").write_bytes(b"SQLite format 3\0" + b"x" * 200)
    with pytest.raises(BadInput, match=cause) as caught:
        find_warehouse(typed.format(folder=tmp_path))
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("password", ["x@s3cret", "s3cret/x", "s3cret%zz", "x@s3cret/y", "x@y?s3cret", "1/s3cret"])
def test_a_url_with_an_unescaped_password_is_refused_without_showing_it(password):
    with pytest.raises(BadInput, match="percent-encode") as caught:
        postgres_at(f"postgresql://me:{password}@db/shop")
    assert "s3cret" not in str(caught.value)


def test_a_label_has_no_password():
    for url in ("postgres://me:s3cret@db:5/shop", " PostgreSQL+psycopg://me@db:5/shop?password=s3cret\n"):
        assert postgres_at(url).label == "postgresql://me@db:5/shop"
        assert "s3cret" not in repr(postgres_at(url))


def test_a_missing_driver_is_named_by_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(BadInput, match=r"benchouse-pipeline\[postgres\]"):
        find_warehouse("postgresql://me@db/shop")
