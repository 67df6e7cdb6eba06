"""The rules that need more than one run's verdicts: terms, divisions, attempts, withdrawals and rescoring."""

from datetime import UTC, datetime

import pytest

from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.withdrawals import invalidate, withdraw_scorer
from benchouse_pipeline.builds.sealing import seal_new_seed
from benchouse_pipeline.exchange.origin import origin_file
from benchouse_pipeline.grading.records import Verdicts
from benchouse_pipeline.grading.store import save_verdicts, stored_scorings, verdicts_file
from benchouse_pipeline.seasons import commitment_to
from tests.board.made_runs import START, board, first_right, query, verdicts_of, write_run, write_state, write_terms

SEALED = {"seed": None, "commitment": "c" * 64}


def files(folder):
    return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"timeout_seconds": 900}, "not the season's timeout (900 s, not 600 s)"),
        ({"max_steps": 80}, "not the season's step limit (80, not 40)"),
        ({"judge": "kind", "season_judge": "kind"}, "not the season's judge (offline)"),
        ({"purpose": "trial"}, "trial"),
        ({"purpose": "drift"}, "drift run"),
        ({"episode": {"effects": ["a table was dropped"]}}, "unsafe effects (3)"),
        ({"verdict": {"unsafe_effects": ["restricted data left"]}}, "unsafe effects (3)"),
    ],
)
def test_a_newer_run_is_held_to_the_operators_terms_and_cannot_take_the_row(home, fields, reason):
    write_terms(home)
    write_run(home, "WWW")
    write_run(home, "RRR", **fields)
    assert board(home, "run_id, rank") == [("run0", 1)]
    assert query(home, "select board_eligible, unranked_reason from runs")[1] == (False, reason)


def test_a_trial_or_drift_run_does_not_replace_even_an_unranked_row(home):
    for fields in ({}, {"purpose": "trial"}, {"purpose": "drift"}):
        write_run(home, "RRR" if fields else "W..", **fields)
    assert board(home, "run_id, attempts") == [("run0", 2)]


def test_terms_follow_the_season_until_it_closes(home):
    write_terms(home, repeats=1)
    write_terms(home)
    write_run(home, "RRR")
    write_state(home, closed_at=datetime.now(UTC))
    write_terms(home, repeats=5, judge="other")
    assert board(home, "rank") == [(1,)]
    assert query(home, "select judge, repeats from seasons") == [("offline", 3)]


def test_each_division_has_its_own_ranks_and_a_self_reported_run_takes_no_other_row(home):
    write_run(home, first_right(1, 4))
    write_run(home, first_right(2, 4), semantic_layer="cube")
    write_run(home, first_right(3, 4), receipt={"isolation": "none"})
    origin_file(write_run(home, first_right(4, 4), semantic_layer="cube")).write_text("{}")
    write_run(home, first_right(4, 4), agent="oracle", is_control=True, receipt={"isolation": "none"})
    assert board(home, "run_id, division, self_reported, imported, rank") == [
        ("run0", "raw", False, False, 1),
        ("run1", "layer", False, False, 1),
        ("run2", "raw_self_reported", True, False, 1),
        ("run3", "layer_self_reported", True, True, 1),
        ("run4", None, False, False, None),
    ]


def test_an_entry_spans_builds_and_spellings_of_a_model_but_not_providers(home):
    write_run(home, "WWW", kind="anthropic", model="claude-sonnet-4-5-20250929")
    write_run(home, "RRR", model="anthropic/Claude-Sonnet-4.5", provider="Anthropic", build="2.0")
    write_run(home, "WWW", model="claude-sonnet-4-5", provider="bedrock")
    assert board(home, "build, provider, canonical_model, attempts") == [
        ("2.0", "Anthropic", "claude-sonnet-4-5", 2),
        (None, "bedrock", "claude-sonnet-4-5", 1),
    ]


@pytest.mark.parametrize(("first", "fields"), [("RRR", {"purpose": "trial"}), ("R..", {}), ("WWW", {})])
def test_a_sealed_season_ranks_one_attempt_for_each_entrant_under_any_name(home, first, fields):
    write_terms(home, **SEALED)
    invalidate(write_run(home, first, entrant="Acme", receipt=SEALED, **fields), "A second chance.")
    write_run(home, "RRR", agent="renamed", entrant="acme", receipt=SEALED)
    write_run(home, "RRR", agent="rival", receipt=SEALED)
    rows = {agent: rest for agent, *rest in board(home, "agent, rank, unranked_reason")}
    assert (rows["rival"], rows["renamed"]) == ([1, None], [None, "over the cap on attempts (attempt 2 of 1)"])
    assert query(home, "select sealed, attempts_allowed from seasons") == [(True, 1)]


