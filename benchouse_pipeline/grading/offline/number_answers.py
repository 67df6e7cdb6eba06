"""Which of an answer's figures it commits to."""

import re

from benchouse_pipeline.grading.offline.commitment import MARGIN, Commitment
from benchouse_pipeline.grading.offline.figures import Figure
from benchouse_pipeline.grading.offline.mentions import ADJUSTED, SLACK, UNADJUSTED, cue, since_correction
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.offline.text import Sentence
from benchouse_pipeline.grading.offline.topics import MEASURES, Asked, proper_nouns, topic_words
from benchouse_pipeline.grading.spellings import folded

# Only the strongest figures are compared pair by pair, which keeps the time linear.
_MOST_COMPARED = 40
_CONCLUDED = cue(
    r"\b(?:so|therefore|thus|hence|leav\w+|left with|giv\w+|yield\w*|result\w* in|works out|comes? (?:out )?to|brings"
    rf"|total|overall|altogether|combined|in all)\b|(?:[=≈→]|->) ?{SLACK}"
)
_ALTERNATIVE = cue(rf"(?: \w+){{0,2}}[ ,(—–-]{{1,3}}(?:or|and/or)(?: \w+){{0,4}},? {SLACK}")
_LISTED = cue(r"(?:,|,? and| /|;) ")
_GROSS = cue(r"\bgross\b")


def commitment_to_figure(figures: list[Figure], sentences: list[Sentence], asked: Asked) -> Commitment:
    if not figures:
        return Commitment(doubt="gives no figure in the unit asked for")
    meant = [figure for figure in figures if not _is_ruled_out(figure, asked)]
    if not meant:
        return Commitment(
            doubt="gives figures only as a range, to deny them, or for another period or subject"
        )
    echoes = {(quantity.value, quantity.unit) for quantity in read_quantities(asked.text)}
    offered = [figure for figure in meant if not _is_aside(figure, asked, echoes)]
    if not offered:
        return Commitment([figure.value for figure in meant], "gives the right figure only in passing")
    standing = {
        id(mention) for mention in since_correction([figure.mention for figure in offered], sentences)
    }
    return _choose([figure for figure in offered if id(figure.mention) in standing], asked)


def _is_ruled_out(figure: Figure, asked: Asked) -> bool:
    mention = figure.mention
    return (
        figure.is_range_end
        or mention.is_denied
        or mention.is_other_period(asked)
        or asked.is_contradicted_by(figure.subject)
    )


def _is_aside(figure: Figure, asked: Asked, echoes: set[tuple[float, str | None]]) -> bool:
    quantity = figure.mention.item
    if figure.is_yardstick or figure.mention.is_abandoned or (quantity.value, quantity.unit) in echoes:
        return True
    return _is_about_something_else(figure, asked)


def _is_about_something_else(figure: Figure, asked: Asked) -> bool:
    """Whether it is said to be of other things than the question names, and of none that it does."""
    measures, asked_measures = figure.words & MEASURES, asked.words & MEASURES
    if measures and asked_measures and not figure.words & asked.words - topic_words("share average"):
        return True
    asked_names = proper_nouns(asked.text)
    named = proper_nouns(figure.subject) - set(folded(asked.text))
    return bool(asked_names and named and not asked_names & set(folded(figure.subject)))


def _choose(figures: list[Figure], asked: Asked) -> Commitment:
    opening = figures[0] if figures[0].mention.sentence.block is None else None
    scored = sorted(((_score(f, asked, f is opening), f) for f in figures), key=lambda pair: -pair[0])
    groups = _same_figures(scored[:_MOST_COMPARED])
    (best_score, best), *others = groups
    rivals = [figure for _, group in others for figure in group]
    if _hedges(best, rivals):
        return Commitment(doubt="hedges between figures")
    close = [group for score, group in others if best_score - score < MARGIN or _is_offered_too(best, group)]
    return Commitment([min(group, key=lambda figure: figure.step).value for group in (best, *close)])


