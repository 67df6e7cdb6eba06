"""When two figures are the same figure."""

from typing import Any

from benchouse_pipeline.layers.manifest import Unit

# What a figure is multiplied by in each unit that means the same: cents, a fraction, and other spans of time.
SCALES: dict[Unit, tuple[float, ...]] = {
    "count": (1,),
    "usd": (1, 100),
    "percent": (1, 0.01),
    "hours": (1, 60, 3600, 1 / 24),
    "days": (1, 24, 1440, 86400),
}
# Amounts rounded to the cent row by row, or only at the end, differ by less than this.
TOLERANCE = 1e-5
# A figure that its definition rounds may be off by this much, as an answer may.
ROUNDED_TOLERANCE = 1e-3


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_same(value: Any, right: Any, unit: Unit, scale: float) -> bool:
    if not is_number(value) or not is_number(right):
        return value is None and right is None
    wanted = right * scale
    gap = abs(value - wanted)
    if unit == "count":
        return bool(gap < 1e-6)
    is_rounded = any(abs(value - round(wanted, places)) < 1e-9 for places in range(1, 5))
    return bool(gap <= (ROUNDED_TOLERANCE if is_rounded else TOLERANCE) * abs(wanted))


def scale_between(values: list[Any], right: list[Any], unit: Unit) -> float | None:
    """The one scale at which a metric is the right one in every draw."""
    pairs = list(zip(values, right, strict=True))
    return next((scale for scale in SCALES[unit] if all(is_same(*pair, unit, scale) for pair in pairs)), None)


def without_unit(values: list[Any]) -> str:
    """A key that figures share if they differ only by a power of ten."""
    first = next((value for value in values if is_number(value) and value), None)
    power = 10.0 ** int(f"{first:.7e}".partition("e")[2]) if first else 1
    return str([f"{value / power:.7e}" if is_number(value) else value for value in values])
