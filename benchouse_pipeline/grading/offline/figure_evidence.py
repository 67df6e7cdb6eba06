"""What speaks for and against a figure being the answer, as opposed to a figure beside it."""

from dataclasses import dataclass

from benchouse_pipeline.grading.offline.commitment import Evidence, weigh
from benchouse_pipeline.grading.offline.cues import ADJUSTED, ATTRIBUTED, SLACK, UNADJUSTED, cue
from benchouse_pipeline.grading.offline.directions import is_endpoint
from benchouse_pipeline.grading.offline.figures import Figure
from benchouse_pipeline.grading.offline.topics import MEASURES, Asked, proper_nouns, topic_words

_CONCLUDED = cue(
    rf"""\b(?:so|therefore|thus|hence|leav\w+|left with|giv\w+|yield\w*|result\w* in|works out|comes? (?:out )?to
    |brings|add\w* up to|makes|mean(?:s|ing)|that's|(?:I|we) (?:get|got|find|arrive))\b|(?:[=≈→]|->) ?{SLACK}"""
)
_SUMS_UP = cue(r"\b(?:total|overall|altogether|together|combined|in all|blended)\b")
_PER = cue(r"\b(?:per|each)\b")
_GROSS = cue(r"\bgross\b")


@dataclass(frozen=True)
class Weighed:
    figure: Figure
    score: float
    # Whether the words mark it as something else, rather than merely favouring another figure.
    is_marked_down: bool


def weighed(figures: list[Figure], asked: Asked) -> list[Weighed]:
    """Strongest first."""
    opening = next((f for f in figures if not (f.is_working or f.mention.is_narrated)), None)
    # For each figure, the question's words that its clause shares.
    shared = {figure.words & asked.words for figure in figures if not figure.is_working}
    result = []
    for figure in figures:
        marks = weigh(_marks(figure, asked))
        score = marks + weigh(_hints(figure, asked, figure is opening, shared)) + 5 * _relevance(figure, asked)
        result.append(Weighed(figure, score, marks < 0))
    return sorted(result, key=lambda each: -each.score)


def _relevance(figure: Figure, asked: Asked) -> float:
    with_heading = figure.words | topic_words(figure.mention.sentence.lead_in)
    return (asked.relevance(figure.words) + asked.relevance(with_heading)) / 2


def _hints(figure: Figure, asked: Asked, opens: bool, shared: set[frozenset[str]]) -> Evidence:
    mention, own = figure.mention, figure.words & asked.words
    in_prose = mention.sentence.block is None
    # A bare figure and a difference are about whatever the question is about.
    has_subject = bool(figure.words) and not (asked.wants_change and figure.is_change)
    is_bettered = has_subject and any(own < words for words in shared)
    is_concluded = _CONCLUDED.search(mention.cue_lead)
    is_worked_on = not is_concluded and _CONCLUDED.search(mention.sentence.text[mention.item.end :][:200])
    return [
        (7, mention.is_declared),
        (4, mention.is_bold),
        (3 if opens else 1.5, in_prose and mention.gap is None and not figure.words),
        (2, opens and in_prose and not is_worked_on and (own or not figure.words)),
        (2.5, is_concluded and not (opens and mention.gap is None)),
        (2.5, not is_bettered and not figure.is_secondary and _SUMS_UP.search(mention.clause)),
        (1.5, ADJUSTED.search(mention.clause) and not (figure.is_working or UNADJUSTED.search(mention.clause))),
        (2, figure.has_asked_unit),
        (3, _PER.search(asked.text) and _PER.search(mention.tail)),
        (1, asked.is_other_period(mention.clause) is False and not asked.wants_change),
        (8, asked.wants_change and figure.is_change),
        (-2, is_bettered),
        (-3, has_subject and any(own & asked.name_words < words & asked.name_words for words in shared)),
        (-1.5, figure.is_secondary or figure.is_bracketed),
        (-4, mention.item.in_words and figure.value < 10),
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
        (-4, mention.is_conditional),
        (-3, ATTRIBUTED.search(mention.lead) and not proper_nouns(f"a {mention.lead}") & asked.names),
        (-3, UNADJUSTED.search(mention.clause) and not UNADJUSTED.search(asked.text)),
        (-3, _GROSS.search(figure.subject) and not _GROSS.search(asked.text)),
    ]
