"""The five formats. Each has a writer from the manifest, and a reader into the neutral form."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from benchouse_pipeline.errors import BadInput, unknown

if TYPE_CHECKING:
    from benchouse_pipeline.layers.manifest import Manifest
    from benchouse_pipeline.layers.neutral import Layer
    from benchouse_pipeline.layers.writing import Export


@dataclass(frozen=True)
class Format:
    """Its modules are NAME_writer, with `write(manifest)`, and NAME_reader, with `read(folder)`."""

    name: str
    title: str

    def write(self, manifest: "Manifest") -> "Export":
        export: Export = import_module(f"{__name__}.{self.name}_writer").write(manifest)
        return export

    def baseline(self, manifest: "Manifest") -> float:
        """The share of the atoms that the format can express."""
        return (len(manifest.atoms) - len(self.write(manifest).left_out)) / len(manifest.atoms)

    def read(self, path: Path) -> "Layer":
        from benchouse_pipeline.layers.files import Folder
        from benchouse_pipeline.layers.neutral import Layer

        layer = Layer()
        import_module(f"{__name__}.{self.name}_reader").read(Folder(path, layer))
        if not layer.size:
            raise BadInput(f"{path}: nothing in it defines a {self.title} layer; check the path and the format")
        return layer


FORMATS = {
    each.name: each
    for each in (
        Format("metricflow", "MetricFlow"),
        Format("cube", "Cube"),
        Format("lookml", "LookML"),
        Format("snowflake", "Snowflake"),
        Format("lightdash", "Lightdash"),
    )
}


def find_format(name: str) -> Format:
    if (found := FORMATS.get(name.strip().lower())) is None:
        raise unknown("format", name, FORMATS)
    return found
