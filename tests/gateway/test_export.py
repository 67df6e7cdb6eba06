"""Loading a warehouse elsewhere, and `season export`."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
import sqlglot
from sqlglot import exp
from typer.testing import CliRunner

from benchouse_pipeline.cli import season as season_commands
from benchouse_pipeline.cli.main import app
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.catalogs import read_tables
from benchouse_pipeline.gateway.connections import reading
from benchouse_pipeline.gateway.export import export_warehouse
from benchouse_pipeline.gateway.loading import load, sqlite_name
from benchouse_pipeline.gateway.tables import listed
from benchouse_pipeline.gateway.warehouse import Warehouse
from tests.support.command import Shell
from tests.support.postgres import execute
from tests.support.shop import MARKS, RESTRICTED, shop
from tests.support.toy_season import toy_season

TEXTS = ["", None, "\\N", "\\.", 'a,"b"\r\n\\', "Zoë 東京 %s"]
FROM_SQLITE = {"STRUCT": json.loads, "TIMESTAMP": datetime.fromisoformat, "DATE": date.fromisoformat}
KINDS = """
create schema odd; create table odd."order" (
    "from" varchar, price decimal(12, 2), third double, flag boolean, day date, moment timestamptz, bytes blob,
    nested struct(tags varchar[], n bigint), big bigint
);
comment on column odd."order".price is 'Ends in \\';
insert into odd."order" select unnest($texts), 5, 1 / 3, true, '2026-01-02', '2026-01-02 03:04:05.678+02',
    '\\x00\\xFF', {'tags': ['a"', null], 'n': null}, 9007199254740993;
