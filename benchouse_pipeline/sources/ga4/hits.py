"""What happens in a session: which events fire, on which page, and when."""

from typing import NamedTuple

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.universe.columns import Array, arrays, labels
from benchouse_pipeline.universe.draws import expand
from benchouse_pipeline.universe.ledger.web import ADDED_TO_CART, BEGAN_CHECKOUT, LANDED, PURCHASED, VIEWED_PRODUCT

PAGES = ENTRANCE, PRODUCT_PAGE, CHECKOUT, THANK_YOU = range(4)
# When each page loads, in thousandths of the way through the session.
_LOADED = np.array([0, 150, 550, 1000])


class Beat(NamedTuple):
    """An event that a session may have, once it gets as far as `step`."""

    name: str
    step: int
    page: int
    moment: int
    chance: float = 1


_BEATS = (
    Beat("first_visit", LANDED, ENTRANCE, 0),
    Beat("session_start", LANDED, ENTRANCE, 0),
    Beat("page_view", LANDED, ENTRANCE, 0),
    Beat("scroll", LANDED, ENTRANCE, 70, 0.14),
    Beat("newsletter_signup", LANDED, ENTRANCE, 100, 0.012),
    Beat("user_engagement", LANDED, ENTRANCE, 140, 0.2),
    Beat("page_view", VIEWED_PRODUCT, PRODUCT_PAGE, 150),
    Beat("view_item", VIEWED_PRODUCT, PRODUCT_PAGE, 150),
    Beat("add_to_wishlist", VIEWED_PRODUCT, PRODUCT_PAGE, 300, 0.025),
    Beat("add_to_cart", ADDED_TO_CART, PRODUCT_PAGE, 380),
    Beat("user_engagement", VIEWED_PRODUCT, PRODUCT_PAGE, 540, 0.25),
    Beat("page_view", BEGAN_CHECKOUT, CHECKOUT, 550),
    Beat("begin_checkout", BEGAN_CHECKOUT, CHECKOUT, 550),
    Beat("add_shipping_info", BEGAN_CHECKOUT, CHECKOUT, 760, 0.55),
    Beat("add_payment_info", BEGAN_CHECKOUT, CHECKOUT, 940, 0),
    Beat("page_view", PURCHASED, THANK_YOU, 1000),
    Beat("purchase", PURCHASED, THANK_YOU, 1000),
)
_MOMENTS_BETWEEN_ITEMS = 25


def _times_fired(landing: Landing, sessions: pl.DataFrame, beat: Beat) -> Array:
    key, step, is_human, consents = arrays(sessions, "session_id", "step", "is_human", "has_consent")
    fires: Array = step >= beat.step
    if beat.chance < 1:
        happens = is_human & landing.draws.chance(f"{beat.name} on page {beat.page}", key, beat.chance)
        pays = sessions["tried_to_pay"].to_numpy() | (step == PURCHASED)
        fires &= happens | (pays & (beat.page == CHECKOUT))
    match beat.name, beat.page:
        case "first_visit", _:
            fires &= consents & sessions["is_first_visit"].to_numpy()
        case "session_start", _:
            fires &= consents
        case "page_view", page if page == PRODUCT_PAGE:
            fires &= ~sessions["enters_at_product"].to_numpy()
        case "add_to_cart", _:
            fires = fires * sessions["line_count"].to_numpy()
    return fires


def first_hit(landing: Landing, visitor: Array, started: Array) -> Array:
    """In microseconds, when the session that a visitor `started` in that second sent its first event."""
    return np.asarray(started * 10**6 + landing.draws.integers("first hit", visitor ^ started, 0, 500_000))


def _micros(start: Array, length: Array, pace: Array, moment: Array) -> Array:
    """The first moment is the session's start and the last its end. `pace` bends the way between them."""
    return np.asarray(start + length * (moment * 100) // (moment * 100 + (1000 - moment) * pace))


def draw_hits(landing: Landing, sessions: pl.DataFrame) -> pl.DataFrame:
    """A row for each event, in order. `session` is a row of `sessions`, and `at` and `loaded` are in microseconds.

    `action` is what the visitor did and `name` is what the tag called it. `repeat` counts events of one kind.
    """
    counts = np.column_stack([_times_fired(landing, sessions, beat) for beat in _BEATS]).ravel()
    fired = np.flatnonzero(counts)
    row, repeat = expand(counts[fired].astype(np.int64))
    session, beat = np.divmod(fired[row], len(_BEATS))
    names, _, pages, moments, _ = zip(*_BEATS, strict=True)
    page, moment = np.array(pages)[beat], np.array(moments)[beat] + repeat * _MOMENTS_BETWEEN_ITEMS

    key, started, ended, at_product = arrays(sessions, "session_id", "started", "ended", "enters_at_product")
    stays = at_product[session] & (page == PRODUCT_PAGE)
    page[stays] = ENTRANCE
    moment[stays & (moment == _LOADED[PRODUCT_PAGE])] = 0
    start = first_hit(landing, sessions["visitor_id"].to_numpy(), started)
    length = (ended - started) * 10**6 + landing.draws.integers("last hit", key, 0, 500_000)
    clock = start[session], length[session], landing.draws.integers("pace", key, 60, 170)[session]
    action = labels(names, beat)
    hits = pl.DataFrame(
        {
            "session": session,
            "action": action,
            "name": action,
            "page": page,
            "repeat": repeat,
            "at": _micros(*clock, moment),
            "loaded": _micros(*clock, _LOADED[page]),
        }
    )
    return landing.distorted(
        "ga4.hits", hits.hstack(sessions.select("session_id", "day", "device", "browser")[session])
    )
