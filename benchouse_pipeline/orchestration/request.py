"""What a command asks of the assets, beyond their partition."""

from collections.abc import Callable
from dataclasses import dataclass

from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.builds.layout import Build
from benchouse_pipeline.progress import Progress
from benchouse_pipeline.runs.exam import Sample


@dataclass(frozen=True)
class Request:
    """The UI's is the default. It is no Dagster config, so the launchpad cannot name an unlisted agent."""

    build: Build | None = None
    agent: AgentSpec | None = None
    judge: str | None = None
    repeats: int | None = None
    sample: Sample | None = None
    concurrency: int | None = None
    max_cost: float | None = None
    max_episodes: int | None = None
    batches: bool = False
    fresh: bool = False
    command: str = "benchouse ui"
    # Gives a progress bar for each stage, by its label.
    watcher: Callable[[str], Progress] | None = None
