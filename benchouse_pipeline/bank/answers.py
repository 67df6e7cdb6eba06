"""Reading a template's table as the answers to its questions."""

from dataclasses import dataclass
from itertools import pairwise
from math import isclose, isfinite

import polars as pl

from benchouse_pipeline.bank.goldens import (
    ROUNDING,
    Golden,
    LabelGolden,
    NumberGolden,
    RankingGolden,
    TableGolden,
    differ,
)
from benchouse_pipeline.bank.project import literal
from benchouse_pipeline.bank.questions import Figures
from benchouse_pipeline.bank.templates import Template
from benchouse_pipeline.errors import CheckFailed

# One way of filling a template in: each parameter with its value.
Filling = tuple[tuple[str, str], ...]
# Below these, an answer could be guessed.
MIN_COUNT, MIN_LABELS = 12, 3
MAX_TABLE_ROWS = 8


@dataclass(frozen=True)
class Answer:
    # Best first. A number has the one label "".
    values: dict[str, float]
    parts: dict[str, float]

    @property
    def value(self) -> float:
        return self.values[""]

    def equals(self, other: "Answer | None") -> bool:
        pairs = [] if other is None else [(self.values, other.values), (self.parts, other.parts)]
        return other is not None and all(
            ours.keys() == theirs.keys()
            and all(isclose(v, theirs[k], rel_tol=ROUNDING, abs_tol=ROUNDING) for k, v in ours.items())
            for ours, theirs in pairs
        )


def read_answers(template: Template, table: pl.DataFrame) -> dict[Filling, Answer]:
    labelled = template.wording.answer in ("label", "ranking", "table")
    if missing := {"value", *(["label"] * labelled)} - set(table.columns):
        raise CheckFailed(f"the template {template.name} gives no {' or '.join(sorted(missing))} column")
    parts = [column for column in table.columns if column.startswith("part_")]
    names = sorted(set(table.columns) - {"value", "label", *parts})
    table = table.with_columns(pl.col("value", *parts).cast(pl.Float64).round(9), pl.col(names).cast(pl.String))
    table = table.with_columns(label=pl.col("label").cast(pl.String) if labelled else pl.lit(""))
    table = table.drop_nulls(["value", "label", *names]).filter(pl.col("value").is_finite())
    answers: dict[Filling, Answer] = {}
    for row in table.sort("value", "label", descending=[template.wording.best == "highest", False]).iter_rows(
        named=True
    ):
        known_parts = {} if labelled else {p: row[p] for p in parts if row[p] is not None and isfinite(row[p])}
        answer = answers.setdefault(tuple((name, row[name]) for name in names), Answer({}, known_parts))
        if row["label"] in answer.values:
            raise CheckFailed(f"the template {template.name} gives two rows for one question")
        answer.values[row["label"]] = row["value"]
    return dict(sorted(answers.items()))


def places(template: Template) -> int | None:
    """How many labels the question asks for. None is all of them."""
    return {"label": 1, "ranking": template.wording.places}.get(template.wording.answer)


def is_fair(template: Template, answer: Answer) -> bool:
    """Its answer is not empty, guessable, or decided by a tie."""
    figures, wording = list(answer.values.values()), template.wording
    if not template.is_exact:
        return wording.answer == "refusal" or answer.value != 0
    if (count := places(template)) is not None:
        clear = all(differ(a, b, 2 * template.tolerance) for a, b in pairwise(figures[: count + 1]))
        return len(figures) >= max(MIN_LABELS, count + 1) and clear
    trivial = {0, 100} if wording.unit == "percent" else {0, 1}
    if wording.answer == "table":
        return 2 <= len(figures) <= MAX_TABLE_ROWS and trivial.isdisjoint(figures)
    return answer.value not in trivial and (wording.unit != "count" or abs(answer.value) >= MIN_COUNT)


def exact_golden(template: Template, answer: Answer) -> Golden:
    wording, labels = template.wording, list(answer.values)
    rounded = {label: float(f"{value:.10g}") for label, value in answer.values.items()}
    if wording.answer == "label":
        return LabelGolden(value=labels[0], others=sorted(labels[1:]))
    if wording.answer == "ranking":
        return RankingGolden(value=labels[: wording.places], others=sorted(labels[wording.places :]))
    if wording.answer == "table":
        return TableGolden(value=rounded, unit=wording.unit, tolerance=template.tolerance)
    return NumberGolden(value=rounded[""], unit=wording.unit, tolerance=template.tolerance)


def figures(template: Template, answer: Answer) -> Figures:
    golden = exact_golden(template, answer)
    return Figures(golden=golden, values=answer.values, parts=answer.parts, tolerance=template.tolerance)


def is_moved(template: Template, right: Answer, other: Answer | None) -> bool:
    """Whether `other` is a wrong answer to the question that `right` answers."""
    if other is None:
        return True
    if (count := places(template)) is not None:
        return list(right.values)[:count] != list(other.values)[:count]
    return any(differ(value, other.values.get(label, 0), template.tolerance) for label, value in right.values.items())


def final_select(template: Template, filling: Filling, answer: Answer) -> str:
    """The SELECT on the template's table that answers one question."""
    where = " and ".join(f'"{name}"::varchar = {literal(value)}' for name, value in filling) or "true"
    if "" in answer.values:
        return f'select {", ".join(["value", *answer.parts])} from "{template.name}" where {where}'
    direction = "desc" if template.wording.best == "highest" else "asc"
    return (
        f'select label, value from "{template.name}" where {where} and label is not null and isfinite(value::double) '
        f"order by value {direction}, label limit {places(template) or 'all'}"
    )
