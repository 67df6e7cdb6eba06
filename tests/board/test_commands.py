import pytest

from benchouse_pipeline.board.naming import find_run
from benchouse_pipeline.board.withdrawals import invalidate, withdraw_scorer
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.grading.store import save_verdicts
from tests.board.made_runs import query, verdicts_of, write_run

GOOD = "RRR " * 60


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("toy-a-1", "toy-a-1"),
        (" TOY-B", "toy-b-1"),
        ("toy/mine", "toy-a-10"),
        ("Toy/Mine~1", "toy-a-1"),
        ("toy/mine~2", "goes back only to ~1"),
        ("toy-a", "could be any of 2: toy-a-1, toy-a-10"),
        ("toy/mien", "did you mean 'toy/mine'"),
        ("../runs/toy-a-1", "unknown run"),
        ("", "unknown run"),
    ],
)
def test_a_run_is_named_by_id_prefix_or_season_and_agent(home, name, found):
    for run_id, purpose in [("toy-a-1", "entry"), ("toy-a-10", "entry"), ("toy-b-1", "trial")]:
        write_run(home, "RRR", run_id=run_id, purpose=purpose)
    if found.startswith("toy-"):
        assert find_run(home, name).path.name == found
    else:
        with pytest.raises(BadInput, match=found):
            find_run(home, name)


def test_compare_gives_the_difference_its_interval_and_the_flips(home, benchouse):
    write_run(home, "WWR " + "RRR " * 59)
    write_run(home, "RRW TTR " + "RRR " * 57 + "WWW")
    found = benchouse.json(home, "compare", "toy/mine~1", "toy/mine")
    assert (found["before_run"], found["after_run"], found["judge"]) == ("run0", "run1", "offline")
    assert (found["gained"], found["lost"]) == (["q0"], ["q1", "q59"])
    assert found["ci_low"] < found["difference"] == pytest.approx(-1 / 60)
    text = benchouse(home, "compare", "run0", "run1", "--fail-on-regression")
    assert "Difference -1.7 points (95% CI -" in text
    assert "not told apart" in text
    assert "Lost 2: q1, q59" in text


def test_only_a_real_regression_fails_and_only_when_asked(home, benchouse):
    write_run(home, GOOD)
    invalidate(write_run(home, "WWW RRR " * 30), "Why not.")
    assert "run1 is worse than run0" in benchouse(home, "compare", "run0", "run1", "--fail-on-regression", status=1)
    assert "run1 was invalidated" in benchouse(home, "compare", "run0", "run1")
    assert ": better" in benchouse(home, "compare", "run1", "run0", "--fail-on-regression")


@pytest.mark.parametrize(
    ("marks", "fields", "cause"),
    [
        ("RRR RRR", {"season": "winter"}, "seasons differ (toy and winter)"),
        ("RRR RRR", {"receipt": {"bank_version": "v2"}}, "bank versions differ"),
        ("R R", {}, "repeats differ (3 and 1)"),
        ("RRR", {"purpose": "trial"}, "different questions"),
        ("RRR RR.", {}, "run1 is incomplete (5 of 6 graded)"),
        ("RRR RRR", {"judge": "other"}, "offline has not graded both"),
        ("RRR RRR", {"judge": None}, "offline has not graded both"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(home, benchouse, marks, fields, cause):
    write_run(home, "RRR RRR")
    write_run(home, marks, **fields)
    assert cause in benchouse(home, "compare", "run0", "run1", status=2)


def test_a_change_of_scorer_is_not_taken_for_a_change_of_agent(home, benchouse):
    first, second = write_run(home, "RRR"), write_run(home, "RRR")
    assert "the same run" in benchouse(home, "compare", "run1", "toy/mine", status=2)
    save_verdicts(second, verdicts_of("WWW", scorer_version="s2"))
    assert "scorer versions differ (s1 and s2)" in benchouse(home, "compare", "run0", "run1", status=2)
    save_verdicts(first, verdicts_of("WWW", scorer_version="s2"))
    assert benchouse.json(home, "compare", "run0", "run1")["difference"] == 0
    withdraw_scorer(home, "s2", "Faulty.")
    assert "has been withdrawn" in benchouse(home, "compare", "run0", "run1", status=2)


def test_invalidate_needs_one_run_and_a_reason_and_updates_the_board(home, benchouse):
    write_run(home, "WWW")
    write_run(home, "RRR")
    assert "could be any of 2" in benchouse(home, "invalidate", "toy/mine", "--reason", "Which?", status=2)
    for reason in (" ", "x" * 501, "\x1b[2J"):
        assert "--reason" in benchouse(home, "invalidate", "run1", "--reason", reason, status=2)
    assert "is invalidated: Cheated." in benchouse(home, "invalidate", "run1", "--reason", "Cheated.")
    assert query(home, "select run_id from leaderboard") == [("run0",)]
    assert "already invalidated: Cheated." in benchouse(home, "invalidate", "run1", "--reason", "Again.")


def test_withdrawing_a_scorer_that_graded_nothing_is_a_mistake(home, benchouse):
    write_run(home, "RRR")
    assert "those used: s1" in benchouse(home, "withdraw-scorer", "s9", "--reason", "Faulty.", status=2)
    benchouse(home, "withdraw-scorer", "s1", "--reason", "Faulty.")
    assert benchouse.json(home, "board")[0]["unranked_reason"] == "withdrawn scorer (s1)"
