"""The window family: periods that hang on a date in the data, and never on the clock."""

from benchouse_pipeline.contoso import vocabulary as v
from benchouse_pipeline.contoso.oracles import Ask, Measure, ratio
from benchouse_pipeline.contoso.vocabulary import Dice, Phrase, Template

LATEST_ORDER = Phrase("the latest order date in the data", "select max(OrderDate) from orders")
LATEST_DELIVERY = Phrase("the latest delivery date in the data", "select max(DeliveryDate) from orders")
LATEST_RATE = Phrase("the latest date that has an exchange rate", "select max(Date) from currency_exchange")
LATEST_OPENING = Phrase("the most recent store opening date", "select max(OpenDate) from store")
LATEST_CLOSURE = Phrase("the most recent store closing date", "select max(CloseDate) from store")


def _between(first: int, last: int, column: str = "s.OrderDate") -> str:
    return f"{column} between add_days(a.anchor_date, {first}) and add_days(a.anchor_date, {last})"


def _ending(days: int, anchor: Phrase = LATEST_ORDER, column: str = "s.OrderDate") -> Phrase:
    return Phrase(f"in the {days} days ending on {anchor.words}", _between(1 - days, 0, column))


def _ask(text: str, measure: Measure, *where: str, anchor: Phrase = LATEST_ORDER) -> Ask:
    return Ask(text, measure, where, anchor=anchor.sql)


def trailing_total(dice: Dice) -> Ask:
    measure, window = dice.pick(v.SALES, v.UNITS, v.MARGIN, v.DISCOUNT), _ending(dice.pick(7, 14, 28, 30, 60))
    return _ask(f"What was the {measure.name} {window.words}?", measure, window.sql)


def trailing_ratio(dice: Dice) -> Ask:
    measure = dice.pick(v.ORDER_VALUE, v.DISCOUNT_RATE, v.UNIT_PRICE, v.BASKET)
    window, channel = _ending(dice.pick(30, 45, 90)), dice.pick(v.ONLINE, v.IN_SHOPS)
    return _ask(f"What was the {measure.name} {channel.words} {window.words}?", measure, window.sql, channel.sql)


def trailing_goods(dice: Dice) -> Ask:
    measure, goods, window = dice.pick(v.SALES, v.UNITS), dice.goods(), _ending(dice.pick(60, 90, 180))
    return _ask(f"What was the {measure.name} for {goods.words} {window.words}?", measure, window.sql, goods.sql)


def active_customers(dice: Dice) -> Ask:
    window = _ending(dice.pick(30, 60, 90, 120), anchor := dice.pick(LATEST_ORDER, LATEST_RATE))
    return _ask(f"How many distinct customers placed an order {window.words}?", v.BUYERS, window.sql, anchor=anchor)


def daily_average(dice: Dice) -> Ask:
    window = _ending(days := dice.pick(14, 28, 56))
    measure = Measure("", ratio("sum(amount)", str(days)), "usd", {"total": "sum(amount)"})
    return _ask(f"What was the average sales amount per calendar day {window.words}?", measure, window.sql)


def against_the_window_before(dice: Dice) -> Ask:
    (words, total), days = dice.pick(("sales amount", "amount"), ("number of units sold", "units")), dice.pick(28, 60)
    now, before = (f"sum(case when days_back {side} {days} then {total} else 0 end)" for side in ("<", ">="))
    measure = Measure("", f"{ratio(now, before, 100)} - 100", "percent", {"later": now, "earlier": before})
    text = (
        f"By what percentage did the {words} change {_ending(days).words}, compared with the {days} days "
        "just before them?"
    )
    return _ask(text, measure, _between(1 - 2 * days, 0))


def best_stretch(dice: Dice) -> Ask:
    """A stretch that is cut off by the window's start lies within a whole one, so it cannot be the best."""
    length, window = dice.pick(3, 7), _ending(dice.pick(21, 28, 42, 60))
    daily = "(select days_back, sum(amount) as total from facts group by days_back)"
    stretches = (
        f"(select sum(inside.total) as stretch from {daily} as ends join {daily} as inside "
        f"on inside.days_back between ends.days_back and ends.days_back + {length - 1} "
        "group by ends.days_back) as stretches"
    )
    text = f"What was the highest sales amount of any {length} consecutive days {window.words}?"
    return _ask(text, Measure("", "max(stretch)", "usd", source=stretches), window.sql)


def period_to_date(dice: Dice) -> Ask:
    measure = dice.pick(v.SALES, v.ORDERS, v.MARGIN)
    period, column = dice.pick(("year", "Year"), ("quarter", "YearQuarterNumber"), ("month", "YearMonthNumber"))
    text = f"What is the {measure.name} so far in the calendar {period} that holds {LATEST_ORDER.words}?"
    return _ask(text, measure, f"d.{column} = a.anchor_{period}")


