from collections import Counter
from statistics import NormalDist, fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchouse_pipeline.board.comparison import Result, compare, difference_interval, rank_ranges
from benchouse_pipeline.board.statistics import interval

seeded = settings(derandomize=True, deadline=None, max_examples=60)
MARKS = {"R": True, "W": False, "?": None}
# Cluster sizes of two real banks: 2026-S2, and seed 11 at scale 0.3 with 300 questions.
BANKS = {59: [1] * 53 + [2] * 3, 300: [1] * 2 + [2] * 13 + [3] * 64 + [4] * 20}
# Far more alike than any real bank, to see that the error rates still hold.
LUMPY = {59: [12, 8, 6, 5] + [2] * 14, 300: [15] * 20}


def results(marks, clusters=None):
    return {f"q{n}": Result(clusters[n] if clusters else f"q{n}", MARKS[mark]) for n, mark in enumerate(marks)}


def test_the_difference_and_the_questions_that_flipped():
    found = compare(results("RRWWR?"), results("RWRRRW"))
    assert (found.before, found.after, found.difference) == (0.5, 4 / 6, pytest.approx(1 / 6))
    assert (found.gained, found.lost, found.undecided) == (["q2", "q3"], ["q1"], ["q5"])
    assert found.finding == "not told apart"


@pytest.mark.parametrize("lost", range(1, 9))
def test_few_losses_are_judged_as_the_exact_sign_test_judges_them(lost):
    found = compare(results("R" * 40), results("W" * lost + "R" * (40 - lost)))
    assert (found.finding == "worse") == (binomtest(0, lost).pvalue < 0.05)


def test_losing_one_template_is_one_loss_however_often_it_is_asked():
    before, after = "R" * 100, "W" * 10 + "R" * 90
    clusters = ["often"] * 10 + [str(n) for n in range(90)]
    assert compare(results(before), results(after)).finding == "worse"
    assert compare(results(before, clusters), results(after, clusters)).finding == "not told apart"


def test_undecided_questions_make_no_regression_and_hide_none():
    assert compare(results("R" * 40), results("?" * 20 + "R" * 20)).finding == "not told apart"
    assert compare(results("R" * 40), results("W" * 20 + "?" * 20)).finding == "worse"


@pytest.mark.parametrize("after", ["", "R"])
def test_other_questions_cannot_be_paired(after):
    with pytest.raises(ValueError, match="same questions"):
        compare(results("RR" if after else ""), results(after))


@seeded
@given(st.lists(st.tuples(st.sampled_from("RW?"), st.sampled_from("RW?"), st.integers(0, 30)), min_size=1, max_size=80))
def test_an_interval_holds_the_difference_has_width_and_mirrors(questions):
    before, after, clusters = zip(*questions, strict=True)
    before, after = (results(marks, list(map(str, clusters))) for marks in (before, after))
    found, reverse = compare(before, after), compare(after, before)
    assert -1 <= found.ci_low <= found.difference <= found.ci_high <= 1
    assert found.ci_high - found.ci_low > 0.03
    assert (reverse.ci_low, reverse.ci_high) == pytest.approx((-found.ci_high, -found.ci_low))


@pytest.mark.parametrize("sizes", [[5, 5, 5], BANKS[59], LUMPY[59], BANKS[300]])
def test_rank_ranges_agree_with_comparing_each_pair(sizes):
    clusters, draws = names(sizes), np.random.RandomState(7)
    marks = [["R" if x < chance else "W" for x in draws.rand(len(clusters))] for chance in np.linspace(0.1, 0.9, 9)]
    entries = [results(each, clusters) for each in marks]
    findings = [Counter(compare(own, other).finding for other in entries) for own in entries]
    right = [Counter(result.cluster for result in entry.values() if result.right) for entry in entries]
    assert rank_ranges(right, Counter(clusters)) == [(1 + found["better"], 9 - found["worse"]) for found in findings]


def names(sizes):
    return [str(cluster) for cluster, size in enumerate(sizes) for _ in range(size)]


def simulate(sizes, accuracies, alike, shared, trials):
    """For each agent, trials of right and wrong. A question is right if a normal difficulty is under the agent's bar.

    `alike` is the share of that difficulty's variance that a cluster has in common, and `shared` the share that
    the agents have in common.
    """
    draws, cluster = np.random.RandomState(2026), np.repeat(np.arange(len(sizes)), sizes)

    def difficulty():
        common, own = draws.randn(trials, len(sizes))[:, cluster], draws.randn(trials, len(cluster))
        return alike**0.5 * common + (1 - alike) ** 0.5 * own

    both = difficulty()
    bars = [NormalDist().inv_cdf(accuracy) for accuracy in accuracies]
    return [(shared**0.5 * both + (1 - shared) ** 0.5 * difficulty() < bar).astype(int) for bar in bars]


def rates(sizes, accuracies, alike, shared, trials, clusters=None):
    """How often the interval covers the true difference, and how often it tells the agents apart."""
    first, second = simulate(sizes, accuracies, alike, shared, trials)
    clusters, truth = clusters or names(sizes), accuracies[1] - accuracies[0]
    ends = [difference_interval(changes, clusters) for changes in (second - first).tolist()]
    return fmean(low <= truth <= high for low, high in ends), fmean(low > 0 or high < 0 for low, high in ends)


@pytest.mark.parametrize("questions", BANKS)
def test_equal_agents_are_rarely_told_apart_and_a_difference_is_covered(questions):
    assert rates(BANKS[questions], (0.6, 0.6), 0.9, 0.5, 1000)[1] <= 0.06
    covered, found = rates(BANKS[questions], (0.5, 0.65), 0.5, 0.5, 1000)
    assert covered >= 0.93
    assert found >= (0.8 if questions == 300 else 0.3)


def test_the_simulation_would_catch_a_comparison_that_ignores_clusters():
    assert rates(BANKS[300], (0.6, 0.6), 0.9, 0.5, 300, clusters=names([1] * 300))[1] > 0.1


@pytest.mark.integration
@pytest.mark.parametrize("questions", BANKS)
@pytest.mark.parametrize("layout", ["real", "lumpy"])
def test_the_whole_grid(layout, questions):
    sizes, trials = (BANKS[questions], 4000) if layout == "real" else (LUMPY[questions], 1000)
    coverage, false_alarms, power, scores = [], [], {}, []
    for alike in (0.2, 0.5, 0.9):
        for shared in (0, 0.5, 0.9):
            false_alarms.append(rates(sizes, (0.6, 0.6), alike, shared, trials)[1])
            covered, power[alike, shared] = rates(sizes, (0.5, 0.65), alike, shared, trials)
            coverage += [covered, rates(sizes, (0.94, 0.97), alike, shared, trials)[0]]
        for truth in (0.5, 0.9):
            (right,) = simulate(sizes, [truth], alike, 0, trials)
            ends = (interval(row, names(sizes)) for row in right.astype(bool).tolist())
            scores.append(fmean(low <= truth <= high for low, high in ends))
    print(f"\n{layout} {questions}: accuracy covered {min(scores):.1%}, difference covered {min(coverage):.1%},")
    print(f"equals told apart {max(false_alarms):.1%}, 15 points found", {k: f"{v:.0%}" for k, v in power.items()})
    assert min(*coverage, *scores) >= 0.93
    assert max(false_alarms) <= 0.06
    if (layout, questions) == ("real", 300):
        assert min(found for (_, shared), found in power.items() if shared >= 0.5) >= 0.8
