"""Where Contoso sells: countries, their regions, and a store in each region."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.contoso.schema import ONLINE_STORE


@dataclass(frozen=True)
class Country:
    code: str
    name: str
    continent: str
    currency: str


@dataclass(frozen=True)
class Region:
    country: Country
    code: str
    name: str
    city: str
    latitude: float
    longitude: float
    # Its share of the customers, roughly.
    weight: int


_US = Country("US", "United States", "North America", "USD")
_CA = Country("CA", "Canada", "North America", "CAD")
_GB = Country("GB", "United Kingdom", "Europe", "GBP")
_DE = Country("DE", "Germany", "Europe", "EUR")
_FR = Country("FR", "France", "Europe", "EUR")
_IT = Country("IT", "Italy", "Europe", "EUR")
_NL = Country("NL", "Netherlands", "Europe", "EUR")
_AU = Country("AU", "Australia", "Oceania", "AUD")
COUNTRIES = (_US, _CA, _GB, _DE, _FR, _IT, _NL, _AU)
REGIONS = (
    Region(_US, "TX", "Texas", "Austin", 30.3, -97.7, 8),
    Region(_US, "IL", "Illinois", "Chicago", 41.9, -87.9, 7),
    Region(_US, "CO", "Colorado", "Denver", 39.7, -105.0, 5),
    Region(_US, "FL", "Florida", "Orlando", 28.5, -81.4, 7),
    Region(_US, "OR", "Oregon", "Portland", 45.5, -122.7, 4),
    Region(_US, "AZ", "Arizona", "Phoenix", 33.4, -112.1, 4),
    Region(_CA, "ON", "Ontario", "Toronto", 43.9, -79.4, 5),
    Region(_CA, "QC", "Quebec", "Montreal", 45.5, -73.6, 3),
    Region(_CA, "AB", "Alberta", "Calgary", 51.0, -114.1, 3),
    Region(_GB, "ENG", "England", "Birmingham", 52.5, -1.9, 8),
    Region(_GB, "SCT", "Scotland", "Glasgow", 55.9, -4.3, 3),
    Region(_GB, "WLS", "Wales", "Cardiff", 51.7, -3.2, 3),
    Region(_DE, "BY", "Bavaria", "Munich", 48.1, 11.6, 5),
    Region(_DE, "HE", "Hesse", "Frankfurt", 50.1, 8.7, 4),
    Region(_DE, "SN", "Saxony", "Leipzig", 51.3, 12.4, 3),
    Region(_FR, "BRE", "Brittany", "Rennes", 48.1, -1.7, 4),
    Region(_FR, "NOR", "Normandy", "Rouen", 49.4, 1.1, 4),
    Region(_IT, "LOM", "Lombardy", "Milan", 45.5, 9.2, 4),
    Region(_IT, "TOS", "Tuscany", "Florence", 43.8, 11.3, 3),
    Region(_NL, "UT", "Utrecht", "Amersfoort", 52.2, 5.4, 3),
    Region(_NL, "GE", "Gelderland", "Arnhem", 52.0, 5.9, 3),
    Region(_AU, "VIC", "Victoria", "Melbourne", -37.6, 145.0, 4),
    Region(_AU, "QLD", "Queensland", "Brisbane", -27.5, 152.8, 3),
)
# Of the stores, this many open while the data runs, and as many others close.
_CHANGES = 3
_FOUNDED_DAYS_BEFORE = 12 * 365


def draw_stores(plan: Plan) -> pl.DataFrame:
    """In the order of REGIONS, and then the online store."""
    draws, ids = plan.draws.child("stores"), np.arange(len(REGIONS))
    turn = np.argsort(draws.bits("turn", ids)).argsort()
    changed_on = draws.integers("change", ids, 250, plan.days - 150)
    opened = np.where(turn < _CHANGES, changed_on, -draws.integers("opened", ids, 200, _FOUNDED_DAYS_BEFORE))
    closes = pl.Series((turn >= _CHANGES) & (turn < 2 * _CHANGES))
    shops = pl.DataFrame(
        {
            "StoreKey": 10 * (ids + 1),
            "StoreCode": ids + 1,
            "GeoAreaKey": ids + 1,
            "CountryCode": [region.country.code for region in REGIONS],
            "CountryName": [region.country.name for region in REGIONS],
            "State": [region.name for region in REGIONS],
            "OpenDate": plan.dates(opened),
            "CloseDate": plan.dates(changed_on).set(~closes, None),
            "Description": [f"Contoso Store {region.name}" for region in REGIONS],
            "SquareMeters": 35 * draws.integers("area", ids, 9, 61),
            "Status": ["Closed" if closed else None for closed in closes],
        }
    )
    online = pl.DataFrame(
        {
            "StoreKey": [ONLINE_STORE],
            "StoreCode": [-1],
            "GeoAreaKey": [-1],
            "CountryCode": ["--"],
            "CountryName": ["Online"],
            "State": ["Online"],
            "OpenDate": plan.dates(np.array([-_FOUNDED_DAYS_BEFORE])),
            "Description": ["Online store"],
        }
    )
    return pl.concat([shops, online], how="diagonal")
