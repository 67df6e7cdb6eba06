"""The dbt project, compiled once for all seasons, and its models chained into plain SQL."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb
from filelock import FileLock

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import SHIPPED, Home
from benchouse_pipeline.storage import built_aside, digest_files

DBT_PROJECT = SHIPPED / "dbt_project"
DBT_EXECUTABLE = Path(sys.executable).with_name("dbt")
_RULE = re.compile(r"true /\* rule (\w+) \*/")
_PARAMETER = re.compile(r"season_parameter\('(\w+)'\)")
_COMMENT_LINE = re.compile(r"^\s*(--.*)?\n", re.MULTILINE)

Parameters = Mapping[str, str]


def project_digest(project: Path = DBT_PROJECT) -> str:
    return digest_files(
        project, "dbt_project.yml", "profiles.yml", "macros/**/*.sql", "models/**/*.*", "tests/**/*.sql"
    )


def compiled_manifest(home: Home, project: Path = DBT_PROJECT) -> Path:
    """dbt's manifest with every model's SQL in it, made again only when the project changes."""
    folder = home.cache / "dbt" / project_digest(project)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with built_aside(folder) as aside:
                places = [
                    "--project-dir",
                    project,
                    "--profiles-dir",
                    project,
                    "--target-path",
                    aside,
                    "--log-path",
                    aside,
                ]
                done = subprocess.run(
                    [
                        DBT_EXECUTABLE,
                        "compile",
                        "--quiet",
                        "--no-use-colors",
                        "--no-populate-cache",
                        *map(str, places),
                    ],
                    capture_output=True,
                    text=True,
                    env=os.environ | {"DO_NOT_TRACK": "1"},
                )
                if done.returncode:
                    raise CheckFailed(f"the dbt project does not compile: {(done.stdout + done.stderr).strip()}")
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
