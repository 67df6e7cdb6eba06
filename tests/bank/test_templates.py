import re
from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

from benchouse_pipeline.bank.answers import Answer, is_fair, read_answers
from benchouse_pipeline.bank.facts import ledger_facts
from benchouse_pipeline.bank.handbook import handbook
from benchouse_pipeline.bank.parameters import season_parameters
from benchouse_pipeline.bank.selection import Candidate, select
from benchouse_pipeline.bank.templates import Template, Wording, load_templates
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.sources.catalogue import all_traps
from benchouse_pipeline.sources.season_plan import SeasonPlan
from benchouse_pipeline.universe.draws import Draws
from tests.support.command import code_blocks
from tests.support.sources import AS_OF


@pytest.fixture(scope="module")
def templates(project):
    return load_templates(project)[1]


def template(name="t", **wording):
    return Template(name, Wording(domain="sales", asks=("a", "b"), **wording))


def test_the_bank_covers_every_tier_and_domain(templates):
    tiers = Counter(each.wording.tier for each in templates)
    assert len(templates) >= 100
    assert (tiers["descriptive"] >= 60, tiers["diagnostic"] >= 28, tiers["prescriptive"] >= 12) == (True, True, True)
    assert len({each.wording.domain for each in templates}) == 9
    # Questions about causes share their wording on purpose, so that it gives no cause away.
    phrasings = [text for each in templates if each.is_exact for text in each.wording.asks]
    assert len(set(phrasings)) == len(phrasings)


def test_questions_and_the_handbook_name_no_table_column_or_trap(templates):
    page = handbook(SeasonPlan.draw(1, AS_OF, 1).company)
    assert "Today is 15 July 2026" in page
    traps = "|".join(name.replace("_", "[ _]") for name in all_traps() if all_traps()[name].rotates)
    for text in [re.sub(r"America/\w+", "", page), *(text for each in templates for text in each.wording.asks)]:
        assert not re.search(rf"[a-z]_[a-z]|{traps}", re.sub(r"{\w+}", "", text), re.IGNORECASE), text


def test_templates_read_facts_and_never_a_source_a_rule_or_the_clock(project):
    for model in project.models.values():
        assert not re.search(r"current_date|now\(|today\(", model.sql), model.name
        if model.layer == "goldens":
            assert not model.rules, model.name
            assert all(project.models[parent].layer != "staging" for parent in model.parents), model.name


@pytest.mark.parametrize(
    ("wording", "values", "fair"),
    [
        ({}, {"": 40}, True),
        ({}, {"": 3}, False),
        ({"unit": "percent"}, {"": 100}, False),
        ({"answer": "label"}, {"a": 9, "b": 8, "c": 8}, True),
        ({"answer": "label"}, {"a": 9, "b": 9, "c": 1}, False),
        ({"answer": "label"}, {"a": 9, "b": 1}, False),
        ({"answer": "label", "unit": "usd"}, {"a": 1001, "b": 1000, "c": 1}, False),
        ({"answer": "ranking"}, {"a": 9, "b": 8, "c": 7, "d": 7}, False),
        ({"answer": "ranking"}, {"a": 9, "b": 8, "c": 7, "d": 6, "e": 6}, True),
    ],
)
def test_ties_and_guessable_answers_are_not_asked(wording, values, fair):
    assert is_fair(template(**wording), Answer(values, {})) is fair


def test_a_template_with_two_rows_for_one_question_is_refused():
    with pytest.raises(CheckFailed, match="two rows"):
        read_answers(template(), pl.DataFrame({"period": ["May", "May"], "value": [1, 2]}))


def candidates(made, figures):
    return [Candidate(made, (("period", str(n)),), Answer({"": figure}, {}), None) for n, figure in enumerate(figures)]


def test_selection_spreads_over_templates_and_caps_each_incident():
    cause = {"tier": "diagnostic", "answer": "cause", "size": "it", "incident": "stock_out"}
    made = [template("a"), template("b"), template("c", **cause), template("d", **cause)]
    offered = {each.name: candidates(each, range(1000 * n, 1000 * n + 200)) for n, each in enumerate(made)}
    chosen = select(Season(id="s", seed=1, questions=101), Draws.from_seed(1), offered)
    counts = Counter(candidate.template.name for candidate in chosen)
    assert (counts["a"], counts["b"], counts["c"] + counts["d"]) == (49, 49, 3)
    with pytest.raises(BadInput, match="only 3 diagnostic questions, not 4"):
        select(Season(id="s", seed=1, questions={"diagnostic": 4}), Draws.from_seed(1), offered)


def test_no_two_questions_have_the_same_figure_for_the_same_period():
    offered = {name: candidates(template(name), range(50, 60)) for name in "ab"}
    chosen = select(Season(id="s", seed=1, questions=10), Draws.from_seed(1), offered)
    assert len({candidate.filling for candidate in chosen}) == 10


def test_questions_that_the_sql_audit_can_check_come_first():
    def with_twins(name, shifts):
        offered = candidates(template(name), range(100 * ord(name), 100 * ord(name) + len(shifts)))
        return [
            replace(c, twin=Answer({"": c.answer.value + shift}, {})) for c, shift in zip(offered, shifts, strict=True)
        ]

    offered = {"a": with_twins("a", [0, 0, 9, 0]), "b": with_twins("b", [0, 0]), "c": with_twins("c", [9, 0, 0])}
    chosen = select(Season(id="s", seed=1, questions=2), Draws.from_seed(1), offered)
    assert {candidate.key for candidate in chosen} == {offered["a"][2].key, offered["c"][0].key}


def test_the_docs_template_works_from_a_private_folder(project, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/big_baskets.sql").write_bytes(
        code_blocks("docs/extending.md", "sql")[0].replace("\n", "\r\n").encode("utf-8-sig")
    )
    extended, loaded = load_templates(project, tmp_path / "mine")
    mine = next(each for each in loaded if each.name == "big_baskets")
    plan = SeasonPlan.draw(1, AS_OF, 0.05)
    ledger = plan.write_ledger(tmp_path / "ledger")
    with ledger_facts(extended, season_parameters(plan), ledger) as facts:
        answers = read_answers(mine, facts.table(mine.name))
    sales = ledger.read("orders").filter(pl.col("ordered_on").dt.strftime("%Y-%m") == "2026-03", is_cancelled=False)
    assert answers[(("period", "March 2026"),)].value == pytest.approx(100 * (sales["units"] >= 3).mean())


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x", "select 1", "must start with its wording"),
        ("x", "{# {domain: sales, asks: [a, b]} #} from {{ ref('salse') }}", "did you mean 'sales'?"),
        ("x", "{# {domain: sales, asks: [a, b], answer: cause} #} select 1", "a cause needs size"),
        ("x", "{# {domain: sales, asks: [a]} #} select 1", "asks:"),
        ("orders", "{# {domain: sales, asks: [a, b]} #} select 1", "no other model has"),
    ],
)
def test_a_broken_private_template_is_named_with_its_cause(project, tmp_path, name, text, cause):
    (tmp_path / f"{name}.sql").write_text(text)
    with pytest.raises(BadInput, match=f"{name}.sql") as raised:
        load_templates(project, tmp_path)
    assert cause in str(raised.value)