"""


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    path = tmp_path_factory.mktemp("kinds") / "kinds.duckdb"
    with duckdb.connect(path) as database:
        database.execute(KINDS, {"texts": TEXTS})
    return path


def test_values_arrive_in_sqlite(kinds, tmp_path):
    with reading(load(kinds, Warehouse("sqlite", str(tmp_path / "kinds.db")))) as lite:
        rows = lite.execute("select * from odd_order").fetchall()
        assert lite.execute(
            "select price / 2, nested ->> '$.tags[0]' from odd_order where day > '2026'"
        ).fetchone() == (
            2.5,
            'a"',
        )
    nested = '{"tags":["a\\"",null],"n":null}'
    rest = (5.0, 1 / 3, 1, "2026-01-02", "2026-01-02 01:04:05.678", b"\0\xff", nested, 2**53 + 1)
    assert rows == [(text, *rest) for text in TEXTS]


@pytest.mark.integration
def test_values_arrive_in_postgres(kinds, server):
    url = load(kinds, Warehouse("postgres", server.new_database())).address
    moment, nested = datetime(2026, 1, 2, 1, 4, 5, 678000, UTC), {"tags": ['a"', None], "n": None}
    rest = (Decimal("5.00"), 1 / 3, True, date(2026, 1, 2), moment, b"\0\xff", nested, 2**53 + 1)
    assert execute(url, "select * from odd.order") == [(text, *rest) for text in TEXTS]


def test_keys_and_comments_arrive(engine, engine_server, tmp_path):
    with reading(shop(tmp_path, engine, engine_server)) as connection:
        customer, orders, _ = read_tables(engine, connection)
    assert (orders.comment, customer.columns[1].required) == ("A row for each line.", True)
    assert sorted(key.kind for key in orders.keys) == ["foreign key", "foreign key", "primary key"]


def test_a_sqlite_file_is_replaced_only_when_asked_and_only_by_a_whole_one(kinds, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    mine = tmp_path / "mine.db"
    mine.write_text("mine")
    with pytest.raises(BadInput, match="exists already"):
        load(kinds, Warehouse("sqlite", str(mine)))
    with pytest.raises(KeyboardInterrupt):
        load(kinds, Warehouse("sqlite", str(mine)), replace=True, progress=interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    load(kinds, Warehouse("sqlite", str(mine)), replace=True)
    assert mine.read_bytes().startswith(b"SQLite")


@pytest.mark.integration
def test_postgres_tables_are_replaced_only_when_asked_and_all_together(server, tmp_path):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    shop(tmp_path, "duckdb")
    source, target = tmp_path / "shop.duckdb", Warehouse("postgres", server.new_database())
    execute(target.address, "create table store as select 'mine' as n; create table other as select 1")
    with pytest.raises(BadInput, match=r"has public\.store already") as caught:
        load(source, target)
    assert server.password not in str(caught.value)
    with pytest.raises(KeyboardInterrupt):
        load(source, target, replace=True, progress=interrupt)
    execute(target.address, "create view their_view as select * from store")
    with pytest.raises(BadInput, match="depend on"):
        load(source, target, replace=True)
    assert execute(target.address, "select n, to_regclass('customer') from store") == [("mine", None)]
    execute(target.address, "drop view their_view")
    load(source, target, replace=True)
    assert execute(target.address, "select count(*) from store, other") == [(2,)]


def snowflake_statements(folder):
    """By kind. A statement that sqlglot cannot read would be a Command."""
    statements = sqlglot.parse((folder / "create.sql").read_text() + (folder / "load.sql").read_text(), "snowflake")
    assert {type(statement) for statement in statements} <= {exp.Create, exp.Alter, exp.Put, exp.Copy}
    return {kind: [s for s in statements if isinstance(s, kind)] for kind in (exp.Create, exp.Put, exp.Copy)}


def test_snowflake_s_scripts_load_each_file_into_a_table_of_its_columns(kinds, tmp_path):
    folder = tmp_path / "it's out"
    export_warehouse(kinds, folder, "snowflake", season="s", handbook="")
    statements = snowflake_statements(folder)
    [table] = [create.this for create in statements[exp.Create] if create.kind == "TABLE"]
    [put], [copy] = statements[exp.Put], statements[exp.Copy]
    assert table.this.sql() == copy.this.sql() == 'ODD."ORDER"'
    assert [column.this.sql() for column in table.expressions[:2]] == ['"FROM"', "PRICE"]
    assert "COMMENT 'Ends in \\\\'" in table.sql("snowflake")
    assert "NESTED VARIANT" in table.sql("snowflake")
    with duckdb.connect(kinds, read_only=True) as database:
        written = database.read_parquet(put.this.name.removeprefix("file://"))
        assert [name.upper() for name in written.columns] == [column.name for column in table.expressions]
        assert written.fetchall() == database.sql('from odd."order"').fetchall()


@pytest.fixture
def command(tmp_path, monkeypatch):
    """`season export`, on a season whose warehouse is the shop."""
    toy = toy_season(tmp_path / "toy")
    shop(tmp_path, "duckdb")
    bank = toy.bank.model_copy(update={"restricted": RESTRICTED, "handbook": "Queries are DuckDB SQL."})
    proved = replace(toy, warehouse=tmp_path / "shop.duckdb", bank=bank)
    monkeypatch.setattr(season_commands, "built_season", lambda _: SimpleNamespace(proved=lambda: proved))
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, f"season export toy {line}", catch_exceptions=False).stdout


def test_an_export_leaves_restricted_columns_out_unless_asked(command, tmp_path):
    assert "Left out as restricted: customer.Surname" in command("--out out --to SQLite")
    out = tmp_path / "out"
    assert {path.name for path in out.iterdir()} == {"export.json", "handbook.md", "warehouse.sqlite"}
    assert (out / "handbook.md").read_text() == "Queries are SQLite SQL."
    assert MARKS[0].encode() not in (out / "warehouse.sqlite").read_bytes()
    written = json.loads(command("--out out --replace --json"))
    assert written["rows"] == {"main.customer": 20, "main.orders": 100, "main.store": 2}
    assert duckdb.read_parquet(str(out / "data/main/customer.parquet")).columns == ["CustomerKey", "City", "Age"]
    assert len(snowflake_statements(out)[exp.Copy]) == 3
    assert "now unguarded: customer.Surname" in command("--out out --replace --to sqlite --include-restricted")
    assert MARKS[0].encode() in (out / "warehouse.sqlite").read_bytes()


def test_a_wrong_export_is_bad_input_and_loses_nothing(command, tmp_path):
    command("--out done --to sqlite")
    command("--out edited --to sqlite")
    (tmp_path / "edited" / "notes.txt").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    for line, cause in {
        "--out done": "use --replace",
        "--out edited --replace": "other files",
        "--out toy --replace": "other files",
        "--out shop.duckdb": "is a file",
        "--out . --replace": "current folder",
        "--out new --to sqlight": "did you mean 'sqlite'",
        "--out new --to postgres": "--url",
        "--out new --to postgres://me:s3cret@db/shop": "goes in --url",
        "--out new --to sqlite --url postgres://me:s3cret@db/shop": "only --to postgres",
        "--out new --url mysql://me:s3cret@db/shop": "only kind of URL",
    }.items():
        with pytest.raises(BadInput, match=cause) as caught:
            command(line)
        assert "s3cret" not in str(caught.value)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.integration
def test_a_sealed_season_s_export_holds_nothing_private(server, tmp_path):
    shell, url = Shell(tmp_path), server.new_database()
    shell("season new secret --sealed --suite contoso --scale 0.2 --questions 12")
    said = shell(f"season export secret --out server --url {url}")
    shell("season export secret --out lite --to sqlite")
    [seed] = {seed for path in (shell.home / "sealed").iterdir() for seed in re.findall(r"\d{12,}", path.read_text())}
    questions = shell.json("season questions secret")
    private = [seed, *(question["text"] for question in questions)]
    exported = b"".join(path.read_bytes() for name in ("server", "lite") for path in (tmp_path / name).iterdir())
    assert [text for text in private if text.encode() in exported] == []
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert server.password.encode() not in stored + (said.stdout + said.stderr).encode()
    rows = json.loads((tmp_path / "server/export.json").read_text())["rows"]
    assert execute(url, "select count(*) from sales") == [(rows["main.sales"],)] != [(0,)]
    assert execute(url, "select 1 from information_schema.columns where column_name = 'surname'") == []


@pytest.mark.integration
def test_the_practice_warehouse_arrives_equal_everywhere(server, tmp_path, dbt_home):
    shell, url = Shell(tmp_path).sharing_dbt_cache(dbt_home), server.new_database()
    source = Warehouse("duckdb", shell.json("season show practice")["warehouse"])
    for name, target in {"parquet": "snowflake", "lite": "sqlite", "server": Warehouse("postgres", url)}.items():
        export_warehouse(Path(source.address), tmp_path / name, target, season="practice", handbook="")
    with (
        reading(source) as duck,
        reading(Warehouse("postgres", url)) as postgres,
        closing(sqlite3.connect(tmp_path / "lite/warehouse.sqlite")) as lite,
        duckdb.connect() as files,
    ):
        tables = read_tables("duckdb", duck)
        assert len(snowflake_statements(tmp_path / "parquet")[exp.Copy]) == len(tables) > 60
        postgres.execute("set synchronize_seqscans = off; set max_parallel_workers_per_gather = 0")
        for table in tables:
            file = f"'{tmp_path}/parquet/data/{table.schema}/{table.name}.parquet'"
            whole = "select count(*), sum(hash(t)) from {} t"
            assert files.execute(whole.format(file)).fetchall() == duck.execute(whole.format(table.sql_name)).fetchall()
            # Nested values are slow to bring into Python, so only the first rows are compared with them.
            flat = [column for column in table.columns if not column.type.startswith("STRUCT")]
            for columns, limit in ((flat, ""), (table.columns, "limit 2000")):
                select = f"select {listed(column.name for column in columns)} from"
                original = duck.execute(f"{select} {table.sql_name} {limit}").fetchall()
                assert postgres.execute(f"{select} {table.sql_name} {limit}").fetchall() == original, table.name
                arrived = lite.execute(f"{select} {sqlite_name(table)} {limit}").fetchall()
                for n, column in enumerate(columns):
                    read = FROM_SQLITE.get(column.type.partition("(")[0])
                    values = [read(row[n]) if read and row[n] is not None else row[n] for row in arrived]
                    assert values == [row[n] for row in original], (table.name, column.name)
