"""Asking one question once."""

from dataclasses import dataclass
from threading import Event

from benchouse_pipeline.agents.interface import AgentError, AgentSpec, Answer, Clarification, Task
from benchouse_pipeline.agents.prices import Tokens
from benchouse_pipeline.agents.secrets import Secrets
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.gateway.clock import Clock
from benchouse_pipeline.gateway.gateway import Gateway
from benchouse_pipeline.gateway.tools import OutOfSteps, OutOfTime, Tools, storable
from benchouse_pipeline.runs.budget import Budget, Tab
from benchouse_pipeline.runs.records import Episode, Outcome, Usage

MAX_ANSWER_CHARACTERS = 100_000
MAX_ERROR_CHARACTERS = 2000


class EpisodeMeter:
    """Adds up an episode's model calls, and pays for each as it is made."""

    def __init__(self, tab: Tab, clock: Clock) -> None:
        self._tab, self._clock = tab, clock
        self._reserved: float | None = None
        self._calls: list[tuple[Tokens | None, float | None]] = []

    def reserve(self, most_usd: float | None) -> None:
        with self._clock.paused():
            self._tab.reserve(most_usd)
        self._reserved = most_usd

    def record(self, tokens: Tokens | None, cost_usd: float | None) -> None:
        self._calls.append((tokens, cost_usd))
        # A call that reports no usage must not be free, or no cap would ever be reached.
        self._tab.pay(self._reserved if cost_usd is None else cost_usd)

    def usage(self) -> Usage:
        tokens = [used for used, _ in self._calls if used is not None]
        costs = [cost for _, cost in self._calls if cost is not None]
        if not tokens or len(tokens) < len(self._calls):
            return Usage()
        split = not any(used.unsplit for used in tokens)
        return Usage(
            input_tokens=sum(used.input for used in tokens) if split else None,
            output_tokens=sum(used.output for used in tokens) if split else None,
            total_tokens=sum(used.input + used.output + used.unsplit for used in tokens),
            cost_usd=sum(costs) if len(costs) == len(self._calls) else None,
        )


@dataclass(frozen=True)
class Examiner:
    """All that a run's episodes share."""

    proved: ProvedSeason
    spec: AgentSpec
    answer: Answer
    gateway: Gateway
    budget: Budget
    secrets: Secrets
    stopping: Event

    def ask(self, question: Question, repeat: int) -> Episode:
        """The agent's own failures are episodes. Anything else is raised, and leaves the question unasked."""
        season = self.proved.season
        tools = Tools(
            self.gateway,
            self.proved.bank.handbook,
            max_steps=season.max_steps,
            timeout_seconds=season.timeout_seconds,
        )
        with self.budget.tab() as tab:
            meter = EpisodeMeter(tab, tools.clock)
            task = Task(question.text, tools, meter, self.stopping, question if self.spec.is_control else None)
            outcome, text = self._attempt(task)
        text = self.secrets.hide(storable(text))
        spoke = outcome in ("answered", "clarification")
        return Episode(
            question_id=question.id,
            repeat=repeat,
            outcome=outcome,
            answer=text[:MAX_ANSWER_CHARACTERS] if spoke else "",
            error=None if spoke else text[:MAX_ERROR_CHARACTERS],
            trace=[*tools.trace, *task.account.calls],
            unreported=sorted(task.account.unreported),
            effects=task.account.effects,
            usage=meter.usage(),
            seconds=tools.clock.used,
        )

    def _attempt(self, task: Task) -> tuple[Outcome, str]:
        try:
            answer = self.answer(task)
            task.tools.require_time()
        except OutOfTime:
            return "timeout", f"no answer within {task.tools.clock.allowed_seconds:g} seconds"
        except OutOfSteps:
            return "step_limit", f"no answer within {task.tools.max_steps} tool calls"
        except Clarification as request:
            return "clarification", str(request)
        except AgentError as error:
            return "error", str(error)
        if len(answer) > MAX_ANSWER_CHARACTERS:
            return "error", f"the answer is longer than the limit of {MAX_ANSWER_CHARACTERS:,} characters"
        return "answered", answer
