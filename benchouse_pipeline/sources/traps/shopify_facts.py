"""Facts of the Shopify connector that mislead in every season."""

from benchouse_pipeline.sources.trap import Trap

UTC_TIMESTAMPS = Trap(
    "utc_timestamps",
    "shopify",
    "Timestamps are in UTC, while the business counts days in its own time zone.",
    evidence="select iana_timezone from shopify.shop where iana_timezone <> 'UTC'",
)
GIFT_CARD_LINES = Trap(
    "gift_card_lines",
    "shopify",
    "Gift cards are sold as order lines, though the sale happens only when a card is spent.",
    evidence="select count(*) as lines from shopify.order_line where gift_card having count(*) > 0",
)
REFUND_ADJUSTMENTS = Trap(
    "refund_adjustments",
    "shopify",
    "Refunded shipping and goodwill have no refund line, and sit in another table as negative amounts.",
    evidence="select distinct kind from shopify.order_adjustment where amount < 0",
)
PRESENTMENT_CURRENCY = Trap(
    "presentment_currency",
    "shopify",
    "Transactions are in the currency that the buyer paid in, while orders are in the shop's.",
    evidence="""
        select distinct t.currency from shopify."transaction" t join shopify."order" o on o.id = t.order_id
        where t.currency <> o.currency""",
)
TRANSACTION_KINDS = Trap(
    "transaction_kinds",
    "shopify",
    "One payment can be two successful transactions: an authorization and its capture.",
    evidence="""select count(*) as captures from shopify."transaction" where kind = 'capture' having count(*) > 0""",
)
INVENTORY_STATES = Trap(
    "inventory_states",
    "shopify",
    "Stock has a row for each of several states that overlap.",
    evidence="select count(distinct name) as states from shopify.inventory_quantity having count(distinct name) > 1",
)
CURRENT_COST_ONLY = Trap(
    "current_cost_only",
    "shopify",
    "Shopify holds only today's unit cost, which rewrites past margins. The finance sheet has the history.",
    evidence="""
        select distinct sku from shopify.inventory_item join finance.product_costs using (sku)
        where unit_cost_amount <> unit_cost_usd""",
)
