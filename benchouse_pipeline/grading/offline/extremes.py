"""Which end of a scale a question or a clause speaks of."""

import re

from benchouse_pipeline.grading.offline.cues import cue

_Scale = tuple[re.Pattern[str], re.Pattern[str]]

# Each scale's top and bottom. They are apart because the slowest carrier can have the lowest score.
_SCALES = [
    (cue(rf"(?<!at )\b(?:{top})\b"), cue(rf"(?<!at )\b(?:{bottom})\b"))
    for top, bottom in [
        (
            r"highest|most|largest|biggest|greatest|strongest|peak\w*|busiest|dearest|priciest|a high|descending",
            r"lowest|least|fewest|smallest|weakest|bottom(?:ed)?|quietest|cheapest|a low|ascending",
        ),
        ("longest|slowest", "shortest|fastest|quickest"),
        ("best|top", "worst|poorest|bottom"),
    ]
]
_MOVES = (
    cue(r"\b(?:gr[eo]w\w*|rose|increased?)\b"),
    cue(r"\b(?:fell|fall|declined?|dropp?e?d?|shr[ai]nk|decreased?)\b"),
)
_STATED_ORDER = cue(r"\b(?:\w+(?= (?:to|first)\b)|(?:a|de)scending)")


def is_other_end(clause: str, question: str) -> bool:
    """Whether the clause says lowest where the question says highest, or fell where it says grew."""
    return any(_only_end(clause, scale) * _only_end(question, scale) < 0 for scale in (*_SCALES, _MOVES))


def is_other_scale(clause: str, question: str) -> bool:
    """Whether the clause says fastest where the question says lowest, which may be either end."""
    ends = [(_only_end(clause, scale), _only_end(question, scale)) for scale in _SCALES]
    return any(said for said, _ in ends) and not any(said and wanted for said, wanted in ends)


def wants_smallest(question: str) -> bool:
    """Whether the first place goes to the smallest figure."""
    return next((end for scale in _SCALES[:2] if (end := _first_end(question, scale))), 1) < 0


def is_in_reverse(introduction: str, question: str) -> bool:
    """Whether a list is said to run from lowest to highest, where the question wants the highest first."""
    stated = " ".join(_STATED_ORDER.findall(introduction))
    for scale in _SCALES:
        if given := _first_end(stated, scale):
            unsaid = -1 if wants_smallest(question) and scale is not _SCALES[-1] else 1
            return given != (_first_end(question, scale) or unsaid)
    return False


def _first_end(text: str, scale: _Scale) -> int:
    """1 for the top and -1 for the bottom, whichever comes first, or 0."""
    found = [(match.start(), end) for end, words in zip((1, -1), scale, strict=True) if (match := words.search(text))]
    return min(found)[1] if found else 0


def _only_end(text: str, scale: _Scale) -> int:
    top, bottom = scale
    return bool(top.search(text)) - bool(bottom.search(text))
