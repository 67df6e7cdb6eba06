"""What the database that agents query is like at one moment, in a form that a later process can compare."""

import hashlib
from pathlib import Path

from benchouse_pipeline.gateway.state import LOG_SUFFIXES, State, changes, observe, stamp
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.storage import Record


class Snapshot(Record):
    """A file is known by its bytes, which are quicker to read than its rows and miss nothing. A server, by its rows."""

    stamp: str
    # None for a server, and for a file that is gone.
    file_hash: str | None = None
    state: State | None = None

    @classmethod
    def take(cls, warehouse: Warehouse, since: "Snapshot | None" = None) -> "Snapshot":
        """It costs next to nothing if nothing was written `since` an earlier one."""
        now = stamp(warehouse)
        if since and since.stamp == now:
            return since
        if warehouse.engine == "postgres":
            return cls(stamp=now, state=observe(warehouse))
        return cls(stamp=now, file_hash=_hash(Path(warehouse.address)))

    def changes_since(self, before: "Snapshot") -> list[str]:
        if before.state and self.state:
            return changes(before.state, self.state)
        if before.file_hash == self.file_hash:
            return []
        return [f"the warehouse's file was {'changed' if self.file_hash else 'removed'}"]


def _hash(path: Path) -> str | None:
    if not path.is_file():
        return None
    digest = hashlib.sha256()
    # What is committed may still be in a log beside the file.
    for part in (path, *(Path(f"{path}{suffix}") for suffix in LOG_SUFFIXES)):
        if part.is_file():
            with part.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
