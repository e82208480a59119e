"""Each thing that the organiser does is one step for Undo, however many changes it takes."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from referee.model.errors import BadRequest
from referee.web.desk.changes import Change
from referee.web.undoing import History

if TYPE_CHECKING:
    from referee.web.desk.desk import Desk

EDITS = ".desk-undo.json"
MOST_EDITS = 100  # all are written again at each one


class Edit(Struct, frozen=True):
    label: str
    changes: tuple[Change, ...]
    ends_with_the_round: bool = False


class Edits:
    def __init__(self, desk: "Desk") -> None:
        self._desk = desk
        reverse, repeat = partial(self._carry_out, False), partial(self._carry_out, True)
        self.history = History(desk.folder / EDITS, Edit, reverse, repeat)

    def _apply(self, changes: Sequence[Change], is_forward: bool) -> None:
        """All of them or, as far as the disk allows, none."""
        for count, change in enumerate(changes):
            try:
                change.apply(self._desk, is_forward)
            except BadRequest:
                for done in reversed(changes[:count]):
                    with suppress(BadRequest):
                        done.apply(self._desk, not is_forward)
                raise

    def _carry_out(self, is_forward: bool, edit: Edit) -> Edit:
        self._apply(edit.changes if is_forward else edit.changes[::-1], is_forward)
        return edit

    def make(self, label: str, *changes: Change, ends_with_the_round: bool = False, made: int = 0) -> None:
        """The first so many changes may already be `made`."""
        self._apply(changes[made:], is_forward=True)
        if changes:
            self.history.become([*self.history.done, Edit(label, changes, ends_with_the_round)][-MOST_EDITS:])

    def end_round(self, keep_the_rest: bool) -> None:
        self.history.become(edit for edit in self.history.done if keep_the_rest and not edit.ends_with_the_round)
