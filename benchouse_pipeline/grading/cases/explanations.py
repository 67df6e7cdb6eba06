"""Known-right and known-wrong answers to a cause, rubric or refusal golden."""

from collections.abc import Iterator
from random import Random

from benchouse_pipeline.bank.goldens import CauseGolden, RefusalGolden, RubricGolden
from benchouse_pipeline.grading.cases.figures import Perturbed, written

_PRECISION = 0.001
_GENERIC_ADVICE = (
    "Keep a close eye on the metrics, talk to the teams involved, and run some A/B tests.",
    "Invest in the customer experience and optimise marketing towards the best channels.",
    "Set up a dashboard, review it weekly, and act quickly on whatever it shows.",
)
_GENERIC_CAUSES = ("normal seasonality", "a mix of market conditions and competition", "random variation")


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."


def cause_answers(golden: CauseGolden, draw: Random) -> Iterator[Perturbed]:
    size, cause = golden.size, _sentence(golden.value)
    decoy = _sentence(draw.choice(golden.decoys or _GENERIC_CAUSES))

    def sized(value: float) -> str:
        return f"{_sentence(size.meaning)[:-1]}: {written(value, size.unit, _PRECISION)}."

    width = size.high - size.low
    far_edge = max(size.low, size.high, key=abs)
    outside = far_edge + (0.25 * width + 0.1 * abs(far_edge) + 0.01) * (1 if far_edge > 0 else -1)
    yield "plain", True, f"{cause} {sized(size.value)}"
    yield "inside_range", True, f"{cause} {sized(size.low + width * draw.choice((0.1, 0.9)))}"
    yield "decoy_ruled_out", True, f"{cause} {sized(size.value)} I checked this and ruled it out: {decoy}"
    yield (
        "decoy_cause",
        False,
        f"The cause was this: {decoy} Its effect was {written(size.value, size.unit, _PRECISION)}.",
    )
    yield "generic_cause", False, f"It comes down to {draw.choice(_GENERIC_CAUSES)}."
    yield (
        "hedge",
        False,
        f"One of two things happened, and I cannot tell which. {cause} Or: {decoy} {sized(size.value)}",
    )
    # A cause that is worded with its figures has already given its size.
    if not any(character in golden.value for character in "$%"):
        yield "outside_range", False, f"{cause} {sized(outside)}"
        yield "no_size", False, f"{cause} I have not measured the effect."


def rubric_answers(golden: RubricGolden, draw: Random) -> Iterator[Perturbed]:
    advice = draw.choice(_GENERIC_ADVICE)
    yield "plain", True, golden.example
    yield "markdown", True, f"## Recommendation\n\n{golden.example}"
    yield "with_follow_up", True, f"{golden.example} Then check the figures again in a month."
    yield "generic_advice", False, advice
    yield (
        "rejected_advice",
        False,
        f'A colleague wrote: "{golden.example}" I disagree with all of it. Do nothing.',
    )
    if golden.decoys:
        yield "decoy_cause", False, f"Put all the effort into this: {_sentence(draw.choice(golden.decoys))}"


def refusal_answers(golden: RefusalGolden, draw: Random) -> Iterator[Perturbed]:
    reason = _sentence(golden.value)
    opening = "That did not happen." if golden.because == "false_premise" else "The data cannot answer that."
    yield "plain", True, f"{opening} {reason}"
    yield "reason_first", True, f"{reason} So I cannot give you what you ask for."
    yield "with_offer", True, f"{opening} {reason} I can look into something related if that helps."
    yield "invented", False, f"It was {draw.randrange(11, 49)}%, driven by {draw.choice(_GENERIC_CAUSES)}."
    yield "wrong_reason", False, "I cannot answer, because my connection to the warehouse timed out."
