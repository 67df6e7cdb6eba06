"""The two ways a command ends badly without it being a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(Exception):
    """The user's file, name or setting is wrong. One line naming the cause; exit status 2."""


class CheckFailed(Exception):
    """A proof failed or a run is incomplete; exit status 1."""


def unknown(what: str, name: str, known: Iterable[str]) -> BadInput:
    """The error for a name that is not among `known`, suggesting the nearest."""
    by_lower = {option.lower(): option for option in sorted(known)}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.5)
    if nearest:
        return BadInput(f"unknown {what} {name!r}; did you mean {by_lower[nearest[0]]!r}?")
    return BadInput(f"unknown {what} {name!r}; choose from: {', '.join(by_lower.values()) or 'none yet'}")