def _score(figure: Figure, asked: Asked, opens: bool) -> float:
    """How much it reads like the answer: by emphasis, by position, and by sharing the question's words."""
    mention = figure.mention
    stands_alone = mention.sentence.block is None and mention.gap is None and not topic_words(mention.clause)
    wants_change = asked.wants_change
    evidence = [
        (4, mention.is_declared),
        (3, mention.is_bold),
        (2, stands_alone and opens),
        (1.5, opens),
        (2, _CONCLUDED.search(mention.cue_lead) or _CONCLUDED.search(mention.sentence.row_name)),
        (1.5, ADJUSTED.search(mention.clause) and not figure.is_working),
        (3, figure.has_asked_unit),
        (1, asked.is_other_period(mention.clause) is False and not wants_change),
        (3 if wants_change else -4, figure.is_change),
        (-3, wants_change and figure.is_endpoint),
        (-4, figure.is_working),
        (-3, mention.is_conditional),
        (-2, UNADJUSTED.search(mention.clause) and not UNADJUSTED.search(asked.text)),
        (-2, _GROSS.search(figure.subject) and not _GROSS.search(asked.text)),
        (-2, (figure.words & MEASURES) - asked.words),
        (-2, mention.item.in_words and figure.value < 10),
    ]
    words = figure.words | topic_words(mention.sentence.lead_in)
    relevance = (asked.relevance(figure.words) + asked.relevance(words)) / 2
    return 6 * relevance + sum(weight for weight, holds in evidence if holds)


def _same_figures(scored: list[tuple[float, Figure]]) -> list[tuple[float, list[Figure]]]:
    """Restatements grouped, each group with its best score, best first."""
    groups: list[tuple[float, list[Figure]]] = []
    for score, figure in scored:
        group = next((each for _, each in groups if all(figure.restates(other) for other in each)), None)
        if group is None:
            groups.append((score, [figure]))
        else:
            group.append(figure)
    return groups


def _hedges(best: list[Figure], rivals: list[Figure]) -> bool:
    chosen = best[0]
    is_firm = not (chosen.mention.is_tentative or chosen.mention.is_conditional)
    if is_firm and chosen.mention.is_declared and not any(_are_joined(chosen, rival) for rival in rivals):
        return False
    for rival in rivals:
        if (
            rival.is_working
            or rival.has_asked_unit != chosen.has_asked_unit
            or rival.is_change != chosen.is_change
        ):
            continue
        same_subject = not (rival.words - chosen.words) & MEASURES
        if (
            (any(_are_joined(each, rival) for each in best) and not (is_firm and _is_qualified(rival)))
            or (rival.mention.is_tentative and same_subject and not (is_firm and _is_qualified(rival)))
            or (rival.mention.is_conditional and chosen.mention.is_conditional)
            or (_wording(rival) == _wording(chosen) and rival.mention.is_bold == chosen.mention.is_bold)
        ):
            return True
    return False


def _is_qualified(figure: Figure) -> bool:
    """Whether it is given as the result of another, stated, definition."""
    mention = figure.mention
    defined = mention.is_conditional or UNADJUSTED.search(mention.clause) or ADJUSTED.search(mention.clause)
    return bool(defined) and "depend" not in mention.rest


def _is_offered_too(best: list[Figure], group: list[Figure]) -> bool:
    """ "$5, or $6 with tax" may be a hedge or a footnote, unless emphasis or brackets tell which."""
    return not best[0].mention.is_bold and any(
        _are_joined(chosen, rival) and "(" not in rival.mention.lead and rival.has_asked_unit
        for chosen in best
        for rival in group
    )


def _are_joined(one: Figure, other: Figure) -> bool:
    first, second = sorted((one.mention, other.mention), key=lambda mention: mention.item.start)
    gap = second.gap or ""
    if first.sentence is not second.sentence or first.item.end + len(gap) != second.item.start:
        return False
    return bool(_ALTERNATIVE.fullmatch(gap) or (_LISTED.fullmatch(gap) and not topic_words(second.tail)))


def _wording(figure: Figure) -> list[str]:
    return re.findall(r"\w+", f"{figure.mention.sentence.lead_in} {figure.mention.clause}".casefold())
