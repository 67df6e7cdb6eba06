"""The results of an earlier run, in a file kept in git, and what has changed since."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchouse_pipeline.board.comparison import Comparison, Result, compare
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.model import Eval
from benchouse_pipeline.evals.scores import EvalResult
from benchouse_pipeline.storage import Record, Stored, built_aside, digest
from benchouse_pipeline.user_files import validate

MAX_BYTES = 8 * 1024 * 1024
_RIGHT = {"passed": True, "wrong": False}

Change = Literal["same", "gained", "lost", "unsettled", "edited", "new"]


class Entry(Record):
    status: Literal["passed", "wrong", "undecided"]
    # Of what the eval asks and checks. An eval that was edited is another question.
    digest: str


class Baseline(Stored):
    """It has no time, count or reason in it, so it changes only when a result does, and holds no row."""

    agent: str
    judge: str
    evals: dict[str, Entry]


@dataclass(frozen=True)
class Changes:
    by_eval: dict[str, Change]
    removed: list[str]
    # Of the evals that are the same on both sides, if there are any.
    comparison: Comparison | None

    def having(self, change: Change) -> list[str]:
        return [id for id, each in self.by_eval.items() if each == change]


def _digest(eval: Eval) -> str:
    return digest(eval.model_dump_json(include={"query", "rubric", "references", "sql", "assertions"}))


def read_baseline(path: Path, judge: str) -> Baseline:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB")
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; --save-baseline writes a baseline") from None
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}: line {error.lineno}: not a baseline: {error.msg}") from None
    except (ValueError, RecursionError):
        raise BadInput(f"{path}: not a baseline; --save-baseline writes one") from None
    baseline = validate(Baseline, content, path)
    if baseline.judge != judge:
        raise BadInput(f"{path}: judge: is {baseline.judge!r}, and results compare only under one judge, not {judge!r}")
    return baseline


def write_baseline(path: Path, agent: str, judge: str, results: Sequence[EvalResult]) -> None:
    """A line for each eval, in the order of their ids."""
    entries = {result.id: {"status": result.status, "digest": _digest(result.file.eval)} for result in results}
    content = Baseline.model_validate({"agent": agent, "judge": judge, "evals": entries}).model_dump()
    header = "".join(f' "{name}": {json.dumps(value)},\n' for name, value in content.items() if name != "evals")
    lines = (f"  {json.dumps(id, ensure_ascii=False)}: {json.dumps(entries[id])}" for id in sorted(entries))
    with built_aside(path) as aside:
        aside.write_text("{\n" + header + ' "evals": {\n' + ",\n".join(lines) + "\n }\n}\n", "utf-8")


def changes_since(baseline: Baseline, results: Sequence[EvalResult]) -> Changes:
    by_eval: dict[str, Change] = {}
    before, after = {}, {}
    for result in results:
        entry = baseline.evals.get(result.id)
        if entry is None or entry.digest != _digest(result.file.eval):
            by_eval[result.id] = "edited" if entry else "new"
            continue
        old, new = _RIGHT.get(entry.status), _RIGHT.get(result.status)
        before[result.id], after[result.id] = Result(result.id, old), Result(result.id, new)
        by_eval[result.id] = (
            "unsettled" if None in (old, new) else "same" if old == new else "gained" if new else "lost"
        )
    return Changes(by_eval, sorted(baseline.evals.keys() - by_eval.keys()), compare(before, after) if before else None)
