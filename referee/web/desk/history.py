"""What the organiser has done since the desk started, each thing with the way to take it back."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from referee.model.errors import BadRequest
from referee.web.undoing import History, Offer


class Change(NamedTuple):
    """Either half does no harm if it is run twice."""

    do: Callable[[], object]
    undo: Callable[[], object]

    @property
    def reversed(self) -> "Change":
        return Change(self.undo, self.do)


def nothing() -> None:
    """The other half of a change that is needed only one way."""


class Edit(NamedTuple):
    label: str
    changes: Sequence[Change]
    ends_with_the_round: bool


def _run(changes: Sequence[Change]) -> None:
    """All of them or, as far as the disk allows, none."""
    for count, change in enumerate(changes):
        try:
            change.do()
        except BadRequest:
            for done in reversed(changes[:count]):
                with suppress(BadRequest):
                    done.undo()
            raise


class Edits(History[Edit]):
    def __init__(self) -> None:
        self._done: list[Edit] = []
        self._undone: list[Edit] = []
        self._steps = Offer(key="0")

    @property
    def steps(self) -> Offer:
        return self._steps

    def _become(self, done: list[Edit], undone: list[Edit]) -> None:
        self._done, self._undone = done, undone
        undo, redo = (edits[-1].label if edits else None for edits in (done, undone))
        self._steps = Offer(undo, redo, str(int(self._steps.key) + 1))

    def make(self, label: str, *changes: Change, ends_with_the_round: bool = False, made: int = 0) -> None:
        """The first so many changes may already be `made`."""
        _run(changes[made:])
        if changes:
            self._become([*self._done, Edit(label, changes, ends_with_the_round)], [])

    def end_round(self, keep_the_rest: bool) -> None:
        self._become([edit for edit in self._done if keep_the_rest and not edit.ends_with_the_round], [])

    def _latest(self) -> Edit | None:
        return next(reversed(self._done), None)

    def _last_undone(self) -> Edit | None:
        return next(reversed(self._undone), None)

    def _reverse(self, step: Edit) -> str:
        _run([change.reversed for change in reversed(step.changes)])
        self._become(self._done[:-1], [*self._undone, step])
        return ""

    def _repeat(self, step: Edit) -> None:
        _run(step.changes)
        self._become([*self._done, step], self._undone[:-1])
