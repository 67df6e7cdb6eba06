"""The company as a whole."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from benchouse_pipeline.universe.company.calendar import Calendar
from benchouse_pipeline.universe.company.catalogue import Catalogue, draw_catalogue
from benchouse_pipeline.universe.company.geography import HOME, draw_places, draw_usd_rates
from benchouse_pipeline.universe.company.marketing import Offer, draw_newsletters, draw_offers, draw_origins
from benchouse_pipeline.universe.company.people import draw_people
from benchouse_pipeline.universe.draws import Draws, Floats

DEVICES = ("mobile", "desktop", "tablet")
BROWSERS = ("Safari", "Chrome", "Firefox", "Edge")
# By device, then browser.
BROWSER_SHARES = ((56, 42, 2, 0), (17, 58, 10, 15), (70, 30, 0, 0))
CARRIERS = ("UPS", "USPS", "FedEx", "DHL Express")
WAREHOUSES = ("Reno Warehouse", "Louisville Warehouse")
SUPPORT_STAFF = 6

_NAMES = (
    "Larkfield",
    "Northwold",
    "Tarnside",
    "Hollowpine",
    "Fernbrook",
    "Stonemere",
    "Wildacre",
    "Ashgrove",
)
_TIME_ZONES = ("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles")


@dataclass(frozen=True)
class Company:
    # For whatever else a season shares with its twin, such as the ids of products and campaigns.
    draws: Draws
    name: str
    domain: str
    calendar: Calendar
    places: pl.DataFrame
    usd_rates: Floats
    catalogue: Catalogue
    origins: pl.DataFrame
    offers: tuple[Offer, ...]
    newsletters: pl.DataFrame
    # name, email, and `pace`: how long each takes to reply, against the team's usual.
    staff: pl.DataFrame
    free_shipping_cents: int


def draw_company(seed: int, as_of: date) -> Company:
    draws = Draws.from_seed(seed).child("company")
    calendar = Calendar(as_of, draws.choice("time zone", _TIME_ZONES))
    catalogue = draw_catalogue(draws, calendar)
    name = f"{draws.choice('name', _NAMES)} {catalogue.trade.suffix}"
    domain = f"{name.lower().replace(' ', '')}.example"
    ids = np.arange(SUPPORT_STAFF)
    staff = draw_people(draws.child("staff"), ids, np.full(SUPPORT_STAFF, HOME)).select(
        name=pl.format("{} {}", "first_name", "last_name"),
        email=pl.col("email").str.replace("@.*", f"@{domain}"),
        pace=draws.lognormal("pace", ids, 0.3),
    )
    return Company(
        draws=draws,
        name=name,
        domain=domain,
        calendar=calendar,
        places=draw_places(draws),
        usd_rates=draw_usd_rates(draws),
        catalogue=catalogue,
        origins=draw_origins(draws, catalogue),
        offers=draw_offers(draws, calendar),
        newsletters=draw_newsletters(draws, calendar, catalogue),
        staff=staff,
        free_shipping_cents=draws.choice("free shipping", (10000, 12500, 15000)),
    )
