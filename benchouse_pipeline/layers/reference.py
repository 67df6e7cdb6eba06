"""The reference layer as scoring needs it: in the neutral form, with what it gives kept between commands."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import duckdb

from benchouse_pipeline.home import PACKAGE
from benchouse_pipeline.layers.manifest import NAME, Manifest, Metric, Table
from benchouse_pipeline.layers.measuring import Measured, compile_layer
from benchouse_pipeline.layers.neutral import Field, Join, Layer, aggregate, text_literal
from benchouse_pipeline.storage import built_aside, digest, digest_files


def metric_sql(manifest: Manifest, metric: Metric) -> str:
    if metric.formula:
        return NAME.sub(lambda found: f"${{{manifest.homes[found[0]]}.{found[0]}}}", metric.formula)
    conditions = [f"{column} = {text_literal(value)}" for column, value in metric.where.items()]
    return aggregate(str(metric.agg), metric.operand() if metric.of else "*", conditions)


def reference_layer(manifest: Manifest) -> Layer:
    layer = Layer({("", model.name): model.sql for model in manifest.models})
    for name, table in manifest.tables.items():
        layer.add_table(name, table.model)
        for column in table.dimensions:
            layer.add(Field(name, column, "dimension", column))
        for metric_name, metric in table.metrics.items():
            layer.add(Field(name, metric_name, "metric", metric_sql(manifest, metric)))
        for other, column in table.joins.items():
            layer.add_join(
                Join(name, other, f"{column} = ${{{other}.TABLE}}.{manifest.tables[other].key}", "many_to_one")
            )
    return layer


@cache
def _code_version() -> str:
    return digest(digest_files(PACKAGE / "layers", "*.py"), duckdb.__version__)


@dataclass(frozen=True)
class Reference:
    """A built season's reference layer, against which others are scored."""

    manifest: Manifest
    warehouse: Path
    twin: Path
    # A private folder of this build's own. Without one, nothing outlasts this object.
    cache: Path | None = None
    _in_memory: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def compiled(self) -> Measured:
        return compile_layer(reference_layer(self.manifest))

    @cached_property
    def atom_ids(self) -> dict[str, str | None]:
        """For each definition of the reference layer. None for a dimension that is no atom."""
        atoms = {atom.id for atom in self.manifest.atoms}
        ids = {name: f"metric:{self.compiled.fields[name].name}" for name in self.compiled.metrics}
        return ids | {
            name: name if name in atoms else None for name in (*self.compiled.dimensions, *self.compiled.joins)
        }

    def table_of(self, definition: str) -> Table:
        link = self.compiled.joins.get(definition)
        return self.manifest.tables[link.left if link else self.compiled.fields[definition].table]

    @cached_property
    def _version(self) -> str:
        return digest(_code_version(), self.manifest.model_dump_json())

    def remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        """What `compute` gives, which JSON must be able to hold."""
        if name not in self._in_memory:
            self._in_memory[name] = compute() if self.cache is None else self._from_disk(self.cache, name, compute)
        return self._in_memory[name]

    def _from_disk(self, cache: Path, name: str, compute: Callable[[], Any]) -> Any:
        path = cache / self._version / f"{name}.json"
        try:
            return json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            value = compute()
        with built_aside(path) as aside:
            aside.write_text(json.dumps(value), "utf-8")
        return value
