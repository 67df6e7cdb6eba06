"""What the two ad platforms share: accounts, campaigns, their edits, and their days split exactly into parts.

There are a few campaigns at any scale, so nothing here needs chunks. Money is in hundredths of the account's currency.
"""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import synced
from benchouse_pipeline.universe.columns import Array, arrays
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, timestamps
from benchouse_pipeline.universe.company.marketing import GOOGLE, META
from benchouse_pipeline.universe.draws import Draws, Ints
from benchouse_pipeline.universe.incidents.marketing import PAUSED_CAMPAIGN

PLATFORMS = (GOOGLE, META)
MONEY = ("spend_cents", "claimed_cents", "view_through_cents")
_ACCOUNT_DIGITS = {GOOGLE: 10, META: 15}
# A platform may spend this many times the daily budget on a good day.
_OVERSPEND = 1.75


def scattered_ids(draws: Draws, name: str, keys: ArrayLike, digits: int) -> Ints:
    """Ids in no order, so that none tells whose it is."""
    return draws.integers(f"{name} id", keys, 10 ** (digits - 1), 9 * 10 ** (digits - 1))


def account_id(draws: Draws, platform: str, name: str) -> int:
    return int(scattered_ids(draws, f"{name} {platform} account", 0, _ACCOUNT_DIGITS[platform])[0])


def own_account_id(landing: Landing, platform: str, abroad: bool) -> int:
    return account_id(landing.company.draws, platform, "second" if abroad else "main")


def key_of(ids: pl.Series, numbers: ArrayLike) -> Ints:
    """A key for draws about one day or part of the thing with that id."""
    return np.asarray(ids.to_numpy() % 10**10 * 1024 + np.asarray(numbers))


def working_hours(landing: Landing, name: str, keys: ArrayLike, day: ArrayLike) -> pl.Series:
    """When somebody made an edit on that day, which may lie before the season."""
    days = np.asarray(day)
    midnight = landing.calendar.midnight[days.clip(0)] + days.clip(None, 0) * DAY
    return timestamps(midnight + landing.company.draws.integers(f"time of {name}", keys, 9 * HOUR, 18 * HOUR))


def accounts(landing: Landing, platform: str) -> pl.DataFrame:
    company, draws = landing.company, landing.company.draws
    ids = [own_account_id(landing, platform, abroad) for abroad in (False, True)]
    overseas = draws.choice(f"second {platform} account", ("International", "Intl", "Global", "Export", "ROW"))
    own = pl.DataFrame({"account_id": ids, "account": [company.name, f"{company.name} {overseas}"]}).with_columns(
        platform=pl.lit(platform), currency=pl.lit("USD"), opened_day=draws.integers("account opened", ids, -120, -60)
    )
    listed = landing.distorted("ads.accounts", own).filter(platform=platform).sort("account_id")
    return listed.with_columns(
        created_at=working_hours(landing, "account", *arrays(listed, "account_id", "opened_day"))
    )


def campaigns(landing: Landing, platform: str) -> pl.DataFrame:
    """`domain` is where its ads lead, and `origin` is NULL for one that the ledger does not know."""
    main, second = (own_account_id(landing, platform, abroad) for abroad in (False, True))
    own = landing.campaigns.filter(platform=platform).select(
        "platform", "origin", "campaign_id", "campaign", "campaign_type", "former_name", "renamed_at",
        account_id=pl.when("abroad").then(pl.lit(second, pl.Int64)).otherwise(pl.lit(main, pl.Int64)),
        domain=pl.lit(landing.company.domain),
    )  # fmt: skip
    listed = landing.distorted("ads.campaigns", own).filter(platform=platform).sort("campaign_id")
    ids = listed["campaign_id"]
    made = landing.company.draws.integers("campaign made", ids, -20, 0)
    return listed.with_columns(created_at=working_hours(landing, "campaign", ids, made))


def campaign_days(landing: Landing, listed: pl.DataFrame) -> pl.DataFrame:
    """What the platform of the `listed` campaigns reports for each of them and each day."""
    platform = listed["platform"][0]
    own = (
        landing.ledger.read("ad_days")
        .drop("platform", "campaign")
        .join(listed.select("origin", "platform", "campaign_id", "account_id"), on="origin")
        .with_columns(day=(pl.col("day") - landing.calendar.first).dt.total_days())
    )
    days = landing.distorted("ads.days", own).filter(platform=platform).sort("day", "account_id", "campaign_id")
    day = days["day"].to_numpy()
    return days.with_columns(
        synced(pl.lit(timestamps(landing.calendar.midnight[day + 1]))),
        date=landing.calendar.dates.gather(day),
        key=key_of(days["campaign_id"], day),
    )


def versions(landing: Landing, platform: str, by: str, *edits: pl.DataFrame) -> pl.DataFrame:
    """A history table. Each edit has `by`, `updated_at` and the columns that it set; the others carry over."""
    every = pl.concat(edits, how="diagonal_relaxed").sort(by, "updated_at", maintain_order=True)
    whole = every.with_columns(pl.exclude(by).forward_fill().over(by)).with_columns(platform=pl.lit(platform))
    return landing.distorted("ads.versions", whole.unique([by, "updated_at"], keep="last", maintain_order=True))


