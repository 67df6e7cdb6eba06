"""Where customers live, with each place's currency, tax and delivery terms."""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array
from benchouse_pipeline.universe.company.calendar import MONTHS
from benchouse_pipeline.universe.draws import Draws, Floats, Ints, grid


class Market(NamedTuple):
    country: str
    country_code: str
    currency: str
    locale: str
    continent: str
    sub_continent: str
    share: float
    usd_rate: float
    tax_title: str
    # Shoppers there expect prices with the tax in them.
    has_vat: bool
    shipping_cents: int
    transit_days: float
    promised_days: int


HOME = 0
MARKETS = (
    Market("United States", "US", "USD", "en_US", "Americas", "Northern America", 66, 1, "State Tax", False, 795, 3, 7),
    Market("Canada", "CA", "CAD", "en_CA", "Americas", "Northern America", 7, 0.73, "GST/HST", False, 1495, 5, 10),
    Market("United Kingdom", "GB", "GBP", "en_GB", "Europe", "Northern Europe", 7, 1.29, "GB VAT", True, 1795, 6, 12),
    Market("Germany", "DE", "EUR", "de_DE", "Europe", "Western Europe", 6, 1.1, "DE MwSt", True, 1895, 6, 12),
    Market("France", "FR", "EUR", "fr_FR", "Europe", "Western Europe", 5, 1.1, "FR TVA", True, 1895, 6.5, 12),
    Market("Australia", "AU", "AUD", "en_AU", "Oceania", "Australasia", 5, 0.66, "GST", True, 2295, 8, 15),
    Market("Japan", "JP", "JPY", "ja_JP", "Asia", "Eastern Asia", 4, 0.0067, "JCT", True, 2195, 7, 14),
)  # fmt: skip

# Country, city, region, its code, a postcode, latitude, longitude, and tax in basis points: main and local.
_PLACES = (
    ("US", "Los Angeles", "California", "CA", "90026", 34.05, -118.24, 725, 225),
    ("US", "San Diego", "California", "CA", "92104", 32.72, -117.16, 725, 50),
    ("US", "New York", "New York", "NY", "10025", 40.71, -74.01, 400, 488),
    ("US", "Buffalo", "New York", "NY", "14213", 42.89, -78.88, 400, 475),
    ("US", "Austin", "Texas", "TX", "78704", 30.27, -97.74, 625, 200),
    ("US", "Houston", "Texas", "TX", "77008", 29.76, -95.37, 625, 200),
    ("US", "Miami", "Florida", "FL", "33133", 25.76, -80.19, 600, 100),
    ("US", "Tampa", "Florida", "FL", "33606", 27.95, -82.46, 600, 150),
    ("US", "Chicago", "Illinois", "IL", "60647", 41.88, -87.63, 625, 400),
    ("US", "Seattle", "Washington", "WA", "98103", 47.61, -122.33, 650, 385),
    ("US", "Spokane", "Washington", "WA", "99203", 47.66, -117.43, 650, 250),
    ("US", "Denver", "Colorado", "CO", "80211", 39.74, -104.99, 290, 591),
    ("US", "Boulder", "Colorado", "CO", "80302", 40.01, -105.27, 290, 615),
    ("US", "Portland", "Oregon", "OR", "97214", 45.52, -122.68, 0, 0),
    ("US", "Boston", "Massachusetts", "MA", "02130", 42.36, -71.06, 625, 0),
    ("US", "Atlanta", "Georgia", "GA", "30307", 33.75, -84.39, 400, 490),
    ("US", "Phoenix", "Arizona", "AZ", "85016", 33.45, -112.07, 560, 300),
    ("US", "Minneapolis", "Minnesota", "MN", "55408", 44.98, -93.27, 688, 215),
    ("US", "Philadelphia", "Pennsylvania", "PA", "19147", 39.95, -75.17, 600, 200),
    ("US", "Raleigh", "North Carolina", "NC", "27608", 35.78, -78.64, 475, 250),
    ("US", "Columbus", "Ohio", "OH", "43202", 39.96, -83.0, 575, 175),
    ("US", "Salt Lake City", "Utah", "UT", "84105", 40.76, -111.89, 485, 290),
    ("CA", "Toronto", "Ontario", "ON", "M6J 1E6", 43.65, -79.38, 1300, 0),
    ("CA", "Vancouver", "British Columbia", "BC", "V5T 3E2", 49.28, -123.12, 500, 0),
    ("CA", "Calgary", "Alberta", "AB", "T2S 1Z6", 51.05, -114.07, 500, 0),
    ("GB", "London", "England", "ENG", "N16 0AS", 51.51, -0.13, 2000, 0),
    ("GB", "Manchester", "England", "ENG", "M20 2RN", 53.48, -2.24, 2000, 0),
    ("GB", "Edinburgh", "Scotland", "SCT", "EH6 8RG", 55.95, -3.19, 2000, 0),
    ("DE", "Berlin", "Berlin", "BE", "10437", 52.52, 13.4, 1900, 0),
    ("DE", "Munich", "Bavaria", "BY", "80469", 48.14, 11.58, 1900, 0),
    ("DE", "Hamburg", "Hamburg", "HH", "22765", 53.55, 9.99, 1900, 0),
    ("FR", "Paris", "Ile-de-France", "IDF", "75011", 48.86, 2.35, 2000, 0),
    ("FR", "Lyon", "Auvergne-Rhone-Alpes", "ARA", "69004", 45.76, 4.84, 2000, 0),
    ("AU", "Sydney", "New South Wales", "NSW", "2042", -33.87, 151.21, 1000, 0),
    ("AU", "Melbourne", "Victoria", "VIC", "3065", -37.81, 144.96, 1000, 0),
    ("JP", "Tokyo", "Tokyo", "JP-13", "154-0004", 35.68, 139.69, 1000, 0),
    ("JP", "Osaka", "Osaka", "JP-27", "550-0014", 34.69, 135.5, 1000, 0),
)
_PLACE_COLUMNS = (
    "country_code", "city", "region", "region_code", "postcode", "latitude", "longitude", "main_tax_bp", "local_tax_bp"
)  # fmt: skip
CURRENCIES = tuple(dict.fromkeys(market.currency for market in MARKETS))


