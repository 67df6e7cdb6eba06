"""A folder of evals as the runner sees a season."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchouse_pipeline.bank.goldens import RubricGolden
from benchouse_pipeline.bank.questions import Bank, Question
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.criteria import assertions, results
from benchouse_pipeline.evals.files import Folder
from benchouse_pipeline.evals.model import Eval
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.storage import digest
from benchouse_pipeline.user_files import read_small

HANDBOOK = "handbook.md"
# The reference analyst is told that a warehouse is raw, and to take the date from the handbook.
OPENING = """\
Unless a date is given below, today is {today}.
This is a data team's own warehouse. Beside any raw data, it may hold tables that they have cleaned and modelled."""


@dataclass(frozen=True)
class Suite:
    season: Season
    bank: Bank
    asked: Warehouse | None


def criteria_of(eval: Eval) -> list[str]:
    """All that must hold, in the order in which it is reported."""
    answer = eval.rubric or ([results.CRITERION] if eval.sql else [])
    return [*answer, *map(assertions.described, eval.assertions)]


def suite_name(folder: Folder) -> str:
    return (
        folder.settings.name or re.sub(r"[^A-Za-z0-9._-]+", "-", folder.root.resolve().name)[:64].strip("-.") or "evals"
    )


def guide_files(folder: Folder, skills: Sequence[Path]) -> list[Path]:
    """The suite's handbook, if it has one, and then the skills."""
    own = folder.root / (folder.settings.handbook or HANDBOOK)
    return [*([own] if folder.settings.handbook or own.exists() else []), *skills]


def read_guide(path: Path) -> str:
    try:
        return "\n".join(read_small(path).decode("utf-8-sig").splitlines()).strip()
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from None


def suite_of(folder: Folder, warehouse: Warehouse | None, guides: Sequence[str]) -> Suite:
    """The bank's version is of what the agent is told, so a resumed run is graded by the rubrics as they are now."""
    evals, settings = [file.eval for file in folder.files], folder.settings
    # No season's id can hold an @, so no season shares its record of spending.
    terms: dict[str, Any] = {"id": f"evals@{suite_name(folder)}", "suite": "evals", "seed": 0, "scale": None}
    terms |= {"as_of": None, "timeout_seconds": settings.timeout_seconds, "max_steps": settings.max_steps}
    bank = Bank(
        season=terms["id"],
        version=digest(*guides, *(part for eval in evals for part in (eval.id, eval.query))),
        generator_version="none",
        warehouse_fingerprint=digest(warehouse.label if warehouse else ""),
        handbook="\n\n".join([OPENING.format(today=datetime.now(UTC).date()), *guides]),
        questions=[_question(eval) for eval in evals],
    )
    return Suite(Season.model_construct(**terms), bank, warehouse)


def _question(eval: Eval) -> Question:
    return Question(
        id=eval.id,
        template=eval.id,
        tier="draft" if eval.draft else "eval",
        domain=eval.group,
        cluster=eval.id,
        text=eval.query,
        golden=RubricGolden(value=criteria_of(eval), example=""),
        reference_sql=eval.sql,
    )
