"""Orders and their lines. The twin has the same customers, products and stores, with other tastes and volumes."""

import numpy as np
import polars as pl

from benchouse_pipeline.contoso.places import COUNTRIES, REGIONS
from benchouse_pipeline.contoso.plan import FULL_YEARS, LONGEST_DELIVERY_DAYS, Plan
from benchouse_pipeline.universe.columns import arrays, portion
from benchouse_pipeline.universe.draws import Draws, Floats, Ints, expand

TWIN_VOLUME = 1.6
# From January, and from Monday.
_MONTHS = np.array([1.05, 0.95, 0.8, 0.7, 0.9, 0.95, 0.9, 0.92, 0.96, 1.0, 1.2, 1.65])
_WEEKDAYS = np.array([0.85, 0.9, 1.0, 1.1, 1.05, 1.45, 0.65])
_LINES = (34, 27, 18, 10, 6, 3, 2)
_QUANTITIES = (40, 22, 13, 8, 6, 4, 3, 2, 1, 1)
# List prices and costs were this many percent lower in each earlier year.
_YEARLY_RISE = 3
_COUNTRY_OF_REGION = np.array([COUNTRIES.index(region.country) for region in REGIONS])


def _tastes(draws: Draws, stream: str, groups: pl.Series, sigma: float) -> Floats:
    """A factor for each row, shared by the rows of one group."""
    return draws.lognormal(stream, groups.rank("dense").to_numpy(), sigma)


def _order_days(plan: Plan, draws: Draws, volume: float) -> Ints:
    days = np.arange(plan.days)
    dates = plan.dates(days).dt
    month = dates.month().to_numpy() - 1
    demand = (
        (1 + draws.number("growth", 0.1, 0.3) * days / 365)
        * _MONTHS[month]
        * _WEEKDAYS[dates.weekday().to_numpy() - 1]
        * draws.lognormal("month", 12 * dates.year().to_numpy() + month, 0.1)
        * draws.lognormal("day", days, 0.15)
    )
    ordered = draws.pick("day of order", np.arange(round(plan.orders * volume)), demand)
    # Windows are anchored on these two days, so both draws have an order on each.
    ordered[:2] = 0, plan.days - 1
    return np.sort(ordered)


def _buyers(plan: Plan, draws: Draws, day: Ints, customers: pl.DataFrame) -> Ints:
    """Each order's row in `customers`: one of those who had joined by then, and some buy far more than others."""
    appetite = (
        draws.lognormal("appetite", np.arange(len(customers)), 0.7)
        * _tastes(draws, "region", customers["GeoAreaKey"], 0.25)
        * _tastes(draws, "occupation", customers["Occupation"], 0.2)
    )
    running = np.ceil(1000 * appetite).astype(np.int64).cumsum()
    joined = np.searchsorted(plan.day_numbers(customers["StartDT"]), day, side="right")
    return np.searchsorted(running, draws.integers("buyer", np.arange(len(day)), 0, running[joined - 1]), side="right")


def _shops(plan: Plan, draws: Draws, day: Ints, region: Ints, stores: pl.DataFrame) -> Ints:
    """Each order's row in `stores`: mostly the buyer's own store, or another in that country, or online."""
    ids = np.arange(len(day))
    nearness = (_COUNTRY_OF_REGION[:, None] == _COUNTRY_OF_REGION) + 5 * np.eye(len(REGIONS))
    shop = draws.pick("shop", ids, nearness, region)
    opened, closed = plan.day_numbers(stores["OpenDate"]), plan.day_numbers(stores["CloseDate"], missing=plan.days)
    online_share = (draws.number("online", 0.2, 0.35) + 0.2 * day / plan.days) * draws.lognormal("keen", region, 0.15)
    is_online = draws.chance("is online", ids, online_share) | (day < opened[shop]) | (day >= closed[shop])
    # With the longest delivery, this fixes the latest delivery date in both draws.
    is_online[-1] = True
    return np.where(is_online, len(REGIONS), shop)


def draw_orders(plan: Plan, draws: Draws, volume: float, customers: pl.DataFrame, stores: pl.DataFrame) -> pl.DataFrame:
    day = _order_days(plan, draws, volume)
    ids, buyer = np.arange(len(day)), _buyers(plan, draws, day, customers)
    region = customers["GeoAreaKey"].to_numpy()[buyer] - 1
    shop, country = _shops(plan, draws, day, region, stores), _COUNTRY_OF_REGION[region]
    usual_wait = draws.number("wait", 1.5, 3.5) * draws.lognormal("distance", country, 0.3)
    wait = (1 + draws.poisson("wait of order", ids, usual_wait)).clip(max=LONGEST_DELIVERY_DAYS)
    wait[-1] = LONGEST_DELIVERY_DAYS
    return pl.DataFrame(
        {
            "OrderKey": 100_001 + ids,
            "CustomerKey": customers["CustomerKey"].gather(buyer),
            "StoreKey": stores["StoreKey"].gather(shop),
            "OrderDate": plan.dates(day),
            "DeliveryDate": plan.dates(day + wait * (shop == len(REGIONS))),
            "CurrencyCode": pl.Series([each.currency for each in COUNTRIES]).gather(country),
        }
    )


def draw_order_rows(plan: Plan, draws: Draws, orders: pl.DataFrame, products: pl.DataFrame) -> pl.DataFrame:
    """Money is in cents."""

    def tilted(stream: str, weights: tuple[int, ...]) -> Floats:
        return np.asarray(weights * (1 + draws.number(stream, 0, 0.25) * np.arange(len(weights))))

    order, line = expand(1 + draws.pick("lines", np.arange(len(orders)), tilted("basket", _LINES)))
    ids = np.arange(len(order))
    price, cost, category = arrays(products, "Price", "Cost", "CategoryKey")
    popularity = draws.lognormal("popularity", np.arange(len(products)), 0.6) / np.sqrt(np.sqrt(price))
    for column in ("CategoryKey", "Brand", "Color"):
        popularity *= _tastes(draws, f"taste for {column}", products[column], 0.3)
    product = draws.pick("product", ids, popularity)
    years_ago = (plan.first.year + FULL_YEARS - orders["OrderDate"].dt.year().to_numpy().astype(np.int64))[order]
    level = 100 - _YEARLY_RISE * years_ago
    listed = portion(price[product], level, 100)
    deepest = draws.integers("deepest discount", category[product], 10, 26)
    is_discounted = draws.chance("is discounted", ids, draws.number("discounting", 0.45, 0.75))
    return pl.DataFrame(
        {
            "OrderKey": orders["OrderKey"].gather(order),
            "LineNumber": line,
            "ProductKey": products["ProductKey"].gather(product),
            "Quantity": 1 + draws.pick("quantity", ids, tilted("bulk", _QUANTITIES)),
            "UnitPrice": listed,
            "NetPrice": portion(listed, 100 - is_discounted * draws.integers("discount", ids, 1, deepest), 100),
            "UnitCost": portion(cost[product], level, 100),
        }
    )