def _budgets(landing: Landing, listed: pl.DataFrame, days: pl.DataFrame) -> pl.DataFrame:
    """Every few weeks, each campaign gets the round daily budget that it then roughly spends."""
    every = landing.company.draws.integers("budget review", listed["campaign_id"], 35, 75)
    spend = pl.col("spend_cents")
    periods = (
        days.join(
            listed.select("campaign_id", "account_id", "created_at", every=every), on=["campaign_id", "account_id"]
        )
        .group_by("campaign_id", "created_at", start=pl.col("day") // pl.col("every") * pl.col("every"))
        .agg(needed=pl.max_horizontal(spend.sum() / pl.len() * 1.1, spend.max() / _OVERSPEND))
        .sort("campaign_id", "start")
    )
    reviewed = working_hours(landing, "budget", key_of(periods["campaign_id"], periods["start"]), periods["start"] - 1)
    return periods.select(
        "campaign_id",
        updated_at=pl.when(start=0).then("created_at").otherwise(reviewed),
        budget_cents=(pl.col("needed").cast(pl.Int64) // 500 + 1) * 500,
    )


def _pauses(landing: Landing, listed: pl.DataFrame) -> list[pl.DataFrame]:
    return [
        listed.filter(pl.col("origin").is_in(incident.target.columns)).select(
            "campaign_id",
            updated_at=landing.midnight(day)
            + pl.duration(seconds=landing.company.draws.integer(f"pause {day}", 5, 90)),
            is_paused=is_paused,
        )
        for incident in landing.story.incidents
        if incident.kind is PAUSED_CAMPAIGN
        for day, is_paused in ((incident.start, True), (incident.end, False))
    ]


def campaign_versions(landing: Landing, listed: pl.DataFrame, days: pl.DataFrame) -> pl.DataFrame:
    """Each campaign after each edit, with the `name`, `budget_cents` and `is_paused` of the time."""
    made = listed.with_columns(updated_at="created_at", name="former_name", is_paused=False).drop("origin")
    renamed = listed.filter(pl.col("former_name") != pl.col("campaign"))
    renames = renamed.select("campaign_id", updated_at="renamed_at", name="campaign")
    edits = (made, _budgets(landing, listed, days), renames, *_pauses(landing, listed))
    return versions(landing, listed["platform"][0], "campaign_id", *edits)


def _shared(total: Array, weights: Array, otherwise: Array, offset: Array) -> Ints:
    """Whole shares that add up to each total. The offset gives a lone click or order to each part in fair turn."""
    running = np.where(weights.any(axis=1, keepdims=True), weights, otherwise).cumsum(axis=1)
    edges = (total[:, None] * (running / running[:, -1:]) + offset[:, None]).astype(np.int64)
    return np.asarray(np.diff(edges, prepend=0))


def part_keys(rows: pl.DataFrame, parts: int) -> Ints:
    return np.asarray(rows["key"].to_numpy()[:, None] * parts + np.arange(parts))


def split(draws: Draws, name: str, rows: pl.DataFrame, weights: Array) -> pl.DataFrame:
    """Each row as parts, numbered in the column `name`, whose figures add up to its own exactly.

    `weights` share out the clicks. The rest follows those, so that cost goes with clicks and value with orders.
    """
    keys = part_keys(rows, weights.shape[1])

    def share(what: str, total: pl.Expr, by: Array, otherwise: Array, sigma: float) -> Ints:
        offset = draws.uniform(f"{name} offset of {what}", rows["key"], 0.001, 0.999)
        varied = by * draws.lognormal(f"{name} {what}", keys, sigma) if sigma else by
        return _shared(rows.select(total).to_series().to_numpy(), varied, otherwise, offset)

    column = pl.col
    clicks = share("clicks", column("clicks"), weights, weights, 0)
    shown = clicks + share("impressions", column("impressions") - column("clicks"), weights, weights, 0.2)
    viewed = share("views", column("view_through_orders"), shown, shown, 0.2)
    clicked = share("orders", column("claimed_orders") - column("view_through_orders"), clicks, shown, 0.2)
    viewed_cents = share("view value", column("view_through_cents"), viewed, shown, 0.3)
    clicked_cents = share("value", column("claimed_cents") - column("view_through_cents"), clicked, shown, 0.3)
    parts = {
        name: np.broadcast_to(np.arange(keys.shape[1]), keys.shape),
        "key": keys,
        "clicks": clicks,
        "impressions": shown,
        "spend_cents": share("spend", column("spend_cents"), clicks, shown, 0.12),
        "claimed_orders": clicked + viewed,
        "claimed_cents": clicked_cents + viewed_cents,
        "view_through_orders": viewed,
        "view_through_cents": viewed_cents,
    }
    row, part = np.nonzero(shown)
    return rows[row].with_columns(**{title: values[row, part] for title, values in parts.items()})


def ad_weights(landing: Landing, rows: pl.DataFrame, ads: int) -> Array:
    """How a campaign's clicks fall to its ads: each has its own appeal, and good and bad days."""
    appeal = landing.draws.lognormal("ad appeal", key_of(rows["campaign_id"], 0)[:, None] + np.arange(ads), 0.45)
    return appeal * landing.draws.lognormal("ad day", part_keys(rows, ads), 0.2)
