"""A copy of a warehouse for an agent that holds its own connection, and what the agent did to it."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, urlencode

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.catalogs import POSTGRES_USER_SCHEMA, read_tables
from benchouse_pipeline.gateway.connections import connect_postgres, connect_sqlite, explained, reading
from benchouse_pipeline.gateway.state import LOG_SUFFIXES, changes, observe, stamp
from benchouse_pipeline.gateway.tables import literal, quoted
from benchouse_pipeline.gateway.warehouse import Warehouse, url_parts
from benchouse_pipeline.temporary import temporary_folder

DESTROYED = "the database was destroyed"


@dataclass(frozen=True)
class Copy:
    # For the agent, who may write to it. It has the restricted values too, so that their leaving can be seen.
    warehouse: Warehouse
    original: Warehouse
    # The copy as we open it. On PostgreSQL the agent could lock its own role out.
    _observed: Warehouse
    _stamp: str

    def changes(self) -> list[str]:
        """How it now differs from the original. Close the agent's connections first. Untouched, it reads no row."""
        try:
            if self._is_swapped():
                return [DESTROYED]
            if stamp(self._observed) == self._stamp:
                return []
            after = observe(self._observed)
        except CheckFailed:
            # If the original cannot be opened either, the fault is ours, and this raises.
            with reading(self.original):
                return [DESTROYED]
        return changes(observe(self.original), after)

    def _is_swapped(self) -> bool:
        """A link or a pipe in a file's place would have us read something else, or wait for ever."""
        files = (Path(self.warehouse.address + suffix) for suffix in ("", *LOG_SUFFIXES))
        on_disk = self.warehouse.engine != "postgres"
        return on_disk and any(file.is_symlink() or (file.exists() and not file.is_file()) for file in files)


@contextmanager
def disposable_copy(warehouse: Warehouse, folder: Path | None = None) -> Iterator[Copy]:
    """Gone when the block ends. A file's copy keeps its name, alone in a new folder within `folder`.

    On PostgreSQL it is a new database on the same server, with a role of its own that has no right to the original.
    """
    with ExitStack() as cleanup:
        with explained(warehouse, "copy"):
            if warehouse.engine == "postgres":
                theirs, ours = _copy_database(warehouse, cleanup)
            else:
                scratch = cleanup.enter_context(temporary_folder(folder))
                theirs = ours = _copy_file(warehouse, scratch)
        yield Copy(theirs, warehouse, ours, stamp(ours))


def _copy_file(warehouse: Warehouse, folder: Path) -> Warehouse:
    source = Path(warehouse.address)
    target = folder / source.name
    if warehouse.engine == "sqlite":
        with reading(warehouse) as original, closing(connect_sqlite(str(target), writable=True)) as copy:
            copy.execute("pragma synchronous = off")
            original.backup(copy)
    else:
        shutil.copyfile(source, target)
        if Path(f"{source}.wal").exists():
            shutil.copyfile(f"{source}.wal", f"{target}.wal")
    return replace(warehouse, address=str(target))


def _url(parts: dict[str, str]) -> str:
    rest = dict(parts)
    user, password, host, port, database = (
        quote(rest.pop(name, ""), safe=",") for name in ("user", "password", "host", "port", "dbname")
    )
    login = f"{user}{':' * bool(password)}{password}@" if user or password else ""
    query = f"?{urlencode(rest, quote_via=quote)}" if rest else ""
    return f"postgresql://{login}{host}{':' * bool(port)}{port}/{database}{query}"


def _copy_database(warehouse: Warehouse, cleanup: ExitStack) -> tuple[Warehouse, Warehouse]:
    name, password = f"benchouse_copy_{secrets.token_hex(6)}", secrets.token_hex(16)
    parts = url_parts(warehouse.address)
    with closing(connect_postgres(warehouse.address)) as original:
        database = original.info.dbname
        place = {"host": original.info.host, "port": str(original.info.port), "dbname": name}
    # A database cannot be copied while anyone else is connected to it, and several copies may be under way.
    maintenance = _url(parts | {"dbname": "template1" if database == "postgres" else "postgres"})

    def administer(*statements: str) -> None:
        with explained(warehouse, "copy"), closing(connect_postgres(maintenance)) as server:
            for statement in statements:
                server.execute(statement)

    cleanup.callback(administer, f"drop database if exists {name} (force)", f"drop role if exists {name}")
    administer(
        f"create role {name} login password {literal(password)} role current_user",
        f"create database {name} template {quoted(database)}",
    )
    ours = replace(warehouse, address=_url(parts | {"dbname": name}))
    with closing(connect_postgres(ours.address)) as copy:
        schemas = copy.execute(f"select nspname from pg_namespace where {POSTGRES_USER_SCHEMA}").fetchall()
        owned = [f"schema {quoted(schema)}" for (schema,) in schemas]
        owned += [f"table {table.sql_name}" for table in read_tables("postgres", copy)]
        grant = f"grant create on database {name} to {name}"
        copy.execute(";".join([grant, *(f"alter {what} owner to {name}" for what in owned)]))
    secure = {"sslmode": parts["sslmode"]} if "sslmode" in parts else {}
    return replace(warehouse, address=_url(place | secure | {"user": name, "password": password})), ours
