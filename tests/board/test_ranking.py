from datetime import timedelta, timezone

import pytest

from tests.board.made_runs import START, append_episode, board, query, write_run, write_state, write_verdicts


@pytest.mark.parametrize(
    ("marks", "fields", "reason"),
    [
        ("RRR", {"is_control": True}, "control"),
        ("RR.", {}, "incomplete (2 of 3 episodes finished)"),
        ("...", {"judge": None}, "incomplete (0 of 3 episodes finished)"),
        ("RRR", {"judge": None}, "incomplete (0 of 3 episodes graded)"),
        ("RRR", {"receipt": {"bank_version": "v0"}}, "old bank version (v0)"),
        ("RRR", {"judge": "other"}, "not the season's judge (offline)"),
        ("R", {}, "not the season's repeats (1, not 3)"),
        ("RR?", {}, "undecided verdicts (1)"),
        ("R?", {}, "not the season's repeats (2, not 3); undecided verdicts (1)"),
    ],
)
def test_each_rule_keeps_a_run_unranked_and_says_so(home, marks, fields, reason):
    write_state(home, bank_version="v1")
    write_run(home, marks, **fields)
    assert board(home, "rank, board_eligible, unranked_reason") == [(None, False, reason)]


def test_the_operators_decisions_count_and_are_shown(home):
    write_run(home, "ROO WWW")
    assert board(home, "rank, accuracy, decided_by_operator") == [(1, 0.5, 2)]


def test_a_refused_judge_ranks_nothing(home):
    write_verdicts(write_run(home, "RRR"), "RRR", "offline", refused="agreement is 50% on numbers")
    assert board(home, "rank, unranked_reason") == [(None, "judge refused by calibration")]


def test_verdicts_from_before_a_run_was_resumed_do_not_rank_it(home):
    append_episode(write_run(home, "RR."), question_id="q0", repeat=3)
    assert board(home, "rank, unranked_reason") == [(None, "incomplete (2 of 3 episodes graded)")]


def test_unfinished_episodes_stay_in_the_denominator(home):
    write_run(home, "RRR ... ... WW.")
    assert board(home, "accuracy, accuracy_at_most") == [(0.25, 0.75)]


def test_a_run_with_no_verdicts_has_no_score(home):
    write_run(home, "RRR", judge=None)
    assert board(home, "judge, accuracy, ci_low, episodes") == [(None, None, None, 3)]


def test_closing_freezes_the_ranking(home):
    write_run(home, "RRR WWW")
    write_state(home, closed_at=(START + timedelta(seconds=30)).astimezone(timezone(timedelta(hours=-5))))
    write_run(home, "RRR RRR")
    write_run(home, "RRR RRR", agent="late", judge="other", season_judge="other")
    ranked, late = board(home, "run_id, rank, unranked_reason")
    assert ranked == ("run0", 1, None)
    assert late[:2] == ("run2", None)
    assert late[2].startswith("started after the season closed")


def test_ties_share_a_rank_and_each_season_has_its_own(home):
    for agent, marks in {"c": "RRR WWW", "b": "RRW RRW", "a": "RRR RRR"}.items():
        write_run(home, marks, agent=agent)
    write_run(home, "RRR RRR", agent="oracle", is_control=True)
    write_run(home, "WWW WWW", agent="c", season="winter")
    assert board(home, "agent, rank") == [("a", 1), ("b", 1), ("c", 3), ("oracle", None), ("c", 1)]


@pytest.mark.parametrize(("later", "kept"), [("WWW WWW", "run0"), ("WWW RRR", "run1"), ("RRR RRR", "run1")])
def test_a_newer_run_replaces_a_row_unless_it_scores_lower(home, later, kept):
    write_run(home, "RRR WWW")
    write_run(home, later)
    assert board(home, "run_id, attempts") == [(kept, 2)]
    assert query(home, "select count(*) from runs") == [(2,)]


def test_an_eligible_run_beats_a_better_ineligible_one(home):
    write_run(home, "WWW WWW")
    write_run(home, "RRR RR?")
    assert board(home, "run_id, rank, attempts") == [("run0", 1, 2)]


def test_a_control_shows_its_complete_run_on_the_current_bank(home):
    write_state(home, bank_version="v1")
    write_run(home, "RRR WWW", is_control=True)
    write_run(home, "RRR RRR", is_control=True, receipt={"bank_version": "v0"})
    write_run(home, "RRR RR.", is_control=True)
    assert board(home, "run_id") == [("run0",)]


def test_model_layer_and_being_a_control_each_make_another_entry(home):
    for fields in ({}, {"model": "m"}, {"semantic_layer": "cube"}, {"is_control": True}):
        write_run(home, "RRR", **fields)
    assert board(home, "attempts") == [(1,)] * 4


@pytest.mark.parametrize("change", [{"receipt": {"bank_version": "v2"}}, {"judge": "other", "season_judge": "other"}])
def test_runs_on_different_terms_are_never_ranked_together(home, change):
    write_run(home, "RRR", agent="before")
    write_run(home, "WWW", agent="after", **change)
    assert board(home, "agent, rank") == [("after", 1), ("before", None)]
