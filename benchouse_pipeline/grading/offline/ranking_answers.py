"""Which order of names an answer commits to."""

import re
from collections.abc import Iterator
from itertools import groupby

from benchouse_pipeline.bank.goldens import RankingGolden
from benchouse_pipeline.grading.offline.commitment import Commitment
from benchouse_pipeline.grading.offline.mentions import UNADJUSTED, cue, since_correction
from benchouse_pipeline.grading.offline.names import Names
from benchouse_pipeline.grading.offline.standings import (
    HIGH,
    LOW,
    Standing,
    is_sorted_as_asked,
    read_standings,
)
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import MEASURES, Asked, topic_words

_UNKNOWN = "(another name)"
_UNORDERED = cue(
    r"\b(?:no particular order|(?:any|some|either) order|alphabetical\w*|unordered|unranked|other way (?:a?round)"
    r"|vice versa|not sure (?:of|about) the order|can(?:not|'t) (?:say|tell) (?:which|the order))\b"
)
_RISING = cue(r"\b(?:ascending|(?:lowest|smallest|least|low|bottom) (?:to|first|up)|counting down)\b")
_FALLING = cue(r"\b(?:descending|(?:highest|largest|biggest|most|high) (?:to|first))\b")
_OVERTAKEN = cue(r"\b(?:behind|trail(?:s|ed|ing)|after|below|beaten by) (?:the )?$")


def commitment_to_ranking(sentences: list[Sentence], golden: RankingGolden, asked: Asked) -> Commitment:
    standings = read_standings(sentences, Names([*golden.value, *golden.others], asked), asked)
    length = len(golden.value)
    firm = [each for each in standings if not _is_aside(each, asked)]
    kept = {id(mention) for mention in since_correction([each.mention for each in firm], sentences)}
    corrected = [each for each in firm if id(each.mention) in kept]
    orders = list(_orders(corrected, length, asked))
    named = {name for each in standings for name in each.names}
    if not orders:
        # All the names are there, but no one passage orders them: a correction may have moved just one.
        if named >= set(golden.value):
            return Commitment([golden.value], "has the right names, in an order that cannot be read")
        return Commitment(doubt=f"does not rank {length} of the candidates")
    if any(_UNORDERED.search(sentence.text) for sentence in sentences) or _hedges(corrected):
        return Commitment(doubt="does not commit to one order")
    return Commitment([list(order) for order in dict.fromkeys(tuple(order[:length]) for order in orders)])


def _is_aside(standing: Standing, asked: Asked) -> bool:
    mention = standing.mention
    introduction = mention.sentence.lead_in if mention.sentence.block is not None else mention.lead
    return mention.is_abandoned or asked.is_contradicted_by(introduction)


def _hedges(standings: list[Standing]) -> bool:
    return any(each.mention.item.has_or and not each.mention.is_conditional for each in standings) or any(
        re.match(r"\W*or\b", each.mention.lead, re.I) for each in standings
    )


def _orders(standings: list[Standing], length: int, asked: Asked) -> Iterator[list[str]]:
    """One order for each list or table, and the prose's own, leaving out those by another measure."""
    passages = [list(group) for block, group in groupby(standings, _block) if block is not None]
    passages = [_first_of_each_line(passage) for passage in _joined(passages)]
    prose = [each for each in standings if _block(each) is None]
    if _count(prose) >= length and not (passages and _count(prose[:1]) < length and not _is_placed(prose)):
        passages += _prose_passages(prose, length)
    complete = [passage for passage in passages if _count(passage) >= length]
    on_topic = [passage for passage in complete if not _is_other_ranking(passage[0], asked)]
    for passage in on_topic or complete:
        yield from _order(passage, asked)


def _block(standing: Standing) -> int | None:
    return standing.mention.sentence.block


def _joined(passages: list[list[Standing]]) -> list[list[Standing]]:
    """A remark under an item does not end its list."""
    return [
        [each for part in parts for each in part] for _, parts in groupby(passages, lambda p: _block(p[0]))
    ]


def _first_of_each_line(passage: list[Standing]) -> list[Standing]:
    lines = [list(line) for _, line in groupby(passage, lambda each: each.mention.sentence.line)]
    return lines[0] if len(lines) == 1 else [line[0] for line in lines]


def _prose_passages(prose: list[Standing], length: int) -> list[list[Standing]]:
    """Each sentence that ranks enough names by itself, or else the prose as a whole."""
    by_sentence = [list(group) for _, group in groupby(prose, lambda each: id(each.mention.sentence))]
    whole = [group for group in by_sentence if _count(group) >= length and not group[0].is_behind]
    return whole if whole and (whole[0] is by_sentence[0] or not _is_placed(by_sentence[0])) else [prose]


def _count(standings: list[Standing]) -> int:
    return len({name for each in standings for name in each.names})


def _is_placed(standings: list[Standing]) -> bool:
    return any(each.place or each.is_called_first for each in standings)


def _is_other_ranking(first: Standing, asked: Asked) -> bool:
    mention = first.mention
    introduction = f"{mention.sentence.lead_in} {mention.lead}"
    measures = topic_words(introduction) & MEASURES
    is_variant = UNADJUSTED.search(introduction) and not UNADJUSTED.search(asked.text)
    return bool((measures and not measures & asked.words) or is_variant or mention.is_conditional)


def _order(passage: list[Standing], asked: Asked) -> Iterator[list[str]]:
    """Stated places come first, and the other names fill the gaps as they come. Two orders mean doubt."""
    placed: dict[int, str] = {}
    loose: list[str] = []
    for each in passage:
        place = (
            each.mention.sentence.place or each.place or (1 if each.is_called_first and not placed else None)
        )
        new = [name for name in each.names if name not in loose and name not in placed.values()]
        if place and new and place not in placed and (len(new) == 1 or each.mention.sentence.place):
            placed[place] = new[0]
        elif _OVERTAKEN.search(each.mention.cue_lead) and each.mention.gap is not None:
            loose[-1:-1] = new
        else:
            loose += new
    rest = iter(loose)
    size = max(len(placed) + len(loose), *placed, 0)
    order = [placed.get(place) or next(rest, _UNKNOWN) for place in range(1, size + 1)]
    if not placed and _is_reversed(passage[0], asked):
        order.reverse()
    yield order
    figures = dict(reversed([pair for each in passage for pair in each.figures()]))
    if (
        not placed
        and len(figures) == len(order)
        and not _is_monotonic([figures[name].value for name in order])
    ):
        # Unnumbered, with figures out of order: the figures may be what ranks them.
        by_figure = sorted(order, key=lambda name: -figures[name].value)
        yield (
            by_figure if is_sorted_as_asked([figures[name] for name in by_figure], asked) else by_figure[::-1]
        )


def _is_monotonic(values: list[float]) -> bool:
    return sorted(values) in (values, values[::-1])


def _is_reversed(first: Standing, asked: Asked) -> bool:
    introduction = f"{first.mention.sentence.lead_in} {first.mention.lead}"
    wants_rising = _RISING.search(asked.text) or (LOW.search(asked.text) and not HIGH.search(asked.text))
    return bool((_FALLING if wants_rising else _RISING).search(introduction))
