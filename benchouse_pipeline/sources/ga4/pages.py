"""The pages that a session sees."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.ga4.hits import CHECKOUT, ENTRANCE, PRODUCT_PAGE, THANK_YOU
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import HEX, tokens
from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.company.marketing import DIRECT

_ARTICLES = ("Buying Guide", "Care and Repair")


def _slug(title: str) -> str:
    return "-".join("".join(letter if letter.isalnum() else " " for letter in title.lower()).split())


def _site_map(landing: Landing) -> pl.DataFrame:
    """The products' pages, then the collections', the journal's, and last the home page."""
    catalogue = landing.company.catalogue
    categories = [category.name for category in catalogue.trade.categories]
    articles = [f"{category} {kind}" for kind in _ARTICLES for category in categories]
    folders = {"products": list(catalogue.products["product"]), "collections": categories, "articles": articles}
    name = landing.company.name
    pages = [(f"/{folder}/{_slug(title)}", f"{title} – {name}") for folder in folders for title in folders[folder]]
    return pl.DataFrame([*pages, ("/", name)], schema=["path", "title"], orient="row")


def with_entrances(landing: Landing, sessions: pl.DataFrame) -> pl.DataFrame:
    """Adds `entrance`, a row of the site map. Links tend to lead deep into the shop, and typing to the home page."""
    key, origin, reads_journal = arrays(sessions, "session_id", "origin", "reads_journal")
    catalogue, draws = landing.company.catalogue, landing.draws
    products, categories = len(catalogue.products), len(catalogue.trade.categories)
    deep = draws.chance("deep link", key, np.where(origin == DIRECT, 0.3, 0.8))
    at_product = deep & sessions["product"].is_not_null().to_numpy() & draws.chance("product link", key, 0.8)
    collection = products + draws.integers("collection", key, 0, categories)
    article = collection + categories * (1 + draws.integers("article", key, 0, len(_ARTICLES)))
    entrance = np.select([at_product, reads_journal, deep], [sessions["product"].fill_null(0), article, collection], -1)
    return sessions.with_columns(entrance=entrance, enters_at_product=at_product)


def hit_pages(landing: Landing, sessions: pl.DataFrame, hits: pl.DataFrame) -> pl.DataFrame:
    """Each hit's hostname, page_location, page_title and page_referrer. A page's text is made once for all its hits."""
    session, page = arrays(hits, "session", "page")
    is_new = np.diff(session * 4 + page, prepend=-1) != 0
    seen = sessions.select("session_id", "host", "checkout_host", "query", "referrer", "entrance", "product")
    seen = seen[session[is_new]].with_columns(page=page[is_new])
    listed = _site_map(landing)[np.where(seen["page"] == PRODUCT_PAGE, seen["product"].fill_null(0), seen["entrance"])]
    token = tokens(landing.draws, "checkout page", seen["session_id"], 24, HEX, "/checkouts/")
    on, name = pl.col("page"), landing.company.name
    pages = seen.with_columns(
        hostname=pl.when(on >= CHECKOUT).then("checkout_host").otherwise("host"),
        path=pl.when(on >= CHECKOUT).then(token).otherwise(listed["path"]),
        query=pl.when(on == ENTRANCE)
        .then("query")
        .when(on == THANK_YOU)
        .then(pl.lit("/thank_you"))
        .otherwise(pl.lit("")),
        page_title=pl.when(on == CHECKOUT)
        .then(pl.lit(f"Checkout – {name}"))
        .when(on == THANK_YOU)
        .then(pl.lit(f"Thank you for your order – {name}"))
        .otherwise(listed["title"]),
    ).with_columns(page_location=pl.format("https://{}{}{}", "hostname", "path", "query"))
    referrer = (
        pl.when(on == ENTRANCE).then(pl.col("referrer").cast(pl.String)).otherwise(pl.col("page_location").shift())
    )
    named = pages.select("hostname", "page_location", "page_title", page_referrer=referrer)
    return pl.DataFrame(named[is_new.cumsum() - 1])
