"""What each visit puts in its basket."""

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.draws import Floats, expand
from benchouse_pipeline.universe.world import World

MAX_LINES = 8
_LINES = np.array([58, 25, 10, 4, 2, 1])
_QUANTITIES = np.array([86, 10, 2.5, 1, 0.5])


def product_weights(world: World) -> Floats:
    """How often each product is chosen on each day."""
    popularity, launch, retire, price = arrays(
        world.company.catalogue.products, "popularity", "launch_day", "retire_day", "price_cents"
    )
    day = np.arange(world.calendar.days)[:, None]
    taste = np.where(price > np.median(price), world.rate("dear taste", 1, twin=0.7), 1)
    fashion = world.drift("products", len(popularity), 0.25) * world.conditions.appeal
    return np.asarray(popularity * taste * fashion * ((launch <= day) & (day < retire)))


def draw_baskets(world: World, visits: pl.DataFrame) -> pl.DataFrame:
    """A row for each line wanted. One that is `sold_out`, or whose price has `put_off` the buyer, is not bought."""
    draws, conditions = world.draws, world.conditions
    visit_key, visit_day, is_fraud = arrays(visits, "key", "day", "is_fraud")
    bigger = world.rate("basket", 1, twin=1.35) ** np.arange(len(_LINES))
    visit, position = expand(draws.pick("lines", visit_key, _LINES * bigger) + 1)
    key, day = visit_key[visit] * MAX_LINES + position, visit_day[visit]
    product = draws.pick("product", key, product_weights(world), day)
    first_variant, variants = arrays(world.company.catalogue.products, "first_variant", "variants")
    variant = first_variant[product] + draws.integers("variant", key, 0, variants[product])
    # A basket lists a variant once.
    repeated = np.zeros(len(key), dtype=bool)
    for back in range(1, len(_LINES)):
        repeated[back:] |= (position[back:] >= back) & (variant[back:] == variant[:-back])
    quantity = draws.pick("quantity", key, _QUANTITIES * bigger[: len(_QUANTITIES)]) + 1 + is_fraud[visit]
    luck = draws.uniform("line lost", key)
    return pl.DataFrame(
        {
            "key": key,
            "visit": visit.astype(np.int32),
            "product": product.astype(np.int16),
            "variant": variant.astype(np.int16),
            "quantity": quantity.astype(np.int16),
            "price_cents": conditions.price_cents[day, product].astype(np.int32),
            "unit_cost_cents": conditions.cost_cents[day, product].astype(np.int32),
            "sold_out": luck < conditions.sold_out[day, product],
            "put_off": luck < conditions.put_off[day, product],
        }
    ).filter(~repeated)
