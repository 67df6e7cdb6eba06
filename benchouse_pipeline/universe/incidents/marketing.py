"""Incidents in how visitors are reached."""

from benchouse_pipeline.universe.company.marketing import ORGANIC_SEARCH, ORGANIC_SOCIAL
from benchouse_pipeline.universe.conditions import Conditions
from benchouse_pipeline.universe.incidents import targets
from benchouse_pipeline.universe.incidents.kind import Incident, IncidentKind, Target


def _cut_budget(conditions: Conditions, incident: Incident) -> None:
    conditions.budget[incident.during] *= incident.strength


def _change_reach(conditions: Conditions, incident: Incident) -> None:
    conditions.reach[incident.during] *= incident.strength


def _go_viral(conditions: Conditions, incident: Incident) -> None:
    _change_reach(conditions, incident)
    conditions.intent[incident.days] *= 1.5


def _land_in_spam(conditions: Conditions, incident: Incident) -> None:
    conditions.mail_in_spam[incident.days] = incident.strength


_SESSION_SHARE = "select started_on as day, avg((channel = $subject)::int) as value from sessions group by 1"

PAUSED_CAMPAIGN = IncidentKind(
    "paused_campaign",
    "The {subject} ad campaign was paused.",
    _cut_budget,
    strength=(0, 0),
    targets=targets.main_campaigns,
    signal="select day, sum(clicks * (campaign = $subject)::int) / sum(clicks) as value from ad_days group by 1",
    direction=-1,
)
DEARER_CLICKS = IncidentKind(
    "dearer_clicks",
    "Clicks on {subject} became much dearer, so the same spend brought fewer visitors.",
    _change_reach,
    strength=(0.35, 0.5),
    targets=targets.ad_platforms,
    signal="select day, sum(spend_cents) / sum(clicks) as value from ad_days where platform = $subject group by 1",
    direction=1,
    resembles="ad_refresh",
)
SEARCH_RANKING_LOSS = IncidentKind(
    "search_ranking_loss",
    "{subject} (unpaid) visits from Google collapsed, as after a loss of ranking.",
    _change_reach,
    strength=(0.05, 0.15),
    targets=lambda company: [Target("Organic Search", (ORGANIC_SEARCH,))],
    signal=_SESSION_SHARE,
    direction=-1,
    needs_web=True,
    resembles="catalogue_edit",
)
TRAFFIC_MIX_SHIFT = IncidentKind(
    "traffic_mix_shift",
    "A surge of {subject} visitors, who seldom buy, lowered the overall conversion rate, "
    "while the other traffic converted better than before.",
    _go_viral,
    strength=(20, 28),
    targets=lambda company: [Target("Organic Social", (ORGANIC_SOCIAL,))],
    signal=_SESSION_SHARE,
    direction=1,
    needs_web=True,
)
MAIL_IN_SPAM = IncidentKind(
    "mail_in_spam",
    "The company's emails were going unseen, as when they land in spam folders.",
    _land_in_spam,
    strength=(0.65, 0.8),
    signal="select sent_on as day, count(opened_at) / count(*) as value from emails group by 1",
    direction=-1,
)
