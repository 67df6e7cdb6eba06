"""The figures in an answer that could be the one asked for: in its unit, with their sign and their role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from benchouse_pipeline.bank.goldens import Unit
from benchouse_pipeline.grading.offline.cues import CONCLUDED, SLACK, cue
from benchouse_pipeline.grading.offline.directions import direction, drift, is_change, starts_a_move
from benchouse_pipeline.grading.offline.mentions import Mention, mentions_in
from benchouse_pipeline.grading.offline.numbers import Quantity, read_quantities
from benchouse_pipeline.grading.offline.text import MAX_CONTEXT, Sentence
from benchouse_pipeline.grading.offline.topics import (
    MEASURES,
    Asked,
    counted_thing,
    measures_in,
    topic_words,
    without_adjustments,
)
from benchouse_pipeline.grading.units import CONVERSIONS, fall_sign

_COMPARED = cue(
    rf"""\b(?:vs|versus|compared (?:with|to)|against|than|at (?:least|most)|(?:well|far) (?:above|below|over|under)
    |out of|among|per|every
    |the next (?:most|\w+st)(?: \w+){{1,4}}|(?:up|down) (?:on|from)|for (?:comparison|reference
    |context)\b.{{0,60}}),? {SLACK}|^\W*of {SLACK}
    |^(?: \w+)? (?:out )?of (?:all )?{SLACK}"""
)
_BASE = cue(rf"\b(?:from|across|based on) {SLACK}")
_SET_APART = cue(
    rf"""\b(?:exclud\w+|includ\w+|remov\w+|after|less|minus|net of|subtract\w*|deduct\w*|dropp\w+|ignor\w+
    |(?:le[af]\w+|filter\w*|t[ao]\w*k\w*|strip\w*|back\w*|nett?\w*) out
    |before)(?:(?: [\w-]+){{1,4}} (?:of|worth|totall?ing)| \w+ing)? {SLACK}|^(?:less|minus|plus)\b[^:]{{0,40}}: $"""
)
_REMOVAL = cue(r"\b(?:remov|drop|delet|purg|eras|exclud|los[eit])")
_WOULD_REMOVE = cue(rf"{_REMOVAL.pattern}\w* (?:\w+ ){{0,2}}\W*§")
_ALONGSIDE = cue(rf"\b(?:(?<!left )with|on) {SLACK}")
_LEFT_OUT = cue(r"^[^,;]{0,60}\b(?:was|were|are|been) (?:excluded|removed|dropped|ignored|left out|filtered)")
_OPERATOR = cue(r"[a-z ]{0,30}(?:[-+×*/÷]| x|\b(?:minus|plus|less(?! than)|divided by|times)\b[a-z ]{0,30}) ?\(?")
_RANGE = cue(r" ?[-–] ?| to |—")
_OUTFLOWS = topic_words("refund discount fee cost loss lose")
_NOTHING = cue(
    r"""(?:there (?:were|was|are|is) |we \w+ )?(none|nothing|nobody|no one|not (?:one|a single)
    |no(?=( [a-z-]+(?: [a-z]+)?)))\b"""
)
_PART_BEFORE = cue(
    rf"\b(?:of (?:which|whom|these|those|them|that)|the (?:other|remaining)|another|a further),? {SLACK}"
)
_SPELLS_OUT = cue(r"(?: (?!(?:and|or|answer)\b)[\w§]+){0,6}: ")
_BOUND_BEFORE = cue(
    r"""(?<!just )(?<!little )(?<!slightly )(?<!bit )(?<!shade )(?<!touch )(?<!hair )(?<!turned )
    (?:\b(?:over|under|above|below|beyond|exceed\w*|(?:upwards|north|south|in excess|short|minimum|maximum|floor
    |ceiling) of
    |as (?:many|much|high|low|few|little) as|(?<!add )(?<!adds )(?<!added )(?<!adding )(?<!went )up to)
    |(?<![-=])[<>≤≥]=?) ?$"""
)
_BOUND_AFTER = cue(
    r"""^(?:\+(?! ?[$\d])|-plus|(?: \w+)?,? (?:or (?:more|less|fewer|higher|lower|above|below)
    |at (?:the )?(?:very )?(?:least|most|minimum|maximum)(?! \w))\b
    |(?: \w+){0,3} (?:an?|the) (?:floor|ceiling|(?:upper|lower) (?:bound|limit)))"""
)
_PART_AFTER = cue(r"^(?: \w+)? (?:of (?:which|whom|these|those|them|that|it)|more|others)\b(?! than)")
_SHARES = cue(r" (?:out )?of (?:the |our |all |\w+'s )?| \(")
_OUT_OF = cue(r" (?:out )?of (?:the |our )?(?!100\b)\d")
_RESULTS = cue(rf"{CONCLUDED.pattern}|[=≈]|\btotal\b")
_REFERS_BACK = cue(r"\bof (?:which|whom|these|those|them|that)\b")


@dataclass(frozen=True, eq=False)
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
    # The question asks what would be taken away, so "removes 5" is the result and not a step towards it.
    is_removal_asked: bool
    is_sign_sure: bool = True

    @cached_property
    def words(self) -> frozenset[str]:
        return topic_words(self.subject)

    @cached_property
    def counted(self) -> frozenset[str]:
        return counted_thing(self.mention.tail) if self.mention.item.unit is None else frozenset()

    @property
    def is_yardstick(self) -> bool:
        """Whether it is what another figure is compared with or taken out of."""
        before = self.mention.cue_lead
        return bool(_COMPARED.search(before) or (_BASE.search(before) and not self.counted))

    @property
    def is_working(self) -> bool:
        """Whether it is a term of a sum, or something left out of the result."""
        mention = self.mention
        is_deduction = mention.sentence.row_name and mention.lead.endswith(": (")
        is_set_apart = _SET_APART.search(mention.cue_lead) or _LEFT_OUT.search(mention.rest)
        is_result = self.is_removal_asked and _WOULD_REMOVE.search(mention.clause)
        return self.is_operand or bool(is_deduction or (is_set_apart and not is_result))

    @property
    def is_secondary(self) -> bool:
        """Whether it hangs on an earlier figure: "$5 across 90 orders"."""
        before = self.mention.cue_lead
        return self.mention.gap is not None and bool(_ALONGSIDE.search(before) or _BASE.search(before))

    @property
    def is_part(self) -> bool:
        """Whether it is told as a part of an earlier figure, or as what that leaves: "6 of them", "the other 17"."""
        mention = self.mention
        is_spelled_out = mention.gap is not None and (self.is_bracketed or bool(_SPELLS_OUT.fullmatch(mention.gap)))
        return is_spelled_out or bool(_PART_BEFORE.search(mention.cue_lead) or _PART_AFTER.search(mention.rest))

    @property
    def is_bracketed(self) -> bool:
        before = self.mention.sentence.text[max(0, self.mention.item.start - 120) : self.mention.item.start]
        return before.rfind("(") > before.rfind(")")

    def restates(self, other: "Figure") -> bool:
        """Whether the two are one figure, rounded differently."""
        slack = max(self.step, other.step) * (0.51 if self.step != other.step else 1e-6)
        return abs(self.value - other.value) <= min(slack, 0.1 * abs(other.value))


def read_figures(sentences: list[Sentence], asked: Asked, unit: Unit, *, is_negative: bool) -> list[Figure]:
    sign_of_a_fall = fall_sign(asked.text, is_negative=is_negative)
    opening_drift = drift(sentences[0].text) if sentences else 0
    figures, previous = [], ""
    for sentence in sentences:
        quantities = [each for each in read_quantities(sentence.text) if not _is_wording(each, sentence, asked, unit)]
        if sentence is sentences[0] and (nothing := _NOTHING.match(sentence.text)) and _is_asked(nothing[2], asked):
            quantities.insert(0, Quantity(0.0, None if unit == "count" else unit, 1, *nothing.span(1)))
        around = drift(sentence.text) or opening_drift
        for figure in _figures(mentions_in(sentence, quantities), previous, asked, unit):
            figures.append(_signed(figure, around, sign_of_a_fall, asked))
        previous = sentence.text[:MAX_CONTEXT]
    return figures


def _is_asked(thing: str | None, asked: Asked) -> bool:
    return not thing or bool(topic_words(thing) & asked.words)


def _is_wording(quantity: Quantity, sentence: Sentence, asked: Asked, unit: Unit) -> bool:
    """Whether it only helps to say what a figure is of: "within 90 days", or the 2 of the question's "Summit 2"."""
    if quantity.unit == "days" and unit not in ("days", "hours") and "day" not in asked.counted:
        return True
    before = sentence.text[max(0, quantity.start - 20) : quantity.start].split()[-1:]
    return bool(before) and f" {before[0]} {sentence.text[quantity.start : quantity.end]} " in asked.text


