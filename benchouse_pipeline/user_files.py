"""Reading the small YAML files that users write."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from yaml.reader import ReaderError

from benchouse_pipeline.errors import BadInput, unknown

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20

T = TypeVar("T")


def check_name(name: str) -> str:
    """Names become folders and Dagster partition keys, which rules out most punctuation."""
    plain = name.isascii() and name[:1].isalnum() and all(c.isalnum() or c in "._-" for c in name)
    if not plain or len(name) > 64:
        raise ValueError("use up to 64 letters, digits, '.', '_' or '-', starting with a letter or digit")
    return name


Name = Annotated[str, AfterValidator(check_name)]


class UserModel(BaseModel):
    """Part of a user's file. A misspelt field is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


def _field_name(typed: object) -> str:
    return str(typed).strip().lower().replace("-", "_").replace(" ", "_")


class _Loader(yaml.SafeLoader):
    """Refuses what YAML allows but nobody means: repeated keys, aliases and endless nesting."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if isinstance(event, yaml.AliasEvent) or self.depth >= MAX_DEPTH:
            problem = f"aliases, and nesting past {MAX_DEPTH} levels, are not supported"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := _field_name(key.value)) in seen:
                raise yaml.MarkedYAMLError(problem=f"{name} is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


# Values stay text for pydantic to read: YAML 1.1 takes 010 for 8, 2026.10 for 2026.1 and the name "no" for false.
for _tag in ("int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_scalar)  # type: ignore[type-var]


def read_small(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_BYTES // 1024} KB")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    return parse_yaml(read_small(path), path)


def parse_yaml(text: str | bytes, path: Path) -> dict[str, Any]:
    """The mapping in a file's text, with values still as text. Fields left empty are left out."""
    return parse_document(text, path).fields()


@dataclass(frozen=True)
class Document:
    """A YAML file's content, and where each part of it stands."""

    path: Path
    content: object
    root: yaml.Node | None
    lines: list[str]

    def fields(self) -> dict[str, Any]:
        if not isinstance(self.content, dict):
            raise BadInput(f"{self.path}: expected fields written as 'name: value'")
        return {_field_name(name): value for name, value in self.content.items() if value is not None}

    def node(self, *place: str | int) -> yaml.Node | None:
        """The value at a place such as ("rubric", 2), or else the nearest that holds it."""
        node = self.root
        for step in place:
            if isinstance(node, yaml.MappingNode):
                node = next((value for key, value in node.value if _field_name(key.value) == step), node)
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
        return node

    def line(self, *place: str | int) -> int:
        node = self.node(*place)
        return node.start_mark.line + 1 if node else 1

    def rest_of_line(self, node: yaml.Node) -> str:
        """What follows a value on its last line, such as a comment."""
        return "".join(self.lines[node.end_mark.line : node.end_mark.line + 1])[node.end_mark.column :]


def parse_document(text: str | bytes, path: Path) -> Document:
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        content = root and loader.construct_document(root)
        decoded = text if isinstance(text, str) else text.decode(loader.encoding or "utf-8")
        return Document(path, content, root, decoded.removeprefix("\ufeff").splitlines())
    except yaml.MarkedYAMLError as error:
        raise BadInput(f"{path}: {_malformed(text, error)}") from None
    except ReaderError as error:
        raise BadInput(f"{path}: {_unreadable(text, error)}") from None


def _malformed(text: str | bytes, error: yaml.MarkedYAMLError) -> str:
    """The parser's words, and the likely cause where that cannot be seen."""
    number = error.problem_mark.line + 1 if error.problem_mark else 1
    if "single document" in (error.context or ""):
        return f"line {number}: holds a second document; give each its own file"
    lines = (text if isinstance(text, str) else text.decode(errors="replace")).splitlines()[:number]
    odd = [n for n, line in enumerate(lines, 1) if line.lstrip(" ").startswith("\xa0") or ":\xa0" in line]
    hint = f"; line {odd[-1]} has a no-break space where a plain one belongs" if odd else ""
    hint += "; indent with spaces, not tabs" * (repr("\t") in (error.problem or ""))
    return f"line {number}: {error.problem}{hint}"


def _unreadable(text: str | bytes, error: ReaderError) -> str:
    """The error's position counts bytes if they could not be decoded, and characters if they could."""
    if error.encoding != "unicode" and isinstance(text, bytes):
        return f"line {text[: error.position].count(10) + 1}: not UTF-8 text; save it as UTF-8"
    before = (text if isinstance(text, str) else text.decode(errors="replace"))[: error.position]
    return f"line {len(f'{before}.'.splitlines())}: holds a control character, so it is not UTF-8 text; remove it"


def validate(shape: type[T], content: object, where: object) -> T:
    """`content` as `shape`, or one line naming `where` it came from, each field and its cause."""
    try:
        return TypeAdapter(shape).validate_python(content)
    except ValidationError as error:
        raise BadInput(f"{where}: " + "; ".join(cause for _, cause in causes(shape, error))) from None


def causes(shape: type, error: ValidationError) -> list[tuple[tuple[str | int, ...], str]]:
    """The place of each fault, and its field and cause in words."""
    known = getattr(shape, "model_fields", {})
    return [(fault["loc"], _explain(fault, known)) for fault in error.errors()]


def _explain(error: ErrorDetails, known_fields: dict[str, Any]) -> str:
    field = ".".join(str(part) for part in error["loc"])
    if error["type"] == "extra_forbidden":
        top_level = len(error["loc"]) == 1 and known_fields
        return str(unknown("field", field, known_fields)) if top_level else f"unknown field {field!r}"
    cause = "is missing" if error["type"] == "missing" else error["msg"].removeprefix("Value error, ")
    return f"{field}: {cause}" if field else cause
