"""Choosing a season's questions from all that its templates can ask. Only the ledger has a say in this."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from benchouse_pipeline.bank.answers import Answer, Filling, places
from benchouse_pipeline.bank.goldens import differ
from benchouse_pipeline.bank.templates import Template
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.seasons import Season, Tier
from benchouse_pipeline.universe.draws import Draws

# For each incident, or other single story, and tier.
MAX_ALIKE = 3
# Saying "that cannot be answered" must never pay.
MAX_REFUSAL_SHARE = 0.04


@dataclass(frozen=True)
class Candidate:
    template: Template
    filling: Filling
    answer: Answer
    twin: Answer | None

    @property
    def cluster(self) -> str:
        return self.template.wording.incident or self.template.name

    @property
    def key(self) -> str:
        return f"{self.template.name} {self.filling}"

    @property
    def is_blind_spot(self) -> bool:
        """The twin has much the same figure, so the SQL audit could not tell a query from a typed-in constant."""
        if not self.template.is_exact or self.twin is None:
            return False
        asked = list(self.answer.values.items())[: places(self.template)]
        return not all(
            differ(value, self.twin.values.get(label, value), self.template.tolerance) for label, value in asked
        )

    def secrets(self) -> set[object]:
        """What its answer tells. No two questions of a bank tell the same."""
        if not self.template.is_exact:
            return set()
        if (count := places(self.template)) is not None:
            return {(self.template.name, *list(self.answer.values)[:count])}
        periods = tuple(value for name, value in self.filling if name == "period")
        return {(periods, round(value, 6)) for value in (*self.answer.values.values(), *self.answer.parts.values())}


@dataclass
class _Picker:
    refusals_left: int = 0
    told: set[object] = field(default_factory=set)
    alike: Counter[tuple[str, str]] = field(default_factory=Counter)

    def accepts(self, candidate: Candidate) -> bool:
        wording, secrets = candidate.template.wording, candidate.secrets()
        story = (candidate.cluster, wording.tier)
        is_refusal, is_story = wording.answer == "refusal", not candidate.template.is_exact or wording.incident
        if (
            secrets & self.told
            or (is_story and self.alike[story] >= MAX_ALIKE)
            or (is_refusal and not self.refusals_left)
        ):
            return False
        self.told |= secrets
        self.alike[story] += 1
        self.refusals_left -= is_refusal
        return True

    def take(self, queues: list[list[Candidate]], count: int) -> list[Candidate]:
        """One from each template in turn, so that the bank is spread over as many as can be."""
        taken: list[Candidate] = []
        turns: list[Iterator[Candidate]] = [filter(self.accepts, queue) for queue in queues]
        for candidate in _in_turn(turns) if count else ():
            taken.append(candidate)
            if len(taken) == count:
                break
        return taken


def _in_turn(turns: list[Iterator[Candidate]]) -> Iterator[Candidate]:
    while turns:
        for turn in list(turns):
            if (candidate := next(turn, None)) is None:
                turns.remove(turn)
            else:
                yield candidate


def _queues(draws: Draws, candidates: dict[str, list[Candidate]], tier: Tier) -> list[list[Candidate]]:
    """Each template's candidates in a drawn order, and the templates dealt out domain by domain.

    What the SQL audit cannot check comes last in both.
    """
    by_domain: dict[str, list[list[Candidate]]] = {}
    for name in sorted(candidates, key=lambda name: draws.number(f"turn of {name}")):
        if candidates[name] and (wording := candidates[name][0].template.wording).tier == tier:
            queue = sorted(draws.shuffled(f"fillings of {name}", candidates[name]), key=lambda c: c.is_blind_spot)
            by_domain.setdefault(wording.domain, []).append(queue)
    dealt = (queue for turn in zip_longest(*by_domain.values()) for queue in turn if queue)
    return sorted(dealt, key=lambda queue: queue[0].is_blind_spot)


def select(season: Season, draws: Draws, candidates: dict[str, list[Candidate]]) -> list[Candidate]:
    """In a drawn order, so that a question's id says nothing of it."""
    wanted = season.tier_counts()
    picker, chosen = _Picker(), list[Candidate]()
    # Half of them in each of the two tiers that have any.
    refusals = int(MAX_REFUSAL_SHARE * sum(wanted.values()) / 2)
    for tier in ("prescriptive", "diagnostic", "descriptive"):
        # Given only a total, descriptive questions make up for any that the season's incidents cannot supply.
        flexible = isinstance(season.questions, int)
        count = sum(wanted.values()) - len(chosen) if flexible and tier == "descriptive" else wanted[tier]
        picker.refusals_left = refusals
        taken = picker.take(_queues(draws, candidates, tier), count)
        if len(taken) < count and not (flexible and tier != "descriptive"):
            raise BadInput(
                f"season {season.id}: questions: it can ask only {len(taken)} {tier} questions, not {count}; "
                "lower the number or raise the scale"
            )
        chosen += taken
    return draws.shuffled("order", chosen)
