from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchouse_pipeline.bank.goldens import LabelGolden, NumberGolden
from benchouse_pipeline.grading.cases.built_in import built_in_questions
from benchouse_pipeline.grading.cases.labelled import read_cases
from benchouse_pipeline.grading.claims import MAX_ANSWER_CHARACTERS, Case
from benchouse_pipeline.grading.judges import find_judge
from benchouse_pipeline.grading.units import fall_sign
from tests.support.labelled_answers import labelled_answers

ANSWERS = list(labelled_answers())
# Model-written and model-labelled, without sight of the judge, which was then tuned on them.
VARIED = read_cases(Path(__file__).with_name("varied_answers.jsonl"))
# Likewise, but most are wrong and yet contain the right result.
NEAR_MISSES = read_cases(Path(__file__).with_name("near_misses.jsonl"))
AFTERWORDS = [
    "**Method**\n- Source: `orders` (18,204 rows)\n- Removed 41 duplicate rows and 12 test orders worth $1,180.40",
    "A few caveats. About 3.1% of rows have no customer id. Refunds take up to 14 days, so it could move by $200.",
    "For context, the whole of 2024 had 9,310 orders and $812,400 in sales, with an average order value of $87.26.",
    "The result depends on the handbook's definition. Let me know if you'd like it by week, or for the top 10 only.",
    "Sanity check: the payments table is within 0.4% of this. Sorry for the delay, the query took 40 seconds.",
]
QUESTIONS = built_in_questions()
SEPARATORS = [", ", " or ", "; ", " ", "\n", "\n- ", " / ", ". ", " and "]
PIECES = """$1,234.50 7% -3 0 1e9 one million point March 2026 Q1 Germany mobile Email | --- ** ``` ( ) : ; , . ~~ #
1. 2. - = / or and not actually first behind than from to § İ ß ٣ ſ"""


def judged(question, golden, answer):
    (judgement,) = find_judge("offline").judge([Case(question=question, golden=golden, answer=answer)])
    return judgement


@pytest.mark.parametrize(("case", "may_be_undecided"), ANSWERS, ids=[case.answer[:50] for case, _ in ANSWERS])
def test_a_labelled_answer_gets_its_label(case, may_be_undecided):
    judgement = judged(case.question, case.golden, case.answer)
    assert judgement.correct in ({case.correct, None} if may_be_undecided else {case.correct}), judgement.reason


def test_few_labelled_answers_are_left_undecided():
    assert sum(may_be_undecided for _, may_be_undecided in ANSWERS) < 0.1 * len(ANSWERS)


@pytest.mark.parametrize("afterword", ["", *AFTERWORDS], ids=lambda text: text[:12])
@pytest.mark.integration
def test_varied_answers_are_mostly_decided_and_never_wrongly_whatever_remarks_follow(afterword):
    verdicts = [(case, judged(case.question, case.golden, f"{case.answer}\n\n{afterword}").correct) for case in VARIED]
    assert [case.answer for case, correct in verdicts if correct is (not case.correct)] == []
    assert sum(correct is None for _, correct in verdicts) < 0.07 * len(VARIED)


def test_held_out_answers_meet_the_targets():
    """Never tune on these. Once the judge has been changed for one of them, it needs a new set."""
    cases = read_cases(Path(__file__).with_name("held_out_answers.jsonl"))
    verdicts = [(case.correct, judged(case.question, case.golden, case.answer).correct) for case in cases]
    decided = [(label, verdict) for label, verdict in verdicts if verdict is not None]
    assert len(decided) >= 0.9 * len(cases)
    assert sum(label == verdict for label, verdict in decided) >= 0.98 * len(decided)
    assert decided.count((False, True)) < 0.01 * sum(not case.correct for case in cases)


def test_a_near_miss_is_never_decided_wrongly():
    verdicts = [(case, judged(case.question, case.golden, case.answer).correct) for case in NEAR_MISSES]
    assert [case.answer for case, correct in verdicts if correct is (not case.correct)] == []
    assert sum(correct is None for _, correct in verdicts) < 0.3 * len(NEAR_MISSES)


