"""A dashboard in no particular format: what every reader gives."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Literal

from pydantic import JsonValue
from sqlglot.errors import SqlglotError

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting.periods import Period
from benchouse_pipeline.layers.neutral import Unreadable, reason_of

MAX_CHARTS = 1000
PERCENT = "percent"
# A share that the query gives as 0.074 and the chart shows as 7.4%.
FRACTION = "fraction"


class Skipped(Exception):
    """Why one chart gives no evals. It is listed, and its neighbours are still drafted."""


@dataclass(frozen=True)
class Figure:
    value: Decimal
    # A currency's code, "$", PERCENT or nothing.
    unit: str = ""
    # What it was rounded to for showing, such as 100000 for 1.2M. Zero for a query's result.
    step: Decimal = Decimal(0)


# The last three are parts of a date that stand in columns of their own.
Role = Literal["measure", "label", "period", "year", "quarter", "month"]


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    cells: Sequence[Figure | Period | str | int | None]
    # As the query gave them, to pick a row by.
    raw: Sequence[JsonValue] = ()


@dataclass
class Chart:
    """It comes with `sql`, which is run for its `columns`, or with the `columns` alone."""

    title: str
    source: Path
    description: str = ""
    sql: str | None = None
    columns: list[Column] = field(default_factory=list)
    # By column, with "" for all others.
    units: dict[str, str] = field(default_factory=dict)
    # The days that all of its values cover.
    period: Period | None = None
    # The stretches of whole days that its filters let through. None is every day.
    days: list[Period] | None = None
    # No row was cut off, so the lowest shown is the lowest of all.
    is_whole: bool = False
    # The model that read it, if `source` is a screenshot.
    read_by: str = ""
    # The rest is for the skill.
    tables: list[str] = field(default_factory=list)
    joins: list[str] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)
    filters: list[str] = field(default_factory=list)
    date_columns: list[str] = field(default_factory=list)


@dataclass
class Dashboard:
    name: str
    url: str | None = None
    charts: list[Chart] = field(default_factory=list)
    # Each chart's title, with the reason.
    skipped: list[tuple[str, str]] = field(default_factory=list)

    @contextmanager
    def reading(self, title: str) -> Iterator[None]:
        """A chart that cannot be rebuilt faithfully ends only the block."""
        if max(len(self.charts), len(self.skipped)) > MAX_CHARTS:
            raise BadInput(f"dashboard {self.name}: has more than the limit of {MAX_CHARTS:,} charts")
        try:
            yield
        except (Skipped, Unreadable, SqlglotError, RecursionError) as error:
            self.skipped.append((title, reason_of(error)))


@dataclass(frozen=True)
class Options:
    """What the user says of the sources."""

    # The day that relative dates are pinned to. Only periods that ended before it are asked about.
    as_of: date
    # Whether the user gave that day, and so vouches that exports were made no earlier.
    is_as_of_given: bool = False
    dashboard: str | None = None
    url: str | None = None
    period: Period | None = None
    locale: str | None = None
    encoding: str | None = None
    models: Path | None = None


def read_bytes(path: Path, most: int) -> bytes:
    try:
        if not path.is_file():
            raise BadInput(f"{path}: no such file")
        if path.stat().st_size > most:
            raise BadInput(f"{path}: larger than the limit of {most / 2**20:g} MB")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def words_in(name: str) -> list[str]:
    """Of a name such as order_month, orderMonth or "Month of Order Date", in small letters."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
