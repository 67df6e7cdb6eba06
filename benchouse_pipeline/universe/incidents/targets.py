"""What incidents can strike. Only large targets, so that the effect stands out from noise."""

import polars as pl

from benchouse_pipeline.universe.company.company import CARRIERS, Company
from benchouse_pipeline.universe.company.marketing import GOOGLE, META
from benchouse_pipeline.universe.incidents.kind import Target


def _largest(frame: pl.DataFrame, name: str, index: str, size: pl.Expr, count: int) -> list[Target]:
    groups = frame.group_by(name).agg(pl.col(index), size=size.sum().round(6))
    top = groups.sort("size", name, descending=True).head(count)
    return [Target(row[name], tuple(row[index])) for row in top.iter_rows(named=True)]


def bestsellers(company: Company) -> list[Target]:
    always_sold = company.catalogue.products.filter(launch_day=0, retire_day=company.calendar.days)
    return _largest(always_sold, "product", "product_index", pl.col("popularity"), 3)


def main_categories(company: Company) -> list[Target]:
    return _largest(company.catalogue.products, "category", "product_index", pl.col("popularity"), 2)


def richest_categories(company: Company) -> list[Target]:
    sales = pl.col("popularity") * pl.col("price_cents")
    return _largest(company.catalogue.products, "category", "product_index", sales, 3)


def cheapest_category(company: Company) -> list[Target]:
    return _largest(company.catalogue.products, "category", "product_index", -pl.col("price_cents"), 1)


def main_campaigns(company: Company) -> list[Target]:
    paid = company.origins.filter(pl.col("campaign").is_not_null(), returning=0)
    return _largest(paid, "campaign", "origin", pl.col("visits"), 3)


def ad_platforms(company: Company) -> list[Target]:
    return [Target(name, tuple(company.origins.filter(platform=name)["origin"])) for name in (GOOGLE, META)]


def main_foreign_markets(company: Company) -> list[Target]:
    abroad = company.places.filter(pl.col("country_code") != "US").unique("market")
    return _largest(abroad, "country", "market", pl.col("share"), 2)


def home_carriers(company: Company) -> list[Target]:
    return [Target(name, (index,)) for index, name in enumerate(CARRIERS[:3])]
