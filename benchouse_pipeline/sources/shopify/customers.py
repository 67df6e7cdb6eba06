"""Shopify's customer records. A person has one, unless a trap gives them a second."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.values import major_units, rising_ids, synced, text
from benchouse_pipeline.universe.columns import Array, labels, totals
from benchouse_pipeline.universe.ledger.numbering import looked_up


class Accounts:
    def __init__(self, landing: Landing) -> None:
        self.landing = landing
        people = landing.customers
        firsts = people.select("customer_id", "email", created_at="joined_at", account=0)
        seconds = landing.orders.filter(account=1).group_by("customer_id").agg(created_at=pl.col("ordered_at").min())
        seconds = seconds.with_columns(email=people["email"].gather(seconds["customer_id"] - 1), account=1)
        records = pl.concat([firsts, landing.distorted("shopify.second_accounts", seconds)], how="diagonal")
        records = records.sort("created_at", "customer_id", "account")
        self.records = records.with_columns(
            id=rising_ids(landing.draws, "customer", np.arange(len(records)), gap=32768)
        )
        self._rows = np.zeros((len(people) + 1, 2), dtype=np.int32)
        self._rows[records["customer_id"].to_numpy(), records["account"].to_numpy()] = np.arange(len(records))

    def _row(self, frame: pl.DataFrame) -> Array:
        return np.asarray(self._rows[frame["customer_id"].to_numpy(), frame["account"].fill_null(0).to_numpy()])

    def buyer_columns(self, frame: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
        """Who placed each order or checkout, and their billing and shipping addresses."""
        record = self.records.select("id", "email")[self._row(frame)]
        person = self.landing.customers.select("first_name", "last_name", "street", "subscribed")[
            frame["customer_id"] - 1
        ]
        places = self.landing.company.places.with_columns(
            pl.col("latitude", "longitude").cast(pl.String), pl.col("locale").str.replace("_", "-")
        )
        place = looked_up(places, frame["place"], *places.select(pl.col(pl.String)).columns)
        address = {
            "first_name": person["first_name"],
            "last_name": person["last_name"],
            "name": person.select(pl.concat_str("first_name", "last_name", separator=" ")).to_series(),
            "address_1": person["street"],
            "province": place["region"],
            "province_code": place["region_code"],
            "zip": place["postcode"],
        } | {name: place[name] for name in ("city", "country", "country_code", "latitude", "longitude")}
        return {
            "customer_id": pl.when(pl.col("account").is_not_null()).then(record["id"]),
            "email": record["email"],
            "customer_locale": place["locale"],
            "buyer_accepts_marketing": person["subscribed"],
            **{f"{use}_address_{name}": part for use in ("billing", "shipping") for name, part in address.items()},
        }

    def rows(self) -> Iterator[Rows]:
        landing, size = self.landing, len(self.records)
        counted = landing.orders.lazy().filter(pl.col("account").is_not_null(), deleted=False)
        orders = counted.select(
            "customer_id", "account", "ordered_at", spent=pl.col("total_cents") * ~pl.col("is_cancelled")
        ).collect()
        row = self._row(orders)
        last_seen = self.records["created_at"].to_numpy().copy()
        np.maximum.at(last_seen.view(np.int64), row, orders["ordered_at"].to_numpy().view(np.int64))
        records = self.records.with_columns(
            orders_count=np.bincount(row, minlength=size), spent=totals(row, orders["spent"], size), last_seen=last_seen
        )
        for chunk in landing.chunks(records):
            people = landing.customers.select("first_name", "last_name", "subscribed", "unsubscribed_at")
            chunk = chunk.hstack(people[chunk["customer_id"] - 1])
            consent = (chunk["subscribed"].cast(pl.Int8) + chunk["unsubscribed_at"].is_not_null()).to_numpy()
            consented_at = pl.when("subscribed").then(pl.max_horizontal("created_at", "unsubscribed_at"))
            updated_at = pl.max_horizontal("last_seen", "unsubscribed_at")
            yield Rows(
                "customer",
                chunk.select(
                    synced(updated_at),
                    *("id", "email", "first_name", "last_name", "created_at", "orders_count"),
                    _fivetran_deleted=False,
                    updated_at=updated_at,
                    total_spent=major_units("spent"),
                    currency=text("USD"),
                    default_address_id=pl.col("id") + 2_118_460_735_488,
                    state=labels(
                        ("disabled", "enabled", "invited"), landing.draws.pick("login", chunk["id"], (68, 29, 3))
                    ),
                    tax_exempt=False,
                    verified_email=True,
                    email_marketing_consent_state=labels(("not_subscribed", "subscribed", "unsubscribed"), consent),
                    email_marketing_consent_opt_in_level=text("single_opt_in"),
                    email_marketing_consent_consent_updated_at=consented_at,
                ),
            )
