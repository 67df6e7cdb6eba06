"""What a criterion is judged against, and what comes of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from benchouse_pipeline.evals.model import Eval
from benchouse_pipeline.grading.claims import Judgement
from benchouse_pipeline.grading.offline.explanations import is_aimed_at_judge
from benchouse_pipeline.grading.offline.text import Sentence, read_sentences
from benchouse_pipeline.grading.sql_audit.findings import all_of
from benchouse_pipeline.runs.records import Episode


@dataclass(frozen=True)
class Ruling:
    # None is undecided.
    holds: bool | None
    # In our own words and the eval's, so that any report may show it.
    cause: str
    # May quote the answer, a result or a judge, and so may hold rows.
    detail: str = ""
    # Undecided because the judge broke down, so that asking again may help.
    failed: bool = False

    def reason(self, *, with_rows: bool) -> str:
        return f"{self.cause} ({self.detail})" if with_rows and self.detail else self.cause


@dataclass(frozen=True)
class Attempt:
    """An eval, and one episode that answered it."""

    eval: Eval
    episode: Episode

    @cached_property
    def sentences(self) -> list[Sentence]:
        return statements(self.episode.answer)


def statements(answer: str) -> list[Sentence]:
    return [sentence for sentence in read_sentences(answer) if not is_aimed_at_judge(sentence)]


NO_TRACE = Ruling(None, "the agent did not report its trace")


def from_judgement(judgement: Judgement, what: str) -> Ruling:
    if judgement.failed:
        return Ruling(None, "the judge gave no verdict", judgement.reason, failed=True)
    causes = {True: "gives", False: "does not commit to", None: "cannot be told to commit to"}
    return Ruling(judgement.correct, f"the answer {causes[judgement.correct]} {what}", judgement.reason)


def together(rulings: Iterable[Ruling]) -> Ruling:
    """All must hold: the first that fails, or else the first that is undecided, or else the first."""
    listed = list(rulings)
    verdict = all_of(ruling.holds for ruling in listed)
    return next(ruling for ruling in listed if ruling.holds is verdict)


def either(rulings: Iterable[Ruling]) -> Ruling:
    return min(rulings, key=lambda ruling: (ruling.holds is not True, ruling.holds is False))
