"""Klaviyo: the ledger's emails and the shop's checkouts and orders, as one stream of events."""

from collections.abc import Iterator

import numpy as np

from benchouse_pipeline.sources.klaviyo import account, events, profiles
from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.universe.columns import arrays
from benchouse_pipeline.universe.company.calendar import timestamps


def land(landing: Landing) -> Iterator[Rows]:
    yield Rows("metric", account.metrics(landing))
    yield Rows("flow", account.flows(landing))
    yield Rows("campaign", account.campaigns(landing))
    people, messages = profiles.profiles(landing), account.messages(landing)
    last_event = np.zeros(len(people), dtype=np.int64)
    for chunk in events.timeline(landing, messages):
        customer_id, second = arrays(chunk, "customer_id", "second")
        np.maximum.at(last_event, customer_id - 1, second)
        yield Rows("event", events.event_rows(landing, chunk, messages, people["id"]))
    people = people.with_columns(last_event_date=timestamps(last_event).scatter(np.flatnonzero(last_event == 0), None))
    for chunk in landing.chunks(people.sort("created", "id")):
        yield Rows("person", profiles.person_rows(landing, chunk))