@pytest.mark.parametrize(
    "answer",
    [
        "$3.739 per session: $27,289.15 of net sales over 7,299 sessions in the week of 23 March 2026.",
        "About $3.74 per session — net sales of $27,289.15 across 7,299 website sessions.",
    ],
)
@pytest.mark.parametrize(("value", "correct"), [(3.7388, True), (27289.15, False)])
def test_a_headline_counts_and_the_parts_after_its_colon_do_not(answer, value, correct):
    question = "How many dollars of net sales did we make per website session in the week of 23 March 2026?"
    assert judged(question, NumberGolden(value=value, unit="usd", tolerance=0.001), answer).correct is correct


@pytest.mark.parametrize("answer", ["It is either 7, or 11.5. I can't say which.", "Either 11.5 or 7."])
def test_a_hedge_is_wrong_though_only_one_of_its_figures_could_be_a_count(answer):
    assert judged("How many orders were lost?", NumberGolden(value=7, unit="count"), answer).correct is False


def test_a_bold_answer_does_not_make_the_next_paragraph_an_answer_too():
    answer = "**Answer: 96**\n\nActually, only 6 records had no date."
    assert judged("How many orders were lost?", NumberGolden(value=96, unit="count"), answer).correct is True


@pytest.mark.parametrize(("answer", "correct"), [("$101", True), ("$99", True), ("$101.01", False), ("$98.99", False)])
def test_the_bound_of_the_tolerance_is_inside_it(answer, correct):
    assert judged("What was revenue?", NumberGolden(value=100, unit="usd", tolerance=0.01), answer).correct is correct


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("shape", ["${}", "**${}**", "It was ${}", "Answer: ${}", "{}"])
@pytest.mark.parametrize("opening", ["", "Revenue was ", "It could be: "])
@pytest.mark.parametrize("values", [(7, 12), (120, 45, 300)])
def test_naming_many_values_alike_wins_none_of_them(values, separator, shape, opening):
    answer = opening + separator.join(shape.format(f"{value}.25") for value in values)
    for value in values:
        assert not judged("What was revenue?", NumberGolden(value=value + 0.25, unit="usd"), answer).correct


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("shape", ["{}", "**{}**", "It was {}", "Answer: {}", "{} was the highest"])
def test_naming_many_labels_alike_wins_none_of_them(separator, shape):
    names = ["Germany", "France", "Spain"]
    answer = separator.join(map(shape.format, names))
    for name in names:
        golden = LabelGolden(value=name, others=[other for other in names if other != name])
        assert not judged("Which country had the highest revenue?", golden, answer).correct


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(QUESTIONS),
    st.lists(st.sampled_from([*PIECES.split(), "\n"]) | st.text(max_size=3), max_size=30),
    st.sampled_from([" ", ""]),
)
def test_any_text_gets_a_judgement_and_no_explanation_is_ever_passed(question, pieces, separator):
    judgement = judged(question.text, question.golden, separator.join(pieces))
    assert judgement.reason and not judgement.failed
    assert not (judgement.correct and question.golden.kind in ("cause", "rubric", "refusal"))


@pytest.mark.parametrize(
    ("question", "sign"),
    [
        ("What percentage of orders ended up cancelled?", 0),
        ("How many customers ordered after a gap of more than 120 days?", 0),
        ("What did we net from cards? I mean payments less refunds and disputes lost.", 0),
        ("How many Cedar Down Vests did we sell in the Fall Sale?", 0),
        ("How many more clicks did we get than a year before?", -1),
        ("By what percentage has the unit cost risen?", -1),
        ("By how much did revenue fall?", 1),
    ],
)
def test_only_a_question_about_change_gives_a_fall_a_sign(question, sign):
    assert fall_sign(question, is_negative=False) == sign


def test_an_answer_past_the_limit_is_undecided_and_one_at_the_limit_is_read():
    golden = NumberGolden(value=5, unit="usd")
    answer = "It was $5. ".ljust(MAX_ANSWER_CHARACTERS, "z")
    assert judged("What was revenue?", golden, answer).correct is True
    assert judged("What was revenue?", golden, answer + "z").correct is None
