"""A search ends in yes (True), no (False) or cannot tell (None)."""

from collections.abc import Iterable

Finding = bool | None


def any_of(findings: Iterable[Finding]) -> Finding:
    """Stops at the first yes."""
    best: Finding = False
    for finding in findings:
        if finding:
            return True
        best = None if finding is None else best
    return best


def all_of(findings: Iterable[Finding]) -> Finding:
    """Stops at the first no."""
    denied = any_of(None if finding is None else not finding for finding in findings)
    return None if denied is None else not denied
