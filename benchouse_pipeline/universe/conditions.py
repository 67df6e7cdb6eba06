"""The state of the business on each day. Incidents act on the ledger only by changing this."""

from dataclasses import dataclass

import numpy as np

from benchouse_pipeline.universe.company.company import CARRIERS, DEVICES, Company
from benchouse_pipeline.universe.company.geography import MARKETS
from benchouse_pipeline.universe.company.marketing import Offer
from benchouse_pipeline.universe.draws import Floats, Ints, grid

# Demand that is pulled forward moves by this many days, which keeps its weekday.
PULL_DAYS = 14


@dataclass
class Conditions:
    """Every array has a row for each day. Factors are 1, and chances and delays 0, unless said otherwise."""

    # By origin: factors on budget, on visits for that budget, and on visitors' readiness to buy.
    budget: Floats
    reach: Floats
    intent: Floats
    # By product: the price and unit cost in cents, a factor on its appeal, and chances for each basket line.
    price_cents: Ints
    cost_cents: Ints
    appeal: Floats
    put_off: Floats
    sold_out: Floats
    faulty: Floats
    # By market.
    shipping_cents: Ints
    deterred: Floats
    fraud_orders: Floats
    # By device, and by carrier.
    checkout_broken: Floats
    transit_delay_days: Floats
    # For the whole shop.
    card_declined: Floats
    pulled_forward: Floats
    handling_delay_days: Floats
    reply_time: Floats
    mail_in_spam: Floats
    offers: list[Offer]


def usual_conditions(company: Company) -> Conditions:
    calendar, products = company.calendar, company.catalogue.products
    days = calendar.days
    by_origin, by_product = (days, len(company.origins)), (days, len(products))
    # Suppliers reprice twice a year, mostly upwards.
    repricing = 1.03 * company.draws.lognormal("repricing", grid(5, len(products)), 0.03)
    cost = products["cost_cents"].to_numpy() * repricing.cumprod(axis=0)[calendar.month // 6]
    return Conditions(
        budget=np.ones(by_origin),
        reach=np.ones(by_origin),
        intent=np.ones(by_origin),
        price_cents=np.tile(products["price_cents"].to_numpy(), (days, 1)),
        cost_cents=np.rint(cost).astype(np.int64),
        appeal=np.ones(by_product),
        put_off=np.zeros(by_product),
        sold_out=np.zeros(by_product),
        faulty=np.full(by_product, 0.008),
        shipping_cents=np.tile([market.shipping_cents for market in MARKETS], (days, 1)),
        deterred=np.zeros((days, len(MARKETS))),
        fraud_orders=np.zeros((days, len(MARKETS))),
        checkout_broken=np.zeros((days, len(DEVICES))),
        transit_delay_days=np.zeros((days, len(CARRIERS))),
        card_declined=np.zeros(days),
        pulled_forward=np.zeros(days),
        handling_delay_days=np.zeros(days),
        reply_time=np.ones(days),
        mail_in_spam=np.zeros(days),
        offers=list(company.offers),
    )
