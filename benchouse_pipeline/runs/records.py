"""What a run stores: its header and its episodes."""

from datetime import datetime
from typing import Literal

from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.storage import Record, Stored

Outcome = Literal["answered", "error", "timeout", "step_limit"]


class Usage(Record):
    """None means not reported, which is not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class Episode(Stored):
    """One question asked once. Any outcome but `answered` is a wrong answer."""

    question_id: str
    # From 1.
    repeat: int
    outcome: Outcome
    answer: str = ""
    error: str | None = None
    trace: list[ToolCall] = []
    usage: Usage = Usage()
    seconds: float = 0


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
