"""What must hold of every trap. A new trap is picked up by itself."""

from dataclasses import replace
from datetime import timedelta
from itertools import combinations

import pytest

from benchouse_pipeline.bank.project import Project
from benchouse_pipeline.sources.catalogue import all_traps, rule_parameters
from benchouse_pipeline.sources.evidence import evidence_faults
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.sources.warehouse import SOURCES
from benchouse_pipeline.universe.incidents.story import KINDS, UNSETTLED_DAYS
from tests.support.command import ROOT
from tests.support.sources import AS_OF, fact_differences, land

ROTATING = {name for name, trap in all_traps().items() if trap.rotates}


@pytest.fixture(scope="module")
def with_all(tmp_path_factory):
    return land(tmp_path_factory.mktemp("all"), seed=3, scale=0.05, traps="all")


@pytest.fixture(scope="module")
def with_none(tmp_path_factory):
    return land(tmp_path_factory.mktemp("none"), seed=3, scale=0.05, traps=())


def facts_of(project: Project):
    return [name for name, model in project.models.items() if model.layer == "reference"]


def test_there_are_enough_traps_over_all_seven_connectors():
    assert len(all_traps()) >= 32
    assert len(ROTATING) >= 22
    assert {trap.source for trap in all_traps().values()} == set(SOURCES) - {"finance"}


def test_every_trap_has_its_rule_unless_it_destroys_information(project):
    rules = set().union(*(model.rules for model in project.models.values()))
    assert rules == {name for name, trap in all_traps().items() if trap.has_rule}


def test_evidence_fires_exactly_for_what_is_planted(with_all, with_none):
    assert evidence_faults(with_all.warehouse, with_all.plan.traps) == {}
    assert evidence_faults(with_none.warehouse, with_none.plan.traps) == {}


def test_the_evidence_check_notices_a_wrong_plan(with_all, with_none):
    assert evidence_faults(with_none.warehouse, with_all.plan.traps).keys() == ROTATING
    assert evidence_faults(with_all.warehouse, with_none.plan.traps).keys() == ROTATING
    misplanned = with_all.plan.traps | {"staff_orders": {"staff_tag": "other"}}
    assert evidence_faults(with_all.warehouse, misplanned) == {"staff_orders": "does not reveal its staff_tag"}


def test_traps_never_change_the_ledger(with_all, with_none):
    assert all(with_all.ledger.read(name).equals(with_none.ledger.read(name)) for name in with_all.ledger.names())


def test_the_reference_layer_rebuilds_the_ledger_through_every_trap_at_once(project, with_all):
    """But for the unsettled last days, where two traps destroy rows."""
    unsettled = AS_OF - timedelta(days=UNSETTLED_DAYS)
    with with_all.reference(project) as reference, with_all.truth(project) as truth:
        for name in facts_of(project):
            extra, lost = fact_differences(reference, truth, name)
            assert extra == [], name
            if name in ("sessions", "ad_days"):
                lost = [row for row in lost if next(v for v in row if isinstance(v, type(AS_OF))) < unsettled]
            assert lost == [], name


def test_without_their_traps_the_rotating_rules_change_nothing(project, with_none):
    with with_none.reference(project, ignoring=ROTATING) as reference, with_none.truth(project) as truth:
        assert {name: fact_differences(reference, truth, name) for name in facts_of(project)} == dict.fromkeys(
            facts_of(project), ([], [])
        )


def test_seasons_share_about_half_of_their_traps_and_few_of_their_parameters():
    plans = [SeasonPlan.draw(seed, AS_OF, 1).traps for seed in range(20)]
    pairs = list(combinations(plans, 2))
    shared = [len(a.keys() & b.keys() & ROTATING) / len(a.keys() & ROTATING) for a, b in pairs]
    assert 0.4 < sum(shared) / len(shared) <= 0.6
    assert set().union(*plans) == set(all_traps())
    both = [(x[key], y[key]) for x, y in (map(rule_parameters, pair) for pair in pairs) for key in x.keys() & y.keys()]
    assert sum(a == b for a, b in both) / len(both) < 0.2


def test_a_trap_is_the_same_whichever_others_are_drawn(with_all):
    drawn = replace(with_all.plan, traps=SeasonPlan.draw(3, AS_OF, 0.05).traps).traps
    assert drawn == {name: with_all.plan.traps[name] for name in drawn}


def test_the_docs_list_every_trap_and_incident():
    page = (ROOT / "docs/company.md").read_text()
    assert [name for name in (*all_traps(), *KINDS) if f"`{name}`" not in page] == []
