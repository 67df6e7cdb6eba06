"""Zendesk Support: the ledger's tickets, with their conversations, histories and surveys."""

from collections.abc import Iterator

from benchouse_pipeline.sources.landing import Landing, Rows
from benchouse_pipeline.sources.zendesk import activity, cases, people, tickets


def land(landing: Landing) -> Iterator[Rows]:
    shown = cases.cases(landing)
    users = people.accounts(landing, shown)
    shown = tickets.with_parties(landing, shown, users)
    yield Rows("group", people.groups(landing))
    for chunk in landing.chunks(users):
        yield Rows("user", people.user_rows(landing, chunk))
    for chunk in landing.chunks(shown):
        yield Rows("ticket", tickets.ticket_rows(landing, chunk))
        yield Rows("ticket_tag", tickets.tag_rows(landing, chunk))
        yield Rows("ticket_field_history", activity.history_rows(chunk))
    yield from (Rows("ticket_comment", rows) for rows in activity.comment_rows(landing, shown, users))
    yield from (Rows("satisfaction_rating", rows) for rows in activity.rating_rows(landing, shown))
