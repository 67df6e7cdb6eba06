"""Shopify: the catalogue, customers, orders and all that hangs on them."""

from collections.abc import Iterator

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.shopify import after_sale, customers, discounts, orders, shop, transactions
from benchouse_pipeline.sources.shopify.batches import batches


def land(landing: Landing) -> Iterator[Rows]:
    accounts = customers.Accounts(landing)
    yield from shop.rows(landing)
    yield from discounts.code_rows(landing)
    yield from accounts.rows()
    yield from orders.abandoned_rows(landing, accounts)
    for batch in batches(landing):
        yield from orders.rows(batch, accounts)
        yield from discounts.rows(batch)
        yield from transactions.rows(batch)
        yield from after_sale.refund_rows(batch)
        yield from after_sale.fulfilment_rows(batch)
