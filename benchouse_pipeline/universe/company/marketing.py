"""How the company finds customers: its traffic origins, promotions, discount codes and newsletters."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from benchouse_pipeline.universe.company.calendar import HOUR, Calendar
from benchouse_pipeline.universe.company.catalogue import Catalogue
from benchouse_pipeline.universe.draws import Draws


class Origin(NamedTuple):
    """Where a visit comes from: a paid campaign, or an unpaid source."""

    channel: str
    source: str
    medium: str
    # Its share of prospects' visits, how readily those buy, and its share of returning customers' visits.
    visits: float
    intent: float
    returning: float
    platform: str | None = None
    campaign: str | None = None
    campaign_type: str | None = None
    click_cents: float = 0
    # Aimed outside the home market, and run from the platform's second ad account.
    abroad: bool = False


DIRECT, EMAIL, ORGANIC_SEARCH, ORGANIC_SOCIAL = 0, 1, 2, 4
GOOGLE, META = "Google Ads", "Meta"


def draw_origins(draws: Draws, catalogue: Catalogue) -> pl.DataFrame:
    """A row for each origin. Orders, sessions and ad days point into it by `origin`."""
    first, second, third = (c.name for c in draws.shuffled("advertised", catalogue.trade.categories)[:3])
    search, social = ("Paid Search", "google", "cpc"), ("Paid Social", "facebook", "paid_social")
    rows = (
        Origin("Direct", "(direct)", "(none)", 12, 1.2, 42),
        Origin("Email", "klaviyo", "email", 0, 0, 0),
        Origin("Organic Search", "google", "organic", 17, 1.1, 24),
        Origin("Organic Search", "bing", "organic", 2, 1.1, 3),
        Origin("Organic Social", "instagram.com", "referral", 7, 0.3, 0),
        Origin("Referral", "reviews.example", "referral", 5, 1.2, 4),
        Origin(*search, 4, 2.0, 14, GOOGLE, "Brand Terms", "SEARCH", 55),
        Origin(*search, 6, 1.1, 0, GOOGLE, f"{first} Keywords", "SEARCH", 105),
        Origin(*search, 5, 1.1, 0, GOOGLE, f"{second} Keywords", "SEARCH", 95),
        Origin(*search, 9, 1.1, 3, GOOGLE, "PMax Bestsellers", "PERFORMANCE_MAX", 70),
        Origin(*search, 5, 1.0, 0, GOOGLE, "Overseas Generic", "SEARCH", 80, True),
        Origin(*social, 11, 0.8, 0, META, "Broad Prospecting", "PROSPECTING", 70),
        Origin(*social, 7, 0.9, 0, META, f"{third} Lookalikes", "PROSPECTING", 80),
        Origin(*social, 4, 1.5, 10, META, "Cart Retargeting", "RETARGETING", 100),
        Origin(*social, 6, 0.8, 0, META, "Global Reach", "PROSPECTING", 65, True),
    )
    ids = np.arange(len(rows))
    decimals = dict.fromkeys(("visits", "intent", "returning", "click_cents"), pl.Float64)
    return pl.DataFrame(rows, schema_overrides=decimals).with_columns(
        pl.col("visits") * draws.lognormal("origin visits", ids, 0.25),
        pl.col("intent") * draws.lognormal("origin intent", ids, 0.12),
        pl.col("click_cents") * draws.lognormal("origin click cost", ids, 0.2),
        origin=ids,
    )


@dataclass(frozen=True)
class Offer:
    """A discount code, and the share of its audience's orders that use it from `start` up to `end`."""

    code: str
    percent: int
    share: float
    start: int
    end: int
    audience: Literal["all", "first", "returning"] = "all"
    # How much it multiplies demand while it runs. Above 1, it is one of the year's promotions.
    lift: float = 1


def _nth_weekday(year: int, month: int, weekday: int, nth: int) -> date:
    first = date(year, month, 1)
    return first + timedelta(days=(weekday - first.weekday()) % 7 + 7 * (nth - 1))


def draw_offers(draws: Draws, calendar: Calendar) -> tuple[Offer, ...]:
    """Promotions first, since an order takes the first code that it qualifies for."""
    offers = []
    for year in range(calendar.first.year, calendar.as_of.year + 1):
        for name, begins, length, lift in (
            ("WINTER", _nth_weekday(year, 2, 0, 3) - timedelta(days=3), 4, 1.5),
            ("LABORDAY", _nth_weekday(year, 9, 0, 1) - timedelta(days=3), 4, 1.6),
            ("BLACKFRIDAY", _nth_weekday(year, 11, 3, 4), 5, 2.4),
        ):
            code, start = f"{name}{year}", calendar.day(begins)
            if 0 <= start <= calendar.days - length:
                percent, boost = draws.choice(code, (15, 20, 25)), draws.number(f"{code} lift", 0.9, 1.15)
                offers.append(Offer(code, percent, 0.8, start, start + length, lift=lift * boost))
    welcome, loyal = draws.choice("welcome", (10, 12, 15)), draws.choice("loyal", (10, 15))
    always = (0, calendar.days)
    offers.append(Offer(f"WELCOME{welcome}", welcome, draws.number("welcome use", 0.1, 0.2), *always, "first"))
    offers.append(Offer(f"THANKYOU{loyal}", loyal, draws.number("loyal use", 0.12, 0.3), *always, "returning"))
    for word in draws.shuffled("partners", ("PODCAST", "STUDENT", "CLUB", "MAGAZINE", "CREATOR", "EXPO"))[:3]:
        percent = draws.choice(word, (10, 15, 20))
        offers.append(Offer(f"{word}{percent}", percent, draws.number(f"{word} use", 0.02, 0.09), *always))
    offers.append(Offer(draws.choice("private", ("FAMILY40", "INSIDER40", "PRESS40")), 40, 0.004, *always))
    return tuple(offers)


_THEMES = (
    "Staff Picks",
    "New Arrivals",
    "Care Guide",
    "Top Rated",
    "Gift Ideas",
    "Back in Stock",
    "How We Make It",
)


def draw_newsletters(draws: Draws, calendar: Calendar, catalogue: Catalogue) -> pl.DataFrame:
    """A row for each weekly newsletter: name, subject, day, sent (in seconds) and how well it draws."""
    weekday = draws.integer("newsletter day", 1, 4)
    days = np.arange((weekday - calendar.first.weekday()) % 7 + 7, calendar.days, 7)
    categories = catalogue.trade.categories
    topics = [categories[index].name for index in draws.integers("topic", days, 0, len(categories))]
    themes = [_THEMES[index] for index in draws.integers("theme", days, 0, len(_THEMES))]
    return pl.DataFrame(
        {
            "name": [f"{calendar.date(int(day))} {theme}" for day, theme in zip(days, themes, strict=True)],
            "subject": [f"{theme}: {topic.lower()}" for theme, topic in zip(themes, topics, strict=True)],
            "day": days,
            "sent": calendar.midnight[days] + 9 * HOUR,
            "appeal": draws.lognormal("appeal", days, 0.1),
        }
    )
