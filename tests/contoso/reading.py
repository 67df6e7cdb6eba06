"""A second opinion on every golden: it reads the task's words, and works in Polars on the frames as drawn.

It shares no SQL, template or vocabulary with the generator.
"""

import re
from datetime import datetime, timedelta

import polars as pl
from polars import col

NUMBERS = {"two": 2, "three": 3, "four": 4}
PAID, LISTED, SPENT = (col("Quantity") * col(price) for price in ("NetPrice", "UnitPrice", "UnitCost"))
ORDERS, UNITS, IS_ONLINE = col("OrderKey").n_unique(), col("Quantity").sum(), col("Description") == "Online store"
# The first that a task's words match.
MEASURES = {
    "average order value": PAID.sum() / 100 / ORDERS,
    "net price per unit": PAID.sum() / 100 / UNITS,
    "units per order": UNITS / ORDERS,
    "margin percentage": 100 * (1 - SPENT.sum() / PAID.sum()),
    "discount rate": 100 * (1 - PAID.sum() / LISTED.sum()),
    "margin in dollars": (PAID - SPENT).sum() / 100,
    "total discount": (LISTED - PAID).sum() / 100,
    "total cost": SPENT.sum() / 100,
    "delivery time": (col("DeliveryDate") - col("OrderDate")).dt.total_days().filter(col("LineNumber") == 0).mean(),
    "How many pounds": (col("Quantity") * col("Weight")).sum() / ORDERS,
    "units sold": UNITS,
    "sales amount": PAID.sum() / 100,
    "order lines": pl.len(),
    r"distinct (\w+ )?customers": col("CustomerKey").n_unique(),
    "number of orders|How many (online )?orders": ORDERS,
}
BREAKDOWNS = {
    "product subcategor": col("SubCategoryName"),
    "product categor": col("CategoryName"),
    "brand": col("Brand"),
    "manufacturer": col("Manufacturer"),
    "product colour": col("Color"),
    "customer countr": col("CountryFull"),
    "customer continent": col("Continent"),
    "customer occupation": col("Occupation"),
    "state or region": col("State_store"),
    "day of the week": col("OrderDate").dt.strftime("%A"),
    "month": col("OrderDate").dt.strftime("%B %Y"),
}
COUNTRY = r"(?:the )?([A-Z][a-z]+(?: [A-Z][a-z]+)?)"
FILTERS = {
    r"the (\w+) category": lambda name: col("CategoryName") == name,
    r"the (\w+) brand": lambda name: col("Brand") == name,
    r"(?:for|on) ([a-z]+) products": lambda name: col("Color") == name.title(),
    rf"who live in {COUNTRY}": lambda name: col("CountryFull") == name,
    rf"physical stores in (?!Q\d){COUNTRY}": lambda name: col("CountryName") == name,
    r"work as (\w+)s\b": lambda name: col("Occupation") == name.title(),
    r"paid in ([A-Z]{3})": lambda code: col("CurrencyCode") == code,
    r"aged (\d+) or over": lambda age: col("Age") >= int(age),
    r"distinct (male|female)": lambda gender: col("Gender") == gender,
    r"larger than ([\d,]+) square": lambda area: col("SquareMeters") > int(area.replace(",", "")),
    r"more than ([\d.]+) euros": lambda rate: col("Exchange") > float(rate),
    r"on Saturdays": lambda: col("OrderDate").dt.weekday() == 6,
    r"in the online store|online order": lambda: IS_ONLINE,
    r"physical store": lambda: ~IS_ONLINE,
    r"in (\d{4})": lambda year: col("OrderDate").dt.year() == int(year),
    r"in Q(\d) (\d{4})": lambda q, year: (col("OrderDate").dt.quarter() == int(q)) & (col("Year") == int(year)),
    r"in ([A-Z][a-z]+ \d{4})": lambda month: (
        col("OrderDate").dt.truncate("1mo") == datetime.strptime(month, "%B %Y").date()
    ),
}
SHARES = {
    "came from the online store": IS_ONLINE,
    "not working days": col("WorkingDay") == 0,
    "another state or region": col("StateFull") != col("State_store"),
}


