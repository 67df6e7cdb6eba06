"""Which incidents a season has, and when."""

from dataclasses import dataclass

import numpy as np

from benchouse_pipeline.universe.company.company import Company
from benchouse_pipeline.universe.conditions import Conditions, usual_conditions
from benchouse_pipeline.universe.draws import Draws, Flags
from benchouse_pipeline.universe.incidents import marketing, operations, selling
from benchouse_pipeline.universe.incidents.kind import WINDOW_DAYS, Incident, IncidentKind

KINDS = {
    kind.name: kind
    for module in (selling, marketing, operations)
    for kind in vars(module).values()
    if isinstance(kind, IncidentKind)
}
# Every season has two causes of lost orders at once, one far the larger, and one mix shift.
_LARGER = (selling.CHECKOUT_FAILURE, selling.CARD_DECLINES)
_SMALLER = (marketing.PAUSED_CAMPAIGN, selling.STOCK_OUT, selling.SHIPPING_SURCHARGE)
_MIX_SHIFTS = (selling.PRODUCT_MIX_SHIFT, marketing.TRAFFIC_MIX_SHIFT)

# The shop is too small for an incident to show before this day.
_FIRST_DAY = 110
# The last days are left alone: refunds and deliveries are still coming in, and a connector may lag.
UNSETTLED_DAYS = 14

# Changes that show in a source on the day that an incident begins, and cause nothing.
INNOCENT_EVENTS = {
    "new_code": "A new discount code was set up.",
    "ad_refresh": "The Meta ads were given new creatives.",
    "support_hire": "A new support agent joined.",
    "new_flow": "A new email flow was drafted.",
    "catalogue_edit": "Product pages were edited.",
}


@dataclass(frozen=True)
class InnocentEvent:
    name: str
    day: int


@dataclass(frozen=True)
class Story:
    incidents: tuple[Incident, ...]
    innocent_events: tuple[InnocentEvent, ...]
    # A window in the web period with nothing going on in it or the fortnight before. Tracking faults go here.
    quiet_start: int

    def conditions(self, company: Company, without: Incident | None = None) -> Conditions:
        conditions = usual_conditions(company)
        for incident in self.incidents:
            if incident is not without:
                incident.kind.apply(conditions, incident)
        return conditions

    def innocent_days(self, name: str) -> list[int]:
        return sorted(event.day for event in self.innocent_events if event.name == name)


class _Diary:
    """Hands out windows that keep clear of promotions, the holidays and each other."""

    def __init__(self, company: Company) -> None:
        self.calendar = company.calendar
        day_of_year = self.calendar.dates.dt.ordinal_day().to_numpy()
        self.holiday: Flags = (day_of_year > 322) | (day_of_year < 5)
        self.promoted: Flags = np.zeros(self.calendar.days, dtype=bool)
        for offer in company.offers:
            self.promoted[offer.start : offer.end] |= offer.lift > 1
        self.taken: Flags = np.zeros(self.calendar.days, dtype=bool)

    def mondays(self, wake_days: int, needs_web: bool, busy: Flags) -> list[int]:
        earliest = (self.calendar.web_start if needs_web else _FIRST_DAY) + WINDOW_DAYS
        latest = self.calendar.days - WINDOW_DAYS - max(wake_days, UNSETTLED_DAYS)
        return [
            day
            for day in range(earliest, latest + 1)
            if self.calendar.date(day).weekday() == 0
            and not busy[day - WINDOW_DAYS : day + WINDOW_DAYS + min(wake_days, WINDOW_DAYS)].any()
            and not self.taken[day - WINDOW_DAYS : day + WINDOW_DAYS + wake_days].any()
        ]

    def book(self, draws: Draws, wake_days: int, needs_web: bool, busy: Flags | None = None) -> int | None:
        free = self.mondays(wake_days, needs_web, self.holiday | self.promoted if busy is None else busy)
        # Starting at one end of a free stretch, or a week in, leaves the rest of it whole for the others.
        near_an_end = [day for day in free if day - 14 not in free or day + 14 not in free]
        if not near_an_end:
            return None
        start = draws.choice("start", near_an_end)
        self.taken[start - WINDOW_DAYS : start + WINDOW_DAYS + wake_days] = True
        return start


def _incident(company: Company, kind: IncidentKind, start: int, is_minor: bool = False) -> Incident:
    draws = company.draws.child(kind.name)
    target = draws.choice("target", kind.targets(company))
    return Incident(kind, start, target, round(draws.number("strength", *kind.strength), 3), is_minor)


def _innocent_event(draws: Draws, day: int, incidents: list[Incident]) -> InnocentEvent:
    suspect = {incident.kind.resembles for incident in incidents if incident.start == day}
    return InnocentEvent(draws.choice(f"innocent {day}", [e for e in INNOCENT_EVENTS if e not in suspect]), day)


def draw_story(company: Company) -> Story:
    draws, diary = company.draws.child("story"), _Diary(company)
    quiet = diary.book(draws.child("quiet"), 0, True) or diary.book(draws.child("quiet"), 0, True, diary.taken)
    assert quiet is not None, "the web period is always longer than one window"
    incidents: list[Incident] = []

    def place(kind: IncidentKind) -> bool:
        start = diary.book(draws.child(kind.name), kind.wake_days, kind.needs_web)
        if start is not None:
            incidents.append(_incident(company, kind, start))
        return start is not None

    any(place(kind) for kind in draws.shuffled("larger", _LARGER))
    incidents.append(_incident(company, draws.choice("smaller", _SMALLER), incidents[0].start, is_minor=True))
    any(place(kind) for kind in draws.shuffled("mix shift", _MIX_SHIFTS))
    count = draws.integer("count", 8, 11)
    others = draws.shuffled("others", sorted(KINDS.keys() - {incident.kind.name for incident in incidents}))
    # The web period is short, so the kinds that need it choose first.
    for name in sorted(others, key=lambda name: not KINDS[name].needs_web):
        if len(incidents) < count:
            place(KINDS[name])

    incidents.sort(key=lambda incident: (incident.start, incident.is_minor))
    starts = sorted({quiet, *(incident.start for incident in incidents)})
    events = [_innocent_event(draws, day, incidents) for day in starts]
    return Story(tuple(incidents), tuple(events), quiet)
