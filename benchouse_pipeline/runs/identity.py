"""Which run a call means, and the header of a new one."""

import platform
from dataclasses import dataclass
from datetime import UTC, datetime
from glob import escape
from importlib.metadata import PackageNotFoundError, version

from benchouse_pipeline.agents.interface import AgentSpec, fingerprint_of
from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.records import Receipt, Run
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import SeasonState

MAX_REPEATS = 20
LIBRARIES = ("benchouse-pipeline", "duckdb")


@dataclass(frozen=True)
class Series:
    """The runs of one agent on the same terms, numbered from 1. Each after the first was asked for afresh."""

    home: Home
    proved: ProvedSeason
    spec: AgentSpec
    repeats: int
    agent_fingerprint: str

    @classmethod
    def of(cls, home: Home, proved: ProvedSeason, spec: AgentSpec, repeats: int | None) -> "Series":
        repeats = proved.season.repeats if repeats is None else repeats
        if not 1 <= repeats <= MAX_REPEATS:
            raise BadInput(f"--repeats: must be from 1 to {MAX_REPEATS}, not {repeats}")
        return cls(home, proved, spec, repeats, spec.fingerprint())

    @property
    def name(self) -> str:
        season, bank = self.proved.season, self.proved.bank
        terms = (season.timeout_seconds * 1.0, season.max_steps, season.judge, season.repeats, self.repeats)
        key = fingerprint_of(self.agent_fingerprint, bank.version, bank.warehouse_fingerprint, season.id, terms)
        return f"{season.id}-{self.spec.name}-{key[:10]}"

    @property
    def episodes(self) -> int:
        return len(self.proved.bank.questions) * self.repeats

    def latest(self) -> RunFolder | None:
        number = self._last_number()
        return RunFolder(self.home.runs / f"{self.name}-{number}") if number else None

    def resumable(self) -> RunFolder | None:
        """The latest run, unless its season has closed since it began: finishing it would change the ranking."""
        folder, closed_at = self.latest(), SeasonState.of(self.home, self.proved.season.id).closed_at
        return None if folder and closed_at and folder.run().receipt.started_at <= closed_at else folder

    def begin(self, command: str) -> RunFolder:
        folder = RunFolder(self.home.runs / f"{self.name}-{self._last_number() + 1}")
        season, spec = self.proved.season, self.spec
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
            questions=[question.info() for question in self.proved.bank.questions],
            receipt=self._receipt(command),
            build=spec.build,
            provider=spec.model_provider(),
            entrant=spec.entrant,
            season_attempts=season.attempts_allowed,
        ).save(folder.header)
        return folder

    def _last_number(self) -> int:
        headers = self.home.runs.glob(f"{escape(self.name)}-*/run.json")
        endings = (header.parent.name.removeprefix(f"{self.name}-") for header in headers)
        return max((int(ending) for ending in endings if ending.isdecimal()), default=0)

    def _receipt(self, command: str) -> Receipt:
        season, bank = self.proved.season, self.proved.bank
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
            engine=self.proved.asked.engine,
            scale=season.scale,
            as_of=season.as_of,
        )


def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "not installed"
