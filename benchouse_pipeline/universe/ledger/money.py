"""How money moved: payment attempts, gift cards, disputes, the card processor's balance and its payouts."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays, labels, portion
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, Calendar, seconds_of
from benchouse_pipeline.universe.company.geography import HOME, in_minor_units
from benchouse_pipeline.universe.draws import expand
from benchouse_pipeline.universe.ledger.numbering import looked_up, serial
from benchouse_pipeline.universe.world import World

GATEWAYS = ("paypal", "stripe", "gift_card")
DECLINE_CODES = ("card_declined", "insufficient_funds", "expired_card", "incorrect_cvc", "processing_error")
DISPUTE_REASONS = ("fraudulent", "product_not_received", "product_unacceptable", "unrecognized")
DISPUTE_FEE_CENTS = 1500
ENTRY_KINDS = ("charge", "refund", "dispute", "dispute_reversal")
SETTLEMENT_DAYS = 2


def with_gift_cards_spent(world: World, visits: pl.DataFrame) -> pl.DataFrame:
    """Adds `gift_card_paid_cents`. Most cards are spent, weeks after their sale, on a home order that costs more."""
    key, at, card = arrays(visits.filter(pl.col("gift_card_cents") > 0), "key", "at", "gift_card_cents")
    wanted_at = at + world.draws.integers("gift card kept", key, 7 * DAY, 90 * DAY)
    used = world.draws.chance("gift card spent", key, 0.85)
    at_home = pl.Series(world.company.places["market"].to_numpy()[visits["place"].to_numpy()] == HOME)
    able = at_home & visits["ordered"] & ~visits["cancelled"] & (visits["gift_card_cents"] == 0)
    paid = np.zeros(len(visits), dtype=np.int32)
    for value in np.unique(card):
        orders = np.flatnonzero(able & (visits["total_cents"] >= int(value) + 100))
        first_after = np.searchsorted(visits["at"].to_numpy()[orders], wanted_at[used & (card == value)])
        paid[orders[first_after[first_after < len(orders)]]] = value
    return visits.with_columns(gift_card_paid_cents=paid)


def payments(world: World, visits: pl.DataFrame) -> pl.DataFrame:
    """Every attempt to pay. Those of a checkout that was then abandoned have no order."""
    declines, ordered, gift_card_paid = arrays(visits, "declines", "ordered", "gift_card_paid_cents")
    row, attempt = expand(declines.astype(np.int64) + ordered + (gift_card_paid > 0))
    tries = visits.select(
        "key",
        "at",
        "day",
        "place",
        "by_card",
        "card_outage",
        "total_cents",
        "checkout_id",
        "order_id",
        "customer_id",
    )[row]
    key, at, day, place, by_card, outage, total = arrays(tries, *tries.columns[:7])
    failures_to_come = declines[row] - attempt
    by_gift_card, succeeded = failures_to_come < 0, failures_to_come <= 0
    amount = np.where(by_gift_card, gift_card_paid[row], total - gift_card_paid[row])
    market, currency = (column[place] for column in arrays(world.company.places, "market", "currency_index"))
    fee = portion(amount, np.where(market == HOME, 290, 540), 10_000) + 30
    reason = np.where(outage, 4, world.draws.pick("decline code", key, (42, 33, 9, 12, 4)))
    return tries.select(
        serial("payment_id"),
        "checkout_id",
        "order_id",
        "customer_id",
        gateway=labels(GATEWAYS, np.where(by_gift_card, 2, by_card)),
        succeeded=succeeded,
        decline_code=labels((*DECLINE_CODES, None), np.where(succeeded, -1, reason)),
        amount_cents=amount,
        collected_cents=amount * succeeded,
        # Only the card processor reports its fees.
        fee_cents=(fee * (succeeded & by_card & ~by_gift_card)).astype(np.int32),
        local_amount=in_minor_units(amount, world.company.usd_rates[world.calendar.month[day], currency], currency),
        **looked_up(world.company.places, place, "currency"),
        **world.calendar.when("attempted", at - 40 * failures_to_come.clip(0)),
    )


def with_refund_routes(refunds: pl.DataFrame, orders: pl.DataFrame) -> pl.DataFrame:
    """Money goes back the way it came, and to the gift card only what the gateway never took."""
    order = orders.select("gateway", paid=pl.col("total_cents") - pl.col("gift_card_paid_cents"))[
        refunds["order_id"] - 1
    ]
    return refunds.hstack(order).with_columns(gateway_cents=pl.min_horizontal("total_cents", "paid")).drop("paid")


def disputes(world: World, placed: pl.DataFrame) -> pl.DataFrame:
    opened = placed.filter(pl.col("disputed") < world.calendar.end).sort("disputed", "key")
    key, disputed, is_fraud, late = arrays(opened, "key", "disputed", "is_fraud", "late")
    closed = disputed + world.draws.integers("dispute length", key, 30 * DAY, 70 * DAY)
    won = ~is_fraud & world.draws.chance("dispute won", key, world.rate("disputes won", 0.4, twin=0.7))
    reason = np.select([is_fraud, late], [0, 1], world.draws.pick("dispute reason", key, (40, 15, 25, 20)))
    return opened.select(
        serial("dispute_id"),
        "order_id",
        amount_cents=pl.col("total_cents") - pl.col("gift_card_paid_cents"),
        reason=labels(DISPUTE_REASONS, reason),
        status=labels(("lost", "won", "under_review"), np.where(closed < world.calendar.end, won, 2)),
        closed_at=world.calendar.at(closed),
        **world.calendar.when("opened", disputed),
    )


def payout_time(created_at: pl.Expr) -> pl.Expr:
    """Funds settle in two days, and what has settled is paid out on Mondays."""
    settled = created_at.dt.truncate("1d") + pl.duration(days=SETTLEMENT_DAYS)
    return (settled + pl.duration(days=6)).dt.truncate("1w") + pl.duration(seconds=15 * HOUR)


def balance_entries(
    calendar: Calendar, paid: pl.DataFrame, refunds: pl.DataFrame, disputed: pl.DataFrame
) -> pl.DataFrame:
    """The card processor's balance without its payouts. `source_id` is a payment, refund or dispute, by `kind`."""
    amount, no_fee = pl.col("amount_cents"), pl.lit(0)
    kinds = (
        (
            paid.filter("succeeded", gateway="stripe"),
            "payment_id",
            "attempted_at",
            amount,
            pl.col("fee_cents"),
        ),
        (refunds.filter(gateway="stripe"), "refund_id", "refunded_at", -pl.col("gateway_cents"), no_fee),
        (disputed, "dispute_id", "opened_at", -amount, pl.lit(DISPUTE_FEE_CENTS)),
        (disputed.filter(status="won"), "dispute_id", "closed_at", amount, no_fee),
    )
    entries = pl.concat(
        frame.select(
            "order_id",
            kind=pl.lit(kind, dtype=pl.Enum(ENTRY_KINDS)),
            source_id=source,
            created_at=time,
            amount_cents=cents.cast(pl.Int32),
            fee_cents=fee.cast(pl.Int32),
        )
        for kind, (frame, source, time, cents, fee) in zip(ENTRY_KINDS, kinds, strict=True)
    ).sort("created_at", "kind", "source_id")
    return entries.with_columns(
        net_cents=pl.col("amount_cents") - pl.col("fee_cents"),
        created_on=calendar.on(seconds_of(entries["created_at"])),
    )


def payouts(calendar: Calendar, entries: pl.DataFrame) -> pl.DataFrame:
    weekly = (
        entries.group_by(paid_at=payout_time(pl.col("created_at")))
        .agg(amount_cents=pl.col("net_cents").cast(pl.Int64).sum())
        .sort("paid_at")
    )
    return weekly.with_columns(paid_on=calendar.on(seconds_of(weekly["paid_at"]))).drop_nulls("paid_on")
