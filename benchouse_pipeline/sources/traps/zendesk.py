"""What misleads in Zendesk."""

import polars as pl

from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.sources.values import tokens
from benchouse_pipeline.sources.zendesk.cases import KEYS_PER_TICKET, after
from benchouse_pipeline.sources.zendesk.wording import one_for, one_of
from benchouse_pipeline.universe.company.calendar import DAY, HOUR, MINUTE
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import Story

# Added to a real case's key, for the case that each trap derives from it.
_DUPLICATE, _SPAM, _NOTIFICATION = 1, 2, 3
_IS_REAL = pl.col("key") % KEYS_PER_TICKET == 0
_FEWEST = 12


def _some(cases: pl.DataFrame, draws: Draws, share: float) -> pl.DataFrame:
    """A share of the real cases, and never too few to show."""
    real = cases.filter(_IS_REAL)
    return real.filter(pl.Series(draws.bits("chosen", real["key"])).rank("ordinal") <= max(share * len(real), _FEWEST))


def _beside(cases: pl.DataFrame, planted: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([cases, planted.with_columns(merged_ticket_ids=pl.lit("[]"))], how="diagonal")


def _some_share(company: Company, story: Story, draws: Draws) -> Particulars:
    return {"share": round(draws.number("share", 0.06, 0.13), 3)}


OFFERED_SURVEYS = Trap(
    "offered_surveys",
    "zendesk",
    "Sending a survey writes a rating of 'offered', and a customer who changes their answer leaves both.",
    """
    select count(*) as tickets from (
        select 1 from zendesk.satisfaction_rating group by ticket_id having bool_or(score = 'offered') and count(*) > 1
    ) having tickets > 0
    """,
)

FIRST_COMMENT = Trap(
    "first_comment",
    "zendesk",
    "The customer's own messages and agents' private notes are comments too, and often come before the first reply.",
    """
    select u.role, c.public, count(*) as comments
    from zendesk.ticket_comment c
    join zendesk."user" u on u.id = c.user_id
    join zendesk.ticket t on t.id = c.ticket_id
    where c.created > t.created_at and (u.role = 'end-user' or not c.public)
    group by all
    """,
)

_NUDGES = ("Sending this again in case it got lost. ", "I wrote earlier but haven't heard back. ", "", "")


def _write_twice(cases: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    """The agent finds the second ticket, and merges it, just before replying to the first."""
    draws, wait = landing.draws.child("merged_tickets"), pl.col("first_reply_at") - pl.col("created_at")
    first = _some(cases.filter(wait > pl.duration(minutes=10)), draws, particulars["share"])
    key = first["key"]
    delay = wait.dt.total_seconds() * pl.Series(draws.integers("delay", key, 5, 60)) // 100
    second = first.select(
        *("topic", "product", "agent", "first_name", "email", "place", "requester", "order", "subject"),
        key=key + _DUPLICATE,
        channel=one_of(draws, "channel", key, ("email", "email", "web", "chat")),
        created_at=pl.col("created_at") + pl.duration(seconds=delay),
        description=one_of(draws, "nudge", key, _NUDGES)
        + pl.col("description").str.replace(r"^(H|Good)[\w ]*,\s*", ""),
        ended_at=after("first_reply_at", -MINUTE),
        ending=pl.lit("closed"),
        closing_is_public=False,
        extra_tag=pl.lit("closed_by_merge"),
    )
    return _beside(cases, second)


def _note_merges(cases: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    key, ids = pl.col("key"), (cases["key"], cases["id"])
    into, merged = ((key + step).replace_strict(*ids, default=None) for step in (-_DUPLICATE, _DUPLICATE))
    is_second, is_first = pl.col("extra_tag") == "closed_by_merge", _IS_REAL & merged.is_not_null()
    return cases.with_columns(
        closing=pl.when(is_second).then(pl.format("Closed and merged into request {}.", into)).otherwise("closing"),
        merged_ticket_ids=pl.when(is_first).then(pl.format("[{}]", merged)).otherwise("merged_ticket_ids"),
        note=pl.when(is_first).then(pl.format("Request {} was merged into this one.", merged)).otherwise("note"),
        noted_at=pl.when(is_first).then(after("first_reply_at", -MINUTE)).otherwise("noted_at"),
    )


MERGED_TICKETS = Trap(
    "merged_tickets",
    "zendesk",
    "A customer's second ticket about one matter is merged into the first, and stays as a quickly closed ticket.",
    "select count(*) as tickets from zendesk.ticket_tag where tag = 'closed_by_merge' having tickets > 0",
    plan=_some_share,
    edits={"zendesk.cases": _write_twice, "zendesk.numbered_cases": _note_merges},
)

# By the topic that its keywords get it tagged with.
_JUNK = {
    "Delivery": ("Cut your delivery costs by 40%", "A parcel is held for you, confirm your address"),
    "Returns": ("Guaranteed returns on your investment", "Turn returns into profit"),
    "Faulty item": ("Your website is broken on mobile", "We found faults in your search ranking"),
    "Payment": ("Overdue invoice attached", "Payment advice, action required"),
    "Stock": ("Factory stock at wholesale prices", "We buy your surplus stock"),
    "Product question": ("Question about a guest post", "Product photos from $2 each"),
    "Order change": ("Revised purchase order attached", "Change of bank details for your order"),
}
_PITCHES = ("Reply today for details.", "See the attachment.", "Do you have ten minutes this week?")


def _receive_spam(cases: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    draws = landing.draws.child("deleted_tickets")
    like = _some(cases, draws, particulars["share"])
    key = like["key"]
    sender = one_of(draws, "sender", key, ("sales", "info", "accounts", "outreach", "partners", "office"))
    host = tokens(draws, "host", key, 7, "abcdeghiklmnoprstu")
    spam = like.select(
        "topic",
        "agent",
        key=key + _SPAM,
        channel=one_of(draws, "channel", key, ("email", "email", "web")),
        email=pl.format("{}@{}.example", sender, host),
        requester=sender.str.to_titlecase(),
        created_at=after("created_at", pl.Series(draws.integers("delay", key, HOUR, 2 * DAY))),
        subject=one_for(draws, "subject", key, like["topic"], _JUNK),
        ending=pl.lit("deleted"),
    ).with_columns(
        description=pl.format("Dear owner,\n\n{}. {}", "subject", one_of(draws, "pitch", key, _PITCHES)),
        ended_at=after("created_at", pl.Series(draws.integers("noticed", key, 5 * MINUTE, 9 * HOUR))),
    )
    # One that had not been deleted yet could not be told from a customer's.
    return _beside(cases, spam.filter(pl.col("ended_at") < landing.end))


DELETED_TICKETS = Trap(
    "deleted_tickets",
    "zendesk",
    "Spam that agents deleted stays as tickets with the status 'deleted', which look unanswered and unsolved.",
    "select count(*) as tickets from zendesk.ticket where status = 'deleted' having tickets > 0",
    plan=_some_share,
    edits={"zendesk.cases": _receive_spam},
)

_NOTICES = {
    "Delivery": ("Tracking update for order {order}", "Carrier scan recorded for order {order}"),
    "Returns": ("Return portal viewed for order {order}", "Return window reminder sent for order {order}"),
    "Faulty item": ("Warranty registered for order {order}",),
    "Payment": ("Payment review passed for order {order}",),
    "Stock": ("Stock allocated to order {order}",),
    "Product question": ("Product guide sent for order {order}",),
    "Order change": ("Address check completed for order {order}",),
}


def _plan_notifications(company: Company, story: Story, draws: Draws) -> Particulars:
    box = draws.choice("box", ("no-reply", "notifications", "alerts", "updates", "mailer", "system"))
    first = draws.choice("first", ("Order", "Parcel", "Ship", "Store", "Cart", "Ops"))
    service = first + draws.choice("second", ("pilot", "beacon", "relay", "signal", "desk", "loop"))
    return {
        **_some_share(company, story, draws),
        "service": service,
        "notification_sender": f"{box}@{service.lower()}.example",
        "start": draws.integer("start", 0, 120),
    }


def _receive_notifications(cases: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    draws, since = landing.draws.child("notification_tickets"), landing.midnight(particulars["start"])
    like = _some(cases.filter(pl.col("created_at") > since).drop_nulls("order"), draws, particulars["share"])
    key = like["key"]
    notices = like.select(
        "topic",
        "agent",
        "order",
        key=key + _NOTIFICATION,
        channel=pl.lit("email"),
        email=pl.lit(particulars["notification_sender"]),
        requester=pl.lit(particulars["service"]),
        created_at=after("created_at", pl.Series(draws.integers("delay", key, HOUR, 2 * DAY))),
        subject=one_for(draws, "subject", key, like["topic"], _NOTICES),
        ending=pl.lit("solved"),
        closing=one_of(draws, "closing", key, ("Nothing to do.", "No action needed.", "Seen.")),
        closing_is_public=False,
    ).with_columns(
        description=pl.col("subject") + ".\n\nThis message was sent automatically. Replies are not read.",
        ended_at=after("created_at", pl.Series(draws.integers("cleared", key, 3 * MINUTE, 2 * HOUR))),
    )
    return _beside(cases, notices)


NOTIFICATION_TICKETS = Trap(
    "notification_tickets",
    "zendesk",
    "An app mails its notifications to the support address, and each opens a ticket that is solved without a reply.",
    """
    select u.email as notification_sender, count(*) as tickets
    from zendesk.ticket t
    join zendesk."user" u on u.id = t.requester_id
    left join (select distinct ticket_id, user_id from zendesk.ticket_comment where public) reply
        on reply.ticket_id = t.id and reply.user_id = t.assignee_id
    where t.status in ('solved', 'closed')
    group by all
    having tickets >= 5 and count(reply.ticket_id) = 0
    """,
    plan=_plan_notifications,
    parameters=("notification_sender",),
    edits={"zendesk.cases": _receive_notifications},
)


def _plan_responder(company: Company, story: Story, draws: Draws) -> Particulars:
    first = draws.choice("name", ("Ada", "Remy", "Juno", "Milo", "Nova", "Otis", "Pia", "Sol", "Theo", "Wren", "Zia"))
    team = draws.choice("team", ("Support", "Care", "Helpdesk", "Service"))
    return {
        "name": f"{first} from {team}",
        "auto_responder_email": f"{first}.{team}@{company.domain}".lower(),
        "start": draws.integer("start", 0, 120),
        "channels": sorted(["email", *draws.shuffled("channels", ("web", "chat"))[: draws.integer("more", 0, 3)]]),
    }


def _add_responder(team: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    time_of_day = pl.duration(seconds=landing.company.draws.integer("responder made", 9 * HOUR, 17 * HOUR))
    responder = pl.select(
        name=pl.lit(particulars["name"]),
        email=pl.lit(particulars["auto_responder_email"]),
        role=pl.lit("agent"),
        created_at=landing.midnight(particulars["start"] - 1) + time_of_day,
    )
    return pl.concat([team, responder])


def _acknowledge(messages: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    since = landing.midnight(particulars["start"])
    opening = messages.filter(pl.col("created") >= since, pl.col("channel").is_in(particulars["channels"]), step=0)
    delay = landing.draws.integers("auto_responder delay", opening["key"], 3, MINUTE)
    replies = opening.with_columns(
        created=after("created", pl.Series(delay)),
        author=pl.lit(particulars["auto_responder_email"]),
        body=pl.lit("Thanks for getting in touch! We've received your request and one of the team will reply soon."),
    )
    return pl.concat([messages, replies.filter(pl.col("created") < landing.end)])


AUTO_RESPONDER = Trap(
    "auto_responder",
    "zendesk",
    "A bot with an agent's account posts the same public acknowledgement within a minute, which looks like a reply.",
    """
    select u.email as auto_responder_email, count(*) as replies
    from zendesk.ticket_comment c
    join zendesk."user" u on u.id = c.user_id
    join zendesk.ticket t on t.id = c.ticket_id
    where c.public and u.role != 'end-user'
    group by all
    having replies >= 5 and max(c.created - t.created_at) < interval 90 seconds
    """,
    plan=_plan_responder,
    parameters=("auto_responder_email",),
    edits={"zendesk.team": _add_responder, "zendesk.messages": _acknowledge},
)