class Reader:
    def __init__(self, frames):
        euros = frames["currency_exchange"].filter(FromCurrency="USD", ToCurrency="EUR").select("Date", "Exchange")
        self.days = frames["date"]
        self.lines = (
            frames["order_rows"]
            .join(frames["orders"], on="OrderKey")
            .join(frames["customer"], on="CustomerKey")
            .join(frames["product"], on="ProductKey")
            .join(frames["store"], on="StoreKey", suffix="_store")
            .join(self.days.join(euros, on="Date"), left_on="OrderDate", right_on="Date")
        )
        self.anchors = {
            "latest order date": frames["orders"]["OrderDate"].max(),
            "latest delivery date": frames["orders"]["DeliveryDate"].max(),
            "has an exchange rate": euros["Date"].max(),
            "store opening date": frames["store"]["OpenDate"].max(),
            "store closing date": frames["store"]["CloseDate"].max(),
        }

    def value(self, text):
        """Shaped like a golden's value."""
        found = (make(*hit.groups()) for words, make in FILTERS.items() if (hit := re.search(words, text)))
        everything = self.lines.lazy().filter(True, *found)
        rows = everything.filter(self.window(text))
        measure = next((measure for words, measure in MEASURES.items() if re.search(words, text)), None)
        for words, label in BREAKDOWNS.items():
            if re.search(f"(?:[Ww]hich (?:three )?|for each ){words}", text):
                figures = (
                    rows.group_by(label).agg(measure.alias("figure")).sort("figure", descending="lowest" not in text)
                )
                figures = dict(figures.collect().rows())
                return figures if "for each" in text else list(figures)[:3] if "three" in text else next(iter(figures))
        if "just before them" in text:
            before = everything.filter(self.window(text, earlier=True))
            if "placed no order" in text:
                return one(before.join(rows, on="CustomerKey", how="anti"), col("CustomerKey").n_unique())
            return 100 * (one(rows, measure) / one(before, measure) - 1)
        return figure(text, rows, measure)

    def window(self, text, earlier=False):
        anchor = next((day for words, day in self.anchors.items() if words in text), None)
        day = col("DeliveryDate" if "delivered" in text else "OrderDate")
        if hit := re.search(r"in the (\d+) days (ending|starting) on", text):
            length = timedelta(int(hit[1]))
            if hit[2] == "starting":
                return day.is_between(anchor, anchor + length, closed="left")
            return day.is_between(anchor - length * (1 + earlier), anchor - length * earlier, closed="right")
        if hit := re.search(r"calendar (year|quarter|month) that holds", text):
            unit = {"year": "1y", "quarter": "1q", "month": "1mo"}[hit[1]]
            return day >= pl.lit(anchor).dt.truncate(unit)
        if hit := re.search(r"the (\w+) whole calendar months", text):
            start = pl.lit(anchor.replace(day=1))
            return day.is_between(start.dt.offset_by(f"-{NUMBERS[hit[1]]}mo"), start, closed="left")
        if hit := re.search(r"last (\d+) working days", text):
            return day.is_in(self.days.filter(col("Date") <= anchor, WorkingDay=1)["Date"][-int(hit[1]) :].to_list())
        assert anchor is None
        return pl.lit(True)


def one(rows, measure):
    return rows.select(measure).collect().item()


def figure(text, rows, measure):
    for words, chosen in SHARES.items():
        if words in text:
            return 100 * one(rows.filter(chosen), measure) / one(rows, measure)
    if hit := re.search(r"more than \$([\d,]+)", text):
        totals = rows.group_by("OrderKey").agg(cents=PAID.sum())
        return one(totals, (col("cents") > 100 * int(hit[1].replace(",", ""))).sum())
    if hit := re.search(r"at least (\w+) orders", text):
        return one(rows.group_by("CustomerKey").agg(n=ORDERS), (col("n") >= NUMBERS[hit[1]]).sum())
    if hit := re.search(r"per calendar day in the (\d+) days", text):
        return one(rows, measure) / int(hit[1])
    if hit := re.search(r"any (\d+) consecutive days", text):
        daily = rows.group_by("OrderDate").agg(total=measure).sort("OrderDate")
        return one(daily, col("total").rolling_sum_by("OrderDate", f"{hit[1]}d").max())
    return one(rows, measure)
