"""What the runner needs of any agent, and what it hands one for an episode."""

import hashlib
import json
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Protocol, Self

from pydantic import AfterValidator, Field, PrivateAttr

from benchouse_pipeline.agents.layer_files import REFERENCE, layer_files, layer_hash
from benchouse_pipeline.agents.prices import Tokens
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.offers import LAYER_TOOLS
from benchouse_pipeline.gateway.tools import Tools
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.home import Home
from benchouse_pipeline.layers.formats import find_format
from benchouse_pipeline.user_files import Name, UserModel

if TYPE_CHECKING:
    from benchouse_pipeline.agents.layer_tools import ServedLayer


def _one_line(text: str) -> str:
    if not (text.strip().isprintable() and 0 < len(text.strip()) <= 200):
        raise ValueError("must be one line of up to 200 characters")
    return text.strip()


def _format_name(name: str) -> str:
    try:
        return find_format(name).name
    except BadInput as error:
        raise ValueError(str(error)) from None


LayerFormat = Annotated[str, AfterValidator(_format_name)]
# Text that the board shows.
Label = Annotated[str, AfterValidator(_one_line)]

# What keeps an agent from the truth: it acts through the tools alone, runs under bubblewrap, runs on another
# machine, or nothing does.
Isolation = Literal["tools", "bubblewrap", "remote", "none"]


# A field that holds the names of environment variables.
VARIABLE_FIELD = re.compile(r"(^|_)(env|environment|variables?)$")


class AgentError(Exception):
    """The agent's own failure. It is a wrong answer, where a CheckFailed stops the run and scores nothing."""


class Clarification(Exception):
    """The agent asks what was meant, in these words. Nobody can tell it, so the question is missed."""


class Meter(Protocol):
    """Where an agent accounts for each model call. None is unknown."""

    def reserve(self, most_usd: float | None) -> None:
        """Before the call. Raises CheckFailed once the budget is spent."""

    def record(self, tokens: Tokens | None, cost_usd: float | None) -> None:
        """After the call."""


class Showing(Protocol):
    """The count of how often the agent has been shown this question. `with_retries` keeps it for a kind."""

    def begin(self) -> None:
        """Before the question is sent, or sent again."""

    def seen(self) -> None:
        """The agent has the question. Without this, a tool call or a paid call, a CheckFailed means it never had."""

    def failed(self, cause: str, *, seen: bool) -> None:
        """An outage. It may raise, and a kind must let that pass."""


@dataclass
class Account:
    """What an episode holds beyond the gateway's trace. A kind fills it in, and it is kept however the episode ends."""

    # The calls that the agent says it made by itself.
    calls: list[ToolCall] = field(default_factory=list)
    # What it may have used and does not tell.
    unreported: set[Literal["sql", "trace"]] = field(default_factory=set)
    # Changes that we saw in a database which it held a connection to.
    effects: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Task:
    text: str
    tools: Tools
    meter: Meter
    # Set when the run is stopping: finish if that is possible, but wait for nothing.
    stopping: Event
    # The record with the golden. Only controls get it.
    question: Question | None = None
    account: Account = field(default_factory=Account)
    showing: Showing = field(kw_only=True)


@dataclass(frozen=True)
class Venue:
    """Where a run takes place."""

    home: Home
    # None where the agent brings its own connection.
    warehouse: Warehouse | None
    # The most episodes at once.
    concurrency: int
    # For an agent that queries one.
    layer: "ServedLayer | None" = None


# Called from many threads at once. It must return or raise soon after `task.tools.clock` runs out.
Answer = Callable[[Task], str]


