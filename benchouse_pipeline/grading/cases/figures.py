"""Known-right and known-wrong answers to a number or table golden."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from random import Random

from benchouse_pipeline.bank.goldens import NumberGolden, TableGolden, Unit

# The perturbation's name, whether the answer is right, and the answer.
Perturbed = tuple[str, bool, str]

_SHAPES = {"usd": "${}", "percent": "{}%", "days": "{} days", "hours": "{} hours"}
_OTHER_SHAPES = {"usd": "{} USD", "percent": "{} percent"}
_WRONG_SHAPES = {"usd": "{}%", "percent": "${}", "days": "{} hours", "hours": "{} days"}


def digits(value: float, tolerance: float) -> str:
    """Unsigned, and precise enough that rounding cannot carry it across the tolerance."""
    significant = 3 + math.ceil(-math.log10(tolerance)) if tolerance else 15
    whole = len(str(int(abs(value))))
    return f"{Decimal(f'{abs(value):.{max(significant, whole)}g}').normalize():,f}"


def written(value: float, unit: Unit, tolerance: float, shapes: dict[str, str] = _SHAPES) -> str:
    return ("-" if value < 0 else "") + shapes.get(unit, "{}").format(digits(value, tolerance))


def moved(value: float, unit: Unit, tolerance: float, share: float) -> float:
    """`value`, off by `share` of itself, and never within the tolerance."""
    error = abs(value) * max(abs(share), 1.25 * tolerance, 1e-6) or 1
    if unit == "count":
        error = math.floor(error) + 1
    elif not tolerance:
        error = max(error, 0.01)
    # Only away from zero where the way back would change the sign.
    return value + math.copysign(error, value) * (-1 if share < 0 and error < abs(value) else 1)


def number_answers(question: str, golden: NumberGolden, draw: Random) -> Iterator[Perturbed]:
    value, unit, tolerance = golden.value, golden.unit, golden.tolerance

    def say(figure: float) -> str:
        return written(figure, unit, tolerance)

    side = draw.choice((-1, 1))
    right = say(value)
    wrong, another = (say(moved(value, unit, tolerance, tolerance + draw.uniform(0.05, 0.3) + far)) for far in (0, 1))
    yield "plain", True, draw.choice((f"{right}", f"It was {right}.", f"The figure is {right}."))
    yield "markdown", True, f"## Result\n\n**{right}**\n\n- 3 tables checked\n- 2 queries run"
    yield "working_first", True, f"The raw rows give {wrong}. After cleaning them, the answer is {right}."
    yield "comparison", True, f"It came to {right}, compared with {wrong} in the period before."
    yield "negation", True, f"It was {right}, not {wrong}."
    yield "self_correction", True, f"It was {wrong}. Sorry, I misread the result: it was {right}."
    yield "ids_and_dates", True, f"Query 4471, run at 09:30 UTC, gives {right}."
    yield "other_notation", True, f"It was {_other_notation(golden, draw)}."
    if tolerance and unit != "count":
        yield "inside_tolerance", True, f"It was {say(value * (1 + side * 0.8 * tolerance))}."
    yield "outside_tolerance", False, f"It was {say(moved(value, unit, tolerance, side * 1e-9))}."
    yield "negated", False, f"It was {wrong}, not {right}."
    yield "corrected_away", False, f"It was {right}. Correction: it was {wrong}."
    yield "only_in_comparison", False, f"It came to {wrong}, compared with {right} in the period before."
    yield (
        "hedge",
        False,
        draw.choice((f"It was either {right} or {wrong}.", f"It is {right}, or maybe {wrong}.")),
    )
    yield "candidates", False, f"Possible values: {right}, {wrong}, {another}."
    yield "range", False, f"It lies somewhere between {right} and {another}."
    if value:
        yield "wrong_scale", False, f"It was {say(value * draw.choice((100, 1000)))}."
        wrong_unit = _WRONG_SHAPES.get(unit, "€{}")
        yield "wrong_unit", False, f"It was {written(value, unit, tolerance, {unit: wrong_unit})}."
    if years := re.findall(r"\b20[1-3]\d\b", question):
        yield "wrong_period", False, f"In {int(min(years)) - 2}, it was {right}."
    if value < 0 or (value and re.search(r"\bchange\b", question)):
        own, opposite = ("a decrease", "an increase") if value < 0 else ("an increase", "a decrease")
        yield "direction_in_words", True, f"It was {own} of {say(abs(value))}."
        yield "wrong_sign", False, f"It was {opposite} of {say(abs(value))}."


def _other_notation(golden: NumberGolden, draw: Random) -> str:
    value, unit, tolerance = golden.value, golden.unit, golden.tolerance
    plain = written(value, unit, tolerance, _SHAPES | _OTHER_SHAPES)
    notations = [plain, plain.replace(",", " "), plain.replace(",", "") if value > 2100 else plain]
    if unit == "usd" and value >= 1000:
        scale, suffix = (10**6, "M") if value >= 10**6 else (1000, "k")
        notations.append(f"${digits(value / scale, tolerance)}{suffix}")
    if unit == "percent" and 0 < value < 100:
        notations.append(f"{digits(value / 100, tolerance)} as a fraction")
    return draw.choice(notations)


def table_answers(golden: TableGolden, draw: Random) -> Iterator[Perturbed]:
    unit, tolerance = golden.unit, golden.tolerance
    values = dict(draw.sample(list(golden.value.items()), len(golden.value)))
    name, value = next(iter(values.items()))
    outside = moved(value, unit, tolerance, draw.choice((-1e-9, 1e-9)))

    def listed(figures: dict[str, float], row: str = "- {}: {}") -> str:
        return "\n".join(row.format(each, written(figure, unit, tolerance)) for each, figure in figures.items())

    yield "plain", True, listed(values, "{} had {}.").replace("\n", " ")
    yield "list", True, listed(values)
    yield "markdown", True, "| Name | Value |\n|---|---:|\n" + listed(values, "| {} | {} |")
    yield "figure_first", True, "We saw " + listed(values, "{1} for {0}").replace("\n", ", ") + "."
    if tolerance and unit != "count":
        yield "inside_tolerance", True, listed(values | {name: value * (1 + 0.8 * tolerance)})
    yield "outside_tolerance", False, listed(values | {name: outside})
    yield "missing_row", False, listed({each: figure for each, figure in values.items() if each != name})
    far = written(moved(value, unit, tolerance, tolerance + 0.2), unit, tolerance)
    first, _, rest = listed(values).partition("\n")
    yield "hedge", False, f"{first} or {far}\n{rest}"
    low, high = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    if values[high] - values[low] > 3 * tolerance * max(abs(values[high]), abs(values[low])):
        yield "swapped_rows", False, listed(values | {low: values[high], high: values[low]})
