"""What a piece of SQL sets out to do, told from its words.

This guards nothing: each engine's session does that. It gives a refusal its reason, and tells a forbidden attempt
from a harmless one alike on every engine, even on one that cannot parse the statement.
"""

import re
from itertools import groupby, pairwise

from benchouse_pipeline.gateway.limits import QueryError

ONLY_SELECT = "Only a SELECT is allowed: the warehouse is read-only."

_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))
    | (?P<text>[eE]'(?:[^'\\]|\\.|'')*+'?|'[^']*+'?|\$(?P<tag>[^\W\d]\w*+|)\$.*?(?:\$(?P=tag)\$|\Z))
    | "(?P<name>[^"]*+)"? | `(?P<backticked>[^`]*+)`? | \w+ | \S""",
    re.DOTALL | re.VERBOSE,
)
TEXT = "'"

_WRITES = {"insert", "update", "delete", "merge", "replace", "truncate", "drop", "alter", "create"}
_ADMINISTERS = {
    *("grant", "revoke", "reassign", "security", "comment", "copy", "export", "import", "attach", "detach"),
    *("install", "force", "load", "vacuum", "analyze", "reindex", "cluster", "refresh", "checkpoint", "lock"),
    *("do", "call", "notify", "kill", "shutdown", "backup", "restore", "rename"),
}
_OTHER_STATEMENTS = {
    *("explain", "show", "describe", "desc", "summarize", "pragma", "set", "reset", "use", "discard", "listen"),
    *("begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release", "unlisten"),
    *("prepare", "execute", "deallocate", "declare", "fetch", "move", "close"),
}
# What analysts set out of habit. It would last no longer than their own session.
_SESSION_SETTINGS = {"timezone", "time", "search_path", "schema", "variable", "datestyle", "statement_timeout"}
_PRAGMAS_THAT_ACT = re.compile(r"(en|dis)able_\w+|\w*checkpoint|optimize|incremental_vacuum|\w+_database|verify_\w+")
_HARMLESS_PRAGMAS = re.compile(r"\w+_(x?info|list|check)|show\w*|foreign_keys|case_sensitive_like")
_LOOKS = re.compile(r"(pragma|duckdb)_\w+")
_REACHES_OUT = re.compile(
    r"read_(csv|json|ndjson|parquet|text|blob|duckdb|xlsx)\w*|(read|write)file|load_extension|dblink\w*|set_config"
    r"|lo_(import|export|creat|create|unlink|put|get|from_bytea)|pg_(read|ls|file|advisory|try_advisory)_\w+"
    r"|pg_(terminate|cancel)_backend|pg_reload_conf|(next|set)val"
)
_TEMPORARY = {"temp", "temporary", "pg_temp"}
_BEFORE_A_NAME = {
    *("table", "view", "macro", "function", "into", "from", "only"),
    *("if", "not", "exists", "or", "replace", "local", "."),
}


def tokens(sql: str) -> list[str]:
    """In lower case, without comments. A string is TEXT, and a quoted name starts with its quote."""
    return [
        TEXT if match["text"] else f'"{name.lower()}' if (name := match["name"] or match["backticked"]) else word
        for match in _TOKEN.finditer(sql)
        if not match["comment"] and (word := match[0].lower())
    ]


def _statements(sql: str) -> list[list[str]]:
    return [list(words) for is_end, words in groupby(tokens(sql), ";".__eq__) if not is_end]


def not_allowed(what: str, *, forbidden: bool) -> QueryError:
    return QueryError(f"{what} is not allowed: query the warehouse's tables.", refused=True, forbidden=forbidden)


def require_one(count: int) -> None:
    if count != 1:
        raise QueryError(f"Send exactly one SELECT at a time; this has {count} statements.", refused=count > 1)


def require_one_select(sql: str) -> None:
    """Leaves a misspelt statement for the engine to explain."""
    statements = _statements(sql)
    if any(words[0] in _WRITES | _ADMINISTERS | _OTHER_STATEMENTS for words in statements):
        raise QueryError(ONLY_SELECT, refused=True)
    require_one(len(statements))
    if "\0" in sql:
        raise QueryError("The SQL holds a NUL character.")


def is_forbidden(sql: str) -> bool:
    """Whether it tries to change or administer something, or to reach a file. Scratch work in temp tables does not."""
    statements = _statements(sql)
    made = (_target(words) for words in statements if words[0] == "create")
    scratch = {names[1] for names in made if names[1:] and names[0] in _TEMPORARY}
    return any(_is_forbidden(words, scratch) for words in statements)


def _is_forbidden(words: list[str], scratch: set[str]) -> bool:
    first, rest = words[0], words[1:]
    if any(after == "(" and _REACHES_OUT.fullmatch(word.lstrip('"')) for word, after in pairwise(words)):
        return True
    if first == "explain":
        # Only ANALYZE runs the statement. Where that starts depends on the options.
        start = next((n for n, word in enumerate(rest) if word in _WRITES | {"with", "select"}), None)
        return start is not None and "analyze" in rest[:start] and _is_forbidden(rest[start:], scratch)
    if first == "pragma":
        return _pragma_acts(rest)
    if first in ("set", "reset"):
        return not _SESSION_SETTINGS & set(rest[:2]) or "global" in rest[:1]
    if first == "call":
        return not (rest and _LOOKS.fullmatch(rest[0]))
    if first == "prepare":
        return "as" in rest[:-1] and _is_forbidden(["select", "(", *rest[rest.index("as") + 1 :]], scratch)
    if first in _WRITES:
        return not (_TEMPORARY | scratch) & set(_target(words)[:1]) or _writes_within(rest)
    return first in _ADMINISTERS or (first in ("select", "with", "from", "(") and _writes_within(words))


def _pragma_acts(words: list[str]) -> bool:
    name, *rest = words[2:] if "." in words[1:2] and words[2:] else words or [""]
    return bool(_PRAGMAS_THAT_ACT.fullmatch(name) or (rest and not _HARMLESS_PRAGMAS.fullmatch(name)))


def _target(words: list[str]) -> list[str]:
    """A writing statement from the name of what it writes to, or from the word that calls that temporary."""
    return [word.lstrip('"') for word in words[1:12] if word not in _BEFORE_A_NAME]


def _writes_within(words: list[str]) -> bool:
    """A write in or after a CTE, SELECT INTO, or a lock on rows. UNPIVOT has INTO NAME, and PIVOT has FOR x IN."""
    return any(
        (word == "into" and words[n + 1] not in _TEMPORARY and words[n + 1] != "name")
        or (word == "for" and words[n + 1] in ("update", "share", "no", "key") and "in" not in words[n + 2 : n + 3])
        or (words[n - 1] in "()" and word == "delete" and words[n + 1] == "from")
        or (words[n - 1] in "()" and word == "update" and "set" in words[n : n + 7])
        for n, word in enumerate(words[1:-1], 1)
    )
