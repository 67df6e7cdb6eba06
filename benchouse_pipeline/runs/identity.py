"""Which run a call means, and the header of a new one."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from glob import escape
from importlib.metadata import PackageNotFoundError, version

from benchouse_pipeline.agents.interface import AgentSpec, fingerprint_of
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.attempts import may_count
from benchouse_pipeline.runs.exam import Exam, Posed, Sample
from benchouse_pipeline.runs.hashes import hashed_runs
from benchouse_pipeline.runs.layer_entry import enter_layer
from benchouse_pipeline.runs.records import Purpose, Receipt, Run
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import SeasonState

MAX_REPEATS = 20
LIBRARIES = ("benchouse-pipeline", "duckdb")


@dataclass(frozen=True)
class Series:
    """The runs of one agent on the same terms, numbered from 1. Each after the first was asked for afresh."""

    home: Home
    exam: Exam
    spec: AgentSpec
    questions: Sequence[Posed]
    repeats: int
    purpose: Purpose
    agent_fingerprint: str

    @classmethod
    def of(
        cls,
        home: Home,
        exam: Exam,
        spec: AgentSpec,
        repeats: int | None,
        sample: Sample | None = None,
        purpose: Purpose = "entry",
    ) -> "Series":
        purpose = "trial" if sample and purpose == "entry" else purpose
        if repeats is None:
            repeats = 1 if purpose == "trial" else exam.season.repeats
        if not 1 <= repeats <= MAX_REPEATS:
            raise BadInput(f"--repeats: must be from 1 to {MAX_REPEATS}, not {repeats}")
        questions = sample.of(exam.bank.questions) if sample else exam.bank.questions
        return cls(home, exam, spec, questions, repeats, purpose, spec.fingerprint())

    @cached_property
    def name(self) -> str:
        season, bank = self.exam.season, self.exam.bank
        terms = (season.timeout_seconds * 1.0, season.max_steps, season.judge, season.repeats, self.repeats)
        parts: list[object] = [self.agent_fingerprint, bank.version, bank.warehouse_fingerprint, season.id, terms]
        # These count only where they are not the usual, so that stored runs keep their names.
        if self.engine != "duckdb":
            parts.append(self.engine)
        if self.purpose != "entry":
            parts.append([self.purpose, *(question.id for question in self.questions)])
        marked = "" if self.purpose == "entry" else f"-{self.purpose}"
        return f"{season.id}-{self.spec.name}{marked}-{fingerprint_of(*parts)[:10]}"

    @property
    def engine(self) -> str:
        return self.exam.asked.engine if self.exam.asked else "own"

    @property
    def episodes(self) -> int:
        return len(self.questions) * self.repeats

    @property
    def entrant(self) -> str:
        return self.spec.entrant or self.spec.name

    @property
    def is_attempt(self) -> bool:
        return may_count(self.spec.is_control, self.purpose)

    def finished(self) -> RunFolder | None:
        folder = self.latest()
        return folder if folder and folder.episode_count() >= self.episodes else None

    def latest(self) -> RunFolder | None:
        number = self._last_number()
        return RunFolder(self.home.runs / f"{self.name}-{number}") if number else None

    def resumable(self) -> RunFolder | None:
        """The latest run, unless its season has closed since it began: finishing it would change the ranking."""
        folder, closed_at = self.latest(), SeasonState.of(self.home, self.exam.season.id).closed_at
        return None if folder and closed_at and folder.run().receipt.started_at <= closed_at else folder

    def next_name(self) -> str:
        """Never that of a run which was deleted, and whose hashes remain."""
        taken = (run.removeprefix(f"{self.name}-") for run in hashed_runs(self.home, self.exam.season.id))
        return f"{self.name}-{max([self._last_number(), *map(int, filter(str.isdecimal, taken))]) + 1}"

    def begin(self, command: str) -> RunFolder:
        folder = RunFolder(self.home.runs / self.next_name())
        season, spec = self.exam.season, self.spec
        # Before the receipt, whose time is when the entrant first saw a question.
        layer = enter_layer(self.home, self.exam, spec)
        Run(
            run_id=folder.path.name,
            season=season.id,
            agent=spec.name,
            kind=spec.kind,
            model=spec.model,
            semantic_layer=spec.semantic_layer,
            is_control=spec.is_control,
            repeats=self.repeats,
            timeout_seconds=season.timeout_seconds,
            max_steps=season.max_steps,
            season_judge=season.judge,
            season_repeats=season.repeats,
            questions=[question.info() for question in self.questions],
            receipt=self._receipt(command),
            build=spec.build,
            provider=spec.model_provider(),
            entrant=spec.entrant,
            purpose=self.purpose,
            season_attempts=season.attempts_allowed,
            hashed=True,
            layer=layer,
            system_fingerprint=None if spec.is_control else spec.system_fingerprint(),
        ).save(folder.header)
        return folder

    def _last_number(self) -> int:
        headers = self.home.runs.glob(f"{escape(self.name)}-*/run.json")
        endings = (header.parent.name.removeprefix(f"{self.name}-") for header in headers)
        return max((int(ending) for ending in endings if ending.isdecimal()), default=0)

    def _receipt(self, command: str) -> Receipt:
        season, bank = self.exam.season, self.exam.bank
        libraries = {name: _version(name) for name in (*LIBRARIES, *self.spec.libraries)}
        return Receipt(
            started_at=datetime.now(UTC),
            command=command,
            # A season with a commitment keeps its seed to itself, even where the operator has filled it in.
            seed=None if season.commitment else str(season.seed),
            commitment=season.commitment,
            bank_version=bank.version,
            generator_version=bank.generator_version,
            warehouse_fingerprint=bank.warehouse_fingerprint,
            agent_fingerprint=self.agent_fingerprint,
            isolation=self.spec.isolation,
            libraries={"python": platform.python_version()} | libraries,
            suite=season.suite,
            engine=self.engine,
            scale=season.scale,
            as_of=season.as_of,
            agent_version=self.spec.version(),
        )


def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "not installed"
