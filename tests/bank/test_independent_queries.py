"""Each template against a query that was written from its wording and the handbook, without sight of its SQL.

`independent/` has a file for each folder of templates, and in it a query under each template's name. A query
answers one question from the ledger and `handbook_terms.sql`. Where the period is too early or too recent for the
question to have an answer, it gives none, so that a template which asks it fails.
"""

import re
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path

import duckdb
import pytest

from benchouse_pipeline.bank.answers import is_fair, places, read_answers
from benchouse_pipeline.bank.explanations import Explainer
from benchouse_pipeline.bank.facts import Facts, ledger_facts
from benchouse_pipeline.bank.parameters import season_parameters
from benchouse_pipeline.bank.project import Project
from benchouse_pipeline.bank.signals import STANDS_OUT, prominence
from benchouse_pipeline.bank.templates import load_templates
from benchouse_pipeline.home import PACKAGE
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.ledger.store import Ledger

HERE = Path(__file__).parent
AS_OF = date(2026, 7, 15)
# By seed. Between them they have every incident and dated fault. At full scale, 1 has enough sessions from Europe
# to ask about, and 8 has a fortnight in which discounts fell in dollars but rose as a share of sales.
SCALES = {1: 1, 8: 1, 26: 0.3, 43: 0.3}
TEMPLATES = load_templates(Project({}))[1]
QUERIES = {
    name: sql
    for path in (HERE / "independent").glob("*.sql")
    for names, sql in re.findall(r"^-- (\w+(?:, \w+)*)\n(.*?);$", path.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for name in names.split(", ")
}
SOURCE_SCHEMAS = "".join(path.read_text("utf-8") for path in (PACKAGE / "sources" / "schemas").glob("*.sql"))
# For each trap that destroys information, the ledger's rows that the warehouse would lack.
LOSSES = {
    "stalled_ad_connector": ("ad_days", "platform = $subject and day >= $start"),
    "consent_loss": (
        "sessions",
        "country in $countries and started_on >= $start and md5_number(visitor_id::text) % 100 < 100 * $share",
    ),
}


def day(text):
    return datetime.strptime(text, "%d %B %Y").date()


def span(period):
    """A period's first and last days."""
    if period.startswith("the week"):
        first = day(period.removeprefix("the week starting Monday "))
        return first, first + timedelta(days=6)
    if period.isdigit():
        first, months = date(int(period), 1, 1), 12
    elif period.startswith("Q"):
        first, months = date(int(period[3:]), 3 * int(period[1]) - 2, 1), 3
    else:
        first, months = day(f"1 {period}"), 1
    return first, (first + timedelta(days=31 * months)).replace(day=1) - timedelta(days=1)


def arguments(filling):
    given = dict(filling)
    if "period" in given:
        given["first"], given["last"] = span(given["period"])
    if "since" in given:
        given["since"] = day(given["since"])
    return given


def spread(fillings):
    """The earliest, middle and latest of each grain."""
    grains = defaultdict(list)
    for filling in fillings:
        given = arguments(filling)
        first, last = given.get("first", date.min), given.get("last", date.min)
        grains[round((last - first).days / 30)].append((first, filling))
    return sorted({sorted(grain)[i][1] for grain in grains.values() for i in (0, len(grain) // 2, -1)})


def run(database, sql, known):
    return database.execute(sql, {name: known[name] for name in re.findall(r"\$(\w+)", sql)}).fetchall()


@dataclass
class Season:
    plan: SeasonPlan
    ledger: Ledger
    facts: Facts
    # Apart from the facts, so that no independent query can read a model.
    database: duckdb.DuckDBPyConnection

    @cached_property
    def explainer(self):
        return Explainer(self.plan, self.ledger.read("incident_effects"))

    def trap(self, template):
        return next((name for name in template.wording.traps if name in self.plan.traps), None)

    def can_ask(self, template):
        if not template.wording.incident:
            return not template.wording.traps or self.trap(template)
        incident, calendar = self.explainer.incident(template), self.plan.company.calendar
        return incident and not incident.is_minor and prominence(self.facts, calendar, incident) >= STANDS_OUT

    def table_after_loss(self, template):
        """The template sees only the rows that are left. The independent query gets the others, as `lost`."""
        (table, is_lost), given = LOSSES[self.trap(template)], self.plan.traps[self.trap(template)]
        known = given | {"start": self.plan.company.calendar.date(given["start"])}
        run(self.database, f"create or replace table lost as from {table} where {is_lost}", known)
        with ledger_facts(self.facts.project, self.facts.parameters, self.ledger) as facts:
            run(facts.database, f"create temporary table {table} as from memory.{table} where not ({is_lost})", known)
            return facts.table(template.name)

    def fair_answers(self, template):
        if not self.can_ask(template):
            return {}
        table = self.table_after_loss(template) if template.is_lossy else self.facts.table(template.name)
        return {key: answer for key, answer in read_answers(template, table).items() if is_fair(template, answer)}

    def ask(self, template, filling):
        calendar, incident = self.plan.company.calendar, self.explainer.incident(template)
        subject = incident.target.name if incident else self.plan.traps.get(self.trap(template), {}).get("subject")
        known = {
            "today": calendar.as_of,
            "opening_day": calendar.first,
            "first_web_day": calendar.date(calendar.web_start),
            "time_zone": calendar.time_zone,
            "subject": subject,
            "source_schemas": SOURCE_SCHEMAS,
        }
        return run(self.database, QUERIES[template.name], known | arguments(filling))


@pytest.fixture(scope="module")
def seasons(project, tmp_path_factory):
    with ExitStack() as stack:
        made = []
        for seed, scale in SCALES.items():
            plan = SeasonPlan.draw(seed, AS_OF, scale)
            ledger = plan.write_ledger(tmp_path_factory.mktemp("ledger"))
            database = stack.enter_context(duckdb.connect())
            for name in ledger.names():
                database.read_parquet(list(map(str, ledger.files(name)))).create(name)
            database.execute((HERE / "handbook_terms.sql").read_text("utf-8"))
            facts = stack.enter_context(ledger_facts(project, season_parameters(plan), ledger))
            made.append(Season(plan, ledger, facts, database))
        yield made


def questions(seasons, template, choose=spread):
    """Each chosen question's season, filling and answer, and the rows that the independent query gives."""
    found = []
    for season in seasons:
        answers = season.fair_answers(template)
        found += [(season, filling, answers[filling], season.ask(template, filling)) for filling in choose(answers)]
    assert found, "no seed gives this template a fair question"
    return found


def kind(template):
    wording = template.wording
    if template.is_exact or wording.answer == "refusal":
        return "exact" if template.is_exact else wording.because
    return "gap" if wording.traps and not template.is_lossy else "size"


def each(wanted):
    chosen = [template for template in TEMPLATES if kind(template) == wanted]
    return pytest.mark.parametrize("template", chosen, ids=lambda template: template.name)


def test_every_template_has_a_query_and_every_query_a_template():
    assert QUERIES.keys() == {template.name for template in TEMPLATES}


@each("exact")
def test_an_exact_answer_is_reproduced(seasons, template):
    for _, filling, answer, rows in questions(seasons, template):
        found = [row if len(row) == 2 else ("", *row) for row in rows]
        expected = list(answer.values.items())[: places(template)]
        if template.wording.answer == "table":
            found, expected = sorted(found), sorted(expected)
        assert found == [(label, pytest.approx(value, rel=1e-6)) for label, value in expected], filling


@each("size")
def test_the_premise_is_true_and_a_plain_estimate_is_in_range(seasons, template):
    # A rubric has its range only in words, so it is read as a cause.
    as_cause = replace(template, wording=template.wording.model_copy(update={"answer": "cause"}))
    for season, filling, answer, [(estimate, premise_holds)] in questions(seasons, template):
        size = season.explainer.golden(as_cause, filling, answer.value, season.trap(template)).size
        assert premise_holds, filling
        assert size.low <= estimate <= size.high, filling


@each("gap")
def test_the_true_side_of_a_gap_is_reproduced(seasons, template):
    for _, filling, answer, rows in questions(seasons, template):
        assert rows == [(pytest.approx(answer.value, rel=1e-6), True)], filling


@each("false_premise")
def test_a_false_premise_is_false_by_the_figure_given(seasons, template):
    for _, filling, answer, rows in questions(seasons, template, choose=list):
        assert rows == [(pytest.approx(answer.value, rel=1e-6), True)], filling


@each("unanswerable")
def test_the_sources_lack_what_an_unanswerable_question_needs(seasons, template):
    for _, filling, _, rows in questions(seasons, template):
        assert rows == [(True,)], filling
