"""What is set up in the Klaviyo account: its metrics, campaigns and flows."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.values import synced, tokens
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, MINUTE, timestamps
from benchouse_pipeline.universe.ledger.email import FLOWS

_OWN_METRICS = ("Received Email", "Opened Email", "Clicked Email", "Unsubscribed", "Subscribed to List")
_SHOP_METRICS = ("Checkout Started", "Placed Order", "Ordered Product", "Cancelled Order", "Refunded Order")
METRICS = pl.Enum(_OWN_METRICS + _SHOP_METRICS)
_FLOW_SUBJECTS = ("Welcome to {company}", "You left something behind")
_DRAFT_FLOWS = ("Browse Abandonment", "Customer Winback", "Review Request", "Birthday", "Replenishment", "Cross-Sell")
_SET_UP_DAY = -35


def _ids(landing: Landing, thing: str, count: int) -> pl.Series:
    return tokens(landing.company.draws, f"klaviyo {thing}", np.arange(count), 6)


def _working_hours(landing: Landing, thing: str, days: list[int]) -> pl.Expr:
    second = landing.company.draws.integers(f"{thing} made", np.arange(len(days)), 9 * HOUR, 17 * HOUR)
    return pl.duration(seconds=pl.lit(second)) + pl.Series([landing.midnight(day) for day in days])


def messages(landing: Landing) -> pl.DataFrame:
    """The newsletters and then each flow's one email, as events describe them. Row n is `message` n."""
    letters, flow_count = landing.company.newsletters, len(FLOWS)
    sent_by_flows = {
        "name": FLOWS,
        "subject": [subject.format(company=landing.company.name) for subject in _FLOW_SUBJECTS],
        "flow_id": _ids(landing, "flow", flow_count),
        "flow_message_id": _ids(landing, "flow message", flow_count),
    }
    campaigns = letters.select("name", "subject", campaign_id=_ids(landing, "campaign", len(letters)))
    return pl.concat([campaigns, pl.DataFrame(sent_by_flows)], how="diagonal").with_columns(
        message_id=pl.coalesce("campaign_id", "flow_message_id")
    )


def metrics(landing: Landing) -> pl.DataFrame:
    names = METRICS.categories
    source = pl.Series([0] * len(_OWN_METRICS) + [1] * len(_SHOP_METRICS))
    created = _working_hours(landing, "metric", [_SET_UP_DAY] * len(names))
    return pl.DataFrame({"id": _ids(landing, "metric", len(names)), "name": names}).with_columns(
        synced(created),
        _fivetran_deleted=False,
        created=created,
        updated=created,
        integration_id=_ids(landing, "integration", 2).gather(source),
        integration_name=pl.Series(["Klaviyo", "Shopify"]).gather(source),
        integration_category=pl.Series(["Internal", "eCommerce"]).gather(source),
    )


def flows(landing: Landing) -> pl.DataFrame:
    """The live flows, one that never left the drawing board, and the story's drafts."""
    days = [_SET_UP_DAY + 1] * (len(FLOWS) + 1) + landing.story.innocent_days("new_flow")
    ideas = landing.company.draws.shuffled("draft flows", _DRAFT_FLOWS)
    drafts = [ideas[index % len(ideas)] for index in range(len(days) - len(FLOWS))]
    created = _working_hours(landing, "flow", days)
    updated = created + pl.duration(minutes=40)
    return pl.DataFrame({"id": _ids(landing, "flow", len(days)), "name": [*FLOWS, *drafts]}).with_columns(
        synced(updated),
        _fivetran_deleted=False,
        archived=False,
        created=created,
        updated=updated,
        status=pl.Series(["live"] * len(FLOWS) + ["draft"] * len(drafts)),
        trigger_type=pl.Series(["Added to List"] + ["Metric"] * (len(days) - 1)),
    )


def campaigns(landing: Landing) -> pl.DataFrame:
    """Every newsletter, and next week's draft."""
    company, letters = landing.company, landing.company.newsletters
    sent, index = letters["sent"].to_numpy(), np.arange(len(letters))
    created = sent - company.draws.integers("campaign made", index, DAY, 5 * DAY)
    done = letters.select(
        "name",
        "subject",
        created=timestamps(created),
        scheduled=timestamps(created + company.draws.integers("campaign scheduled", index, HOUR, 6 * HOUR)),
        send_time=timestamps(sent),
        sent_at=timestamps(sent + 10 * MINUTE),
        status_label=pl.lit("Sent"),
        status_id=pl.lit("1"),
    )
    draft = pl.select(
        name=pl.lit(f"{company.calendar.date(letters['day'][-1] + 7)} Newsletter"),
        created=_working_hours(landing, "draft campaign", [company.calendar.days - 1]),
        status_label=pl.lit("Draft"),
        status_id=pl.lit("2"),
    )
    updated = pl.coalesce("sent_at", "created")
    return pl.concat([done, draft], how="diagonal").with_columns(
        synced(updated),
        _fivetran_deleted=False,
        id=_ids(landing, "campaign", len(done) + 1),
        email_template_id=_ids(landing, "template", len(done) + 1),
        archived=False,
        campaign_type=pl.lit("Regular"),
        from_email=pl.lit(f"hello@{company.domain}"),
        from_name=pl.lit(company.name),
        status=pl.col("status_label").str.to_lowercase(),
        updated=updated,
    )
