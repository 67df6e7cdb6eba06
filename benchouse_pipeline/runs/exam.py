"""What asking needs of a season, and which of its questions a run asks. No golden, twin or ledger is among it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Protocol

from benchouse_pipeline.bank.questions import QuestionInfo
from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.gateway.warehouse import Warehouse
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.storage import digest


class Posed(Protocol):
    """A question, with or without its golden."""

    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...
    def info(self) -> QuestionInfo: ...


class Paper(Protocol):
    """A bank, with or without its goldens."""

    @property
    def version(self) -> str: ...
    @property
    def generator_version(self) -> str: ...
    @property
    def warehouse_fingerprint(self) -> str: ...
    @property
    def handbook(self) -> str: ...
    @property
    def questions(self) -> Sequence[Posed]: ...


class Exam(Protocol):
    """A ProvedSeason is one."""

    @property
    def season(self) -> Season: ...
    @property
    def bank(self) -> Paper: ...
    @property
    def asked(self) -> Warehouse | None:
        """None where the agent brings its own connection."""


@dataclass(frozen=True)
class Sample:
    """Some of the questions: those of `tiers` if any is named, and no more than `size`."""

    size: int | None = None
    tiers: tuple[str, ...] = ()

    def of(self, questions: Sequence[Posed]) -> list[Posed]:
        """Always the same ones, taken from each tier in turn, and within a tier from each template in turn."""
        if self.size is not None and self.size < 1:
            raise BadInput(f"--trial: must be 1 or more, not {self.size}")
        infos = [question.info() for question in questions]
        known, wanted = {info.tier.lower() for info in infos}, {tier.strip().lower() for tier in self.tiers}
        if strange := wanted - known:
            raise BadInput(f"--tier: {unknown('tier', min(strange), known)}")
        shuffled = sorted((i for i in infos if i.tier.lower() in (wanted or known)), key=lambda i: digest(i.id))
        spread = _in_turn(_in_turn(shuffled, lambda info: info.template), lambda info: info.tier)
        chosen = {info.id for info in spread[: self.size]}
        return [question for question in questions if question.id in chosen]


def _in_turn(infos: list[QuestionInfo], group_of: Callable[[QuestionInfo], str]) -> list[QuestionInfo]:
    groups = defaultdict(list)
    for info in infos:
        groups[group_of(info)].append(info)
    return [info for info in chain.from_iterable(zip_longest(*groups.values())) if info is not None]
