"""What a task asks, and the SQL that follows from it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from benchouse_pipeline.bank.goldens import Unit

Base = Literal["sales", "orders"]
# From scale 1 up, a task rests on more rows than three short pages hold, so that adding them up shows.
FEWEST_ROWS = 200

# By name: what a measure may use of a row. `s` is a row of sales, or of orders where that is the base.
FACTS = {
    "amount": "s.Quantity * s.NetPrice",
    "listed": "s.Quantity * s.UnitPrice",
    "cost": "s.Quantity * s.UnitCost",
    "units": "s.Quantity",
    "pounds": "s.Quantity * p.Weight",
    "order_key": "s.OrderKey",
    "customer_key": "s.CustomerKey",
    "wait": "days_between(s.OrderDate, s.DeliveryDate)",
    "days_back": "days_between(s.OrderDate, a.anchor_date)",
}
# By alias. A table is joined only if the query mentions it.
JOINS = {
    "p": "join product p on p.ProductKey = s.ProductKey",
    "c": "join customer c on c.CustomerKey = s.CustomerKey",
    "st": "join store st on st.StoreKey = s.StoreKey",
    "d": "join date d on d.Date = s.OrderDate",
    "x": "join currency_exchange x on x.Date = s.OrderDate and x.FromCurrency = 'USD' and x.ToCurrency = 'EUR'",
    "a": "cross join anchor a",
}
_ANCHOR = (
    "select Date as anchor_date, Year as anchor_year, YearMonthNumber as anchor_month, "
    "YearQuarterNumber as anchor_quarter, WorkingDayNumber as anchor_working_day from date where Date = ({})"
)


def ratio(top: str, bottom: str, times: int = 1) -> str:
    """Engines differ in what they make of whole numbers, of decimals and of zero under the line."""
    return f"{times} * " * (times != 1) + f"cast({top} as double precision) / nullif({bottom}, 0)"


@dataclass(frozen=True)
class Measure:
    # As a question names it, after "the". Empty where the question has words of its own for it.
    name: str
    # An aggregate of FACTS.
    value: str
    unit: Unit
    # What it is worked out from, for an agent that fetches these and does the last step itself.
    parts: Mapping[str, str] = field(default_factory=dict)
    # Where the measure needs a grouping of its own first.
    source: str = "facts"
    base: Base = "sales"


@dataclass(frozen=True)
class Ask:
    text: str
    measure: Measure
    where: tuple[str, ...] = ()
    # The column that the answer is broken down by.
    label: str | None = None
    # How many of the labels are asked for, best first. None is all of them, each with its figure.
    top: int | None = None
    lowest_first: bool = False
    # The query for the date that its window hangs on.
    anchor: str | None = None
    # Facts of its own, by name.
    facts: Mapping[str, str] = field(default_factory=dict)

    def columns(self) -> dict[str, str]:
        used = " ".join([self.measure.value, self.measure.source, *self.measure.parts.values()])
        named = {name: sql for name, sql in {**FACTS, **self.facts}.items() if re.search(rf"\b{name}\b", used)}
        return ({"label": self.label} if self.label else {}) | (named or {"order_key": FACTS["order_key"]})

    def aliases(self) -> list[str]:
        mentioned = " ".join([*self.columns().values(), *self.where])
        return [alias for alias in JOINS if re.search(rf"\b{alias}\.", mentioned)]

    def on_facts(self, select: str) -> str:
        """A whole query, in which `select` reads the rows that the task rests on from `facts`."""
        shown = ", ".join(f"{sql} as {name}" for name, sql in self.columns().items())
        lines = [f"select {shown}", f"from {self.measure.base} s", *(JOINS[alias] for alias in self.aliases())]
        lines += [f"where {' and '.join(self.where)}"] * bool(self.where)
        anchor = f"anchor as ({_ANCHOR.format(self.anchor)}),\n" if self.anchor else ""
        return f"with {anchor}facts as (\n    " + "\n    ".join(lines) + f"\n)\n{select}"

    def reduction(self, *, whole: bool = False) -> str:
        """From the facts to the answer. With `whole`, every label is kept, and not just those asked for."""
        measure = self.measure
        if not self.label:
            parts = "".join(f", {sql} as {name}" for name, sql in measure.parts.items())
            return f"select {measure.value} as value{parts} from {measure.source}"
        order = f"order by 2 {'asc' if self.lowest_first else 'desc'}, 1"
        cut = f" first_rows({self.top})" if self.top and not whole else ""
        return f"select label, {measure.value} as value from {measure.source} group by label {order}{cut}"

    def oracle(self) -> str:
        return self.on_facts(self.reduction())

    def rows(self) -> str:
        return self.on_facts(f"select * from facts order by {', '.join(self.columns())}")
