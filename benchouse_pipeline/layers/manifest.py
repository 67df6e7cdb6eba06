"""A season's atoms: every metric, dimension, join and rule of its reference layer, read from the dbt project."""

import json
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, model_validator

from benchouse_pipeline.bank.project import Model, Parameters, Project
from benchouse_pipeline.storage import Record, Stored
from benchouse_pipeline.user_files import validate

Kind = Literal["metric", "dimension", "join", "rule"]
Unit = Literal["count", "usd", "percent", "hours", "days"]
MODEL_PREFIX = "fct_"
NAME = re.compile(r"[a-z]\w+")


class _Declared(Record):
    model_config = ConfigDict(extra="forbid")


class Dimension(_Declared):
    """A column of its table."""

    type: Literal["text", "number", "boolean", "date"] = "text"
    means: str
    # False for a column that only repeats another table's, or that is there because a format needs it.
    is_atom: bool = True


class Metric(_Declared):
    """An aggregate `of` a column over the rows `where` dimensions have given values, or a formula of other metrics."""

    agg: Literal["count", "count_distinct", "sum", "average", "median"] | None = None
    of: str | None = None
    where: dict[str, bool | str] = {}
    formula: str | None = None
    unit: Unit = "count"
    # By default, the table's first date.
    dated_by: str | None = None
    means: str

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if (self.agg is None) == (self.formula is None) or (self.of is None) != (self.agg in (None, "count")):
            raise ValueError("give a formula, or 'agg: count', or another agg with 'of'")
        return self

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(NAME.findall(self.formula or "")))

    def operand(self, row: str = "") -> str:
        """What is aggregated, in the metric's unit. Columns hold cents and fractions."""
        return f"{row}{self.of}" + {"usd": " / 100.0", "percent": " * 100.0"}.get(self.unit, "")


class Table(_Declared):
    """What `meta.layer` says of a model."""

    model: str
    means: str
    key: str
    key_is_text: bool = False
    # A column whose values the raw data holds too, by which another layer's rows are recognised. By default, the key.
    anchor: str | None = None
    # A table can stand for this one only if it reads one of these.
    recorded_in: list[str]
    # For each table that it joins to one row of: its own column that holds that table's key.
    joins: dict[str, str] = {}
    dimensions: dict[str, Dimension]
    metrics: dict[str, Metric]
    # For a rule that only keeps rows, which the raw table has anyway: the definitions that can show it.
    shown_by: dict[str, list[str]] = {}

    @property
    def first_date(self) -> str:
        return next(name for name, dimension in self.dimensions.items() if dimension.type == "date")

    def is_text(self, column: str) -> bool:
        """Of its ids."""
        return column == self.key and self.key_is_text

    @property
    def id_columns(self) -> list[str]:
        return list(dict.fromkeys([self.key, *self.joins.values()]))


class Atom(Record):
    kind: Kind
    name: str
    means: str

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.name}"


def join_name(left: str, right: str) -> str:
    return f"{left}->{right}"


class Manifest(Stored):
    """It holds its models' SQL, so a frozen season needs no later dbt project. It names the traps, so it is private."""

    tables: dict[str, Table]
    # What each corrects, by name.
    rules: dict[str, str]
    # Each after its parents, with the season's parameters filled in.
    models: list[Model]

    @cached_property
    def project(self) -> Project:
        return Project({model.name: model for model in self.models})

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {name: metric for table in self.tables.values() for name, metric in table.metrics.items()}

    @cached_property
    def homes(self) -> dict[str, str]:
        """The table that declares each metric."""
        return {metric: name for name, table in self.tables.items() for metric in table.metrics}

    def tables_behind(self, metric: str) -> set[str]:
        inputs = self.metrics[metric].inputs
        return {table for name in inputs for table in self.tables_behind(name)} if inputs else {self.homes[metric]}

    @cached_property
    def atoms(self) -> list[Atom]:
        atoms = [Atom(kind="metric", name=name, means=metric.means) for name, metric in self.metrics.items()]
        for name, table in self.tables.items():
            atoms += [
                Atom(kind="dimension", name=f"{name}.{column}", means=dimension.means)
                for column, dimension in table.dimensions.items()
                if dimension.is_atom
            ]
        for name, table in self.tables.items():
            atoms += [
                Atom(kind="join", name=join_name(name, other), means=f"Each row to one of {other}, by {column}.")
                for other, column in table.joins.items()
            ]
        return atoms + [Atom(kind="rule", name=name, means=means) for name, means in self.rules.items()]


def derive_manifest(dbt_manifest: Path, parameters: Parameters, traps: Collection[str]) -> Manifest:
    """The atoms that the compiled project declares, and the rules that its SQL marks for these `traps`."""
    from benchouse_pipeline.sources.catalogue import all_traps

    project, nodes = Project.read(dbt_manifest), json.loads(dbt_manifest.read_bytes())["nodes"].values()
    declared = {
        node["name"].removeprefix(MODEL_PREFIX): validate(
            Table,
            {"model": node["name"], "means": node["description"].strip()} | node["config"]["meta"]["layer"],
            node["patch_path"],
        )
        for node in nodes
        if "layer" in node["config"].get("meta", {})
    }
    # The tables that others join come first, since most rules are theirs.
    joined = [other for table in declared.values() for other in table.joins]
    tables = {name: declared[name] for name in sorted(declared, key=lambda name: (-joined.count(name), name))}
    models = {model.name: model for table in tables.values() for model in project.lineage(table.model)}
    marked = {rule for model in models.values() for rule in model.rules}
    return Manifest(
        tables=tables,
        rules={name: all_traps()[name].summary for name in sorted(marked.intersection(traps))},
        models=[Model(model.name, model.layer, model.render(parameters), model.parents) for model in models.values()],
    )
