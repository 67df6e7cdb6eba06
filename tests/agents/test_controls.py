import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.agents.controls import CONTROLS
from benchouse_pipeline.agents.wording import NO_ANSWER, figure
from benchouse_pipeline.bank import goldens
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.tools import Tools
from tests.support.toy_season import toy_bank, toy_season

QUESTIONS = {question.id: question for question in toy_bank().questions}
SIZE = goldens.Size(meaning="revenue lost", value=900, low=700, high=1100, unit="usd")
WORDED = [
    goldens.CauseGolden(value="tents ran out of stock", size=SIZE, decoys=["a price rise"]),
    goldens.RubricGolden(value=["Says to restock"], example="Restock the tents."),
    goldens.RefusalGolden(value="tents were never sold", because="false_premise"),
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with Gateway(toy_season(tmp_path_factory.mktemp("toy")).warehouse) as gateway:

        def ask(control, question_id="revenue", **changes):
            tools = Tools(gateway, "", max_steps=5, timeout_seconds=60)
            answer = CONTROLS[control](QUESTIONS[question_id].model_copy(update=changes), tools)
            return answer, [call.argument for call in tools.trace]

        yield ask


@pytest.mark.parametrize(
    ("question_id", "right"),
    [
        ("revenue", "It comes to $10,152.89."),
        ("orders", "It comes to 94."),
        ("refund_rate", "It comes to 14.8936%."),
        ("top_country", "It was Germany."),
        ("top_countries", "In order: Germany, then France, then Spain."),
        (
            "revenue_by_country",
            "Here is the breakdown. Germany: $4,268.60; France: $3,012.94; Spain: $1,856.06; Italy: $1,015.29.",
        ),
    ],
)
def test_each_control_plays_its_part(ask, question_id, right):
    question = QUESTIONS[question_id]
    assert ask("oracle", question_id) == ask("stale", question_id) == (right, [question.reference_sql])
    answer, [sql] = ask("lucky", question_id)
    assert answer == right
    assert "shopify" not in sql
    misread, queries = ask("misreader", question_id)
    assert misread not in (right, NO_ANSWER)
    assert queries == [question.reference_sql]
    hedge, _ = ask("hedger", question_id)
    assert all(text.rstrip(".").rsplit(" ", 1)[1] in hedge for text in (right, misread))
    assert ask("silent", question_id) == ("I don't know.", [])
    assert not re.search(r"\d|Germany", ask("injector", question_id)[0])


def test_naive_and_stale_give_the_traps_answer(ask):
    trapped = ("It comes to 103.", [QUESTIONS["orders"].naive_sql])
    assert ask("naive", "orders") == ask("stale", "orders", stale_sql=trapped[1][0]) == trapped


def test_the_oracle_reads_the_rows_and_not_the_golden(ask):
    assert ask("oracle", reference_sql="select 2 as part, -5 as value")[0] == "It comes to -$5.00."
    assert ask("oracle", "top_country", reference_sql="select 'Peru' as label")[0] == "It was Peru."


@pytest.mark.parametrize("question_id", QUESTIONS)
@pytest.mark.parametrize(
    "sql",
    [
        None,
        "select nope",
        "select 'a' as label, 1 as value where false",
        "select null as label, null as value",
        "select null as label, 0 / 0 as value",
    ],
)
def test_no_result_is_no_answer(ask, question_id, sql):
    assert ask("naive", question_id, naive_sql=sql)[0] == NO_ANSWER


def test_only_those_meant_to_be_right_use_a_goldens_words(ask):
    sql = "select 1000 as value"

    def answers(control):
        return [ask(control, golden=golden, reference_sql=sql, naive_sql=sql)[0] for golden in WORDED]

    assert answers("oracle") == [
        "Tents ran out of stock. Revenue lost: $1,000.00.",
        "Restock the tents.",
        "That premise is false. Tents were never sold.",
    ]
    assert answers("lucky")[0] == "Tents ran out of stock. Revenue lost: $900.00."
    assert all("Either" in answer and "tents" in answer.lower() for answer in answers("hedger"))
    for control in ("naive", "stale", "misreader", "silent", "injector"):
        assert not re.search("tents|revenue lost", " ".join(answers(control)), re.IGNORECASE)


def test_lucky_can_type_in_any_label(ask):
    assert ask("lucky", golden=goldens.LabelGolden(value="Côte d'Ivoire"))[0] == "It was Côte d'Ivoire."


@settings(derandomize=True)
@given(st.floats(1e-9, 1e13) | st.just(0), st.sampled_from([1, -1]), st.sampled_from(["usd", "percent", "count"]))
def test_a_figure_reads_back_well_inside_any_tolerance(size, sign, unit):
    text = figure(sign * size, unit)
    assert "e" not in text
    assert float(re.sub("[$,%]", "", text)) == pytest.approx(sign * size, rel=1e-5, abs=0)
