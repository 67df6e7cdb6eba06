"""How a long stage tells its caller where it is, without knowing who is watching."""

from collections.abc import Callable

# Called with the units done so far and the total.
Progress = Callable[[int, int], None]


def unwatched(done: int, total: int) -> None:
    """The progress of a stage that nobody is watching."""
