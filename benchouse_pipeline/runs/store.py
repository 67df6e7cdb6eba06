"""A run's folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.journal import read_lines
from benchouse_pipeline.runs.records import Episode, Run, Shown


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def header(self) -> Path:
        return self.path / "run.json"

    @property
    def episodes_file(self) -> Path:
        return self.path / "episodes.jsonl"

    @property
    def showings_file(self) -> Path:
        return self.path / "showings.jsonl"

    def run(self) -> Run:
        return Run.load(self.header)

    def episodes(self) -> Iterator[Episode]:
        """The finished episodes."""
        return read_lines(Episode, self.episodes_file)

    def showings(self) -> Iterator[Shown]:
        return read_lines(Shown, self.showings_file)

    def was_asked(self) -> bool:
        """Whether the agent may have seen any question. One whose key was refused has not."""
        return self.episode_count() > 0 or sum(shown.change for shown in self.showings()) > 0

    def episode_count(self) -> int:
        """Much quicker than reading them."""
        if not self.episodes_file.exists():
            return 0
        with self.episodes_file.open("rb") as lines:
            return sum(line.endswith(b"\n") for line in lines)


def run_folders(home: Home) -> list[RunFolder]:
    return [RunFolder(header.parent) for header in sorted(home.runs.glob("*/run.json"))]