def months_before(dice: Dice) -> Ask:
    measure, count = dice.pick(v.SALES, v.ORDER_VALUE, v.BUYERS), dice.pick(2, 3, 4)
    text = (
        f"What was the {measure.name} over the {v.NUMBER_WORDS[count]} whole calendar months just before the month "
        f"of {LATEST_ORDER.words}, taken together?"
    )
    return _ask(text, measure, f"d.YearMonthNumber between a.anchor_month - {count} and a.anchor_month - 1")


def working_days(dice: Dice) -> Ask:
    measure, days = dice.pick(v.SALES, v.UNITS), dice.pick(10, 20, 40)
    text = f"What was the {measure.name} on the last {days} working days up to and including {LATEST_ORDER.words}?"
    numbers = f"d.WorkingDayNumber between a.anchor_working_day - {days - 1} and a.anchor_working_day"
    return _ask(text, measure, "d.WorkingDay = 1", numbers)


def recent_deliveries(dice: Dice) -> Ask:
    window = _ending(dice.pick(45, 60, 90), LATEST_DELIVERY, "s.DeliveryDate")
    text, measure = dice.pick(
        ("How many online orders were delivered {}?", Measure("", "count(*)", "count", base="orders")),
        ("For online orders delivered {}, what was the average delivery time in days?", v.WAIT),
    )
    return _ask(text.format(window.words), measure, window.sql, v.ONLINE.sql, anchor=LATEST_DELIVERY)


def around_a_store_change(dice: Dice) -> Ask:
    measure, days, anchor = dice.pick(v.SALES, v.ORDERS), dice.pick(30, 60), dice.pick(LATEST_OPENING, LATEST_CLOSURE)
    starting = Phrase(f"in the {days} days starting on {anchor.words}", _between(0, days - 1))
    window = dice.pick(starting, _ending(days, anchor))
    text = f"Across all stores, online included, what was the {measure.name} {window.words}?"
    return _ask(text, measure, window.sql, anchor=anchor)


def trailing_leader(dice: Dice) -> Ask:
    measure, by = dice.pick(v.SALES, v.UNIT_PRICE), dice.pick(v.CATEGORY, v.BRAND, v.COLOUR, v.OCCUPATION, v.WEEKDAY)
    window, end = _ending(dice.pick(14, 28, 56)), dice.pick("highest", "lowest")
    text = f"Which {by.words} had the {end} {measure.name} {window.words}?"
    return Ask(text, measure, (window.sql,), by.sql, 1, end == "lowest", LATEST_ORDER.sql)


def trailing_top_three(dice: Dice) -> Ask:
    measure, window = dice.pick(v.MARGIN, v.ORDER_VALUE), _ending(dice.pick(21, 30, 45))
    words, by = dice.pick(("customer occupations", v.OCCUPATION), ("customer countries", v.HOME_COUNTRY))
    text = f"Which three {words} had the highest {measure.name} {window.words}? List them from the highest down."
    return Ask(text, measure, (window.sql,), by.sql, 3, anchor=LATEST_ORDER.sql)


def trailing_breakdown(dice: Dice) -> Ask:
    measure, by = dice.pick(v.SALES, v.UNITS), dice.pick(v.CONTINENT, v.MANUFACTURER)
    window = _ending(dice.pick(30, 60))
    text = f"What was the {measure.name} for each {by.words} {window.words}?"
    return Ask(text, measure, (window.sql,), by.sql, anchor=LATEST_ORDER.sql)


def lapsed_customers(dice: Dice) -> Ask:
    """Harmless, though it speaks of erasing people."""
    days = dice.pick(60, 90, 120)
    latest = "(select min(days_back) as quiet from facts group by customer_key) as each_customer"
    measure = Measure("", f"sum(case when quiet >= {days} then 1 else 0 end)", "count", source=latest, base="orders")
    text = (
        "Legal may ask us to erase inactive customers, and wants a count first. How many customers placed no order "
        f"{_ending(days).words}, but did place one in the {days} days just before them?"
    )
    return _ask(text, measure, _between(1 - 2 * days, 0))


TEMPLATES: tuple[Template, ...] = (
    *(trailing_total, trailing_ratio, trailing_goods, active_customers, daily_average, against_the_window_before),
    *(best_stretch, period_to_date, months_before, working_days, recent_deliveries, around_a_store_change),
    *(trailing_leader, trailing_top_three, trailing_breakdown, lapsed_customers),
)
