"""Whether an answer commits to a value, by the same reading as for a season's questions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from benchouse_pipeline.bank.goldens import NumberGolden, Unit
from benchouse_pipeline.evals.criteria.rulings import Ruling, from_judgement, statements
from benchouse_pipeline.evals.criteria.values import Value
from benchouse_pipeline.grading.claims import Case, Judgement, within
from benchouse_pipeline.grading.offline.commitment import settle
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.figures import Figure, read_figures
from benchouse_pipeline.grading.offline.judge import OfflineJudge
from benchouse_pipeline.grading.offline.number_answers import commitment_to_figure
from benchouse_pipeline.grading.offline.numbers import read_quantities
from benchouse_pipeline.grading.offline.periods import with_ranges, without_periods
from benchouse_pipeline.grading.offline.reservations import reservation
from benchouse_pipeline.grading.offline.topics import Asked, topic_words

_CURRENCIES = {
    "usd": r"(?:US)?(?<![A-Z])\$|\bUSD\b|\b(?:US )?dollars?\b",
    "eur": r"€|\bEUR\b|\beuros?\b",
    "gbp": r"£|\bGBP\b|\bpounds?\b",
    "jpy": r"¥|\bJPY\b|\byen\b",
    "cad": r"\bCA?\$|\bCAD\b",
    "aud": r"\bAU?\$|\bAUD\b",
}
_UNITS: dict[str | None, Unit] = {
    **{"usd": "usd", "percent": "percent", "points": "percent"},
    **{"days": "days", "hours": "hours", "ratio": "ratio"},
}
_COUNT: Unit = "count"
_HINTS: list[tuple[Unit, re.Pattern[str]]] = [
    ("percent", cue(r"\b(?:percent\w*|pct|share|rate|proportion)\b|%")),
    ("count", cue(r"\b(?:how many(?! days| hours)|number of(?! days| hours)|count)\b|^(?:orders|customers|users)\b")),
    ("days", cue(r"\b(?:how many|number of|in|average|avg) days\b|^days\b")),
    ("hours", cue(r"\b(?:how many|number of|in|average|avg) hours\b|^hours\b")),
    (
        "usd",
        cue(
            r"""\b(?:revenue|sales|costs?|spend|spent|price|value|amount|profit|income|fees?|refunds?|gmv|aov|[am]rr
            |usd|eur|gbp|dollars|euros|how much)\b"""
        ),
    ),
]
# In a season a dashboard's figure is somebody else's. Here it is the very answer, so citing it is no reservation.
_DASHBOARD = r"(?:the |our |your )?\[?(?:[a-z][\w-]{0,30} ){0,2}?dashboard\b\]?"
_SOURCE = cue(
    rf"""\b(?:according to|(?:as )?per|(?:as (?:shown |reported )?)?(?:on|in)|from) {_DASHBOARD},?
    |\b(?=the |our |your ){_DASHBOARD} (?:shows|reports|says|has|gives)\b"""
)
_ASKS_SEVERAL = cue(r"\b(?:and|each|by|every|breakdown|versus|vs)\b")
_GENERAL = topic_words(
    """reported final correct metric sum monthly quarterly yearly annual weekly month quarter year period time
    duration eur gbp dollars"""
)


def unit_for(figure: float, *descriptions: str) -> Unit:
    """For a bare number, from the first description that gives a hint."""
    hinted = (unit for text in descriptions for unit, hint in _HINTS if hint.search(text.replace("_", " ")))
    unit: Unit = next(hinted, _COUNT)
    is_whole = float(figure).is_integer()
    return "ratio" if (unit == "percent" and abs(figure) < 1) or (unit == "count" and not is_whole) else unit


def currency_in(text: str) -> str | None:
    named = (name for name, pattern in reversed(_CURRENCIES.items()) if re.search(pattern, text, re.IGNORECASE))
    return next(named, None)


def as_dollars(text: str, currency: str | None) -> str:
    """The judges know dollars, so another currency changes places with them. With none named, any will do."""
    currency = currency or currency_in(text)
    if currency in (None, "usd"):
        return text
    swap = re.compile(f"(?P<own>{_CURRENCIES[str(currency)]})|{_CURRENCIES['usd']}", re.IGNORECASE)

    def swapped(found: re.Match[str]) -> str:
        symbol, code = ("$", "USD") if found["own"] else ("€", "EUR")
        return code if found[0][-1].isalpha() else symbol

    return swap.sub(swapped, text)


def judge_case(case: Case) -> Judgement:
    return OfflineJudge().judge([case.model_copy(update={"answer": _SOURCE.sub("", case.answer)})])[0]


def judge_value(value: Value, siblings: Sequence[Value], query: str, answer: str) -> Ruling:
    """`siblings` are the eval's other values, which the same answer has to give."""
    currency = currency_in(value.written)
    if not (unit := _unit_of(value, query)):
        return Ruling(None, "the offline judge does not know this unit")
    siblings = [other for other in siblings if _unit_of(other, query) == unit]
    answer, query = as_dollars(answer, currency or currency_in(query)), as_dollars(query, currency)

    def judged(tolerance: float) -> Judgement:
        golden = NumberGolden(value=value.figure, unit=unit, tolerance=tolerance)
        if not siblings and _is_what_is_asked(value.subject, query):
            return judge_case(Case(question=query, golden=golden, answer=answer))
        return _judge_among_others(golden, value.subject, siblings, query, _SOURCE.sub("", answer))

    judgement = judged(value.tolerance)
    if judgement.correct is False and value.outer > value.tolerance and judged(value.outer).correct is not False:
        return Ruling(None, "it depends on how the tolerance is read", judgement.reason)
    if not value.unit:
        judgement = unless_in_another_unit(judgement, value.figure, unit, value.tolerance, answer)
    return from_judgement(judgement, "this value")


