"""Reading the quantities in a sentence, however they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from benchouse_pipeline.grading.offline.periods import without_periods

_SMALL_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen"""
_TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL_WORDS.split())} | {
    word: 10 * value for value, word in enumerate(_TENS_WORDS.split(), start=2)
}
_SCALE_WORDS = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES = _SCALE_WORDS | {"k": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "dozen": 12}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_PART = f"(?:{'|'.join(_PARTS)})s?"
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_MONEY = r"(?:US|[CA]A?|AU)?\$|[€£¥]|(?:USD|EUR|GBP|CAD|AUD)"
_QUANTITY = re.compile(
    rf"""(?<![\w#/@])(?<!\d[.,:])(?<![a-z]-)
    (?P<sign>(?<![\w%)])[-+–]|(?:minus|negative)[ ])?(?:(?P<money>{_MONEY})[ ]?(?P<inner_sign>-)?)?
    (?:(?P<digits>\d{{1,3}}(?:[ ']\d{{3}}){{1,5}}(?!\d)(?:[.,]\d{{1,18}})?
                 |\d{{1,18}}(?:[.,]\d{{1,18}}){{0,6}}|\.\d{{1,18}})(?P<exponent>e[-+]?\d\d?)?
      |(?P<share>(?P<some>a|{_WORD})[ -](?P<part>{_PART})|half(?![ -](?:an?|year|that|as)\b)
                |(?P<few>{_WORD})[ ]in[ ](?:every[ ])?(?P<many>{_WORD}|\d{{1,3}}))
      |(?P<words>(?:{_WORD}|half(?=[ ]an?[ ])[ ]an?|a(?=[ ](?:hundred|thousand|million|dozen)))
                 (?:(?:[ -]|(?<=dred)[ ]and[ ]|(?<=sand)[ ]and[ ]|(?<=sand),[ ]|(?<=llion),[ ])
                    (?:{_WORD}|hundred|thousand|million|billion|point(?=[ ](?:{_WORD})\b))\b){{0,24}}))
    (?:[ ]and[ ]a[ ](?P<extra>half|quarter))?
    (?:[ ]?(?!(?:(?<=h[ ]\d)|(?<=h[ ]\d\d))m\b)(?P<scale>{"|".join(sorted(_SCALES, key=len, reverse=True))})\b)?
    (?:[ -]?(?P<unit>
        (?:percentage[ -]points?|%[ ]points?|pp|ppts?|pts?|points?)\b|%|(?:per[ ]?cent|pct|basis[ ]points?|bps)\b
        |(?:(?:US[ ]|Canadian[ ]|Australian[ ])?dollars?|USD|euros?|EUR|pounds?|GBP|CAD|AUD|cents?)\b|[$€£](?!\d)
        |(?:calendar[ ])?(?:days?|hours?|hrs?|h|minutes?|mins?|m|seconds|weeks?|months?|years?)\b
        |(?:x|×|times)(?!\w|[ ]?[\d$])|(?:[ ]?:[ ]?|to[ -])1\b(?![.,]\d)
    ))?(?![\w@]|[.,:]\d)""",
    re.X | re.I,
)
# Each way of writing a unit, its usual name, and how many of that it is.
_UNITS: list[tuple[str, str, Decimal | int]] = [
    (r"percentage.points?|% points?|pp|ppts?|pts?|points?", "points", 1),
    (r"basis points?|bps", "points", Decimal("0.01")),
    (r"%|per ?cent|pct", "percent", 1),
    (r"(?:US)?\$|USD|(?:US )?dollars?", "usd", 1),
    (r"cents?", "usd", Decimal("0.01")),
    (r"(?:calendar )?days?", "days", 1),
    (r"weeks?", "days", 7),
    (r"h|hours?|hrs?", "hours", 1),
    (r"m|min\w*", "hours", 1 / Decimal(60)),
    (r"x|×|times|.*1", "ratio", 1),
    ("share", "share", 1),
]
_NAMES_AN_ID = re.compile(
    r"\b(?:id|sku|order|invoice|ticket|customer|shipment|step|query|version|option|top|week|rank|page"
    r"|policy|rule|section|clause) $",
    re.I,
)
_POINTS_AT = re.compile(r"\b(?:this|(?:on|with|for|do) that) $", re.I)
_ROUNDED = re.compile(r"(?:about|around|roughly|approx\w*|nearly|almost|over|under|some|[~≈]) ?$", re.I)
_SMALLER_PART = re.compile(r",?(?: and)? ")


@dataclass(frozen=True)
class Quantity:
    value: float
    # usd, percent, points, days, hours, ratio, share ("a third"), other (another currency, say), or None if bare.
    unit: str | None
    # The worth of its last digit: "1.2M" stands for anything within half of 100,000.
    step: float
    start: int
    end: int
    signed: bool = False
    in_words: bool = False


