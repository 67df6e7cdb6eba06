"""What the writers share."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import yaml

from benchouse_pipeline.bank.project import Model
from benchouse_pipeline.layers.manifest import NAME, Manifest, Metric, Table
from benchouse_pipeline.layers.models import SCHEMA
from benchouse_pipeline.layers.neutral import text_literal

_SOURCE = re.compile(r'"(\w+)"\."(\w+)"')
_DIVISOR = re.compile(r"/ (\w+|\([^()]*\))")
CREATE_VIEWS = """Copy the season's warehouse, and create the layer's views in the copy:

```sh
cp WAREHOUSE warehouse.duckdb
duckdb warehouse.duckdb < views.sql
```"""


@dataclass(frozen=True)
class Export:
    # Text, by path within the export.
    files: dict[str, str]
    # Markdown: how to load it into the real product.
    loading: str
    # By atom: why the format cannot express it.
    left_out: dict[str, str] = field(default_factory=dict)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def as_yaml(content: object) -> str:
    """In block style, since Cube takes a file with nested braces for Jinja."""
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, width=120, allow_unicode=True)


def title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def description(metric: Metric) -> str:
    unit = {"usd": " In US dollars.", "hours": " In hours.", "days": " In days."}.get(metric.unit, "")
    return metric.means + unit


def formula(metric: Metric, reference: Callable[[str], str]) -> str:
    """With each input written as the format refers to it, and NULL for a division by zero."""
    guarded = _DIVISOR.sub(r"/ NULLIF(\1, 0)", str(metric.formula))
    return NAME.sub(lambda found: reference(found[0]), guarded)


def conditions(metric: Metric, reference: Callable[[str], str]) -> list[str]:
    return [
        f"{reference(name)} = {str(value).lower() if isinstance(value, bool) else text_literal(value)}"
        for name, value in metric.where.items()
    ]


def within_one_table(manifest: Manifest, reason: str) -> dict[str, str]:
    """What a format leaves out if a metric cannot span tables."""
    return {f"metric:{name}": reason for name in manifest.metrics if len(manifest.tables_behind(name)) > 1}


def kept_metrics(table: Table, left_out: dict[str, str]) -> dict[str, Metric]:
    return {name: metric for name, metric in table.metrics.items() if f"metric:{name}" not in left_out}


def model_sql(model: Model, ref: Callable[[str], str], source: Callable[[str, str], str] | None = None) -> str:
    sql = _SOURCE.sub(lambda found: source(found[1], found[2]), model.sql) if source else model.sql
    for parent in model.parents:
        sql = re.sub(rf'(?<!\.)"{parent}"', ref(parent), sql)
    return sql


def raw_tables(manifest: Manifest) -> dict[str, list[str]]:
    """By schema."""
    tables: dict[str, list[str]] = {}
    for schema, table in sorted({found for model in manifest.models for found in _SOURCE.findall(model.sql)}):
        tables.setdefault(schema, []).append(table)
    return tables


def views_sql(manifest: Manifest) -> str:
    views = (
        f"create or replace view {SCHEMA}.{model.name} as\n{model_sql(model, lambda name: f'{SCHEMA}.{name}')};\n"
        for model in manifest.models
    )
    return "\n".join([f"-- DuckDB SQL.\ncreate schema if not exists {SCHEMA};\n", *views])


def unload_sql(manifest: Manifest) -> str:
    """For a product that cannot open a DuckDB file."""
    models = (table.model for table in manifest.tables.values())
    return "-- DuckDB SQL.\n" + "".join(f"copy {SCHEMA}.{model} to '{model}.parquet';\n" for model in models)