def _signed(figure: Figure, drift_around: int, sign_of_a_fall: int, asked: Asked) -> Figure:
    if not sign_of_a_fall:
        # Accountants write money going out with a minus sign.
        return replace(figure, is_sign_sure=figure.value >= 0 or not asked.words & _OUTFLOWS)
    way, is_sure = direction(figure.mention, drift_around, asked)
    value = abs(figure.value) * -way * sign_of_a_fall if way else figure.value
    return replace(figure, value=value, is_sign_sure=is_sure)


def _figures(mentions: list[Mention[Quantity]], subject: str, asked: Asked, unit: Unit) -> Iterator[Figure]:
    has_sum = bool(mentions) and bool(re.search("[=≈]", mentions[0].sentence.text))
    links = [None, *(_link(before, after, has_sum) for before, after in pairwise(mentions)), None]
    for index, mention in enumerate(mentions):
        subject = _subject(mention, subject)
        # "27 of 61 tickets came by chat" and "27 (44%) came by chat" say what 27 is after the next figure.
        shared = [after.rest for after in mentions[index + 1 : index + 2] if _SHARES.fullmatch(after.gap or "")]
        quantity = mention.item
        if (factor := _factor(mention, asked, unit)) is not None:
            yield Figure(
                mention=mention,
                value=quantity.value * factor,
                step=quantity.step * factor,
                has_asked_unit=_has_asked_unit(quantity, asked, unit),
                subject=" ".join([subject, *(re.split("[,;:(]", rest)[0] for rest in shared)]),
                is_change=is_change(mention, asked),
                is_operand="operator" in links[index : index + 2],
                is_range_end="range" in links[index : index + 2] or _is_bound(mention),
                is_removal_asked=asked.is_hypothetical and bool(_REMOVAL.search(asked.text)),
            )


