"""Orders with their lines, taxes, shipping and tags, and the checkouts that never became one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.books import REAL
from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.shopify import visits
from benchouse_pipeline.sources.shopify.batches import Batch
from benchouse_pipeline.sources.shopify.customers import Accounts
from benchouse_pipeline.sources.shopify.money import amounts, money_set, plus_included, presentment
from benchouse_pipeline.sources.shopify.shop import gift_card_ids, shop_id
from benchouse_pipeline.sources.values import HEX, major_units, rising_ids, synced, text, tokens
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.draws import expand
from benchouse_pipeline.universe.ledger.numbering import looked_up

_ONLINE_STORE_APP = 580111
_USUAL_TAGS = (("gift", 0.05), ("vip", 0.03), ("address-check", 0.015), ("priority-pack", 0.02))
_SHIPPING = plus_included("shipping_cents", "shipping_tax_cents")


def _checkout_tokens(landing: Landing, keys: pl.Series, *names: str) -> dict[str, pl.Series]:
    return {name: tokens(landing.draws, name, keys, 32, HEX) for name in names}


def _orders(batch: Batch, accounts: Accounts) -> pl.DataFrame:
    landing, orders = batch.landing, batch.orders
    secrets = _checkout_tokens(landing, orders["id"], "token", "cart_token", "checkout_token")
    status = (orders["refunded_cents"] > 0).cast(pl.Int8) + (orders["refunded_cents"] >= orders["total_cents"].clip(1))
    reason = labels(
        ("customer", "other", "inventory", "fraud"), landing.draws.pick("why", orders["id"], (75, 15, 6, 4))
    )
    line_items = pl.col("shown_gross") + pl.col("gift_card_cents")
    return orders.select(
        synced("updated_at"),
        *("id", "name", "number", "created_at", "updated_at", "cancelled_at", "test", "taxes_included"),
        *("source_name", "source_identifier", "note", "fulfillment_status"),
        _fivetran_deleted="deleted",
        order_number=pl.col("number") + 1000,
        processed_at="ordered_at",
        closed_at=pl.coalesce("shipped_at", "cancelled_at"),
        currency=text("USD"),
        presentment_currency="currency",
        financial_status=labels(("paid", "partially_refunded", "refunded"), status),
        # An app that cancels an order gives no reason of its own.
        cancel_reason=pl.when("is_cancelled").then(
            pl.when(role=REAL).then(reason).otherwise(pl.lit("other", reason.dtype))
        ),
        subtotal_price=major_units(line_items - pl.col("shown_discount")),
        current_total_price=major_units(pl.col("total_cents") - pl.col("refunded_cents")),
        total_shipping_price_set=money_set(_SHIPPING),
        total_tip_received=0.0,
        total_weight="grams",
        app_id=pl.lit(_ONLINE_STORE_APP),
        checkout_id=rising_ids(landing.draws, "checkout", orders["number"], 14, 65536),
        confirmed=True,
        order_status_url=f"https://{landing.company.domain}/{shop_id(landing)}/orders/" + secrets["token"],
        **amounts(
            total_line_items_price=line_items,
            total_discounts=pl.col("shown_discount"),
            total_tax=pl.col("tax_cents"),
            total_price=pl.col("total_cents"),
        ),
        **secrets,
        **accounts.buyer_columns(orders),
        **visits.arrival_columns(landing, orders),
        **visits.browser_columns(landing, orders),
    )


def _lines(batch: Batch) -> pl.DataFrame:
    """The goods, and after them any gift card."""
    landing = batch.landing
    inherited = ("id", "number", "currency", "usd_rate", "updated_at")
    goods = batch.lines.select(
        *inherited, "row", "position", "quantity", "shown_price", "shown_discount", "net_cents", "variant_index"
    )
    cards = batch.orders.with_row_index("row").filter(pl.col("gift_card_cents") > 0).select(
        *inherited, "row", position="line_count", quantity=1, shown_price="gift_card_cents", shown_discount=0,
        net_cents="gift_card_cents", variant_index=len(landing.variants) + pl.col("gift_card_cents") // 5000,
    )  # fmt: skip
    lines = batch.of_order(
        pl.concat([goods, cards], how="vertical_relaxed").sort("row", "position"), "shipped_at", "is_cancelled"
    )
    values = pl.Series([2500, 5000, 10000])
    card_variants = pl.DataFrame(gift_card_ids(landing, values)).with_columns(
        product=pl.lit("Gift Card"),
        variant=pl.format("${}", values // 100),
        vendor=pl.lit(landing.company.name),
        grams=0,
    )
    sold = pl.concat([landing.variants, card_variants], how="diagonal_relaxed").with_columns(
        title="product", variant_title="variant", name=pl.format("{} - {}", "product", "variant")
    )
    is_goods = pl.col("variant_index") < len(landing.variants)
    done = pl.col("shipped_at").is_not_null() | ~is_goods
    return lines.select(
        synced("updated_at"),
        "quantity",
        id=batch.ids("line", lines, lines["position"]),
        order_id="id",
        index=pl.col("position") + 1,
        gift_card=~is_goods,
        taxable=is_goods,
        requires_shipping=is_goods,
        fulfillment_status=pl.when(done).then(text("fulfilled")),
        fulfillable_quantity=pl.col("quantity") * ~(done | pl.col("is_cancelled")),
        variant_inventory_management=pl.when(is_goods).then(text("shopify")),
        properties=text("[]"),
        **amounts(price=pl.col("shown_price"), total_discount=pl.col("shown_discount")),
        **looked_up(
            sold,
            lines["variant_index"],
            "product_id",
            "variant_id",
            "sku",
            "title",
            "variant_title",
            "name",
            "vendor",
            "grams",
        ),
    )


def _taxes(landing: Landing, taxed: pl.DataFrame, owner: str, tax_cents: str) -> pl.DataFrame:
    """A row for each authority that taxes each of `taxed`."""
    places = landing.company.places
    main, local = (places[name].to_numpy() for name in ("main_tax_bp", "local_tax_bp"))
    place = taxed["place"].to_numpy()
    row, is_local = expand((main[place] > 0).astype(np.int64) + (local[place] > 0))
    taxed, place = taxed.select(owner, tax_cents, "updated_at", "currency", "usd_rate")[row], place[row]
    tax = taxed[tax_cents].to_numpy().astype(np.int64)
    local_part = tax * local[place] // (main[place] + local[place])
    prefix = pl.when(pl.col("country_code") == "US").then(pl.col("region") + " ").otherwise(pl.lit(""))
    titles = places.select(main=prefix + pl.col("tax_title"), local=pl.col("city") + " City Tax")
    return taxed.with_columns(part=np.where(is_local, local_part, tax - local_part)).select(
        synced("updated_at"),
        owner,
        index=is_local + 1,
        title=labels([*titles["main"], *titles["local"]], place + is_local * len(places)),
        rate=np.where(is_local, local[place], main[place]) / 10_000,
        **amounts(price=pl.col("part")),
    )


def _tags(landing: Landing, orders: pl.DataFrame) -> pl.DataFrame:
    tags = [orders.select("id", "updated_at", value=pl.col("tag").cast(pl.String)).drop_nulls()]
    for tag, share in _USUAL_TAGS:
        tags.append(
            orders.select("id", "updated_at", value=pl.lit(tag)).filter(landing.draws.chance(tag, orders["id"], share))
        )
    return (
        pl.concat(tags)
        .sort("id", "value")
        .select(synced("updated_at"), "value", order_id="id", index=pl.int_range(1, pl.len() + 1).over("id"))
    )


def rows(batch: Batch, accounts: Accounts) -> Iterator[Rows]:
    landing = batch.landing
    yield Rows("order", _orders(batch, accounts))
    yield Rows("order_line", _lines(batch))
    lines = batch.lines.with_columns(order_line_id=batch.ids("line", batch.lines, batch.lines["position"]))
    yield Rows("tax_line", _taxes(landing, lines, "order_line_id", "tax_cents"))

    orders = batch.orders.with_columns(order_shipping_line_id=batch.ids("shipping line", batch.orders))
    service = np.where(orders["shipping_cents"] == 0, 0, 1 + (orders["currency"] != "USD").to_numpy())
    title = labels(("Free Shipping", "Standard", "International"), service)
    shipping = orders.select(
        synced("updated_at"),
        id="order_shipping_line_id",
        order_id="id",
        code=title,
        title=title,
        source=text("shopify"),
        **amounts(price=_SHIPPING),
    )
    yield Rows("order_shipping_line", shipping.with_columns(discounted_price="price", discounted_price_set="price_set"))
    paid_shipping = orders.filter(pl.col("shipping_cents") > 0)
    yield Rows(
        "order_shipping_tax_line", _taxes(landing, paid_shipping, "order_shipping_line_id", "shipping_tax_cents")
    )
    yield Rows("order_tag", _tags(landing, orders))
    tags = landing.distorted("shopify.url_tags", visits.url_tags(landing, orders))
    yield Rows("order_url_tag", tags.select(synced("updated_at"), "order_id", "key", "value"))


def abandoned_rows(landing: Landing, accounts: Accounts) -> Iterator[Rows]:
    """A checkout's prices are in the buyer's currency."""
    for checkouts in landing.chunks(landing.ledger.read("abandoned_checkouts").with_columns(account=0)):
        secrets = _checkout_tokens(landing, checkouts["checkout_id"], "token", "cart_token")
        ids = pl.Series(rising_ids(landing.draws, "abandoned checkout", checkouts["checkout_id"], 14, 32768))
        yield Rows(
            "abandoned_checkout",
            checkouts.select(
                synced("abandoned_at"),
                _fivetran_deleted=False,
                id=ids,
                name="#" + ids.cast(pl.String),
                created_at="abandoned_at",
                updated_at="abandoned_at",
                currency=text("USD"),
                presentment_currency="currency",
                source_name=text("web"),
                taxes_included=False,
                abandoned_checkout_url=f"https://{landing.company.domain}/checkouts/" + secrets["token"] + "/recover",
                total_line_items_price=presentment(pl.col("gross_cents")),
                total_discounts=presentment(pl.col("discount_cents")),
                subtotal_price=presentment(pl.col("net_cents")),
                total_tax=presentment(pl.col("tax_cents")),
                total_price=presentment(pl.col("total_cents")),
                **secrets,
                **accounts.buyer_columns(checkouts),
                **visits.arrival_columns(landing, checkouts),
            ),
        )
