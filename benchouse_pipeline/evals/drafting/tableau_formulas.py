"""Tableau's calculations as SQL. Only what means the same in both is translated."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from benchouse_pipeline.evals.drafting.chart import Skipped
from benchouse_pipeline.evals.drafting.database import Database
from benchouse_pipeline.layers.neutral import text_literal

# Of one field, with the fields that it uses written out.
MAX_CHARACTERS = 20_000
NAME = r"\[(?:[^\]]++|\]\])*+\]"
_TOKEN = re.compile(
    rf"""//[^\n]*|/\*.*?(?:\*/|$)|({NAME}(?:\.{NAME})?|"(?:[^"]|"")*+"|'(?:[^']|'')*+'|#[^#]*#"""
    r"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|[<>=!]=|<>|\S)",
    re.DOTALL,
)
# Loosest first. NOT binds between AND and the comparisons.
_LEVELS = (("OR",), ("AND",), ("=", "==", "!=", "<>", "<", "<=", ">", ">=", "IN"), ("+", "-"), ("*", "/"))
_COMPARISONS = 2
AGGREGATES = {"SUM": "sum({})", "AVG": "avg({})", "MIN": "min({})", "MAX": "max({})"}
AGGREGATES |= {"COUNT": "count({})", "COUNTD": "count(distinct {})", "MEDIAN": "median({})"}
# Each with its number of arguments, and its type if that is not its first argument's.
_FUNCTIONS = {
    "ZN": ("coalesce({}, 0)", 1, ""),
    "IFNULL": ("coalesce({}, {})", 2, ""),
    "ISNULL": ("({} is null)", 1, "boolean"),
    "ABS": ("abs({})", 1, ""),
    "FLOAT": ("cast({} as double precision)", 1, "number"),
    "UPPER": ("upper({})", 1, ""),
    "LOWER": ("lower({})", 1, ""),
    "IIF": ("case when {0} then {1} when not {0} then {2} end", 3, ""),
}
_TABLE_CALCULATION = re.compile(r"(WINDOW|RUNNING|RANK)\w*|LOOKUP|TOTAL|INDEX|FIRST|LAST|SIZE|PREVIOUS_VALUE")


@dataclass(frozen=True)
class Term:
    sql: str
    # number, string, date or boolean, or nothing for NULL.
    type: str = ""
    is_aggregate: bool = False
    # The names of the relations that it reads.
    relations: frozenset[str] = frozenset()


def combined(template: str, kind: str, *terms: Term, is_aggregate: bool = False) -> Term:
    if len(sql := template.format(*(term.sql for term in terms))) > MAX_CHARACTERS:
        raise Skipped(f"a calculation, written out, passes the limit of {MAX_CHARACTERS:,} characters")
    relations = frozenset[str]().union(*(term.relations for term in terms))
    return Term(sql, kind, is_aggregate or any(term.is_aggregate for term in terms), relations)


def aggregated(function: str, term: Term) -> Term:
    kind = term.type if function in ("MIN", "MAX") else "number"
    return combined(AGGREGATES[function], kind, term, is_aggregate=True)


