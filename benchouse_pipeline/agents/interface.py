"""What the runner needs of any agent, and what it hands one for an episode."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Annotated, ClassVar, Protocol, Self

from pydantic import AfterValidator

from benchouse_pipeline.agents.prices import Tokens
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.gateway.tools import Tools
from benchouse_pipeline.user_files import Name, UserModel


def _one_line(text: str) -> str:
    if not (text.strip().isprintable() and 0 < len(text.strip()) <= 200):
        raise ValueError("must be one line of up to 200 characters")
    return text.strip()


# Text that the board shows.
Label = Annotated[str, AfterValidator(_one_line)]


class AgentError(Exception):
    """The agent's own failure. It is a wrong answer, where a CheckFailed stops the run and scores nothing."""


class Meter(Protocol):
    """Where an agent accounts for each model call. None is unknown."""

    def reserve(self, most_usd: float | None) -> None:
        """Before the call. Raises CheckFailed once the budget is spent."""

    def record(self, tokens: Tokens | None, cost_usd: float | None) -> None:
        """After the call."""


@dataclass(frozen=True)
class Task:
    text: str
    tools: Tools
    meter: Meter
    # Set when the run is stopping: finish if that is possible, but wait for nothing.
    stopping: Event
    # The record with the golden. Only controls get it.
    question: Question | None = None


# Called from many threads at once. It must return or raise soon after `task.tools.clock` runs out.
Answer = Callable[[Task], str]


class AgentSpec(UserModel):
    """An agent as its file describes it. A kind subclasses this and is listed in `registry.KINDS`."""

    name: Name
    kind: str
    model: Label | None = None
    semantic_layer: Label = "none"

    is_control: ClassVar[bool] = False
    # Whether running it may cost money, so that nothing should start it unasked.
    can_spend: ClassVar[bool] = True
    # What keeps the agent from the truth: "tools" if it can act through the three tools alone.
    isolation: ClassVar[str] = "none"
    # Distributions whose versions belong in the receipt.
    libraries: ClassVar[tuple[str, ...]] = ()

    def located(self, file: Path) -> Self:
        """With paths made absolute from the agent's `file`. Raises ValueError; runs no code of the user's."""
        return self

    def check(self) -> None:
        """Raise BadInput if it could not start now, as for a missing key."""

    def priced(self) -> bool:
        """Whether each call that it will put on the meter has a known price."""
        return True

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes with anything that could change its answers, and not with where its files are kept."""

    @abstractmethod
    def start(self, concurrency: int) -> AbstractContextManager[Answer]:
        """The agent, ready for that many episodes at once."""


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
