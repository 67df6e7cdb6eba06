"""Whether a figure is the amount of a change, and which way the change went."""

import re

from benchouse_pipeline.grading.offline.cues import SLACK, cue
from benchouse_pipeline.grading.offline.mentions import Mention
from benchouse_pipeline.grading.offline.numbers import Quantity
from benchouse_pipeline.grading.offline.topics import Asked, topic_words
from benchouse_pipeline.grading.units import DOWN, UP

_MOVE = rf"(?P<move>(?P<down>{DOWN})|{UP})"
_MOVED = cue(rf"(?<!\w)(?<!n't )(?<!not ){_MOVE}(?!\w)")
_MOVED_BEFORE = cue(rf"(?<!\w){_MOVE}(?:(?: (?!to\b|from\b)[\w§]+){{0,4}} (?:by|of|was|is)|:| \w+ly)? ?{SLACK}")
_MOVED_AFTER = cue(rf"^(?: [\w-]+)?? {_MOVE}\b(?! than (?:\d|once|one|twice))")
_DIFFERENCE = cue(rf"\b(?:chang\w+|difference|gap|delta)\b|\b(?:lead|led|trail|beat|ahead|behind).{{0,30}} by {SLACK}")
_ENDPOINT = cue(rf"(?:\b(?:to|from)|→|->) {SLACK}")
_STARTS_A_MOVE = cue(rf"\b(?:from|by|{DOWN}|{UP}) {SLACK}")
_PAST_TENSE = cue(r"\b(?!changed)\w{3,}ed\b|\b(?:better|worse|slower|faster)\b")


def is_endpoint(mention: Mention[Quantity]) -> bool:
    """Whether it is where a change began or ended."""
    return bool(_ENDPOINT.search(mention.cue_lead))


def starts_a_move(mention: Mention[Quantity]) -> bool:
    """Tells "from 5 to 7" and "up 5 to 7" from the range "5 to 7"."""
    return bool(_STARTS_A_MOVE.search(mention.cue_lead))


def is_change(mention: Mention[Quantity], asked: Asked) -> bool:
    """Where the question is how many disputes we lost, "lost 37" is no change."""
    moved = _move(mention)
    is_moved = moved and (asked.wants_change or not topic_words(moved["move"]) & asked.words)
    is_signed = mention.item.signed and (asked.wants_change or mention.item.value > 0)
    return bool(is_moved or is_signed or _DIFFERENCE.search(mention.cue_lead)) and not is_endpoint(mention)


def drift(text: str) -> int:
    """-1 if it speaks only of falls, 1 if only of rises, and otherwise 0."""
    return sum({-1 if found["down"] else 1 for found in _MOVED.finditer(text)})


def direction(mention: Mention[Quantity], drift_around: int, asked: Asked) -> tuple[int, bool]:
    """-1, 1 or 0 for unsaid, and whether that is sure: it is not where it rests on words further off.

    "It improved by 2 days" says a direction, but not one that can be known without knowing the measure.
    """
    if mention.item.signed:
        return (-1 if mention.item.value < 0 else 1), True
    if moved := _move(mention):
        return (-1 if bool(moved["down"]) != _compares_in_reverse(mention, asked) else 1), True
    return drift_around, not (drift_around or _PAST_TENSE.search(mention.clause))


def _compares_in_reverse(mention: Mention[Quantity], asked: Asked) -> bool:
    """Asked how much more A is than B, it says how much less B is than A."""
    said, wanted = (topic_words(text.partition(" than ")[2]) for text in (mention.rest[:100], asked.text))
    return bool(wanted and said & asked.words and not said & wanted)


def _move(mention: Mention[Quantity]) -> re.Match[str] | None:
    if is_endpoint(mention):
        return None
    return _MOVED_BEFORE.search(mention.cue_lead) or _MOVED_AFTER.search(mention.tail)
