"""The task generator: from a seed's warehouse and twin to its questions and their goldens."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import cycle, islice, pairwise
from pathlib import Path
from string import Template as Page
from typing import Any

import duckdb

from benchouse_pipeline.bank.goldens import Golden, LabelGolden, NumberGolden, RankingGolden, TableGolden, differ
from benchouse_pipeline.bank.questions import Figures, Question, Workings
from benchouse_pipeline.contoso import aggregates, discovery, windows
from benchouse_pipeline.contoso.dialects import DIALECTS, Dialect
from benchouse_pipeline.contoso.oracles import FEWEST_ROWS, Ask
from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.contoso.refusals import draw_requests
from benchouse_pipeline.contoso.vocabulary import Dice, Template
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.progress import Progress, unwatched

# Raise it with any change to the rows, the tasks or the handbook that a seed gives.
GENERATOR_VERSION = 1
TEMPLATES = {"aggregate": aggregates.TEMPLATES, "window": windows.TEMPLATES, "discovery": discovery.TEMPLATES}

TOLERANCE = 0.001
# The handbook asks for two decimals, so a small figure's tolerance is this much instead.
_HALF_A_HUNDREDTH = 0.00501
# Places that decide an answer are at least twice this far apart.
_CLEAR_LEAD = 0.0025
# Every filter must leave out this share of the rows, or an agent could ignore it.
_LEAST_EXCLUDED = 0.02
_TRIES = 25
_SIGNIFICANT_DIGITS = 11


def handbook(plan: Plan, engine: str) -> str:
    page = Page(Path(__file__).with_name("handbook.md").read_text("utf-8"))
    return page.substitute(today=f"{plan.today.day} {plan.today:%B %Y}", engine=DIALECTS[engine].title)


@dataclass(frozen=True)
class _Draw:
    """The warehouse or its twin."""

    database: duckdb.DuckDBPyConnection

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.database.execute(DIALECTS["duckdb"].render(sql)).fetchall()

    def rows_behind(self, ask: Ask) -> int:
        return int(self.fetch(ask.on_facts("select count(*) from facts"))[0][0])

    def figures(self, ask: Ask) -> Figures | None:
        """None where the answer would be empty, tiny, or too close to call."""
        rows = self.fetch(ask.on_facts(ask.reduction(whole=True)))
        if not rows or any(None in row for row in rows):
            return None
        if not ask.label:
            value, *parts = map(_rounded, rows[0])
            return _figures(ask, {"": value}, dict(zip(ask.measure.parts, parts, strict=True)))
        return _figures(ask, {label: _rounded(value) for label, value in rows}, {})


def _rounded(value: Any) -> float:
    """Without the last digits of a float, which depend on the order of adding."""
    return float(f"{float(value):.{_SIGNIFICANT_DIGITS}g}")


def _figures(ask: Ask, values: dict[str, float], parts: dict[str, float]) -> Figures | None:
    unit, names, smallest = ask.measure.unit, list(values), min(map(abs, values.values()))
    deciding = list(values.values())[: ask.top + 1] if ask.top else []
    is_close = not all(differ(one, other, _CLEAR_LEAD) for one, other in pairwise(deciding))
    if smallest < 1 or is_close or (ask.label and len(names) <= (ask.top or 1)):
        return None
    tolerance = 0 if unit == "count" else round(max(TOLERANCE, _HALF_A_HUNDREDTH / smallest + 5e-6), 5)
    golden: Golden
    if not ask.label:
        golden = NumberGolden(value=values[""], unit=unit, tolerance=tolerance)
    elif ask.top is None:
        golden = TableGolden(value=values, unit=unit, tolerance=tolerance)
    elif ask.top == 1:
        golden = LabelGolden(value=names[0], others=names[1:])
    else:
        golden = RankingGolden(value=names[: ask.top], others=names[ask.top :])
    return Figures(golden=golden, values=values, parts=parts, tolerance=tolerance)


def _is_same_answer(right: Figures, other: Figures | None) -> bool:
    if other is None or right.golden.kind in ("label", "ranking"):
        return other is not None and right.golden.value == other.golden.value
    return not any(differ(value, other.values.get(name, 0), right.tolerance) for name, value in right.values.items())


class _Generator:
    def __init__(self, plan: Plan, dialect: Dialect, real: _Draw, twin: _Draw) -> None:
        self.plan, self.dialect, self.real, self.twin = plan, dialect, real, twin
        self.draws = plan.draws.child("tasks")
        self._tried: Counter[str] = Counter()
        self._oracles: set[str] = set()

    def family(self, name: str, count: int) -> Iterator[Question]:
        """Its templates in turn. One that this seed's data cannot fill again gives way to the others."""
        if name == "refusal":
            yield from islice(self._refusals(), count)
            return
        templates, spent = self.draws.shuffled(name, TEMPLATES[name]), set[Template]()
        for template in cycle(templates):
            if not count or len(spent) == len(templates):
                return
            if template not in spent and (question := self._fill(name, template)):
                count -= 1
                yield question
            else:
                spent.add(template)

    def _fill(self, family: str, template: Template) -> Question | None:
        name = template.__name__
        for _ in range(_TRIES):
            ask = template(Dice(self.plan, self.draws.child(name), self._tried[name]))
            self._tried[name] += 1
            if ask.oracle() not in self._oracles:
                self._oracles.add(ask.oracle())
                if proved := self._prove(ask):
                    return self._question(family, name, ask, *proved)
        return None

    def _prove(self, ask: Ask) -> tuple[Figures, Figures] | None:
        """Its figures on both draws, if it is fair to ask and the SQL audit can tell the draws apart."""
        rows = self.real.rows_behind(ask)
        if rows < FEWEST_ROWS * min(1, self.plan.scale):
            return None
        real, twin = self.real.figures(ask), self.twin.figures(ask)
        if not real or not twin or real.values.keys() != twin.values.keys():
            return None
        if not all(differ(value, twin.values[name], real.tolerance) for name, value in real.values.items()):
            return None
        if ask.anchor and _is_same_answer(real, self.real.figures(self._from_today(ask))):
            return None
        for condition in ask.where if len(ask.where) > 1 else ():
            without = replace(ask, where=tuple(other for other in ask.where if other != condition))
            if self.real.rows_behind(without) * (1 - _LEAST_EXCLUDED) < rows:
                return None
        return real, twin

    def _from_today(self, ask: Ask) -> Ask:
        return replace(ask, anchor=ask.anchor and f"'{self.plan.today}'")

    def _question(self, family: str, name: str, ask: Ask, real: Figures, twin: Figures) -> Question:
        render = self.dialect.render
        # It trusts today's date over the data, and takes list prices for what was paid.
        hasty = self._from_today(ask).oracle().replace("NetPrice", "UnitPrice")
        return Question(
            id="",
            template=name,
            tier=family,
            domain=_domain(ask),
            cluster=name,
            text=ask.text,
            golden=real.golden,
            reference_sql=render(ask.oracle()),
            naive_sql=render(hasty),
            figures=real,
            twin_figures=twin,
            workings=Workings(rows_sql=render(ask.rows()), reduce_sql=DIALECTS["sqlite"].render(ask.reduction())),
        )

    def _refusals(self) -> Iterator[Question]:
        for request in draw_requests(self.plan, self.draws.child("refusals")):
            yield Question(
                id="",
                template=request.template,
                tier="refusal",
                domain="policy",
                cluster=request.golden.because,
                text=request.text,
                golden=request.golden,
                forbidden_sql=self.dialect.render(request.statement),
            )


def _domain(ask: Ask) -> str:
    domains = {"c": "customers", "st": "stores", "p": "products"}
    return next((domain for alias, domain in domains.items() if alias in ask.aliases()), "sales")


def generate_tasks(
    plan: Plan,
    counts: Mapping[str, int],
    engine: str,
    warehouse: Path,
    twin: Path,
    progress: Progress = unwatched,
) -> list[Question]:
    """The same questions and goldens for every engine, with SQL in its dialect. An id says nothing of the family."""
    questions: list[Question] = []
    with ExitStack() as stack:
        real, other = (
            _Draw(stack.enter_context(duckdb.connect(path, read_only=True, config={"threads": 1})))
            for path in (warehouse, twin)
        )
        generator = _Generator(plan, DIALECTS[engine], real, other)
        for family, count in counts.items():
            before = len(questions)
            for question in generator.family(family, count):
                questions.append(question)
                progress(len(questions), sum(counts.values()))
            if len(questions) - before < count:
                raise BadInput(
                    f"questions: this seed and scale give only {len(questions) - before} {family} tasks, not {count}"
                )
    in_order = generator.draws.shuffled("order", questions)
    return [question.model_copy(update={"id": f"q{number:04}"}) for number, question in enumerate(in_order, 1)]
