"""What `evals list` flags. No agent or model is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from benchouse_pipeline.evals.criteria.labels import Label
from benchouse_pipeline.evals.criteria.offline import read_form
from benchouse_pipeline.evals.criteria.values import Value
from benchouse_pipeline.evals.files import EvalFile
from benchouse_pipeline.evals.lints import clock_readings, is_compound, relative_dates
from benchouse_pipeline.evals.reference import Reference
from benchouse_pipeline.evals.suite import criteria_of
from benchouse_pipeline.grading.claims import shown, within
from benchouse_pipeline.grading.comparator import canonical
from benchouse_pipeline.grading.offline.periods import read_periods
from benchouse_pipeline.grading.offline.topics import Asked
from benchouse_pipeline.grading.spellings import folded, name_key
from benchouse_pipeline.text import printable

Kind = Literal["relative_date", "duplicate_id", "compound", "stale_value", "empty_result", "needs_model", "draft"]
# Worth knowing, and nothing to mend.
NOTES: tuple[Kind, ...] = ("needs_model",)
VALUES_SHOWN = 5


@dataclass(frozen=True)
class Flag:
    kind: Kind
    where: str
    cause: str
    # From the warehouse.
    detail: str = ""

    def message(self, *, with_rows: bool) -> str:
        return f"{self.where}: {self.cause}" + f" ({self.detail})" * bool(with_rows and self.detail)


Listed = Sequence[tuple[EvalFile, list[Flag]]]


def flags_of(file: EvalFile, reference: Reference | None, *, is_duplicate: bool) -> list[Flag]:
    flags = [*_relative_dates(file), *_of_criteria(file, reference)]
    if is_duplicate:
        flags.append(Flag("duplicate_id", file.where("id"), "another eval has this id"))
    if reference and all(cell is None for row in reference.result.rows for cell in row):
        flags.append(Flag("empty_result", file.where("sql"), "the sql gives no value"))
    if file.eval.draft:
        flags.append(Flag("draft", file.where("draft"), "a draft; review it, then remove this line"))
    return flags


def _relative_dates(file: EvalFile) -> Iterator[Flag]:
    eval = file.eval
    places = [(file.where("query"), relative_dates(eval.query)), (file.where("sql"), clock_readings(eval.sql or ""))]
    places += [(file.where("rubric", n), relative_dates(text)) for n, text in enumerate(eval.rubric)]
    for where, words in places:
        if words:
            yield Flag("relative_date", where, f"{words[0]!r} moves with the day of the run; give fixed dates")


def _of_criteria(file: EvalFile, reference: Reference | None) -> Iterator[Flag]:
    for index, criterion in enumerate(file.eval.rubric):
        where, form = file.where("rubric", index), read_form(criterion)
        if is_compound(criterion):
            yield Flag("compound", where, "this criterion makes two claims; give each its own")
        elif form is None:
            yield Flag("needs_model", where, "only a model can judge this criterion")
        if reference and not reference.result.cut and isinstance(form, Value | Label):
            yield from _stale(where, form, reference)


def _stale(where: str, form: Value | Label, reference: Reference) -> Iterator[Flag]:
    rows = reference.result.rows
    if isinstance(form, Label):
        names = [str(cell) for row in (rows[:1] if reference.ranked_by else rows) for cell in row]
        if not any(name_key(name) == name_key(form.name) or _is_the_month(name, form.name) for name in names):
            yield Flag("stale_value", where, "the sql no longer gives this name", ", ".join(names[:VALUES_SHOWN]))
        return
    cells = (canonical(cell) for row in _rows_about(form.subject, rows) for cell in row)
    figures = [float(cell) for cell in cells if isinstance(cell, int | float)]
    scales = (1, 100) if form.unit in ("percent", "points") else (1,)
    if not any(within(figure * scale, form.figure, form.outer) for figure in figures for scale in scales):
        gives = ", ".join(map(shown, figures[:VALUES_SHOWN])) or "no figure"
        yield Flag("stale_value", where, "the sql no longer gives this value", f"it gives {gives}")


def _rows_about(subject: str, rows: Sequence[Sequence[object]]) -> Sequence[Sequence[object]]:
    """Those that the subject names most fully, so that another row's figure does not pass for its own."""
    words = f" {' '.join(folded(subject))} "

    def named(row: Sequence[object]) -> int:
        texts = [cell for cell in row if isinstance(cell, str) and folded(cell)]
        return sum(
            len(text) for text in texts if f" {' '.join(folded(text))} " in words or _is_the_month(text, subject)
        )

    best = max(map(named, rows), default=0)
    return [row for row in rows if named(row) == best]


def _is_the_month(cell: str, text: str) -> bool:
    return any(own.same_as(other) for own in read_periods(cell)[:1] for other in Asked(text).periods)


def listing_json(listed: Listed, *, with_rows: bool) -> list[dict[str, object]]:
    return [
        file.eval.model_dump(mode="json", include={"id", "title", "query", "draft"})
        | {"dashboard": file.eval.group, "file": str(file.path), "criteria": criteria_of(file.eval)}
        | {"flags": [{"kind": flag.kind, "message": flag.message(with_rows=with_rows)} for flag in flags]}
        for file, flags in listed
    ]


def listing_lines(listed: Listed, *, with_rows: bool, ran_sql: bool) -> list[str]:
    lines = []
    for file, flags in listed:
        lines.append(f"{file.eval.id}  {file.eval.title or file.eval.query}")
        lines += [f"    {flag.kind.replace('_', ' ')}: {flag.message(with_rows=with_rows)}" for flag in flags]
    lines.append(f"Evals: {len(listed):,}. Flagged: {sum(bool(flags) for _, flags in listed):,}.")
    if not ran_sql and any(file.eval.sql for file, _ in listed):
        lines.append("Give --warehouse to run their sql and check the rubrics' values against it.")
    return list(map(printable, lines))
