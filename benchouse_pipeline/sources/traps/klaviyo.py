"""What misleads in Klaviyo."""

import numpy as np
import polars as pl

from benchouse_pipeline.sources.klaviyo.happenings import Slot, happenings
from benchouse_pipeline.sources.klaviyo.mail import mail_client
from benchouse_pipeline.sources.landing import Landing
from benchouse_pipeline.sources.trap import Particulars, Trap
from benchouse_pipeline.universe.company.calendar import HOUR, MINUTE
from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.company.geography import HOME
from benchouse_pipeline.universe.company.people import draw_people
from benchouse_pipeline.universe.draws import Draws
from benchouse_pipeline.universe.incidents.story import UNSETTLED_DAYS, Story

VALUED_EVENTS = Trap(
    "valued_events",
    "klaviyo",
    "One purchase gives a checkout event, an order event and an event for each product, and all carry a value.",
    """
    select type, count(*) as events, sum(property_value::decimal(12, 2)) as value
    from klaviyo.event
    where property_attribution is not null and type != 'Placed Order'
    group by all
    """,
)

REPEAT_OPENS = Trap(
    "repeat_opens",
    "klaviyo",
    "Every open and click is an event, so one person's email can be counted as opened or clicked several times.",
    """
    select type, count(distinct uuid) as events, count(distinct property_event_id) as emails
    from klaviyo.event
    where type in ('Opened Email', 'Clicked Email') and property_machine_open is not true
    group by all
    having events > emails
    """,
)


