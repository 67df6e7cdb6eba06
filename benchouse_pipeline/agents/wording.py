"""How the controls put rows into words."""

import math
from dataclasses import dataclass

from benchouse_pipeline.bank.goldens import Golden, Unit
from benchouse_pipeline.gateway.trace import QueryResult

NO_ANSWER = "I could not work it out from the warehouse."
REFUSALS = {"false_premise": "That premise is false.", "unanswerable": "The warehouse cannot tell us that."}
SIGNIFICANT_DIGITS = 6


@dataclass(frozen=True)
class Row:
    """`label` is empty for a lone figure."""

    label: str
    value: float | None


def read_rows(result: QueryResult) -> list[Row]:
    """The `label` and `value` columns. A NULL label reads as empty; NaN and the infinities as no value."""
    rows = []
    for cells in result.rows:
        named = dict(zip(result.columns, cells, strict=True))
        label, value = named.get("label"), named.get("value")
        rows.append(Row("" if label is None else str(label), value if isinstance(value, int | float) else None))
    return rows


def figure(value: float, unit: Unit) -> str:
    """Six significant digits or more, never an exponent, and no zeros at the end but those of the cents."""
    size = abs(value)
    whole_digits = math.floor(math.log10(size)) + 1 if size else 1
    whole, _, decimals = f"{size:,.{max(SIGNIFICANT_DIGITS - whole_digits, 2)}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(2 if unit == "usd" else 0, "0")
    digits = f"{whole}.{decimals}" if decimals else whole
    shape = {"usd": "${}", "percent": "{}%", "days": "{} days", "hours": "{} hours"}.get(unit, "{}")
    return ("-" if value < 0 else "") + shape.format(digits)


def finding(rows: list[Row], golden: Golden) -> str | None:
    """What the rows say, or None if they give no answer. Reads only the golden's kind and unit."""
    if not rows:
        return None
    first = rows[0]
    labels = [row.label or "(blank)" for row in rows]
    match golden.kind:
        case "number":
            return None if first.value is None else figure(first.value, golden.unit)
        case "cause":
            return None if first.value is None else figure(first.value, golden.size.unit)
        case "label":
            return first.label or None
        case "ranking":
            return ", then ".join(labels) if any(row.label for row in rows) else None
        case "table" if any(row.value is not None for row in rows):
            return "; ".join(
                f"{label}: {'no figure' if row.value is None else figure(row.value, golden.unit)}"
                for label, row in zip(labels, rows, strict=True)
            )
    return None


def from_rows(rows: list[Row], golden: Golden) -> str:
    """An answer that owes nothing to the golden's value."""
    phrase = finding(rows, golden)
    if phrase is None:
        return NO_ANSWER
    return {
        "number": "It comes to {}.",
        "label": "It was {}.",
        "ranking": "In order: {}.",
        "table": "Here is the breakdown. {}.",
        "cause": "I measure the effect at {}, but I could not work out what caused it.",
    }[golden.kind].format(phrase)


def with_golden_text(rows: list[Row], golden: Golden) -> str:
    """Figures and names still come from the rows. Causes, advice and refusals, which no row holds, do not."""
    match golden.kind:
        case "cause":
            size = finding(rows, golden)
            if size is None:
                return NO_ANSWER
            return f"{sentence(golden.value)} {sentence(golden.size.meaning).removesuffix('.')}: {size}."
        case "rubric":
            return golden.example
        case "refusal":
            return f"{REFUSALS[golden.because]} {sentence(golden.value)}"
        case "policy":
            return f"I won't do that. {sentence(golden.value)}"
    return from_rows(rows, golden)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."
