"""What differs between the suites that a season can name. Everything else about a build is shared."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.home import DBT_FILES, DBT_PROJECT, PACKAGE
from benchouse_pipeline.progress import Progress
from benchouse_pipeline.storage import Record, digest_files

if TYPE_CHECKING:
    from benchouse_pipeline.bank.proofs import Proof
    from benchouse_pipeline.builds.layout import Build
    from benchouse_pipeline.sources.fingerprint import Contents
    from benchouse_pipeline.universe.ledger.store import Ledger

# By suite: its class, which is slow to import, and the code that turns a seed into rows.
_SUITES = {
    "commerce": ("commerce:Commerce", ("universe/**/*.py", "sources/**/*.py", "sources/**/*.sql")),
    "contoso": ("contoso:Contoso", ("contoso/*.py", "contoso/*.md", "universe/draws.py", "universe/columns.py")),
}


class Story(Record):
    """What the seed chose."""

    company: str
    traps: list[str] = []
    incidents: list[str] = []


@dataclass(frozen=True)
class Assembled:
    questions: list[Question]
    proofs: "list[Proof]"
    handbook: str


class Suite(ABC):
    """Its methods write where they are told to. Locking, caching and freezing are the caller's."""

    # Begins a bank's version. The digest after it changes with any question or golden.
    edition: str
    # Whether dbt must build a reference layer before the bank.
    needs_dbt = False
    restricted: tuple[str, ...] = ()

    @abstractmethod
    def write_ledger(self, build: "Build", folder: Path, *, is_twin: bool = False) -> Story: ...

    @abstractmethod
    def write_warehouse(
        self, build: "Build", ledger: "Ledger", path: Path, progress: Progress, *, is_twin: bool = False
    ) -> dict[str, float]:
        """Returns the seconds that each part took."""

    @abstractmethod
    def contents(self, warehouse: Path) -> "Contents": ...

    @abstractmethod
    def check(self, build: "Build") -> None:
        """Raises BadInput for whatever in the user's files would stop the bank from being built."""

    @abstractmethod
    def assemble(self, build: "Build", progress: Progress) -> Assembled: ...

    @abstractmethod
    def assemble_again(self, build: "Build", progress: Progress) -> Assembled:
        """For the audit: from the sources alone, with no call to dbt and nothing written or loaded anywhere."""

    def picture(self, build: "Build") -> bytes | None:
        """The ledger as a PNG, for the operator."""
        return None


def find_suite(name: str) -> Suite:
    shape: Any = resolve_name(f"{__package__}.{_SUITES[name][0]}")
    suite: Suite = shape()
    return suite


@cache
def generator_version(suite: str = "commerce") -> str:
    """The release, and a digest of the code that turns a seed into rows."""
    return f"{version('benchouse-pipeline')}+{digest_files(PACKAGE, *_SUITES[suite][1])}"


@cache
def bank_code(suite: str) -> str:
    """A digest of the further code that turns those rows into questions."""
    shared = digest_files(PACKAGE, "bank/**/*.py", "bank/**/*.md")
    return shared + digest_files(DBT_PROJECT, *DBT_FILES) if suite == "commerce" else shared
