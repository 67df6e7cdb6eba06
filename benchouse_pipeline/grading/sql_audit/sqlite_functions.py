"""What sqlglot leaves of SQLite as it is: dates kept as text, and loose types."""

import re
from collections.abc import Sequence

import sqlglot
from sqlglot import exp

MAX_MODIFIERS = 10
_SHIFT = re.compile(r"([+-]?\d{1,9}) (second|minute|hour|day|month|year)s?")
_START = re.compile(r"start of (day|month|year)")
# Each takes a moment and any number of modifiers.
_OF_A_MOMENT = {
    "date": "cast(:value as date)",
    "datetime": "cast(:value as timestamp)",
    "julianday": "(epoch(:value) / 86400 + 2440587.5)",
    "unixepoch": "cast(floor(epoch(:value)) as bigint)",
}


def from_sqlite(query: exp.Query) -> None:
    """Rewrites it in place, innermost parts first."""
    for node in reversed(list(query.walk())):
        if (rewritten := _rewritten(node)) is not node:
            node.replace(rewritten)


def _rewritten(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.Date() | exp.Datetime():
            modifiers = [node.args.get("zone"), node.args.get("expression"), *node.expressions]
            return _filled(_OF_A_MOMENT[node.key], _moment(node.this, [part for part in modifiers if part]))
        case exp.Anonymous() if node.name.lower() in _OF_A_MOMENT:
            return _filled(_OF_A_MOMENT[node.name.lower()], _moment(node.expressions[0], node.expressions[1:]))
        case exp.Anonymous() if node.name.lower() == "strftime":
            pattern, value, *modifiers = node.expressions
            return _formatted(_moment(value, modifiers), pattern)
        case exp.TimeToStr():
            return _formatted(node.this, node.args["format"])
        case exp.Anonymous() if node.name.lower() == "total":
            return _filled("cast(coalesce(sum(:value), 0) as double)", node.expressions[0])
        case exp.Avg() if not isinstance(node.this, exp.Distinct):
            return exp.Avg(this=exp.cast(node.this, "double"))
        case exp.Cast() if node.to.is_type(*exp.DataType.INTEGER_TYPES):
            return _filled("cast(trunc(cast(:value as double)) as bigint)", node.this)
        case exp.Like():
            return exp.ILike(**node.args | {"this": exp.cast(node.this, "text")})
        case exp.Substring():
            node.set("this", exp.cast(node.this, "text"))
    return node


def _moment(value: exp.Expr, modifiers: Sequence[exp.Expr]) -> exp.Expr:
    if len(modifiers) > MAX_MODIFIERS:
        raise ValueError("too many date modifiers")
    moment: exp.Expr = exp.cast(value, "timestamp")
    for modifier in modifiers:
        words = modifier.name.strip().lower() if modifier.is_string else ""
        if shift := _SHIFT.fullmatch(words):
            moment = _filled(f"(:value + interval '{int(shift[1])} {shift[2]}')", moment)
        elif start := _START.fullmatch(words):
            moment = _filled(f"date_trunc('{start[1]}', :value)", moment)
        else:
            raise ValueError("a date modifier that has no translation")
    return moment


def _formatted(moment: exp.Expr, pattern: exp.Expr) -> exp.Expr:
    if pattern.name == "%s":
        return _filled(_OF_A_MOMENT["unixepoch"], moment)
    return exp.Anonymous(this="strftime", expressions=[moment, pattern])


def _filled(template: str, value: exp.Expr) -> exp.Expr:
    shape = sqlglot.parse_one(template.replace(":value", "$value"), read="duckdb")
    return exp.replace_placeholders(shape, value=value)
