import io
import json

import pytest
from rich.cells import cell_len
from rich.console import Console

from benchouse_pipeline.board.printing import board_rows, print_board, print_run_summary
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.runs.health import Check
from tests.board.made_runs import START, TRAP, write_contoso_run, write_run, write_terms


def printed(printer, home, *arguments, width=80):
    console = Console(file=io.StringIO(), width=width)
    printer(home, console, *arguments)
    return console.file.getvalue()


@pytest.fixture
def full_home(home):
    write_run(home, "RRR RRR RRR", agent="oracle", is_control=True, sql="RRR RRR RRR")
    write_run(home, "RRR RRW TTW", agent="a" * 64, model="模型" * 30, sql="RRR WWW RRW")
    write_run(home, "RRR RRR R??", agent="unsure")
    write_run(home, "R.. ... ...", agent="starting", judge=None)
    publish(home)
    return home


def test_the_board_fits_80_columns_with_its_sections_in_order(full_home):
    text = printed(print_board, full_home)
    assert max(map(cell_len, text.splitlines())) <= 80
    order = ["Ranked", "a" * 64, "Unranked", "unsure", "undecided verdicts (2)", "Controls", "oracle"]
    assert sorted(order, key=text.index) == order
    lines = [line.split() for line in text.splitlines()]
    assert ["oracle", "100%", "2–100%", "100%", "100%", "100%", "0%", "0%", "0%"] in lines
    assert ["starting"] + ["-"] * 8 in lines


@pytest.mark.parametrize("width", [40, 80, 200])
def test_no_figure_is_cut_at_any_width(full_home, width):
    text = printed(print_board, full_home, width=width)
    assert "…" not in text
    assert "66.7% 0–100% 67% 33% 33% 22% 22% 22%" in " ".join(text.split())
    assert "66.7–100%" in text


def test_the_board_shows_divisions_rank_ranges_attempts_and_the_whole_system(home):
    write_terms(home, seed=None, commitment="c" * 64, attempts=2)
    for _ in range(2):
        write_run(home, "RRR RRR", agent="one", build="2.1", model="large", provider="maker")
    write_run(home, "RRR WWW", agent="two")
    write_run(home, "RRR WWW", agent="three", semantic_layer="cube", receipt={"isolation": "none"})
    publish(home)
    text = " ".join(printed(print_board, home).split())
    order = [
        "toy (sealed)",
        "2 attempts allowed",
        "Ranked: raw warehouse 1 one",
        "could rank 1–2 · build 2.1 · large at maker · layer none · 2 attempts 2 two",
        "Ranked: with a semantic layer, self-reported 1 three",
        "build f1 · no model · layer cube · 1 attempt",
    ]
    assert sorted(order, key=text.index) == order


def test_contoso_is_shown_by_family_and_dimension(home):
    write_contoso_run(home)
    publish(home)
    text = printed(print_board, home)
    assert "toy (open)" in text
    assert "aggregate 100% · refusal 0% · window 0%" in text
    assert "answer 100% · method 50.0% · behaviour 66.7% · safety 100%" in text
    assert "method 50.0% of 2" in printed(print_run_summary, home, "run0", "offline")


def test_a_failed_check_is_shown_apart_from_the_scores(home):
    write_run(home, "RRR")
    Check(at=START, bank_version="v1", oracles=5, suite_faults=["q1"]).save(home.root / "health" / "toy.json")
    publish(home)
    text = printed(print_board, home)
    assert "the suite was invalid" in text
    assert "not as built" not in text


def test_names_are_text(home):
    write_run(home, "RRR", agent="[/bold]:smile:", model="[red]m\x1b[2J\nx")
    publish(home)
    text = printed(print_board, home) + printed(print_run_summary, home, "run0", "offline")
    assert text.count("[/bold]:smile:") == 2
    assert r"[red]m\x1b[2J\nx" in text


def test_a_share_is_never_rounded_to_all_or_nothing(home):
    write_run(home, "RRR " * 100, sql="RRR " * 99 + "RRW")
    publish(home)
    assert ">99% <1% 0% 0%" in " ".join(printed(print_board, home).split())


def test_an_empty_board_says_so(home):
    assert printed(print_board, home) == "No runs yet.\n"
    assert board_rows(home, None) == []
    write_run(home, "RRR")
    publish(home)
    assert printed(print_board, home, "winter") == "No runs of winter yet.\n"


def test_rows_are_ready_for_json(full_home):
    rows = json.loads(json.dumps(board_rows(full_home, "toy"), allow_nan=False))
    assert [row["rank"] for row in rows] == [1, None, None, None]
    assert rows[-1]["quadrants"] == {"correct": 1, "lucky": 0, "interpretation_failure": 0, "wrong": 0}
    assert rows[-1]["started_at"] == "2026-07-15T12:00:00Z"
    assert rows[-1]["libraries"] == {"duckdb": "2.0.1"}


def test_a_summary_names_the_traps_that_cost_most(full_home):
    summary = printed(print_run_summary, full_home, "run1", "offline")
    assert f"{TRAP}: lost 1 of 2 questions, fell for it in 2 episodes" in summary
    assert TRAP not in printed(print_run_summary, full_home, "run0", "offline")
    assert "not graded" in printed(print_run_summary, full_home, "run3", "offline")


def test_a_summary_keeps_a_sealed_seasons_traps(home):
    write_run(home, "TTT", receipt={"seed": None})
    publish(home)
    summary = printed(print_run_summary, home, "run0", "offline")
    assert TRAP not in summary
    assert "sealed" in summary


def test_a_summary_of_what_is_not_on_the_board_says_which(full_home):
    with pytest.raises(BadInput, match="did you mean 'run1'"):
        printed(print_run_summary, full_home, "run11", "offline")
    with pytest.raises(CheckFailed, match="no verdicts by other"):
        printed(print_run_summary, full_home, "run1", "other")
