"""What Shopify keeps of the visit behind a checkout: the browser, the landing page and its tags."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.books import campaign_name_at
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.company.company import BROWSERS, DEVICES

_WEBKIT = "AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.3"
_BLINK = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/134.0.0.0"
_WINDOWS = "(Windows NT 10.0; Win64; x64"
_USER_AGENTS = {
    ("mobile", "Safari"): f"(iPhone; CPU iPhone OS 18_3 like Mac OS X) {_WEBKIT} Mobile/15E148 Safari/604.1",
    ("mobile", "Chrome"): f"(Linux; Android 10; K) {_BLINK} Mobile Safari/537.36",
    ("mobile", "Firefox"): "(Android 14; Mobile; rv:136.0) Gecko/136.0 Firefox/136.0",
    ("desktop", "Safari"): f"(Macintosh; Intel Mac OS X 10_15_7) {_WEBKIT} Safari/605.1.15",
    ("desktop", "Chrome"): f"{_WINDOWS}) {_BLINK} Safari/537.36",
    ("desktop", "Firefox"): f"{_WINDOWS}; rv:136.0) Gecko/20100101 Firefox/136.0",
    ("desktop", "Edge"): f"{_WINDOWS}) {_BLINK} Safari/537.36 Edg/134.0.0.0",
    ("tablet", "Safari"): f"(iPad; CPU OS 18_3 like Mac OS X) {_WEBKIT} Mobile/15E148 Safari/604.1",
    ("tablet", "Chrome"): f"(Linux; Android 14; Tablet) {_BLINK} Safari/537.36",
}
_REFERRERS = {
    "google": "https://www.google.example/",
    "bing": "https://www.bing.example/",
    "facebook": "https://m.facebook.example/",
    "instagram.com": "https://l.instagram.example/",
    "reviews.example": "https://reviews.example/buying-guides",
}
_TAGGED_MEDIUMS = ("cpc", "paid_social", "email")
# The ranges set aside for documentation.
_ADDRESSES = [f"{network}.{host}" for network in ("192.0.2", "198.51.100", "203.0.113") for host in range(1, 255)]


def arrival_columns(landing: Landing, frame: pl.DataFrame) -> dict[str, pl.Series]:
    categories = [category.name.lower().replace(" ", "-") for category in landing.company.catalogue.trade.categories]
    pages = [f"https://{landing.company.domain}/{page}" for page in ("", *(f"collections/{c}" for c in categories))]
    page = landing.draws.pick("landing page", frame["checkout_id"], [4] + [1] * len(categories))
    return {
        "landing_site_base_url": labels(pages, page),
        "referring_site": labels(map(_REFERRERS.get, landing.campaigns["source"]), frame["origin"]),
    }


def browser_columns(landing: Landing, orders: pl.DataFrame) -> dict[str, pl.Series]:
    agents = [f"Mozilla/5.0 {_USER_AGENTS.get((device, browser))}" for device in DEVICES for browser in BROWSERS]
    used = orders["device"].to_physical() * len(BROWSERS) + orders["browser"].to_physical()
    return {
        "client_details_user_agent": labels(agents, used),
        "browser_ip": labels(_ADDRESSES, landing.draws.integers("address", orders["customer_id"], 0, len(_ADDRESSES))),
    }


def url_tags(landing: Landing, orders: pl.DataFrame) -> pl.DataFrame:
    """Three tags for each order that came by an ad or an email."""
    origins = landing.campaigns
    tagged = orders.filter(origins["medium"].is_in(_TAGGED_MEDIUMS).gather(orders["origin"]))
    origin = tagged["origin"]
    campaign = campaign_name_at(landing, origin, tagged["ordered_at"]).cast(pl.String)
    values = [
        origins["source"].gather(origin),
        origins["medium"].gather(origin),
        campaign.fill_null(tagged["newsletter"].cast(pl.String)),
    ]
    row, key = np.divmod(np.arange(3 * len(tagged)), 3)
    return tagged.select("ordered_at", "updated_at", order_id="id")[row].with_columns(
        key=labels(("utm_source", "utm_medium", "utm_campaign"), key),
        value=pl.concat(values).gather(key * len(tagged) + row),
    )
