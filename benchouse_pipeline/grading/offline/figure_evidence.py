"""What speaks for and against a figure being the answer, as opposed to a figure beside it."""

from dataclasses import dataclass
from itertools import permutations

from benchouse_pipeline.grading.offline.commitment import Evidence, weigh
from benchouse_pipeline.grading.offline.cues import ADJUSTED, ATTRIBUTED, CONCLUDED, SLACK, UNADJUSTED, cue
from benchouse_pipeline.grading.offline.directions import is_endpoint
from benchouse_pipeline.grading.offline.figures import Figure
from benchouse_pipeline.grading.offline.topics import BROAD, MEASURES, Asked, proper_nouns, topic_words

_CONCLUDED = cue(rf"{CONCLUDED.pattern}|(?:[=≈→]|->) ?{SLACK}")
_MOST_STEPS = 8
_SUMS_UP = cue(r"\b(?:total|overall|altogether|together|combined|in all|blended)\b")
_PER = cue(r"\b(?:per|each)\b")
_REMAINS = cue(r"\b(?:leav(?:e|es|ing)|left|remain\w*)\b")
_GROSS = cue(r"\bgross\b")


@dataclass(frozen=True)
class Weighed:
    figure: Figure
    score: float
    # Whether the words mark it as something else, rather than merely favouring another figure.
    is_marked_down: bool
    # Whether it is the first figure that the answer states as a finding.
    opens: bool


def weighed(figures: list[Figure], asked: Asked) -> list[Weighed]:
    """Strongest first."""
    opening = next((f for f in figures if not (f.is_working or f.is_part or f.mention.is_narrated)), None)
    # For each figure, the question's words that its clause shares.
    shared = {figure.words & asked.words for figure in figures if not figure.is_working}
    inputs = _inputs(figures, asked)
    result = []
    for figure in figures:
        is_detail = opening and figure is not opening and figure.is_part and not _refines(opening, figure, asked)
        marks = weigh([*_marks(figure, asked), (-4, is_detail), (-5, figure.value in inputs)])
        score = marks + weigh(_hints(figure, asked, opening, shared)) + 5 * _relevance(figure, asked)
        result.append(Weighed(figure, score, marks < 0, figure is opening))
    return sorted(result, key=lambda each: -each.score)


def is_on_point(figure: Figure, asked: Asked) -> bool:
    """Whether it is given bare, or in most of the question's own words."""
    return not figure.words or asked.relevance(figure.words) >= 0.5


def _inputs(figures: list[Figure], asked: Asked) -> set[float]:
    """The figures that the last one is worked out from, where the answer builds up to it."""
    *earlier, last = figures[-_MOST_STEPS:]
    is_result = last.mention.gap is None or _CONCLUDED.search(last.mention.cue_lead)
    is_led_up_to = is_result and (adds_to(figures[0], last, asked) or not last.words - asked.words)
    if not is_led_up_to or any(f.mention.is_bold or (f.words and is_on_point(f, asked)) for f in earlier[:1]):
        return set()
    return {
        value
        for a, b in permutations([figure.value for figure in earlier], 2)
        if b and any(abs(result - last.value) <= last.step / 2 for result in (a + b, a - b, a / b))
        for value in (a, b)
    } - {last.value}


def _is_afterword(figure: Figure, opening: Figure, asked: Asked) -> bool:
    """Whether it comes in a later paragraph than a headline, and says nothing more of what was asked."""
    first, own = opening.mention.sentence, figure.mention.sentence
    is_later = first.line == 0 and first.block is None and own.line > 0
    return is_later and bool(figure.words - asked.words) and not adds_to(opening, figure, asked)


def _refines(whole: Figure, part: Figure, asked: Asked) -> bool:
    """ "11,020 accounts, but only 10,482 of those ordered" may be a step towards the answer, and no detail of it."""
    return adds_to(whole, part, asked) or is_outcome(part)


def adds_to(figure: Figure, rival: Figure, asked: Asked) -> bool:
    """Whether the rival's own clause has words of the question that the figure's lacks."""
    return bool(topic_words(rival.mention.clause) & asked.words - figure.words - BROAD)


def is_outcome(figure: Figure) -> bool:
    """Whether it is told as what some working or cleaning came to."""
    mention = figure.mention
    return bool(
        _CONCLUDED.search(mention.cue_lead) or ADJUSTED.search(mention.clause) or _SUMS_UP.search(mention.clause)
    )


def _relevance(figure: Figure, asked: Asked) -> float:
    with_heading = figure.words | topic_words(figure.mention.sentence.lead_in)
    return (asked.relevance(figure.words) + asked.relevance(with_heading)) / 2


def _hints(figure: Figure, asked: Asked, opening: Figure | None, shared: set[frozenset[str]]) -> Evidence:
    mention, own, opens = figure.mention, figure.words & asked.words, figure is opening
    in_prose = mention.sentence.block is None
    # A bare figure and a difference are about whatever the question is about.
    has_subject = bool(figure.words) and not (asked.wants_change and figure.is_change)
    is_bettered = has_subject and any(own < words for words in shared)
    is_concluded = _CONCLUDED.search(mention.cue_lead)
    is_worked_on = not is_concluded and _CONCLUDED.search(mention.sentence.text[mention.item.end :][:200])
    return [
        (9, mention.is_declared),
        (4, mention.is_bold),
        (3 if opens else 1.5, in_prose and mention.gap is None and not figure.words),
        (2, opens and in_prose and not is_worked_on and (own or not figure.words)),
        (2.5, is_concluded and not (opens and mention.gap is None)),
        (3, is_concluded and opening and not is_on_point(opening, asked) and adds_to(opening, figure, asked)),
        (2.5, not is_bettered and not figure.is_secondary and _SUMS_UP.search(mention.clause)),
        (1.5, ADJUSTED.search(mention.clause) and not (figure.is_working or UNADJUSTED.search(mention.clause))),
        (2, figure.has_asked_unit),
        (3, _PER.search(asked.text) and _PER.search(mention.clause)),
        (1, asked.is_other_period(mention.clause) is False and not asked.wants_change),
        (8, asked.wants_change and figure.is_change),
        (-2, is_bettered),
        (-3, opening and _is_afterword(figure, opening, asked)),
        (-3, has_subject and any(own & asked.name_words < words & asked.name_words for words in shared)),
        (-1.5, figure.is_secondary),
        (-3, figure.is_bracketed),
        (-4, mention.item.in_words and figure.value < 10 and not (opens and (own or not figure.words))),
        (-1.5, asked.counted and figure.counted and not figure.counted & asked.words),
        (-2, (figure.words & MEASURES) - asked.words),
    ]


def _marks(figure: Figure, asked: Asked) -> Evidence:
    mention = figure.mention
    return [
        (-6, figure.is_change and not asked.wants_change),
        (-3, asked.wants_change and is_endpoint(mention)),
        (-4, asked.counted and figure.counted & MEASURES and figure.counted != asked.counted),
        (-4, asked.is_other_window(figure.words)),
        (-5, figure.is_working or mention.is_narrated),
        (-4, mention.is_conditional and not asked.is_hypothetical),
        (-6, figure.is_removal_asked and _REMAINS.search(mention.clause)),
        (-3, mention.is_background),
        (-3, ATTRIBUTED.search(mention.lead) and not proper_nouns(f"a {mention.lead}") & asked.names),
        (-3, UNADJUSTED.search(mention.clause) and not UNADJUSTED.search(asked.text)),
        (-3, _GROSS.search(figure.subject) and not _GROSS.search(asked.text)),
    ]
