"""What an incident is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.conditions import Conditions

# Two whole weeks from a Monday, so that the fortnight before is a fair comparison.
WINDOW_DAYS = 14


@dataclass(frozen=True)
class Target:
    """The product, campaign or the like that an incident strikes: its name and its columns in the conditions."""

    name: str
    columns: tuple[int, ...] = ()


def whole_shop(company: Company) -> Sequence[Target]:
    return [Target("")]


@dataclass(frozen=True)
class IncidentKind:
    name: str
    # One sentence, with {subject}.
    cause: str
    apply: Callable[[Conditions, "Incident"], None]
    # The range that the seed draws the incident's strength from; `apply` gives it its meaning.
    strength: tuple[float, float]
    # A query on the facts, with $subject, for a `day` and a `value` that the incident moves up (1) or down (-1).
    signal: str
    direction: int
    targets: Callable[[Company], Sequence[Target]] = whole_shop
    needs_web: bool = False
    # How long after its window it still disturbs the business.
    wake_days: int = 7
    # An innocent event that could fairly be taken for this cause, and so never begins with it.
    resembles: str | None = None


@dataclass(frozen=True)
class Incident:
    kind: IncidentKind
    start: int
    target: Target
    strength: float
    # It shares its window with a larger cause.
    is_minor: bool = False

    @property
    def end(self) -> int:
        return self.start + WINDOW_DAYS

    @property
    def days(self) -> slice:
        return slice(self.start, self.end)

    @property
    def during(self) -> tuple[slice, list[int]]:
        """Its cells in a table of conditions."""
        return self.days, list(self.target.columns)

    @property
    def onwards(self) -> tuple[slice, list[int]]:
        """The same, for a change that is never undone."""
        return slice(self.start, None), list(self.target.columns)
