"""What a trap is: something wrong or misleading in a source. It never changes the ledger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import Story

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing

# What the seed chose for a rotating trap: its dates, tag, account or share.
Particulars = Mapping[str, Any]
Edit = Callable[[pl.DataFrame, "Landing", Particulars], pl.DataFrame]


@dataclass(frozen=True)
class Trap:
    # Also the name of its rule in the reference layer.
    name: str
    # The schema that it is found in.
    source: str
    # One sentence, for the docs and for operators.
    summary: str
    # A query on the warehouse alone that gives rows if and only if the trap is there.
    evidence: str
    # Draws a rotating trap's particulars. A trap without it is a fact of its connector, there in every season.
    plan: Callable[[Company, Story, Draws], Particulars] | None = None
    # The particulars that its rule reads. The evidence query must reveal each, in a column of that name.
    parameters: tuple[str, ...] = ()
    # How it changes rows on their way in, by hook: a table, as "schema.table", or a connector's own name for
    # some earlier form of its rows. An edit sees one chunk at a time and must not depend on where chunks end.
    edits: Mapping[str, Edit] = field(default_factory=dict)
    # False for a trap that destroys information. It then stays within the season's unsettled last days.
    has_rule: bool = True

    @property
    def rotates(self) -> bool:
        return self.plan is not None
