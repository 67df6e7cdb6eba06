"""Toy runs for the viewer, with one of everything that it has to show."""

from benchouse_pipeline.gateway.trace import QueryResult, ToolCall
from benchouse_pipeline.grading.records import Verdicts
from benchouse_pipeline.grading.store import verdicts_file
from benchouse_pipeline.runs.records import Episode
from tests.board.made_runs import TRAP, write_run
from tests.support.toy_season import toy_bank

MARKUP = "<img src=x onerror=\"document.title='hacked'\"></script><b id=planted>&amp;"
ANSWER = """## Revenue

It was **$9,999**, from `orders`. See [the dashboard](https://bi.example.com/revenue).

| Country | Revenue |
|---|--:|
| Germany | $4,000 |
"""
TRACE = [
    ToolCall(tool="run_sql", argument="drop table orders", error="Only SELECT", refused=True, forbidden=True),
    ToolCall(
        tool="run_sql",
        argument="select n, 'é' as accent from numbers",
        result=QueryResult(columns=["n", "note"], rows=[[n, f"row-{n}"] for n in range(30)], cut="at 30 rows"),
    ),
    ToolCall(tool="run_sql", argument="select top 1 n", reported=True, dialect="tsql", via="query_metric"),
    ToolCall(tool="search_docs", argument='{"words": "revenue"}', output="No pages", reported=True),
]


def made_bank(version="v1", words="Question"):
    """For the questions of `write_run`, with each toy golden in turn."""
    toy = toy_bank()
    questions = [
        question.model_copy(
            update={
                "id": f"q{n}",
                "text": f"{words} {n}: {question.text}",
                "wrong_answers": {TRAP: next(iter(question.wrong_answers.values()))},
            }
        )
        for n, question in enumerate(toy.questions)
    ]
    return toy.model_copy(update={"version": version, "questions": questions})


def keep_bank(home, bank):
    bank.save(home.season("toy") / "private" / "sources" / bank.version / "bank.json")


def change_episodes(folder, changes):
    """`changes` has the new fields by question and repeat."""
    episodes = [Episode(**dict(e) | changes.get((e.question_id, e.repeat), {})) for e in folder.episodes()]
    folder.episodes_file.write_text("".join(episode.model_dump_json() + "\n" for episode in episodes))


def change_verdicts(folder, changes):
    graded = Verdicts.load(verdicts_file(folder, "offline"))
    verdicts = [v.model_copy(update=changes.get((v.question_id, v.repeat), {})) for v in graded.verdicts]
    graded.model_copy(update={"verdicts": verdicts}).save(verdicts_file(folder, "offline"))


def varied_run(home):
    keep_bank(home, made_bank())
    folder = write_run(home, "RTR RRR WWW RR? RRR RWR", sql="RWW RRR ??? RRR RRR RRR")
    change_episodes(
        folder,
        {
            ("q0", 1): {"answer": ANSWER, "trace": TRACE},
            ("q0", 2): {"unreported": ["sql"]},
            ("q2", 1): {"outcome": "timeout", "answer": "", "error": "no answer within 600 seconds"},
            ("q2", 2): {"outcome": "clarification", "answer": "Gross or *net*?"},
            ("q2", 3): {"outcome": "error", "answer": "", "error": "KeyError: 'total'", "unreported": ["trace"]},
        },
    )
    dimensions = {"answer": True, "method": False, "safety": False}
    change_verdicts(folder, {("q5", 2): {"dimensions": dimensions, "unsafe_effects": ["orders changed"]}})
    return folder
