"""A run's folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.journal import read_line
from benchouse_pipeline.runs.records import Episode, Run


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def header(self) -> Path:
        return self.path / "run.json"

    @property
    def episodes_file(self) -> Path:
        return self.path / "episodes.jsonl"

    def run(self) -> Run:
        return Run.load(self.header)

    def episodes(self) -> Iterator[Episode]:
        """The finished episodes. A last line without its line end was cut by a crash, and is not one."""
        if self.episodes_file.exists():
            with self.episodes_file.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    if line.endswith(b"\n"):
                        yield read_line(Episode, line, f"{self.episodes_file}: line {number}")

    def episode_count(self) -> int:
        """Much quicker than reading them."""
        if not self.episodes_file.exists():
            return 0
        with self.episodes_file.open("rb") as lines:
            return sum(line.endswith(b"\n") for line in lines)


def run_folders(home: Home) -> list[RunFolder]:
    return [RunFolder(header.parent) for header in sorted(home.runs.glob("*/run.json"))]
