"""Asking one question once."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from threading import Event

from pydantic_core import to_json

from benchouse_pipeline.agents.interface import AgentError, AgentSpec, Answer, Clarification, Task
from benchouse_pipeline.agents.prices import Tokens
from benchouse_pipeline.agents.secrets import Secrets
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.metrics import Metrics
from benchouse_pipeline.gateway.tools import OutOfSteps, OutOfTime, Tools, storable
from benchouse_pipeline.gateway.trace import ToolCall
from benchouse_pipeline.runs.budget import Budget, Tab
from benchouse_pipeline.runs.exam import Exam, Posed
from benchouse_pipeline.runs.records import Episode, EpisodeKey, Outcome
from benchouse_pipeline.runs.showings import EpisodeShowing, Showings
from benchouse_pipeline.runs.spending import Spend, usage_of

MAX_ANSWER_CHARACTERS = 100_000
MAX_ERROR_CHARACTERS = 2000


@dataclass(frozen=True)
class EpisodeMeter:
    """Pays for each of an episode's model calls as it is made."""

    tab: Tab
    clock: Clock
    key: EpisodeKey

    def reserve(self, most_usd: float | None) -> None:
        with self.clock.paused():
            self.tab.reserve(most_usd)

    def record(self, tokens: Tokens | None, cost_usd: float | None) -> None:
        # An agent's own report must not give the budget back.
        self.tab.pay(cost_usd if cost_usd is not None and 0 <= cost_usd < math.inf else None, tokens, self.key)


@dataclass
class Examiner:
    """All that a run's episodes share."""

    exam: Exam
    spec: AgentSpec
    answer: Answer
    gateway: Gateway | None
    budget: Budget
    secrets: Secrets
    showings: Showings
    # The calls of tries that left no episode.
    lost_calls: dict[EpisodeKey, list[Spend]]
    layer: Metrics | None = None
    stopping: Event = field(default_factory=Event)
    # None until an episode has given an answer or a cost.
    _dearest_usd: float | None = None

    def ask(self, question: Posed, repeat: int) -> Episode:
        """The agent's own failures are episodes. Anything else is raised, and leaves the question unasked."""
        key = question.id, repeat
        showing = EpisodeShowing(self.showings, key)
        with self.budget.tab() as tab:
            self._make_room(tab)
            task = self._task(question, tab, key, showing)
            try:
                outcome, text = _outcome(self.answer, task)
            except Exception as error:
                self.lost_calls.setdefault(key, []).extend(tab.calls)
                if isinstance(error, CheckFailed | OSError) and not (tab.calls or _trace(task)):
                    showing.take_back()
                raise
            costs = [call.cost_usd for call in tab.calls if call.cost_usd is not None]
            # An episode that failed without a bill does not show that the others will be free.
            if costs or outcome == "answered":
                self._dearest_usd = max(self._dearest_usd or 0, sum(costs))
        text = self.secrets.hide(storable(text))
        spoke, lost = outcome in ("answered", "clarification"), self.lost_calls.pop(key, None)
        rows_read, bytes_read = amount_read(_trace(task), task.account.unreported)
        return Episode(
            question_id=question.id,
            repeat=repeat,
            outcome=outcome,
            answer=text[:MAX_ANSWER_CHARACTERS] if spoke else "",
            error=None if spoke else text[:MAX_ERROR_CHARACTERS],
            trace=_trace(task),
            unreported=sorted(task.account.unreported),
            effects=task.account.effects,
            usage=usage_of(tab.calls),
            lost_usage=usage_of(lost) if lost else None,
            seconds=task.tools.clock.used,
            rows_read=rows_read,
            bytes_read=bytes_read,
            retries=showing.retries,
        )

    def _make_room(self, tab: Tab) -> None:
        """An agent that tells its cost only afterwards is taken to be as dear as its dearest episode so far."""
        if self.spec.can_spend and not self.spec.reserves:
            tab.hold(math.inf if self._dearest_usd is None else self._dearest_usd)
            # The first episode goes alone, and those that waited for it now know more.
            tab.hold(self._dearest_usd)
        if self.stopping.is_set():
            raise CheckFailed("the run has stopped")

    def _task(self, question: Posed, tab: Tab, key: EpisodeKey, showing: EpisodeShowing) -> Task:
        season, handbook = self.exam.season, self.exam.bank.handbook
        tools = Tools(
            self.gateway, handbook, max_steps=season.max_steps, timeout_seconds=season.timeout_seconds, layer=self.layer
        )
        record = question if self.spec.is_control and isinstance(question, Question) else None
        task = Task(question.text, tools, EpisodeMeter(tab, tools.clock, key), self.stopping, record, showing=showing)
        if self.gateway is None:
            task.account.unreported.update(("sql", "trace"))
        return task


def _outcome(answer: Answer, task: Task) -> tuple[Outcome, str]:
    try:
        with task.tools.clock.paused():
            task.showing.begin()
        text = answer(task)
        task.tools.require_time()
    except OutOfTime:
        return "timeout", f"no answer within {task.tools.clock.allowed_seconds:g} seconds"
    except OutOfSteps:
        return "step_limit", f"no answer within {task.tools.max_steps} tool calls"
    except Clarification as request:
        return "clarification", str(request)
    except AgentError as error:
        return "error", str(error)
    if len(text) > MAX_ANSWER_CHARACTERS:
        return "error", f"the answer is longer than the limit of {MAX_ANSWER_CHARACTERS:,} characters"
    return "answered", text


def _trace(task: Task) -> list[ToolCall]:
    return [*task.tools.trace, *task.account.calls]


def amount_read(trace: Sequence[ToolCall], unreported: Collection[str]) -> tuple[int | None, int | None]:
    """The rows that its queries returned, and their size as JSON. Not known unless every result is."""
    results = [call.result for call in trace if call.tool == "run_sql" and call.error is None]
    rows = [result.rows for result in results if result is not None]
    if "sql" in unreported or len(rows) < len(results):
        return None, None
    return sum(map(len, rows)), sum(len(to_json(each)) for each in rows)