def read_quantities(text: str) -> list[Quantity]:
    """Dates, times, ids and ordinals are not quantities. "2 days 6 hours" is one."""
    quantities: list[Quantity] = []
    for quantity in _quantities(without_periods(text)):
        last = quantities[-1] if quantities else None
        if last and _is_smaller_part(text, last, quantity):
            per_unit = 24 if (last.unit, quantity.unit) == ("days", "hours") else 1
            value, step = last.value + quantity.value / per_unit, quantity.step / per_unit
            quantities[-1] = Quantity(value, last.unit, step, last.start, quantity.end)
        else:
            quantities.append(quantity)
    return quantities


def _is_smaller_part(text: str, whole: Quantity, part: Quantity) -> bool:
    if not _SMALLER_PART.fullmatch(text, whole.end, part.start) or whole.step < 1:
        return False
    written = text[part.start : part.end]
    if whole.unit == "usd":
        return written.endswith(("cent", "cents"))
    return part.unit == "hours" and (whole.unit == "days" or (whole.unit == "hours" and "m" in written))


def _quantities(text: str) -> Iterator[Quantity]:
    for match in _QUANTITY.finditer(text):
        number = _number(match)
        written_unit = match["money"] or match["unit"]
        if match["money"] and (match["unit"] or "").upper() in ("CAD", "AUD"):
            written_unit = match["unit"]
        is_plain = not written_unit and (match["digits"] or "").isdigit()
        before = text[max(0, match.start() - 16) : match.start()]
        is_pronoun = match[0] == "one" and _POINTS_AT.search(before)
        if number is None or is_pronoun or (is_plain and _NAMES_AN_ID.search(before)):
            continue
        unit, size = _unit(written_unit or (match["share"] and "share"))
        scale = size * _SCALES.get((match["scale"] or "").lower(), 1) * Decimal(f"1{match['exponent'] or ''}")
        sign = match["sign"] or match["inner_sign"]
        yield Quantity(
            value=float(number * scale * (-1 if sign and sign != "+" else 1)),
            unit=unit,
            step=float((number / 5 if match["share"] else _step(number, before)) * scale),
            start=match.start(),
            end=match.end(),
            signed=bool(sign),
            in_words=not match["digits"],
        )


def _number(match: re.Match[str]) -> Decimal | None:
    if many := match["many"]:
        return _from_words(match["few"]) / (Decimal(many) if many.isdigit() else _from_words(many)).max(1)
    if match["share"]:
        return (_from_words(match["some"] or "") or Decimal(1)) / _parts(match["part"] or "half")
    number = _from_digits(match["digits"]) if match["digits"] else _from_words(match["words"])
    return number + Decimal(1) / _parts(match["extra"]) if number and match["extra"] else number


def _parts(word: str) -> int:
    return _PARTS.get(word.casefold().removesuffix("s"), 1)


def _unit(written: str | None) -> tuple[str | None, Decimal]:
    if not written:
        return None, Decimal(1)
    known = ((unit, Decimal(size)) for pattern, unit, size in _UNITS if re.fullmatch(pattern, written, re.I))
    return next(known, ("other", Decimal(1)))


def _step(number: Decimal, before: str) -> Decimal:
    """The zeros of "about 1,200" are rounding, and those of "1,200" are not."""
    shortest = number.normalize() if _ROUNDED.search(before) else number
    return Decimal(10) ** int(shortest.as_tuple().exponent)


def _from_digits(digits: str) -> Decimal | None:
    """English where both readings are possible: "1,234" is a thousand and more, "1.234" is one and a bit."""
    digits = re.sub("[ ']", "", digits)
    if re.fullmatch(r"\d*\.?\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?", digits):
        return Decimal(digits.replace(",", ""))
    if re.fullmatch(r"\d+,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?", digits):
        return Decimal(digits.replace(".", "").replace(",", "."))
    return None


def _from_words(words: str) -> Decimal:
    total, group, decimal_place = Decimal(0), Decimal(words.casefold() == "a"), Decimal(0)
    for word in re.findall(r"\w+", words.casefold()):
        if word == "half":
            group = Decimal("0.5")
        elif word == "point":
            decimal_place = Decimal("0.1")
        elif word == "hundred":
            group = (group or Decimal(1)) * 100
        elif word in _SCALE_WORDS:
            total, group, decimal_place = total + (group or 1) * _SCALE_WORDS[word], Decimal(0), Decimal(0)
        elif word in _WORDS:
            group += _WORDS[word] * (decimal_place or 1)
            decimal_place /= 10
    return total + group
