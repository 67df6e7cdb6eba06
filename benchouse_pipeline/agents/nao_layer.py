"""A layer for nao, whose own MetricFlow plans queries on tables that must exist in its database."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Lock

import duckdb

from benchouse_pipeline.agents.layer_tools import ServedLayer
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.disposable import disposable_copy
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.tables import quoted
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.layers.neutral import READING_ERRORS, reason_of
from benchouse_pipeline.storage import READABLE_DUCKDB

_CLOSED = READABLE_DUCKDB | {"enable_external_access": False, "autoinstall_known_extensions": False}


@dataclass(frozen=True)
class NaoLayer:
    served: ServedLayer
    _inlining: Lock = field(default_factory=Lock)

    def semantic_manifest(self) -> str:
        return json.dumps(self.served.opened.manifest, default=str)

    @contextmanager
    def installed(self, warehouse: Warehouse) -> Iterator[Warehouse]:
        """A copy of the warehouse that also has a view for each of the layer's tables."""
        with Gateway(warehouse) as gateway:
            views = {place: self._checked(place, name, gateway) for place, name in self._tables().items()}
        with disposable_copy(warehouse) as copy:
            with duckdb.connect(copy.warehouse.address, config=_CLOSED) as database:
                for (schema, name), sql in views.items():
                    database.execute(f"create schema if not exists {quoted(schema)}")
                    database.execute(f"create view {quoted(schema)}.{quoted(name)} as {sql}")
            yield copy.warehouse

    def on_raw_tables(self, call: ToolCall) -> ToolCall:
        """With the views written out, since the audit replays it on the warehouse and its twin, which have none."""
        if call.tool == "run_sql" and any(schema in call.argument.lower() for schema, _ in self._tables()):
            with self._inlining, suppress(*READING_ERRORS):
                return call.model_copy(update={"argument": self.served.opened.views.inline(call.argument)})
        return call

    def _tables(self) -> dict[tuple[str, str], str]:
        """By schema and name, what the layer calls each."""
        manifest = self.served.opened.manifest
        entries = (*manifest["semantic_models"], *manifest["project_configuration"]["time_spines"])
        return {
            (entry["node_relation"]["schema_name"], entry["node_relation"]["alias"]): entry.get("name", "time spine")
            for entry in entries
        }

    def _checked(self, place: tuple[str, str], name: str, gateway: Gateway) -> str:
        """A layer's SQL passes the gateway's policy before any other connection sees it."""
        try:
            sql = self.served.opened.views.inline(f"select * from {'.'.join(map(quoted, place))}")
            gateway.run_sql(f"select 1 from ({sql}\n) limit 0", Clock())
        except (QueryError, *READING_ERRORS) as error:
            raise BadInput(f"layer: {name} cannot be made a view for nao: {reason_of(error)}") from None
        return sql
