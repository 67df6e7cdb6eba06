"""The shop itself, its locations, its catalogue and its stock."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.values import delays, major_units, rising_ids, synced, tokens
from benchouse_pipeline.universe.columns import labels
from benchouse_pipeline.universe.company.company import WAREHOUSES
from benchouse_pipeline.universe.company.geography import CURRENCIES

_SITES = (("Reno", "Nevada", "NV", "89502"), ("Louisville", "Kentucky", "KY", "40218"))
_COUNTRY = {"country": "US", "country_code": "US", "country_name": "United States"}


def shop_id(landing: Landing) -> int:
    return int(rising_ids(landing.company.draws, "shop", [0], 11)[0])


def location_ids(landing: Landing, warehouse: pl.Series) -> pl.Series:
    rank = warehouse.cast(pl.Enum(WAREHOUSES)).to_physical()
    return pl.Series(rising_ids(landing.company.draws, "location", rank, 11))


def gift_card_ids(landing: Landing, cents: pl.Series) -> dict[str, pl.Series]:
    """The gift card is a product too, with a variant for each value."""
    draws, after_goods = landing.company.draws, len(landing.variants)
    return {
        "product_id": pl.Series(rising_ids(draws, "product", np.full(len(cents), after_goods), gap=10**6)),
        "variant_id": pl.Series(rising_ids(draws, "variant", cents // 2500 + after_goods, 14, 10**5)),
    }


def _shop(landing: Landing) -> Iterator[Rows]:
    company, opened = landing.company, landing.midnight(-45)
    stamps = {"_fivetran_deleted": False, "created_at": opened, "updated_at": landing.midnight(-2)}
    sites = [
        {"address_1": f"{400 + 75 * index} Commerce Way", "phone": f"+1 775 555 01{index + 20}"}
        | dict(zip(("city", "province", "province_code", "zip"), site, strict=True))
        | _COUNTRY
        | stamps
        for index, site in enumerate(_SITES)
    ]
    shop = sites[0] | {
        "id": shop_id(landing),
        "name": company.name,
        "domain": company.domain,
        "myshopify_domain": f"store.{company.domain}",
        "email": f"hello@{company.domain}",
        "customer_email": f"support@{company.domain}",
        "currency": "USD",
        "enabled_presentment_currencies": "[" + ",".join(f'"{code}"' for code in sorted(CURRENCIES)) + "]",
        "iana_timezone": company.calendar.time_zone,
        "timezone": company.calendar.time_zone,
        "money_format": "${{amount}}",
        "money_with_currency_format": "${{amount}} USD",
        "plan_name": "shopify_plus",
        "plan_display_name": "Shopify Plus",
        "primary_locale": "en",
        "weight_unit": "g",
    }
    shop |= dict.fromkeys(
        ("checkout_api_supported", "county_taxes", "has_discounts", "has_gift_cards", "has_storefront", "tax_shipping"),
        True,
    )
    shop |= dict.fromkeys(("password_enabled", "pre_launch_enabled", "setup_required", "taxes_included"), False)
    last_sync = synced(pl.lit(landing.end))
    yield Rows("shop", pl.DataFrame([shop]).with_columns(last_sync))
    names = pl.Series(WAREHOUSES)
    yield Rows(
        "location",
        pl.DataFrame(sites).with_columns(
            last_sync, id=location_ids(landing, names), name=names, active=True, legacy=False
        ),
    )


def _catalogue(landing: Landing) -> Iterator[Rows]:
    draws, ids = landing.company.draws, landing.variants["product_index"]
    edited = [landing.midnight(day) for day in (-10, *landing.story.innocent_days("catalogue_edit"))]
    office_hours = delays(draws, "edited", ids, 9 * 3600, 17 * 3600)
    edit = draws.integers("last edit", ids, 0, len(edited))
    listed = landing.variants.with_columns(
        created_at=pl.Series([landing.midnight(day - 20) for day in landing.variants["launch_day"]]) + office_hours,
        published_at=pl.Series([landing.midnight(day) for day in landing.variants["launch_day"]]),
        retired_at=pl.when("is_retired").then(
            pl.Series([landing.midnight(day) for day in landing.variants["retire_day"]])
        ),
    ).with_columns(
        updated_at=pl.max_horizontal("published_at", "retired_at", pl.Series(edited).gather(edit) + office_hours)
    )
    values = pl.Series([2500, 5000, 10000])
    cards = pl.DataFrame(gift_card_ids(landing, values)).with_columns(
        product=pl.lit("Gift Card"),
        category=pl.lit("Gift Cards"),
        vendor=pl.lit(landing.company.name),
        variant=pl.format("${}", values // 100),
        price_cents=values,
        position=pl.int_range(1, 4),
        is_retired=False,
        **dict.fromkeys(("created_at", "published_at", "updated_at"), landing.midnight(-20)),
    )
    stock = landing.ledger.read("stock")
    held = stock.group_by("variant_index").agg(available=pl.col("available_units").sum())
    everything = pl.concat(
        [listed.join(held, on="variant_index", how="left", maintain_order="left"), cards], how="diagonal_relaxed"
    )
    stamps = (synced(pl.lit(landing.end)), "created_at", "updated_at")
    available = pl.col("available").fill_null(0)
    yield Rows(
        "product",
        everything.filter(position=1).select(
            *stamps,
            "published_at",
            "vendor",
            id="product_id",
            title="product",
            handle=pl.col("product").str.to_lowercase().str.replace_all(" ", "-"),
            product_type="category",
            status=pl.when("is_retired").then(pl.lit("archived")).otherwise(pl.lit("active")),
            published_scope=pl.lit("web"),
            _fivetran_deleted=False,
        ),
    )
    yield Rows(
        "product_variant",
        everything.select(
            *stamps,
            *("product_id", "inventory_item_id", "sku", "position"),
            id="variant_id",
            legacy_resource_id="variant_id",
            title="variant",
            display_name=pl.format("{} - {}", "product", "variant"),
            price=major_units("price_cents"),
            barcode=pl.when(pl.col("sku").is_not_null()).then(
                tokens(draws, "barcode", everything["variant_id"], 11, "0123456789", "2")
            ),
            taxable=pl.col("sku").is_not_null(),
            inventory_policy=pl.lit("DENY"),
            inventory_quantity=available,
            sellable_online_quantity=available,
            available_for_sale=(available > 0) | pl.col("sku").is_null(),
            requires_components=False,
        ),
    )
    yield Rows(
        "inventory_item",
        listed.select(
            *stamps,
            "sku",
            id="inventory_item_id",
            legacy_resource_id="inventory_item_id",
            country_code_of_origin=labels(("VN", "CN", "PT", "US", "IN"), draws.integers("made in", ids, 0, 5)),
            measurement_weight_value="grams",
            measurement_weight_unit=pl.lit("GRAMS"),
            unit_cost_amount=major_units("unit_cost_cents"),
            unit_cost_currency_code=pl.lit("USD"),
            requires_shipping=True,
            tracked=True,
            duplicate_sku_count=0,
            _fivetran_deleted=False,
        ),
    )
    yield from _stock(landing, stock.hstack(listed.select("inventory_item_id", "created_at")[stock["variant_index"]]))


def _stock(landing: Landing, stock: pl.DataFrame) -> Iterator[Rows]:
    """A row for each state. The states overlap: what is on hand is what is available and what is committed."""
    rank = np.arange(len(stock))
    levels = stock.with_columns(
        synced(pl.lit(landing.end)),
        id=rising_ids(landing.company.draws, "inventory level", rank, 12),
        location_id=location_ids(landing, stock["warehouse"]),
        updated_at=landing.end - delays(landing.draws, "counted", rank, 60, 200_000),
    )
    shared = ("_fivetran_synced", "inventory_item_id", "updated_at")
    yield Rows("inventory_level", levels.select(*shared, "id", "location_id", "created_at", can_deactivate=True))
    states = {name: pl.col(f"{name}_units") for name in ("available", "committed", "incoming")}
    states["on_hand"] = states["available"] + states["committed"]
    for offset, (name, units) in enumerate(states.items()):
        quantities = levels.select(
            *shared, id=pl.col("id") * 4 + offset, inventory_level_id="id", name=pl.lit(name), quantity=units
        )
        yield Rows("inventory_quantity", quantities)


def rows(landing: Landing) -> Iterator[Rows]:
    yield from _shop(landing)
    yield from _catalogue(landing)
