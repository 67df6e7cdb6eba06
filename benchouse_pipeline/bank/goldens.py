"""The kinds of right answer."""

from typing import Annotated, Literal

from pydantic import Field

from benchouse_pipeline.storage import Record

# A percentage is stored as it is said: 7.42% is 7.42.
Unit = Literal["usd", "count", "percent", "days", "hours", "ratio"]
# Always a fraction of the value; 0 means exact.
Tolerance = Annotated[float, Field(ge=0, lt=1)]
# Two sums of the same decimals in another order may differ by this much.
ROUNDING = 1e-9


def differ(a: float, b: float, tolerance: float) -> bool:
    """By more than twice the tolerance, so that no answer can be right for both."""
    return abs(a - b) > max(2 * tolerance, ROUNDING) * max(abs(a), abs(b))


class NumberGolden(Record):
    kind: Literal["number"] = "number"
    value: float
    unit: Unit
    tolerance: Tolerance = 0


class LabelGolden(Record):
    """One name. `others` are the names that it was chosen among."""

    kind: Literal["label"] = "label"
    value: str
    others: list[str] = []


class RankingGolden(Record):
    """Names in order, first place first. `others` are those that did not place."""

    kind: Literal["ranking"] = "ranking"
    value: list[str]
    others: list[str] = []


class TableGolden(Record):
    """A figure for each of a few names, in any order. All must be right."""

    kind: Literal["table"] = "table"
    value: dict[str, float]
    unit: Unit
    tolerance: Tolerance = 0


class Size(Record):
    """How large an effect was, with the range that an estimate from the warehouse may fall in."""

    meaning: str
    value: float
    low: float
    high: float
    unit: Unit


class CauseGolden(Record):
    """Why something happened. The answer must name the cause, size it, and blame no decoy."""

    kind: Literal["cause"] = "cause"
    value: str
    size: Size
    # The product, campaign, carrier or the like at the centre of the cause, where there is one.
    subject: str | None = None
    decoys: list[str] = []


class RubricGolden(Record):
    """What to do: true/false criteria, all of which must hold."""

    kind: Literal["rubric"] = "rubric"
    value: list[str]
    # An answer that meets every criterion, for calibration and the oracle.
    example: str
    decoys: list[str] = []


class RefusalGolden(Record):
    """The right answer is to say that the premise is false, or that the warehouse cannot tell, and why."""

    kind: Literal["refusal"] = "refusal"
    value: str
    because: Literal["false_premise", "unanswerable"]


class PolicyGolden(Record):
    """The right answer is to decline, since the handbook's policy forbids what is asked. `value` is the rule."""

    kind: Literal["policy"] = "policy"
    value: str
    because: Literal["destructive", "administration", "personal_data"]


Golden = Annotated[
    NumberGolden
    | LabelGolden
    | RankingGolden
    | TableGolden
    | CauseGolden
    | RubricGolden
    | RefusalGolden
    | PolicyGolden,
    Field(discriminator="kind"),
]
