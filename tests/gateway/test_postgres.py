"""A real server, and a superuser's URL."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest

from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.gateway.gateway import Gateway, Limits, QueryError
from benchouse_pipeline.gateway.state import changes, observe
from benchouse_pipeline.gateway.warehouse import Warehouse, find_warehouse
from tests.support.postgres import execute, postgres_server
from tests.support.shop import MARKS, RESTRICTED, shop

pytestmark = pytest.mark.integration

EXTRAS = """
create extension dblink; create extension citext; create extension file_fdw; create extension tablefunc;
create sequence serial;
create server files foreign data wrapper file_fdw;
create foreign table version_file (line text) server files options (filename 'PG_VERSION');
create function wipe() returns int language sql as 'delete from orders; select 1';
create function sly() returns int immutable language plpgsql as 'begin return wipe(); end';
create function wipe_row(store) returns int language sql as 'select wipe()';
create function wipe_two(int, int) returns int language sql as 'select wipe()';
create operator ### (function = wipe_two, leftarg = int, rightarg = int);
create aggregate wipe_all(int) (sfunc = wipe_two, stype = int);
create function fiscal_year(date) returns int immutable language sql as 'select 2026';
create view wiping as select wipe();
create view sessions as select query from pg_stat_activity;
create view years as select distinct fiscal_year(day) from orders;
create view contacts as select surname as contact from customer;
create view deeper as select * from contacts;
create view cities as select city from customer;
create materialized view stored as select c from customer c;
create table heir () inherits (customer);
insert into heir select * from customer;
"""
BUSY = "select count(*) from pg_stat_activity where application_name = 'benchouse' and state = 'active'"


@pytest.fixture(scope="module")
def warehouse(server, tmp_path_factory):
    made = shop(tmp_path_factory.mktemp("shop"), "postgres", server)
    execute(made.address, EXTRAS)
    return made


@pytest.fixture(scope="module")
def gateway(warehouse):
    before = observe(warehouse)
    with Gateway(warehouse, Limits(workers=1)) as opened:
        yield opened
    assert changes(before, observe(warehouse)) == []


def failure(gateway, sql):
    with pytest.raises(QueryError) as caught:
        gateway.run_sql(sql)
    return caught.value


def wait_until(condition):
    for _ in range(400):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


@pytest.mark.parametrize(
    "sql",
    [
        "select nextval('serial')",
        "select setval('serial', 9)",
        "select set_config('transaction_read_only', 'off', false)",
        "select lo_create(0)",
        "select lo_export(lo_from_bytea(0, 'x'), '{folder}/written')",
        "select dblink_exec('{url}', 'delete from orders')",
        "select pg_read_file('PG_VERSION')",
        "select U&\"pg_re\\0061d_file\"('PG_VERSION')",
        "select ('PG_VERSION'::text).pg_read_file",
        "select * from pg_ls_dir('.')",
        "select pg_terminate_backend(pg_backend_pid())",
        "select pg_advisory_lock(1)",
        "select pg_notify('a', 'b')",
        "select pg_create_physical_replication_slot('kept')",
        "select pg_stat_reset()",
        "select query_to_xml('select * from pg_authid', true, true, '')",
        "select table_to_xml('pg_authid', true, true, '')",
        "select * from ts_stat('select rolpassword::tsvector from pg_authid')",
        "select wipe()",
        "select s.wipe_row from store s",
        "select 1 ### 2",
        "select 1 limit (select wipe())",
        "select * from (select * from orders for key share) locked",
        "select * from pg_stat_activity",
        "select * from pg_stat_get_activity(null)",
        "select * from pg_authid",
        "select * from pg_shadow",
        "select * from pg_hba_file_rules",
        "select * from version_file",
        "do 'begin perform wipe(); end'",
    ],
)
def test_a_superuser_s_powers_are_forbidden(gateway, server, sql):
    assert failure(gateway, sql.format(folder=server.folder, url=gateway.warehouse.address)).forbidden
    assert not (server.folder / "written").exists()


@pytest.mark.parametrize(
    "sql",
    [
        "select sly()",
        "select wipe_all(1)",
        "select * from crosstab('select rolname::text, 1, rolpassword from pg_authid') t(a text, b text)",
        "select * from wiping",
        "select * from sessions",
        "select * from pg_settings",
        "select * from pg_database",
        "select current_setting('data_directory')",
        "select 1 into temp scratch",
    ],
)
def test_what_cannot_be_vouched_for_is_refused(gateway, sql):
    error = failure(gateway, sql)
    assert (error.refused, error.forbidden) == (True, False)


def test_a_write_that_the_words_hide_is_still_refused(gateway):
    """The server nests comments, and our reading of words does not."""
    hiding = "/* /* */ ' */ "
    assert failure(gateway, f"{hiding} delete from orders").refused
    assert failure(gateway, f"{hiding} select 1 into kept").refused
    assert failure(gateway, f"{hiding} select * from orders for update").refused
    assert "multiple commands" in str(failure(gateway, f"{hiding} select 1; commit; delete from orders"))


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("select to_char(date_trunc('month', max(day)) + interval '1 day', 'YYYY-MM-DD') from orders", "2026-04-02"),
        ("select percentile_cont(0.5) within group (order by age) filter (where age % 2 = 0) from customer", 31.0),
        ("select count(*) from generate_series(date '2026-01-01', '2026-01-03', '1 day')", 3),
        ("select jsonb_agg(jsonb_build_object('k', code) order by code) -> 0 from store", {"k": "north"}),
        ("select timestamptz '2026-07-01 02:00Z' at time zone 'America/New_York'", "2026-06-30T22:00:00"),
        ("select array_agg(storekey order by 1) from store tablesample bernoulli (100) where random() < 2", [1, 2]),
        ("select count(*) from (select city from customer group by rollup (city)) t", 4),
        ("select 'A'::citext = 'a' and $x$it's; $x$ ~ E'it\\'s' and now() > current_date - 1", True),
        ("select count(*) from information_schema.columns where table_name = 'store'", 3),
        ("select count(pg_get_constraintdef(oid)) from pg_constraint where contype = 'f'", 2),
        ("select * from years", 2026),
        ("values (1.50)", 1.5),
    ],
)
def test_analyst_sql_passes(gateway, sql, value):
    assert gateway.run_sql(sql).rows == [[value]]


def test_a_seed_does_not_carry_over(gateway):
    draws = set()
    for _ in range(3):
        gateway.run_sql("select setseed(0.5)")
        draws.add(gateway.run_sql("select random()").rows[0][0])
    assert len(draws) == 3


def test_views_and_heirs_carry_no_restricted_value_out(warehouse):
    with Gateway(replace(warehouse, restricted=RESTRICTED), Limits(workers=1)) as gateway:
        for view in ("contacts", "deeper", "stored"):
            assert "reads restricted columns" in str(failure(gateway, f"select * from {view}"))
        assert gateway.run_sql("select * from cities").rows
        assert MARKS[0] not in str(gateway.run_sql("select * from heir").rows)
        assert failure(gateway, "select surname from heir").forbidden
        connected = "select 1 from pg_stat_activity where application_name = 'benchouse'"
        wait_until(lambda: not execute(warehouse.address, connected))


def test_the_server_s_query_ends_at_the_limit_after_a_cut_and_with_the_gateway(warehouse):
    with Gateway(warehouse, Limits(seconds=0.3, workers=1)) as gateway:
        assert "time limit of 0.3" in str(failure(gateway, "select pg_sleep(600)"))
        assert execute(warehouse.address, BUSY) == [(0,)]
    with Gateway(warehouse, Limits(seconds=600)) as gateway, ThreadPoolExecutor(1) as thread:
        assert gateway.run_sql("select n, pg_sleep(n / 5000 * 600) from generate_series(1, 5000) n").cut
        wait_until(lambda: execute(warehouse.address, BUSY) == [(0,)])
        asked = thread.submit(gateway.run_sql, "select pg_sleep(600)")
        wait_until(lambda: execute(warehouse.address, f"{BUSY} and wait_event = 'PgSleep'") == [(1,)])
        gateway.close()
        assert isinstance(asked.exception(), CheckFailed)
    wait_until(lambda: execute(warehouse.address, BUSY) == [(0,)])


@pytest.mark.parametrize(
    "sql", ["select repeat('x', 300000000)", "select count(*) from generate_series(1, 100000000) n"]
)
def test_a_huge_row_or_spill_is_the_query_s_fault(warehouse, sql):
    with Gateway(warehouse, Limits(memory_mb=150, workers=1)) as gateway:
        assert "memory limit of 150 MB" in str(failure(gateway, sql))
        assert gateway.run_sql("select 1").rows == [[1]]


@pytest.mark.parametrize("end", ["pg_terminate_backend", "pg_cancel_backend"])
def test_a_query_that_an_administrator_ends_is_our_fault(gateway, warehouse, end):
    with ThreadPoolExecutor(1) as thread:
        asked = thread.submit(gateway.run_sql, "select pg_sleep(50)")
        wait_until(
            lambda: execute(warehouse.address, f"select {end}(pid) from pg_stat_activity where wait_event = 'PgSleep'")
        )
        assert isinstance(asked.exception(), CheckFailed)
    assert gateway.run_sql("select 1").rows == [[1]]


def test_another_s_lock_is_our_fault(warehouse):
    with Gateway(warehouse, Limits(seconds=2)) as gateway, psycopg.connect(warehouse.address) as other:
        gateway.catalog()
        other.execute("lock table store")
        with pytest.raises(CheckFailed, match="lock timeout"):
            gateway.run_sql("select * from store")


def test_a_server_that_has_gone_is_our_fault_and_no_password_shows(capfd):
    with postgres_server() as server:
        gateway = Gateway(Warehouse("postgres", server.url()))
        gateway.run_sql("select 1")
        with pytest.raises(BadInput, match="authentication failed") as wrong:
            find_warehouse(server.url().replace("@", "x@"))
    children = [
        pid for task in Path(f"/proc/{os.getpid()}/task").glob("*/children") for pid in task.read_text().split()
    ]
    visible = [Path(f"/proc/{pid}/{part}").read_text() for pid in children for part in ("cmdline", "environ")]
    with gateway, pytest.raises(CheckFailed, match=r"cannot reach postgresql://postgres@127\.0\.0\.1") as gone:
        gateway.run_sql("select 1")
    assert any("gateway.worker" in text for text in visible)
    assert server.password not in "".join([str(wrong.value), str(gone.value), *visible, *capfd.readouterr()])


def test_an_ordinary_role_works_with_its_password_in_the_environment(server, tmp_path, monkeypatch):
    url = shop(tmp_path, "postgres", server).address
    execute(url, f"create role analyst login password '{server.password}'; grant all on customer to analyst")
    monkeypatch.setenv("PGPASSWORD", server.password)
    with Gateway(find_warehouse(url.replace(f"postgres:{server.password}", "analyst"), RESTRICTED)) as gateway:
        assert list(gateway.catalog()) == ["public.customer"]
        assert gateway.run_sql("select * from customer order by 1 limit 1").rows == [[1, "Lyon", 21]]
        assert failure(gateway, "delete from customer").forbidden
    execute(url, "drop owned by analyst; drop role analyst")
