"""Whether an entrant's layer was frozen as the season asks: in time, before any question, and not changed since."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from benchouse_pipeline.runs.attempts import entrant_of, folded, may_count
from benchouse_pipeline.runs.layer_store import LayerRecord, LayerStore
from benchouse_pipeline.runs.records import Run, RunLayer
from benchouse_pipeline.runs.store import run_folders
from benchouse_pipeline.season_state import SeasonTerms

NOT_FROZEN = "layer not frozen"
CHANGED = "layer changed after it was frozen"
AFTER_QUESTIONS = "layer frozen after the entrant saw questions"
NO_ONBOARDING = "layer frozen without onboarding"


@dataclass(frozen=True)
class Entrant:
    """What our own records say of one."""

    terms: SeasonTerms
    # Oldest first.
    records: Sequence[LayerRecord]
    # When it was first asked a question, or given a pack.
    saw_questions_at: datetime | None

    @property
    def onboarded_at(self) -> datetime | None:
        return next((record.at for record in self.records if record.event == "onboarded"), None)

    @property
    def freezes(self) -> list[LayerRecord]:
        return [record for record in self.records if record.event == "frozen"]

    def standing(self) -> LayerRecord | None:
        """The last that was frozen properly. Starting a run does not replace one that was frozen by command."""
        proper = [record for record in self.freezes if not self._faults_of(record)]
        return next(reversed([record for record in proper if record.by_command] or proper), None)

    def freeze_of(self, layer: RunLayer) -> LayerRecord | None:
        records = (self.standing(), *self.freezes)
        return next((record for record in records if record and record.layer == layer), None)

    def hours_taken(self, freeze: LayerRecord) -> float | None:
        started = self.onboarded_at
        return (freeze.at - started).total_seconds() / 3600 if started and started <= freeze.at else None

    def faults(self, layer: RunLayer | None, started_at: datetime) -> list[str]:
        """Why a run that began then, with this layer, is not ranked. None is a layer that is only a label."""
        was_onboarded = self.onboarded_at is not None and self.onboarded_at <= started_at
        if layer is None:
            return [NOT_FROZEN] * (was_onboarded or self.terms.onboarding_required)
        # An open season's questions are public, so there the rules bind only those who took them on.
        if layer.is_reference or not (was_onboarded or self.terms.onboarding_hours):
            return []
        if standing := self.standing():
            return [] if standing.layer == layer else [CHANGED]
        freeze = self.freeze_of(layer)
        return self._faults_of(freeze) if freeze else [NOT_FROZEN]

    def _faults_of(self, freeze: LayerRecord) -> list[str]:
        limit, taken = self.terms.onboarding_hours, self.hours_taken(freeze)
        faults = []
        if limit and taken is None:
            faults.append(NO_ONBOARDING)
        if limit and taken and taken > limit:
            faults.append(f"layer frozen late (after {taken:.1f} h, not within {limit:g} h)")
        if self.saw_questions_at and self.saw_questions_at < freeze.at:
            faults.append(AFTER_QUESTIONS)
        return faults


class Entrants:
    def __init__(self, terms: SeasonTerms, records: Iterable[LayerRecord], asked: Iterable[Run]) -> None:
        """`asked` has the season's runs that were put a question: trials, imports and invalidated ones too."""
        self._terms = terms
        self._records: dict[str | None, list[LayerRecord]] = defaultdict(list)
        self._asked_at: dict[str, list[datetime]] = defaultdict(list)
        for record in records:
            self._records[record.entrant and folded(record.entrant)].append(record)
        for run in asked:
            if may_count(run.is_control, run.purpose):
                self._asked_at[entrant_of(run)].append(run.receipt.started_at)

    @classmethod
    def of(cls, store: LayerStore, terms: SeasonTerms) -> "Entrants":
        folders = (folder for folder in run_folders(store.home) if folder.path.name.startswith(store.season_id))
        asked = [run for folder in folders if (run := folder.run()).season == store.season_id and folder.was_asked()]
        return cls(terms, store.records(), asked)

    def names(self) -> list[str]:
        """Those with a record, as it was first spelt."""
        return sorted(name for records in self._records.values() if records and (name := records[0].entrant))

    def named(self, name: str, *, imported: bool = False) -> Entrant:
        """A pack that went to nobody in particular may be the one that an imported run was made on."""
        own = self._records[folded(name)]
        packs = [record.at for record in (*own, *(self._records[None] if imported else ())) if record.event == "pack"]
        return Entrant(self._terms, own, min([*packs, *self._asked_at[folded(name)]], default=None))
