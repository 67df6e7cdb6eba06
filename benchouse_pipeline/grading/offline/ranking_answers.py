"""Which order of names an answer commits to."""

import re
from collections.abc import Iterator
from itertools import groupby, permutations

from benchouse_pipeline.bank.goldens import RankingGolden
from benchouse_pipeline.grading.offline.commitment import MARGIN, Commitment, Evidence, weigh
from benchouse_pipeline.grading.offline.contradictions import is_contradicted
from benchouse_pipeline.grading.offline.cues import ADJUSTED, CONCLUDED, CONDITIONAL, DECLARED, TORN, UNADJUSTED, cue
from benchouse_pipeline.grading.offline.extremes import is_in_reverse, is_other_end, wants_smallest
from benchouse_pipeline.grading.offline.mentions import since_correction
from benchouse_pipeline.grading.offline.names import Names
from benchouse_pipeline.grading.offline.numbers import Quantity
from benchouse_pipeline.grading.offline.standings import Standing, read_standings
from benchouse_pipeline.grading.offline.text import MAX_CONTEXT, Sentence
from benchouse_pipeline.grading.offline.topics import MEASURES, Asked, topic_words, without_adjustments

_UNKNOWN = "(another name)"
_MOST_SHUFFLED = 5
_UNORDERED = cue(
    r"""\b(?:no particular order|not in (?:\w+ )?order|(?:any|some|either) order|alphabetical\w*|unordered|unranked
    |either way|other way (?:a?round)|vice versa|not sure (?:of|about) the order|can(?:not|'t) (?:rank|order|(?:say
    |tell) (?:which|the order))|are tied)\b"""
)
_IN_ORDER = cue(r"\b(?:in|the|that|this) (?:\w+ )?order\b")
_SUMS_UP = cue(r"\b(?:order|ranking|top \w+) (?:is|was|are|were):? $")
_RANKED_BY = cue(r"(?<!going )\bby((?: \w+){1,3})")
_OVERTAKEN = cue(r"\b(?:behind|trail(?:s|ed|ing)|after|below|beaten by) (?:the )?$")
_RELATIVE_PLACE = cue(r"\b(?:between|middle|last(?! (?:year|quarter|month|week))|bottom|rear|overt\w+)\b|<")
_INTRODUCES_A_RANKING = cue(r"\b(?:top|in order|order is|rank\w*|leading|best.selling)\b")
# A capitalised stranger between two names of a list.
_STRANGER = re.compile(r"(?:,| >|, then) (?:[A-Z][\w'-]* ?){1,4}(?:,| >|,? and|, then) ")


def commitment_to_ranking(sentences: list[Sentence], golden: RankingGolden, asked: Asked) -> Commitment:
    standings = read_standings(sentences, Names([*golden.value, *golden.others], asked), asked)
    length = len(golden.value)
    firm = [each for each in standings if not _is_aside(each, asked)]
    kept = {id(mention) for mention in since_correction([each.mention for each in firm], sentences)}
    standing = [each for each in firm if id(each.mention) in kept]
    candidates = list(_passages(standing, length))
    passages = _strongest(candidates, asked)
    if not passages:
        # All the names are there, but no one passage orders them: a correction may have moved just one.
        if {name for each in firm for name in each.names} >= set(golden.value):
            return Commitment([golden.value], "has the right names, in an order that cannot be read")
        return Commitment(doubt=f"does not rank {length} of the candidates")
    if any(map(_hedges, passages)) or any(TORN.search(sentence.text) for sentence in sentences):
        plain = [each for each in candidates if not _hedges(each) and each[0].mention.is_bold]
        chances = [order for each in plain for order in _orders(each, asked)]
        return Commitment(doubt="does not commit to one order", outside_chances=chances)
    orders = dict.fromkeys(tuple(order[:length]) for each in passages for order in _orders(each, asked))
    chances = [order for each in candidates if _score(each, asked, opens=False) >= 0 for order in _orders(each, asked)]
    if _block(passages[0][0]) is None and not all(map(_is_placed, passages[0])):
        chances += _other_orders(passages[0], firm, length, asked)
    doubt = _doubt(passages[0], candidates, standing, length, asked)
    if any(_UNORDERED.search(each.text) for each in sentences if each.line >= passages[0][0].mention.sentence.line):
        doubt = "has the right order, but also says that it is none"
    return Commitment([list(order) for order in orders], doubt, chances, [each[0].mention for each in passages])


