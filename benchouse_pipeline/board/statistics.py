"""The estimators behind every score."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from statistics import NormalDist

from scipy.special import betaincinv, stdtrit

UPPER_QUANTILE = 0.975
Z = NormalDist().inv_cdf(UPPER_QUANTILE)
# It takes this many of the rarer outcome before the data count as much as the worst case.
WORST_CASE_WEIGHT = 3


def majority(right: int, repeats: int) -> bool:
    """More than half: one of two is no majority."""
    return 2 * right > repeats


def pass_at_k(right: int, repeats: int, k: int) -> float:
    """Unbiased chance that at least one of k tries is right, from `right` of `repeats`."""
    return 1 - comb(repeats - right, k) / comb(repeats, k)


def pass_hat_k(right: int, repeats: int, k: int) -> float:
    """Unbiased chance that all of k tries are right, from `right` of `repeats`."""
    return comb(right, k) / comb(repeats, k)


def interval(right: Sequence[bool], clusters: Sequence[str]) -> tuple[float, float]:
    """The 95% Clopper-Pearson interval at the effective number of questions, after Korn and Graubard.

    Narrower kinds, such as Agresti-Coull, cover too rarely when one cluster holds much of the bank.
    """
    independent = effective_questions(right, clusters)
    hits = independent * sum(right) / len(right)
    low = betaincinv(hits, independent - hits + 1, 1 - UPPER_QUANTILE) if any(right) else 0
    high = 1 if all(right) else betaincinv(hits + 1, independent - hits, UPPER_QUANTILE)
    return float(low), float(high)


def effective_questions(right: Sequence[bool], clusters: Sequence[str]) -> float:
    """How many independent questions would tell as much as these.

    It lies between the worst case, where each cluster is right or wrong as one, and the number of
    questions. A score near 0% or 100% says little about how alike questions are, so it leans on the former.
    """
    total = len(right)
    sizes = Counter(clusters)
    worst_effect = sum(size**2 for size in sizes.values()) / total
    rarer = min(sum(right), total - sum(right))
    if rarer == 0 or len(sizes) in (1, total):
        return total / worst_effect
    seen_effect = _design_effect(right, clusters, sizes, worst_effect)
    effect = (rarer * seen_effect + WORST_CASE_WEIGHT * worst_effect) / (rarer + WORST_CASE_WEIGHT)
    # A variance taken from few clusters is itself uncertain. Unequal clusters count as fewer.
    freedom = max(1.0, total / worst_effect - 1)
    effect *= (float(stdtrit(freedom, UPPER_QUANTILE)) / Z) ** 2
    return total / min(effect, worst_effect)


def _design_effect(right: Sequence[bool], clusters: Sequence[str], sizes: Counter[str], worst: float) -> float:
    """The share's variance over what independent questions would give: the larger of two estimates.

    The spread between clusters assumes nothing, but misses a large cluster that happens to sit near the
    share. The correlation within clusters (Fleiss and Cuzick's) sees that one.
    """
    total = len(right)
    share = sum(right) / total
    variance = share * (1 - share)
    hits = Counter(cluster for cluster, is_right in zip(clusters, right, strict=True) if is_right)
    # A large cluster pulls the share towards itself, which would hide its own residual.
    between = sum((hits[name] - share * size) ** 2 / (1 - size / total) for name, size in sizes.items())
    within = sum(hits[name] * (size - hits[name]) / size for name, size in sizes.items())
    correlation = 1 - within / ((total - len(sizes)) * variance)
    return max(1.0, between / (total * variance), 1 + (worst - 1) * correlation)
