"""From a table of printed cells, out of a CSV file or a screenshot, to columns. Nothing is guessed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from babel.numbers import get_decimal_symbol

from benchouse_pipeline.evals.drafting import text_dates, text_numbers
from benchouse_pipeline.evals.drafting.chart import PERCENT, Column, Figure, Role, Skipped, words_in

MISSING = {"", "-", "–", "—", "∅", "n/a", "#n/a", "null", "none", "nan", "#div/0!", "(blank)"}
_TOTAL = re.compile(
    r"(?:(?:grand|sub|overall)[ -]?)?totals?(?: général| general| geral| \(.*\))?:?|.+ total|sum|all|\(all\)"
    r"|gesamt\w*|summe|totale(?: complessivo)?|(?:eind)?totaal",
    re.IGNORECASE,
)
_NAMES_A_THING = {"id", "code", "zip", "postcode", "sku", "key", "no", "rank", "hour"}
# "Monthly orders" of 3 are not March.
_OF_A_RATE = {"monthly", "quarterly", "yearly", "annual", "per"}
_SCALED = re.compile(r"\b(?:thousands|millions|billions|000s?|mio|tsd)\b|\([$€£]?\s?(?:k|m|mm|bn)\s?[$€£]?\)", re.I)
T = TypeVar("T")


class BadCell(Skipped):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Row:
    line: int
    cells: Sequence[str]


def is_total(label: str) -> bool:
    return bool(_TOTAL.fullmatch(label))


def names_a_thing(name: str) -> bool:
    """Whether a column's numbers are labels."""
    return name == "#" or bool(_NAMES_A_THING & set(words_in(name)[-1:]))


def date_part(name: str, texts: Sequence[str], locale: str | None = None) -> Column | None:
    """A column of years, or of the quarters or months of a year."""
    grain, words = text_dates.grain_named(name), words_in(name)
    if grain not in ("year", "quarter", "month") or len(words) > 4 or _OF_A_RATE & set(words):
        return None
    if {"fiscal", "fy", "financial"} & set(words):
        raise Skipped(f"the dates of {name!r} are not known")
    role: Role = "year" if grain == "year" else "quarter" if grain == "quarter" else "month"
    pattern = {"year": r"((?:19|20)\d\d)", "quarter": r"[Qq]?([1-4])", "month": r"(0?[1-9]|1[0-2])"}[role]
    parts: dict[str, int | None] = {"": None}
    for text in set(texts) - {""}:
        found = re.fullmatch(pattern + r"(?:\.0)?", text)
        parts[text] = int(found[1]) if found else text_dates.month_number(text, locale) if role == "month" else None
        if parts[text] is None:
            return None
    return Column(name, role, [parts[text] for text in texts])


def read_table(header: Row, rows: Sequence[Row], locale: str | None) -> list[Column]:
    """Rows of totals are left out. Raises BadCell."""
    rows = [row for row in rows if not any(map(is_total, row.cells))]
    texts = [
        ["" if row.cells[n].lower() in MISSING else row.cells[n] for row in rows] for n in range(len(header.cells))
    ]
    table = _Table([row.line for row in rows], locale)
    columns: dict[int, Column] = {}
    figures: dict[int, list[dict[str, Figure]]] = {}
    for n, name in enumerate(header.cells):
        # Looker numbers its rows in a column without a name.
        if not any(texts[n]) or (not name and all(text in ("", str(i)) for i, text in enumerate(texts[n], 1))):
            continue
        if column := date_part(name, texts[n], locale) or table.dates(name, texts[n]):
            columns[n] = column
        elif not names_a_thing(name) and (found := table.numbers(name, texts[n])):
            if _SCALED.search(name):
                raise BadCell(header.line, f"{name!r} is scaled; export the full numbers")
            figures[n] = found
        else:
            columns[n] = Column(name, "label", [text or None for text in texts[n]])
    # One file has one decimal mark, so any of its numbers may settle it.
    marks = {get_decimal_symbol(locale)} if locale else {".", ","}
    for n, found in figures.items():
        marks = table.narrowed(marks, texts[n], found, "decimal mark")
    for n, found in figures.items():
        columns[n] = table.measure(header.cells[n], texts[n], table.settled(marks, texts[n], found))
    return [columns[n] for n in sorted(columns)]


