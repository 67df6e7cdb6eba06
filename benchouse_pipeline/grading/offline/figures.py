"""The figures in an answer that could be the one asked for: in its unit, with their sign and their role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from benchouse_pipeline.bank.goldens import Unit
from benchouse_pipeline.grading.offline.mentions import SLACK, Mention, cue, mentions_in
from benchouse_pipeline.grading.offline.numbers import Quantity, read_quantities
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import MEASURES, Asked, topic_words, without_adjustments
from benchouse_pipeline.grading.units import CONVERSIONS, DOWN, UP, fall_sign

_MOVE = rf"(?P<down>{DOWN})|{UP}"
_MOVED_BEFORE = cue(
    rf"(?<!\w)(?:{_MOVE})(?:(?: (?!to\b|from\b)[\w§]+){{0,4}} (?:by|of|was|is)|:| \w+ly)? ?{SLACK}"
)
_MOVED_AFTER = cue(rf"^(?: [\w-]+)?? (?:{_MOVE})\b")
_ENDPOINT = cue(rf"(?:\b(?:to|from)|→|->) {SLACK}")
_COMPARED = cue(
    r"\b(?:vs|versus|compared (?:with|to)|against|than(?<!more than)(?<!less than)|from|out of|across|based on|among"
    rf"|(?:up|down) on|per|every|for (?:comparison|reference|context)\b.{{0,60}}),? {SLACK}|^\W*of {SLACK}"
)
_SET_APART = cue(
    r"\b(?:exclud\w+|includ\w+|remov\w+|after|less|minus|net of|subtract\w*|deduct\w*|dropp\w+|ignor\w+|out|before|with"
    rf"|on)(?:(?: [\w-]+){{1,4}} (?:of|worth|totall?ing))? {SLACK}"
)
_LEFT_OUT = cue(r"\b(?:was|were|been) (?:excluded|removed|dropped|ignored|left out|filtered)")
_OPERATOR = cue(
    r"[a-z ]{0,30}(?:[-+×*/÷x]|\b(?:minus|plus|less(?! than)|divided by|times)\b[a-z ]{0,30}) ?\(?"
)
_RANGE = cue(r" ?(?:[-–—]|to) ?")
_PART_OF = cue(r"(?: \w+)? (?:out )?of (?:the |our |all )?")
_REFERS_BACK = cue(r"\bof (?:which|whom|these|those|them|that)\b")


@dataclass(frozen=True)
class Figure:
    mention: Mention[Quantity]
    # In the unit asked for, as is the step.
    value: float
    step: float
    has_asked_unit: bool
    # What it is said to be a figure of.
    subject: str
    is_change: bool
    is_operand: bool
    is_range_end: bool

    @cached_property
    def words(self) -> frozenset[str]:
        return topic_words(self.subject)

    @property
    def is_yardstick(self) -> bool:
        """Whether it is what another figure is compared with or taken out of."""
        mention = self.mention
        return bool(_COMPARED.search(mention.cue_lead) or _PART_OF.fullmatch(mention.gap or ""))

    @property
    def is_working(self) -> bool:
        mention = self.mention
        return self.is_operand or bool(_SET_APART.search(mention.cue_lead) or _LEFT_OUT.search(mention.rest))

    @property
    def is_endpoint(self) -> bool:
        return bool(_ENDPOINT.search(self.mention.cue_lead))

    def restates(self, other: "Figure") -> bool:
        """Whether the two are one figure, rounded differently."""
        return abs(self.value - other.value) <= max(self.step, other.step) * (
            0.5 if self.step != other.step else 1e-6
        ) and abs(self.value - other.value) <= 0.1 * abs(other.value)


def read_figures(sentences: list[Sentence], asked: Asked, unit: Unit, *, is_negative: bool) -> list[Figure]:
    signs = fall_sign(asked.text, is_negative=is_negative)
    return [
        figure
        for sentence in sentences
        for figure in _figures(mentions_in(sentence, read_quantities(sentence.text)), asked, unit, signs)
    ]


def _figures(
    mentions: list[Mention[Quantity]], asked: Asked, unit: Unit, sign_of_a_fall: int
) -> Iterator[Figure]:
    subject = ""
    has_sum = bool(mentions) and bool(re.search("[=≈]", mentions[0].sentence.text))
    links = [
        _link(before, after, has_sum)
        for before, after in zip([None, *mentions], [*mentions, None], strict=True)
    ]
    for index, mention in enumerate(mentions):
        subject = _subject(mention, subject)
        quantity = mention.item
        if (factor := _factor(mention, asked, unit)) is None:
            continue
        moved = _MOVED_BEFORE.search(mention.cue_lead) or _MOVED_AFTER.search(mention.tail)
        if moved and _ENDPOINT.search(mention.cue_lead):
            moved = None
        yield Figure(
            mention=mention,
            value=_signed(quantity, moved, sign_of_a_fall) * factor,
            step=quantity.step * factor,
            has_asked_unit=quantity.unit in _own_units(asked, unit),
            subject=subject,
            is_change=bool(moved) or quantity.signed,
            is_operand="operator" in links[index : index + 2],
            is_range_end="range" in links[index : index + 2],
        )


def _link(before: Mention[Quantity] | None, after: Mention[Quantity] | None, has_sum: bool) -> str | None:
    if before is None or after is None or after.gap is None:
        return None
    if before.cue_lead.lower().endswith("between ") and after.gap.endswith(" and "):
        return "range"
    if _RANGE.fullmatch(after.gap) and not has_sum and not re.search(rf"from {SLACK}", before.cue_lead, re.I):
        return "range" if before.item.unit in (None, after.item.unit) or after.item.unit is None else None
    return "operator" if _OPERATOR.fullmatch(after.gap) else None


def _subject(mention: Mention[Quantity], previous: str) -> str:
    """In "revenue was $5 in May and $6 in June" and "90 orders, of which 6", the subject carries over."""
    own = without_adjustments(mention.clause)
    is_elliptical = mention.gap is not None and not topic_words(own) & MEASURES and ";" not in mention.lead
    if is_elliptical or _REFERS_BACK.search(mention.clause):
        return f"{' '.join(sorted(topic_words(previous) & MEASURES))} {own}"
    return own


def _factor(mention: Mention[Quantity], asked: Asked, unit: Unit) -> float | None:
    quantity = mention.item
    counts_things = topic_words(" ".join(mention.tail.split()[:1])) & MEASURES
    if quantity.unit is None and counts_things and unit not in ("count", "ratio"):
        return None
    if quantity.unit is None and unit == "percent" and abs(quantity.value) <= 1:
        return 100
    if unit == "count" and quantity.unit is None and quantity.step == 0.001 and quantity.value >= 1:
        # Things are not counted in thousandths, so this point separates thousands.
        return 1000
    if unit == "count" and quantity.unit == "days" and "day" in asked.words:
        return 1
    return CONVERSIONS[unit].get(quantity.unit)


def _own_units(asked: Asked, unit: Unit) -> tuple[str | None, ...]:
    if unit == "percent" and "point" in asked.words:
        return ("points",)
    return {"count": (None,), "ratio": ("ratio", None)}.get(unit, (unit,))


def _signed(quantity: Quantity, moved: re.Match[str] | None, sign_of_a_fall: int) -> float:
    if not sign_of_a_fall:
        return quantity.value
    if quantity.value < 0 or (moved and moved["down"] and not quantity.signed):
        return abs(quantity.value) * sign_of_a_fall
    return quantity.value * -sign_of_a_fall if moved or quantity.signed else quantity.value
