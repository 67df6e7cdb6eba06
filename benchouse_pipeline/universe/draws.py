"""Counter-based randomness: a draw is a hash of (seed, stream name, row id).

No draw depends on any other, on their order or on a library's sampler. So chunking and threads change
nothing, and switching one incident off leaves every other draw as it was.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

_NORMAL_BITS = 14
# Above this mean, a Poisson count is drawn from its normal approximation.
_POISSON_EXACT_BELOW = 40.0


@cache
def _normal_quantiles() -> Floats:
    size, quantile = 2**_NORMAL_BITS, NormalDist().inv_cdf
    return np.array([quantile((step + 0.5) / size) for step in range(size)]).round(9)


@dataclass(frozen=True)
class Draws:
    """A family of named streams. Each has its own one-way key, so a stream's output reveals no other."""

    key: bytes

    @classmethod
    def from_seed(cls, seed: int) -> "Draws":
        return cls(seed.to_bytes(16, "big"))

    def child(self, name: str) -> "Draws":
        return Draws(hashlib.blake2b(name.encode(), key=self.key, digest_size=16).digest())

    def bits(self, stream: str, ids: ArrayLike) -> NDArray[np.uint64]:
        """64 random bits for each id, by the SplitMix64 mixer. Distinct ids never get the same bits."""
        mixed = np.atleast_1d(np.asarray(ids)).astype(np.uint64)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed += np.uint64(int.from_bytes(self.child(stream).key[:8], "big"))
        mixed ^= mixed >> np.uint64(30)
        mixed *= np.uint64(0xBF58476D1CE4E5B9)
        mixed ^= mixed >> np.uint64(27)
        mixed *= np.uint64(0x94D049BB133111EB)
        mixed ^= mixed >> np.uint64(31)
        return mixed

    def _top_bits(self, stream: str, ids: ArrayLike, count: int) -> Ints:
        bits = self.bits(stream, ids)
        bits >>= np.uint64(64 - count)
        return bits.view(np.int64)

    def uniform(self, stream: str, ids: ArrayLike, low: float = 0.0, high: float = 1.0) -> Floats:
        return self._top_bits(stream, ids, 53).astype(np.float64) * ((high - low) / 2**53) + low

    def chance(self, stream: str, ids: ArrayLike, probability: float | Floats) -> Flags:
        return self.uniform(stream, ids) < probability

    def integers(self, stream: str, ids: ArrayLike, low: int, high: int | Ints) -> Ints:
        """From `low` up to but not including `high`."""
        return (self.uniform(stream, ids) * (high - low)).astype(np.int64) + low

    def normal(self, stream: str, ids: ArrayLike) -> Floats:
        return _normal_quantiles()[self._top_bits(stream, ids, _NORMAL_BITS)]

    def lognormal(self, stream: str, ids: ArrayLike, sigma: float) -> Floats:
        """A factor whose median is 1."""
        return np.exp(_normal_quantiles() * sigma).round(9)[self._top_bits(stream, ids, _NORMAL_BITS)]

    def poisson(self, stream: str, ids: ArrayLike, mean: Floats) -> Ints:
        """By inversion, so that a lower mean takes counts away and does not redraw them."""
        counts = np.rint(mean + np.sqrt(mean) * self.normal(stream, ids)).clip(0).astype(np.int64)
        small = np.flatnonzero(mean < _POISSON_EXACT_BELOW)
        counts.flat[small] = 0
        rate, left = mean.flat[small], self.uniform(stream, ids).flat[small]
        mass = np.exp(-rate)
        for count in range(1, 4 * int(_POISSON_EXACT_BELOW)):
            left = left - mass
            more = left > 0
            if not more.any():
                break
            small, rate, left, mass = small[more], rate[more], left[more], mass[more] * rate[more] / count
            counts.flat[small] = count
        return counts

    def pick(self, stream: str, ids: ArrayLike, weights: ArrayLike, rows: NDArray[Any] | None = None) -> Ints:
        """An index by `weights`. With a table of weights, `rows` says which row each id uses."""
        table = np.atleast_2d(np.asarray(weights, dtype=np.float64))
        running = table.cumsum(axis=1)
        edges = np.rint(running / running[:, -1:] * 2**32).astype(np.int64)
        points = self._top_bits(stream, ids, 32)
        if rows is None:
            return np.searchsorted(edges[0], points, side="right")
        row = rows.astype(np.int64)
        edges += np.arange(len(table))[:, None] << 32
        return np.searchsorted(edges.ravel(), points + (row << 32), side="right") - row * int(table.shape[1])

    def number(self, stream: str, low: float = 0.0, high: float = 1.0) -> float:
        return float(self.uniform(stream, 0, low, high)[0])

    def integer(self, stream: str, low: int, high: int) -> int:
        return int(self.integers(stream, 0, low, high)[0])

    def choice(self, stream: str, options: Sequence[T]) -> T:
        return options[self.integer(stream, 0, len(options))]

    def shuffled(self, stream: str, options: Sequence[T]) -> list[T]:
        return [options[index] for index in np.argsort(self.bits(stream, np.arange(len(options))))]


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For `counts[i]` children of each parent i: every child's parent, and its position among its siblings."""
    parents = np.repeat(np.arange(len(counts)), counts)
    return parents, np.arange(len(parents)) - (counts.cumsum() - counts)[parents]


def grid(*shape: int) -> Ints:
    """An id for each cell of a table."""
    return np.arange(np.prod(shape)).reshape(shape)
