"""The files of a layer that an agent is entered with, and their hash."""

import hashlib
from codecs import BOM_UTF8
from pathlib import Path

from benchouse_pipeline.errors import BadInput

# In an agent's file, in place of a path: the season's own layer.
REFERENCE = "reference"
# It holds dbt's connection and its password, and defines nothing.
_PROFILES = "profiles.yml"
_LONE_YAML = "layer.yml"
_EXPORT_HEADING = b"# The reference layer"

# By name within the layer's folder.
LayerFiles = dict[str, bytes]


def layer_files(path: Path) -> LayerFiles:
    """All that a reader would read, without what a checkout or an editor may change: line ends and a BOM."""
    from benchouse_pipeline.layers.files import MAX_FILE_BYTES, SEMANTIC_MANIFEST, YAML, Folder
    from benchouse_pipeline.layers.neutral import Layer

    files = {}
    for file in Folder(path, Layer()).files:
        if file.path.name == _PROFILES:
            continue
        if file.path.is_symlink() or not file.path.is_file():
            raise BadInput(f"{file.path}: is a link or a device, which cannot be frozen; put a copy there")
        if file.path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{file.path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        # Alone it may have any name, but in a folder only this one is read.
        name = SEMANTIC_MANIFEST if path.is_file() and path.suffix.lower() == ".json" else file.name
        files[name] = file.path.read_bytes().removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    if not files:
        raise BadInput(f"{path}: it holds no YAML, SQL or LookML file")
    # The name of a lone YAML file means nothing to any format.
    return {_LONE_YAML: files.popitem()[1]} if len(files) == 1 and min(files).lower().endswith(YAML) else files


def layer_hash(files: LayerFiles) -> str:
    """SHA-256 of the lines that `sha256sum` would print for the files, in the order of their names."""
    lines = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()


def marks_an_export(path: Path) -> bool:
    """Whether it is the manifest that `benchouse layer export` writes beside a season's reference layer."""
    readme = path.with_name("README.md")
    return path.name == "atoms.json" and readme.is_file() and readme.read_bytes().startswith(_EXPORT_HEADING)
