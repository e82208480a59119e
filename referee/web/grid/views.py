"""What the TANK! page is sent. It knows no rules: all that may be done is listed here. See static/grid-views.d.ts."""

from itertools import pairwise
from typing import Literal

from msgspec import Struct

from referee.grid import rules
from referee.grid.account import doubts
from referee.grid.board import Board, Cell, Side, enemy_of
from referee.grid.paper_game import PaperGame
from referee.grid.record import GridPhoto, GridRecord
from referee.grid.replay import RuledBoard, record_of
from referee.grid.rules import Action, Capture, Kind, Move, Outcome, Shell
from referee.grid.screen_game import Computer, ScreenGame
from referee.grid.turns import changed_cells
from referee.model.errors import BadRequest
from referee.web.fingerprint import key_of
from referee.web.grid.shelf import Game

Mood = Literal["start", "same", "legal", "unsure", "illegal"]


class Option(Struct, frozen=True):
    """An action, as the page is offered it and sends it back."""

    kind: Kind
    start: Cell | None = None
    end: Cell | None = None
    target: Cell | None = None

    @classmethod
    def of(cls, action: Action) -> "Option":
        if isinstance(action, Shell):
            return cls("shell", target=action.target)
        return cls(action.kind, action.start, action.end, action.capture.target if action.capture else None)

    def action(self) -> Action:
        match self:
            case Option("shell", None, None, Cell() as target):
                return Shell(target)
            case Option("move", Cell() as start, Cell() as end, None):
                return Move(start, end)
            case Option("destroy" | "commandeer" as fate, Cell() as start, Cell() as end, Cell() as target):
                return Move(start, end, Capture(target, fate))
        raise BadRequest("That is neither a move nor a shot.")


class Threat(Struct, frozen=True):
    tank: Cell
    cells: list[Cell]


class Line(Struct, frozen=True):
    side: Side | None
    text: str


class ScreenView(Struct, frozen=True, kw_only=True, tag="screen", tag_field="kind"):
    key: str
    board: tuple[str, ...]
    before: tuple[str, ...]  # the last turn
    computer: Computer | None
    to_play: Side | None
    passes: Side | None
    outcome: Outcome | None
    options: list[Option]  # none in the computer's turn
    threats: list[Threat]  # from each tank of the side that is not to play
    history: list[Line]
    can_undo: bool


class PhotoView(Struct, frozen=True, kw_only=True):
    picture: str
    board: tuple[str, ...]
    changed: list[Cell]
    doubtful: list[Cell]
    side: Side | None
    action: Kind | None
    mood: Mood
    title: str
    text: str
    to_check: str


class PaperView(Struct, frozen=True, kw_only=True, tag="paper", tag_field="kind"):
    key: str
    photos: list[PhotoView]
    to_play: Side | None
    outcome: Outcome | None


class Listed(Struct, frozen=True, kw_only=True):
    number: int
    time_s: float
    title: str
    standing: str
    board: tuple[str, ...] = ()
    is_over: bool = True


def _screen_view(game: ScreenGame) -> ScreenView:
    board, side = game.board, game.to_play
    person = None if game.is_computers_turn else side
    enemies = board.holding(enemy_of(person)) if person else []
    return ScreenView(
        key=key_of(game),
        board=board.rows,
        before=game.boards[-2:][0].rows,
        computer=game.computer,
        to_play=side,
        passes=game.due if side and side != game.due else None,
        outcome=game.outcome,
        options=[*map(Option.of, rules.legal_actions(board, person))] if person else [],
        threats=[Threat(tank, rules.threatened_by(board, tank)) for tank in enemies],
        history=[Line(turn.side, turn.said) for turn in game.turns],
        can_undo=game.can_undo,
    )


def _call(photo: GridPhoto, is_first: bool) -> tuple[Mood, str]:
    if is_first:
        return "start", "The board"
    if photo.legal is False:
        return ("illegal", "Illegal") if photo.sure else ("unsure", "Illegal, if read rightly")
    if not photo.turns:
        return "same", "No turn"
    return ("legal", "Fair turn") if photo.sure else ("unsure", "Probably fair")


def _photo_view(photo: GridPhoto, photo_id: str, step: RuledBoard, before: Board | None) -> PhotoView:
    mood, title = _call(photo, before is None)
    return PhotoView(
        picture=f"{photo_id}?quarters={step.quarters}",
        board=step.seen.board.rows,
        changed=changed_cells(before, step.seen.board) if before else [],
        doubtful=[*step.seen.alternatives],
        side=photo.side,
        action=photo.action,
        mood=mood,
        title=title,
        text=photo.reason,
        to_check=doubts(photo),
    )


def _ruled(game: PaperGame) -> tuple[GridRecord, list[RuledBoard]]:
    steps = game.steps()
    return record_of([photo.file for photo in game.photos], steps), steps


def _paper_view(game: PaperGame) -> PaperView:
    record, steps = _ruled(game)
    photos = [
        _photo_view(ruled, photo.id, step, earlier.seen.board if earlier else None)
        for ruled, photo, (earlier, step) in zip(record.photos, game.photos, pairwise([None, *steps]), strict=True)
        if step
    ]
    return PaperView(key=key_of(game), photos=photos, to_play=record.to_play, outcome=record.outcome)


def view_of(game: Game) -> ScreenView | PaperView:
    return _screen_view(game) if isinstance(game, ScreenGame) else _paper_view(game)


def listed(number: int, time_s: float, game: Game) -> Listed:
    if isinstance(game, ScreenGame):
        title = f"Against the computer ({game.computer.strength})" if game.computer else "Two players"
        board, outcome = game.board.rows, game.outcome
    else:
        title, (record, steps) = "On paper", _ruled(game)
        board, outcome = steps[-1].seen.board.rows if steps else (), record.outcome
    cells = "".join(board)
    standing = str(outcome or f"Tanks left: X {cells.count('X')}, O {cells.count('O')}.") if board else "No photo yet."
    return Listed(number=number, time_s=time_s, title=title, standing=standing, board=board, is_over=bool(outcome))
