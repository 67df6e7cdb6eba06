"""LookML's files, with constants, refinements and extensions applied."""

import re
from typing import Any

from lkml.lexer import Lexer
from lkml.parser import Parser
from lkml.simple import DictVisitor

from benchouse_pipeline.layers.files import Folder, named
from benchouse_pipeline.layers.neutral import Layer, Unreadable

Entry = dict[str, Any]
MAX_EXTENDS = 20
MAX_NESTING = 12
_BY_NAME = ("dimensions", "dimension_groups", "measures", "filters", "parameters", "joins", "queries")
# What a query that does not filter on the field gets.
_CONDITION = re.compile(r"\{%\s*condition\b[^%]*%\}[^%]*\{%\s*endcondition\s*%\}")


def _load(text: str) -> Entry:
    depth = 0
    for brace in re.findall(r"[{}]", text):
        depth = max(0, depth + (1 if brace == "{" else -1))
        if depth > MAX_NESTING:
            raise Unreadable(f"its braces are nested deeper than the limit of {MAX_NESTING}")
    try:
        tokens = Lexer(text + "\n").scan()
        parser = Parser(tokens)
        tree = parser.parse()
        # It stops at a stray brace without a word, and would lose all that follows.
        if parser.index < len(tokens) - 1:
            raise Unreadable(f"it is not LookML from line {tokens[parser.index].line_number} on")
        return dict(DictVisitor().visit(tree))  # type: ignore[no-untyped-call]
    except (SyntaxError, KeyError) as error:
        raise Unreadable(f"it is not LookML: {error.args[0]}") from None
    except IndexError:
        raise Unreadable("it is not LookML: a quote or a SQL block is never closed") from None


def _filled(value: Any, constants: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, constants) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, constants) for item in value]
    text = re.sub(r"@\{(\w+)\}", lambda found: constants.get(found[1], found[0]), str(value))
    return _CONDITION.sub("1 = 1", text)


def _merged(base: Entry, change: Entry) -> Entry:
    """A field that is named again keeps the parameters that are not given again."""
    if change.keys() & {"sql_table_name", "derived_table"}:
        base = {key: value for key, value in base.items() if key not in ("sql_table_name", "derived_table")}
    merged = base | change
    for group in base.keys() & change.keys() & set(_BY_NAME):
        fields = {each["name"]: each for each in base[group]}
        for each in change[group]:
            fields[each["name"]] = fields.get(each["name"], {}) | each
        merged[group] = list(fields.values())
    if "extends__all" in base and "extends__all" in change:
        merged["extends__all"] = base["extends__all"] + change["extends__all"]
    return merged


def _resolve(entries: list[Entry], kind: str, layer: Layer) -> list[Entry]:
    """Those that can be queried."""
    refined: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry["name"].startswith("+")):
        name = entry["name"].removeprefix("+")
        with layer.reading(f"{kind}:{entry['name']}"):
            if name != entry["name"] and name not in refined:
                raise Unreadable("what it refines is missing")
            # Two models may each have an explore of one name, and then it has the joins of both.
            if name == entry["name"] and name in refined and kind == "table":
                raise Unreadable("it is defined twice")
            refined[name] = _merged(refined.get(name, {}), entry | {"name": name})
    done: dict[str, Entry] = {}

    def extended(name: str, depth: int) -> Entry:
        if name not in refined or depth > MAX_EXTENDS:
            raise Unreadable(f"it extends {name}, which is missing or extends it in turn")
        if name not in done:
            base: Entry = {}
            for parent in (parent for group in refined[name].get("extends__all", []) for parent in group):
                base = _merged(base, extended(parent, depth + 1))
            base.pop("extension", None)
            done[name] = _merged(base, refined[name])
            done[name].pop("extends__all", None)
        return done[name]

    resolved = []
    for name in refined:
        with layer.reading(f"{kind}:{name}"):
            resolved.append(extended(name, 0))
    return [entry for entry in resolved if entry.get("extension") != "required"]


def read_project(folder: Folder) -> tuple[list[Entry], list[Entry]]:
    """The views and the explores of all its files, whichever model includes them."""
    layer, documents = folder.layer, {}
    for file, text in folder.texts(".lkml", ".lookml").items():
        # A dashboard is YAML, and defines no field.
        if not file.name.lower().endswith(".dashboard.lookml"):
            with layer.reading(file.id):
                documents[file] = _load(text)

    def entries(key: str) -> list[Entry]:
        return [each for file, document in documents.items() for each in named(document.get(key), file.id, layer)]

    constants = {each["name"]: str(each.get("value", "")) for each in entries("constants")}
    views, explores = (_filled(entries(key), constants) for key in ("views", "explores"))
    return _resolve(views, "table", layer), _resolve(explores, "explore", layer)
