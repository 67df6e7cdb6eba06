"""From graded episodes to a result for each eval, criterion and dashboard."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from benchouse_pipeline.board.statistics import interval, majority
from benchouse_pipeline.evals.criteria.rulings import Ruling
from benchouse_pipeline.evals.files import EvalFile
from benchouse_pipeline.evals.grading import Graded
from benchouse_pipeline.evals.suite import criteria_of

# `incomplete`: an outage or a cap left a repeat unasked.
Status = Literal["passed", "wrong", "undecided", "incomplete"]
_STATUSES: dict[bool | None, Status] = {True: "passed", False: "wrong", None: "undecided"}


@dataclass(frozen=True)
class Tally:
    right: int
    wrong: int
    total: int

    @classmethod
    def of(cls, findings: Iterable[bool | None], total: int) -> "Tally":
        listed = list(findings)
        return cls(listed.count(True), listed.count(False), total)

    @property
    def verdict(self) -> bool | None:
        """By majority. None while what is undecided or unasked could still make one."""
        if majority(self.right, self.total):
            return True
        return None if majority(self.total - self.wrong, self.total) else False

    @property
    def share(self) -> float:
        return self.right / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, however the undecided ones turn out."""
        return _interval(self.right, self.total)[0], _interval(self.total - self.wrong, self.total)[1]


@cache
def _interval(right: int, total: int) -> tuple[float, float]:
    """Each counts by itself: a team's dashboards are the ones that it cares about, and no sample of others."""
    return interval([n < right for n in range(total)], list(map(str, range(total))))


@dataclass(frozen=True)
class CriterionResult:
    text: str
    tally: Tally
    rulings: Sequence[Ruling]

    def reasons(self, *, with_rows: bool) -> list[str]:
        """Why it did not hold, wherever it did not."""
        return list(dict.fromkeys(each.reason(with_rows=with_rows) for each in self.rulings if not each.holds))


@dataclass(frozen=True)
class EvalResult:
    file: EvalFile
    repeats: int
    grades: Sequence[Graded]

    @property
    def id(self) -> str:
        return self.file.eval.id

    @cached_property
    def tally(self) -> Tally:
        return Tally.of((grade.holds for grade in self.grades), self.repeats)

    @property
    def status(self) -> Status:
        return "incomplete" if len(self.grades) < self.repeats else _STATUSES[self.tally.verdict]

    @property
    def inconsistent(self) -> bool:
        return bool(self.tally.right and self.tally.wrong)

    @property
    def sql_verified(self) -> bool | None:
        return Tally.of((grade.sql.holds for grade in self.grades), self.repeats).verdict

    @cached_property
    def criteria(self) -> list[CriterionResult]:
        found = []
        for index, text in enumerate(criteria_of(self.file.eval)):
            rulings = [grade.rulings[index] for grade in self.grades]
            found.append(CriterionResult(text, Tally.of((each.holds for each in rulings), self.repeats), rulings))
        return found


def results_of(files: Sequence[EvalFile], grades: Iterable[Graded], repeats: int) -> list[EvalResult]:
    by_eval = defaultdict(list)
    for grade in sorted(grades, key=lambda grade: grade.repeat):
        by_eval[grade.eval_id].append(grade)
    return [EvalResult(file, repeats, by_eval[file.eval.id]) for file in files]


def tally_of(results: Sequence[EvalResult]) -> Tally:
    return Tally.of(({"passed": True, "wrong": False}.get(result.status) for result in results), len(results))


def by_dashboard(results: Sequence[EvalResult]) -> dict[str, list[EvalResult]]:
    """Under the first spelling of each name, so that an id's "revenue" joins a file's "Revenue"."""
    groups = defaultdict(list)
    for result in results:
        groups[result.file.eval.group.casefold().replace("-", " ").replace("_", " ")].append(result)
    return {groups[key][0].file.eval.group: groups[key] for key in sorted(groups)}
