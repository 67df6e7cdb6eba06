"""The dbt project, compiled once for all seasons, and its models chained into plain SQL."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
from filelock import FileLock

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import DBT_FILES, DBT_PROJECT, Home
from benchouse_pipeline.storage import built_aside, digest_files

DBT_EXECUTABLE = Path(sys.executable).with_name("dbt")
# Flags win over a user's own DBT_* variables, which are meant for their project and not ours.
DBT_FLAGS = (
    "--profile",
    "benchouse",
    "--target",
    "season",
    "--project-dir",
    ".",
    "--target-path",
    "target",
    "--log-level-file",
    "none",
)
_PARSE = "partial_parse.msgpack"
_RULE = re.compile(r"true /\* rule (\w+) \*/")
_PARAMETER = re.compile(r"season_parameter\('(\w+)'\)")
_COMMENT_LINE = re.compile(r"^\s*(--.*)?\n", re.MULTILINE)

Parameters = Mapping[str, str]


def lay_out_project(folder: Path, warehouse: Path, manifest: Path | None = None) -> None:
    """A copy of the project for one dbt call, so that nothing is written beside the shipped one.

    The profile names its files relative to the project. So it is the same in every season, and dbt can reuse
    the parse that made `manifest`.
    """
    shutil.copytree(
        DBT_PROJECT, folder, ignore=shutil.ignore_patterns("target", "logs", "*.duckdb"), dirs_exist_ok=True
    )
    (folder / "warehouse.duckdb").symlink_to(warehouse)
    if manifest:
        (folder / "target").mkdir()
        shutil.copy(manifest.with_name(_PARSE), folder / "target")


def _compile(into: Path) -> None:
    project, empty = into.with_name("project"), into.with_name("empty.duckdb")
    duckdb.connect(empty).close()
    lay_out_project(project, empty)
    command = [str(DBT_EXECUTABLE), "compile", "--quiet", "--no-use-colors", "--profiles-dir", ".", *DBT_FLAGS]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if done.returncode:
        raise CheckFailed(f"the dbt project does not compile: {' '.join((done.stdout + done.stderr).split())}")
    into.mkdir()
    for name in ("manifest.json", _PARSE):
        shutil.copy(project / "target" / name, into)


def compiled_manifest(home: Home) -> Path:
    """dbt's manifest with every model's SQL in it, made again only when the project changes."""
    folder = home.cache / "dbt" / digest_files(DBT_PROJECT, *DBT_FILES)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with built_aside(folder) as aside:
                _compile(aside)
    return folder / "manifest.json"


def literal(text: str | None) -> str:
    return str(duckdb.ConstantExpression(text))


@dataclass(frozen=True)
class Model:
    name: str
    # staging, reference or goldens.
    layer: str
    sql: str
    # The models that it reads.
    parents: tuple[str, ...]

    @cached_property
    def rules(self) -> frozenset[str]:
        return frozenset(_RULE.findall(self.sql))

    def render(self, parameters: Parameters, ignoring: Collection[str] = ()) -> str:
        """Its SQL for one season, with some rules switched off."""
        sql = _RULE.sub(lambda found: f"{str(found[1] not in ignoring).lower()} /* rule {found[1]} */", self.sql)
        return _PARAMETER.sub(lambda found: f"{literal(parameters.get(found[1]))}::varchar", sql)


@dataclass(frozen=True)
class Project:
    models: dict[str, Model]

    @classmethod
    def read(cls, manifest: Path) -> "Project":
        nodes = json.loads(manifest.read_bytes())["nodes"]
        return cls(
            {
                node["name"]: Model(
                    node["name"],
                    node["fqn"][1],
                    # Both the warehouse and its twin are opened as the default database.
                    _COMMENT_LINE.sub("", node["compiled_code"]).replace('"warehouse".', "").strip(),
                    tuple(nodes[key]["name"] for key in node["depends_on"]["nodes"] if key in nodes),
                )
                for node in nodes.values()
                if node["resource_type"] == "model"
            }
        )

    def lineage(self, name: str) -> list[Model]:
        """This model and all that it reads, each after its parents."""
        ancestors = (model for parent in sorted(self.models[name].parents) for model in self.lineage(parent))
        return list({model.name: model for model in (*ancestors, self.models[name])}.values())

    @cached_property
    def rules_behind(self) -> dict[str, frozenset[str]]:
        return {name: frozenset().union(*(model.rules for model in self.lineage(name))) for name in self.models}

    def standalone(self, name: str, select: str, parameters: Parameters, ignoring: Collection[str] = ()) -> str:
        """One SELECT on the raw tables: `select`, which reads the model `name`, after all that it needs."""
        steps = (f'"{model.name}" as (\n{model.render(parameters, ignoring)}\n)' for model in self.lineage(name))
        return "with " + ",\n".join(steps) + f"\n{select}"
