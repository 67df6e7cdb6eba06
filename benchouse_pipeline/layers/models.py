"""The SQL under a layer: its dbt models, and the views that its SQL files create. None of it is run here."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any, TypeVar

import sqlglot

from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.children import Child
from benchouse_pipeline.gateway.gateway import INHERITED_VARIABLES, START_SECONDS
from benchouse_pipeline.layers.files import File, Folder, items_under, named
from benchouse_pipeline.layers.neutral import Unreadable, quoted

# Where exports put their views, and where a dbt model is taken to be.
SCHEMA = "semantic"
RENDER_SECONDS = 10
MAX_STOPPED_TEMPLATES = 3
JINJA = re.compile(r"\{[{%#]")
_NOT_MODELS = {"macros", "tests", "analyses", "snapshots"}
_CREATE = re.compile(
    r"create\s+(?:or\s+replace\s+)?(?:(?:temp|temporary|materialized|secure)\s+)?(?:view|table)\s+"
    r"""(?:if\s+not\s+exists\s+)?((?:"[^"]+"|[\w.])+)\s*(\([^()]*\))?\s*as\b(.*)""",
    re.IGNORECASE | re.DOTALL,
)
K = TypeVar("K")


def _start_renderer(project: dict[str, Any]) -> Child:
    env = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    child = Child("benchouse_pipeline.layers.jinja_worker", env)
    try:
        child.receive(START_SECONDS)
        child.send(project)
    except (EOFError, TimeoutError):
        child.kill()
        raise CheckFailed("the process that renders Jinja did not start") from None
    return child


def render(templates: Mapping[K, str], project: dict[str, Any] | None = None) -> dict[K, str | Unreadable]:
    """Each template's text, from a sandbox in a process with limits of time and memory."""
    project = {"schema": SCHEMA, "vars": {}, "sources": {}, "macros": []} | (project or {})
    results: dict[K, str | Unreadable] = dict(templates)
    child, stopped = None, 0
    try:
        for key in [key for key, text in templates.items() if JINJA.search(text)]:
            if stopped == MAX_STOPPED_TEMPLATES:
                results[key] = Unreadable(f"its Jinja was not rendered, since {stopped} other files' never ended")
                continue
            child = child or _start_renderer(project)
            try:
                child.send(templates[key])
                reply = child.receive(RENDER_SECONDS)
            except (EOFError, TimeoutError):
                child.kill()
                child, stopped, reply = None, stopped + 1, {"error": "it passed the limit of time or memory"}
            results[key] = reply["text"] if "text" in reply else Unreadable(f"its Jinja fails: {reply['error']}")
    finally:
        if child:
            child.kill()
    return results


def _sources(folder: Folder) -> dict[str, tuple[str, str]]:
    """The schema and table of each `source.table`."""
    return {
        f"{source['name']}.{table['name']}": (
            str(source.get("schema", source["name"])),
            str(table.get("identifier", table["name"])).strip('"'),
        )
        for source in items_under(folder.documents, "sources", folder.layer)
        for table in named(source.get("tables"), f"source:{source['name']}", folder.layer)
    }


def _variables(folder: Folder) -> dict[str, object]:
    variables: dict[str, object] = {}
    for file, document in folder.documents:
        if file.path.name == "dbt_project.yml":
            with folder.layer.reading(file.id):
                given = document.get("vars") or {}
                variables |= {**given, **(given.get(document.get("name")) or {})}
    return {str(name): _plain(value) for name, value in variables.items()}


def _plain(value: object) -> object:
    """As JSON can hold it: YAML also has dates."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int | float) else str(value)


def relation(call: object, folder: Folder) -> str:
    """The table that a YAML field such as `ref('orders')` or `source('shopify', 'order')` names."""
    found = re.fullmatch(r"[{\s]*(ref|source)\s*\((.*)\)[}\s]*", str(call))
    names = re.findall(r"""(?<![=\w])\s*['"]([^'"]+)['"]""", found[2]) if found else []
    if not found or len(names) not in ((1, 2) if found[1] == "ref" else (2,)):
        raise Unreadable(f"its model must be ref('name') or source('source', 'table'), not {call!r}")
    parts = (SCHEMA, names[-1]) if found[1] == "ref" else _sources(folder).get(".".join(names), (names[0], names[-1]))
    return ".".join(map(quoted, parts))


def _statements(text: str) -> Iterator[str]:
    start = None
    for token in sqlglot.tokenize(text, "duckdb"):
        if token.token_type != sqlglot.TokenType.SEMICOLON:
            start = token.start if start is None else start
        elif start is not None:
            yield text[start : token.start]
            start = None
    if start is not None:
        yield text[start:]


def _add_views(folder: Folder, file: File, text: str) -> None:
    """A file that creates nothing is a dbt model."""
    views, statements = folder.layer.views, list(_statements(text))
    for found in filter(None, map(_CREATE.match, statements)):
        schema, name = f".{found[1]}".replace('"', "").lower().split(".")[-2:]
        views[schema, name] = f"select * from ({found[3]}\n) as named{found[2]}" if found[2] else found[3]
    if any(re.match(r"create\s+(or\s+replace\s+)?semantic\s+view", each, re.IGNORECASE) for each in statements):
        raise Unreadable("CREATE SEMANTIC VIEW is not read; give the view as YAML")
    if len(statements) == 1 and not _CREATE.match(statements[0]):
        views.setdefault((SCHEMA, file.path.stem.lower()), statements[0])


def read_models(folder: Folder, *, is_dbt: bool = False) -> None:
    """Adds the folder's views to its layer. A broken model is listed through the definitions that read it."""
    texts = folder.texts(".sql")
    places = {file: set(PurePosixPath(file.name).parts[:-1]) for file in texts}
    project: dict[str, Any] = {"macros": [text for file, text in texts.items() if "macros" in places[file]]}
    if is_dbt or any(JINJA.search(text) for text in texts.values()):
        project |= {"sources": _sources(folder), "vars": _variables(folder)}
    models = {file: text for file, text in texts.items() if "models" in places[file] or not places[file] & _NOT_MODELS}
    for file, text in render(models, project).items():
        if isinstance(text, Unreadable):
            folder.layer.views[SCHEMA, file.path.stem.lower()] = text
            continue
        with folder.layer.reading(file.id):
            _add_views(folder, file, text)
