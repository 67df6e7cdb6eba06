"""Which SQL may run on PostgreSQL, judged by the server's own reading of it.

A read-only transaction is not enough: in one, a superuser can still read files, end sessions and write through
dblink. So the server parses the query, without running it, and sends its tree, in which every function, operator,
table and column is already resolved to a number. No second parser can then disagree with the first.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from benchouse_pipeline.gateway.intent import ONLY_SELECT, not_allowed
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.gateway.tables import Table

# Objects below this number came with the server.
FIRST_USER_OID = 16384
# In a tree, a column's number is raised by this, and number 0 is the whole row.
COLUMN_OFFSET = 7

# A built-in function is allowed if it is not volatile, unless it looks at the server or at tables named in a string.
LOOKS_BEYOND = re.compile(r"pg_\w+|txid_\w+|inet_(client|server)_\w+|current_setting|\w+_to_xml\w*")
ALLOWED_FUNCTIONS = re.compile(
    r"random(_normal)?|setseed|clock_timestamp|timeofday|gen_random_uuid|uuidv\d|array_(sample|shuffle)"
    r"|pg_(typeof|sleep|size_pretty|column_size|(total_)?relation_size|table_size|table_is_visible|input_is_valid)"
    r"|pg_(get_(constraintdef|indexdef|viewdef|expr)|timezone_names)"
)
HARMLESS_FUNCTIONS = re.compile(r"current_query|pg_\w+_size|pg_is_in_recovery")
FORBIDDEN_FUNCTIONS = re.compile(r"\w+_to_xml\w*|pg_stat_get_(activity|backend\w+)")
# The system's tables that tell of the warehouse's structure, and of nothing else.
ALLOWED_RELATIONS = re.compile(
    r"pg_catalog\.pg_(class|attribute|attrdef|namespace|type|enum|constraint|index|indexes|description|inherits"
    r"|tables|views|matviews|timezone_names|timezone_abbrevs)"
    r"|information_schema\.(schemata|tables|columns|views|\w+_constraints|\w+_(column|table)_usage)"
)
# Passwords, files, stored data and other sessions. Any other is refused too, but asking is only a look around.
FORBIDDEN_RELATIONS = re.compile(
    r"pg_toast\..*|.*\.\w*(authid|shadow|user_mapping|subscription|largeobject|_file_|stat_activity)\w*"
)

_WRITES = re.compile(r":commandType\s+[02-9]|:has(ModifyingCTE|ForUpdate)\s+true|\{ROWMARKCLAUSE")
_FUNCTION = re.compile(r":(?:funcid|opfuncid|aggfnoid|winfnoid)\s+(\d+)")
_RELATION = re.compile(r":relid\s+(\d+)")
_NODE_PART = re.compile(r"[{}]|:relid\s+(\d+)|:selectedCols\s+\(b([\d\s]*)\)")
# The server wraps long lines even between a brace and its escape, so a brace in a name could pass for a node's.
_BRACE_IN_NAME = re.compile(r"\\\s*[{}]")

_FUNCTIONS = """
select p.oid, proname, provolatile, lanname in ('c', 'internal') and exists (
    select from pg_depend where classid = 'pg_proc'::regclass and objid = p.oid and deptype = 'e'
) from pg_proc p join pg_language l on l.oid = prolang where p.oid = any(%s::oid[]) order by proname
"""
_RELATIONS = """
select c.oid, nspname, relname, relkind,
    (select ev_action::text from pg_rewrite where ev_class = c.oid and ev_type = '1' and c.oid >= 16384),
    array(select attname::text from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum)
from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = any(%s::oid[]) order by relname
"""


class Policy:
    def __init__(self, connection: Any, restricted: dict[str, Table]) -> None:
        """`restricted` has the tables with restricted columns, by `schema.table`."""
        self._connection, self._restricted = connection, restricted

    def admit(self, tree: str) -> list[Table]:
        """Raises a QueryError, or gives the tables whose restricted columns the query would read."""
        if _WRITES.search(tree):
            raise QueryError(ONLY_SELECT, refused=True)
        return list(self._check(tree, None, set()))

    def _check(self, tree: str, view: str | None, seen: set[int]) -> Iterator[Table]:
        self._check_functions(tree, view)
        oids = [int(oid) for oid in set(_RELATION.findall(tree))]
        for oid, schema, name, kind, definition, columns in self._connection.execute(_RELATIONS, [oids]).fetchall():
            full_name = f"{schema}.{name}"
            is_system = schema.startswith("pg_") or schema == "information_schema"
            if kind == "f" or (is_system and not ALLOWED_RELATIONS.fullmatch(full_name)):
                forbidden = kind == "f" or bool(FORBIDDEN_RELATIONS.fullmatch(full_name))
                raise not_allowed(_within(name, view), forbidden=forbidden and not view)
            if (table := self._restricted.get(full_name)) and _reads(tree, oid, columns, table.restricted):
                if view:
                    raise not_allowed(f"The view {view}, which reads restricted columns,", forbidden=False)
                yield table
            # A materialized view runs nothing now, but may hold restricted values.
            if definition and oid not in seen and (kind == "v" or self._restricted):
                seen.add(oid)
                yield from self._check(definition, view or name, seen)

    def _check_functions(self, tree: str, view: str | None) -> None:
        oids = [int(oid) for oid in set(_FUNCTION.findall(tree))]
        refused = {}
        for oid, name, volatility, is_compiled_extension in self._connection.execute(_FUNCTIONS, [oids]).fetchall():
            if oid < FIRST_USER_OID:
                allowed = ALLOWED_FUNCTIONS.fullmatch(name) or (volatility != "v" and not LOOKS_BEYOND.fullmatch(name))
            else:
                # Anyone can call a function immutable, whatever it does. A view's owner chose to trust this one.
                trusted = view and volatility != "v" and not self._restricted
                allowed = trusted or (is_compiled_extension and volatility == "i")
            if not allowed:
                acts = volatility == "v" and not HARMLESS_FUNCTIONS.fullmatch(name)
                refused[name] = acts or bool(FORBIDDEN_FUNCTIONS.fullmatch(name))
        if refused:
            worst = max(refused, key=refused.__getitem__)
            raise not_allowed(_within(f"{worst}()", view), forbidden=refused[worst] and not view)


def _within(what: str, view: str | None) -> str:
    return f"The view {view}, which uses {what}," if view else what


def _reads(tree: str, oid: int, columns: list[str], restricted: list[str]) -> bool:
    """By the list of columns that the server itself checks privileges against."""
    if _BRACE_IN_NAME.search(tree):
        raise QueryError("A name with a brace or a backslash is not allowed in a query of this table.", refused=True)
    read: defaultdict[int, set[int]] = defaultdict(set)
    open_nodes: list[list[int]] = []
    for part in _NODE_PART.finditer(tree):
        if part[0] == "{":
            open_nodes.append([])
        elif part[0] == "}":
            open_nodes.pop()
        elif part[1]:
            open_nodes[-1].append(int(part[1]))
        else:
            for relation in open_nodes[-1]:
                read[relation].update(int(number) - COLUMN_OFFSET for number in part[2].split())
    # A tree in a form that is not known here is taken to read everything.
    return oid not in read or bool(read[oid] & {0, *(n for n, name in enumerate(columns, 1) if name in restricted)})
