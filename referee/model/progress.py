"""The one way that slow work tells how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]  # what is being done, how much of it is, and of how much (0: unknown)


def silently(doing: str, done: float, total: float) -> None:
    """The `Progress` for when nobody is watching."""