def draw_places(draws: Draws) -> pl.DataFrame:
    """A row for each place, with its market's columns and its `weight` among customers."""
    markets = pl.DataFrame(MARKETS, schema_overrides=dict.fromkeys(("usd_rate", "transit_days"), pl.Float64))
    markets = markets.with_row_index("market").with_columns(
        pl.col("share") * draws.lognormal("market share", np.arange(len(MARKETS)), 0.22)
    )
    size = pl.lit(pl.Series(draws.lognormal("place size", np.arange(len(_PLACES)), 0.55)))
    return (
        pl.DataFrame(_PLACES, schema=_PLACE_COLUMNS, orient="row")
        .join(markets, on="country_code", maintain_order="left")
        .with_columns(weight=size)
        .with_columns(
            weight=(pl.col("weight") / pl.col("weight").sum().over("market") * pl.col("share")).round(6),
            tax_bp=pl.col("main_tax_bp") + pl.col("local_tax_bp"),
            currency_index=pl.col("currency").cast(pl.Enum(CURRENCIES)).to_physical(),
        )
    )


def draw_usd_rates(draws: Draws) -> Floats:
    """Dollars for one unit, by month and currency. The shop prices each month at that month's rate."""
    start = np.array([next(m.usd_rate for m in MARKETS if m.currency == code) for code in CURRENCIES])
    rates = start * draws.lognormal("exchange", grid(MONTHS + 1, len(CURRENCIES)), 0.015).cumprod(axis=0)
    rates[:, 0] = 1
    return np.asarray(rates.round(6))


def minor_units_per_unit(currency_index: Array) -> Ints:
    return np.where(currency_index == CURRENCIES.index("JPY"), 1, 100)


def in_minor_units(usd_cents: Array, usd_rate: Array, currency_index: Array) -> Ints:
    """A dollar amount in the smallest coin of the buyer's currency."""
    coins: Floats = usd_cents / usd_rate * minor_units_per_unit(currency_index) / 100
    return np.rint(coins).astype(np.int64)
