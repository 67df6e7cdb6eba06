"""The templates of both the site and the viewer, and how they write figures."""

from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

STATIC = Path(__file__).with_name("static")
# For what was not reported or not measured, which is never shown as zero.
ABSENT = "–"


def percent(share: float | None, digits: int = 1) -> str:
    return ABSENT if share is None else f"{100 * share:.{digits}f}%"


def dollars(amount: float | None) -> str:
    if amount is None:
        return ABSENT
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:,.{4 if 0 < amount < 0.01 else 3 if 0 < amount < 1 else 2}f}"


def number(value: float | None, digits: int = 0) -> str:
    return ABSENT if value is None else f"{value:,.{digits}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ABSENT
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def moment(time: datetime) -> str:
    """A time with no zone is in UTC already, as the board stores it."""
    return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%d %H:%M} UTC"


def words(name: str) -> str:
    """One of our own names, such as `step_limit`, as a label."""
    return (name[:1].upper() + name[1:]).replace("_", " ")


def environment() -> Environment:
    """Everything is escaped, and a name that a template was not given is an error."""
    templates = Environment(
        loader=FileSystemLoader(STATIC.with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {f.__name__: f for f in (percent, dollars, number, counted, duration, moment, words)}
    return templates
