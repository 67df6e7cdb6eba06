"""Which files are a season's.

A build's folders are named for all that goes into them. So a changed season or generator builds beside the
last good build, and a stage whose files exist has nothing to do.
"""

import shutil
from dataclasses import dataclass
from glob import escape
from pathlib import Path

from benchouse_pipeline.bank.proved import ProvedSeason
from benchouse_pipeline.bank.questions import Bank
from benchouse_pipeline.builds.suites import Suite, bank_code, find_suite, generator_version
from benchouse_pipeline.errors import BadInput, CheckFailed
from benchouse_pipeline.home import Home
from benchouse_pipeline.runs.store import RunFolder
from benchouse_pipeline.season_state import SeasonState
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.storage import digest, digest_files

__all__ = ["Build", "banks_in_play", "generator_version", "settings_key"]


def _source_settings(season: Season) -> str:
    return digest(season.suite, season.commitment or str(season.seed), str(float(season.scale)), str(season.as_of))


def settings_key(season: Season) -> str:
    """A digest of those of a season's settings that decide its warehouse and questions."""
    private = digest_files(season.templates, "**/*.sql") if season.templates else ""
    counts = season.questions if isinstance(season.questions, int) else season.tier_counts()
    engine = [season.engine] * (season.engine != "duckdb")
    return digest(_source_settings(season), str(counts), *sorted(set(season.answers)), private, *engine)


def banks_in_play(home: Home, season_id: str) -> set[str]:
    """The bank versions that a real agent has been asked a question of."""
    folders = (RunFolder(header.parent) for header in home.runs.glob(f"{escape(season_id)}-*/run.json"))
    runs = (folder.run() for folder in folders if folder.episode_count())
    return {run.receipt.bank_version for run in runs if run.season == season_id and not run.is_control}


@dataclass(frozen=True)
class Build:
    home: Home
    season: Season
    sources_key: str
    bank_key: str

    @classmethod
    def latest(cls, home: Home, season: Season) -> "Build":
        """What today's code makes of today's season file."""
        sources_key = digest(_source_settings(season), generator_version(season.suite))
        return cls(home, season, sources_key, digest(sources_key, settings_key(season), bank_code(season.suite)))

    @classmethod
    def of(cls, home: Home, season: Season, *, restoring: bool = False) -> "Build":
        """The latest, unless the season is in play or closed: then it keeps the build that agents were asked on."""
        state, latest = SeasonState.of(home, season.id), cls.latest(home, season)
        if not state.sources_key or not state.bank_key or state.bank_key == latest.bank_key:
            return latest
        if not state.closed_at and state.bank_version not in banks_in_play(home, season.id):
            return latest
        replace = f"or give up its ranking with 'benchouse season build {season.id} --replace'"
        if state.settings_key != settings_key(season):
            raise BadInput(
                f"season {season.id}: its seed, scale, as_of, questions, answers, templates or engine changed "
                f"after agents were asked; change it back, start a new season, {replace}"
            )
        frozen = cls(home, season, state.sources_key, state.bank_key)
        if not (frozen.is_proved or (restoring and frozen.twin.exists() and frozen.bank.exists())):
            raise CheckFailed(
                f"season {season.id} is in play, but some of its files are gone; restore {home.season(season.id)}, "
                f"try --restore, rebuild it with Benchouse {state.generator_version}, {replace}"
            )
        return frozen

    @property
    def suite(self) -> Suite:
        return find_suite(self.season.suite)

    @property
    def public(self) -> Path:
        """All that an agent may see."""
        return self.home.season(self.season.id) / self.sources_key

    @property
    def private(self) -> Path:
        return self.home.season(self.season.id) / "private" / self.sources_key

    @property
    def warehouse(self) -> Path:
        return self.public / "warehouse.duckdb"

    @property
    def ledger(self) -> Path:
        return self.private / "ledger"

    @property
    def inventory(self) -> Path:
        return self.private / "inventory.json"

    @property
    def twin(self) -> Path:
        """A folder with the twin's ledger and warehouse."""
        return self.private / "twin"

    @property
    def reference(self) -> Path:
        return self.private / self.bank_key / "reference.duckdb"

    @property
    def bank(self) -> Path:
        return self.private / self.bank_key / "bank.json"

    @property
    def has_sources(self) -> bool:
        return self.ledger.exists() and self.warehouse.exists()

    @property
    def is_proved(self) -> bool:
        return self.warehouse.exists() and self.twin.exists() and self.bank.exists()

    @property
    def is_current(self) -> bool:
        """Proved, and the build that the board takes for the season's."""
        return self.is_proved and SeasonState.of(self.home, self.season.id).bank_key == self.bank_key

    def require(self, **stages: Path) -> None:
        if missing := [name for name, path in stages.items() if not path.exists()]:
            raise CheckFailed(f"season {self.season.id} has no {' or '.join(missing)} yet; materialize that first")

    def proved(self) -> ProvedSeason:
        if not self.is_current:
            raise CheckFailed(f"season {self.season.id} is not built and proved; build it first")
        return ProvedSeason(self.season, Bank.load(self.bank), self.warehouse, self.twin / self.warehouse.name)

    def remove_superseded(self) -> None:
        """Frees the disk of earlier builds, except the last good one and any that a real agent was asked on."""
        state, in_play = SeasonState.of(self.home, self.season.id), banks_in_play(self.home, self.season.id)
        kept = {self.sources_key, self.bank_key, state.sources_key, state.bank_key}
        for bank in self.private.parent.glob("*/*/bank.json") if in_play else ():
            if Bank.load(bank).version in in_play:
                kept |= {bank.parent.name, bank.parent.parent.name}
        keyed = "[0-9a-f]" * len(self.sources_key)
        for pattern in (f"private/{keyed}/{keyed}", f"private/{keyed}", keyed):
            for folder in list(self.public.parent.glob(pattern)):
                if folder.name not in kept:
                    shutil.rmtree(folder)
