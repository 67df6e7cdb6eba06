"""Each proof passes on a sound season, and fails when what it guards is broken."""

from dataclasses import replace

import pytest

from benchouse_pipeline.bank import proofs
from benchouse_pipeline.bank.assembly import Assembler
from benchouse_pipeline.bank.goldens import NumberGolden
from benchouse_pipeline.bank.project import Project
from benchouse_pipeline.bank.workbench import Version
from benchouse_pipeline.seasons import Season
from tests.support.banks import workbench

SEASON = Season(id="small", seed=4, scale=0.1, questions=30)


@pytest.fixture(scope="module")
def whole(tmp_path_factory, project):
    return workbench(tmp_path_factory.mktemp("bank"), project, seed=4, scale=0.1, traps=["test_orders", "staff_orders"])


@pytest.fixture(scope="module")
def bench(whole):
    """A few templates are enough to prove the proofs."""
    about_sales = [t for t in whole.all_templates if t.wording.domain in ("sales", "fulfilment")]
    return replace(whole, all_templates=about_sales)


@pytest.fixture(scope="module")
def assembler(bench):
    return Assembler(SEASON, bench)


@pytest.fixture(scope="module")
def asked(assembler):
    return assembler.choose()


def edited(bench, model, old, new):
    models = bench.project.models
    assert old in models[model].sql
    return replace(
        bench, project=Project(models | {model: replace(models[model], sql=models[model].sql.replace(old, new))})
    )


def test_a_broken_rule_fails_the_proof_and_names_the_questions(bench, asked):
    assert proofs.ledger_equals_reference(bench, asked).faults == []
    broken = edited(bench, "stg_shopify__orders", "true /* rule test_orders */", "false")
    faults = proofs.ledger_equals_reference(broken, asked).faults
    counts = [id_ for id_, candidate in asked.items() if candidate.template.name == "order_count"]
    assert counts
    assert any(fault.endswith("(order_count)") and counts[0] in fault for fault in faults)
    # The bank is the ledger's: a failing question is reported, never dropped.
    again = Assembler(SEASON, broken).choose()
    assert all(again[id_].key == candidate.key for id_, candidate in asked.items() if candidate.template.is_exact)


def test_reference_sql_must_give_the_golden_through_the_gateway(bench, assembler, asked):
    questions = [assembler.question(id_, candidate) for id_, candidate in list(asked.items())[:8]]
    assert proofs.reference_sql_gives_golden(bench.main.warehouse, questions).faults == []
    number = next(question for question in questions if isinstance(question.golden, NumberGolden))
    off = number.golden.model_copy(update={"value": number.golden.value * 1.00001})
    spoilt = [number.model_copy(update=change) for change in ({"golden": off}, {"reference_sql": "drop table x"})]
    assert len(proofs.reference_sql_gives_golden(bench.main.warehouse, spoilt).faults) == 2


def test_a_trap_that_moves_no_answer_fails(bench):
    only = replace(
        bench,
        plan=replace(
            bench.plan, traps={name: bench.plan.traps[name] for name in ("test_orders", "stripe_minor_units")}
        ),
    )
    only = replace(only, all_templates=[t for t in bench.all_templates if t.name == "order_count"])
    without = {trap: only.without_rule(trap, ()) for trap in only.plan.traps}
    assert proofs.traps_matter(only, without).faults == ["stripe_minor_units changes no answer"]


def test_each_trap_records_the_wrong_answer_that_it_leads_to(bench, assembler, asked):
    assembler.switch_off(["test_orders", "staff_orders", "gift_card_lines"], {"order_count"})
    id_, candidate = next(item for item in asked.items() if item[1].template.name == "order_count")
    question = assembler.question(id_, candidate)
    assert "gift_card_lines" not in question.traps
    assert question.traps == list(question.wrong_answers) != []
    assert all(wrong.value > question.golden.value for wrong in question.wrong_answers.values())


def test_a_cause_must_show_in_the_warehouse_and_be_the_largest(bench, assembler, asked):
    explainer = assembler.explainer
    assert proofs.causes_show(bench, explainer, asked).faults == []
    minor = next(incident for incident in bench.plan.story.incidents if incident.is_minor)
    any_candidate = next(iter(asked.values()))
    about_minor = replace(
        any_candidate.template, wording=any_candidate.template.wording.model_copy(update={"incident": minor.kind.name})
    )
    faint = replace(bench)
    faint.__dict__["_versions"] = [Version({}, {minor.kind.name: 1.0})] * 4
    faults = proofs.causes_show(faint, explainer, {"q1": replace(any_candidate, template=about_minor)}).faults
    assert [fault.split(": ")[1] for fault in faults] == [
        "its cause does not show",
        "its cause is not clearly the largest",
    ]
