"""Visits as facts: daily counts and ad costs for the whole season, and each session of the web period."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array, arrays, labels
from benchouse_pipeline.universe.company.calendar import MINUTE, seconds_of
from benchouse_pipeline.universe.company.company import DEVICES
from benchouse_pipeline.universe.company.marketing import DIRECT, EMAIL
from benchouse_pipeline.universe.draws import Ints, expand, grid
from benchouse_pipeline.universe.ledger.claims import claims
from benchouse_pipeline.universe.ledger.numbering import browser_of, looked_up, visitor_key
from benchouse_pipeline.universe.trade.baskets import product_weights
from benchouse_pipeline.universe.trade.simulation import Trade
from benchouse_pipeline.universe.trade.visits import MAX_VISITS, SLOTS, draw_place, time_of_day
from benchouse_pipeline.universe.world import World

# How far a session got.
LANDED, VIEWED_PRODUCT, ADDED_TO_CART, BEGAN_CHECKOUT, PURCHASED = range(5)
# Keeps the keys of lookers and email readers apart from those of shoppers.
_LOOKER, _READER = 2**58, 2**59
_LINKS = ("customer_id", "checkout_id", "order_id", "email_name")


class Storefront:
    """Makes the sessions for any run of days, so that no more than a chunk of them is ever in memory."""

    def __init__(self, world: World, trade: Trade, clicks: pl.DataFrame) -> None:
        """`clicks` are the emails whose click was only a look."""
        self.world, self.trade = world, trade
        customers = trade.shoppers.drop_nulls("customer_id").sort("customer_id")
        reader = customers.select("device", "place", first_key="key", first_at="at", first_origin="origin")
        clicked = seconds_of(clicks["clicked_at"])
        self.readers = clicks.select(
            "customer_id",
            key=pl.col("email_id") + _READER,
            email_name="name",
            at=clicked,
            day=world.calendar.day_of(clicked),
        ).hstack(reader[clicks["customer_id"] - 1])
        # By shopper and device, the row of the first visit: on another device, someone is a new visitor.
        self.first_visit = np.full((len(trade.shoppers), len(DEVICES)), len(trade.visits), dtype=np.int32)
        rows = np.arange(len(trade.visits), dtype=np.int32)
        shopper, device = arrays(trade.visits, "shopper", "device")
        np.minimum.at(self.first_visit, (shopper, device), rows)
        self.counts = trade.traffic.lookers.copy()
        np.add.at(self.counts, arrays(trade.visits, "day", "origin", "device"), 1)
        day, device = arrays(self.readers, "day", "device")
        np.add.at(self.counts[:, EMAIL], (day, device), 1)

    def traffic(self) -> pl.DataFrame:
        day, origin, device = np.nonzero(self.counts)
        return pl.DataFrame(
            {
                "day": self.world.calendar.dates.gather(day),
                **looked_up(self.world.company.origins, origin, "origin", "channel", "campaign"),
                "device": labels(DEVICES, device),
                "sessions": self.counts[day, origin, device],
            }
        )

    def ad_days(self) -> pl.DataFrame:
        """A row for each campaign and day on which it spent. Every click is a session."""
        world, spend = self.world, self.trade.traffic.spend_cents
        usual = np.where(world.company.origins["channel"] == "Paid Search", 22, 80)
        views_per_click = usual * world.rate("views", 1, twin=1.25) * world.drift("views", len(usual), 0.25)
        views_per_click *= world.draws.lognormal("views", grid(*spend.shape), 0.1)
        day, origin = np.nonzero(spend)
        clicks = self.counts.sum(axis=2)[day, origin]
        return pl.DataFrame(
            {
                "day": world.calendar.dates.gather(day),
                **looked_up(world.company.origins, origin, "origin", "platform", "campaign"),
                "spend_cents": spend[day, origin],
                "clicks": clicks,
                "impressions": np.ceil((clicks + 0.5) * views_per_click[day, origin]).astype(np.int64),
                **{name: claimed[day, origin] for name, claimed in claims(world, self.trade).items()},
            }
        )

    def _browsing(self, key: Array, day: Array, origin: Array) -> dict[str, Ints]:
        """How far someone who only looks gets, and at what."""
        interest = (
            self.world.rate("interest", 1, twin=1.25) * self.world.company.origins["intent"].to_numpy().clip(0.5) ** 0.5
        )
        steps = np.column_stack([np.full(len(interest), 52), 43 * interest, 5 * interest**2])
        return {
            "step": self.world.draws.pick("step", key, steps, origin),
            "product": self.world.draws.pick("viewed", key, product_weights(self.world), day),
        }

    def _lookers(self, days: range) -> pl.DataFrame:
        """Some are someone who looked a few days before, so they keep that visitor's id, place and first origin."""
        world, lookers = self.world, self.trade.traffic.lookers
        cell, slot = expand(lookers[days.start : days.stop].ravel())
        cell += days.start * lookers[0].size
        day, origin, device = np.unravel_index(cell, lookers.shape)
        key = _LOOKER + (cell * SLOTS + slot) * MAX_VISITS

        origins = world.company.origins
        comes_back = np.where(origins["returning"] > 0, world.rate("coming back", 0.45, twin=0.7), 0)
        first_day = (day - world.draws.integers("days away", key, 1, 21)).clip(0)
        first_origin = world.draws.pick("first origin", key, (origins["visits"] * ~origins["abroad"]).to_numpy())
        first_cell = np.ravel_multi_index((first_day, first_origin, device), lookers.shape)
        first_slot = world.draws.integers("first slot", key, 0, lookers.flat[first_cell])
        first_key = _LOOKER + (first_cell * SLOTS + first_slot) * MAX_VISITS
        returning = world.draws.chance("comes back", key, comes_back[origin]) & (lookers.flat[first_cell] > 0)
        returning &= ~world.draws.chance("comes back", first_key, comes_back[first_origin])
        first_key, first_day, first_origin = (
            np.where(returning, earlier, own)
            for earlier, own in ((first_key, key), (first_day, day), (first_origin, origin))
        )
        return pl.DataFrame(
            {
                "key": key,
                "at": time_of_day(world, key, day),
                "first_key": first_key,
                "first_at": time_of_day(world, first_key, first_day),
                "origin": origin,
                "first_origin": first_origin,
                "device": device,
                "place": draw_place(world, first_key, first_origin),
                **self._browsing(key, day, origin),
            }
        )

    def _buyers(self, days: range) -> pl.DataFrame:
        trade = self.trade
        low, high = np.searchsorted(trade.visits["day"].to_numpy(), (days.start, days.stop))
        visits = trade.visits[int(low) : int(high)]
        key, day, missed = arrays(visits, "key", "day", "missed_product")
        product = np.where(missed >= 0, missed, self._browsing(key, day, np.full(len(key), DIRECT))["product"])
        visit, bought = arrays(trade.lines, "visit", "product")
        ordered = np.flatnonzero(visits["ordered"])
        product[ordered] = bought[np.searchsorted(visit, (ordered + low).astype(visit.dtype))]
        first = self.first_visit[arrays(visits, "shopper", "device")]
        return visits.select(
            "key", "at", "origin", "device", "place", "customer_id", "checkout_id", "order_id",
            *trade.visits.select(first_key="key", first_at="at", first_origin="origin")[first],
            email_name=labels([*self.world.company.newsletters["name"], None], visits["newsletter"]).cast(pl.String),
            step=pl.when("ordered").then(PURCHASED).when("checked_out").then(BEGAN_CHECKOUT).otherwise(VIEWED_PRODUCT),
            product=product,
        )  # fmt: skip

    def _email_readers(self, days: range) -> pl.DataFrame:
        readers = self.readers.filter(pl.col("day").is_between(days.start, days.stop, closed="left"))
        key, day = arrays(readers, "key", "day")
        browsing = self._browsing(key, day, np.full(len(key), DIRECT))
        return readers.drop("day").with_columns(pl.col("email_name").cast(pl.String), origin=EMAIL, **browsing)

    def _start(self, key: Array, at: Array) -> Ints:
        """A session leads up to its visit's time, and never reaches back past midnight."""
        length = (2 * MINUTE * self.world.draws.lognormal("session length", key, 0.6)).astype(np.int64) + 30
        return np.maximum(at - length, self.world.calendar.midnight[self.world.calendar.day_of(at)])

    def sessions(self, days: range) -> pl.DataFrame:
        """A session ends at `ended_at`, which for one that reached the checkout is that checkout's time."""
        world, company = self.world, self.world.company
        visits = pl.concat([self._buyers(days), self._email_readers(days), self._lookers(days)], how="diagonal_relaxed")
        key, at, first_key, device = arrays(visits, "key", "at", "first_key", "device")
        visitor = visitor_key(first_key - first_key % MAX_VISITS, device)
        visits = (
            visits.with_columns(visitor_id=visitor, started=self._start(key, at))
            # A visitor and a starting second identify a session. Buyers come first, and so are kept.
            .unique(["visitor_id", "started"], keep="first", maintain_order=True)
            .sort("started", "key")
        )
        key, at, started, first_key, first_at, visitor, origin, first_origin, device, place, step, product = arrays(
            visits, "key", "at", "started", "first_key", "first_at", "visitor_id", "origin", "first_origin",
            "device", "place", "step", "product",
        )  # fmt: skip
        return visits.select(
            "visitor_id",
            *_LINKS,
            session_id="key",
            is_first_visit=key == first_key,
            first_seen_at=world.calendar.at(self._start(first_key, first_at)),
            ended_at=world.calendar.at(at),
            first_origin=first_origin.astype(np.int8),
            first_channel=labels(company.origins["channel"], first_origin),
            origin=origin.astype(np.int8),
            device=labels(DEVICES, device),
            browser=browser_of(world, visitor, device),
            place=place.astype(np.int8),
            step=step.astype(np.int8),
            purchases=(step == PURCHASED).astype(np.int8),
            # The product that it looked at, if it got that far.
            product=labels([*company.catalogue.products["product"], None], np.where(step > LANDED, product, -1)),
            **world.calendar.when("started", started),
            **looked_up(company.origins, origin, "channel", "campaign"),
            **looked_up(company.places, place, "country"),
        )
