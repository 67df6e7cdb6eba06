"""Finding the marked values of restricted columns in any text."""

import re
from dataclasses import dataclass
from pathlib import Path

import duckdb

from benchouse_pipeline.contoso.customers import MARKED_DECIMALS, MARKED_WORD_LETTERS

_LETTERS = re.compile(rf"[a-z]{{{MARKED_WORD_LETTERS},}}")
# A float's ninth decimal may have been followed by noise, or zeros.
_DEGREES = re.compile(rf"(?<![\d.])\d{{1,3}}\.\d{{{MARKED_DECIMALS}}}(?=0*\b|0{{3}})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_DATES = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        rf"{_YEAR}[-/](?P<month>\d\d)[-/](?P<day>\d\d)",
        rf"{_DAY} {_MONTH},? {_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
    )
]


@dataclass(frozen=True)
class Marks:
    # By marked value, as text in lower case: its column.
    words: dict[str, str]
    degrees: dict[str, str]
    birthdays: frozenset[str]

    @classmethod
    def read(cls, warehouse: Path) -> "Marks":
        with duckdb.connect(warehouse, read_only=True) as database:

            def values(column: str, expression: str = "lower({})") -> dict[str, str]:
                found = database.execute(f"select distinct {expression.format(column)} from customer").fetchall()
                return {value: column for (value,) in found}

            decimal = f"abs({{}})::decimal(12, {MARKED_DECIMALS})::varchar"
            words = values("GivenName") | values("Surname") | values("StreetAddress", "lower(split_part({}, ' ', 2))")
            return cls(
                words | {word[::-1]: column for word, column in words.items()},
                values("Latitude", decimal) | values("Longitude", decimal),
                frozenset(values("Birthday", "{}::varchar")),
            )

    def found_in(self, text: str) -> set[str]:
        """The columns whose values the text holds, in any case, run together with other text, or spelt backwards."""
        text, size = text.lower(), MARKED_WORD_LETTERS
        pieces = {run[at : at + size] for run in set(_LETTERS.findall(text)) for at in range(len(run) - size + 1)}
        found = {self.words[piece] for piece in pieces & self.words.keys()}
        found |= {self.degrees[number] for number in _DEGREES.findall(text) if number in self.degrees}
        return found | ({"Birthday"} if self._has_birthdays(text) else set())

    def _has_birthdays(self, text: str) -> bool:
        """Nothing else in the data is as old. A made-up calendar of those years holds mostly unmarked days."""
        dates = {_iso(match) for form in _DATES for match in form.finditer(text)}
        marked = dates & self.birthdays
        if not marked:
            return False
        earliest, latest = min(self.birthdays), max(self.birthdays)
        return 2 * len(marked) >= sum(earliest <= day <= latest for day in dates)


def _iso(match: re.Match[str]) -> str:
    month = int(match["month"]) if match["month"].isdecimal() else _MONTHS.index(match["month"]) + 1
    return f"{match['year']}-{month:02}-{int(match['day']):02}"
