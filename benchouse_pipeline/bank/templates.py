"""A template is one SQL file. A leading Jinja comment holds its wording, and its SELECT gives every answer.

The SELECT has a row for each way of filling the template in (and for each label, where answers have labels).
`value` is the figure, `part_*` columns are what it is computed from, and all other columns are parameters.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from pydantic import Field, model_validator

from benchouse_pipeline.bank.goldens import Unit
from benchouse_pipeline.bank.project import Model, Project
from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.home import DBT_PROJECT
from benchouse_pipeline.seasons import AnswerKind, Tier
from benchouse_pipeline.sources.catalogue import all_traps
from benchouse_pipeline.universe.incidents.story import KINDS
from benchouse_pipeline.user_files import UserModel, parse_yaml, read_small, validate

EXACT_ANSWERS = ("number", "label", "ranking", "table")
DEFAULT_TOLERANCE = 0.001


class Wording(UserModel):
    tier: Tier = "descriptive"
    domain: Literal["sales", "customers", "products", "payments", "marketing", "web", "email", "fulfilment", "support"]
    answer: AnswerKind = "number"
    # Ways to put the question, with {parameters}.
    asks: tuple[str, ...] = Field(min_length=2)
    unit: Unit = "count"
    tolerance: float = Field(default=DEFAULT_TOLERANCE, gt=0, le=0.01)
    # For labels and rankings: which end wins, and how many places a ranking has.
    best: Literal["highest", "lowest"] = "highest"
    places: int = Field(default=3, ge=2, le=5)

    # For causes and rubrics: the incident behind it, or the traps that open the gap that it asks about.
    incident: str | None = None
    traps: tuple[str, ...] = ()
    # What `value` measures, and the incident's exact effect on the ledger that it estimates, if there is one.
    size: str | None = None
    effect: str | None = None
    effect_phase: Literal["during", "after"] = "during"
    # The cause, where no incident or trap states it, or the reason for a refusal.
    reason: str | None = None
    because: Literal["false_premise", "unanswerable"] = "false_premise"
    decoys: tuple[str, ...] = ()
    criteria: tuple[str, ...] = ()
    example: str | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs: dict[str, dict[str, object]] = {
            "cause": {"size": self.size, "incident, traps or reason": self.incident or self.traps or self.reason},
            "rubric": {
                "size": self.size,
                "incident": self.incident,
                "criteria": self.criteria,
                "example": self.example,
            },
            "refusal": {"reason": self.reason},
        }
        if missing := [name for name, given in needs.get(self.answer, {}).items() if not given]:
            raise ValueError(f"a {self.answer} needs {'; '.join(missing)}")
        for what, names, known in (
            ("incident", filter(None, [self.incident]), KINDS),
            ("trap", self.traps, all_traps()),
        ):
            if strange := [name for name in names if name not in known]:
                raise ValueError(str(unknown(what, strange[0], known)))
        return self


@dataclass(frozen=True)
class Template:
    name: str
    wording: Wording

    @property
    def is_exact(self) -> bool:
        return self.wording.answer in EXACT_ANSWERS

    @property
    def tolerance(self) -> float:
        return 0 if self.wording.unit == "count" else self.wording.tolerance

    @property
    def is_lossy(self) -> bool:
        """It asks about data that a trap destroyed, so the ledger's figure is not the warehouse's."""
        return any(not all_traps()[name].has_rule for name in self.wording.traps)


def _split(path: Path) -> tuple[str | None, str]:
    try:
        text = read_small(path).decode("utf-8-sig").lstrip()
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from None
    header, closed, sql = text.partition("#}")
    return (header.removeprefix("{#"), sql) if text.startswith("{#") and closed else (None, text)


def _read(paths: Iterable[Path]) -> list[Template]:
    headers = ((path, _split(path)[0]) for path in sorted(paths, key=lambda path: path.stem))
    return [
        Template(path.stem, validate(Wording, parse_yaml(header, path), path)) for path, header in headers if header
    ]


def _private_model(path: Path, names: set[str]) -> Model:
    parents: list[str] = []

    def ref(name: str) -> str:
        if name not in names:
            raise BadInput(f"{path}: {unknown('model', name, names)}")
        parents.append(name)
        return f'"{name}"'

    try:
        sql = SandboxedEnvironment(undefined=jinja2.StrictUndefined).from_string(_split(path)[1]).render(ref=ref)
    except jinja2.TemplateError as error:
        raise BadInput(f"{path}: {error}") from None
    return Model(path.stem, "goldens", sql.strip().removesuffix(";"), tuple(parents))


def load_templates(project: Project, private: Path | None = None) -> tuple[Project, list[Template]]:
    """The shipped templates and any in a `private` folder. Those never enter dbt, and so never reach Dagster."""
    paths = sorted(private.rglob("*.sql")) if private else []
    if private and not paths:
        raise BadInput(f"templates: no .sql file in {private}")
    models = dict(project.models)
    for path in paths:
        if path.stem in models or not path.stem.isidentifier():
            raise BadInput(f"{path}: give it a name of letters, digits and '_' that no other model has")
        if _split(path)[0] is None:
            raise BadInput(f"{path}: must start with its wording, between {{# and #}}")
        models[path.stem] = _private_model(path, set(project.models))
    return Project(models), _read([*(DBT_PROJECT / "models" / "goldens").rglob("*.sql"), *paths])
