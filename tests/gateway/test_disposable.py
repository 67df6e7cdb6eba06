import os
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from benchouse_pipeline.gateway.connections import connect
from benchouse_pipeline.gateway.disposable import DESTROYED, disposable_copy
from benchouse_pipeline.gateway.state import changes, observe
from benchouse_pipeline.gateway.warehouse import url_parts
from tests.support.postgres import execute
from tests.support.shop import shop


@pytest.fixture(scope="module")
def original(engine, engine_server, tmp_path_factory):
    return shop(tmp_path_factory.mktemp("shop"), engine, engine_server)


def write(warehouse, *statements):
    with closing(connect(warehouse, writable=True)) as connection:
        for statement in statements:
            connection.execute(statement)


def without_schema(found):
    return [change.replace("main.", "").replace("public.", "") for change in found]


def test_changes_to_a_copy_are_told_in_words_and_the_original_keeps_its_own(original):
    before = observe(original)
    with disposable_copy(original) as copy:
        assert copy.changes() == []
        write(copy.warehouse, "update orders set price = price + 1", "update orders set price = price - 1")
        assert copy.changes() == []
        write(
            copy.warehouse,
            "update customer set age = 41 - age + 20",
            "insert into store values (3, 'east', 0)",
            "delete from orders where orderkey < 6",
            "alter table orders add column note text",
            "create view recent as select 1 as one",
        )
        assert without_schema(copy.changes()) == [
            "table orders was redefined",
            "view recent was added",
            "table customer has changed rows",
            "table orders lost 12 rows",
            "table store gained 1 row",
        ]
        write(copy.warehouse, "drop table orders")
        assert "table orders was removed" in without_schema(copy.changes())
    assert changes(before, observe(original)) == []


def test_nothing_is_read_again_until_something_is_written(original):
    with disposable_copy(original) as copy:
        before = observe(copy.warehouse)
        assert observe(copy.warehouse, since=before) is before
        write(copy.warehouse, "update orders set price = 0 where orderkey = 1")
        assert without_schema(changes(before, observe(copy.warehouse, before))) == ["table orders has changed rows"]


@pytest.mark.parametrize("file_engine", ["duckdb", "sqlite"])
def test_a_file_that_is_spoilt_or_swapped_is_a_change_and_the_copy_is_removed(file_engine, tmp_path):
    original = shop(tmp_path, file_engine)
    with disposable_copy(original) as copy:
        path = Path(copy.warehouse.address)
        before = path.stat()
        path.write_bytes(b"x" * before.st_size)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert copy.changes() == [DESTROYED]
        path.unlink()
        assert copy.changes() == [DESTROYED]
        path.symlink_to(original.address)
        assert copy.changes() == [DESTROYED]
    assert not path.parent.exists()


def test_what_a_sqlite_client_does_by_habit_is_no_change(tmp_path):
    with disposable_copy(shop(tmp_path, "sqlite")) as copy:
        write(copy.warehouse, "pragma journal_mode = wal", "analyze")
        assert copy.changes() == []


@pytest.mark.integration
def test_a_postgres_copy_has_a_role_of_its_own_and_leaves_nothing(server, tmp_path):
    original = shop(tmp_path, "postgres", server)
    with disposable_copy(original) as copy:
        assert server.password not in copy.warehouse.address
        with (
            psycopg.connect(copy.warehouse.address, dbname=url_parts(original.address)["dbname"]) as connection,
            pytest.raises(psycopg.errors.InsufficientPrivilege),
        ):
            connection.execute("delete from orders")
        write(copy.warehouse, "grant select on customer to public", "alter role current_user password 'another'")
        assert copy.changes() == ["access to public.customer was added"]
    left = "select datname from pg_database union all select rolname from pg_roles"
    assert not [name for (name,) in execute(server.url(), left) if name.startswith("benchouse_copy")]
