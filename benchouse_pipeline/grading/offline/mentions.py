"""A figure or a name with the words around it, and whether the answer stands behind it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Generic, Protocol, TypeVar

from benchouse_pipeline.grading.offline import cues
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.periods import blanked, without_periods
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import Asked

_LAST_BREAK = cue(r";| (?=(?:leav(?:es|ing)|giv(?:es|ing)|yields|equals) )")
_PUNCTUATION = cue(r"[,;()\[\]—→·]|:(?= .)|(?<!\d)–| [-/] ")
_STRONG_BREAK = cue(rf"{_PUNCTUATION.pattern}| (?=(?:and|but|while|whereas|or|so|though|although|then)\b)")
_WEAK_BREAK = cue(
    r""" (?=(?:to|from|vs|versus|against|compared|across|with|on|by|out of|of which|after|than|rather|instead
    |less|minus|plus|not|ahead|followed|behind|over|for an?|up|down)\b)|(?=[=≈/÷×+>])"""
)
_PARENTHESIS = re.compile(r"\([^()]{0,120}\)")
# "**Answer: 96**" has given its answer, and announces nothing below it.
_FILLED = cue(r"(?::| is) .{0,200}[^:]$")
_COMPARISON = cue(r" (?=(?:vs|versus|compared|than|up|down)\b)")


class Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


T = TypeVar("T", bound=Span)


@dataclass(frozen=True)
class Mention(Generic[T]):
    item: T
    sentence: Sentence
    # The words of the sentence that belong to it, before and after.
    lead: str
    rest: str
    # Everything since the sentence's previous mention, if there is one.
    gap: str | None

    @cached_property
    def tail(self) -> str:
        """The rest of its own clause."""
        undated = without_periods(self.rest)
        ends = (found.start() for found in (_STRONG_BREAK.search(undated), _COMPARISON.search(undated)) if found)
        return self.rest[: min(ends, default=len(self.rest))]

    @cached_property
    def clause(self) -> str:
        return f"{self.sentence.row_name} {self.lead} § {self.tail}"

    @cached_property
    def cue_lead(self) -> str:
        """The last words before it, dates blanked, for the cues that must touch it."""
        return without_periods(self.lead if self.gap is None else self.gap)[-80:]

    @property
    def is_bold(self) -> bool:
        spans = self.sentence.bold
        index = bisect_right(spans, (self.item.end, 0))
        return self.sentence.is_heading or (index > 0 and spans[index - 1][1] > self.item.start)

    @property
    def is_declared(self) -> bool:
        """Whether it is announced as the answer."""
        banner = self.sentence.lead_in
        under_banner = self.sentence.block is None and cues.DECLARED.search(banner) and not _FILLED.search(banner)
        is_announced = cues.DECLARED.search(self.lead) or cues.DECLARED_AFTER.search(self.rest)
        return bool(is_announced or (under_banner and self.gap is None))

    @property
    def is_conditional(self) -> bool:
        return bool(cues.CONDITIONAL.search(self.clause))

    @property
    def is_tentative(self) -> bool:
        listed_under = self.sentence.lead_in if self.sentence.block is not None else ""
        return bool(cues.TENTATIVE.search(f"{listed_under} {self.lead} § {self.rest}"))

    @property
    def is_denied(self) -> bool:
        return bool(cues.DENIED_BEFORE.search(self.cue_lead) or cues.DENIED_AFTER.search(self.rest))

    @property
    def is_abandoned(self) -> bool:
        """Whether it is told as a first attempt or a mistake."""
        is_only_asked = self.sentence.text.endswith("?") and not (self.is_bold or self.is_tentative)
        return is_only_asked or bool(cues.ABANDONED_BEFORE.search(self.lead) or cues.ABANDONED_AFTER.search(self.rest))

    @property
    def is_narrated(self) -> bool:
        return bool(cues.NARRATED.search(self.lead))

    @property
    def is_background(self) -> bool:
        return any(cues.BACKGROUND.match(text[:60]) for text in (self.sentence.text, self.sentence.lead_in))

    def is_other_period(self, asked: Asked) -> bool:
        own = asked.is_other_period(self.clause)
        return bool(asked.is_other_period(self.sentence.lead_in) if own is None else own)


def mentions_in(sentence: Sentence, items: Sequence[T], *, subject_first: bool = False) -> list[Mention[T]]:
    """Shares out the sentence's words among its items.

    A name is usually its clause's subject and a figure its object, so with `subject_first` the words between
    two items go to the earlier one as far as they can.
    """
    if not items:
        return []
    text = sentence.text
    gaps = [text[left.end : right.start] for left, right in pairwise(items)]
    cuts = [
        left.end + _cut(gap, subject_first, is_labelled=text.endswith(": ", 0, left.start))
        for left, gap in zip(items, gaps, strict=False)
    ]
    return [
        Mention(item, sentence, text[start : item.start], text[item.end : end], gap)
        for item, (start, end), gap in zip(items, pairwise([0, *cuts, len(text)]), [None, *gaps], strict=True)
    ]


def _cut(gap: str, late: bool, *, is_labelled: bool) -> int:
    """Where the earlier item's words end: at the firmest kind of break that the gap has."""
    plain = blanked(without_periods(gap), [found.span() for found in _PARENTHESIS.finditer(gap)])
    for kind in (_LAST_BREAK, _PUNCTUATION if late else _STRONG_BREAK, _STRONG_BREAK, _WEAK_BREAK):
        if breaks := [found.start() for found in kind.finditer(plain)]:
            return breaks[-1] if late else breaks[0]
    if gap.endswith(": "):
        return 0 if is_labelled else len(gap) - 2
    return len(gap)


def since_correction(mentions: list[Mention[T]], sentences: list[Sentence]) -> list[Mention[T]]:
    """The mentions after the answer last corrects itself, or all of them where none follows a correction."""
    order = {id(sentence): index for index, sentence in enumerate(sentences)}
    corrections = [
        (index, found.end()) for index, each in enumerate(sentences) for found in cues.CORRECTION.finditer(each.text)
    ]
    places = [(order[id(mention.sentence)], mention.item.start) for mention in mentions]
    latest = max((at for at in corrections if places and at <= places[-1]), default=(0, 0))
    return [mention for mention, place in zip(mentions, places, strict=True) if place >= latest]
