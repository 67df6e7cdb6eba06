"""Every place where an episode's results could hold a figure, as shown or after a step of arithmetic."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice
from math import inf

import numpy as np

from benchouse_pipeline.grading.sql_audit.findings import Finding, any_of
from benchouse_pipeline.grading.sql_audit.matching import Numbers, Odds, Places, Target
from benchouse_pipeline.grading.sql_audit.places import Observation, Pair

# A short result is what the agent asked for, so a match in it is believed unless it is crowded with rivals.
SHORT_RESULT = 0.1
# Among thousands of cells or sums something is always near, so the match must be all but exact.
WIDE_SEARCH = 1e-4
ARITHMETIC = Odds(sure=WIDE_SEARCH, unsure=0.01)
# Arithmetic is tried on this many figures, from the last query back.
MAX_OPERANDS = 300
MAX_OPERANDS_OF_THREE = 30
MAX_STRETCHES = 50_000


class Evidence:
    def __init__(self, observations: Sequence[Observation]) -> None:
        self.observations = observations

    def holds(self, target: Target) -> Finding:
        return any_of(places.hold(target) for places in self._places())

    def _places(self) -> Iterator[Places]:
        yield from self._shown
        yield from self._worked_out

    @cached_property
    def _shown(self) -> list[Places]:
        return [places for seen in reversed(self.observations) for places in _shown_places(seen)]

    @cached_property
    def _worked_out(self) -> list[Places]:
        short = [seen for seen in reversed(self.observations) if seen.readable]
        lone = [pair for seen in short if seen.single_row for pair in _cells(seen)]
        listed = [pair for seen in short if not seen.single_row for pair in (*_cells(seen), *seen.summaries())]
        stretches = list(islice((pair for seen in short for pair in _stretches(seen)), MAX_STRETCHES))
        with np.errstate(all="ignore"):
            # Lone figures also come by themselves, so that a long breakdown does not drown them in rivals.
            kinds = [
                *_of_two(_operands(lone, MAX_OPERANDS)),
                *_of_two(_operands(lone + listed if listed else [], MAX_OPERANDS)),
                _of_three(_operands(lone + listed, MAX_OPERANDS_OF_THREE)),
            ]
        return [Places(stretches, ARITHMETIC), *(Places(pairs, ARITHMETIC) for pairs in kinds)]


def _shown_places(seen: Observation) -> Iterator[Places]:
    if seen.single_row:
        yield Places(_cells(seen), Odds(sure=inf))
        return
    named = any(seen.real.has_names(column) for column in seen.key)
    for column in seen.measures:
        # A small count recurs down a column, so there a named row's match can be neither proved nor denied.
        doubtful = named and (seen.readable or seen.real.is_whole(column))
        odds = Odds(SHORT_RESULT if seen.readable else WIDE_SEARCH, inf if doubtful else 0)
        yield Places(list(seen.keyed(column).values()), odds)
    yield Places(list(set(seen.summaries())), Odds(SHORT_RESULT if seen.readable else WIDE_SEARCH))


def _cells(seen: Observation) -> list[Pair]:
    return [pair for column in seen.measures for pair in seen.keyed(column).values()]


def _stretches(seen: Observation) -> Iterator[Pair]:
    """Sums of neighbouring rows, as when a quarter is added up from its months."""
    for column in seen.measures:
        by_row = seen.keyed(column)
        in_order = sorted(by_row, key=lambda row: [str(seen.real.rows[row][c]).zfill(20) for c in seen.key])
        running = np.cumsum([(0, 0), *(by_row[row] for row in in_order)], axis=0).tolist()
        for (start, before), (end, after) in combinations(enumerate(running), 2):
            if end - start > 1:
                yield after[0] - before[0], after[1] - before[1]


def _operands(pairs: list[Pair], limit: int) -> Numbers:
    distinct = [pair for pair in dict.fromkeys(pairs) if any(pair)]
    return np.array(distinct[:limit], dtype=np.float64).reshape(-1, 2)


def _of_two(operands: Numbers) -> Iterator[Numbers]:
    """Sums and differences; products; ratios; and relative changes. Signs are left to the matching."""
    first, second = (operands[rows] for rows in np.triu_indices(len(operands), k=1))
    yield np.concatenate([first + second, first - second])
    yield first * second
    ratios = np.concatenate([first / second, second / first])
    yield ratios
    yield ratios - 1


def _of_three(operands: Numbers) -> Numbers:
    """Such as sales less discounts less refunds."""
    triples = np.array(list(combinations(range(len(operands)), 3)), dtype=np.intp).reshape(-1, 3)
    a, b, c = (operands[rows] for rows in triples.T)
    return np.concatenate([a + b + c, a + b - c, a - b + c, a - b - c])
