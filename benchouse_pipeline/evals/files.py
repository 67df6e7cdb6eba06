"""Reading a folder of evals, with every fault of every file."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.model import Eval, Settings
from benchouse_pipeline.user_files import Document, causes, parse_document, read_small

MAX_EVALS = 10_000
MAX_ENTRIES = 100_000
MAX_FOLDER_DEPTH = 10
MAX_TOTAL_BYTES = 32 * 1024 * 1024
SETTINGS_FILES = ("suite.yml", "suite.yaml")
# nao writes its results there.
SKIPPED_FOLDERS = ("outputs", "__MACOSX")
NAO_NAMES = {"id": "name", "query": "prompt"}
_REST_OF_A_SENTENCE = re.compile(r" #(\w| of |.*[.?] ?$)")

Model = TypeVar("Model", bound=BaseModel)


class BadFiles(BadInput):
    """Each fault is one line, with file, line and cause."""

    def __init__(self, faults: Sequence[str]) -> None:
        super().__init__("; ".join(faults))
        self.faults = list(faults)


@dataclass(frozen=True)
class EvalFile:
    path: Path
    eval: Eval
    # By field, or by field and index such as ("rubric", 0).
    lines: Mapping[tuple[str | int, ...], int] = field(default_factory=dict)

    def where(self, *place: str | int) -> str:
        return f"{self.path}: line {self.lines.get(place, 1)}"


@dataclass(frozen=True)
class Folder:
    """What could be read, and what could not."""

    root: Path
    settings: Settings
    files: list[EvalFile]
    faults: list[str]


def read_folder(path: Path) -> Folder:
    """The evals in a folder and below it, or in one file. Raises BadInput only if it is missing or too large."""
    if not path.exists():
        raise BadInput(f"{path}: no such file or folder")
    root = path if path.is_dir() else path.parent
    files, faults, settings = [], [], Settings()
    try:
        settings = read_settings(root)
    except BadInput as error:
        faults += faults_of(error)
    for file in _yaml_files(path) if path.is_dir() else [path]:
        try:
            if found := read_eval(file):
                files.append(found)
        except BadInput as error:
            faults += faults_of(error)
    return Folder(root, settings, files, [*faults, *_duplicate_ids(files)])


def faults_of(error: BadInput) -> list[str]:
    return error.faults if isinstance(error, BadFiles) else [str(error)]


def read_settings(root: Path) -> Settings:
    for path in (root / name for name in SETTINGS_FILES):
        if path.exists():
            document = _document(path)
            return _checked(Settings, document.fields() if document.content else {}, document, {})
    return Settings()


def read_eval(path: Path) -> EvalFile | None:
    """None for the other YAML that is kept beside evals: an agent's file, a dashboard's charts or a baseline."""
    document = _document(path)
    fields = document.fields()
    if fields.keys() & {"kind", "charts", "format_version"} and not fields.keys() & {
        "query",
        "prompt",
        "rubric",
        "sql",
        "assertions",
    }:
        return None
    spelt = {ours: naos for ours, naos in NAO_NAMES.items() if naos in fields and ours not in fields}
    fields |= {ours: fields.pop(naos) for ours, naos in spelt.items()}
    if "query" in spelt:
        # nao passes over fields that it does not know. A misspelling of ours would drop a check, so it stays.
        fields = {name: value for name, value in fields.items() if get_close_matches(name, Eval.model_fields, 1, 0.8)}
    found = _checked(Eval, {"id": path.stem} | fields, document, spelt)
    lines: dict[tuple[str | int, ...], int] = {(name,): document.line(spelt.get(name, name)) for name in fields}
    return EvalFile(path, found, lines | {("rubric", n): document.line("rubric", n) for n in range(len(found.rubric))})


def _document(path: Path) -> Document:
    if not path.is_file():
        raise BadInput(f"{path}: not a file that can be read")
    return parse_document(read_small(path), path)


def _checked(shape: type[Model], fields: dict[str, Any], document: Document, spelt: dict[str, str]) -> Model:
    faults = list(_cut_sentences(document))
    try:
        found = shape.model_validate(fields)
    except ValidationError as error:
        for place, cause in causes(shape, error):
            typed = [spelt.get(str(step), step) for step in place]
            faults.append(f"{document.path}: line {document.line(*typed)}: {cause}")
    if faults:
        raise BadFiles(faults)
    return found


def _cut_sentences(document: Document) -> Iterator[str]:
    """YAML ends "the total of order #12" at the #, which would silently ask or check something else."""
    if not isinstance(document.root, yaml.MappingNode):
        return
    for key, value in document.root.value:
        if (name := str(key.value).lower()) not in ("query", "prompt", "rubric"):
            continue
        for node in value.value if isinstance(value, yaml.SequenceNode) else [value]:
            is_open = isinstance(node, yaml.ScalarNode) and not node.style and not node.value.endswith((".", "?", "!"))
            if is_open and _REST_OF_A_SENTENCE.match(document.rest_of_line(node)):
                where = f"{document.path}: line {node.end_mark.line + 1}"
                yield f"{where}: {name}: YAML takes all from the # for a comment; put the sentence in quotes"


def _yaml_files(root: Path) -> list[Path]:
    found, entries, size = [], 0, 0
    for folder, folders, names in os.walk(root, onerror=_unreadable, followlinks=True):
        if len(Path(folder).relative_to(root).parts) > MAX_FOLDER_DEPTH:
            raise BadInput(f"{folder}: folders are nested past the limit of {MAX_FOLDER_DEPTH} levels")
        folders[:] = [name for name in folders if not name.startswith(".") and name not in SKIPPED_FOLDERS]
        entries += len(folders) + len(names)
        for name in names:
            if name.lower().endswith((".yml", ".yaml")) and not name.startswith(".") and name not in SETTINGS_FILES:
                found.append(path := Path(folder, name))
                size += path.stat().st_size if path.exists() else 0
        if entries > MAX_ENTRIES or len(found) > MAX_EVALS or size > MAX_TOTAL_BYTES:
            limits = f"{MAX_EVALS:,} YAML files, {MAX_TOTAL_BYTES >> 20} MB of them, or {MAX_ENTRIES:,} files in all"
            raise BadInput(f"{root}: holds more than the limit of {limits}")
    return sorted(found)


def _unreadable(error: OSError) -> None:
    raise BadInput(f"{error.filename}: {error.strerror}")


def _duplicate_ids(files: Sequence[EvalFile]) -> Iterator[str]:
    first: dict[str, EvalFile] = {}
    for file in files:
        if (other := first.setdefault(file.eval.id, file)) is not file:
            yield f"{file.where('id')}: id: {file.eval.id!r} is also the id of {other.path}"
