"""The support tickets that visits and orders give rise to."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array, arrays
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, MINUTE, NEVER
from benchouse_pipeline.universe.company.company import SUPPORT_STAFF
from benchouse_pipeline.universe.world import World

TOPICS = ("Delivery", "Returns", "Faulty item", "Payment", "Stock", "Product question", "Order change")
TICKET_CHANNELS = ("email", "web", "chat")


def _raised(world: World, visits: pl.DataFrame) -> pl.DataFrame:
    """Each ticket's visit, topic, product (or -1) and time."""
    key, at, shipped, delivered, promised_day, late, ordered, cancelled = arrays(
        visits, "key", "at", "shipped", "delivered", "promised_day", "late", "ordered", "cancelled"
    )
    faulty, refund_cents, returned, missed, blocked, declines, checked_out, number, is_fraud = arrays(
        visits, "faulty", "refund_cents", "returned_product", "missed_product", "blocked", "declines",
        "checked_out", "number", "is_fraud",
    )  # fmt: skip
    overdue = world.calendar.midnight.take(promised_day + 1, mode="clip")
    nothing = np.full(len(key), -1, dtype=np.int16)
    # By topic: the chance of a ticket, the time after which it comes, how long after, and its product.
    causes: tuple[tuple[Array | float, Array, int, Array], ...] = (
        (np.where(late, 0.45, 0.025 * (shipped < NEVER)), np.where(late, overdue, shipped), DAY, nothing),
        (0.3 * ((refund_cents > 0) & ~faulty & ~cancelled), delivered, 3 * DAY, returned),
        (0.7 * faulty, delivered, 3 * DAY, returned),
        (0.15 * (blocked | (declines > 0)), at, HOUR, nothing),
        (np.where(missed >= 0, 0.35, 0.003), at, HOUR, missed),
        (0.025, at, 2 * DAY, nothing),
        (np.where(cancelled, 0.6, 0.012 * ordered), at, 5 * MINUTE, nothing),
    )
    known = (checked_out | (number > 0)) & ~is_fraud
    eagerness = world.rate("tickets", 1, twin=1.2)
    parts = []
    for topic, (chance, after, within, product) in enumerate(causes):
        visit = np.flatnonzero(known & world.draws.chance(f"asks about {TOPICS[topic]}", key, chance * eagerness))
        ticket = key[visit] * len(TOPICS) + topic
        created = after[visit] + MINUTE + world.draws.integers("ticket delay", ticket, 0, within)
        columns = {"key": ticket, "visit": visit, "product": product[visit], "created": created}
        parts.append(pl.DataFrame(columns).with_columns(topic=topic, upset=late[visit] | faulty[visit]))
    return pl.concat(parts).filter(pl.col("created") < world.calendar.end)


def draw_tickets(world: World, visits: pl.DataFrame) -> pl.DataFrame:
    """Adds how each was handled. A slow reply makes a bad rating likelier."""
    draws, tickets = world.draws, _raised(world, visits)
    key, created, upset = arrays(tickets, "key", "created", "upset")
    workload = world.company.draws.lognormal("workload", np.arange(SUPPORT_STAFF), 0.3)
    agent = draws.pick("support agent", key, workload)
    channel = draws.pick("ticket channel", key, (50 * world.rate("email tickets", 1, twin=0.7), 28, 22))
    hours = world.rate("reply time", 3.5, twin=1.3) * draws.lognormal("reply time", key, 0.7)
    hours *= world.company.staff["pace"].to_numpy()[agent] * np.array([1.2, 1, 0.4])[channel]
    hours *= world.conditions.reply_time[world.calendar.day_of(created)]
    replied = created + 2 * MINUTE + (hours * HOUR).astype(np.int64)
    solving = world.rate("solve time", 20, twin=0.75) * draws.lognormal("solve time", key, 1.0)
    solved = replied + 10 * MINUTE + (solving * HOUR).astype(np.int64)
    answers = draws.chance("answers survey", key, world.rate("survey answers", 0.42, twin=1.2))
    displeasure = world.rate("displeasure", 1, twin=1.3) * (0.08 + 0.16 * upset + (hours / 60).clip(max=0.4))
    return tickets.with_columns(
        agent=agent,
        channel=channel,
        replied=replied,
        solved=solved,
        rated=np.where(answers, solved + DAY + draws.integers("rating delay", key, HOUR, DAY), NEVER),
        satisfied=~draws.chance("displeased", key, displeasure),
    )
