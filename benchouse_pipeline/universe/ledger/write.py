"""From a seed to a stored ledger."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Ints
from benchouse_pipeline.universe.incidents.effects import daily_measures, effects_table
from benchouse_pipeline.universe.incidents.story import Story
from benchouse_pipeline.universe.ledger import email_orders, goods, money, sales
from benchouse_pipeline.universe.ledger.email import Mailroom, unsubscribe_times
from benchouse_pipeline.universe.ledger.numbering import numbered
from benchouse_pipeline.universe.ledger.store import Ledger
from benchouse_pipeline.universe.ledger.web import Storefront
from benchouse_pipeline.universe.trade.simulation import Trade, simulate
from benchouse_pipeline.universe.world import World

CHUNK_ROWS = 250_000


def _day_runs(rows_by_day: Ints, start: int, chunk_rows: int) -> Iterator[range]:
    """Runs of whole days from `start`, each with about `chunk_rows` rows."""
    chunk = rows_by_day[start:].cumsum() // chunk_rows
    edges = [start, *(start + np.flatnonzero(np.diff(chunk)) + 1).tolist(), len(rows_by_day)]
    return map(range, edges, edges[1:])


def _write_sales(ledger: Ledger, world: World, trade: Trade) -> None:
    unsubscribed = pl.Series(unsubscribe_times(world, trade.shoppers))
    ledger.append("customers", sales.customers(world, trade, unsubscribed))
    ledger.append("abandoned_checkouts", sales.abandoned_checkouts(world, trade))
    ledger.append("order_lines", sales.order_lines(world, trade))
    ledger.append("tickets", sales.tickets(world, trade))

    visits = money.with_gift_cards_spent(world, trade.visits)
    placed = visits.filter("ordered")
    orders = sales.orders(world, placed).with_columns(placed["gift_card_paid_cents"])
    ledger.append("orders", orders)
    ledger.append("shipments", sales.shipments(world, placed))
    refunds = money.with_refund_routes(sales.refunds(world, placed), orders)
    payments, disputes = money.payments(world, visits), money.disputes(world, placed)
    entries = money.balance_entries(world.calendar, payments, refunds, disputes)
    ledger.append("refunds", refunds)
    ledger.append("payments", payments)
    ledger.append("disputes", disputes)
    ledger.append("balance_entries", entries)
    ledger.append("payouts", money.payouts(world.calendar, entries))


def _write_goods(ledger: Ledger, world: World, trade: Trade) -> None:
    weeks = goods.stock_weeks(world, trade)
    ledger.append("variants", goods.variants(world))
    ledger.append("unit_costs", goods.unit_costs(world))
    ledger.append("stock_weeks", weeks)
    ledger.append("stock", goods.stock(world, weeks, trade))


def _write_marketing(ledger: Ledger, world: World, trade: Trade, chunk_rows: int) -> None:
    mailroom, looks, credits = Mailroom(world, trade), [], []
    orders = (
        ledger.scan("orders").select("order_id", "customer_id", "ordered_at", "ordered_on", "total_cents").collect()
    )
    for days in _day_runs(mailroom.daily_counts(), 0, chunk_rows):
        emails = mailroom.emails(days)
        ledger.append("emails", emails)
        credits.append(email_orders.candidates(orders, emails))
        only_looked = emails.drop_nulls("clicked_at").filter(led_to_visit=False)
        looks.append(only_looked.select("email_id", "customer_id", "name", "clicked_at"))
    ledger.append("email_orders", email_orders.email_orders(pl.concat(credits)))
    storefront = Storefront(world, trade, pl.concat(looks))
    ledger.append("traffic", storefront.traffic())
    ledger.append("ad_days", storefront.ad_days())
    # A session becomes several wide events, so its chunks are smaller.
    for days in _day_runs(storefront.counts.sum(axis=(1, 2)), world.calendar.web_start, chunk_rows // 3):
        ledger.append("sessions", storefront.sessions(days))


def write_ledger(
    folder: Path,
    company: Company,
    story: Story,
    scale: float,
    is_twin: bool = False,
    chunk_rows: int = CHUNK_ROWS,
) -> Ledger:
    ledger, world = Ledger(folder), World(company, story.conditions(company), scale, is_twin)
    # These come first, and only their daily totals are kept, so that one simulation is in memory at a time.
    others = {i.kind.name: replace(world, conditions=story.conditions(company, without=i)) for i in story.incidents}
    without = {name: daily_measures(other, simulate(other)) for name, other in others.items()}
    trade = numbered(simulate(world))
    ledger.append("incident_effects", effects_table(world, daily_measures(world, trade), without))
    _write_sales(ledger, world, trade)
    _write_goods(ledger, world, trade)
    _write_marketing(ledger, world, trade, chunk_rows)
    return ledger
