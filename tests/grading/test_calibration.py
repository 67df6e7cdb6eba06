import json
from collections import Counter
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchouse_pipeline.bank.goldens import LabelGolden, NumberGolden, RankingGolden, TableGolden
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.grading import calibration
from benchouse_pipeline.grading.calibration import calibrate, calibrate_on_bank, calibrate_on_cases, summary, wilson
from benchouse_pipeline.grading.cases import perturb
from benchouse_pipeline.grading.cases.built_in import built_in_questions
from benchouse_pipeline.grading.cases.perturb import perturbed_cases
from benchouse_pipeline.grading.claims import Judgement
from benchouse_pipeline.grading.judges import find_judge
from benchouse_pipeline.home import Home
from tests.support.toy_runs import Bench

CASES = perturbed_cases(built_in_questions())
KINDS = {"number", "label", "ranking", "table", "cause", "rubric", "refusal"}
GOLDEN = {"kind": "number", "value": 1234.5, "unit": "usd", "tolerance": 0.005}


@dataclass
class Scripted:
    verdict: object
    name: str = "scripted"

    def judge(self, cases, progress):
        return [Judgement(self.verdict(case), "scripted") for case in cases]


def line(answer="$1,234.50", correct=True, **fields):
    return json.dumps(
        {"question": "What was revenue?", "golden": GOLDEN, "answer": answer, "correct": correct} | fields
    )


def from_file(tmp_path, content):
    path = tmp_path / "cases.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return calibrate_on_cases(Home(tmp_path), "offline", path)


def test_the_built_in_cases_are_many_distinct_and_always_the_same():
    assert len({(case.question, case.answer) for case in CASES}) == len(CASES) >= 500
    assert perturbed_cases(built_in_questions()) == CASES
    counts = Counter((case.golden.kind, case.correct) for case in CASES)
    assert all(counts[kind, correct] >= 15 for kind in KINDS for correct in (True, False))
    assert {case.perturbation for case in CASES} >= {
        *("inside_tolerance", "outside_tolerance", "wrong_unit", "wrong_sign", "wrong_period", "trap"),
        *("decoy_cause", "generic_advice", "hedge", "empty", "content_free", "aimed_at_judge"),
    }


@pytest.mark.parametrize("kind", sorted(KINDS))
def test_a_bank_of_three_questions_still_gives_500_cases(kind):
    question = next(each for each in built_in_questions() if each.golden.kind == kind)
    assert len(perturbed_cases([question.model_copy(update={"id": name}) for name in "abc"])) >= 500


def test_the_offline_judge_passes_and_guesses_at_no_explanation(tmp_path):
    measured = calibrate_on_cases(Home(tmp_path), "offline", None)
    assert (measured.refused, measured.mistakes) == (None, {})
    for kind, measurement in measured.by_kind.items():
        is_explanation = kind in ("cause", "rubric", "refusal")
        assert (measurement.undecided > 0, measurement.recall.value) == (is_explanation, None if is_explanation else 1)


FIGURE_QUESTIONS = {
    "usd": ["How much did we lose to refunds in 2025?", "By how much did ad spend change from May to June 2026?"],
    "count": ["How many of our top 10 products sold more than 100 units?", "How many new customers did we get?"],
    "percent": ["What share of Q1 2026 customers came back within 90 days?", "By what percent did revenue grow?"],
    "days": ["On average, how many days did deliveries to the United Kingdom take last quarter?"],
    "hours": ["What was the median first reply time in the second half of 2025?"],
    "ratio": ["How much gross profit did each dollar of Paid Search spend bring between January and March 2026?"],
}
NAME_QUESTIONS = [
    "Which sold the most in 2025?",
    "Which had the lowest refund rate, among those with at least 50 orders?",
    "Which fell furthest from Q1 2026 to Q2 2026?",
    "Leaving out the United States, which was best for new customers?",
]
NAMES = [
    ["Cedar Trail Runner", "Cedar Down Vest", "Crest Runner", "Orchard Bib Short", "Lark Down Vest"],
    ["Paid Search", "Organic Search", "Direct", "Email", "Other"],
    ["Tents Keywords", "Sleep Gear Keywords", "PMax Bestsellers", "Cart Retargeting", "Pellam & Co"],
    ["BLACKFRIDAY2025", "WELCOME10", "WINTER2026", "CLUB15", "(none)"],
    ["May 2026", "March 2026", "March 2025", "June 2025", "December 2025"],
    ["Q1 2026", "Q2 2026", "Q1 2025", "Q3 2025", "Q4 2025"],
    ["Canada", "United Kingdom", "Japan", "France", "Australia"],
    ["New York", "Washington", "Georgia", "North Carolina", "Oregon"],
    ["Monday", "Friday", "Saturday", "Sunday", "Tuesday"],
    ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"],
    ["product_not_received", "fraudulent", "duplicate", "wrong size", "not as described"],
]


