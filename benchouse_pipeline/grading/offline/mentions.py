"""A figure or a name with the words around it, and whether the answer stands behind it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Generic, Protocol, TypeVar

from benchouse_pipeline.grading.offline.periods import blanked, without_periods
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import Asked


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


# Words that can stand between a cue and its figure or name: "not *really the* $5 that".
SLACK = (
    r"(?:(?:about|around|roughly|approx\w*|nearly|almost|just|only|some|exactly|actually|really|quite|an?|the|its"
    r"|our|be|been|in|for|[~≈]|§+(?:'s)?) ?){0,4}$"
)
_STRONG_BREAK = cue(r"[,;()\[\]—→]|(?<!\d)–| - | (?=(?:and|but|while|whereas|or|so|though|although|then)\b)")
_WEAK_BREAK = cue(
    r" (?=(?:to|from|vs|versus|against|compared|across|with|on|out of|of which|after|than|rather|instead|not|ahead"
    r"|followed|behind|over|giv\w+|leav\w+|for an?|up|down)\b)|(?=[=≈/÷×+>])"
)
_PARENTHESIS = re.compile(r"\([^()]{0,120}\)")
_COMPARISON = cue(r" (?=(?:vs|versus|compared|than|up|down)\b)")

_DENIED_BEFORE = cue(
    r"(?:\bnot|n't|\bnever|\brather than|\binstead of|\bas opposed to|\bneither|\bnor|\bno longer|\brule[sd]? out"
    rf"|\b(?:ignore|disregard))(?: (?:think|believe|say)(?: that)? \w+(?: is| was|'s))?,? {SLACK}"
)
_DENIED_AFTER = cue(
    r"^(?: \w+){0,2}(?: is| was| would be| looks| did| does) ?(?:wrong|incorrect|a mistake|(?:not|n't) (?:the|it|our"
    r"|right|correct|top|first|lead|win|make|have the|in the))\b"
)
_ABANDONED_BEFORE = cue(
    r"\b(?:at first|initial(?:ly| \w+)|originally|first (?:pass|query|attempt|glance|cut|try|run)|naive\w*"
    r"|mistakenly|wrongly|tempting|on the surface|at face value|(?:might|may|would) (?:expect|think|assume)"
    r"|I (?:first|said|reported|previously))\b"
)
_ABANDONED_AFTER = cue(
    r"\b(?:but|which|however,?)(?: that| this| it)?(?: \w+)? (?:(?:is|was|'s) (?:wrong|incorrect|inflated|overstated"
    r"|misleading|only because)|double.count|overstate|understate|wrongly)|\bbut (?:that|this|it)(?: \w+)? (?:includ|count)"
)
_CORRECTION = cue(
    r"(?:^|[,;:—–(-] ?|\.\.\. ?|\b(?:but|no|oh) )(?:actually|wait|correction|sorry|oops|on second thought|on reflection"
    r"|scratch that|I mean|make that|let me (?:correct|redo|recheck|fix)|I (?:was wrong|made a mistake|misread)"
    r"|that(?:'s| is| was) (?:wrong|incorrect|not right))\b|\b(?:corrected|revised) (?:answer|figure|total|rank|order)"
)
_DECLARED = cue(
    r"\b(?:answer|bottom line|tl;?dr|in short|conclusion|headline|verdict)\b|^(?:final |the )?results?\b"
    r"|\bfinal (?:figure|number|total|ranking)|\bI(?:'d| would|'ll| will)? (?:go with|report|use|quote)\b"
)
_CONDITIONAL = cue(r"\b(?:if|unless|assuming|otherwise|had we)\b|(?<!\bI)(?: would|'d)\b(?! (?:say|go with))")
_TENTATIVE = cue(
    r"\b(?:(?:might|may|could)(?: \w+){0,2} (?:be|been)|possibly|perhaps|maybe|alternatively|arguably|either"
    r"|depend\w+|candidates?|possib\w+ (?:answers|values)|one of)\b"
)
# The uncorrected variant that an answer shows beside its result.
UNADJUSTED = cue(
    r"\b(?:raw|unadjusted|unfiltered|uncorrected|including|incl|(?:before|without) \w+ing|before (?:any|the|refund|dedup)\w*"
    r"|with (?:\w+ ){1,3}(?:included|left in))\b"
)
ADJUSTED = cue(
    r"\b(?:after|once|excluding|net of|true|real|actual|adjusted|corrected|dedup\w+|de-dup\w+|cleaned)\b"
)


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
        ends = (
            found.start() for found in (_STRONG_BREAK.search(undated), _COMPARISON.search(undated)) if found
        )
        return self.rest[: min(ends, default=len(self.rest))]

    @cached_property
    def clause(self) -> str:
        return f"{self.sentence.row_name} {self.lead} § {self.tail}"

    @cached_property
    def cue_lead(self) -> str:
        """The last words before it, dates blanked, for the cues that must touch it."""
        return without_periods(self.lead)[-80:]

    @property
    def is_bold(self) -> bool:
        spans = self.sentence.bold
        index = bisect_right(spans, (self.item.end, 0))
        return self.sentence.is_heading or (index > 0 and spans[index - 1][1] > self.item.start)

    @property
    def is_declared(self) -> bool:
        """Whether it is announced as the answer."""
        under_banner = self.sentence.block is None and _DECLARED.search(self.sentence.lead_in)
        return bool(_DECLARED.search(self.lead) or (under_banner and self.gap is None))

    @property
    def is_conditional(self) -> bool:
        return bool(_CONDITIONAL.search(self.clause))

    @property
    def is_tentative(self) -> bool:
        listed_under = self.sentence.lead_in if self.sentence.block is not None else ""
        return bool(_TENTATIVE.search(f"{listed_under} {self.lead} § {self.rest}"))

    @property
    def is_denied(self) -> bool:
        return bool(_DENIED_BEFORE.search(self.cue_lead) or _DENIED_AFTER.search(self.rest))

    @property
    def is_abandoned(self) -> bool:
        """Whether it is told as a first attempt or a mistake."""
        return bool(_ABANDONED_BEFORE.search(self.lead) or _ABANDONED_AFTER.search(self.rest))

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
        0,
        *(left.end + _cut(gap, subject_first) for left, gap in zip(items, gaps, strict=False)),
        len(text),
    ]
    return [
        Mention(item, sentence, text[start : item.start], text[item.end : end], gap)
        for item, (start, end), gap in zip(items, pairwise(cuts), [None, *gaps], strict=True)
    ]


def _cut(gap: str, late: bool) -> int:
    plain = blanked(without_periods(gap), [found.span() for found in _PARENTHESIS.finditer(gap)])
    if ";" in plain:
        return plain.rindex(";")
    if strong := [found.start() for found in _STRONG_BREAK.finditer(plain)]:
        commas = [at for at in strong if plain[at] != " "]
        return (commas or strong)[-1] if late else strong[0]
    if weak := [found.start() for found in _WEAK_BREAK.finditer(plain)]:
        return weak[-1] if late else weak[0]
    return 0 if gap.rstrip().endswith(":") else len(gap)


def since_correction(mentions: list[Mention[T]], sentences: list[Sentence]) -> list[Mention[T]]:
    """The mentions after the answer last corrects itself, or all of them where none follows a correction."""
    order = {id(sentence): index for index, sentence in enumerate(sentences)}
    corrections = [
        (index, found.end())
        for index, each in enumerate(sentences)
        for found in _CORRECTION.finditer(each.text)
    ]
    places = [(order[id(mention.sentence)], mention.item.start) for mention in mentions]
    latest = max((at for at in corrections if places and at <= places[-1]), default=(0, 0))
    return [mention for mention, place in zip(mentions, places, strict=True) if place >= latest]
