"""What tasks are made of: measures, breakdowns, filters and periods, each with its words and its SQL."""

from calendar import month_name, monthrange
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from benchouse_pipeline.bank.goldens import Unit
from benchouse_pipeline.contoso.customers import OCCUPATIONS
from benchouse_pipeline.contoso.oracles import Ask, Base, Measure, ratio
from benchouse_pipeline.contoso.places import COUNTRIES
from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.contoso.products import BRANDS, CATEGORIES, COLOURS
from benchouse_pipeline.contoso.schema import ONLINE_STORE
from benchouse_pipeline.universe.draws import Draws

T = TypeVar("T")


def quotient(name: str, top: str, bottom: str, unit: Unit, base: Base = "sales") -> Measure:
    value = ratio(top, bottom, 100 if unit == "percent" else 1)
    return Measure(name, value, unit, {"numerator": top, "denominator": bottom}, base=base)


SALES = Measure("sales amount", "sum(amount)", "usd")
COST = Measure("total cost", "sum(cost)", "usd")
MARGIN = Measure("margin in dollars", "sum(amount - cost)", "usd", {"sold": "sum(amount)", "spent": "sum(cost)"})
DISCOUNT = Measure("total discount", "sum(listed - amount)", "usd", {"gross": "sum(listed)", "net": "sum(amount)"})
UNITS = Measure("number of units sold", "sum(units)", "count")
LINES = Measure("number of order lines", "count(*)", "count")
ORDERS = Measure("number of orders", "count(distinct order_key)", "count")
BUYERS = Measure("number of distinct customers who ordered", "count(distinct customer_key)", "count")
ORDER_VALUE = quotient("average order value", "sum(amount)", "count(distinct order_key)", "usd")
UNIT_PRICE = quotient("average net price per unit sold", "sum(amount)", "sum(units)", "usd")
MARGIN_RATE = quotient("margin percentage", "sum(amount - cost)", "sum(amount)", "percent")
DISCOUNT_RATE = quotient("discount rate", "sum(listed - amount)", "sum(listed)", "percent")
BASKET = quotient("average number of units per order", "sum(units)", "count(distinct order_key)", "ratio")
WAIT = quotient("average delivery time in days", "sum(wait)", "count(*)", "days", base="orders")


def share_of(total: str) -> Measure:
    """The percentage of a sum that comes from the rows where the task's own fact `chosen` is 1."""
    return quotient("", f"sum(chosen * {total})", f"sum({total})", "percent")


def flag(condition: str) -> dict[str, str]:
    return {"chosen": f"case when {condition} then 1 else 0 end"}


@dataclass(frozen=True)
class Phrase:
    """A condition, or the column of a breakdown."""

    words: str
    sql: str


CATEGORY = Phrase("product category", "p.CategoryName")
SUBCATEGORY = Phrase("product subcategory", "p.SubCategoryName")
BRAND = Phrase("brand", "p.Brand")
MANUFACTURER = Phrase("manufacturer", "p.Manufacturer")
COLOUR = Phrase("product colour", "p.Color")
HOME_COUNTRY = Phrase("customer country", "c.CountryFull")
CONTINENT = Phrase("customer continent", "c.Continent")
OCCUPATION = Phrase("customer occupation", "c.Occupation")
STORE_STATE = Phrase("state or region", "st.State")
WEEKDAY = Phrase("day of the week", "d.DayofWeek")
MONTH = Phrase("month", "d.YearMonth")

ONLINE = Phrase("in the online store", f"s.StoreKey = {ONLINE_STORE}")
IN_SHOPS = Phrase("in physical stores", f"s.StoreKey <> {ONLINE_STORE}")
NUMBER_WORDS = {2: "two", 3: "three", 4: "four"}


class Dice:
    """One filling of a template. From one attempt to the next, each choice goes through all of its options."""

    def __init__(self, plan: Plan, draws: Draws, attempt: int = 0) -> None:
        self.plan, self._draws, self._attempt, self._turns = plan, draws, attempt, count()

    def among(self, options: Sequence[T]) -> T:
        deal, place = divmod(self._attempt, len(options))
        return self._draws.shuffled(f"{next(self._turns)} {deal}", options)[place]

    def pick(self, *options: T) -> T:
        return self.among(options)

    def whole_year(self) -> int:
        return self.among(range(self.plan.first.year, self.plan.last.year))

    def year(self) -> Phrase:
        year = self.whole_year()
        return months(f"in {year}", year, 1, 12)

    def quarter(self) -> Phrase:
        year, quarter = self.whole_year(), self.pick(1, 2, 3, 4)
        return months(f"in Q{quarter} {year}", year, 3 * quarter - 2, 3 * quarter)

    def month(self) -> Phrase:
        year, month = self.whole_year(), self.among(range(1, 13))
        return months(f"in {month_name[month]} {year}", year, month, month)

    def short_period(self) -> Phrase:
        return self.pick(self.quarter, self.month)()

    def category(self) -> Phrase:
        name = self.among(list(CATEGORIES))
        return Phrase(f"the {name} category", f"p.CategoryName = '{name}'")

    def brand(self) -> Phrase:
        name = self.among(list(BRANDS))
        return Phrase(f"the {name} brand", f"p.Brand = '{name}'")

    def colour(self) -> Phrase:
        name = self.among(list(COLOURS))
        return Phrase(f"{name.lower()} products", f"p.Color = '{name}'")

    def goods(self) -> Phrase:
        return self.pick(self.category, self.brand, self.colour)()

    def country(self) -> tuple[str, str]:
        """As a sentence has it, and as the data does."""
        name = self.among(COUNTRIES).name
        return "the " * name.startswith(("United", "Nether")) + name, name

    def residents(self) -> Phrase:
        words, name = self.country()
        return Phrase(f"customers who live in {words}", f"c.CountryFull = '{name}'")

    def workers(self) -> Phrase:
        name = self.among(list(OCCUPATIONS))
        return Phrase(f"customers who work as {name.lower()}s", f"c.Occupation = '{name}'")

    def shops(self) -> Phrase:
        words, name = self.country()
        return Phrase(f"physical stores in {words}", f"st.CountryName = '{name}'")


def months(words: str, year: int, first: int, last: int) -> Phrase:
    end = f"{year}-{last:02}-{monthrange(year, last)[1]}"
    return Phrase(words, f"s.OrderDate between '{year}-{first:02}-01' and '{end}'")


Template = Callable[[Dice], Ask]
