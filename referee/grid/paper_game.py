"""A paper game that is refereed as it is played, as a value: what each photo read as, and what people put right."""

from collections.abc import Iterator
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from referee.grid.board import Board, Cell
from referee.grid.replay import RuledBoard, Seen, other_size, steps_of
from referee.grid.turns import changed_cells
from referee.model.errors import BadRequest, UnusablePhoto


class Photo(Struct, frozen=True):
    """Its cells are counted the way up that it was taken."""

    file: str
    id: str
    board: Board  # as it was read
    alternatives: tuple[tuple[Cell, str], ...] = ()
    fixes: tuple[tuple[Cell, str], ...] = ()
    is_unasked: bool = False  # the camera took it by itself


def _misread_again(earlier: Board, meant: dict[Cell, str], board: Board) -> dict[Cell, str]:
    """The fixes of an earlier reading that fit this one too, as they do for a mark that was badly rubbed out."""
    ways_up = (quarters for quarters in (0, 2, 1, 3) if earlier.turned(quarters).shape == board.shape)
    quarters = min(ways_up, key=lambda way: len(changed_cells(earlier.turned(way), board)))
    moved = {cell: cell.turned(quarters, earlier.shape) for cell in meant}
    return {moved[cell]: symbol for cell, symbol in meant.items() if board[moved[cell]] == earlier[cell] != symbol}


class PaperGame(Struct, frozen=True, tag="paper", tag_field="kind"):
    photos: tuple[Photo, ...] = ()

    def _sightings(self) -> Iterator[Seen]:
        """A fix is certain in its own photo. In later ones it is only likely, since a tank may have moved there."""
        earlier, meant = None, dict[Cell, str]()
        for photo in self.photos:
            carried = _misread_again(earlier, meant, photo.board) if earlier else meant
            fixes = dict(photo.fixes)
            doubts = dict(photo.alternatives) | {cell: photo.board[cell] for cell in carried}
            earlier, meant = photo.board, carried | fixes
            yield Seen(photo.board.changed(meant), {cell: other for cell, other in doubts.items() if cell not in fixes})

    def steps(self) -> list[RuledBoard]:
        """One for each photo: `with_photo` lets in none that has a problem."""
        return [step for step in steps_of([*self._sightings()]) if isinstance(step, RuledBoard)]

    def with_photo(self, photo: Photo) -> Self:
        if self.photos and (problem := other_size(photo.board.shape, self.photos[0].board.shape)):
            raise UnusablePhoto(problem)
        return replace(self, photos=(*self.photos, photo))

    def with_glimpse(self, photo: Photo) -> tuple[Self, str]:
        """For a photo that nobody asked for, which may show half a turn. Also gives why it is not taken, if that is so.

        Only a legal turn is taken. If the photo before was such a half, as a move is before its capture, it gives way.
        """
        if not self.photos:  # the players may still be drawing their tanks
            return self, ""
        last, reason = self.photos[-1], ""
        may_give_way = len(self.photos) > 1 and last.is_unasked and not last.fixes
        for game in [self, self.undone()] if may_give_way else [self]:
            *_, before, now = (longer := game.with_photo(photo)).steps()
            if now.ruling.legal:
                return longer if now.seen.board != before.seen.board or now.ruling.turns else game, ""
            reason = reason or now.ruling.reason
        return self, reason

    def fixed(self, number: int, cell: Cell, symbol: str) -> Self:
        """`cell` is counted as the game shows it, the way up of the first photo."""
        if number not in range(len(self.photos)) or cell not in (step := self.steps()[number]).seen.board:
            raise BadRequest("There is no such cell.")
        photo, as_taken = self.photos[number], cell.turned(-step.quarters, step.seen.board.shape)
        photo = replace(photo, fixes=tuple((dict(photo.fixes) | {as_taken: symbol}).items()))
        return replace(self, photos=(*self.photos[:number], photo, *self.photos[number + 1 :]))

    def undone(self) -> Self:
        if not self.photos:
            raise BadRequest("There is nothing to undo.")
        return replace(self, photos=self.photos[:-1])
