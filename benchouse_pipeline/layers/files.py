"""Finding and reading the files of a user's layer, within limits."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.layers.neutral import Layer, Unreadable

MAX_FILES = 5_000
MAX_FILE_BYTES = 4 * 2**20
MAX_TOTAL_BYTES = 32 * 2**20
MAX_YAML_DEPTH = 40
# With aliases written out.
MAX_YAML_VALUES = 500_000
YAML = (".yml", ".yaml")
_SUFFIXES = (*YAML, ".sql", ".lkml", ".lookml", ".js")
SEMANTIC_MANIFEST = "semantic_manifest.json"
# Other people's code, and what tools write.
_SKIPPED_FOLDERS = {"node_modules", "dbt_packages", "target", "logs", "venv", "__MACOSX"}
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class File:
    path: Path
    # Within the layer's folder.
    name: str

    @property
    def id(self) -> str:
        return f"file:{self.name}"

    def text(self) -> str:
        if self.path.is_symlink() or not self.path.is_file():
            raise Unreadable("it is a link or a device, and only plain files are read")
        try:
            if self.path.stat().st_size > MAX_FILE_BYTES:
                raise Unreadable(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
            return self.path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise Unreadable("it is not UTF-8 text; save it as UTF-8") from None
        except OSError as error:
            raise Unreadable(str(error.strerror)) from None


def _check_yaml_size(text: str) -> None:
    """Before anything is built, since a few nested aliases can stand for billions of values."""
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.AliasEvent) and any(event.anchor == anchor for anchor, _ in open_nodes):
            raise Unreadable(f"the alias *{event.anchor} contains itself")
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_nodes) > MAX_YAML_DEPTH or total > MAX_YAML_VALUES:
            raise Unreadable(f"it passes the limit of {MAX_YAML_DEPTH} levels or {MAX_YAML_VALUES:,} values")


def yaml_documents(text: str) -> list[dict[str, Any]]:
    """Unlike Benchouse's own files these are other products', so aliases and YAML's types are read as they would."""
    try:
        _check_yaml_size(text)
        return [document for document in yaml.load_all(text, _LOADER) if isinstance(document, dict)]
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise Unreadable(f"it is not YAML: {line}{error.problem}") from None
    except yaml.YAMLError:
        raise Unreadable("it is not YAML: it holds control characters") from None


def _walk(root: Path) -> Iterator[Path]:
    for count, (folder, children, names) in enumerate(os.walk(root)):
        if count > MAX_FILES:
            raise BadInput(f"{root}: more than the limit of {MAX_FILES:,} folders; name the layer's own folder")
        if "target" in children and (compiled := Path(folder, "target", SEMANTIC_MANIFEST)).exists():
            yield compiled
        children[:] = sorted(name for name in children if name not in _SKIPPED_FOLDERS and name[0] != ".")
        for name in sorted(names):
            if name[0] != "." and (name.lower().endswith(_SUFFIXES) or name == SEMANTIC_MANIFEST):
                yield Path(folder, name)


class Folder:
    """A layer's folder, or its only file. What cannot be read is listed in `layer`."""

    def __init__(self, path: Path, layer: Layer) -> None:
        self.layer = layer
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder")
        self.files: list[File] = [] if path.is_dir() else [File(path.resolve(), path.name)]
        size = 0
        for found in _walk(path):
            self.files.append(File(found, found.relative_to(path).as_posix()))
            size += min(found.lstat().st_size, MAX_FILE_BYTES)
            if len(self.files) > MAX_FILES or size > MAX_TOTAL_BYTES:
                raise BadInput(f"{path}: more than the limit of {MAX_FILES:,} files or {MAX_TOTAL_BYTES // 2**20} MB")

    def texts(self, *suffixes: str) -> dict[File, str]:
        texts = {}
        for file in self.files:
            if file.name.lower().endswith(suffixes):
                with self.layer.reading(file.id):
                    texts[file] = file.text()
        return texts

    def parse(self, texts: dict[File, str]) -> list[tuple[File, dict[str, Any]]]:
        documents = []
        for file, text in texts.items():
            with self.layer.reading(file.id):
                documents += [(file, document) for document in yaml_documents(text)]
        return documents

    @cached_property
    def documents(self) -> list[tuple[File, dict[str, Any]]]:
        return self.parse(self.texts(*YAML))


def items_under(documents: list[tuple[File, dict[str, Any]]], key: str, layer: Layer) -> list[dict[str, Any]]:
    """The named entries of every top-level list called `key`."""
    return [item for file, document in documents for item in named(document.get(key), f"{file.id}, {key}", layer)]


def named(entries: object, where: str, layer: Layer) -> list[dict[str, Any]]:
    """The entries of a list that are mappings with a name, without their empty fields. Any others are listed."""
    found = []
    for entry in entries if isinstance(entries, list) else [entries] if entries else []:
        with layer.reading(where):
            if not isinstance(entry, dict) or entry.get("name") is None:
                raise Unreadable("expected a list of entries, each with a name")
            found.append(
                {key: value for key, value in entry.items() if value is not None} | {"name": str(entry["name"])}
            )
    return found