def literal(token: str) -> Term | None:
    if len(token) > 1 and token[0] in "\"'" and token[-1] == token[0]:
        return Term(text_literal(token[1:-1].replace(token[0] * 2, token[0])), "string")
    if found := re.fullmatch(r"#(\d{4}-\d\d-\d\d)(?: 00:00:00|( [\d:.]+))?#", token):
        return Term(text_literal(found[1] + (found[2] or "")), "date")
    if re.fullmatch(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", token):
        return Term(token, "number")
    kind = {"true": "boolean", "false": "boolean", "null": ""}.get(token.lower())
    return None if kind is None else Term(token.lower(), kind)


class Formula:
    def __init__(self, text: str, field: Callable[[str], Term], database: Database) -> None:
        if len(text) > MAX_CHARACTERS:
            raise Skipped(f"a calculation is longer than the limit of {MAX_CHARACTERS:,} characters")
        self._tokens = [token for token in _TOKEN.findall(text) if token][::-1]
        self._field, self._database = field, database

    def term(self) -> Term:
        term = self._binary()
        if self._tokens:
            raise self._unknown(self._tokens[-1])
        return term

    def _unknown(self, token: str) -> Skipped:
        if token == "{":
            return Skipped("it uses a level-of-detail expression")
        if _TABLE_CALCULATION.fullmatch(token.upper()):
            return Skipped(f"it uses the table calculation {token.upper()}")
        return Skipped(f"a calculation uses {token[:40]!r} in a way that is not translated")

    def _take(self, *words: str) -> str:
        return self._tokens.pop().upper() if self._tokens and self._tokens[-1].upper() in words else ""

    def _expect(self, word: str) -> None:
        if not self._take(word):
            raise self._unknown(self._tokens[-1] if self._tokens else "its end")

    def _binary(self, level: int = 0) -> Term:
        if level == len(_LEVELS):
            return self._single()
        if level == _COMPARISONS and self._take("NOT"):
            return combined("(not {})", "boolean", self._binary(level))
        left = self._binary(level + 1)
        while operator := self._take(*_LEVELS[level]):
            if operator == "IN":
                self._expect("(")
                items = self._arguments()
                left = combined(f"({{}} in ({', '.join(['{}'] * len(items))}))", "boolean", left, *items)
            else:
                left = self._operation(operator, level, left, self._binary(level + 1))
        return left

    def _operation(self, operator: str, level: int, left: Term, right: Term) -> Term:
        if level <= _COMPARISONS:
            return combined(f"({{}} {operator.lower().replace('==', '=')} {{}})", "boolean", left, right)
        if operator == "+" and left.type == right.type == "string":
            return combined("({} || {})", "string", left, right)
        if {left.type, right.type} - {"number", ""}:
            raise Skipped("a calculation does arithmetic on dates or text")
        # Tableau divides whole numbers exactly, and gives null for a division by zero.
        template = "(cast({} as double precision) / nullif({}, 0))" if operator == "/" else f"({{}} {operator} {{}})"
        return combined(template, "number", left, right)

    def _single(self) -> Term:
        if self._take("-"):
            return combined("(- {})", "number", self._single())
        if self._take("("):
            inner = self._binary()
            self._expect(")")
            return inner
        if self._take("IF"):
            return self._branches("case", [], "ELSEIF")
        if self._take("CASE"):
            subject = self._binary()
            self._expect("WHEN")
            return self._branches("case {}", [subject], "WHEN")
        token = self._tokens.pop() if self._tokens else "its end"
        if token[0] == "[" and len(token) > 1:
            return self._field(token)
        if found := literal(token):
            return found
        if not token.isidentifier() or _TABLE_CALCULATION.fullmatch(token.upper()) or not self._take("("):
            raise self._unknown(token)
        return self._call(token.upper(), self._arguments())

    def _branches(self, template: str, terms: list[Term], further: str) -> Term:
        results: list[Term] = []
        while not results or self._take(further):
            terms.append(self._binary())
            self._expect("THEN")
            results.append(self._binary())
            template, terms = template + " when {} then {}", [*terms, results[-1]]
        if self._take("ELSE"):
            results.append(self._binary())
            template, terms = template + " else {}", [*terms, results[-1]]
        self._expect("END")
        return combined(template + " end", next((each.type for each in results if each.type), ""), *terms)

    def _arguments(self) -> list[Term]:
        terms: list[Term] = []
        while not self._take(")"):
            if terms:
                self._expect(",")
            terms.append(self._binary())
        return terms

    def _call(self, name: str, terms: list[Term]) -> Term:
        if name in AGGREGATES and len(terms) == 1:
            return aggregated(name, terms[0])
        if name in _FUNCTIONS and len(terms) == _FUNCTIONS[name][1]:
            return combined(_FUNCTIONS[name][0], _FUNCTIONS[name][2] or terms[name == "IIF"].type, *terms)
        if name in ("YEAR", "QUARTER", "MONTH", "DAY") and len(terms) == 1:
            return combined(self._database.part(name.lower(), "{0}"), "number", *terms)
        if name == "DATETRUNC" and len(terms) == 2:
            return combined(self._database.truncated(terms[0].sql.strip("'").lower(), "{0}"), "date", terms[1])
        raise self._unknown(name)