def _is_bound(mention: Mention[Quantity]) -> bool:
    """ "Over 48" is a range with one end, but "just over 48" is a rounding, and "$5 over 48 orders" a division."""
    return bool(
        (mention.gap is None and not mention.item.in_words and _BOUND_BEFORE.search(mention.cue_lead))
        or _BOUND_AFTER.match(mention.rest)
    )


def _link(before: Mention[Quantity], after: Mention[Quantity], has_sum: bool) -> str | None:
    gap, low, high = after.gap or "", before.item, after.item
    if before.cue_lead.lower().endswith("between ") and gap.endswith(" and "):
        return "range"
    if _RANGE.fullmatch(gap) and not has_sum:
        is_alike = low.unit in (None, high.unit) or high.unit is None
        return "range" if is_alike and not starts_a_move(before) else None
    return "operator" if _OPERATOR.fullmatch(gap) and (has_sum or not gap.endswith((" - ", " / "))) else None


def _subject(mention: Mention[Quantity], previous: str) -> str:
    """In "revenue was $5 in May and $6 in June" and "90 orders, of which 6", the subject carries over."""
    own = without_adjustments(mention.clause)
    if mention.is_declared or _RESULTS.search(mention.clause):
        return own
    if mention.gap == " (":
        return f"{previous[-MAX_CONTEXT:]} {own}"
    is_elliptical = mention.gap is not None and not topic_words(own) & MEASURES and ";" not in mention.lead
    if is_elliptical or _REFERS_BACK.search(mention.clause):
        return f"{measures_in(previous)} {own}"
    return own


def _factor(mention: Mention[Quantity], asked: Asked, unit: Unit) -> float | None:
    quantity = mention.item
    counts_things = topic_words(" ".join(mention.tail.split()[:1])) & MEASURES
    if quantity.unit is None and counts_things and unit not in ("count", "ratio"):
        return None
    if quantity.unit is None and unit == "percent":
        # Neither the 17 of "17 of 29 have one" nor its "one" is a share.
        is_count = quantity.step >= 1 and _OUT_OF.match(mention.sentence.text, quantity.end)
        if (is_count and quantity.value) or (quantity.in_words and quantity.value == 1):
            return None
        return 100 if abs(quantity.value) <= 1 else 1
    if _has_thousands_point(quantity, unit):
        return 1000
    return 1 if (unit, quantity.unit) == ("count", "days") else CONVERSIONS[unit].get(quantity.unit)


def _has_thousands_point(quantity: Quantity, unit: Unit) -> bool:
    """Things are not counted in thousandths."""
    return unit == "count" and quantity.unit is None and quantity.step == 0.001 and quantity.value >= 1


def _has_asked_unit(quantity: Quantity, asked: Asked, unit: Unit) -> bool:
    """A count has no unit but is whole, and a ratio often has none but seldom is."""
    if quantity.unit is None:
        is_whole = quantity.step >= 1 or quantity.value.is_integer() or _has_thousands_point(quantity, unit)
        return unit == ("count" if is_whole else "ratio")
    if (unit, quantity.unit) == ("ratio", "usd"):
        # "$2.87 back for every dollar", but not the spend itself.
        return quantity.value < 100
    return quantity.unit == ("points" if unit == "percent" and "point" in asked.words else unit)
