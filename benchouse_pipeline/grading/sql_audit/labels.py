"""Which of a question's candidates a row names, however the SQL spelt it."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache

from pydantic import JsonValue

from benchouse_pipeline.grading.spellings import FAMILIES, name_key

MAX_NAME_CHARACTERS = 200
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d)(?:[t ]\d\d:00:00\S*)?)?")
_QUARTER = re.compile(r"q([1-4])\W*(\d{4})|(\d{4})\W*q([1-4])")
_WORDED_DATE = re.compile(r"(?:(\d\d?) )?([a-z]{3,9})\.?(?: (\d\d?),)?(?:[ -](\d{4}))?")


class Candidates:
    def __init__(self, labels: Iterable[str]) -> None:
        self._exact = {name_key(label): label for label in labels}
        self._by_spelling: dict[Hashable, set[str]] = {}
        for label in self._exact.values():
            for spelling in (*_periods(label.lower()), *_codes(label)):
                self._by_spelling.setdefault(spelling, set()).add(label)

    def named_in(self, row: Iterable[JsonValue]) -> set[str]:
        texts = (cell for cell in row if isinstance(cell, str) and len(cell) <= MAX_NAME_CHARACTERS)
        return {label for text in texts for label in self._named(text.strip())}

    def _named(self, text: str) -> set[str]:
        if exact := self._exact.get(name_key(text)):
            return {exact}
        for spelling in (*_periods(text.lower()), name_key(text)):
            if spelling in self._by_spelling:
                return self._by_spelling[spelling]
        return set()


@lru_cache(maxsize=4096)
def _codes(label: str) -> list[Hashable]:
    """Among known candidates, even a two-letter code is clear."""
    groups = ({name_key(s) for s in (name, *others)} for family in FAMILIES for name, others in family.items())
    return [spelling for group in groups if name_key(label) in group for spelling in group]


def _periods(text: str) -> list[Hashable]:
    """The periods that a text can stand for, narrowest first: date_trunc gives a month as its first day."""
    if quarter := _QUARTER.fullmatch(text):
        return [("quarter", int(quarter[2] or quarter[3]), int(quarter[1] or quarter[4]))]
    if iso := _ISO_DATE.fullmatch(text):
        return _starting(int(iso[1]), int(iso[2]), int(iso[3] or 0))
    if worded := _WORDED_DATE.fullmatch(text):
        for month, name in enumerate(_MONTHS, 1):
            if name.startswith(worded[2]):
                return _starting(int(worded[4] or 0), month, int(worded[1] or worded[3] or 0))
    return []


def _starting(year: int, month: int, day: int) -> list[Hashable]:
    periods: list[Hashable] = [("day", year, month, day)] if day else []
    if day <= 1:
        periods.append(("month", year, month))
    if day == 1:
        periods += [("quarter", year, (month + 2) // 3)] * (month % 3 == 1) + [("month", 0, month)]
    return periods