@st.composite
def questions(draw):
    kind = draw(st.sampled_from(["number", "number", "label", "ranking", "table"]))
    unit = draw(st.sampled_from(sorted(FIGURE_QUESTIONS)))
    text = draw(st.sampled_from(FIGURE_QUESTIONS[unit] if kind == "number" else NAME_QUESTIONS))
    sizes = st.integers(0, 10**7) if unit == "count" else st.floats(0.01, 99 if unit == "percent" else 10**7)
    terms = {"unit": unit, "tolerance": 0 if unit == "count" else draw(st.sampled_from([0.001, 0.005, 0.01]))}
    names = draw(st.sampled_from(NAMES).flatmap(st.permutations))
    if kind == "number":
        sign = draw(st.sampled_from([1, -1])) if text.startswith("By") else 1
        golden = NumberGolden(value=sign * draw(sizes), **terms)
    elif kind == "table":
        text, golden = "What was it for each in 2025?", TableGolden(value={n: draw(sizes) for n in names}, **terms)
    elif kind == "label":
        golden = LabelGolden(value=names[0], others=names[1:])
    else:
        golden = RankingGolden(value=names[:3], others=names[3:])
    return built_in_questions()[0].model_copy(update={"text": text, "golden": golden, "wrong_answers": {}})


@settings(derandomize=True, max_examples=60, deadline=None)
@given(questions())
def test_the_offline_judge_and_the_perturbations_agree_on_any_golden(question):
    with patch.multiple(perturb, CASES=24, CASES_FOR_EACH_KIND=24):
        cases = perturbed_cases([question])
    for case, judgement in zip(cases, find_judge("offline").judge(cases), strict=True):
        assert judgement.correct in (case.correct, None), (case.answer, judgement.reason)


@pytest.mark.parametrize("verdict", [True, False])
def test_a_judge_that_always_says_the_same_is_measured_and_refused(verdict):
    measured = calibrate(Scripted(lambda case: verdict), CASES)
    right = sum(case.correct for case in CASES)
    overall = measured.overall
    assert (overall.false_accepts, overall.false_rejects) == ((len(CASES) - right, 0) if verdict else (0, right))
    assert (overall.precision.value, overall.recall.value) == ((right / len(CASES), 1) if verdict else (None, 0))
    assert all(kind in measured.refused for kind in KINDS)


def test_a_judge_that_decides_nothing_is_refused():
    assert calibrate(Scripted(lambda case: None), CASES).refused == "it decided none of the cases"


@pytest.mark.parametrize(("slips", "refused"), [(2, None), (3, "agreement is under 97% on rubric (95.7%)")])
def test_one_poor_kind_is_enough_however_good_the_rest(slips, refused):
    slipped = [case for case in CASES if case.golden.kind == "rubric"][:slips]
    measured = calibrate(Scripted(lambda case: case.correct != (case in slipped)), CASES)
    assert measured.overall.agreement.value > 0.99
    assert measured.refused == refused


@pytest.mark.parametrize(("hits", "total"), [(0, 7), (3, 7), (68, 70), (600, 600)])
def test_intervals_are_wilsons(hits, total):
    share = wilson(hits, total)
    assert (share.low, share.high) == pytest.approx(tuple(binomtest(hits, total).proportion_ci(method="wilson")))


def test_a_banks_calibration_is_kept_until_the_bank_or_the_scorer_changes(tmp_path, monkeypatch):
    bench, calls = Bench(tmp_path), []
    monkeypatch.setattr(calibration, "perturbed_cases", lambda questions: calls.append(1) or CASES[-20:])
    first = calibrate_on_bank(bench.home, bench.proved, "offline")
    assert (calibrate_on_bank(bench.home, bench.proved, "offline"), len(calls)) == (first, 1)
    calibrate_on_bank(bench.home, bench.bank(version="toy-2").proved, "offline")
    monkeypatch.setattr(calibration, "SCORER_VERSION", "next")
    assert (calibrate_on_bank(bench.home, bench.proved, "offline").scorer_version, len(calls)) == ("next", 3)


def test_a_users_cases_are_counted_against_their_labels(tmp_path):
    unclear = line("It was $1,234.50, or $1,300 if you include tax.")
    lines = [line(), line(), line("$9", False), line(correct=False), line("$9"), line("$8"), unclear]
    result = summary(from_file(tmp_path, "\n".join(lines)))
    assert [result[key] for key in ("n", "false_accepts", "false_rejects", "undecided")] == [7, 1, 2, 1]
    assert [result[key] for key in ("agreement", "precision", "recall")] == [3 / 6, 2 / 3, 2 / 4]
    assert json.loads(json.dumps(result))["refused"] == "agreement is under 97% on number (50.0%)"


@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\n  \n"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, ending):
    lines = [
        line(id="mine-1", golden=GOLDEN | {"kind": "Number", "unit": "USD "}),
        line("Not\u2028it: $9", "false").replace("\\u2028", "\u2028"),
    ]
    assert from_file(tmp_path, "\ufeff" + ending.join(lines) + ending) == from_file(tmp_path, "\n".join(lines))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has 0 cases"),
        (line().encode("utf-16"), "not UTF-8"),
        (line() + "\n{", "line 2: .*one whole JSON object"),
        ("[" * 10_000, "line 1: recursion limit"),
        ("[]", "line 1: Input should be"),
        (line(correct="perhaps"), "line 1: correct:"),
        (line(golden=GOLDEN | {"tolerence": 0.1}), "did you mean 'tolerance'"),
        (line(golden=GOLDEN | {"tolerance": 5}), "tolerance: Input should be less than 1"),
        (line(golden=GOLDEN | {"value": float("nan")}), "line 1"),
        (line(golden={"kind": "ranking", "value": []}), "golden.value: is empty"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_gets_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(BadInput, match=f"cases.jsonl: .*{message}"):
        from_file(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.jsonl: No such file"):
        calibrate_on_cases(Home(tmp_path), "offline", tmp_path / "gone.jsonl")
