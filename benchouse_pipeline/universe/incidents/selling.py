"""Incidents in what is sold, at what price, and how it is paid for."""

import numpy as np

from benchouse_pipeline.universe.company.marketing import Offer
from benchouse_pipeline.universe.conditions import PULL_DAYS, Conditions
from benchouse_pipeline.universe.draws import Ints
from benchouse_pipeline.universe.incidents import targets
from benchouse_pipeline.universe.incidents.kind import Incident, IncidentKind, Target


def _dearer(price_cents: Ints, rise: float) -> Ints:
    """Prices go up by whole dollars, and by at least one."""
    return price_cents + 100 * np.ceil(price_cents * rise / 100).astype(np.int64)


def _sell_out(conditions: Conditions, incident: Incident) -> None:
    conditions.sold_out[incident.during] = incident.strength


def _raise_prices(conditions: Conditions, incident: Incident) -> None:
    conditions.price_cents[incident.onwards] = _dearer(conditions.price_cents[incident.onwards], incident.strength)
    conditions.put_off[incident.onwards] = 2.2 * incident.strength


def _raise_costs(conditions: Conditions, incident: Incident) -> None:
    conditions.cost_cents[incident.onwards] = np.rint(conditions.cost_cents[incident.onwards] * incident.strength)


def _raise_shipping(conditions: Conditions, incident: Incident) -> None:
    conditions.shipping_cents[incident.during] += 2500
    conditions.deterred[incident.during] = incident.strength


def _break_checkout(conditions: Conditions, incident: Incident) -> None:
    conditions.checkout_broken[incident.during] = incident.strength


def _decline_cards(conditions: Conditions, incident: Incident) -> None:
    conditions.card_declined[incident.days] = incident.strength


def _leak_code(conditions: Conditions, incident: Incident) -> None:
    private = next(offer for offer in conditions.offers if offer.code == incident.target.name)
    conditions.offers.insert(0, Offer(private.code, private.percent, incident.strength, incident.start, incident.end))


def _attract_fraud(conditions: Conditions, incident: Incident) -> None:
    conditions.fraud_orders[incident.during] = incident.strength


def _pull_forward(conditions: Conditions, incident: Incident) -> None:
    conditions.offers.insert(0, Offer(incident.target.name, 20, 0.7, incident.start, incident.end))
    conditions.pulled_forward[incident.start + PULL_DAYS : incident.end + PULL_DAYS] = incident.strength


def _start_craze(conditions: Conditions, incident: Incident) -> None:
    conditions.appeal[incident.during] *= incident.strength
    conditions.price_cents[incident.start :] = _dearer(conditions.price_cents[incident.start :], 0.12)


_ORDERS = "select ordered_on as day, {} as value from orders group by 1"
_LINES = "select ordered_on as day, {} as value from order_lines join orders using (order_id) group by 1"

STOCK_OUT = IncidentKind(
    "stock_out",
    "{subject} was out of stock.",
    _sell_out,
    strength=(1, 1),
    targets=targets.bestsellers,
    signal=_LINES.format("avg((product = $subject)::int)"),
    direction=-1,
    resembles="catalogue_edit",
)
PRICE_RISE = IncidentKind(
    "price_rise",
    "Prices of {subject} were raised, and fewer were bought.",
    _raise_prices,
    strength=(0.25, 0.33),
    targets=targets.main_categories,
    signal="""
        select ordered_on as day, avg(price_cents / first_price) as value
        from (select *, arg_min(price_cents, order_id) over (partition by product) as first_price from order_lines)
        join orders using (order_id) where category = $subject group by 1""",
    direction=1,
    resembles="catalogue_edit",
)
COST_RISE = IncidentKind(
    "cost_rise",
    "Suppliers raised the unit cost of {subject}.",
    _raise_costs,
    strength=(1.4, 1.6),
    targets=targets.richest_categories,
    signal=_LINES.format("avg(unit_cost_cents / price_cents) filter (category = $subject)"),
    direction=1,
)
SHIPPING_SURCHARGE = IncidentKind(
    "shipping_surcharge",
    "The shipping fee to {subject} was raised, and fewer customers there ordered.",
    _raise_shipping,
    strength=(0.7, 0.8),
    targets=targets.main_foreign_markets,
    signal=_ORDERS.format("avg(shipping_cents) filter (country = $subject)"),
    direction=1,
)
CHECKOUT_FAILURE = IncidentKind(
    "checkout_failure",
    "Checkout was failing on {subject} devices.",
    _break_checkout,
    strength=(0.72, 0.88),
    targets=lambda company: [Target("mobile", (0,)), Target("desktop", (1,))],
    signal=_ORDERS.format("avg((device = $subject)::int)"),
    direction=-1,
    needs_web=True,
)
CARD_DECLINES = IncidentKind(
    "card_declines",
    "The card processor was declining a large share of payments.",
    _decline_cards,
    strength=(0.55, 0.7),
    signal="select attempted_on as day, avg((not succeeded)::int) as value from payments group by 1",
    direction=1,
)
LEAKED_CODE = IncidentKind(
    "leaked_code",
    "The private discount code {subject} leaked and was widely used.",
    _leak_code,
    strength=(0.22, 0.36),
    targets=lambda company: [Target(company.offers[-1].code)],
    signal=_ORDERS.format("count_if(discount_code = $subject) / count(*)"),
    direction=1,
    resembles="new_code",
)
FRAUD_WAVE = IncidentKind(
    "fraud_wave",
    "A wave of fraudulent card orders was shipped to {subject} and then disputed.",
    _attract_fraud,
    strength=(7, 11),
    targets=targets.main_foreign_markets,
    signal="""
        select ordered_on as day, count(dispute_id) / count(*) as value
        from orders left join disputes using (order_id) group by 1""",
    direction=1,
    wake_days=30,
)
PULL_FORWARD = IncidentKind(
    "pull_forward",
    "The {subject} promotion pulled orders forward from the fortnight after it.",
    _pull_forward,
    strength=(0.38, 0.46),
    targets=lambda company: [Target("FLASH20"), Target("SURPRISE20"), Target("TREAT20")],
    signal=_ORDERS.format("count(*)"),
    direction=1,
    wake_days=PULL_DAYS,
    resembles="new_code",
)
PRODUCT_MIX_SHIFT = IncidentKind(
    "product_mix_shift",
    "Sales shifted towards cheap {subject}, which lowered the average price although every price had gone up.",
    _start_craze,
    strength=(4.5, 5.5),
    targets=targets.cheapest_category,
    signal=_LINES.format("avg((category = $subject)::int)"),
    direction=1,
    resembles="catalogue_edit",
)
