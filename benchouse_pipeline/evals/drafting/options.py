"""Checking what the user typed about the sources."""

from datetime import date
from pathlib import Path

from babel import Locale, UnknownLocaleError

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting.chart import Options
from benchouse_pipeline.evals.drafting.date_filters import CALENDAR
from benchouse_pipeline.evals.drafting.folder import one_line
from benchouse_pipeline.evals.drafting.text_dates import period_from


def checked_options(
    today: date,
    as_of: str | None,
    period: str | None,
    locale: str | None,
    encoding: str | None,
    dashboard: str | None,
    url: str | None,
    models: Path | None,
) -> Options:
    try:
        day = date.fromisoformat(as_of) if as_of else today
    except ValueError:
        raise BadInput(f"--as-of: write a date such as {today}") from None
    if not CALENDAR.first < day <= today:
        raise BadInput(f"--as-of: must be after {CALENDAR.first.year} and no later than today")
    try:
        dates = period_from(period) if period else None
    except ValueError as error:
        raise BadInput(f"--period: {error}") from None
    try:
        known_locale = str(Locale.parse(locale.replace("-", "_"))) if locale else None
    except (ValueError, UnknownLocaleError):
        raise BadInput(f"--locale: {locale!r} is unknown; write one such as en_US or de_DE") from None
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise BadInput(f"--encoding: {encoding!r} is unknown; write one such as cp1252") from None
    return Options(day, bool(as_of), dashboard, url and one_line(url, 2000), dates, known_locale, encoding, models)
