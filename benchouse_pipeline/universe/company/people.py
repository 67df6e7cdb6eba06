"""Names and addresses. Faker supplies the word lists, and our own draws choose from them."""

from functools import cache
from importlib import import_module
from unicodedata import normalize

import numpy as np
import polars as pl

from benchouse_pipeline.universe.columns import Array, labels
from benchouse_pipeline.universe.company.geography import MARKETS
from benchouse_pipeline.universe.draws import Draws, Ints

# Reserved names, so that no address can belong to anyone.
MAIL_DOMAINS = ("example.com", "example.net", "example.org", "mail.example", "inbox.example", "post.example")
_STREET_WORDS = {
    "en": ("Oak", "Park", "Hill", "Lake", "Mill", "Church", "Station", "River", "Garden", "Spring", "Elm", "Bay"),
    "de": ("Linden", "Garten", "Berg", "Schul", "Wald", "Wiesen", "Bahnhof", "Birken", "Ring", "Feld", "Rosen", "See"),
    "fr": ("des Lilas", "du Moulin", "de la Gare", "des Roses", "du Parc", "des Vignes", "du Port", "de la Paix"),
    "ja": ("Sakura", "Honcho", "Midori", "Asahi", "Sakae", "Izumi", "Nishiki", "Kotobuki"),
}  # fmt: skip
_STREET_FORMS = {
    "en": ("{number} {word} Street", "{number} {word} Avenue", "{number} {word} Road"),
    "de": ("{word}straße {number}", "{word}weg {number}"),
    "fr": ("{number} rue {word}", "{number} avenue {word}"),
    "ja": ("2-{number} {word}", "4-{number} {word}"),
}


@cache
def _names(locale: str, part: str) -> tuple[str, ...]:
    provider = import_module(f"faker.providers.person.{locale if locale[:2] != 'en' else 'en_US'}").Provider
    names = getattr(provider, f"{part}_romanized_names" if locale == "ja_JP" else f"{part}_names")
    return tuple(sorted({name for name in names if name.isalpha()}))


@cache
def _streets(language: str) -> tuple[str, ...]:
    forms, words = _STREET_FORMS[language], _STREET_WORDS[language]
    return tuple(form.format(word=w, number=n) for form in forms for w in words for n in range(1, 180, 2))


def _from_pools(draws: Draws, stream: str, ids: Array, market: Array, pools: list[tuple[str, ...]]) -> pl.Series:
    sizes = np.array([len(pool) for pool in pools])
    index: Ints = (sizes.cumsum() - sizes)[market] + draws.integers(stream, ids, 0, sizes[market])
    return labels((text for pool in pools for text in pool), index)


def _slug(names: pl.Series) -> pl.Series:
    assert isinstance(names.dtype, pl.Enum)
    slugs = [normalize("NFKD", n.casefold()).encode("ascii", "ignore").decode() for n in names.dtype.categories]
    return labels(slugs, names.to_physical())


def draw_people(draws: Draws, ids: Array, market: Array) -> pl.DataFrame:
    """first_name, last_name, street and a distinct lower-case email for each id."""
    first, last = (
        _from_pools(draws, f"{part} name", ids, market, [_names(m.locale, part) for m in MARKETS])
        for part in ("first", "last")
    )
    street = _from_pools(draws, "street", ids, market, [_streets(m.locale[:2]) for m in MARKETS])
    domain = labels(MAIL_DOMAINS, draws.pick("mail domain", ids, (45, 15, 10, 14, 10, 6)))
    handle = pl.DataFrame({"first": _slug(first), "last": _slug(last), "domain": domain})
    namesake = pl.int_range(1, pl.len() + 1).over("first", "last", "domain")
    suffix = pl.when(pl.col("namesake") > 1).then(pl.col("namesake").cast(pl.String)).otherwise(pl.lit(""))
    email = handle.with_columns(namesake=namesake).select(pl.format("{}.{}{}@{}", "first", "last", suffix, "domain"))
    return pl.DataFrame({"first_name": first, "last_name": last, "street": street, "email": email.to_series()})
