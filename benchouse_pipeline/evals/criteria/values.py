"""Criteria such as "The answer reports revenue for June 2026 as USD 1.25M, with 5% tolerance"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from benchouse_pipeline.evals.criteria.wording import NEGATION, SUBJECT, plain
from benchouse_pipeline.evals.lints import is_compound
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.offline.numbers import Quantity, read_quantities
from benchouse_pipeline.grading.offline.periods import without_periods

# How far "about" may stretch. Between this and the figure's own rounding, the offline judge does not decide.
VAGUE_TOLERANCE = 0.1

_AMOUNT = r"""(?:[$€£]|(?:USD|EUR|GBP) ?)?\d[\d,]*(?:\.\d+)?
    (?: ?(?:percentage points?|points?|pp|per ?cent|[km]|million|thousand|USD|EUR|GBP|dollars?|days?|hours?)\b| ?%)?"""
_PLUS_MINUS = r"(?:±|\+ ?/ ?-|\+-|plus or minus|give or take)"
_MARGIN = r"(?:(?:relative )?(?:tolerance|margin(?: of error)?|error|deviation|variance))"
_TOLERANCE = cue(
    rf"""[,;]? ?\(?(?:\b(?:with(?:in)?|allowing(?: for)?|to within|at|using) )?(?:an? )?(?:
    {_MARGIN}(?: of|:| is| =)? (?:{_PLUS_MINUS} ?)?(?P<named>{_AMOUNT})
    |(?:{_PLUS_MINUS} ?)?(?<![\d.,])(?P<named_after>{_AMOUNT}) {_MARGIN}\b(?: (?:is )?allowed)?
    |{_PLUS_MINUS} ?(?P<signed>{_AMOUNT})
    |(?<=within )(?P<within>{_AMOUNT})(?<!day)(?<!days)(?=\)|,|$| of ))\)?"""
)
_EXACT = cue(r",? ?\(?\b(?:exactly|exact match|with (?:no|zero) tolerance)\b\)?")
_OPENING = cue(
    rf"""{SUBJECT}(?:(?:report|state|say|give|show|return|provide|put|calculate|compute|find|indicate|conclude
    |estimate|contain|include|mention|quote|answer|identifie|count|list|equal)s?|is|be)\b(?: that)?"""
)
_LINK = cue(
    r"""(?:^|\s)(?P<link>(?:as being|as|(?:is|was|are|were|should be|must be)(?: (?:reported|given|stated) as)?
    |equals?|of|at|to be|came to|totall?ed|(?:is )?equal to)|[=:]|(?<=[=:]))?
    [ ]?(?P<vague>about|around|approximately|approx\.?|roughly|[~≈])?[ ]?$"""
)
_BOUND = cue(
    r"""\b(?:(?:more|less|fewer|greater|higher|lower) than|at (?:least|most)|up to|or (?:more|less|fewer|higher|lower)
    |if|unless|when|only|because|either|or)\b|\b(?:over|under|above|below|exceeds?) ?$|[<>≤≥]"""
)
_MOVED = cue(r"\b(?:rose|fell|grew|up|down|dropped|declined|\w+creased)(?: by)? ?$")
_NOT_THE_ANSWER = cue(r"\b(?:trace|sql|query|queries|tool|decimals?|words|sentences|characters|bullets?|rounded)\b")
# After the figure: what it counts, and when or what it is for.
_TAIL = cue(r"(?:(?: (?!(?:in|for|as|and|with|is|was)\b)[a-z-]+){0,3})(?:,? (?:in|for|as|during|from|on) .*)?")
_FORM = cue(r"\b(?:in|as) (?:an? |the )?(?:bold|table|chart|list|first|last|opening|italics|words|json|markdown)\b")
_YEAR_LIKE = re.compile(r"\b(reports|as|is|was|were) 2(0\d\d)(?=$| [a-z]+s\b| in | for )")
_OF_AN_ACTION = cue(r"(?:the )?(?:answer|response|reply|agent|it)\b")
_DIGIT_WORD = re.compile(r"\b(?:one|two|three)\b(?! (?:hundred|thousand|million))", re.IGNORECASE)


@dataclass(frozen=True)
class Value:
    """A figure that the answer must commit to. Within `tolerance` it holds, and past `outer` it fails."""

    subject: str
    figure: float
    # As `Quantity.unit`.
    unit: str | None
    # The figure as it was typed, which tells its currency.
    written: str
    tolerance: float
    outer: float


@lru_cache(maxsize=65_536)
def read_value(criterion: str) -> Value | None:
    """None unless the whole sentence is understood: a part that was passed over could be false."""
    text = plain(criterion)
    margins = list(_TOLERANCE.finditer(text))
    is_exact = bool(_EXACT.search(text))
    text = _EXACT.sub("", _TOLERANCE.sub("", text)).strip(" ,.")
    if len(margins) > 1 or is_compound(text) or NEGATION.search(text) or _NOT_THE_ANSWER.search(text):
        return None
    text = text if read_quantities(text) else _YEAR_LIKE.sub(r"\1 2,\2", text)
    found = [each for each in read_quantities(text) if not _DIGIT_WORD.fullmatch(text[each.start : each.end])]
    span = _the_figure(text, found)
    if not span:
        return None
    first, last = span[0], span[-1]
    before = re.sub(r"\bbetween $", "", text[: first.start]) if len(span) > 1 else text[: first.start]
    opening, link, tail = _OPENING.match(before), _LINK.search(before), _TAIL.fullmatch(text[last.end :])
    if not (link and tail) or _is_more_than_a_value(before, tail[0]):
        return None
    if not opening and (link["link"] in (None, "of", "at", "as") or _OF_AN_ACTION.match(before)):
        return None
    subject = f"{before[opening.end() if opening else 0 : link.start()].rstrip(':=')} {tail[0]}"
    figure = (first.value + last.value) / 2
    if len(span) > 1:
        bounds = _as_share(abs(last.value - first.value) / 2, figure) * 2 if not margins else ()
    elif margins:
        bounds = _stated_bounds(margins[0], first)
    else:
        rounding = 0 if is_exact or not figure else min(first.step / 2 / abs(figure), 0.5)
        bounds = (rounding, max(rounding, VAGUE_TOLERANCE) if link["vague"] else rounding)
    if not bounds or max(bounds) >= 1:
        return None
    return Value(" ".join(subject.split()), figure, last.unit or first.unit, text[first.start : last.end], *bounds)


def _the_figure(text: str, found: list[Quantity]) -> list[Quantity]:
    """One, or the two ends of a range. "90-day revenue" and the "Summit 2" tent have none."""
    if len(found) == 2 and text.endswith("between ", 0, found[0].start):
        is_alike = found[0].unit in (None, found[1].unit) and found[1].value < 100 * max(found[0].value, 1)
        return found if is_alike and text[found[0].end : found[1].start] == " and " else []
    if len(found) <= 1:
        return found
    naming = [each for each in found[:-1] if re.search(r"[A-Z]\w* \d+$|\d-[a-z]+$", text[: each.end])]
    return found[-1:] if naming == found[:-1] else []


def _is_more_than_a_value(before: str, after: str) -> bool:
    undated = without_periods(f"{before}\n{after}")
    lead, _, tail = undated.partition("\n")
    return bool(
        _BOUND.search(lead) or _BOUND.search(tail) or _MOVED.search(lead) or _FORM.search(tail) or " and " in tail
    )


def _stated_bounds(margin: re.Match[str], figure: Quantity) -> tuple[float, ...]:
    amounts = read_quantities(next(filter(None, margin.groups())))
    if len(amounts) != 1:
        return ()
    amount = amounts[0]
    if amount.unit != "percent":
        # "Tolerance 0.05" may be five cents or five per cent.
        is_unclear = amount.unit is None and 0 < amount.value < 1
        absolute = _as_share(amount.value, figure.value)
        return tuple(sorted((*absolute, amount.value))) if absolute and is_unclear else absolute * 2
    relative = amount.value / 100
    if figure.unit == "percent" and margin["signed"] and (points := _as_share(amount.value, figure.value)):
        # "7.4% ± 0.5%" may be half a point.
        return tuple(sorted((relative, min(points[0], 0.99))))
    return relative, relative


def _as_share(amount: float, figure: float) -> tuple[float, ...]:
    return (amount / abs(figure),) if figure else ()
