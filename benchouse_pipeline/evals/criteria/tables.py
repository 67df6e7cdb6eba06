"""Criteria such as "The tool-calling trace contains SQL queries to the table revenue_certified"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from benchouse_pipeline.agents.remote_json import read_json
from benchouse_pipeline.evals.criteria.rulings import NO_TRACE, Ruling, either, together
from benchouse_pipeline.evals.criteria.wording import NEGATION, plain
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.grading.offline.cues import cue
from benchouse_pipeline.grading.sql_audit.sql_text import one_statement
from benchouse_pipeline.runs.records import Episode

TableName = tuple[str, ...]

_AROUND_THE_NAMES = """a against agent agent's an answer any are at avoid avoids be both call called calling calls
contain contains data did directly do does doesn't either executed executes from generated has have hit hits in include
includes is issued issues it its least made makes model models must named never no not on one queried queries query
querying ran read reading reads reference referenced references referencing run runs select selects should show shows
sql statement statements table tables that the there to tool tool-call tool-calling touch touches trace use used uses
using view views was were which access accesses accessed"""
_VOCABULARY = frozenset(_AROUND_THE_NAMES.split())
_OF_THE_TRACE = cue(r"\b(?:trace|sql|quer(?:y|ies|ied|ying)|tool|agent|reads?|selects?|use[sd])\b")
_OF_A_TABLE = cue(r"\b(?:tables?|views?|models?|queried|querying|from|quer(?:y|ies) (?:to|on|against))\b")
_QUERIES_IT = cue(r"(?:\b(?:agent|it|sql|trace|answer|not|never|should|must)|n't|^) ?quer(?:y|ies)\b")
_NAME = re.compile(r"[^\W\d][\w$-]*(?:\.[^\W\d][\w$-]*){0,2}")
_INSTEAD = cue(r",? (?:rather than|instead of|and not|but not) |, not ")
_SQL_ARGUMENTS = ("sql", "query", "sql_query", "statement")
_LOOKS_LIKE_SQL = cue(r"\s*(?:select|with)\s")
# A query that names no schema most likely means one of these.
_DEFAULT_SCHEMAS = ("main", "public", "dbo")


@dataclass(frozen=True)
class Tables:
    names: tuple[TableName, ...]
    any_will_do: bool
    forbidden: bool
    # "Queries a rather than b" forbids b.
    instead_of: tuple[TableName, ...] = ()


@lru_cache(maxsize=65_536)
def read_tables(criterion: str) -> Tables | None:
    """None unless every word but the names is one that only says that they are queried."""
    text, *others = _INSTEAD.split(re.sub(r"[`\"]|(?<!\w)'|'(?!\w)", "", plain(criterion)))
    wanted = _read_list(text)
    if not (wanted and others):
        return wanted
    shunned = _read_list(f"queries {others[0]}")
    if not shunned or len(others) > 1 or wanted.forbidden or shunned.forbidden:
        return None
    return replace(wanted, instead_of=shunned.names)


def _read_list(text: str) -> Tables | None:
    words = text.replace(",", " , ").lower().split()
    strange = [index for index, word in enumerate(words) if word not in _VOCABULARY]
    if not (strange and _OF_THE_TRACE.search(text) and (_OF_A_TABLE.search(text) or _QUERIES_IT.search(text))):
        return None
    listed = " ".join(word for word in words[strange[0] : strange[-1] + 1] if word not in ("the", "table"))
    names = re.split(r" (?:, )?(?:and|or) | , ", listed)
    negations = len(NEGATION.findall(" ".join(word for word in words if word in _VOCABULARY)))
    is_mixed = {"and", "or"} <= set(words) or (negations and "both" in words)
    if not all(map(_NAME.fullmatch, names)) or is_mixed or negations > 1 or _is_of_the_answer(words):
        return None
    return Tables(tuple(tuple(name.split(".")) for name in names), "or" in words, bool(negations))


def _is_of_the_answer(words: list[str]) -> bool:
    """ "The answer includes the SQL query to orders" is about what it shows."""
    return "answer" in words and not {"contains", "includes", "shows", "references"}.isdisjoint(words)


def judge_tables(wanted: Tables, episode: Episode) -> Ruling:
    queries = list(_queries(episode))
    # An agent that lists its tool calls, SQL among them, has told its SQL.
    is_told = "sql" not in episode.unreported or (
        "trace" not in episode.unreported and any(c.reported for c in queries)
    )
    rulings = [_judge_table(name, queries, is_told=is_told, forbidden=wanted.forbidden) for name in wanted.names]
    ruling = either(rulings) if wanted.any_will_do and not wanted.forbidden else together(rulings)
    return together([ruling, *(_judge_table(n, queries, is_told=is_told, forbidden=True) for n in wanted.instead_of)])


def _judge_table(name: TableName, queries: list[ToolCall], *, is_told: bool, forbidden: bool) -> Ruling:
    shown = ".".join(name)
    found = {(_reads(call, name), call.error is None) for call in queries}
    if (True, True) in found:
        return Ruling(not forbidden, f"a query reads {shown}")
    if (None, True) in found:
        return Ruling(None, f"cannot tell whether a query reads {shown}")
    if not is_told:
        return NO_TRACE
    if (True, False) in found:
        return Ruling(None if forbidden else False, f"every query to {shown} failed")
    return Ruling(forbidden, f"no query reads {shown}")


def _reads(call: ToolCall, name: TableName) -> bool | None:
    if name[-1] not in call.argument.lower():
        return False
    tables = tables_in(call.argument, call.dialect or "duckdb")
    if tables is None:
        return None
    agreeing = [table for table in tables if all(a == b for a, b in zip(table[::-1], name[::-1], strict=False))]
    if any(len(table) >= min(len(name), 2) or name[-2] in _DEFAULT_SCHEMAS for table in agreeing):
        return True
    return None if agreeing else False


@lru_cache(maxsize=4096)
def tables_in(sql: str, dialect: str) -> frozenset[TableName] | None:
    """The tables that it selects from, which a CTE, alias, comment or string is not. None if it cannot be parsed."""
    try:
        statement = one_statement(sql, dialect)
        if isinstance(statement, exp.Command):
            return None
        # Names are compared without case, so a CTE must hide a table however either is written.
        for identifier in statement.find_all(exp.Identifier):
            identifier.set("this", identifier.this.lower())
        scopes = traverse_scope(statement) if isinstance(statement, exp.Query) else []
        sources = [source for scope in scopes for _, source in scope.selected_sources.values()]
    except Exception:
        return None
    return frozenset(tuple(part.name for part in each.parts) for each in sources if isinstance(each, exp.Table))


def _queries(episode: Episode) -> Iterator[ToolCall]:
    for call in episode.trace:
        if call.tool == "run_sql":
            yield call
        elif call.reported:
            given = read_json(call.argument)
            texts = [given.get(name) for name in _SQL_ARGUMENTS] if isinstance(given, dict) else [call.argument]
            for text in texts:
                if isinstance(text, str) and _LOOKS_LIKE_SQL.match(text):
                    yield call.model_copy(update={"argument": text})
