"""Looker's filter expressions, such as "-cancelled,-refunded" or "[5, 90)", as SQL."""

import re
from collections.abc import Callable

from benchouse_pipeline.layers.neutral import Unreadable, text_literal

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)"
_INTERVAL = re.compile(rf"([\[(])\s*({_NUMBER}|-inf)?\s*,\s*({_NUMBER}|inf)?\s*([\])])")
_DATE = r"(\d{4})(?:[-/](\d\d)(?:[-/](\d\d))?)?"


def _any_but(terms: list[tuple[bool, str]]) -> str:
    """Any of the plain terms, and none of the negated ones. Negation keeps NULL, unless NULL is what it negates."""
    wanted = " or ".join(f"({sql})" for is_negated, sql in terms if not is_negated) or "true"
    return " and ".join([f"({wanted})", *(f"({sql}) is not true" for is_negated, sql in terms if is_negated)])


def _text(field: str, term: str) -> str:
    if term in ("NULL", "EMPTY"):
        return f"{field} is null" if term == "NULL" else f"coalesce({field}, '') = ''"
    # A caret escapes the next character. Without a percent sign, an underscore is taken as it is written.
    if "%" in re.sub(r"\^.", "", term):
        return f"{field} like {text_literal(term)} escape '^'"
    return f"{field} = " + text_literal(re.sub(r"\^(.)", r"\1", term))


def _strings(field: str, expression: str) -> str:
    terms = [term.strip() for term in re.findall(r"(?:\^.|[^,])+", expression)]
    return _any_but([(term.startswith("-"), _text(field, term.removeprefix("-"))) for term in terms])


def _comparison(field: str, term: str) -> str:
    if term == "null":
        return f"{field} is null"
    if found := re.fullmatch(rf"(<=|>=|<|>|=)?\s*({_NUMBER})", term):
        return f"{field} {found[1] or '='} {found[2]}"
    if found := re.fullmatch(rf"({_NUMBER})?\s*to\s*({_NUMBER})?", term):
        term = f"[{found[1] or ''},{found[2] or ''}]"
    if found := _INTERVAL.fullmatch(term):
        low = found[2] and found[2] != "-inf" and f"{field} {'>=' if found[1] == '[' else '>'} {found[2]}"
        high = found[3] and found[3] != "inf" and f"{field} {'<=' if found[4] == ']' else '<'} {found[3]}"
        return " and ".join(bound for bound in (low, high) if bound) or "true"
    raise Unreadable(f"{term!r} is not a filter on a number")


def _numbers(field: str, expression: str) -> str:
    terms = [
        term.strip() for term in re.findall(r"(?:[\[(][^\])]*[\])]|[^,])+", expression.lower().replace(" or ", ","))
    ]
    negation = re.compile(r"(not|<>|!=)\s*")
    # "NOT 1, 2" is neither of them.
    negates_all = bool(negation.match(terms[0])) and not any(map(negation.match, terms[1:]))
    parsed = []
    for term in terms:
        parts = re.split(r"\s+and\s+", negation.sub("", term, count=1))
        parsed.append((negates_all or bool(negation.match(term)), " and ".join(_comparison(field, p) for p in parts)))
    return _any_but(parsed)


def _span(text: str) -> tuple[str, str]:
    """The first day of a year, month or day, and the day after its last."""
    if not (found := re.fullmatch(_DATE, text)):
        raise Unreadable(f"the date filter {text!r} is not a fixed year, month or day")
    start = f"date '{found[1]}-{found[2] or '01'}-{found[3] or '01'}'"
    return start, f"{start} + interval 1 {'day' if found[3] else 'month' if found[2] else 'year'}"


def _dates(field: str, expression: str) -> str:
    text, day = expression.lower(), f"({field})::date"
    if text in ("null", "-null", "not null"):
        return f"{field} is {'not ' * (text != 'null')}null"
    word, _, rest = text.partition(" ")
    if word in ("before", "after"):
        return f"{day} {'<' if word == 'before' else '>='} {_span(rest)[0]}"
    first, _, last = text.partition(" to ")
    return f"{day} >= {_span(first)[0]} and {day} < {_span(last)[0] if last else _span(first)[1]}"


def _yes_or_no(field: str, expression: str) -> str:
    if expression.lower() not in ("yes", "no"):
        raise Unreadable(f"{expression!r} is not yes or no")
    return field if expression.lower() == "yes" else f"not {field}"


_BY_TYPE: dict[str, Callable[[str, str], str]] = {"number": _numbers, "date": _dates, "yesno": _yes_or_no}


def condition(field: str, kind: str, expression: str) -> str:
    """`kind` is number, date, yesno, or anything else for text. An empty expression keeps every row."""
    return _BY_TYPE.get(kind, _strings)(field, expression.strip()) if expression.strip() else "true"