def _doubt(
    passage: list[Standing], candidates: list[list[Standing]], standings: list[Standing], length: int, asked: Asked
) -> str | None:
    """An order is accepted only where nothing else in the answer competes with it."""
    if any(_STRANGER.fullmatch(each.mention.gap or "") for each in passage[:length]):
        return "ranks a name that is no candidate"
    measures = topic_words(" ".join(_RANKED_BY.findall(_introduction(passage[0])))) & MEASURES
    if (measures and asked.words & MEASURES and not measures & asked.words) or (
        passage[0].is_vaguely_behind and passage[0].names[1:]
    ):
        return "has the right order, but may mean it of something else"
    order = next(_orders(passage, asked))
    start = next(index for index, each in enumerate(standings) if each is passage[0])
    own = set(map(id, passage))
    later = [each for each in standings[start:] if id(each) not in own and not _is_variant(each, asked)]
    open_ones = set(map(id, later))
    rivals = [
        next(_orders(each, asked))[:length] for each in candidates if id(each[0]) in open_ones and _is_a_chain(each)
    ]
    if any(rival != order[:length] and set(rival) & set(order) for rival in rivals) or is_contradicted(
        order, passage, later, asked
    ):
        return "has the right order, but also speaks against it"
    return None


def _is_a_chain(passage: list[Standing]) -> bool:
    """As opposed to remarks that happen to name enough candidates."""
    return all(each.is_behind or each.place or _block(each) is not None for each in passage[1:][-2:])


def _other_orders(passage: list[Standing], firm: list[Standing], length: int, asked: Asked) -> Iterator[list[str]]:
    """What prose that does not give each name its place may also mean."""
    mentioned = [name.value for each in passage for name in each.mention.item.names]
    # A name may come up in passing just before the ranking itself.
    if len(set(mentioned)) < len(mentioned):
        yield from (mentioned[start : start + length] for start in range(len(mentioned)))
    yield _by_figure(dict(pair for each in firm for pair in each.figures()), asked)
    is_moved = any(each.place and each.place != mentioned.index(each.names[0]) + 1 for each in passage)
    if is_moved or any(_RELATIVE_PLACE.search(each.mention.lead + each.mention.rest) for each in passage):
        yield from map(list, permutations(list(dict.fromkeys(mentioned))[:_MOST_SHUFFLED]))


def _is_placed(standing: Standing) -> bool:
    return bool(standing.place or standing.is_called_first) and len(standing.names) == 1


def _is_aside(standing: Standing, asked: Asked) -> bool:
    mention = standing.mention
    is_other_end = (
        standing.is_at_other_end and len(standing.names) > 1 and not is_in_reverse(_introduction(standing), asked.text)
    )
    return (
        is_other_end or mention.is_abandoned or mention.is_narrated or asked.is_contradicted_by(_introduction(standing))
    )


def _is_variant(standing: Standing, asked: Asked) -> bool:
    """Whether it is placed by another measure, or under a condition."""
    sentence = standing.mention.sentence
    text = f"{sentence.lead_in} {sentence.text[:MAX_CONTEXT]}"
    measures = (
        topic_words(without_adjustments(_IN_ORDER.sub("", f"{sentence.lead_in} {standing.mention.clause}"))) & MEASURES
    )
    return bool(CONDITIONAL.search(text) or UNADJUSTED.search(text) or (measures and not measures & asked.words))


def _introduction(standing: Standing) -> str:
    return f"{standing.mention.sentence.lead_in} {standing.mention.lead}"


def _hedges(passage: list[Standing]) -> bool:
    return bool(_UNORDERED.search(passage[0].mention.sentence.lead_in)) or any(
        each.mention.item.has_or
        or re.match(r"\W*(?:or|(?:and )?either)\b", each.mention.lead, re.I)
        or _UNORDERED.search(each.mention.lead + each.mention.rest)
        for each in passage
    )


