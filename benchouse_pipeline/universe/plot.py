"""A picture of the business, day by day."""

from io import BytesIO

import polars as pl
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.incidents.story import Story
from benchouse_pipeline.universe.ledger.store import Ledger


def plot_business(company: Company, story: Story, ledger: Ledger) -> bytes:
    """A PNG of orders, net sales, sessions and tickets, with the incidents shaded."""
    sales = ledger.scan("orders").filter(is_cancelled=False)
    series = {
        "Orders": sales.group_by(day="ordered_on").agg(value=pl.len()),
        "Net sales ($)": sales.group_by(day="ordered_on").agg(value=pl.col("net_cents").cast(pl.Int64).sum() / 100),
        "Sessions": ledger.scan("traffic").group_by("day").agg(value=pl.sum("sessions")),
        "Tickets": ledger.scan("tickets").group_by(day="created_on").agg(value=pl.len()),
    }
    days = pl.LazyFrame({"day": company.calendar.dates})
    figure = Figure(figsize=(10, 6.5))
    figure.subplots_adjust(left=0.09, right=0.98, top=0.86, bottom=0.05, hspace=0.12)
    panels = figure.subplots(len(series), sharex=True)
    for panel, (name, daily) in zip(panels, series.items(), strict=True):
        panel.plot(
            *days.join(daily, on="day", how="left").fill_null(0).sort("day").collect(), linewidth=0.7, color="#1f5f8b"
        )
        panel.set_ylabel(name)
        panel.set_ylim(bottom=0)
        panel.spines[["top", "right"]].set_visible(False)
        for incident in story.incidents:
            panel.axvspan(
                *map(company.calendar.date, (incident.start, incident.end)), color="#f0b67f", alpha=0.35, lw=0
            )
    for start in sorted({incident.start for incident in story.incidents}):
        names = " +\n".join(i.kind.name.replace("_", " ") for i in story.incidents if i.start == start)
        panels[0].text(
            company.calendar.date(start), 1.03, names, transform=panels[0].get_xaxis_transform(), size=7, rotation=25
        )
    panels[-1].xaxis.set_major_formatter(ConciseDateFormatter(panels[-1].xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
    figure.suptitle(f"{company.name}, by day", x=0.09, ha="left", y=0.99)
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
    return picture.getvalue()
