"""The dbt project, compiled once for all seasons, and its models chained into plain SQL."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.home import SHIPPED, Home
from benchouse_pipeline.storage import built_aside, digest_files

DBT_PROJECT = SHIPPED / "dbt_project"
DBT_EXECUTABLE = Path(sys.executable).with_name("dbt")
_RULE = re.compile(r"true /\* rule (\w+) \*/")
_COMMENT_LINE = re.compile(r"^\s*(--.*)?\n", re.MULTILINE)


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


@dataclass(frozen=True)
class Model:
    name: str
    # staging, reference or goldens.
    layer: str
    sql: str
    # The models and season tables that it reads.
    parents: tuple[str, ...]

    @cached_property
    def rules(self) -> frozenset[str]:
        return frozenset(_RULE.findall(self.sql))

    def sql_ignoring(self, rules: Collection[str]) -> str:
        return _RULE.sub(lambda found: f"{str(found[1] not in rules).lower()} /* rule {found[1]} */", self.sql)


@dataclass(frozen=True)
class Project:
    models: dict[str, Model]

    @classmethod
    def read(cls, manifest: Path) -> "Project":
        content = json.loads(manifest.read_bytes())
        names = {key: node["name"] for key, node in content["nodes"].items()}
        names |= {key: node["name"] for key, node in content["sources"].items() if node["source_name"] == "season"}
        return cls(
            {
                node["name"]: Model(
                    node["name"],
                    node["fqn"][1],
                    # Both the warehouse and its twin are opened as the default database.
                    _COMMENT_LINE.sub("", node["compiled_code"]).replace('"warehouse".', "").strip(),
                    tuple(names[key] for key in node["depends_on"]["nodes"] if key in names),
                )
                for node in content["nodes"].values()
                if node["resource_type"] == "model"
            }
        )

    def lineage(self, names: Iterable[str]) -> list[str]:
        """These models and all that they read, each after its parents."""
        ordered: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in ordered:
                for parent in self.models[name].parents if name in self.models else ():
                    visit(parent)
                ordered[name] = None

        for name in names:
            visit(name)
        return list(ordered)

    def rules_behind(self, name: str) -> frozenset[str]:
        return frozenset().union(*(self.models[n].rules for n in self.lineage([name]) if n in self.models))

    def standalone(
        self, name: str, select: str, season_tables: Mapping[str, str], ignoring: Collection[str] = ()
    ) -> str:
        """One SELECT on the raw tables: `select`, which reads the model `name`, after all that it needs."""
        steps = (
            f'"{step}" as not materialized (\n{season_tables.get(step) or self.models[step].sql_ignoring(ignoring)}\n)'
            for step in self.lineage([name])
        )
        return "with " + ",\n".join(steps) + f"\n{select}"
