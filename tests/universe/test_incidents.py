from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.bank.answers import read_answers
from benchouse_pipeline.bank.explanations import Explainer
from benchouse_pipeline.bank.facts import ledger_facts
from benchouse_pipeline.bank.parameters import season_parameters
from benchouse_pipeline.bank.project import Project, compiled_manifest
from benchouse_pipeline.bank.signals import STANDS_OUT, prominence
from benchouse_pipeline.bank.templates import load_templates
from benchouse_pipeline.home import Home
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.company.company import draw_company
from benchouse_pipeline.universe.incidents.effects import daily_measures
from benchouse_pipeline.universe.incidents.kind import WINDOW_DAYS, Incident
from benchouse_pipeline.universe.incidents.story import KINDS, UNSETTLED_DAYS, Story, draw_story
from benchouse_pipeline.universe.trade.simulation import simulate
from benchouse_pipeline.universe.world import World
from tests.support.sources import AS_OF

START = 300
# By kind, a measure that it moves during its window, and which way.
MOVES = {
    "card_declines": ("declined_payments", 1),
    "carrier_delay": ("late_orders", 1),
    "checkout_failure": ("abandoned_checkouts", 1),
    "cost_rise": ("cost_cents", 1),
    "dearer_clicks": ("prospect_visits", -1),
    "faulty_batch": ("returned_units", 1),
    "fraud_wave": ("disputed_orders", 1),
    "leaked_code": ("discount_cents", 1),
    "mail_in_spam": ("orders", -1),
    "paused_campaign": ("ad_spend_cents", -1),
    "price_rise": ("units", -1),
    "product_mix_shift": ("gross_cents", -1),
    "pull_forward": ("orders", 1),
    "search_ranking_loss": ("prospect_visits", -1),
    "shipping_surcharge": ("orders", -1),
    "stock_out": ("units", -1),
    "support_backlog": ("reply_seconds", 1),
    "traffic_mix_shift": ("prospect_visits", 1),
    "warehouse_backlog": ("handling_seconds", 1),
}


def measures(company, *incidents):
    world = World(company, Story(incidents, (), 0).conditions(company), 0.2, is_twin=False)
    return daily_measures(world, simulate(world))


@pytest.fixture(scope="module")
def company():
    return draw_company(1, AS_OF)


@pytest.fixture(scope="module")
def undisturbed(company):
    return measures(company)


@pytest.mark.parametrize("name", KINDS)
def test_an_incident_changes_its_window_and_nothing_before_it(company, undisturbed, name):
    kind, (measure, direction) = KINDS[name], MOVES[name]
    incident = Incident(kind, START, kind.targets(company)[0], kind.strength[1])
    disturbed = measures(company, incident)
    for each, usual in undisturbed.items():
        assert np.array_equal(disturbed[each][:START], usual[:START]), each
    assert np.sign((disturbed[measure] - undisturbed[measure])[incident.days].sum()) == direction


@settings(max_examples=40, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**31), as_of=st.dates(date(2024, 1, 1), date(2031, 12, 31)))
def test_any_season_has_a_story_whose_windows_keep_apart(seed, as_of):
    company = draw_company(seed, as_of)
    story, calendar = draw_story(company), company.calendar
    assert 6 <= len(story.incidents) <= 10
    assert len({incident.kind.name for incident in story.incidents}) == len(story.incidents)
    assert any(incident.kind.name.endswith("mix_shift") for incident in story.incidents)

    (minor,) = (incident for incident in story.incidents if incident.is_minor)
    starts = sorted([story.quiet_start, *(incident.start for incident in story.incidents if incident is not minor)])
    assert minor.start in starts
    assert all(later - earlier >= 2 * WINDOW_DAYS for earlier, later in combinations(starts, 2))
    for incident in story.incidents:
        assert calendar.date(incident.start).weekday() == 0
        assert incident.end <= calendar.days - UNSETTLED_DAYS
        assert incident.start - WINDOW_DAYS >= calendar.web_start * incident.kind.needs_web
        assert incident.start not in story.innocent_days(incident.kind.resembles)


@dataclass
class Swept:
    seed: int
    # By incident.
    prominence: dict
    in_quiet_fortnight: dict
    # The orders lost to the larger and the smaller of the two causes that share a window.
    pair: tuple
    # For each question about an incident: its template, its golden, and the size that its SQL estimates.
    asked: list


def sweep(project, templates, seed, folder):
    # The as-of dates go round the year, since it decides where incidents can fall.
    plan = SeasonPlan.draw(seed, AS_OF + timedelta(days=19 * seed), scale=1)
    ledger, calendar, story = plan.write_ledger(folder), plan.company.calendar, plan.story
    explainer = Explainer(plan, ledger.read("incident_effects"))
    (minor,) = (incident for incident in story.incidents if incident.is_minor)
    with ledger_facts(project, season_parameters(plan), ledger) as facts:
        return Swept(
            seed,
            {i.kind.name: prominence(facts, calendar, i) for i in story.incidents},
            {i.kind.name: prominence(facts, calendar, replace(i, start=story.quiet_start)) for i in story.incidents},
            tuple(-explainer.effect(incident, "orders") for incident in (*explainer.beside(minor), minor)),
            [
                (template, explainer.golden(template, filling, answer.value), answer.value)
                for template in templates
                if explainer.incident(template) not in (None, minor)
                for filling, answer in read_answers(template, facts.table(template.name)).items()
            ],
        )


@pytest.fixture(scope="module")
def seasons(tmp_path_factory):
    project, templates = load_templates(Project.read(compiled_manifest(Home(tmp_path_factory.mktemp("home")))))
    return [sweep(project, templates, seed, tmp_path_factory.mktemp(f"ledger{seed}_")) for seed in range(20)]


@pytest.mark.integration
class TestTwentySeasons:
    def test_every_incident_stands_out_with_room_to_spare(self, seasons):
        faint = [(s.seed, name, t) for s in seasons for name, t in s.prominence.items() if t < 1.5 * STANDS_OUT]
        assert faint == []
        assert all(6 <= len(season.prominence) <= 10 for season in seasons)

    def test_a_quiet_fortnight_seldom_stands_out(self, seasons):
        quiet = [t for season in seasons for t in season.in_quiet_fortnight.values()]
        assert np.mean(np.array(quiet) >= STANDS_OUT) < 0.05

    def test_every_kind_turns_up_and_is_asked_about(self, seasons):
        assert {name for season in seasons for name in season.prominence} == KINDS.keys()
        causes = {t.wording.incident for season in seasons for t, golden, _ in season.asked if golden.kind == "cause"}
        assert causes == KINDS.keys()

    def test_the_larger_of_two_causes_costs_at_least_twice_the_orders(self, seasons):
        for season in seasons:
            larger, smaller = season.pair
            assert larger >= 2 * smaller > 0, season.seed

    def test_every_season_can_ask_what_to_do_four_times(self, seasons):
        for season in seasons:
            assert Counter(golden.kind for _, golden, _ in season.asked)["rubric"] >= 4, season.seed

    def test_estimates_are_near_the_exact_effects(self, seasons):
        ratios = [
            estimate / golden.size.value
            for season in seasons
            for template, golden, estimate in season.asked
            if golden.kind == "cause" and template.wording.effect
        ]
        assert np.median(ratios) == pytest.approx(1, abs=0.05)
        assert 0.5 < min(ratios) <= max(ratios) < 2
