"""All that a seed decides before any row is made, and the two steps that make the rows."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from benchouse_pipeline.sources.catalogue import TrapPlan, plan_traps
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.universe.company.company import Company, draw_company
from benchouse_pipeline.universe.incidents.story import Story, draw_story
from benchouse_pipeline.universe.ledger.store import Ledger
from benchouse_pipeline.universe.ledger.write import CHUNK_ROWS, write_ledger


@dataclass(frozen=True)
class SeasonPlan:
    company: Company
    story: Story
    traps: TrapPlan
    scale: float
    chunk_rows: int = CHUNK_ROWS

    @classmethod
    def draw(cls, seed: int, as_of: date, scale: float) -> "SeasonPlan":
        company = draw_company(seed, as_of)
        story = draw_story(company)
        return cls(company, story, plan_traps(company, story), scale)

    def write_ledger(self, folder: Path, is_twin: bool = False) -> Ledger:
        return write_ledger(folder, self.company, self.story, self.scale, is_twin, self.chunk_rows)

    def landing(self, ledger: Ledger, is_twin: bool = False) -> Landing:
        draws = self.company.draws.child("twin's sources" if is_twin else "sources")
        return Landing(self.company, self.story, ledger, self.traps, draws, self.chunk_rows)
