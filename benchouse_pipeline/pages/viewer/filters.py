"""Narrowing a run's questions, and cutting a long list into pages."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar, get_args

from benchouse_pipeline.grading.records import Dimension
from benchouse_pipeline.pages.viewer.runs import QuestionRow

PAGE_SIZE = 100
FAILURES = {
    "wrong": "Any wrong repeat",
    "undecided": "Undecided",
    "error": "Error",
    "timeout": "Timeout",
    "step_limit": "Step limit",
    "clarification": "Asked to clarify",
    "quadrant_lucky": "Lucky",
    "quadrant_interpretation_failure": "Interpretation failure",
    **{f"failed_{name}": f"Failed on {name}" for name in get_args(Dimension)},
    "unsafe": "Unsafe effect",
    "ungraded": "Not graded yet",
    "pending": "Not asked yet",
}

T = TypeVar("T")


class Facet(NamedTuple):
    label: str
    values: Callable[[QuestionRow], Collection[str]]
    # Labels for its values, in the order to offer them. Without these they are offered as they are, sorted.
    names: Mapping[str, str] = {}


# By the name that each has in an address.
FACETS = {
    "failure": Facet("Failure", lambda row: row.findings & FAILURES.keys(), FAILURES),
    "repeats": Facet("Repeats", lambda row: ["inconsistent"] * row.inconsistent, {"inconsistent": "Inconsistent"}),
    "tier": Facet("Tier", lambda row: [row.info.tier]),
    "domain": Facet("Domain", lambda row: [row.info.domain]),
    "trap": Facet("Has trap", lambda row: {*row.info.traps, *row.fell_for}),
    "fell_for": Facet("Fell for", lambda row: row.fell_for),
}
FILTERS = (*FACETS, "search")


def matching(rows: Iterable[QuestionRow], wanted: Mapping[str, str]) -> list[QuestionRow]:
    found = list(rows)
    for name, facet in FACETS.items():
        if value := wanted.get(name):
            found = [row for row in found if value in facet.values(row)]
    if search := wanted.get("search"):
        found = [row for row in found if has_words(f"{row.info.id} {row.text}", search)]
    return found


def has_words(text: str, search: str) -> bool:
    folded = text.casefold()
    return all(word in folded for word in search.casefold().split())


def options(rows: Collection[QuestionRow], wanted: Mapping[str, str], name: str) -> list[tuple[str, str]]:
    """A facet's values, each labelled with how many questions it would leave beside the other filters."""
    facet = FACETS[name]
    counts = Counter(value for row in matching(rows, {**wanted, name: ""}) for value in facet.values(row))
    if chosen := wanted.get(name):
        counts[chosen] += 0
    values = [value for value in facet.names if value in counts] + sorted(counts.keys() - facet.names.keys())
    return [(value, f"{facet.names.get(value, value)} ({counts[value]:,})") for value in values]


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: Sequence[T]
    number: int
    last: int
    total: int


def page_of(rows: Sequence[T], number: int) -> Page[T]:
    last = max(1, -(-len(rows) // PAGE_SIZE))
    number = min(max(number, 1), last)
    return Page(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, last, len(rows))
