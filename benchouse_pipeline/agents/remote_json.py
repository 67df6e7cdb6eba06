"""Reading JSON that an agent wrote into values that can be stored and read back."""

import json
import math
from typing import Any

from benchouse_pipeline.gateway.tools import storable

MAX_NESTING = 64
# A longer whole number is no figure, and may be too large for a float.
MAX_DIGITS = 40


def read_json(text: str) -> Any:
    """None if it is not JSON, or is nested past the limit. NaN and the infinities become text."""
    try:
        value = json.loads(text, parse_constant=str, parse_float=_float, parse_int=_int)
        return _clean(value, MAX_NESTING)
    except (ValueError, RecursionError):
        return None


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _float(text: str) -> float | str:
    return float(text) if math.isfinite(float(text)) else text


def _int(text: str) -> int | str:
    return int(text) if len(text) <= MAX_DIGITS else text


def _clean(value: Any, levels: int) -> Any:
    if not levels:
        raise RecursionError
    if isinstance(value, dict):
        return {storable(name): _clean(item, levels - 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_clean(item, levels - 1) for item in value]
    return storable(value) if isinstance(value, str) else value
