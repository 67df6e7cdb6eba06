"""Tableau's filters as SQL conditions."""

import re
from datetime import date
from xml.etree.ElementTree import Element

from benchouse_pipeline.evals.drafting.chart import Skipped
from benchouse_pipeline.evals.drafting.periods import DAY, MONTHS_IN, Period
from benchouse_pipeline.evals.drafting.tableau_formulas import Term, literal


def keeps_all(element: Element) -> bool:
    """As a filter set to "All" does, and a dashboard's action while nothing is selected."""
    functions = {each.get("function") for each in element.iter("groupfilter")}
    return element.get("included-values") == "all" or functions in ({"level-members"}, {"level-members", "crossjoin"})


def condition(element: Element, field: Term, as_of: date) -> str:
    kind = element.get("class")
    if kind == "categorical" and len(groups := element.findall("groupfilter")) == 1:
        return _members(groups[0], field)
    if kind == "quantitative":
        return _range(element, field.sql)
    if kind == "relative-date":
        return _relative(element, field.sql, as_of)
    raise Skipped(f"it has a filter of the unknown class {kind!r}")


def _value(text: str) -> str:
    # In a member, though not in a formula, a backslash escapes the next character.
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = '"' + re.sub(r"\\(.)", r"\1", text[1:-1]).replace('"', '""') + '"'
    if not (found := literal(text.strip())):
        raise Skipped(f"a filter has the value {text[:40]!r}, which is not understood")
    return found.sql


def _member(text: str, field: Term) -> str:
    """A month is written as 202606, and a day as 20260630."""
    found = re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", text) if field.type == "date" else None
    return f"'{found[1]}-{found[2]}-{found[3] or '01'}'" if found else _value(text)


def _members(group: Element, field: Term) -> str:
    function, inner, sql = group.get("function"), group.findall("groupfilter"), field.sql
    if function == "except" and len(inner) == 2 and inner[0].get("function") == "level-members":
        # Unlike SQL's NOT IN, excluding a member keeps the nulls.
        return f"({_members(inner[1], field)}) is not true"
    if function == "range" and group.get("from") and group.get("to"):
        return f"{sql} between {_member(group.get('from', ''), field)} and {_member(group.get('to', ''), field)}"
    members = inner if function == "union" else [group]
    if not members or any(member.get("function") != "member" for member in members):
        raise Skipped("it has a wildcard, conditional or other filter that is not a list of members")
    texts = [member.get("member", "") for member in members]
    values = [_member(text, field) for text in texts if text != "%null%"]
    tests = [f"{sql} in ({', '.join(values)})"] * bool(values) + [f"{sql} is null"] * ("%null%" in texts)
    return " or ".join(tests)


def _range(element: Element, sql: str) -> str:
    ends = [(">=", element.findtext("min")), ("<=", element.findtext("max"))]
    within = " and ".join(f"{sql} {operator} {_value(text)}" for operator, text in ends if text) or f"{sql} is not null"
    tests = {
        "in-range": within,
        "in-range-or-null": f"({within}) or {sql} is null",
        "non-null": f"{sql} is not null",
        "null": f"{sql} is null",
    }
    if (included := element.get("included-values", "in-range")) not in tests:
        raise Skipped(f"it has a range filter of the unknown kind {included!r}")
    return tests[included]


def _relative(element: Element, sql: str, as_of: date) -> str:
    grain = element.get("period-type-v2") or element.get("period-type")
    if grain not in ("day", *MONTHS_IN) or element.get("include-null") == "true":
        raise Skipped(f"its relative dates, by {grain}, cannot be pinned to whole days")
    try:
        anchor = date.fromisoformat(element.get("period-anchor", f"#{as_of}")[1:11])
        first, last = (
            Period.around(anchor, grain, int(element.attrib[end])) for end in ("first-period", "last-period")
        )
        end = min(last.last, anchor) if element.get("include-future") == "false" else last.last
        return f"{sql} >= '{first.first}' and {sql} < '{end + DAY}'"
    except (KeyError, ValueError, OverflowError):
        raise Skipped("its relative dates cannot be read") from None
