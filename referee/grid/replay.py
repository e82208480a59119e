"""From the boards seen in a game's photos to its record. No pixels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from referee.grid import rules
from referee.grid.board import CRATER, SIDES, Board, Cell, Side, enemy_of
from referee.grid.record import GridPhoto, GridRecord
from referee.grid.turns import TurnCall, changed_cells, rule_on

MOST_DOUBTS_REVISED = 2  # with more freedom than this, a foul could be read away


@dataclass(frozen=True)
class Seen:
    """One photo's board, and the second-best reading of each doubtful cell."""

    board: Board
    alternatives: Mapping[Cell, str] = field(default_factory=dict)

    def turned(self, quarters: int) -> "Seen":
        moved = {cell.turned(quarters, self.board.shape): symbol for cell, symbol in self.alternatives.items()}
        return Seen(self.board.turned(quarters), moved)

    def readings(self) -> Iterator["Seen"]:
        """Likeliest first."""
        for count in range(MOST_DOUBTS_REVISED + 1):
            for cells in combinations(self.alternatives, count):
                board = self.board.changed({cell: self.alternatives[cell] for cell in cells})
                yield Seen(board, {**self.alternatives, **{cell: self.board[cell] for cell in cells}})


@dataclass(frozen=True)
class RuledBoard:
    """Where the game stands after one photo."""

    seen: Seen
    ruling: TurnCall
    due: Side | None
    quarters: int = 0  # the turns that set the photo the way up of the first
    sure: bool = True


def _due_after(ruling: TurnCall, due: Side | None) -> Side | None:
    if ruling.turns == 0:
        return due
    # After a turn out of order, or one that cannot be told, the players may go on with either side.
    return enemy_of(ruling.side) if ruling.side and (ruling.legal or due in (None, ruling.side)) else None


def _step(last: RuledBoard, seen: Seen, unseen_photos: int) -> RuledBoard:
    """The board may have been photographed from any side of the table."""
    options = []
    for quarters in (0, 2, 1, 3):
        if (upright := seen.turned(quarters)).board.shape != last.seen.board.shape:
            continue
        for before in last.seen.readings():
            for now in upright.readings():
                revised = changed_cells(before.board, last.seen.board) + changed_cells(now.board, upright.board)
                if len(revised) > MOST_DOUBTS_REVISED:
                    continue
                ruling = rule_on(before.board, now.board, last.due, unseen_photos)
                if revised and not (ruling.legal and 1 <= ruling.turns <= 1 + unseen_photos):
                    continue
                changes = changed_cells(before.board, now.board)
                sure = not revised and not any(
                    cell in now.alternatives or cell in before.alternatives for cell in changes
                )
                # One legal turn gets the benefit of the doubt; otherwise the likeliest way up changes least.
                is_usual = ruling.legal and ruling.turns <= 1 + unseen_photos
                step = RuledBoard(now, ruling, _due_after(ruling, last.due), quarters, sure)
                options.append(((not is_usual, len(revised), len(changes)), step))
    return min(options, key=lambda option: option[0])[1]


def _next_step(last: RuledBoard, before_foul: RuledBoard | None, seen: Seen, unseen_photos: int) -> RuledBoard:
    """The game follows the page, so a foul may be left standing or be taken back."""
    step = _step(last, seen, unseen_photos)
    if before_foul and not (step.ruling.legal and step.ruling.turns <= 1):
        redone = _step(before_foul, seen, 0)
        if redone.ruling.legal and redone.ruling.turns <= 1:
            then = f" {redone.ruling.reason}" if redone.ruling.turns else ""
            return replace(redone, ruling=replace(redone.ruling, reason=f"The illegal turn is taken back.{then}"))
    return step


def _first_step(seen: Seen) -> RuledBoard:
    (rows, columns), counts = seen.board.shape, [len(seen.board.holding(symbol)) for symbol in (*SIDES, CRATER)]
    reason = "A board of {} rows and {} columns. X tanks: {}, O tanks: {}, craters: {}.".format(rows, columns, *counts)
    return RuledBoard(seen, TurnCall(reason, True, turns=0), None, sure=not seen.alternatives)


def other_size(shape: Sequence[int], usual: Sequence[int]) -> str | None:
    """The problem, if a board of this shape cannot be the game's, whichever way up it lies."""
    if sorted(shape) == sorted(usual):
        return None
    sizes = "This board is {} by {}, but the game's is {} by {}.".format(*sorted(shape), *sorted(usual))
    return f"{sizes} Photograph all of the game's board, with nothing on it."


def steps_of(sightings: Sequence[Seen | str]) -> list[RuledBoard | str]:
    """For each photo, its step or why it has none. A string among the sightings is a photo's problem."""
    sizes = Counter(tuple(sorted(seen.board.shape)) for seen in sightings if isinstance(seen, Seen))
    steps: list[RuledBoard | str] = []
    last, before_foul, unseen_photos = None, None, 0
    for seen in sightings:
        if isinstance(seen, Seen):
            seen = other_size(seen.board.shape, sizes.most_common(1)[0][0]) or seen
        if isinstance(seen, str):
            steps.append(seen)
            unseen_photos += 1
            continue
        step = _next_step(last, before_foul, seen, unseen_photos) if last else _first_step(seen)
        if step.ruling.turns or step.seen.board != (last or step).seen.board:
            before_foul = last if step.ruling.legal is False else None
        steps.append(step)
        last, unseen_photos = step, 0
    return steps


def _photo(file: str, step: RuledBoard | str) -> GridPhoto:
    if isinstance(step, str):
        return GridPhoto(file=file, problem=step, sure=False)
    ruling = step.ruling
    return GridPhoto(
        file=file,
        board=list(step.seen.board.rows),
        doubtful={str(cell): symbol for cell, symbol in sorted(step.seen.alternatives.items())},
        side=ruling.side,
        action=ruling.action,
        turns=ruling.turns,
        legal=ruling.legal,
        sure=step.sure and ruling.legal is not None,
        reason=ruling.reason,
    )


def record_of(files: Sequence[str], steps: Sequence[RuledBoard | str], name: str = "") -> GridRecord:
    record = GridRecord(name=name, photos=[_photo(file, step) for file, step in zip(files, steps, strict=True)])
    if last := next((step for step in reversed(steps) if isinstance(step, RuledBoard)), None):
        board = last.seen.board
        has_tanks = any(board.holding(side) for side in SIDES)  # a board with none is not yet set up
        record.outcome = rules.outcome_of(board) if has_tanks else None
        if last.due and record.outcome is None:
            record.to_play = rules.side_to_act(board, last.due)
    return record
