"""Lightdash's filter rules as SQL conditions, with the meaning that its own compiler gives them."""

import re
from datetime import date, datetime
from typing import Any

from benchouse_pipeline.evals.drafting.chart import Skipped
from benchouse_pipeline.evals.drafting.periods import DAY, MONTHS_IN, Period
from benchouse_pipeline.layers.neutral import listed, text_literal

_COMPARISONS = {"lessThan": "<", "lessThanOrEqual": "<=", "greaterThan": ">", "greaterThanOrEqual": ">="}
_PATTERNS = {"startsWith": "{}%", "endsWith": "%{}", "include": "%{}%", "doesNotInclude": "%{}%"}
_WITHOUT_VALUES = ("isNull", "notNull", "inTheCurrent", "notInTheCurrent", "inPeriodToDate")


def is_set(rule: dict[str, Any]) -> bool:
    has_values = any(value not in (None, "") for value in listed(rule.get("values"))) or rule.get("includeNull")
    return not rule.get("disabled") and bool(has_values or rule["operator"] in _WITHOUT_VALUES)


def _literal(value: object, is_period: bool) -> str:
    text = value.isoformat() if isinstance(value, date | datetime) else str(value)
    if is_period and re.fullmatch(r"\d{4}(-\d\d)?", text):
        return text_literal(f"{text}-01-01"[:10])
    if isinstance(value, bool | int | float):
        return text.lower()
    if found := re.fullmatch(r"(\d{4}-\d\d-\d\d)T([\d:.]+)(Z|[-+]\d\d:?\d\d)?", text):
        if found[3] not in (None, "Z", "+00:00") or (is_period and found[2].strip("0:.")):
            raise Skipped(f"a filter's date, {text}, depends on a time zone")
        text = f"{found[1]} {found[2]}" if found[2].strip("0:.") else found[1]
    return text_literal(text)


def condition(rule: dict[str, Any], sql: str, is_period: bool, as_of: date) -> str:
    """`is_period` is for a date that is truncated to its day, month, quarter or year."""
    operator, raw = rule["operator"], [value for value in listed(rule.get("values")) if value is not None]
    if operator in ("isNull", "notNull"):
        return f"{sql} is {'not ' * (operator == 'notNull')}null"
    if operator == "inThePast":
        return _past(sql, int(raw[0]), rule.get("settings") or {}, as_of)
    if rule.get("caseSensitive") is False and all(isinstance(value, str) for value in raw) and not is_period:
        sql, raw = f"upper({sql})", [value.upper() for value in raw]
    values = [_literal(value, is_period) for value in raw]
    if operator in _PATTERNS:
        test = " or ".join(f"{sql} like {text_literal(_PATTERNS[operator].format(each))}" for each in raw if each != "")
        return f"({test}) is not true" if operator == "doesNotInclude" else test
    if operator == "equals":
        tests = [f"{sql} in ({', '.join(values)})"] * bool(values) + [f"{sql} is null"] * bool(rule.get("includeNull"))
        return " or ".join(tests)
    if operator == "notEquals":
        return f"{sql} not in ({', '.join(values)}) or {sql} is null"
    if operator in _COMPARISONS:
        return f"{sql} {_COMPARISONS[operator]} {values[0]}"
    if operator in ("inBetween", "notInBetween") and len(values) == 2:
        return f"{sql} {'not ' * (operator == 'notInBetween')}between {values[0]} and {values[1]}"
    raise Skipped(f"its filter {operator!r} is unknown, or cannot be pinned to dates that are over")


def _past(sql: str, count: int, settings: dict[str, Any], as_of: date) -> str:
    grain = str(settings.get("unitOfTime", "days")).removesuffix("s")
    if grain not in ("day", *MONTHS_IN) or not 0 <= count <= 1000:
        raise Skipped(f"its filter on the past {count} {grain}s cannot be pinned to whole days")
    if settings.get("completed"):
        first, current = (Period.around(as_of, grain, shift).first for shift in (-count, 0))
        return f"{sql} >= '{first}' and {sql} < '{current}'"
    then = Period.around(as_of, "day", -count)
    if grain != "day":
        then = Period.around(as_of, "month", -count * MONTHS_IN[grain])
    return f"{sql} >= '{min(then.first + DAY * (as_of.day - 1), then.last)}' and {sql} <= '{as_of}'"