class AgentSpec(UserModel):
    """An agent as its file describes it. A kind subclasses this and is listed in `registry.KINDS`."""

    name: Name
    kind: str
    model: Label | None = None
    # What the board calls its layer. Without `layer` it is only a label.
    semantic_layer: Label = "none"
    # The layer's folder or only file, or "reference" for the season's own.
    layer: str | None = None
    layer_format: LayerFormat | None = None
    # The version of an agent whose code we cannot see. Another build is another run.
    build: Label | None = None
    # Who serves the model. By default the kind's own provider, if it has one.
    provider: Label | None = None
    # Whose attempts at a sealed season this counts among. By default the agent's name.
    entrant: Label | None = None
    # What --max-episodes is by default, and in runs that Dagster starts.
    max_episodes: int | None = Field(default=None, ge=1)

    is_control: ClassVar[bool] = False
    # Whether running it may cost money, so that nothing should start it unasked.
    can_spend: ClassVar[bool] = True
    # Whether it reserves the most that each call can cost. If not, the runner holds money for the whole episode.
    reserves: ClassVar[bool] = False
    # Distributions whose versions belong in the receipt.
    libraries: ClassVar[tuple[str, ...]] = ()
    usual_layer_format: ClassVar[str] = "metricflow"
    # Whether we can serve it a MetricFlow layer, and whether it may declare one that it holds itself.
    takes_layer: ClassVar[bool] = True
    declares_layer: ClassVar[bool] = True
    # A product that cannot answer without one.
    always_has_layer: ClassVar[bool] = False
    _layer_sha256: str | None = PrivateAttr(None)

    @property
    def format_of_layer(self) -> str:
        return self.layer_format or self.usual_layer_format

    @property
    def layer_sha256(self) -> str | None:
        """Of its own layer, as that was when the agent's file was read."""
        return self._layer_sha256

    @property
    def queries_layer(self) -> bool:
        return self.layer is not None and self.takes_layer and self.format_of_layer == "metricflow"

    @property
    def isolation(self) -> Isolation:
        return "none"

    def model_provider(self) -> str | None:
        return self.provider

    def retries_allowed(self) -> int | None:
        """How often a question that it has seen may be put again. None if it can gain nothing from that."""
        return 5

    def version(self) -> str | None:
        """For the receipt."""
        return self.build

    def variables(self) -> tuple[str, ...]:
        """The environment variables that its file names, at any depth. Their values are kept out of what is stored."""
        return tuple(_variables_in(self.model_dump(mode="json")))

    def settings(self, *left_out: str) -> dict[str, object]:
        """The fields that go into a fingerprint. Optional labels count only when set, so adding one ends no run."""
        unset = {name for name in ("build", "provider") if getattr(self, name) is None}
        exclude = {"entrant", "max_episodes", "layer", "layer_format", *unset, *left_out}
        layer = [self.format_of_layer, self.layer_sha256 or self.layer, LAYER_TOOLS * self.queries_layer]
        return self.model_dump(mode="json", exclude=exclude) | ({"layer": layer} if self.layer else {})

    def system_fingerprint(self) -> str:
        """Apart from its name and its layer, so that two runs which differ in nothing else can be paired."""
        return self.model_copy(update={"name": "any", "semantic_layer": "none", "layer": None}).fingerprint()

    def with_layer(self, file: Path) -> Self:
        """With its layer found from the agent's `file`, hashed and labelled. Raises ValueError or BadInput."""
        if self.layer is None and self.layer_format:
            raise ValueError("layer: is missing; layer_format needs a folder, or 'reference'")
        given, labelled = (self.layer or "").strip(), "semantic_layer" in self.model_fields_set
        is_given = given.lower() not in ("", "none")
        if labelled and self.semantic_layer.lower() == "none" and (is_given or self.always_has_layer):
            raise ValueError("semantic_layer: cannot be 'none' for an agent that has a layer; remove it")
        if not is_given:
            label = self.usual_layer_format if self.always_has_layer and not labelled else self.semantic_layer
            return self.model_copy(update={"layer": None, "layer_format": None, "semantic_layer": label})
        if not (self.queries_layer or self.declares_layer):
            raise ValueError(f"layer_format: the {self.kind} kind can query only metricflow, not {self.layer_format}")
        path = None if given.lower() == REFERENCE else (file.parent / Path(given).expanduser()).resolve()
        label = self.semantic_layer if labelled else self.format_of_layer if path else REFERENCE
        spec = self.model_copy(update={"layer": str(path or REFERENCE), "semantic_layer": label})
        spec._layer_sha256 = layer_hash(layer_files(path)) if path else None
        return spec

    def located(self, file: Path) -> Self:
        """With paths made absolute from the agent's `file`. Raises ValueError; runs no code of the user's."""
        return self

    def check(self) -> None:
        """Raise BadInput if it could not start now, as for a missing key."""

    def priced(self) -> bool:
        """Whether all that it spends goes on the meter, at a known price. If not, a cost cap needs `max_episodes`."""
        return not self.can_spend

    @abstractmethod
    def fingerprint(self) -> str:
        """Changes with anything that could change its answers, and not with where its files are kept."""

    @abstractmethod
    def start(self, venue: Venue) -> AbstractContextManager[Answer]:
        """The agent, ready for as many episodes at once as the venue has."""


def _variables_in(value: object, *, named: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _variables_in(item, named=named or bool(VARIABLE_FIELD.search(name)))
    elif isinstance(value, list):
        for item in value:
            yield from _variables_in(item, named=named)
    elif named and isinstance(value, str):
        yield value


def fingerprint_of(*parts: object) -> str:
    """A full hash of plain values. Run folders are named for it, so it must never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