def _receipts(events: pl.DataFrame, landing: Landing, start: int) -> pl.DataFrame:
    since = landing.calendar.midnight[start]
    received = events.filter(pl.col("type") == "Received Email", pl.col("second") >= since)
    return received.with_columns(email_id=pl.col("key") // len(Slot))


def _plan_prefetching(company: Company, story: Story, draws: Draws) -> Particulars:
    return {"share": round(draws.number("share", 0.4, 0.9), 3), "start": draws.integer("start", 0, 150)}


def _prefetch(events: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    draws, received = landing.draws.child("machine_opens"), _receipts(events, landing, particulars["start"])
    protected = draws.chance("protected", received["customer_id"], particulars["share"])
    fetched = received.with_columns(client=mail_client(landing, received["customer_id"]))
    fetched = fetched.filter(pl.Series(protected), client="Apple Mail")
    second = pl.col("second") + pl.Series(draws.integers("delay", fetched["key"], MINUTE, 6 * HOUR))
    opens = happenings(fetched, "email_id", Slot.PREFETCHED, "Opened Email", second, property_machine_open=pl.lit(True))
    return pl.concat([events, opens])


MACHINE_OPENS = Trap(
    "machine_opens",
    "klaviyo",
    "Apple Mail fetches the tracking pixel of emails that nobody reads, which gives opens flagged as a machine's.",
    "select count(*) as opens from klaviyo.event where property_machine_open having opens > 0",
    plan=_plan_prefetching,
    edits={"klaviyo.mail_events": _prefetch},
)


def _plan_scanner(company: Company, story: Story, draws: Draws) -> Particulars:
    maker = draws.choice("maker", ("Corvane", "Halcyte", "Ironmere", "Quillon", "Bastrel", "Veridane", "Talwick"))
    product = draws.choice("product", ("Gateway", "Link Check", "URL Defense", "MailScan", "Sandbox", "Prefilter"))
    return {
        "scanner_client": f"{maker} {product}",
        "share": round(draws.number("share", 0.02, 0.04), 3),
        "start": draws.integer("start", 0, 150),
    }


def _scan(events: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    draws, received = landing.draws.child("scanner_clicks"), _receipts(events, landing, particulars["start"])
    scanned = received.filter(pl.Series(draws.chance("guarded", received["customer_id"], particulars["share"])))
    second = pl.col("second") + pl.Series(draws.integers("delay", scanned["key"], 1, 15))
    client = pl.lit(particulars["scanner_client"])
    return pl.concat([events, happenings(scanned, "email_id", Slot.SCANNED, "Clicked Email", second, client=client)])


SCANNER_CLICKS = Trap(
    "scanner_clicks",
    "klaviyo",
    "A security scanner in front of some inboxes clicks a link in every email within seconds of its arrival.",
    """
    select click.property_client_name as scanner_client, count(*) as clicks
    from klaviyo.event click
    join klaviyo.event receipt using (property_event_id)
    where click.type = 'Clicked Email' and receipt.type = 'Received Email'
    group by all
    having max(click.datetime - receipt.datetime) < interval 30 seconds
    """,
    plan=_plan_scanner,
    parameters=("scanner_client",),
    edits={"klaviyo.mail_events": _scan},
)


def _plan_seed_list(company: Company, story: Story, draws: Draws) -> Particulars:
    first = draws.choice("first", ("inbox", "mail", "sender", "placement", "deliver", "postbox"))
    second = draws.choice("second", ("lens", "probe", "gauge", "watch", "radar", "meter", "panel"))
    return {"seed_list_domain": f"{first}{second}.example", "one_in": draws.integer("one in", 22, 40)}


def _seeds(landing: Landing, particulars: Particulars) -> pl.DataFrame:
    """They are imported monthly, in step with the real list."""
    joined = landing.customers["joined_at"].filter(landing.customers["subscribed"]).gather_every(particulars["one_in"])
    return pl.select(
        customer_id=pl.int_range(1, len(joined) + 1, dtype=pl.Int32) + len(landing.customers),
        created=pl.lit(joined.dt.truncate("1mo")) + pl.duration(hours=19, minutes=26),
    ).filter(pl.col("created") < landing.end)


def _import_seeds(profiles: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    seeds = _seeds(landing, particulars)
    people = draw_people(landing.draws.child("seed_list"), seeds["customer_id"].to_numpy(), np.full(len(seeds), HOME))
    handle = pl.col("email").str.replace("@.*", "") + pl.int_range(100, pl.len() + 100).cast(pl.String)
    named = people.select("first_name", "last_name", email=handle + f"@{particulars['seed_list_domain']}")
    return pl.concat([profiles, seeds.hstack(named)], how="diagonal")


def _mail_seeds(emails: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    """Each gets every newsletter, and opens it. All of a newsletter's emails are in one chunk."""
    draws, sent = landing.draws.child("seed_list"), pl.col("sent_at")
    letters = emails.filter(kind="newsletter").group_by("name").agg(sent.min().dt.truncate("1h"))
    mails = letters.join(_seeds(landing, particulars), how="cross").filter(pl.col("created") < sent)
    # Negative, so that no real email has the same.
    email_id = mails.select(-(pl.col("customer_id").cast(pl.Int64) * 1024 + pl.col("name").to_physical())).to_series()
    sent += pl.duration(seconds=pl.lit(draws.integers("send delay", email_id, 0, 10 * MINUTE)))
    opened = sent + pl.duration(seconds=pl.lit(draws.integers("open delay", email_id, 4 * MINUTE, HOUR)))
    planted = mails.select("customer_id", "name", email_id=email_id, sent_at=sent, opened_at=opened)
    return pl.concat([emails, planted], how="diagonal")


SEED_LIST = Trap(
    "seed_list",
    "klaviyo",
    "An inbox-monitoring service's addresses are on the list, and receive and open every newsletter.",
    """
    select split_part(p.email, '@', 2) as seed_list_domain, count(distinct p.id) as profiles
    from klaviyo.event e
    join klaviyo.person p on p.id = e.person_id
    group by all
    having count(*) filter (e.type = 'Opened Email') >= count(*) filter (e.type = 'Received Email')
        and count(*) filter (e.type = 'Checkout Started') = 0
    """,
    plan=_plan_seed_list,
    parameters=("seed_list_domain",),
    edits={"klaviyo.profiles": _import_seeds, "klaviyo.emails": _mail_seeds},
)


def _plan_resync(company: Company, story: Story, draws: Draws) -> Particulars:
    end = company.calendar.days - draws.integer("days ago", UNSETTLED_DAYS, 75)
    return {"start": end - draws.integer("length", 270, 450), "end": end}


def _load_again(events: pl.DataFrame, landing: Landing, particulars: Particulars) -> pl.DataFrame:
    start, end = landing.calendar.midnight[[particulars["start"], particulars["end"]]]
    again = events.filter(pl.col("second").is_between(start, end, closed="left"))
    return pl.concat([events, again.with_columns(reloaded_at=landing.midnight(particulars["end"]))])


RESYNCED_EVENTS = Trap(
    "resynced_events",
    "klaviyo",
    "A re-sync loaded some months of events a second time, with new ids and the same uuids.",
    """
    select min(datetime) as first_at, max(datetime) as last_at, count(*) as events
    from (select min(datetime) as datetime from klaviyo.event group by uuid having count(*) > 1)
    having events > 0
    """,
    plan=_plan_resync,
    edits={"klaviyo.events": _load_again},
)
