"""Rows in Shopify's order table that are not customers' purchases."""

from typing import TYPE_CHECKING

import polars as pl

from benchouse_pipeline.sources.books import REAL
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.sources.traps.planting import hit, joined, spread
from benchouse_pipeline.sources.values import delays
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, MINUTE, seconds_of

if TYPE_CHECKING:
    from benchouse_pipeline.sources.landing import Landing


def _copies(
    orders: pl.DataFrame, landing: "Landing", name: str, given: Particulars, later: tuple[int, int]
) -> pl.DataFrame:
    """Copies of plain real orders, each moved `later` by so many seconds."""
    plain = (
        (pl.col("role") == REAL)
        & ~pl.col("is_cancelled")
        & (pl.col("gift_card_cents") + pl.col("gift_card_paid_cents") == 0)
    )
    copies = orders.filter(plain, hit(landing, name, given, orders["order_id"], orders["ordered_at"]))
    shift = delays(landing.draws, f"{name} shift", copies["order_id"], *later)
    moved = copies.with_columns(role=pl.lit(name), shift=shift, ordered_at=pl.col("ordered_at") + shift)
    return moved.filter(pl.col("ordered_at") < landing.end - pl.duration(hours=1))


def _added(orders: pl.DataFrame, copies: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([orders, copies.cast(orders.schema)])


def _by_staff(copies: pl.DataFrame, landing: "Landing") -> pl.DataFrame:
    staff = landing.customers.filter("is_staff")["customer_id"]
    tester = landing.draws.integers("tester", copies["order_id"], 0, len(staff))
    return copies.with_columns(customer_id=staff.gather(tester), account=0, has_parcel=False)


def _of_original(orders: pl.DataFrame, column: str, role: str = REAL) -> pl.Series:
    """For each order, a column of the order with this role that shares its `order_id`."""
    others = orders.lazy().filter(role=role).select("order_id", found=column)
    return (
        orders.lazy()
        .select("order_id")
        .join(others, on="order_id", how="left", maintain_order="left")
        .collect()["found"]
    )


def _add_tests(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    copies = _copies(orders, landing, "test_orders", given, (10 * MINUTE, 9 * HOUR))
    return _added(orders, _by_staff(copies, landing).with_columns(test=True))


def _add_staff_orders(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    copies = _copies(orders, landing, "staff_orders", given, (10 * MINUTE, 9 * HOUR))
    return _added(orders, _by_staff(copies, landing).with_columns(tag=pl.lit(given["staff_tag"])))


def _add_deleted(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    copies = _copies(orders, landing, "deleted_orders", given, (20, 5 * MINUTE))
    return _added(orders, copies.with_columns(deleted=True, has_parcel=False))


def _add_echoes(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    copies = _copies(orders, landing, "echoed_orders", given, (15 * MINUTE, 3 * HOUR))
    return _added(orders, copies.with_columns(source_name=pl.lit(given["echoing_app"])))


def _point_echoes_back(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    original = _of_original(orders, "id").cast(pl.String)
    return orders.with_columns(
        source_identifier=pl.when(role="echoed_orders").then(original).otherwise("source_identifier")
    )


def _add_replacements(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    copies = _copies(orders, landing, "free_replacements", given, (12 * DAY, 30 * DAY))
    unpaid = ("net_cents", "shipping_cents", "goods_tax_cents", "shipping_tax_cents", "tax_cents", "total_cents")
    free = copies.with_columns(
        discount_code=pl.lit(given["replacement_code"]),
        discount_percent=100,
        discount_cents="gross_cents",
        source_name=pl.lit("shopify_draft_order"),
        **dict.fromkeys(unpaid, 0),
    )
    return _added(orders, free)


def _note_replacements(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    note = "Replacement for " + _of_original(orders, "name") + ", no charge"
    return orders.with_columns(note=pl.when(role="free_replacements").then(note).otherwise("note"))


def _waive_lines(lines: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    free = pl.col("role") == "free_replacements"
    return lines.with_columns(
        discount_cents=pl.when(free).then("gross_cents").otherwise("discount_cents"),
        tax_cents=pl.col("tax_cents") * ~free,
    )


def _list_replacement_code(offers: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    code = {"code": given["replacement_code"], "start": given["start"], "end": landing.calendar.days, "once": False}
    return pl.concat([offers, pl.DataFrame([code])], how="vertical_relaxed")


def _add_superseded(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    copies = _copies(orders, landing, "recreated_orders", given, (-40 * MINUTE, -3 * MINUTE))
    # Across midnight, the purchase would have two defensible dates.
    copies = copies.filter(pl.col("ordered_on") == landing.calendar.on(seconds_of(copies["ordered_at"])))
    cancelled = copies.with_columns(
        is_cancelled=True, cancelled_at=pl.col("ordered_at") - pl.col("shift"), has_parcel=False
    )
    return _added(orders, cancelled)


def _name_recreations(orders: pl.DataFrame, landing: "Landing", given: Particulars) -> pl.DataFrame:
    renamed = _of_original(orders, "name", "recreated_orders") + given["recreated_suffix"]
    return orders.with_columns(name=pl.coalesce(pl.when(role=REAL).then(renamed), "name"))


TEST_ORDERS = Trap(
    "test_orders",
    "shopify",
    "Orders placed with the payment gateway in test mode sit among the real ones.",
    evidence='select count(*) as orders from shopify."order" where test having count(*) > 0',
    plan=spread(0.015, 0.04),
    edits={"books.orders": _add_tests},
)
STAFF_ORDERS = Trap(
    "staff_orders",
    "shopify",
    "Staff try the live checkout with orders that carry a tag but not the test flag, and are never shipped.",
    evidence="""
        select t.value as staff_tag
        from shopify.order_tag t join shopify."order" o on o.id = t.order_id, shopify.shop
        group by 1 having bool_and(ends_with(o.email, '@' || shop.domain) and not o.test) and count(*) > 2""",
    plan=spread(0.015, 0.04, staff_tag=joined("qa|uat|smoke|release|checkout|regression", "-test|-check|_test|-trial")),
    parameters=("staff_tag",),
    edits={"books.orders": _add_staff_orders},
)
DELETED_ORDERS = Trap(
    "deleted_orders",
    "shopify",
    "Orders submitted twice and then deleted stay in the warehouse, and their lines carry no flag.",
    evidence='select count(*) as orders from shopify."order" where _fivetran_deleted having count(*) > 0',
    plan=spread(0.015, 0.035),
    edits={"books.orders": _add_deleted},
)
ECHOED_ORDERS = Trap(
    "echoed_orders",
    "shopify",
    "A syncing app writes some orders back into the shop as new ones.",
    evidence="""
        select distinct echo.source_name as echoing_app
        from shopify."order" echo join shopify."order" original on echo.source_identifier = original.id::varchar""",
    plan=spread(0.02, 0.05, echoing_app=joined("order|channel|stock|ship|parcel|retail", "sync|bridge|hub|link")),
    parameters=("echoing_app",),
    edits={"books.orders": _add_echoes, "books.numbered_orders": _point_echoes_back},
)
FREE_REPLACEMENTS = Trap(
    "free_replacements",
    "shopify",
    "Replacement parcels are booked as new orders at full price, under a code that takes all of it off.",
    evidence="select distinct code as replacement_code from shopify.discount_application where value = 100",
    plan=spread(0.015, 0.03, replacement_code=joined("RESHIP|REPLACE|MAKEGOOD|RESEND|SWAP", "|100|-CS|-FREE|-INT")),
    parameters=("replacement_code",),
    edits={
        "books.orders": _add_replacements,
        "books.numbered_orders": _note_replacements,
        "shopify.lines": _waive_lines,
        "shopify.offers": _list_replacement_code,
    },
)
RECREATED_ORDERS = Trap(
    "recreated_orders",
    "shopify",
    "An editing app cancels an order and issues it again with a suffix, payment history and all.",
    evidence="""
        select distinct substr(later.name, length(first.name) + 1) as recreated_suffix
        from shopify."order" first
        join shopify."order" later on regexp_extract(later.name, '^#[0-9]+') = first.name and later.id <> first.id
        where first.cancelled_at is not null""",
    plan=spread(0.015, 0.035, recreated_suffix=joined("|-|_", "A|B|E|R|ED|REV|EDIT")),
    parameters=("recreated_suffix",),
    edits={"books.orders": _add_superseded, "books.numbered_orders": _name_recreations},
)
