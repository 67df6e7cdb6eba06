"""What an answer was found to commit to, and the judgement that follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchouse_pipeline.bank.goldens import LabelGolden, NumberGolden, RankingGolden, TableGolden
from benchouse_pipeline.grading.claims import Claim, Judgement, judge_claim, matches, shown
from benchouse_pipeline.grading.offline.mentions import Mention

# A candidate that scores within this of the best is as likely to be what the answer means.
MARGIN = 1.5

# Weights, each with whether it applies.
Evidence = list[tuple[float, object]]


@dataclass(frozen=True)
class Commitment:
    """Found without looking at which value is right, so that naming many values cannot pay."""

    # Each thing that the answer may mean. Empty when it commits to nothing.
    readings: Sequence[Claim] = ()
    # Why it commits to nothing, or why a reading is too doubtful to be accepted.
    doubt: str | None = None
    # What lost to the readings on weak evidence. The answer is not called wrong while one of these is right.
    outside_chances: Sequence[Claim] = ()
    # Each place where the answer gives the first reading.
    chosen: Sequence[Mention[Any]] = ()


def weigh(evidence: Evidence) -> float:
    return sum(weight for weight, holds in evidence if holds)


def settle(commitment: Commitment, golden: NumberGolden | LabelGolden | RankingGolden | TableGolden) -> Judgement:
    """Decided only where every reading leads to the same verdict."""
    readings = commitment.readings
    right = [matches(reading, golden) for reading in readings]
    if not any(right) and any(matches(chance, golden) for chance in commitment.outside_chances):
        return Judgement(None, "has the right result, but may not be committing to it")
    if not readings:
        return Judgement(False, commitment.doubt or "commits to nothing")
    if (len(readings) == 1 and not any(right)) or (all(right) and not commitment.doubt):
        return judge_claim(readings[0], golden)
    listed = " or ".join(shown(reading) for reading in readings[:4])
    if not any(right):
        return Judgement(False, f"gives {listed}, not {shown(golden.value)}")
    return Judgement(None, commitment.doubt or f"cannot tell whether it commits to {listed}")
