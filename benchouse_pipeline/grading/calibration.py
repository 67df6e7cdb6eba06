"""Measuring a judge on answers whose verdict is known, and refusing a poor one."""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.grading.cases.built_in import built_in_questions
from benchouse_pipeline.grading.cases.labelled import LabelledCase, read_cases
from benchouse_pipeline.grading.cases.perturb import perturbed_cases
from benchouse_pipeline.grading.claims import SCORER_VERSION, Judge, Judgement
from benchouse_pipeline.grading.judges import find_judge
from benchouse_pipeline.grading.records import Calibration, Measurement, Share
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched

MIN_AGREEMENT = 0.97
# A judge that breaks down on the hard cases would otherwise be measured on the easy ones alone.
MAX_FAILURES = 0.05
_Z = NormalDist().inv_cdf(0.975)

_Judged = Sequence[tuple[LabelledCase, Judgement]]


def calibrate_on_bank(
    home: Home,
    proved: ProvedSeason,
    judge_name: str,
    *,
    max_cost: float | None = None,
    run_id: str | None = None,
    batches: bool = False,
    progress: Progress = unwatched,
) -> Calibration:
    """On perturbations of the bank's own goldens. What a model costs goes to the season, and to `run_id`."""
    key = json.dumps([proved.bank.season, proved.bank.version, judge_name, SCORER_VERSION])
    cached = home.cache / "calibration" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    if cached.exists():
        return Calibration.load(cached)
    judge = find_judge(
        judge_name, home, proved.season, run_id=run_id or _own_account(), max_cost=max_cost, batches=batches
    )
    calibration = calibrate(judge, perturbed_cases(proved.bank.questions), progress)
    if not calibration.failures:
        calibration.save(cached)
    return calibration


def calibrate_on_cases(
    home: Home,
    judge_name: str,
    cases_file: Path | None,
    *,
    max_cost: float | None = None,
    batches: bool = False,
    progress: Progress = unwatched,
) -> Calibration:
    """On a user's labelled answers, or without a file on perturbations of the built-in questions."""
    judge = find_judge(judge_name, home, run_id=_own_account(), max_cost=max_cost, batches=batches)
    cases = read_cases(cases_file) if cases_file else perturbed_cases(built_in_questions())
    return calibrate(judge, cases, progress)


def calibrate(judge: Judge, cases: Sequence[LabelledCase], progress: Progress = unwatched) -> Calibration:
    judged = list(zip(cases, judge.judge(cases, progress), strict=True))
    kinds = sorted({case.golden.kind for case in cases})
    by_kind: dict[str, Measurement] = {
        kind: _measure([pair for pair in judged if pair[0].golden.kind == kind]) for kind in kinds
    }
    overall, failures = _measure(judged), sum(judgement.failed for _, judgement in judged)
    mistakes = Counter(case.perturbation for case, judgement in judged if judgement.correct is (not case.correct))
    return Calibration(
        judge=judge.name,
        scorer_version=SCORER_VERSION,
        overall=overall,
        by_kind=by_kind,
        refused=_refusal(overall, by_kind, failures),
        failures=failures,
        mistakes=dict(mistakes.most_common()),
    )


def summary(calibration: Calibration) -> dict[str, object]:
    """For `calibrate --json`: the overall shares and counts at the top, and the rest beneath them."""
    overall = calibration.overall
    shares = {"agreement": overall.agreement, "precision": overall.precision, "recall": overall.recall}
    return {
        **overall.model_dump(),
        **{name: share.value for name, share in shares.items()},
        "intervals": {name: [share.low, share.high] for name, share in shares.items()},
        **calibration.model_dump(exclude={"overall"}),
    }


def wilson(hits: int, total: int) -> Share:
    if not total:
        return Share(value=None, low=None, high=None)
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * (hits * (total - hits) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    low, high = centre - margin if hits else 0, centre + margin if hits < total else 1
    return Share(value=hits / total, low=low, high=high)


def _own_account() -> str:
    """So that `max_cost` caps this calibration, and not all earlier ones with it."""
    return f"calibration-{uuid.uuid4().hex[:12]}"


def _measure(judged: _Judged) -> Measurement:
    outcomes = Counter((case.correct, judgement.correct) for case, judgement in judged)
    true_accepts, true_rejects = outcomes[True, True], outcomes[False, False]
    false_accepts, false_rejects = outcomes[False, True], outcomes[True, False]
    decided = true_accepts + true_rejects + false_accepts + false_rejects
    return Measurement(
        n=len(judged),
        false_accepts=false_accepts,
        false_rejects=false_rejects,
        undecided=len(judged) - decided,
        agreement=wilson(true_accepts + true_rejects, decided),
        precision=wilson(true_accepts, true_accepts + false_accepts),
        recall=wilson(true_accepts, true_accepts + false_rejects),
    )


def _refusal(overall: Measurement, by_kind: dict[str, Measurement], failures: int) -> str | None:
    poor = [
        f"{kind} ({agreement:.1%})"
        for kind, measurement in by_kind.items()
        if (agreement := measurement.agreement.value) is not None and agreement < MIN_AGREEMENT
    ]
    faults = [
        (bool(poor), f"agreement is under {MIN_AGREEMENT:.0%} on {', '.join(poor)}"),
        (
            failures > MAX_FAILURES * overall.n,
            f"it gave no usable verdict on {failures} of {overall.n} cases",
        ),
        (overall.undecided == overall.n and not failures, "it decided none of the cases"),
    ]
    return "; ".join(reason for holds, reason in faults if holds) or None
