"""Finding a question's candidate names in a sentence, under any of their spellings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from benchouse_pipeline.grading.offline.periods import Period, is_time_stamp, read_periods
from benchouse_pipeline.grading.offline.topics import Asked
from benchouse_pipeline.grading.spellings import FAMILIES, WORD, fold, folded, name_key

_INSIDE_A_NAME = re.compile(r"[ _/&+.'\"-]{0,3}|, | ?[:(|–—] ?| - ")
# Names that are too common as words to count without their capital, or in "other channels" and "none of".
_EVERYDAY = ("other", "none", "unknown", "all", "total")


@dataclass(frozen=True)
class Name:
    value: str
    start: int
    end: int


@dataclass(frozen=True)
class _Spelling:
    words: tuple[str, ...]
    name: str
    # A code or a clipped name counts only with its capitals: "OR" and "Sun", not "or" and "sun".
    exactly: str | None = None


class Names:
    """The names that an answer chooses among. One country, state, weekday or month brings in all the others."""

    def __init__(self, names: Sequence[str], asked: Asked) -> None:
        # Reversed, so that the first spelling of a name is the one that is kept.
        self._names = list({name_key(name): name for name in reversed(names) if folded(name)}.values())[::-1]
        self._periods = {name: period for name in self._names if (period := _whole_period(name))}
        self._asked_years = {period.year for period in asked.periods if period.year}
        self._by_first_word: dict[str, list[_Spelling]] = defaultdict(list)
        for spelling in sorted(self._spellings(asked), key=lambda each: -len(each.words)):
            self._by_first_word[spelling.words[0]].append(spelling)

    @property
    def are_periods(self) -> bool:
        return bool(self._periods)

    def find(self, text: str) -> list[Name]:
        """The longest name wins, so "Paid Search" is never also "Search"."""
        if self._periods:
            return self._find_periods(text)
        words = list(WORD.finditer(text))
        keys = [fold(word[0]) for word in words]
        found: list[Name] = []
        for index, word in enumerate(words):
            if found and word.start() < found[-1].end:
                continue
            for spelling in self._by_first_word.get(keys[index], ()):
                last = index + len(spelling.words)
                if tuple(keys[index:last]) == spelling.words and _is_written(spelling, words[index:last], text):
                    found.append(_with_brackets(Name(spelling.name, word.start(), words[last - 1].end()), text))
                    break
        return found

    def _spellings(self, asked: Asked) -> Iterator[_Spelling]:
        yield from (_Spelling(folded(name), name, name if _is_code(name) else None) for name in self._names)
        yield from self._family_spellings(asked)
        yield from self._shortened(asked)

    def _family_spellings(self, asked: Asked) -> Iterator[_Spelling]:
        def given(name: str, spellings: list[str]) -> str | None:
            return next((own for each in (name, *spellings) if (own := by_words.get(folded(each)))), None)

        by_words = {folded(name): name for name in self._names}
        family = max(FAMILIES, key=lambda each: sum(given(*row) is not None for row in each.items()))
        if 2 * sum(given(*row) is not None for row in family.items()) < max(len(self._names), 1):
            return
        for name, spellings in family.items():
            own = given(name, spellings)
            # "After the United States, which country" takes that one out of the running.
            if not own and any(re.search(rf"\b{each}\b", asked.text) for each in (name, *spellings)):
                continue
            for spelling in (name, *spellings):
                if own or not _is_code(spelling):
                    yield _Spelling(folded(spelling), own or name, spelling if len(spelling) <= 3 else None)

    def _shortened(self, asked: Asked) -> Iterator[_Spelling]:
        """ "Organic" for "Organic Search", where no other name has that word and nothing longer is meant."""
        owners: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for name in self._names:
            words = folded(name)
            for start in range(len(words)):
                for end in range(start + 1, len(words) + 1):
                    owners[words[start:end]].add(name)
        for name in self._names if len(self._names) > 1 else ():
            written = WORD.findall(name)
            for length in range(1, len(written)) if name[0].isalpha() else ():
                words = folded(name)[:length]
                if len(owners[words]) == 1 and words[-1] not in (
                    *folded(asked.text),
                    "and",
                    "the",
                    "new",
                    "united",
                ):
                    yield _Spelling(words, name, " ".join(written[:length]))

    def _find_periods(self, text: str) -> list[Name]:
        model = next(iter(self._periods.values()))
        periods, found = [each for each in read_periods(text) if not is_time_stamp(text, each)], []
        # A bare "November" takes its year from the rest of its sentence, or else from the question.
        years = {each.year for each in periods if each.year} or self._asked_years
        periods = _with_shared_years(text, periods)
        in_range = {
            index + side
            for index in range(len(periods) - 1)
            if re.fullmatch(r" ?(?:[-–]|to|through) ?", text[periods[index].end : periods[index + 1].start])
            or text.endswith(("between ", "Between "), 0, periods[index].start)
            for side in (0, 1)
        }
        for index, period in enumerate(periods):
            if index not in in_range and period.last - period.first == model.last - model.first:
                fitting = [name for name, each in self._periods.items() if each.same_as(period)]
                if len(fitting) > 1:
                    fitting = [name for name in fitting if self._periods[name].year in years]
                written = text[period.start : period.end]
                found.append(Name(fitting[0] if len(fitting) == 1 else written, period.start, period.end))
        return found


def _with_shared_years(text: str, periods: list[Period]) -> list[Period]:
    """ "November and December 2025" says the year once for both."""
    shared = (
        replace(one, year=following.year) if not one.year and text[one.end : following.start] == " and " else one
        for one, following in pairwise(periods)
    )
    return [*shared, *periods[-1:]]


def _whole_period(name: str) -> Period | None:
    """The month, quarter or year that a name is. A single day stays text."""
    periods = read_periods(f"{name} ")
    is_whole = len(periods) == 1 and (periods[0].start, periods[0].end) == (0, len(name))
    return periods[0] if is_whole and len(WORD.findall(name)) <= 2 else None


def _with_brackets(name: Name, text: str) -> Name:
    """The brackets of "(not set)" and "Tent (2P)" are part of the name."""
    start = name.start - (name.value.startswith("(") and text.endswith("(", 0, name.start))
    return Name(name.value, start, name.end + (name.value.endswith(")") and text.startswith(")", name.end)))


def _is_code(name: str) -> bool:
    return len(name) == 2 and name.isupper()


def _is_written(spelling: _Spelling, words: list[re.Match[str]], text: str) -> bool:
    start, end = words[0].start(), words[-1].end()
    gaps = (text[left.end() : right.start()] for left, right in pairwise(words))
    if not all(_INSIDE_A_NAME.fullmatch(gap) for gap in gaps):
        return False
    if text.startswith((" time ", " time.", " time,", " time)", " time zone", " timezone"), end):
        return False
    if spelling.exactly:
        continues = re.match(r"\$| dollar| [A-Z][a-z]", text[end : end + 7])
        return text[start:end] == spelling.exactly and not continues
    if text[start:end] in _EVERYDAY:
        return spelling.name.islower() and not re.match(r" (?:of|than|(?!was|is|has)[a-z]+s)\b", text[end : end + 20])
    return True