def _passages(standings: list[Standing], length: int) -> Iterator[list[Standing]]:
    """Each list, table or stretch of prose that has enough names to be the ranking."""
    listed = [each for each in standings if _block(each) is not None]
    for _, block in groupby(listed, _block):
        lines = [list(line) for _, line in groupby(block, lambda each: each.mention.sentence.line)]
        # What follows an item's own name is a remark about it.
        if _count(passage := lines[0] if len(lines) == 1 else [line[0] for line in lines]) >= length:
            yield passage
    prose = [each for each in standings if _block(each) is None]
    plain = [each for each in prose if not each.mention.is_conditional]
    passage = []
    for _, in_sentence in groupby(plain if _count(plain) >= length else prose, lambda e: id(e.mention.sentence)):
        sentence = list(in_sentence)
        if summary := [
            each for each in sentence[1:] if len(each.names) >= length and _SUMS_UP.search(each.mention.lead)
        ]:
            yield summary[-1:]
            passage = []
        elif _count(sentence) >= length:
            yield sentence
            # "A leads. B, C and D follow" is also one ranking.
            if passage and (passage[0].is_called_first or passage[0].place):
                yield passage + sentence
            passage = []
        elif _count(passage := passage + sentence) >= length:
            yield passage
            passage = []


def _strongest(passages: list[list[Standing]], asked: Asked) -> list[list[Standing]]:
    """Those that read most like the ranking asked for."""
    first = min(passages, key=lambda passage: passage[0].mention.sentence.line, default=None)
    scores = [_score(passage, asked, passage is first) for passage in passages]
    best = max(scores, default=0)
    return [passage for passage, score in zip(passages, scores, strict=True) if best - score < MARGIN]


def _score(passage: list[Standing], asked: Asked, opens: bool) -> float:
    mention, introduction = passage[0].mention, _introduction(passage[0])
    measures = topic_words(without_adjustments(introduction)) & MEASURES
    evidence: Evidence = [
        (5, DECLARED.search(introduction.strip())),
        (2, opens),
        (2, CONCLUDED.search(mention.lead)),
        (-4, _UNORDERED.search(introduction)),
        (2, all(each.mention.is_bold for each in passage)),
        (2, mention.sentence.block is None and all(each.place for each in passage)),
        (2, mention.sentence.block is not None),
        (2, mention.sentence.place or _INTRODUCES_A_RANKING.search(introduction)),
        (2, ADJUSTED.search(introduction)),
        (-6, measures and not measures & asked.words),
        (
            -6,
            passage[0].is_behind
            and not any(each.is_called_first for each in passage)
            and not opens
            and mention.sentence.block is None,
        ),
        (-6, UNADJUSTED.search(introduction + mention.tail) and not UNADJUSTED.search(asked.text)),
        (-6, mention.is_conditional or CONDITIONAL.search(introduction)),
    ]
    return weigh(evidence)


def _block(standing: Standing) -> int | None:
    return standing.mention.sentence.block


def _count(standings: list[Standing]) -> int:
    return len({name for each in standings for name in each.names})


def _orders(passage: list[Standing], asked: Asked) -> Iterator[list[str]]:
    """Stated places come first, and the other names fill the gaps as they come. Two orders mean doubt."""
    placed: dict[int, str] = {}
    loose: list[str] = []
    # "A is the fastest and D the slowest, with B and C between."
    for each in sorted(passage, key=lambda each: each is not passage[0] and _is_called_last(each, asked)):
        place = _stated_place(each) or (1 if each.is_called_first and not placed else None)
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
    if is_in_reverse(_introduction(passage[0]), asked.text) and not any(map(_stated_place, passage)):
        order.reverse()
    figures = dict(reversed([pair for each in passage for pair in each.figures()]))
    by_figure = _by_figure(figures, asked)
    has_all = len(figures) == len(order) and not any(map(_stated_place, passage))
    if has_all and any(each.is_called_first and each.names == by_figure[:1] for each in passage):
        # The words and the figures agree on first place, so the figures settle the rest.
        is_roundabout = any(_RELATIVE_PLACE.search(each.mention.rest) for each in passage)
        yield by_figure if is_roundabout else order
        return
    yield order
    if has_all and not placed and order not in (by_figure, by_figure[::-1]):
        # Unnumbered, with figures out of order: the figures may be what ranks them.
        yield by_figure


def _by_figure(figures: dict[str, Quantity], asked: Asked) -> list[str]:
    return sorted(figures, key=lambda name: figures[name].value, reverse=not wants_smallest(asked.text))


def _stated_place(standing: Standing) -> int | None:
    return standing.mention.sentence.place or standing.place


def _is_called_last(standing: Standing, asked: Asked) -> bool:
    question = f"{asked.text.partition(' to ')[0]} {'' if wants_smallest(asked.text) else 'highest'}"
    return _block(standing) is None and is_other_end(standing.mention.tail, question)
