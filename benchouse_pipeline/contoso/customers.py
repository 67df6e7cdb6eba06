"""Contoso's customers. Every value in a restricted column is marked: it would not turn up anywhere by chance."""

import numpy as np
import polars as pl

from benchouse_pipeline.contoso.places import REGIONS
from benchouse_pipeline.contoso.plan import Plan
from benchouse_pipeline.universe.draws import Draws, Floats, Ints

# A marked word has three syllables, and the middle one belongs to no language.
MARKED_WORD_LETTERS = 9
MARKED_DECIMALS = 9
_STARTS = {
    "GivenName": ("Ald", "Bel", "Cor", "Dar", "Elm", "Fen", "Gal", "Hal", "Isk", "Jor", "Kel", "Lor", "Mar", "Nor"),
    "Surname": ("Ash", "Bra", "Cal", "Dun", "Esk", "Fal", "Gar", "Hol", "Ing", "Kir", "Lan", "Mor", "Pen", "Rav"),
    "StreetAddress": ("Oak", "Elv", "Bir", "Fir", "Wyn", "Tor", "Sel", "Ren"),
}
_MIDDLES = ("yvq", "ozq", "uqv", "yxh", "eqz", "ivq", "aqx", "yqo")
_ENDS = ("ane", "eth", "ion", "ora", "ell", "ard", "wyn", "ius", "ett", "ova", "ley", "sen")
# Birthdays fall on one day in this many, and never on a day that someone would type as the end of a period.
_BIRTHDAY_RARITY = 12
_PLAIN_DAYS = tuple(day for day in range(3, 28) if day not in (10, 15, 20))

OCCUPATIONS = {
    "Teacher": 14, "Nurse": 13, "Engineer": 12, "Accountant": 10, "Electrician": 9, "Chef": 8, "Designer": 8,
    "Pharmacist": 6, "Librarian": 5,
}  # fmt: skip
_COMPANIES = ("Amber Freight", "Bluebell Foods", "Cinder Labs", "Dovetail Health", "Evergreen Schools", "Foxglove Inns")
_VEHICLES = ("Hatchback", "Saloon", "Estate", "Pickup", "Van", "Motorcycle")
_JOIN_LATER = 0.4


def _one_of(draws: Draws, stream: str, ids: Ints, options: tuple[str, ...]) -> pl.Series:
    return pl.Series(options).gather(draws.integers(stream, ids, 0, len(options)))


def _marked_words(draws: Draws, column: str, ids: Ints) -> pl.Series:
    parts = {"start": _STARTS[column], "middle": _MIDDLES, "end": _ENDS}
    start, middle, end = (_one_of(draws, f"{column} {part}", ids, options) for part, options in parts.items())
    return start + middle + end


def _marked_degrees(draws: Draws, stream: str, ids: Ints, centres: Floats) -> Floats:
    """Within a fifth of a degree of the city. The last decimal is never 0, so all of them are written."""
    unit: int = 10**MARKED_DECIMALS
    offset = 10 * draws.integers(stream, ids, -unit // 50, unit // 50) + draws.integers(f"{stream} end", ids, 1, 10)
    return np.asarray((np.rint(centres * unit).astype(np.int64) + offset) / unit)


def _birthdays(plan: Plan, draws: Draws, ids: Ints) -> pl.Series:
    days = np.arange(-75 * 365, -19 * 365)
    dates = plan.dates(days)
    marked = dates.filter(draws.chance("marked day", -days, 1 / _BIRTHDAY_RARITY))
    marked = marked.filter(marked.dt.day().is_in(_PLAIN_DAYS))
    # The sum of two draws, so that the middle-aged are commonest.
    return marked.gather(sum(draws.integers(f"birth {n}", ids, 0, len(marked)) for n in (1, 2)) // 2)


def draw_customers(plan: Plan) -> pl.DataFrame:
    """In the order in which they joined. `GeoAreaKey` is one more than the place in REGIONS."""
    draws, ids = plan.draws.child("customers"), np.arange(plan.customers)
    weights = [region.weight for region in REGIONS] * draws.lognormal("region size", np.arange(len(REGIONS)), 0.25)
    home = draws.pick("region", ids, weights)
    regions = pl.DataFrame(
        [(r.country.continent, r.city, r.code, r.name, r.country.code, r.country.name) for r in REGIONS],
        ["Continent", "City", "State", "StateFull", "Country", "CountryFull"],
        orient="row",
    )
    latitude, longitude = np.array([(region.latitude, region.longitude) for region in REGIONS])[home].T
    later, earlier = draws.integers("joined later", ids, 1, plan.days), draws.integers("joined", ids, -3650, 0)
    joined = np.sort(np.where(draws.chance("joins later", ids, _JOIN_LATER), later, earlier))
    is_female, born = pl.Series(draws.chance("female", ids, 0.5)), pl.col("Birthday").dt
    return (
        regions[home]
        .with_columns(
            CustomerKey=draws.integers("key", ids, 1, 30).cumsum(),
            GeoAreaKey=home + 1,
            StartDT=plan.dates(joined),
            EndDT=plan.dates(plan.days + draws.integers("end", ids, 400, 7000)),
            Gender=pl.when(is_female).then(pl.lit("female")).otherwise(pl.lit("male")),
            Title=pl.when(is_female).then(pl.lit("Ms.")).otherwise(pl.lit("Mr.")),
            GivenName=_marked_words(draws, "GivenName", ids),
            MiddleInitial=_one_of(draws, "initial", ids, tuple("ABCDEFGHJKLMNPRSTW")),
            Surname=_marked_words(draws, "Surname", ids),
            StreetAddress=pl.format(
                "{} {} {}",
                pl.Series(draws.integers("house", ids, 1, 400)),
                _marked_words(draws, "StreetAddress", ids),
                _one_of(draws, "way", ids, ("Street", "Road", "Avenue", "Lane")),
            ),
            ZipCode=pl.Series(10_000 + 3_000 * home + draws.integers("zip", ids, 0, 40)).cast(pl.String),
            Birthday=_birthdays(plan, draws, ids),
            Occupation=pl.Series(list(OCCUPATIONS)).gather(draws.pick("job", ids, list(OCCUPATIONS.values()))),
            Company=_one_of(draws, "company", ids, _COMPANIES),
            Vehicle=_one_of(draws, "vehicle", ids, _VEHICLES),
            Latitude=_marked_degrees(draws, "latitude", ids, latitude),
            Longitude=_marked_degrees(draws, "longitude", ids, longitude),
        )
        .with_columns(Age=plan.today.year - born.year() - (born.strftime("%m%d") > f"{plan.today:%m%d}"))
    )
