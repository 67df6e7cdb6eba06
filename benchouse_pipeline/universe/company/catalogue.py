"""What the company sells."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from benchouse_pipeline.universe.company.calendar import Calendar
from benchouse_pipeline.universe.draws import Draws, expand


class Category(NamedTuple):
    name: str
    typical_price: int
    return_rate: float
    options: tuple[str, ...]
    nouns: tuple[str, ...]


class Trade(NamedTuple):
    suffix: str
    merchant_code: str
    categories: tuple[Category, ...]


_SIZES, _COLOURS = ("S", "M", "L", "XL"), ("Slate", "Moss", "Rust")
_SHOES, _BEDS, _ONE = ("8", "9", "10", "11"), ("Full", "Queen", "King"), ("Default Title",)
TRADES = (
    Trade("Outfitters", "5941", (
        Category("Tents", 190, 0.06, _COLOURS[:2], ("Dome Tent", "Tarp Shelter", "Bivy", "Tunnel Tent")),
        Category("Packs", 95, 0.06, _COLOURS, ("Daypack", "Duffel", "Rucksack", "Hip Pack")),
        Category("Footwear", 110, 0.13, _SHOES, ("Boot", "Trail Runner", "Sandal", "Approach Shoe")),
        Category("Outerwear", 125, 0.11, _SIZES, ("Rain Shell", "Parka", "Fleece", "Down Vest")),
        Category("Sleep Gear", 85, 0.05, _COLOURS[:2], ("Quilt", "Sleeping Pad", "Hammock", "Liner")),
        Category("Camp Kitchen", 45, 0.03, _ONE, ("Stove", "Kettle", "Cook Set", "Flask")),
        Category("Accessories", 19, 0.03, _COLOURS, ("Beanie", "Headlamp", "Dry Sack", "Socks")),
    )),
    Trade("Home", "5719", (
        Category("Rugs", 185, 0.1, _COLOURS, ("Wool Rug", "Runner", "Jute Rug", "Kilim")),
        Category("Bedding", 115, 0.09, _BEDS, ("Duvet Cover", "Sheet Set", "Coverlet", "Blanket")),
        Category("Lighting", 105, 0.08, _COLOURS[:2], ("Desk Lamp", "Pendant", "Sconce", "Floor Lamp")),
        Category("Cookware", 90, 0.04, _ONE, ("Skillet", "Dutch Oven", "Saucepan", "Roaster")),
        Category("Bath", 55, 0.05, _COLOURS, ("Towel Set", "Robe", "Shower Mat", "Hamper")),
        Category("Tableware", 48, 0.05, _COLOURS, ("Bowl Set", "Platter", "Carafe", "Mug Set")),
        Category("Decor", 21, 0.03, _COLOURS[:2], ("Candle", "Bud Vase", "Frame", "Tray")),
    )),
    Trade("Cycle Supply", "5940", (
        Category("Wheels", 195, 0.05, _ONE, ("Road Wheel", "Gravel Wheel", "Hub Set", "Rim Pair")),
        Category("Helmets", 100, 0.1, _SIZES[:3], ("Aero Helmet", "Commuter Lid", "Trail Helmet", "Visor Helmet")),
        Category("Shoes", 120, 0.13, _SHOES, ("Road Shoe", "Flat Shoe", "Winter Boot", "Touring Shoe")),
        Category("Clothing", 80, 0.12, _SIZES, ("Jersey", "Bib Short", "Gilet", "Wind Jacket")),
        Category("Luggage", 75, 0.05, _COLOURS, ("Pannier", "Frame Bag", "Saddle Roll", "Bar Bag")),
        Category("Tools", 44, 0.03, _ONE, ("Floor Pump", "Torque Key", "Chain Whip", "Work Stand")),
        Category("Spares", 18, 0.02, _COLOURS[:2], ("Bar Tape", "Bottle", "Brake Pads", "Bell")),
    )),
)  # fmt: skip
_SERIES = (
    "Alder Arbor Aspen Basalt Beacon Birch Bramble Cairn Canyon Cedar Cinder Cirrus Cobalt Comet Cove Crest "
    "Dune Ember Fable Fern Fjord Flint Gale Garnet Glade Granite Grove Harbor Haven Hazel Heron Indigo Isle "
    "Juniper Kestrel Lark Laurel Linden Lumen Maple Marlow Meadow Mesa Nimbus Onyx Orchard Osprey Pebble "
    "Pinyon Prairie Quarry Raven Reed Ridge Rowan Sable Sage Sierra Solstice Sorrel Spruce Talus Tern "
    "Thistle Tundra Umber Vale Willow Wren Yarrow Zephyr"
)
_VENDORS = ("Norvale Works", "Eastmere Mills", "Pellam & Co", "Oakhollow Goods", "Brightwick Supply")
PRODUCTS_PER_CATEGORY = 8


@dataclass(frozen=True)
class Catalogue:
    trade: Trade
    # product, product_index, category, vendor, price_cents, cost_cents, grams, popularity, return_rate,
    # launch_day, retire_day (the season's length if never), first_variant, variants
    products: pl.DataFrame
    # variant_index, variant, sku, position, and its product's columns
    variants: pl.DataFrame


def draw_catalogue(draws: Draws, calendar: Calendar) -> Catalogue:
    trade = draws.choice("trade", TRADES)
    category, position = expand(np.full(len(trade.categories), PRODUCTS_PER_CATEGORY))
    kinds, ids = [trade.categories[index] for index in category], np.arange(len(category))
    series = draws.shuffled("series", _SERIES.split())
    dollars = np.rint([kind.typical_price for kind in kinds] * draws.lognormal("price", ids, 0.25))
    # Zipf's law, and cheap things sell more units.
    popularity = (draws.bits("rank", ids).argsort().argsort() + 4.0) ** -1.0 * dollars**-0.5
    variants = np.array([len(kind.options) for kind in kinds])
    month_starts = np.flatnonzero(np.diff(calendar.month, prepend=-1))
    launch, retire = (month_starts[draws.integers(name, ids, 4, 18)] for name in ("launch", "retire"))
    products = pl.DataFrame(
        {
            "product_index": ids,
            "product": [f"{series[i]} {kinds[i].nouns[position[i] % 4]}" for i in ids],
            "category": [kind.name for kind in kinds],
            "vendor": [_VENDORS[index] for index in draws.integers("vendor", ids, 0, len(_VENDORS))],
            "price_cents": dollars.astype(np.int64) * 100 - draws.choice("price ending", (0, 1, 5)),
            "cost_cents": np.rint(dollars * draws.uniform("cost", ids, 30, 52)).astype(np.int64),
            "grams": np.rint(dollars * draws.lognormal("weight", ids, 0.4)).astype(np.int64) * 10,
            "popularity": (popularity / popularity.sum()).round(9),
            "return_rate": [kind.return_rate for kind in kinds] * draws.lognormal("returns", ids, 0.3),
            # Each category gains one product along the way and retires another.
            "launch_day": np.where(position == 7, launch, 0),
            "retire_day": np.where(position == 6, retire, calendar.days),
            "first_variant": variants.cumsum() - variants,
            "variants": variants,
        }
    )
    product, option = expand(variants)
    skus = [f"{kinds[p].name[:3]}-{series[p][:3]}{p + 101}-{o + 1:02}" for p, o in zip(product, option, strict=True)]
    return Catalogue(
        trade,
        products,
        products[product].with_columns(
            variant_index=pl.int_range(pl.len()),
            variant=pl.Series([kinds[p].options[o] for p, o in zip(product, option, strict=True)]),
            sku=pl.Series(skus).str.to_uppercase(),
            position=pl.Series(option + 1),
        ),
    )
