from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from benchouse_pipeline.board.statistics import effective_questions, interval, majority, pass_at_k, pass_hat_k

seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("right", "repeats", "expected"),
    [(1, 1, True), (1, 2, False), (1, 3, False), (2, 3, True), (2, 4, False)],
)
def test_a_majority_is_more_than_half(right, repeats, expected):
    assert majority(right, repeats) is expected


@seeded
@given(st.lists(st.booleans(), min_size=1, max_size=8), st.data())
def test_pass_estimators_are_the_mean_over_every_choice_of_k_repeats(tries, data):
    k = data.draw(st.integers(1, len(tries)))
    choices = list(combinations(tries, k))
    assert pass_at_k(sum(tries), len(tries), k) == pytest.approx(fmean(map(any, choices)))
    assert pass_hat_k(sum(tries), len(tries), k) == pytest.approx(fmean(map(all, choices)))


@pytest.mark.parametrize("chance", [0.1, 0.5, 0.8])
def test_pass_estimators_are_unbiased(chance):
    weights = binom.pmf(range(8), 7, chance)
    assert weights @ [pass_at_k(c, 7, 3) for c in range(8)] == pytest.approx(1 - (1 - chance) ** 3)
    assert weights @ [pass_hat_k(c, 7, 3) for c in range(8)] == pytest.approx(chance**3)


@seeded
@given(st.lists(st.tuples(st.booleans(), st.sampled_from("abcdefgh")), min_size=1, max_size=80))
def test_an_interval_holds_the_score_has_width_and_treats_right_and_wrong_alike(questions):
    right, clusters = zip(*questions, strict=True)
    low, high = interval(right, clusters)
    assert 0 <= low <= fmean(right) <= high <= 1
    assert high - low > 0.04
    assert interval([not r for r in right], clusters) == pytest.approx((1 - high, 1 - low))
    assert 1 - 1e-9 <= effective_questions(right, clusters) <= len(right)


def test_unrelated_questions_get_the_textbook_interval():
    low, high = interval([n < 41 for n in range(59)], [str(n) for n in range(59)])
    assert (low, high) == pytest.approx(tuple(binomtest(41, 59).proportion_ci()))


def test_asking_the_same_thing_five_times_does_not_narrow_the_interval():
    right, clusters = [n < 14 for n in range(20)], [str(n) for n in range(20)]
    assert interval(right * 5, clusters * 5) == pytest.approx(interval(right, clusters))


def test_a_perfect_score_is_no_less_certain_than_one_miss():
    clusters = [str(n % 20) for n in range(59)]
    assert interval([True] * 59, clusters)[0] > interval([False] + [True] * 58, clusters)[0]


def cluster_of_each(questions, layout):
    if layout == "threes":
        return np.arange(questions) // 3
    if layout == "twenty":
        return np.arange(questions) % 20
    # A few large clusters and many small ones.
    return ((np.arange(questions) / questions) ** 2.5 * (questions // 3)).astype(int)


def coverage(questions, layout, alike, truth, trials, told_of_clusters=True):
    """`alike` is the correlation of two questions in one cluster."""
    cluster = cluster_of_each(questions, layout)
    names = [str(name) for name in (cluster if told_of_clusters else range(questions))]
    draws = np.random.RandomState(2026)
    strength = 1 / alike - 1
    chances = draws.beta(truth * strength, (1 - truth) * strength, (trials, cluster.max() + 1))
    outcomes = draws.random_sample((trials, questions)) < chances[:, cluster]
    return fmean(low <= truth <= high for low, high in (interval(row, names) for row in outcomes.tolist()))


@pytest.mark.parametrize("layout", ["threes", "twenty", "uneven"])
@pytest.mark.parametrize("questions", [59, 300])
def test_intervals_cover_the_truth_when_questions_are_alike(questions, layout):
    for alike, truth in [(0.1, 0.5), (0.5, 0.7), (0.9, 0.7), (0.95, 0.9)]:
        assert coverage(questions, layout, alike, truth, trials=1000) >= 0.93


def test_the_simulation_would_catch_an_interval_that_ignores_clusters():
    assert coverage(300, "threes", 0.5, 0.7, trials=500, told_of_clusters=False) < 0.9


@pytest.mark.integration
def test_coverage_over_the_whole_grid():
    for questions in (59, 300):
        shares = [
            coverage(questions, layout, alike, truth, trials=4000)
            for layout in ("threes", "twenty", "uneven")
            for alike in (0.05, 0.5, 0.95)
            for truth in (0.5, 0.7, 0.9, 0.97)
        ]
        print(f"{questions} questions: {min(shares):.1%} to {max(shares):.1%}")
        assert min(shares) >= 0.93
