"""Whether anything in an answer speaks against the order that was read from it."""

from collections import defaultdict
from itertools import pairwise

from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.extremes import wants_smallest
from benchouse_pipeline.grading.offline.mentions import mentions_in
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.offline.standings import Standing, is_sorted_as_asked
from benchouse_pipeline.grading.offline.topics import Asked, topic_words

_LAST = cue(r"^(?: \w+){0,2} last\b(?![ -](?:year|quarter|month|week|touch|click|time))")
_PASSES = cue(
    r"""\b(?:ahead of|above|beats?|out(?:sold|sells|rank\w+)|overt(?:ook|akes)|edg\w+(?: out| past)?|pip\w+
    |(?:more|higher|bigger|larger)(?: \w+)? than) (?:the )?$"""
)
_PASSED_BY = cue(
    r"\b(?:behind|below|trail(?:s|ed)|(?:beaten|overtaken|out\w+|edged|pipped|\w*passed)(?: \w+){0,4} by) (?:the )?$"
)
_SWAPPED = cue(r"\b(?:swap\w*|switch\w*|flip\w*|revers\w+|(?:trad|chang)\w+ places|upside down|backwards|bottom.up)\b")
_ROUNDABOUT = cue(r"\bfrom (?:first|second|third|fourth|fifth|last)(?: place)? to (?:first|second|third)")
_EITHER_END = cue(r"\b(?:worst|best|fall|fell|drop\w*|declin\w+|los[est]\w*|earliest|newest|oldest)\b")
_BY_SIZE = cue(r"\b(?:most|highest|largest|best.selling)\b")
_NO_PLACE = cue(r"\bbehind\b|\bfirst to\b")
_PLACING = topic_words(
    """most highest biggest largest top first best lead led leader winner place rank now
    though actually sold ahead overall"""
)


def is_contradicted(order: list[str], passage: list[Standing], others: list[Standing], asked: Asked) -> bool:
    """`others` are the answer's remaining statements about the ranking asked for."""
    places = {name: place for place, name in enumerate(order, start=1)}
    return (
        any(_is_misplaced(each, places) for each in (*passage, *others))
        or any(_is_put_first(each, asked) and order[0] not in each.names for each in others)
        or any(_are_inverted(*pair, places) for each in (passage, others) for pair in pairwise(each))
        or any(_SWAPPED.search(each.mention.lead + each.mention.rest) for each in others)
        or any(_ROUNDABOUT.search(each.mention.lead + each.mention.rest) for each in passage)
        or (not wants_smallest(asked.text) and any(each.mention.gap == " < " for each in passage))
        or _is_unsorted(passage, asked)
        or _runs_backwards(order, passage, asked)
    )


def _is_misplaced(standing: Standing, places: dict[str, int]) -> bool:
    if len(standing.names) > 1:
        return False
    place = places.get(standing.names[0])
    if _LAST.match(standing.mention.tail):
        return place is not None and place < len(places)
    stated = None if _NO_PLACE.search(standing.mention.tail) else standing.place
    return stated is not None and stated != place and (place is not None or stated <= len(places))


def _is_put_first(standing: Standing, asked: Asked) -> bool:
    """In what was asked: "grew fastest" and "the usual leader" say something else."""
    mention = standing.mention
    words = topic_words(f"{mention.lead} {mention.rest}") - asked.words - _PLACING
    return standing.is_called_first and not standing.is_at_other_end and not words


def _are_inverted(one: Standing, following: Standing, places: dict[str, int]) -> bool:
    if one.mention.sentence is not following.mention.sentence:
        return False
    first, second = (places.get(name, len(places) + 1) for name in (one.names[-1], following.names[0]))
    link = following.mention.cue_lead
    return bool(first > second and _PASSES.search(link)) or bool(first < second and _PASSED_BY.search(link))


def _runs_backwards(order: list[str], passage: list[Standing], asked: Asked) -> bool:
    """Whether the names' own figures put them the other way round. The best may have the lowest figure."""
    figures = dict(reversed([pair for each in passage for pair in each.figures()]))
    if set(figures) != set(order) or passage[0].mention.sentence.row_name:
        return False
    listed = [figures[name] for name in order]
    is_known = _BY_SIZE.search(asked.text) or not _EITHER_END.search(asked.text)
    return bool(is_known) and is_sorted_as_asked(listed[::-1], asked) and not is_sorted_as_asked(listed, asked)


def _is_unsorted(passage: list[Standing], asked: Asked) -> bool:
    """Whether a table is out of order in the column that is closest to the question."""
    columns: dict[str, list[float]] = defaultdict(list)
    rows = [each.mention.sentence for each in passage if each.mention.sentence.row_name]
    for sentence in sorted(rows, key=lambda row: row.place or 0):
        for cell in mentions_in(sentence, read_quantities(sentence.text)):
            if not cell.is_other_period(asked):
                columns[cell.lead.rpartition(";")[2]].append(cell.item.value)
    fit = {title: len(topic_words(title) & asked.words) for title, cells in columns.items() if len(cells) > 2}
    best = max(fit.values(), default=0)
    closest = [columns[title] for title in fit if fit[title] == best]
    return bool(closest) and not any(cells in (sorted(cells), sorted(cells, reverse=True)) for cells in closest)
