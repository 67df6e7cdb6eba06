"""Incidents after the sale: in the warehouse, on the road and at the help desk."""

from benchouse_pipeline.universe.conditions import Conditions
from benchouse_pipeline.universe.incidents import targets
from benchouse_pipeline.universe.incidents.kind import Incident, IncidentKind


def _delay_carrier(conditions: Conditions, incident: Incident) -> None:
    conditions.transit_delay_days[incident.during] = incident.strength


def _back_up_warehouse(conditions: Conditions, incident: Incident) -> None:
    conditions.handling_delay_days[incident.days] = incident.strength


def _ship_faulty_batch(conditions: Conditions, incident: Incident) -> None:
    conditions.faulty[incident.during] = incident.strength


def _back_up_support(conditions: Conditions, incident: Incident) -> None:
    conditions.reply_time[incident.days] = incident.strength


_SHIPMENTS = "select ordered_on as day, {} as value from shipments join orders using (order_id) group by 1"

CARRIER_DELAY = IncidentKind(
    "carrier_delay",
    "{subject} was taking much longer to deliver parcels.",
    _delay_carrier,
    strength=(5, 8),
    targets=targets.home_carriers,
    signal=_SHIPMENTS.format("avg(epoch(delivered_at - shipped_at)) filter (carrier = $subject)"),
    direction=1,
    wake_days=14,
)
WAREHOUSE_BACKLOG = IncidentKind(
    "warehouse_backlog",
    "Orders waited days longer in the company's warehouses before being shipped.",
    _back_up_warehouse,
    strength=(3, 4.5),
    signal=_SHIPMENTS.format("avg(epoch(shipped_at - ordered_at))"),
    direction=1,
    wake_days=14,
)
FAULTY_BATCH = IncidentKind(
    "faulty_batch",
    "A batch of {subject} was faulty, and many were returned.",
    _ship_faulty_batch,
    strength=(0.7, 0.85),
    targets=targets.bestsellers,
    signal="""
        select ordered_on as day, sum(refunded_units) / sum(quantity) as value
        from order_lines join orders using (order_id) where product = $subject group by 1""",
    direction=1,
    wake_days=35,
)
SUPPORT_BACKLOG = IncidentKind(
    "support_backlog",
    "The support team was taking much longer to send a first reply.",
    _back_up_support,
    strength=(7, 11),
    signal="select created_on as day, median(epoch(first_reply_at - created_at)) as value from tickets group by 1",
    direction=1,
)
