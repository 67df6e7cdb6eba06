"""Cube's YAML data model. A view only regroups members, so it adds nothing."""

import json
import re
from typing import Any

from benchouse_pipeline.layers.files import YAML, Folder, items_under, named
from benchouse_pipeline.layers.models import read_models, render
from benchouse_pipeline.layers.neutral import Field, Join, Layer, Unreadable, aggregate, field_id, listed, text_literal

Entry = dict[str, Any]
MAX_EXTENDS = 20
_MEMBERS = ("dimensions", "measures", "segments", "joins")
_RELATIONSHIPS = {"belongs_to": "many_to_one", "has_many": "one_to_many", "has_one": "one_to_one"}
_ALONG_TIME = ("rolling_window", "time_shift", "group_by", "reduce_by", "add_group_by")
# What a query that does not filter on the member gets.
_FILTER_PARAMETER = re.compile(r"\$?\{\s*FILTER_(?:PARAMS|GROUP)(?:[^{}]|\{[^{}]*\})*+\}")
_REFERENCE = re.compile(r"(?<!\\)\$?\{\s*([A-Za-z_][\w.]*)(\(\))?\s*\}(\.?)")


def _snake(name: object) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)).lower()


def _entries(given: object, where: str, layer: Layer) -> list[Entry]:
    return [{_snake(key): value for key, value in each.items()} for each in named(given, where, layer)]


def _sql(text: object, cube: str) -> str:
    def reference(found: re.Match[str]) -> str:
        parts = [cube if part in ("CUBE", "TABLE") else part for part in found[1].split(".")]
        if found[2] and parts[-1] == "sql":
            return f"${{{parts[-2]}.SQL_TABLE_NAME}}"
        if found[3] or found[1] in ("CUBE", "TABLE"):
            return f"${{{parts[-1]}.TABLE}}{found[3]}"
        return "${" + ".".join(parts[-2:]) + "}"

    if isinstance(text, dict | list):
        raise Unreadable("its sql is not text; put it in quotes if it starts with a brace")
    return _REFERENCE.sub(reference, _FILTER_PARAMETER.sub("1 = 1", str(text))).replace("\\{", "{").replace("\\}", "}")


def _with_inherited(cube: Entry, cubes: dict[str, Entry], layer: Layer, depth: int = 0) -> Entry:
    own = cube | {kind: _entries(cube.get(kind), f"table:{cube['name']}, {kind}", layer) for kind in _MEMBERS}
    if "extends" not in cube:
        return own
    if cube["extends"] not in cubes or depth > MAX_EXTENDS:
        raise Unreadable(f"it extends {cube['extends']}, which is missing or extends it in turn")
    parent = _with_inherited(cubes[cube["extends"]], cubes, Layer(), depth + 1)
    if own.keys() & {"sql", "sql_table"}:
        parent = {key: value for key, value in parent.items() if key not in ("sql", "sql_table")}
    members = {kind: list({each["name"]: each for each in parent[kind] + own[kind]}.values()) for kind in _MEMBERS}
    return parent | own | members


def _dimension(member: Entry, cube: str) -> str:
    if "case" not in member:
        return _sql(member["sql"], cube)

    def label(branch: Entry) -> str:
        given = branch["label"]
        return _sql(given["sql"], cube) if isinstance(given, dict) else text_literal(given)

    case = member["case"]
    branches = " ".join(f"when {_sql(each['sql'], cube)}\n then {label(each)}" for each in case["when"])
    return f"case {branches} else {label(case['else']) if 'else' in case else 'null'} end"


def _measure(member: Entry, cube: str) -> tuple[str, str]:
    """Its SQL and its variant."""
    kind = _snake(member["type"])
    where = [_sql(each["sql"], cube) for each in listed(member.get("filters"))]
    along = {key: member[key] for key in _ALONG_TIME if key in member}
    variant = json.dumps(along, default=str) if along else ""
    if kind == "running_total":
        kind, variant = "sum", "running total"
    if kind in ("number", "number_agg", "string", "time", "boolean"):
        if where:
            raise Unreadable(f"a measure of type {kind} cannot have filters")
        return _sql(member["sql"], cube), variant
    return aggregate(
        kind, "*" if kind == "count" and "sql" not in member else _sql(member["sql"], cube), where
    ), variant


def _add_context(layer: Layer, name: str, entry: Entry) -> None:
    if isinstance(meta := entry.get("meta"), dict):
        layer.add_instruction(name, meta.get("ai_context"))


def _add_cube(layer: Layer, cube: Entry) -> None:
    name = cube["name"]
    layer.add_table(name, _sql(cube["sql_table"] if "sql_table" in cube else cube["sql"], name))
    _add_context(layer, name, cube)
    for group in ("dimensions", "segments", "measures"):
        for member in cube[group]:
            with layer.reading(field_id("metric" if group == "measures" else "dimension", name, member["name"])):
                is_key = bool(member.get("primary_key"))
                is_hidden = member.get("public", member.get("shown", not is_key)) is False
                if group == "measures":
                    sql, variant = _measure(member, name)
                    layer.add(Field(name, member["name"], "metric", sql, is_hidden, variant=variant))
                else:
                    layer.add(Field(name, member["name"], "dimension", _dimension(member, name), is_hidden, is_key))
                _add_context(layer, f"{name}.{member['name']}", member)
    for join in cube["joins"]:
        with layer.reading(f"join:{name}->{join['name']}"):
            relationship = _snake(join["relationship"])
            layer.add_join(
                Join(name, join["name"], _sql(join["sql"], name), _RELATIONSHIPS.get(relationship, relationship))
            )


def read(folder: Folder) -> None:
    layer, texts = folder.layer, {}
    read_models(folder)
    for file, text in render(folder.texts(*YAML)).items():
        with layer.reading(file.id):
            if isinstance(text, Unreadable):
                raise text
            texts[file] = text
    for file, text in folder.texts(".js").items():
        if re.search(r"\b(cube|view)\s*\(", text):
            layer.unreadable[file.id] = "a model in JavaScript is never run; write it as YAML"
    documents = folder.parse(texts)
    cubes = _entries(items_under(documents, "cubes", layer), "cubes", layer)
    by_name = {cube["name"]: cube for cube in cubes}
    for cube in cubes:
        with layer.reading(f"table:{cube['name']}"):
            _add_cube(layer, _with_inherited(cube, by_name, layer))
    for view in items_under(documents, "views", layer):
        _add_context(layer, view["name"], view)
        if view.keys() & {"measures", "dimensions"}:
            layer.unreadable[f"view:{view['name']}"] = "a view's own members are not read; define them on a cube"
