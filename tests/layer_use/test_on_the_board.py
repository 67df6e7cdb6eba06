"""The rules on freezing, a layer's figures and the difference that it made, on runs written by hand."""

import json
from datetime import timedelta

import pytest

from benchouse_pipeline.board.naming import find_run
from benchouse_pipeline.board.pairing import compare_runs
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.withdrawals import invalidate
from benchouse_pipeline.exchange.origin import origin_file
from benchouse_pipeline.home import Home
from benchouse_pipeline.pages.site.build import site_files
from benchouse_pipeline.pages.site.public import read_public
from benchouse_pipeline.runs import layer_rules as rules
from benchouse_pipeline.runs.layer_store import LayerFigures, LayerRecord, LayerStore, StoredScore
from benchouse_pipeline.runs.records import RunLayer
from benchouse_pipeline.season_state import terms_of
from benchouse_pipeline.seasons import Season, commitment_to
from tests.board.made_runs import START, TRAP, board, first_right, query, write_run, write_terms

A, B = (RunLayer(format="cube", sha256=letter * 64) for letter in "ab")
REFERENCE = RunLayer(format="metricflow", sha256="c" * 64, is_reference=True)
OPEN, TIMED, SEALED = {"seed": 1}, {"seed": 1, "onboarding_hours": 10}, {"commitment": commitment_to(1)}
LATE = "layer frozen late (after {:.1f} h, not within {} h)"


def at(hours):
    return START + timedelta(hours=hours)


def event(name, hours, layer=None, entrant="Acme", **fields):
    return LayerRecord(event=name, at=at(hours), entrant=entrant, layer=layer, **fields)


def frozen(hours, layer=A, by_command=True, **fields):
    return event("frozen", hours, layer, by_command=by_command, **fields)


ONBOARDED = event("onboarded", 0)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.mark.parametrize(
    ("season", "records", "layer", "faults"),
    [
        (TIMED, [ONBOARDED, frozen(10)], A, []),
        (TIMED, [ONBOARDED, frozen(10.1)], A, [LATE.format(10.1, 10)]),
        (TIMED, [ONBOARDED, event("onboarded", 9), frozen(11)], A, [LATE.format(11, 10)]),
        (SEALED, [ONBOARDED, frozen(72)], A, []),
        (SEALED, [ONBOARDED, frozen(73)], A, [LATE.format(73, 72)]),
        (TIMED, [frozen(1)], A, [rules.NO_ONBOARDING]),
        (TIMED, [ONBOARDED], A, [rules.NOT_FROZEN]),
        (TIMED, [ONBOARDED, frozen(1, entrant="Rival")], A, [rules.NOT_FROZEN]),
        (TIMED, [ONBOARDED, frozen(1), frozen(2, B, by_command=False)], B, [rules.CHANGED]),
        (TIMED, [ONBOARDED, frozen(1), frozen(2, B)], B, []),
        (TIMED, [ONBOARDED, frozen(1), frozen(2, B)], A, [rules.CHANGED]),
        (TIMED, [ONBOARDED, frozen(1), frozen(11, B)], B, [rules.CHANGED]),
        (TIMED, [ONBOARDED, frozen(1), frozen(11, B), frozen(12)], A, []),
        (TIMED, [ONBOARDED, frozen(1)], A.model_copy(update={"format": "lookml"}), [rules.CHANGED]),
        (TIMED, [ONBOARDED, event("pack", 1, entrant=" ACME"), frozen(2)], A, [rules.AFTER_QUESTIONS]),
        (TIMED, [ONBOARDED, event("pack", 1, entrant="Rival"), frozen(2), event("pack", 3)], A, []),
        (TIMED, [], REFERENCE, []),
        (TIMED, [], None, [rules.NOT_FROZEN]),
        (SEALED, [], None, []),
        (SEALED, [ONBOARDED], None, [rules.NOT_FROZEN]),
        (OPEN, [event("pack", 0), frozen(1), frozen(2, B, by_command=False)], B, []),
        (OPEN, [ONBOARDED, frozen(90), frozen(91, B, by_command=False)], B, [rules.CHANGED]),
        (OPEN, [frozen(1), frozen(2, B, by_command=False), event("onboarded", 101)], B, []),
    ],
)
def test_the_rules_on_freezing(season, records, layer, faults):
    entrants = rules.Entrants(terms_of(Season(id="toy", **season)), records, [])
    assert entrants.named("acme").faults(layer, at(100)) == faults


def layered(home, right=30, layer=A, hours=5, **header):
    usual = {"agent": "acme", "semantic_layer": "ours", "layer": layer, "receipt": {"started_at": at(hours)}}
    return write_run(home, first_right(right), **usual | header)


def add(home, *records):
    for record in records:
        LayerStore(home, "toy").add(record)


def score(home, layer=A, **figures):
    figures = {"coverage": 0.42, "baseline": 0.9, "enrichment": 7, "unreadable": 1} | figures
    StoredScore(bank_key="k", figures=LayerFigures(**figures)).save(LayerStore(home, "toy").score_file("v1", layer))


