"""The phones, tablets and computers that visitors use."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.universe.columns import Array, labels
from benchouse_pipeline.universe.company.company import BROWSERS, DEVICES
from benchouse_pipeline.universe.draws import Ints

# Its weight among the users of each of BROWSERS follows its description.
MODELS = pl.DataFrame(
    [
        ("mobile", "Apple", "iPhone", None, "iOS", "iOS 18.5", (46, 11, 5, 1)),
        ("mobile", "Apple", "iPhone", None, "iOS", "iOS 18.3.2", (24, 6, 3, 0)),
        ("mobile", "Apple", "iPhone", None, "iOS", "iOS 17.6.1", (21, 5, 2, 0)),
        ("mobile", "Apple", "iPhone", None, "iOS", "iOS 16.7.10", (9, 2, 0, 0)),
        ("mobile", "Samsung", "SM-S921U", "Galaxy S24", "Android", "Android 15", (0, 21, 20, 1)),
        ("mobile", "Samsung", "SM-S911U", "Galaxy S23", "Android", "Android 14", (0, 15, 15, 0)),
        ("mobile", "Samsung", "SM-A546U", "Galaxy A54 5G", "Android", "Android 14", (0, 12, 10, 0)),
        ("mobile", "Google", "Pixel 8", "Pixel 8", "Android", "Android 15", (0, 13, 30, 0)),
        ("mobile", "Motorola", "moto g power", "Moto G Power", "Android", "Android 13", (0, 9, 8, 0)),
        ("mobile", "Xiaomi", "23021RAAEG", "Redmi Note 12", "Android", "Android 13", (0, 6, 7, 0)),
        ("tablet", "Apple", "iPad", None, "iOS", "iOS 18.5", (65, 22, 1, 1)),
        ("tablet", "Apple", "iPad", None, "iOS", "iOS 17.6.1", (35, 10, 0, 0)),
        ("tablet", "Samsung", "SM-X210", "Galaxy Tab A9+", "Android", "Android 14", (0, 48, 1, 1)),
        ("tablet", "Lenovo", "TB328FU", "Tab M10", "Android", "Android 12", (0, 20, 0, 0)),
        ("desktop", "Apple", "Macintosh", None, "Macintosh", "Macintosh Intel 10.15", (92, 24, 16, 3)),
        ("desktop", "Apple", "Macintosh", None, "Macintosh", "Macintosh Intel 10.14", (5, 1, 1, 0)),
        ("desktop", "Apple", "Macintosh", None, "Macintosh", "Macintosh Intel 10.13", (3, 1, 1, 0)),
        ("desktop", "Microsoft", "PC", None, "Windows", "Windows 11", (0, 37, 30, 60)),
        ("desktop", "Microsoft", "PC", None, "Windows", "Windows 10", (0, 27, 32, 35)),
        ("desktop", "Microsoft", "PC", None, "Windows", "Windows 8.1", (0, 1, 2, 1)),
        ("desktop", "Microsoft", "PC", None, "Windows", "Windows 7", (0, 2, 3, 1)),
        ("desktop", "Google", "Chromebook", None, "Chrome OS", "Chrome OS x86_64 14541.0.0", (0, 4, 0, 0)),
        ("desktop", None, None, None, "Linux", "Linux x86_64", (0, 3, 15, 0)),
    ],
    schema=[
        "category",
        "mobile_brand_name",
        "mobile_model_name",
        "mobile_marketing_name",
        "operating_system",
        "operating_system_version",
        "weights",
    ],
    orient="row",
)
_VERSION_LAG = (70, 22, 8)


def draw_models(landing: Landing, visitor: Array, device: Array, browser: Array) -> Ints:
    """Each visitor's row of MODELS."""
    of_device = MODELS["category"].to_numpy() == np.array(DEVICES)[:, None]
    weights = of_device[:, None, :] * np.array(MODELS["weights"].to_list()).T
    rows = device.astype(np.int64) * len(BROWSERS) + browser
    return landing.draws.pick("device model", visitor, weights.reshape(-1, len(MODELS)), rows)


def _versions(month: int) -> tuple[str, ...]:
    """The release of each of BROWSERS, `month` months after the start of 2010."""
    chromium = 120 + (month - 168) * 9 // 10
    return (
        f"{4 + (month - 8) // 12}.{(month - 8) % 12 // 2}",
        f"{chromium}.0.{chromium * 62 - 1341}.{60 + chromium * 37 % 120}",
        f"{chromium + 2}.0",
        f"{chromium}.0.{chromium * 63 - 5350}.{40 + chromium * 23 % 90}",
    )


def browser_versions(landing: Landing, visitor: Array, browser: Array, day: Array) -> pl.Series:
    """Browsers update as the months pass, and some visitors' lag behind."""
    calendar, longest = landing.calendar, len(_VERSION_LAG)
    first = max((calendar.first.year - 2010) * 12 + calendar.first.month - 1, 108) - longest
    names = [name for month in range(calendar.month[-1] + longest + 1) for name in _versions(first + month)]
    month = calendar.month[day] + longest - landing.draws.pick("version lag", visitor, _VERSION_LAG)
    return labels(names, month * len(BROWSERS) + browser)
