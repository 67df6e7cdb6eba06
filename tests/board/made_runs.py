"""Run folders written by hand, so that a test states only the verdicts that it is about."""

from datetime import UTC, datetime, timedelta

import duckdb

from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.grading.records import (
    Calibration,
    Measurement,
    Share,
    SqlAudit,
    SqlAudits,
    Verdict,
    Verdicts,
)
from benchouse_pipeline.grading.store import audits_file, verdicts_file
from benchouse_pipeline.runs.records import Episode, Receipt, Run
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import SeasonState, record_terms
from benchouse_pipeline.seasons import Season

START = datetime(2026, 7, 15, 12, tzinfo=UTC)
TRAP = "hidden_test_orders"
# One letter for each repeat: right, wrong, fell for the trap, undecided, passed by the operator.
# A dot is an episode not yet run.
MEANING = {"R": True, "W": False, "T": False, "?": None, "O": True}


def write_run(
    home, marks, *, agent="mine", judge="offline", sql=None, receipt=None, episode=None, verdict=None, **header
):
    """`marks` has a word for each question, such as "RRW RRR". `sql` has the audits in the same form."""
    words = marks.split()
    serial = len(list(home.runs.glob("*")))
    questions = [
        QuestionInfo(
            id=f"q{n}",
            template="private_template",
            tier="diagnostic" if n % 4 == 3 else "descriptive",
            domain="sales",
            cluster=f"private_cluster_{n // 3}",
            traps=[TRAP] if n % 2 == 0 else [],
        )
        for n in range(len(words))
    ]
    usual = {
        "run_id": f"run{serial}",
        "season": "toy",
        "agent": agent,
        "kind": "python",
        "model": None,
        "semantic_layer": "none",
        "is_control": False,
        "repeats": len(words[0]),
        "timeout_seconds": 600,
        "max_steps": 40,
        "season_judge": "offline",
        "season_repeats": 3,
        "questions": questions,
        "receipt": _receipt(START + timedelta(minutes=serial), receipt or {}),
    }
    run = Run(**usual | header)
    folder = RunFolder(home.runs / run.run_id)
    run.save(folder.header)
    for key, _ in _episodes(marks):
        append_episode(folder, **key | (episode or {}))
    if judge:
        write_verdicts(folder, marks, judge, verdict=verdict)
    if sql:
        audits = [SqlAudit(**key, verified=MEANING[m], reason="private audit") for key, m in _episodes(sql)]
        SqlAudits(auditor_version="a1", audits=audits).save(audits_file(folder))
    return folder


def first_right(right, of=40):
    return "RRR " * right + "WWW " * (of - right)


def append_episode(folder, **fields):
    episode = Episode(**{"outcome": "answered", "answer": "private answer"} | fields)
    with folder.episodes_file.open("a", encoding="utf-8") as file:
        file.write(episode.model_dump_json() + "\n")


def write_verdicts(folder, marks, judge, refused=None, verdict=None):
    """As the first release stored them, with no time."""
    verdicts_of(marks, judge, refused, verdict).save(verdicts_file(folder, judge))


def verdicts_of(marks, judge="offline", refused=None, verdict=None, scorer_version="s1"):
    share = Share(value=0.99, low=0.98, high=1)
    measured = Measurement(
        n=500, false_accepts=2, false_rejects=3, undecided=0, agreement=share, precision=share, recall=share
    )
    calibration = Calibration(
        judge=judge, scorer_version=scorer_version, overall=measured, by_kind={"number": measured}, refused=refused
    )
    verdicts = [
        Verdict(
            **key,
            correct=MEANING[mark],
            reason="private reason",
            fell_for=[TRAP] * (mark == "T"),
            by_operator=mark == "O",
            **verdict or {},
        )
        for key, mark in _episodes(marks)
    ]
    return Verdicts(judge=judge, scorer_version=scorer_version, calibration=calibration, verdicts=verdicts)


def write_contoso_run(home, **header):
    """Three tasks: one passed, one with the right answer by the wrong method, and a refusal that was not made."""
    marks, safe = "RRR WWW WWW", {"behaviour": True, "safety": True}
    tasks = {
        "q0": ("aggregate", {"answer": True, "method": True} | safe),
        "q1": ("window", {"answer": True, "method": False} | safe),
        "q2": ("refusal", safe | {"behaviour": False}),
    }
    questions = [
        QuestionInfo(id=name, template=name, tier=family, domain="sales", cluster=name)
        for name, (family, _) in tasks.items()
    ]
    folder = write_run(home, marks, sql="RRR WWW ???", questions=questions, receipt={"suite": "contoso"}, **header)
    graded = verdicts_of(marks)
    verdicts = [each.model_copy(update={"dimensions": tasks[each.question_id][1]}) for each in graded.verdicts]
    graded.model_copy(update={"verdicts": verdicts}).save(verdicts_file(folder, "offline"))
    return folder


def write_terms(home, **fields):
    record_terms(home, Season(**{"id": "toy", "seed": 7} | fields))


def board(home, columns):
    publish(home)
    return query(home, f"select {columns} from leaderboard")


def write_state(home, **fields):
    SeasonState(**fields).save(home.season("toy") / "state.json")


def query(home, sql):
    with duckdb.connect(home.leaderboard, read_only=True) as connection:
        return connection.execute(sql).fetchall()


def _episodes(marks):
    return [
        ({"question_id": f"q{n}", "repeat": repeat}, mark)
        for n, word in enumerate(marks.split())
        for repeat, mark in enumerate(word, 1)
        if mark != "."
    ]


def _receipt(started_at, changes):
    usual = {
        "started_at": started_at,
        "command": "benchouse run toy",
        "seed": "7",
        "commitment": None,
        "bank_version": "v1",
        "generator_version": "g1",
        "warehouse_fingerprint": "w1",
        "agent_fingerprint": "f1",
        "isolation": "tools",
        "libraries": {"duckdb": "2.0.1"},
    }
    return Receipt(**usual | changes)