@pytest.mark.parametrize(
    ("earlier", "reason"),
    [
        ({"purpose": "trial"}, rules.AFTER_QUESTIONS),
        ({"agent": "other", "entrant": "ACME"}, rules.AFTER_QUESTIONS),
        ({"agent": "other"}, None),
        ({"receipt": {"started_at": at(3)}}, None),
    ],
)
def test_a_layer_frozen_after_its_entrant_was_asked_is_shown_and_not_ranked(home, earlier, reason):
    write_terms(home, onboarding_hours=10)
    write_run(home, "RRR", **{"agent": "acme", "receipt": {"started_at": at(1)}} | earlier)
    add(home, ONBOARDED, frozen(2))
    layered(home)
    assert ("ours", None if reason else 1, 0.75, reason) in board(
        home, "semantic_layer, rank, accuracy, unranked_reason"
    )


def test_a_pack_for_nobody_in_particular_counts_against_imported_runs(home):
    write_terms(home, onboarding_hours=10)
    add(home, ONBOARDED, event("pack", 1, entrant=None), frozen(2))
    layered(home)
    origin_file(layered(home, hours=6)).write_text("{}")
    expected = [("layer", None), ("layer_self_reported", rules.AFTER_QUESTIONS)]
    assert board(home, "division, unranked_reason") == expected


def test_coverage_and_enrichment_alter_no_score_or_rank(home):
    layered(home, 20)
    layered(home, 30, B, agent="rival")
    write_run(home, first_right(10))
    rest = "columns(lambda name: name not like 'layer_%')"
    unscored = board(home, rest)
    score(home, coverage=1, enrichment=500)
    score(home, B, coverage=0, enrichment=0)
    assert board(home, rest) == unscored
    assert board(home, "agent, division, rank, layer_coverage, layer_baseline, layer_enrichment") == [
        ("mine", "raw", 1, None, None, None),
        ("rival", "layer", 1, 0, 0.9, 0),
        ("acme", "layer", 2, 1, 0.9, 500),
    ]


@pytest.mark.parametrize(
    ("raw", "paired"),
    [
        ({"agent": "plain", "system_fingerprint": "same"}, [(True,)]),
        ({"agent": "Acme", "system_fingerprint": "other"}, [(False,)]),
        ({"agent": "acme"}, [(None,)]),
        ({"agent": "plain", "system_fingerprint": "other"}, []),
        ({"agent": "acme", "model": "another"}, []),
        ({"agent": "acme", "build": "2"}, []),
        ({"agent": "acme", "purpose": "trial"}, []),
        ({"agent": "acme", "max_steps": 5}, []),
        ({"agent": "acme", "receipt": {"isolation": "none"}}, []),
    ],
)
def test_runs_are_paired_by_their_settings_or_else_their_name(home, raw, paired):
    write_run(home, first_right(10), **raw)
    layered(home, system_fingerprint="same")
    publish(home)
    assert query(home, "select same_settings from layer_effects") == paired


def test_the_difference_is_against_the_best_standing_raw_run_and_is_shown_everywhere(home, benchouse):
    raw = [write_run(home, first_right(right), agent="acme", system_fingerprint="same") for right in (5, 10, 35)]
    invalidate(raw[2], "Wrong.")
    layered(home, system_fingerprint="same")
    score(home)
    found = compare_runs(home, raw[1], find_run(home, "toy/acme"))
    effect = benchouse.json(home, "board")[1]["layer_effect"]
    assert (effect["raw_run_id"], effect["difference"], effect["gained"], effect["lost"]) == ("run1", 0.5, 20, 0)
    assert (effect["ci_low"], effect["ci_high"], effect["finding"]) == (found.ci_low, found.ci_high, "better")
    interval = f"{100 * found.ci_low:+.1f} to {100 * found.ci_high:+.1f}"
    printed = " ".join(benchouse(home, "board").split())
    assert "coverage 42% (cube baseline 90%) · enrichment 7" in printed
    assert f"acme with layer ours: +50.0 points (95% CI {interval}): better" in printed
    page = dict(site_files(read_public(home.leaderboard)))["index.html"].decode()
    assert "coverage 42.0% (cube baseline 90.0%)</small><small>enrichment 7" in page
    assert f"<b>+50.0</b><small>{interval}</small>" in page


def test_a_damaged_score_keeps_no_run_off_the_board(home):
    layered(home)
    score(home)
    LayerStore(home, "toy").score_file("v1", A).write_text("{")
    assert board(home, "rank, layer_coverage") == [(1, None)]


def test_neither_a_failures_words_nor_the_reference_layers_hash_is_published(home):
    layered(home)
    layered(home, layer=REFERENCE, agent="lent")
    layered(home, layer=None, agent="labelled")
    StoredScore(bank_key="k", failure=f"rule:{TRAP}").save(LayerStore(home, "toy").score_file("v1", A))
    score(home, REFERENCE)
    files = dict(site_files(read_public(publish(home))))
    statuses = [(row["status"], row["sha256"]) for row in json.loads(files["data/layer_scores.json"])]
    assert statuses == [("could not be scored", A.sha256), ("scored", None), ("label only", None)]
    assert not [name for name, text in files.items() if TRAP.encode() in text or REFERENCE.sha256.encode() in text]
    assert query(home, "select count(rank) from leaderboard") == [(3,)]
