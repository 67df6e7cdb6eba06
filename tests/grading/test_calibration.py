import json
from collections import Counter
from dataclasses import dataclass

import pytest
from scipy.stats import binomtest

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.grading import calibration
from benchouse_pipeline.grading.calibration import calibrate, calibrate_on_bank, calibrate_on_cases, summary, wilson
from benchouse_pipeline.grading.cases.built_in import built_in_questions
from benchouse_pipeline.grading.cases.perturb import perturbed_cases
from benchouse_pipeline.grading.claims import Judgement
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
    lines = [line(id="mine-1"), line("Not\u2028it: $9", "false").replace("\\u2028", "\u2028")]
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
