"""Everything that can be found wrong before an agent or a model is asked."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.files import BadFiles, Folder, faults_of, read_folder
from benchouse_pipeline.evals.reference import Broken, Reference, run_references
from benchouse_pipeline.evals.suite import guide_files, read_guide
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.warehouse import find_warehouse

T = TypeVar("T")


class Refused(BadFiles):
    """No agent was asked. `reportable` says the same as `faults`, without what a database said."""

    def __init__(self, kind: str, faults: list[str], broken: list[Broken]) -> None:
        super().__init__([*faults, *map(str, broken)])
        self.kind = kind
        self.reportable = [*faults, *(each.fault for each in broken)]


@dataclass
class Checked:
    """A suite's files and references, with the faults found so far."""

    folder: Folder
    faults: list[str]
    gateway: Gateway | None
    references: dict[str, Reference]
    broken: list[Broken]

    def attempt(self, step: Callable[[], T]) -> T | None:
        """A fault waits, to be told with the others."""
        try:
            return step()
        except BadInput as error:
            self.faults += faults_of(error)
            return None

    def guides(self, skills: tuple[Path, ...] = ()) -> list[str]:
        texts = (self.attempt(partial(read_guide, path)) for path in guide_files(self.folder, skills))
        return [text for text in texts if text]

    def require_sound(self) -> None:
        if not (self.folder.files or self.folder.faults):
            empty = f"{self.folder.root}: there are no evals here; each is a .yml file with a query and a rubric"
            raise Refused("empty", [empty, *self.faults], [])
        if self.faults or self.broken:
            raise Refused("bad_input" if self.faults else "broken_reference", self.faults, self.broken)


@contextmanager
def checked(path: Path, warehouse: str | None) -> Iterator[Checked]:
    """The warehouse, if there is one, stays open for the block."""
    folder = read_folder(path)
    found = Checked(folder, list(folder.faults), None, {}, [])
    with ExitStack() as opened:
        if warehouse is not None and (database := found.attempt(lambda: find_warehouse(warehouse))):
            found.gateway = opened.enter_context(Gateway(database))
            found.references, broken = run_references(folder.files, found.gateway)
            found.broken = list(broken.values())
        yield found
