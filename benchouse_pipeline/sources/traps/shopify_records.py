"""Real orders, customers and parcels that Shopify records in a misleading way."""

from typing import TYPE_CHECKING

import polars as pl

from benchouse_pipeline.sources.books import REAL
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.sources.traps.planting import hit, joined, spread
from benchouse_pipeline.sources.values import delays
from benchouse_pipeline.universe.company.calendar import DAY, HOUR
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import Story

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing

_CARRIER_ALIASES = {
    "UPS": ("United Parcel Service", "UPS Ground", "UPS®", "ups"),
    "USPS": ("US Postal Service", "USPS Ground Advantage", "U.S. Postal Service", "usps"),
    "FedEx": ("Federal Express", "FedEx Ground", "FEDEX", "FedEx Home Delivery"),
}


def _import_history(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    moved = landing.midnight(given["start"])
    imported = pl.col("ordered_at") < moved - pl.duration(hours=3)
    # The import takes the three hours before the move, and keeps the orders' sequence.
    progress = (pl.col("ordered_at") - pl.col("ordered_at").min()) / (moved - pl.col("ordered_at").min())
    import_time = moved - pl.duration(hours=3) + pl.duration(seconds=(progress * 3 * HOUR).cast(pl.Int64))
    return orders.with_columns(
        created_at=pl.when(pl.col("ordered_at") < moved)
        .then(pl.max_horizontal(import_time, "ordered_at"))
        .otherwise("created_at"),
        source_name=pl.when(imported & pl.col("source_name").is_in(["web", "shop_app"]))
        .then(pl.lit(given["importer"], dtype=pl.Categorical))
        .otherwise("source_name"),
    )


def _open_second_accounts(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    joined_at = landing.customers["joined_at"].gather(orders["customer_id"] - 1)
    again = hit(landing, "duplicate_customers", given, orders["customer_id"], orders["ordered_at"])
    again &= (orders["ordered_at"] > joined_at) & (orders["role"] == REAL)
    return orders.with_columns(account=pl.when(again).then(pl.lit(1, dtype=pl.Int8)).otherwise("account"))


def _respell_emails(accounts: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    email = pl.col("email")
    spellings = {
        "capital": email.str.head(1).str.to_uppercase() + email.str.slice(1),
        "upper": email.str.to_uppercase(),
        "title": email.str.to_titlecase(),
        "space": email + " ",
    }
    return accounts.with_columns(email=spellings[given["spelling"]])


def _drop_customers(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    guest = hit(landing, "guest_orders", given, orders["order_id"], orders["ordered_at"])
    return orders.with_columns(account=pl.when(~guest).then("account"))


def _include_taxes(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    has_vat = landing.company.places["has_vat"].gather(orders["place"])
    since = pl.col("ordered_at") - pl.col("shift") >= landing.midnight(given["start"])
    return orders.with_columns(taxes_included=has_vat & since & (pl.col("total_cents") > 0))


def _retired_ids(landing: "Landing") -> list[int]:
    return landing.variants.filter("is_retired")["product_id"].to_list()


def _delete_products(products: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    return products.with_columns(_fivetran_deleted=pl.col("id").is_in(_retired_ids(landing)))


def _delete_variants(variants: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    return variants.filter(~pl.col("product_id").is_in(_retired_ids(landing)))


def _orphan_lines(lines: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    listed = ~pl.col("product_id").is_in(_retired_ids(landing))
    return lines.with_columns(pl.when(listed).then(pl.col("product_id", "variant_id")).name.keep())


def _blank_discounts(lines: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    blank = pl.Series(landing.draws.chance("blank_line_discounts", lines["order_id"], given["share"]))
    blank &= lines["total_discount"] > 0
    zeroed = lines["total_discount_set"].filter(blank).str.replace_all(r'"amount":"[0-9.]+"', '"amount":"0.00"')
    return lines.with_columns(
        total_discount=pl.col("total_discount") * ~blank,
        total_discount_set=lines["total_discount_set"].clone().scatter(blank.arg_true(), zeroed),
    )


def _retag(tags: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    changed = hit(landing, "mistagged_links", given, tags["order_id"], tags["ordered_at"]) & (
        tags["value"] == "paid_social"
    )
    return tags.with_columns(value=pl.when(changed).then(pl.lit(given["social_medium"])).otherwise("value"))


def _plan_carrier_alias(company: Company, story: Story, draws: Draws) -> Particulars:
    carrier = draws.choice("carrier", list(_CARRIER_ALIASES))
    alias = draws.choice("alias", _CARRIER_ALIASES[carrier])
    return {
        "aliased_carrier": carrier,
        "carrier_alias": alias,
        **spread(0.35, 0.65, starts=(60, 160))(company, story, draws),
    }


def _alias_carrier(parcels: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    company = pl.col("tracking_company").cast(pl.Categorical)
    aliased = hit(landing, "aliased_carrier", given, parcels["id"], parcels["created_at"]) & (
        company == given["aliased_carrier"]
    )
    return parcels.with_columns(
        tracking_company=pl.when(aliased).then(pl.lit(given["carrier_alias"], dtype=pl.Categorical)).otherwise(company)
    )


def _repeat_deliveries(scans: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    delivered = scans.filter(step=3).drop_nulls("happened_at")
    again = delivered.filter(hit(landing, "repeated_deliveries", given, delivered["id"], delivered["happened_at"]))
    delay = delays(landing.draws, "scan resent", again["id"], DAY, 5 * DAY)
    return pl.concat([scans, again.with_columns(happened_at=pl.col("happened_at") + delay, position=4)])


IMPORTED_HISTORY = Trap(
    "imported_history",
    "shopify",
    "Orders from before a change of platform were all created on the day of the move.",
    evidence="""
        select count(*) as orders from shopify."order"
        where created_at - processed_at > interval 1 day having count(*) > 0""",
    plan=spread(1, 1, starts=(200, 400), importer=joined("store|cart|shop", "-import|-migration|-transfer")),
    edits={"books.numbered_orders": _import_history},
)
DUPLICATE_CUSTOMERS = Trap(
    "duplicate_customers",
    "shopify",
    "Returning customers get a second record, with their email address typed another way.",
    evidence="select lower(trim(email)) as email from shopify.customer group by 1 having count(*) > 1 limit 5",
    plan=spread(0.15, 0.35, spelling=("capital", "upper", "title", "space")),
    edits={"books.orders": _open_second_accounts, "shopify.second_accounts": _respell_emails},
)
GUEST_ORDERS = Trap(
    "guest_orders",
    "shopify",
    "Guest checkouts leave orders that have an email address but no customer.",
    evidence='select count(*) as orders from shopify."order" where customer_id is null having count(*) > 0',
    plan=spread(0.06, 0.15),
    edits={"books.orders": _drop_customers},
)
TAX_INCLUSIVE_PRICES = Trap(
    "tax_inclusive_prices",
    "shopify",
    "From some date, prices and discounts on orders to countries with VAT have the tax in them.",
    evidence='select count(*) as orders from shopify."order" where taxes_included having count(*) > 0',
    plan=spread(1, 1),
    edits={"books.orders": _include_taxes},
)
DELETED_PRODUCTS = Trap(
    "deleted_products",
    "shopify",
    "Retired products were deleted, so their past lines no longer point to the catalogue.",
    evidence="select distinct title from shopify.order_line where product_id is null",
    plan=spread(1, 1),
    edits={
        "shopify.product": _delete_products,
        "shopify.product_variant": _delete_variants,
        "shopify.order_line": _orphan_lines,
    },
)
BLANK_LINE_DISCOUNTS = Trap(
    "blank_line_discounts",
    "shopify",
    "Many lines show no discount although the allocation table gives them one.",
    evidence="""
        select count(*) as lines
        from shopify.order_line l join shopify.discount_allocation a on a.order_line_id = l.id
        where l.total_discount <> a.amount having count(*) > 0""",
    plan=spread(0.5, 0.95),
    edits={"shopify.order_line": _blank_discounts},
)
MISTAGGED_LINKS = Trap(
    "mistagged_links",
    "shopify",
    "From some date, part of the Meta ads' links carry another medium, so their orders leave paid social.",
    evidence="""
        select distinct medium.value as social_medium
        from shopify.order_url_tag medium join shopify.order_url_tag source using (order_id)
        where medium.key = 'utm_medium' and source.key = 'utm_source' and source.value = 'facebook'
            and medium.value <> 'paid_social'""",
    plan=spread(0.3, 0.6, social_medium=joined("fb|meta|social|feed|ig", "_ads|-ads|_cpm|-sponsored|_boost")),
    parameters=("social_medium",),
    edits={"shopify.url_tags": _retag},
)
ALIASED_CARRIER = Trap(
    "aliased_carrier",
    "shopify",
    "From some date, one carrier's parcels are recorded under two names.",
    evidence="""
        select arg_min(tracking_company, since) as aliased_carrier, arg_max(tracking_company, since) as carrier_alias
        from (select left(tracking_number, 2) as prefix, tracking_company, min(created_at) as since
              from shopify.fulfillment group by all)
        group by prefix having count(*) > 1""",
    plan=_plan_carrier_alias,
    parameters=("aliased_carrier", "carrier_alias"),
    edits={"shopify.fulfillment": _alias_carrier},
)
REPEATED_DELIVERIES = Trap(
    "repeated_deliveries",
    "shopify",
    "Carriers send some deliveries again days later, so a parcel seems to arrive twice.",
    evidence="""
        select fulfillment_id from shopify.fulfillment_event where status = 'delivered'
        group by 1 having count(*) > 1 limit 5""",
    plan=spread(0.1, 0.25),
    edits={"shopify.scans": _repeat_deliveries},
)
