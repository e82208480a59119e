"""Undo and Redo, as the table and the desk both answer them. Each keeps its own steps."""

from abc import ABC, abstractmethod
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from referee.model.errors import BadRequest


class Labelled(Protocol):
    @property
    def label(self) -> str: ...


Step = TypeVar("Step", bound=Labelled)


class Offer(Struct, frozen=True):
    """What the two buttons would do, in words."""

    undo: str | None = None
    redo: str | None = None
    key: str = ""  # differs after every step, even between two with the same words


NO_STEPS = Offer()


class Seen(Struct, frozen=True):
    """The offer that was tapped, so that a second tap, or another person's, takes back nothing more."""

    key: str | None = None


class History(ABC, Generic[Step]):
    @property
    @abstractmethod
    def steps(self) -> Offer: ...

    @abstractmethod
    def _latest(self) -> Step | None: ...

    @abstractmethod
    def _last_undone(self) -> Step | None: ...

    @abstractmethod
    def _reverse(self, step: Step) -> str:
        """Anything more that a person should be told. A step that fails stays, and can be tried again."""

    @abstractmethod
    def _repeat(self, step: Step) -> None: ...

    def _checked(self, step: Step | None, seen: Seen | None, way: str) -> Step:
        if seen and seen.key not in (None, self.steps.key):
            raise BadRequest(f"Something has just changed. Look again before you {way} anything.")
        if step is None:
            raise BadRequest(f"There is nothing to {way}.")
        return step

    def undo(self, seen: Seen | None = None) -> str:
        step = self._checked(self._latest(), seen, "undo")
        return f"Took back {step.label}.{self._reverse(step)}"

    def redo(self, seen: Seen | None = None) -> str:
        self._repeat(step := self._checked(self._last_undone(), seen, "redo"))
        return f"Put back {step.label}."
