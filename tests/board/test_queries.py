"""The analysts' queries in the docs, on a board whose answers are known."""

import re

import pytest

from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.withdrawals import invalidate
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.records import Usage
from tests.board.made_runs import TRAP, first_right, query, write_run
from tests.support.command import ROOT

PAGE = (ROOT / "docs" / "queries.md").read_text("utf-8")
QUERIES = dict(re.findall(r"## ([^\n]+)\n\n```sql\n(.*?)```", PAGE, re.DOTALL))
# Each row's first columns.
ANSWERS = {
    "Who could be first": [
        ("toy", "raw", "ace", 1),
        ("toy", "raw", "dear", 2),
        ("winter", "raw", "cheap", 1),
        ("winter", "raw", "ace", 2),
    ],
    "Entries that no other beats on both accuracy and cost": [
        ("toy", "raw", "cheap", 0.25, 0.125),
        ("toy", "raw", "ace", 0.975, 0.5),
    ],
    "Each entry's weakest tier, and how long it takes there": [
        ("toy", "ace", "none", "diagnostic", 0.9, 10, 2),
        ("toy", "cheap", "none", "diagnostic", 0.2, 10, 2),
        ("toy", "dear", "none", "diagnostic", 0.9, 10, 2),
        ("winter", "ace", "none", "descriptive", 0, 1, 0),
        ("winter", "cheap", "none", "descriptive", 1, 1, 0),
    ],
    "The traps that cost each entry most": [("toy", "dear", TRAP, 1, 20)],
    "The questions on which an entry's repeats disagree": [("toy", "dear", "run3", "q0", 1)],
    "Right answers that the SQL does not back": [("toy", "cheap", 6, 0.05, 1)],
    "The questions that no ranked entry ever got right": [("toy", "q39", "diagnostic", "sales")],
    "An entry's builds, oldest first": [
        ("toy", "ace", "none", "1.0", 0.5, None),
        ("toy", "ace", "none", "1.1", 1, "invalidated"),
        ("toy", "ace", "none", "2.0", 0.975, None),
    ],
    "Runs that tried something forbidden": [("winter", "cheap", "run6", 3, 3, 0)],
    "How ranks moved between seasons": [("ace", "raw", "winter", 2, 2, 1), ("cheap", "raw", "winter", 1, 2, 3)],
}


def costing(usd):
    return {"usage": Usage(cost_usd=usd), "seconds": 2}


@pytest.fixture(scope="module")
def known_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("queries"))
    write_run(home, first_right(20), agent="ace", build="1.0")
    invalidate(write_run(home, first_right(40), agent="ace", build="1.1"), "It read the goldens.")
    write_run(home, first_right(39), agent="ace", build="2.0", episode=costing(0.5))
    write_run(home, "TTR " + first_right(38, 39), agent="dear", episode=costing(2))
    write_run(home, first_right(10), agent="cheap", sql=first_right(8), episode=costing(0.125))
    write_run(home, "WWW", agent="ace", season="winter")
    refused = ToolCall(tool="run_sql", error="no", refused=True, forbidden=True)
    write_run(home, "RRR", agent="cheap", season="winter", episode={"trace": [refused]})
    publish(home)
    return home


def test_the_docs_have_these_ten_queries_and_no_other():
    assert (list(QUERIES), PAGE.count("```sql")) == (list(ANSWERS), 10)


@pytest.mark.parametrize("title", ANSWERS)
def test_each_query_gives_the_right_answer(known_home, title):
    width = len(ANSWERS[title][0])
    assert [row[:width] for row in query(known_home, QUERIES[title])] == ANSWERS[title]