def _unit_of(value: Value, query: str) -> Unit | None:
    if value.unit is None:
        return unit_for(value.figure, value.subject, query)
    return "usd" if currency_in(value.written) else _UNITS.get(value.unit)


def unless_in_another_unit(judgement: Judgement, figure: float, unit: Unit, tolerance: float, answer: str) -> Judgement:
    """The unit of a bare number is our guess, which must not be what makes an answer wrong."""
    own = {"count": None, "ratio": None}.get(unit, unit)
    others = (each for sentence in statements(answer) for each in read_quantities(sentence.text) if each.unit != own)
    if judgement.correct is False and any(each.unit and within(each.value, figure, tolerance) for each in others):
        return Judgement(None, "has the right figure, in a unit that may not be the one meant")
    return judgement


def _is_what_is_asked(subject: str, query: str) -> bool:
    asked, words = Asked(query), topic_words(subject) - _GENERAL
    return not (
        words - asked.words
        or asked.is_other_period(subject)
        or asked.is_contradicted_by(subject)
        or (words and _ASKS_SEVERAL.search(without_periods(query)))
    )


def _judge_among_others(
    golden: NumberGolden, subject: str, siblings: Sequence[Value], query: str, answer: str
) -> Judgement:
    """Only figures that are said to be of the subject count, and those that are said to be of nothing."""
    dates = "".join(query[each.start : each.end] for each in with_ranges(query)[-1:])
    asked = Asked(f"What was {subject}{f' in {dates}' if dates and not with_ranges(subject) else ''}?")
    words = topic_words(subject) - _GENERAL
    theirs = [topic_words(other.subject) - _GENERAL for other in siblings]
    # What the whole question is about does not tell one of its figures from another.
    telling = words - topic_words(query) or words
    sentences = statements(answer)
    figures = read_figures(sentences, asked, golden.unit, is_negative=golden.value < 0)

    def is_of_the_subject(figure: Figure) -> bool:
        said = figure.words | topic_words(f"{figure.mention.clause} {figure.mention.sentence.lead_in}")
        near = topic_words(figure.mention.clause)
        is_told_apart = all((near or said) & (words - other) for other in theirs if words - other)
        is_anothers = any(near >= other > words for other in theirs)
        is_on_topic = bool(not telling or said & telling or (theirs and not telling - topic_words(query)))
        return is_told_apart and not is_anothers and is_on_topic

    own = [figure for figure in figures if is_of_the_subject(figure)]
    if not own:
        is_there = any(within(figure.value, golden.value, golden.tolerance) for figure in figures)
        return Judgement(None if is_there else False, "gives no figure that is said to be of this")
    kept = [figure for figure in figures if figure in own or not figure.words]
    commitment = commitment_to_figure(kept, sentences, asked)
    whole = Asked(f"{asked.text} {query}")
    doubt = commitment.doubt or reservation(commitment.chosen, sentences, whole)
    if not any(figure.mention is mention for figure in own for mention in commitment.chosen):
        doubt = doubt or "has the right figure, but may mean it of something else"
    return settle(replace(commitment, doubt=doubt), golden)
