"""Undo and Redo, for a table and for a desk. The steps are kept in the folder that they changed."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct

from referee.io import store
from referee.model.errors import BadRequest
from referee.web.fingerprint import key_of


class Labelled(Protocol):
    @property
    def label(self) -> str: ...


Undoable = TypeVar("Undoable", bound=Labelled)


class Offer(Struct, frozen=True):
    """What the two buttons would do, in words."""

    undo: str | None = None
    redo: str | None = None
    key: str = ""  # differs after every step, even between two with the same words


NO_STEPS = Offer()


class Seen(Struct, frozen=True):
    """The offer that was tapped, so that a second tap, or another person's, takes back nothing more."""

    key: str | None = None


class Outdated(BadRequest):
    """What a step changed is gone, or has been changed in some other way since."""


class _Stored(store.Versioned, frozen=True, kw_only=True):
    done: tuple[Any, ...] = ()
    undone: tuple[Any, ...] = ()


def _without(steps: tuple[Undoable, ...], step: Undoable) -> tuple[Undoable, ...]:
    return steps[:-1] if steps[-1:] == (step,) else tuple(other for other in steps if other != step)


class History(Generic[Undoable]):
    """`reverse` and `repeat` carry a step out, and return the step that leads back. One that fails stays."""

    def __init__(
        self,
        path: Path,
        kind: type[Undoable],
        reverse: Callable[[Undoable], Undoable],
        repeat: Callable[[Undoable], Undoable],
    ) -> None:
        self._path, self._reverse, self._repeat = path, reverse, repeat
        self.done: tuple[Undoable, ...] = ()  # the latest last, in both
        self.undone: tuple[Undoable, ...] = ()
        with suppress(BadRequest, msgspec.ValidationError):  # a damaged file costs only the steps
            stored = store.read(self._path, _Stored)
            self.done, self.undone = (
                tuple(msgspec.convert(step, kind) for step in steps) for steps in (stored.done, stored.undone)
            )
        self.offer = self._offer()

    def _offer(self) -> Offer:
        undo, redo = (steps[-1].label if steps else None for steps in (self.done, self.undone))
        return Offer(undo, redo, key_of(self.done[-1:], self.undone[-1:], len(self.done), len(self.undone)))

    def become(self, done: Iterable[Undoable], undone: Iterable[Undoable] = ()) -> None:
        """The change itself is on disk by now, so a full disk must not make it look refused."""
        if (steps := (tuple(done), tuple(undone))) != (self.done, self.undone):
            self.done, self.undone = steps
            self.offer = self._offer()
            with store.if_there_is_room():
                store.write(self._path, _Stored(done=self.done, undone=self.undone))

    def _latest(self, steps: tuple[Undoable, ...], seen: Seen | None, way: str) -> Undoable:
        if seen and seen.key not in (None, self.offer.key):
            raise BadRequest(f"Something has just changed. Look again before you {way} anything.")
        if not steps:
            raise BadRequest(f"There is nothing to {way}.")
        return steps[-1]

    def take_back(self, step: Undoable) -> str:
        """It need not be the latest."""
        try:
            way_back = self._reverse(step)
        except Outdated as error:
            self.become(_without(self.done, step), self.undone)
            raise BadRequest(f"It is too late to take back {step.label}. {error}") from None
        self.become(_without(self.done, step), (*self.undone, way_back))
        return f"Took back {step.label}."

    def undo(self, seen: Seen | None = None) -> str:
        return self.take_back(self._latest(self.done, seen, "undo"))

    def redo(self, seen: Seen | None = None) -> str:
        step, rest = self._latest(self.undone, seen, "redo"), self.undone[:-1]
        try:
            way_back = self._repeat(step)
        except Outdated as error:
            self.become(self.done, rest)
            raise BadRequest(f"It is too late to put back {step.label}. {error}") from None
        self.become((*self.done, way_back), rest)
        return f"Put back {step.label}."
