"""Every email sent to a subscriber, and what they did with it."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays, labels
from benchouse_pipeline.universe.company.calendar import HOUR, MINUTE, NEVER
from benchouse_pipeline.universe.draws import Ints, expand
from benchouse_pipeline.universe.trade.simulation import Trade
from benchouse_pipeline.universe.trade.visits import in_spam
from benchouse_pipeline.universe.world import World

FLOWS = ("Welcome", "Abandoned Checkout")
# An email's key is its shopper's times this, plus its newsletter's index or, for a flow, a number above those.
_PER_SHOPPER = 256


def unsubscribe_times(world: World, shoppers: pl.DataFrame) -> Ints:
    key, subscribed, last = arrays(shoppers, "key", "subscribed", "last_newsletter")
    sent = np.append(world.company.newsletters["sent"].to_numpy(), NEVER).take(last, mode="clip")
    return np.where(subscribed, sent + world.draws.integers("unsubscribes", key, 20 * MINUTE, 12 * HOUR), NEVER)


class Mailroom:
    """Makes the emails for any run of days, so that no more than a chunk of them is ever in memory."""

    def __init__(self, world: World, trade: Trade) -> None:
        self.world = world
        shoppers = trade.shoppers.with_columns(unsubscribed=unsubscribe_times(world, trade.shoppers))
        self.subscribers = shoppers.filter("subscribed").drop_nulls("customer_id").sort("customer_id")
        visits = trade.visits.select(
            "key", "number", "at", "newsletter", "customer_id", "checked_out", "ordered"
        ).hstack(shoppers.select("subscribed", "unsubscribed")[trade.visits["shopper"]])
        visits = visits.filter("subscribed").with_columns(shopper_key=pl.col("key") - pl.col("number"))
        self.led_to_visit = (
            visits.filter(pl.col("newsletter") >= 0)
            .group_by(key=pl.col("shopper_key") * _PER_SHOPPER + pl.col("newsletter"))
            .agg(visited=pl.col("at").min())
        )
        newsletters = len(world.company.newsletters)
        triggers = (
            (visits.filter("checked_out", number=0), 5 * MINUTE, pl.lit(0)),
            (visits.filter("checked_out", ordered=False), 4 * HOUR, pl.col("number").cast(pl.Int64) + 1),
        )
        self.flow_emails = pl.concat(
            triggered.filter(pl.col("at") + delay < pl.col("unsubscribed")).select(
                "customer_id",
                "shopper_key",
                slot=(newsletters + slot).cast(pl.Int64),
                message=pl.lit(newsletters + flow, dtype=pl.Int64),
                sent=pl.col("at") + delay,
                unsubscribed=pl.lit(NEVER),
            )
            for flow, (triggered, delay, slot) in enumerate(triggers)
        )

    def daily_counts(self) -> Ints:
        """Roughly how many emails go out on each day."""
        first, last = arrays(self.subscribers, "first_newsletter", "last_newsletter")
        counts = np.zeros(self.world.calendar.days, dtype=np.int64)
        for index, day in enumerate(self.world.company.newsletters["day"]):
            counts[day] = np.count_nonzero((first <= index) & (index <= last))
        return counts

    def _newsletter_emails(self, days: range) -> pl.DataFrame:
        sent, day = arrays(self.world.company.newsletters, "sent", "day")
        low, high = np.searchsorted(day, (days.start, days.stop))
        first, last = arrays(self.subscribers, "first_newsletter", "last_newsletter")
        row, step = expand((np.minimum(last + 1, high) - np.maximum(first, low)).clip(0))
        newsletter = np.maximum(first, low)[row] + step
        customer_id, key, unsubscribed = (
            c[row] for c in arrays(self.subscribers, "customer_id", "key", "unsubscribed")
        )
        return pl.DataFrame(
            {
                "customer_id": customer_id,
                "shopper_key": key,
                "slot": newsletter,
                "message": newsletter,
                "sent": sent[newsletter] + self.world.draws.integers("send delay", key + newsletter, 0, 10 * MINUTE),
                "unsubscribed": np.where(newsletter == last[row], unsubscribed, NEVER),
            }
        )

    def emails(self, days: range) -> pl.DataFrame:
        """`opened_at` is a person's first open. A click that `led_to_visit` is the start of a visit to buy."""
        world, calendar, draws = self.world, self.world.calendar, self.world.draws
        in_days = pl.col("sent").is_between(calendar.midnight[days.start], calendar.midnight[days.stop], closed="left")
        mails = (
            pl.concat([self._newsletter_emails(days), self.flow_emails.filter(in_days)])
            .with_columns(key=pl.col("shopper_key") * _PER_SHOPPER + pl.col("slot"))
            .sort("sent", "key")
            .join(self.led_to_visit, on="key", how="left", maintain_order="left")
            .with_columns(pl.col("visited").fill_null(NEVER))
        )
        key, shopper_key, slot, message, sent, unsubscribed, visited = arrays(
            mails, "key", "shopper_key", "slot", "message", "sent", "unsubscribed", "visited"
        )
        names, appeal = world.company.newsletters["name"], world.company.newsletters["appeal"].to_numpy()
        appeal = np.append(appeal, (1.9, 1.6))[message]
        keenness = world.rate("opens", 0.24, twin=1.25) * draws.lognormal("reads mail", shopper_key, 0.5)
        seen = ~in_spam(world, shopper_key, slot, calendar.day_of(sent))
        opens = seen & draws.chance("opens", key, keenness * appeal)
        opened = np.where(
            opens,
            sent + 2 * MINUTE + (2 * HOUR * draws.lognormal("open delay", key, 1)).astype(np.int64),
            NEVER,
        )
        clicks = draws.chance("clicks", key, world.rate("clicks", 0.075, twin=1.3) * appeal)
        clicked = np.where(clicks, opened + draws.integers("click delay", key, 20, 4 * MINUTE), NEVER)
        led_to_visit = visited < NEVER
        clicked = np.where(led_to_visit, visited - 15 * MINUTE, np.where(clicked < unsubscribed, clicked, NEVER))
        opened = np.minimum(opened, np.minimum(clicked, unsubscribed) - 30)
        return mails.select(
            "customer_id",
            email_id=pl.col("customer_id").cast(pl.Int64) * _PER_SHOPPER + pl.col("slot"),
            kind=labels(("newsletter", "flow"), (message >= len(names)).astype(np.int8)),
            name=labels([*names, *FLOWS], message),
            opened_at=calendar.at(opened),
            clicked_at=calendar.at(clicked),
            unsubscribed_at=calendar.at(unsubscribed),
            led_to_visit=led_to_visit,
            **calendar.when("sent", sent),
        )
