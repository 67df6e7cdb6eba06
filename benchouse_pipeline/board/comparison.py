"""Comparing two sets of results on the same questions. It knows nothing of runs or seasons."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from benchouse_pipeline.board.statistics import WORST_CASE_WEIGHT, Z
from benchouse_pipeline.storage import Record

Counts = TypeVar("Counts", float, NDArray[np.float64])


class Result(NamedTuple):
    """One question's result. Questions of one cluster are alike; give each its own if none are."""

    cluster: str
    # None where undecided verdicts could still make it right.
    right: bool | None


# By question id.
Results = Mapping[str, Result]


class Comparison(Record):
    """Shares run from 0 to 1, and a difference is after minus before."""

    questions: int
    before: float
    after: float
    difference: float
    # The 95% interval. It holds however the undecided questions turn out.
    ci_low: float
    ci_high: float
    finding: Literal["better", "worse", "not told apart"]
    # Question ids.
    gained: list[str]
    lost: list[str]
    undecided: list[str]


def compare(before: Results, after: Results) -> Comparison:
    """Raises ValueError unless both have the same questions, and at least one."""
    if not before or before.keys() != after.keys():
        raise ValueError("a paired comparison needs the same questions on both sides")
    pairs = {name: (before[name].right, after[name].right) for name in sorted(before)}
    clusters = [before[name].cluster for name in pairs]
    low, _ = difference_interval([(new is True) - (old is not False) for old, new in pairs.values()], clusters)
    _, high = difference_interval([(new is not False) - (old is True) for old, new in pairs.values()], clusters)
    right_before, right_after = (sum(pair[side] is True for pair in pairs.values()) for side in (0, 1))
    return Comparison(
        questions=len(pairs),
        before=right_before / len(pairs),
        after=right_after / len(pairs),
        difference=(right_after - right_before) / len(pairs),
        ci_low=low,
        ci_high=high,
        finding="better" if low > 0 else "worse" if high < 0 else "not told apart",
        gained=[name for name, pair in pairs.items() if pair == (False, True)],
        lost=[name for name, pair in pairs.items() if pair == (True, False)],
        undecided=[name for name, pair in pairs.items() if None in pair],
    )


def difference_interval(changes: Sequence[int], clusters: Sequence[str]) -> tuple[float, float]:
    """The 95% interval of the mean change, where each question's is -1, 0 or 1.

    It holds each difference d that a clustered McNemar test would not reject: with D the net change of a cluster
    and n its size, (sum(D) - d * sum(n))² <= Z² * (sum((D - d * n)²) + padding). Taking the variance about d,
    and not about the estimate, keeps a few large clusters from deciding alone.
    """
    total, sizes, net = len(changes), Counter(clusters), Counter[str]()
    for cluster, change in zip(clusters, changes, strict=True):
        net[cluster] += change
    square = total**2 - Z**2 * sum(size**2 for size in sizes.values())
    if square <= 0:
        # As good as fewer than four clusters, which can rule nothing out.
        return -1.0, 1.0
    linear = total * net.total() - Z**2 * sum(net[cluster] * size for cluster, size in sizes.items())
    padding = _padding(total / len(sizes), float(sum(map(bool, net.values()))))
    constant = net.total() ** 2 - Z**2 * (sum(change**2 for change in net.values()) + padding)
    spread = sqrt(linear**2 - square * constant)
    return max(-1.0, (linear - spread) / square), min(1.0, (linear + spread) / square)


def rank_ranges(right_by_cluster: Sequence[Mapping[str, int]], sizes: Counter[str]) -> list[tuple[int, int]]:
    """For each entry, the best and worst rank that `compare` with each of the others leaves open.

    It is the same test at a difference of zero, done for all pairs at once.
    """
    entries = len(right_by_cluster)
    if sizes.total() ** 2 <= Z**2 * sum(size**2 for size in sizes.values()):
        return [(1, entries)] * entries
    right = np.array([[counts.get(cluster, 0) for cluster in sizes] for counts in right_by_cluster], dtype=float)
    ranges = []
    for own in right:
        net = right - own
        padding = _padding(sizes.total() / len(sizes), (net != 0).sum(axis=1, dtype=np.float64))
        leads, margins = net.sum(axis=1), Z * np.sqrt((net**2).sum(axis=1) + padding)
        ranges.append((1 + int((leads > margins).sum()), entries - int((-leads > margins).sum())))
    return ranges


def _padding(cluster_size: float, clusters_changed: Counts) -> Counts:
    """As if one more question had been gained and one lost, after Bonett and Price, so no interval has zero width.

    While few clusters have changed, nothing shows that they do not change as a whole, so the two count as clusters.
    """
    unknown = WORST_CASE_WEIGHT / (WORST_CASE_WEIGHT + clusters_changed)
    return 2 * (1 + (cluster_size**2 - 1) * unknown)
