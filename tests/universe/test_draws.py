import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchouse_pipeline.universe.columns import portion
from benchouse_pipeline.universe.draws import Draws, expand
from benchouse_pipeline.universe.trade.checkout import with_tax

quick = settings(derandomize=True, max_examples=40, deadline=None)
seeds = st.integers(0, 2**128 - 1)
IDS = np.arange(40_000)


def test_a_known_seed_gives_known_bits():
    assert Draws.from_seed(42).bits("stream", [0, 1]).tolist() == [10713892034011118832, 15042156167860972007]


@quick
@given(seeds, st.lists(st.integers(0, 2**62), min_size=1, max_size=30, unique=True))
def test_a_draw_depends_on_its_id_alone(seed, ids):
    draws = Draws.from_seed(seed)
    together = draws.uniform("x", ids).tolist()
    assert together == [draws.uniform("x", [one])[0] for one in ids]
    assert together != draws.uniform("y", ids).tolist()


@pytest.mark.parametrize("stride", [1, 64, 2**28])
def test_draws_are_uniform_and_streams_independent_on_packed_ids(stride):
    first, second = (Draws.from_seed(1).uniform(name, IDS * stride) for name in "ab")
    assert stats.kstest(first, "uniform").pvalue > 0.001
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.02


@pytest.mark.parametrize("mean", [0, 0.05, 3, 39, 41, 900])
def test_poisson_counts_have_their_mean_and_variance(mean):
    counts = Draws.from_seed(2).poisson("x", IDS, np.full(len(IDS), float(mean)))
    assert counts.mean() == pytest.approx(mean, rel=0.01, abs=0.01)
    assert counts.var() == pytest.approx(mean, rel=0.04, abs=0.01)


@quick
@given(seeds, st.floats(0.1, 300), st.floats(0, 0.9))
def test_a_lower_mean_only_takes_counts_away(seed, mean, factor):
    draws, means = Draws.from_seed(seed), np.full(500, mean)
    assert (draws.poisson("x", IDS[:500], means * factor) <= draws.poisson("x", IDS[:500], means)).all()


def test_pick_follows_each_rows_weights_and_never_takes_a_zero():
    rows = IDS % 2
    picked = Draws.from_seed(3).pick("x", IDS, [(0, 3, 1, 0), (1, 0, 0, 1)], rows)
    shares = [np.bincount(picked[rows == row], minlength=4) / 20_000 for row in (0, 1)]
    assert np.allclose(shares, [(0, 0.75, 0.25, 0), (0.5, 0, 0, 0.5)], atol=0.015)
    assert shares[0][0] == shares[0][3] == shares[1][1] == shares[1][2] == 0


def test_expand_numbers_children_within_their_parent():
    parents, positions = expand(np.array([2, 0, 3]))
    assert (parents.tolist(), positions.tolist()) == ([0, 0, 2, 2, 2], [0, 1, 0, 1, 2])


@quick
@given(st.integers(1, 2500))
def test_tax_can_be_taken_out_of_a_shelf_price_exactly(tax_bp):
    assert (portion(with_tax(IDS, np.array(tax_bp)), 10_000, 10_000 + tax_bp) == IDS).all()
