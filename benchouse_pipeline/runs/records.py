"""What a run stores: its header and its episodes."""

from datetime import date, datetime
from typing import Literal

from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.storage import Record, Stored

Outcome = Literal["answered", "clarification", "error", "timeout", "step_limit"]
Purpose = Literal["entry", "trial", "drift"]
# A question's id, and the repeat.
EpisodeKey = tuple[str, int]


class Usage(Record):
    """None means not reported, which is not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    # Also where the agent reports one sum and no split.
    total_tokens: int | None = None
    cost_usd: float | None = None


class Episode(Stored):
    """One question asked once. Any outcome but `answered` is a wrong answer."""

    question_id: str
    # From 1.
    repeat: int
    outcome: Outcome
    # Or the request for clarification.
    answer: str = ""
    error: str | None = None
    trace: list[ToolCall] = []
    # What the agent may have used and does not tell. An empty trace says nothing of these.
    unreported: list[Literal["sql", "trace"]] = []
    usage: Usage = Usage()
    # What earlier tries used before a stop or a kill lost them. It was paid for, but is no measure of the agent.
    lost_usage: Usage | None = None
    seconds: float = 0
    # What its queries returned. None where that is not known.
    rows_read: int | None = None
    bytes_read: int | None = None
    # How often the question was put again after a vendor may have seen it.
    retries: int = 0
    # Changes of state that we observed.
    effects: list[str] = []


class Shown(Stored):
    """A question is about to be put to the agent (1), or that has failed before it could be read (-1)."""

    question_id: str
    repeat: int
    change: int


class Receipt(Record):
    """What it takes to check or repeat a run."""

    started_at: datetime
    command: str
    # The seed as text, since it can have 128 bits. A sealed season has only the commitment.
    seed: str | None
    commitment: str | None
    bank_version: str
    generator_version: str
    warehouse_fingerprint: str
    agent_fingerprint: str
    isolation: str
    libraries: dict[str, str]
    suite: str = "commerce"
    engine: str = "duckdb"
    # With the seed and the suite, these give the universe. The first release did not record them.
    scale: float | None = None
    as_of: date | None = None
    # In words, where the agent has one. Its fingerprint is what tells two versions apart.
    agent_version: str | None = None


class RunLayer(Record):
    """A layer, of which the season's store has a copy under this hash."""

    format: str
    sha256: str
    is_reference: bool = False


class Run(Stored):
    """One agent on one season. Written once, before the first episode."""

    run_id: str
    season: str
    agent: str
    kind: str
    model: str | None
    semantic_layer: str
    is_control: bool
    repeats: int
    timeout_seconds: float
    max_steps: int
    # The season's own terms when the run began: a run that departs from them is not ranked.
    season_judge: str
    season_repeats: int
    questions: list[QuestionInfo]
    receipt: Receipt
    build: str | None = None
    provider: str | None = None
    # None is the agent's name.
    entrant: str | None = None
    # Only an entry can be ranked. A trial asks some of the questions; a drift run is the nightly audit's.
    purpose: Purpose = "entry"
    # The season's `attempts` when the run began. None is no cap.
    season_attempts: int | None = None
    # Its hashes were recorded as it was written. The first release recorded none.
    hashed: bool = False
    # None also where `semantic_layer` is only a label.
    layer: RunLayer | None = None
    # The agent's fingerprint apart from its name and layer. None where it is not known.
    system_fingerprint: str | None = None
