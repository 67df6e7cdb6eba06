"""What Contoso sells."""

import numpy as np
import polars as pl

from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.universe.columns import portion
from benchouse_pipeline.universe.draws import expand

# By category and subcategory: a typical price in dollars, and a typical weight in pounds.
CATEGORIES: dict[str, dict[str, tuple[int, float]]] = {
    "Audio": {"Headphones": (90, 0.6), "Speakers": (160, 5), "Turntables": (240, 11)},
    "Televisions": {"Flat Panels": (520, 30), "Projectors": (480, 8), "Streaming Sticks": (45, 0.2)},
    "Computers": {"Laptops": (680, 4), "Desktops": (560, 18), "Monitors": (210, 10), "Printers": (140, 14)},
    "Cameras": {"Compacts": (230, 0.8), "Camcorders": (410, 1.5), "Lenses": (330, 1.2)},
    "Phones": {"Smartphones": (430, 0.4), "Chargers": (25, 0.2), "Smartwatches": (190, 0.1)},
    "Films": {"Box Sets": (55, 1), "Documentaries": (18, 0.2), "Classics": (14, 0.2)},
    "Games": {"Consoles": (320, 7), "Controllers": (50, 0.6), "Puzzles": (20, 1.3)},
    "Appliances": {"Refrigerators": (740, 160), "Microwaves": (130, 28), "Kettles": (40, 2.5), "Fans": (60, 9)},
}
# By brand: who makes it.
BRANDS = {
    "Aldergate": "Harrowfield",
    "Brightwater": "Harrowfield",
    "Corvane": "Ironbridge",
    "Dunmore": "Ironbridge",
    "Elmstead": "Kestrelworks",
    "Fenwick": "Kestrelworks",
    "Glenrock": "Larkspur",
    "Halcyon": "Millbrook",
}
COLOURS = {"Black": 26, "White": 21, "Silver": 19, "Grey": 12, "Blue": 10, "Red": 7, "Green": 5}


def draw_products(plan: Plan) -> pl.DataFrame:
    """Money is in cents."""
    draws = plan.draws.child("products")
    kinds = pl.DataFrame(
        [
            (number, category, 100 * number + place, name, price, float(weight))
            for number, (category, subcategories) in enumerate(CATEGORIES.items(), 1)
            for place, (name, (price, weight)) in enumerate(subcategories.items(), 1)
        ],
        ["CategoryKey", "CategoryName", "SubCategoryKey", "SubCategoryName", "dollars", "pounds"],
        orient="row",
    )
    kind, place = expand(draws.integers("range", np.arange(len(kinds)), 14, 34))
    ids, of_kind = np.arange(len(kind)), kinds[kind]
    brand = draws.pick("brand", ids, draws.lognormal("brand size", np.arange(len(BRANDS)), 0.3))
    price = 100 * np.ceil(of_kind["dollars"].to_numpy() * draws.lognormal("price", ids, 0.4)).astype(np.int64) - 1
    cost_percent = draws.integers("cost of kind", kind, 34, 58) + draws.integers("cost of brand", brand, 0, 9)
    return of_kind.with_columns(
        ProductKey=ids + 1,
        Manufacturer=pl.Series(list(BRANDS.values())).gather(brand),
        Brand=pl.Series(list(BRANDS)).gather(brand),
        Color=pl.Series(list(COLOURS)).gather(draws.pick("colour", ids, list(COLOURS.values()))),
        WeightUnit=pl.lit("pounds"),
        Weight=np.ceil(100 * of_kind["pounds"].to_numpy() * draws.lognormal("weight", ids, 0.25)) / 100,
        Cost=portion(price, cost_percent + draws.integers("cost", ids, -3, 4), 100),
        Price=price,
        model=101 + place,
    ).with_columns(
        ProductCode=pl.format("0{}{}", "SubCategoryKey", "model"),
        ProductName=pl.format("{} {} M{} {}", "Brand", "SubCategoryName", "model", "Color"),
    )
