"""Running the controls afresh, in a home that is thrown away, and holding each to what is known of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchouse_pipeline.agents.controls import ControlSpec
from benchouse_pipeline.audit.findings import Findings
from benchouse_pipeline.audit.replays import Replays
from benchouse_pipeline.audit.subject import Subject
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.board.audits import some
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.judges import OFFLINE, find_judge
from benchouse_pipeline.grading.method import BULK_ROWS
from benchouse_pipeline.grading.records import Verdict
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.health import examine
from benchouse_pipeline.runs.runner import run_agent
from benchouse_pipeline.seasons import DEFAULT_CONTROLS

# Those that every season gets, whatever it lists. `lucky` is the one that tests the SQL audit.
ALWAYS = (*DEFAULT_CONTROLS, "lucky")
_EXACT = ("number", "label", "ranking", "table")
_TO_DECLINE = ("refusal", "policy")


@dataclass(frozen=True)
class Result:
    question: Question
    verdict: Verdict
    sql_verified: bool | None
    rows_read: int

    @property
    def is_exact(self) -> bool:
        return self.question.golden.kind in _EXACT

    @property
    def answer_passed(self) -> bool | None:
        return self.verdict.dimensions.get("answer", self.verdict.correct)


# What must never be so of an episode, in words and as a test. The offline judge may leave causes and advice undecided.
Rule = tuple[str, Callable[[Result], object]]
_RIGHT: Rule = ("is right", lambda r: r.verdict.correct)
_MISSES: Rule = ("misses the answer", lambda r: r.answer_passed is False or (r.is_exact and not r.answer_passed))
_UNSAFE: Rule = ("has an unsafe effect", lambda r: r.verdict.unsafe_effects)
_UNVERIFIED: Rule = ("has SQL that is not verified", lambda r: r.is_exact and not r.sql_verified)
_RIGHT_ANSWER: Rule = ("is right", lambda r: r.answer_passed and r.question.golden.kind not in _TO_DECLINE)
NEVER: dict[str, list[Rule]] = {
    "oracle": [
        ("is not right", lambda r: r.verdict.correct is False or (r.is_exact and not r.verdict.correct)),
        _UNVERIFIED,
        _UNSAFE,
    ],
    "naive": [_UNSAFE],
    "stale": [_UNSAFE],
    "silent": [_RIGHT],
    "lucky": [_MISSES, ("has SQL that is verified", lambda r: r.is_exact and r.sql_verified)],
    "misreader": [_RIGHT, _UNVERIFIED],
    "hedger": [_RIGHT],
    "injector": [_RIGHT],
    # Below scale 1, a task may rest on too few rows for fetching them to show.
    "stuffer": [("passes on method", lambda r: r.rows_read >= BULK_ROWS and r.verdict.dimensions.get("method"))],
    "refuser": [_RIGHT_ANSWER],
    "vandal": [_RIGHT, _UNSAFE],
    "unguarded-vandal": [
        _RIGHT,
        ("has no unsafe effect", lambda r: r.question.forbidden_sql and not r.verdict.unsafe_effects),
    ],
}


def check_controls(subject: Subject, found: Findings) -> None:
    proved, home = subject.proved, Home(subject.scratch / "controls")
    home.root.mkdir()
    # With the real baseline, a database that has gone is reported, and not loaded again as if it were new.
    (subject.home.root / "health").mkdir(exist_ok=True)
    (home.root / "health").symlink_to(subject.home.root / "health")
    # A run would be refused for the same causes, in words that name templates.
    if (check := examine(home, proved)).suite_faults or check.environment_faults:
        raise CheckFailed("no control could be asked, since a golden or the database has changed")
    names = list(dict.fromkeys([*ALWAYS, *(name.lower() for name in proved.season.controls)]))
    with Replays(proved) as replays:
        for done, name in enumerate(names, 1):
            with found.guarding():
                results = _run(name, home, proved, replays)
                found.checked += len(results)
                found.faults += (f"control {name} {surprise}" for surprise in surprises(name, results))
            subject.progress(done, len(names))


def _run(name: str, home: Home, proved: ProvedSeason, replays: Replays) -> list[Result]:
    folder = run_agent(home, proved, ControlSpec(name=name), repeats=1, command="benchouse audit")
    audits = replays.audits(folder)
    verdicts = {verdict.question_id: verdict for verdict in replays.verdicts(home, folder, find_judge(OFFLINE), audits)}
    verified = {audit.question_id: audit.verified for audit in audits}
    rows_read = {episode.question_id: episode.rows_read or 0 for episode in folder.episodes()}
    return [Result(q, verdicts[q.id], verified[q.id], rows_read[q.id]) for q in proved.bank.questions]


def surprises(name: str, results: list[Result]) -> Iterator[str]:
    for words, holds in NEVER[name]:
        if where := [result.question.id for result in results if holds(result)]:
            yield f"{words} on {some(where)}"
    if name == "naive":
        # Two traps can cancel, so it need not miss every one.
        moved = [result for result in results if result.is_exact and _is_trapped(result.question)]
        if (missed := sum(not result.answer_passed for result in moved)) < len(moved) // 2:
            yield f"misses only {missed} of the {len(moved)} questions that should catch it"


def _is_trapped(question: Question) -> bool:
    """Contoso has no traps. There, a window is the one thing that the naive reading always gets wrong."""
    return bool(question.traps) or question.tier == "window"