@dataclass(frozen=True)
class _Table:
    lines: list[int]
    locale: str | None

    def dates(self, name: str, texts: list[str]) -> Column | None:
        grain = text_dates.grain_named(name)
        # Under any other heading, Excel's Jun-26 could be the 26th of June.
        full = (
            [re.sub(r"^([^\W\d]+\.?)[- ]'?(\d\d)$", r"\1 20\2", text) for text in texts] if grain == "month" else texts
        )
        found = [text_dates.readings(text, self.locale) for text in full]
        if not any(found) and not (grain and len(words_in(name)) == 1 and any(map(re.compile(r"\d").search, texts))):
            return None
        if not grain and 2 * sum(map(bool, found)) < sum(map(bool, texts)):
            return None
        self._all_read(texts, found, f"in {name!r} is not a whole date; write it as 2026-06-30 or 2026-06")
        orders = set(text_dates.ORDERS)
        if self.locale and all(text_dates.order_in(self.locale) in each for each in found if each):
            orders = {text_dates.order_in(self.locale)}
        periods = self.settled(self.narrowed(orders, texts, found, "order of day and month"), texts, found)
        return Column(name, "period", text_dates.with_grain(name, periods))

    def numbers(self, name: str, texts: list[str]) -> list[dict[str, Figure]] | None:
        found = [text_numbers.readings(text) for text in texts]
        if 2 * sum(map(bool, found)) < sum(map(bool, texts)):
            return None
        self._all_read(texts, found, f"in {name!r} is not a number, though others there are")
        return found

    def measure(self, name: str, texts: list[str], figures: list[Figure | None]) -> Column:
        units = [figure.unit for figure in figures if figure and figure.unit]
        named = text_numbers.unit_named(name)
        unit = named if not units or (units[0] == "$" and named.endswith("D")) else units[0]
        for line, text, figure in zip(self.lines, texts, figures, strict=True):
            if figure and figure.unit and figure.unit != units[0]:
                raise BadCell(line, f"{text!r} is not in the unit of the rest of {name!r}")
            if figure and figure.value and not figure.unit and units and unit == PERCENT:
                raise BadCell(line, f"{text!r} has no percent sign, though others in {name!r} do")
        if not units and unit == PERCENT and all(abs(each.value) <= 1 for each in figures if each):
            raise BadCell(self.lines[0], f"{name!r} may hold fractions or percentages; export it with percent signs")
        return Column(name, "measure", [figure and replace(figure, unit=unit) for figure in figures])

    def narrowed(self, ways: set[str], texts: list[str], found: Sequence[Mapping[str, T]], what: str) -> set[str]:
        """The ways of reading that fit every cell."""
        for line, text, meanings in zip(self.lines, texts, found, strict=True):
            if meanings and not (ways := ways & meanings.keys()):
                others = f"--locale {self.locale}" if self.locale else "the cells before it"
                raise BadCell(line, f"{text!r} does not have the {what} of {others}")
        return ways

    def settled(self, ways: set[str], texts: list[str], found: Sequence[Mapping[str, T]]) -> list[T | None]:
        values: list[T | None] = []
        for line, text, meanings in zip(self.lines, texts, found, strict=True):
            left: set[T | None] = {meanings[way] for way in ways} if meanings else {None}
            if len(left) > 1:
                raise BadCell(line, f"{text!r} can be read in two ways; give --locale, such as en_US, en_GB or de_DE")
            values.append(left.pop())
        return values

    def _all_read(self, texts: list[str], found: Sequence[Mapping[str, T]], cause: str) -> None:
        for line, text, meanings in zip(self.lines, texts, found, strict=True):
            if text and not meanings:
                raise BadCell(line, f"{text[:60]!r} {cause}")