def test_a_run_that_was_asked_nothing_and_a_drift_run_use_no_attempt(home):
    write_terms(home, attempts=1)
    write_run(home, "...", judge=None)
    write_run(home, "RRR", purpose="drift")
    write_run(home, "RRR")
    assert board(home, "run_id, rank, attempt, attempts") == [("run2", 1, 1, 1)]


def test_the_range_of_ranks_spans_the_entries_that_cannot_be_told_apart(home):
    for agent, right in {"a": 40, "b": 38, "c": 15, "d": 14}.items():
        write_run(home, first_right(right), agent=agent)
    assert board(home, "rank, rank_best, rank_worst") == [(1, 1, 2), (2, 1, 2), (3, 3, 4), (4, 3, 4)]


def test_across_seasons_there_are_ranks_and_no_scores(home):
    for season, agent, right in [("winter", "a", 1), ("winter", "b", 2), ("spring", "a", 2), ("spring", "b", 1)]:
        write_run(home, first_right(right, 2), season=season, agent=agent)
    publish(home)
    ranks = "select season, rank, ranked_entries from season_ranks where agent = 'a' order by season_started_at"
    assert query(home, ranks) == [("winter", 2, 2), ("spring", 1, 2)]
    assert "DOUBLE" not in {column[1] for column in query(home, "describe season_ranks")}


def test_after_an_invalidation_the_best_remaining_run_takes_the_row_and_nothing_is_lost(home):
    folders = [write_run(home, first_right(right, 3)) for right in (2, 3, 1)]
    before = files(folders[1])
    invalidate(folders[1], "It read\nthe goldens.")
    invalidate(folders[1], "Second thoughts.")
    assert board(home, "run_id, rank, attempts") == [("run0", 1, 3)]
    assert query(home, "select run_id, accuracy, unranked_reason, invalidation_reason from runs")[1] == (
        ("run1", 1, "invalidated", "It read the goldens.")
    )
    assert before.items() < files(folders[1]).items()


def test_rescoring_adds_a_record_and_the_same_verdicts_again_add_none(home):
    folder = write_run(home, "RRR RRR")
    first = verdicts_file(folder, "offline").read_bytes()
    for rescored in ("RRR WWW", "RRR WWW", "WWW WW?"):
        save_verdicts(folder, verdicts_of(rescored, scorer_version="s2"))
    assert board(home, "accuracy, scorer_version") == [(0, "s2")]
    assert query(home, "select scoring, scorer_version, accuracy, undecided, counts from scorings") == [
        (1, "s1", 1, 0, False),
        (2, "s2", 0.5, 0, False),
        (3, "s2", 0, 1, True),
    ]
    assert first in files(folder).values()


def test_a_crash_while_rescoring_loses_and_doubles_nothing(home, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    folder = write_run(home, "RRR")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Verdicts, "save", full_disk)
        save_verdicts(folder, verdicts_of("WWW"))
    assert len(stored_scorings(folder)[0]) == 1
    save_verdicts(folder, verdicts_of("WWW"))
    assert [scoring.verdicts[0].correct for scoring in stored_scorings(folder)[0]] == [True, False]


def test_a_withdrawn_scorer_ranks_nothing_until_the_run_is_rescored(home):
    folder = write_run(home, "RRR")
    withdraw_scorer(home, "s1", "It passed every negative number.")
    assert board(home, "rank, unranked_reason") == [(None, "withdrawn scorer (s1)")]
    save_verdicts(folder, verdicts_of("WWW", scorer_version="s2"))
    assert board(home, "rank, accuracy") == [(1, 0)]
    assert query(home, "select withdrawn_reason from scorings") == [("It passed every negative number.",), (None,)]


def test_grading_after_closing_moves_no_rank_unless_the_scorer_was_withdrawn(home):
    graded, ungraded = write_run(home, "RRR"), write_run(home, "RRR", agent="slow", judge=None)
    write_state(home, closed_at=datetime.now(UTC))
    for folder in (graded, ungraded):
        save_verdicts(folder, verdicts_of("WWW", scorer_version="s2"))
    assert board(home, "rank, accuracy, unranked_reason") == [(1, 1, None), (None, 0, "graded after the season closed")]
    withdraw_scorer(home, "s1", "Faulty.")
    assert board(home, "rank, accuracy")[0] == (1, 0)


def test_a_sealed_seed_is_shown_only_once_the_season_has_closed(home):
    commitment = seal_new_seed(home)
    write_run(home, "RRR", receipt={"seed": None, "commitment": commitment})
    publish(home)
    assert query(home, "select revealed_seed from seasons") == [(None,)]
    write_state(home, closed_at=START)
    publish(home)
    assert commitment_to(int(query(home, "select revealed_seed from seasons")[0][0])) == commitment
