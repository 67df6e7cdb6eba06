"""Writing a season's reference layer out, in one format."""

import json
from pathlib import Path

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.layers.formats import Format, find_format
from benchouse_pipeline.layers.manifest import Manifest
from benchouse_pipeline.layers.writing import Export

PRIVATE = "It names the season's traps and corrects them. Keep it private while the season is active."


def _readme(chosen: Format, manifest: Manifest, export: Export) -> str:
    left_out = [f"- `{atom}`: {reason}" for atom, reason in export.left_out.items()]
    sections = [
        f"# The reference layer, for {chosen.title}",
        f"**{PRIVATE}**",
        "## Loading it",
        "WAREHOUSE is the path that `benchouse season show SEASON` prints.",
        export.loading,
        "## Left out",
        "\n".join(left_out) or "Nothing.",
        "## Rules",
        "The models apply each where their SQL says `true /* rule NAME */`. `atoms.json` lists every atom.",
        "\n".join(f"- `{name}`: {means}" for name, means in manifest.rules.items()),
    ]
    return "\n\n".join(sections) + "\n"


def export_layer(manifest: Manifest, format_name: str, folder: Path) -> Export:
    """Writes nothing if that would change a file that is there already."""
    chosen = find_format(format_name)
    export = chosen.write(manifest)
    atoms = [atom.model_dump() | {"left_out": export.left_out.get(atom.id)} for atom in manifest.atoms]
    texts = export.files | {
        "README.md": _readme(chosen, manifest, export),
        "atoms.json": json.dumps({"format_version": 1, "atoms": atoms}, indent=1) + "\n",
    }
    files = {folder / name: text.encode() for name, text in texts.items()}
    try:
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise BadInput(f"{path}: it exists with other content; choose an empty folder for --out")
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except (NotADirectoryError, FileExistsError, IsADirectoryError, PermissionError) as error:
        raise BadInput(f"{error.filename}: {error.strerror}; choose an empty folder for --out") from None
    return export
