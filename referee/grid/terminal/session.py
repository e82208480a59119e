"""One game at the terminal: where the players are in the menus, and what each key does there."""

from enum import Enum, auto

from referee.grid import rules
from referee.grid.board import SIDES, Board, Cell, Side, enemy_of
from referee.grid.rules import Action, Capture, Move, Outcome, Shell
from referee.grid.terminal.keys import Key, Press


class Phase(Enum):
    TITLE = auto()
    WHO_STARTS = auto()
    MENU = auto()
    LIFT = auto()
    LAND = auto()
    PICK_CAPTIVE = auto()
    FATE = auto()
    FIRE = auto()
    VIEW = auto()
    QUIT = auto()
    OFFER = auto()


MENUS = {
    Phase.TITLE: ("PLAY", "HELP", "LEAVE"),
    Phase.WHO_STARTS: SIDES,
    Phase.MENU: ("MOVE", "FIRE", "VIEW BOARD", "HELP", "QUIT"),
    Phase.FATE: ("DESTROY", "COMMANDEER", "NO CAPTURE"),
    Phase.QUIT: ("KEEP PLAYING", "RESIGN", "OFFER A DRAW", "LEAVE"),
    Phase.OFFER: ("DECLINE", "ACCEPT"),
}
MENU_LEADS_TO = {"MOVE": Phase.LIFT, "FIRE": Phase.FIRE, "VIEW BOARD": Phase.VIEW, "QUIT": Phase.QUIT}
CURSOR_STEPS = {Key.UP: (-1, 0), Key.DOWN: (1, 0), Key.LEFT: (0, -1), Key.RIGHT: (0, 1)}


class Session:
    """The board changes only when a turn is complete, so cancelling never has anything to undo."""

    def __init__(self, board: Board, news: str = "") -> None:
        self.board = board
        self.side: Side = SIDES[0]
        self.step = Phase.TITLE
        self.shows_help = False  # over whatever step it was asked from
        self.highlighted = 0
        self.cursor = board.centre
        self.lifted: Cell | None = None
        self.landing: Cell | None = None
        self.news = news
        self.refusal = ""
        self.outcome = rules.outcome_of(board)
        self._left = False

    @property
    def is_over(self) -> bool:
        return self._left or self.outcome is not None

    @property
    def menu(self) -> tuple[str, ...]:
        return MENUS.get(self.step, ())

    @property
    def in_reach(self) -> list[Cell]:
        """The cells worth pointing at now."""
        board, side = self.board, self.side
        if self.landing:
            return [self.cursor] if self.step is Phase.FATE else rules.capture_targets(board, side, self.landing)
        if self.lifted:
            return rules.destinations(board, self.lifted)
        if self.step is Phase.LIFT:
            return self._movable
        return rules.shell_targets(board, side) if self.step is Phase.FIRE else []

    def why_not(self, choice: str) -> str:
        """Why this entry of the menu can do nothing now, if that is so."""
        if choice == "FIRE" and not rules.shell_targets(self.board, self.side):
            return "Nothing is in range: no enemy is exactly 2 cells away."
        if choice == "MOVE" and not self._movable:
            return "No tank can move."
        return ""

    @property
    def _movable(self) -> list[Cell]:
        return [tank for tank in self.board.holding(self.side) if rules.destinations(self.board, tank)]

    def press(self, key: Press) -> None:
        self.refusal = ""
        if self.shows_help or key is Key.HELP:
            self.shows_help = not self.shows_help
        elif isinstance(key, int):
            if key <= len(self.menu):
                self._choose(self.menu[key - 1])
        elif key is Key.CANCEL:
            self._cancel()
        elif key is Key.SELECT and self.menu:
            self._choose(self.menu[self.highlighted])
        elif key is Key.SELECT:
            self._point()
        elif self.menu:
            self.highlighted = (self.highlighted + sum(CURSOR_STEPS[key])) % len(self.menu)
        else:
            down, across = CURSOR_STEPS[key]
            if (cell := Cell(self.cursor.row + down, self.cursor.column + across)) in self.board:
                self.cursor = cell

    def _go_to(self, step: Phase) -> None:
        self.step, self.highlighted = step, 0
        if step is Phase.MENU:
            self.cursor, self.lifted, self.landing = self.board.centre, None, None

    def _cancel(self) -> None:
        if self.step is Phase.TITLE:
            self._left = True
        else:
            self._go_to(Phase.TITLE if self.step is Phase.WHO_STARTS else Phase.MENU)

    def _choose(self, choice: str) -> None:
        if choice == "HELP":
            self.shows_help = True
        elif choice == "PLAY":
            self._go_to(Phase.WHO_STARTS)
        elif self.step is Phase.WHO_STARTS:
            self._hand_to(SIDES[self.menu.index(choice)])
        elif self.step is Phase.MENU:
            self.refusal = self.why_not(choice)
            if not self.refusal:
                self._go_to(MENU_LEADS_TO[choice])
        elif self.lifted and self.landing:
            capture = Capture(self.cursor, "destroy" if choice == "DESTROY" else "commandeer")
            self._play(Move(self.lifted, self.landing, None if choice == "NO CAPTURE" else capture))
        elif choice == "RESIGN":
            self.outcome = Outcome(enemy_of(self.side), "resigned")
        elif choice == "OFFER A DRAW":
            self._go_to(Phase.OFFER)
        elif choice == "ACCEPT":
            self.outcome = Outcome(None, "agreed")
        elif choice == "LEAVE":
            self._left = True
        else:
            self._go_to(Phase.MENU)

    def _point(self) -> None:
        if self.step is Phase.VIEW:
            self._go_to(Phase.MENU)
        elif self.step is Phase.FIRE:
            if self._allows(Shell(self.cursor)):
                self._play(Shell(self.cursor))
        elif self.lifted is None:
            self._lift()
        elif self.landing is None:
            self._land(self.lifted)
        elif self.cursor == self.landing:
            self._play(Move(self.lifted, self.landing))
        elif self._allows(Move(self.lifted, self.landing, Capture(self.cursor, "destroy"))):
            self._go_to(Phase.FATE)

    def _lift(self) -> None:
        if problem := rules.holds_no_tank_of(self.board, self.side, self.cursor):
            self.refusal = problem
        elif not rules.destinations(self.board, self.cursor):
            self.refusal = f"The tank at {self.cursor} has no free cell within 2."
        else:
            self.lifted = self.cursor
            self._go_to(Phase.LAND)

    def _land(self, start: Cell) -> None:
        move = Move(start, self.cursor)
        if move.end == start:
            self.lifted = None
            self._go_to(Phase.LIFT)
        elif not self._allows(move):
            return
        elif captives := rules.capture_targets(self.board, self.side, move.end):
            self.landing, self.cursor = move.end, captives[0]
            self._go_to(Phase.FATE if len(captives) == 1 else Phase.PICK_CAPTIVE)
        else:
            self._play(move)

    def _allows(self, action: Action) -> bool:
        self.refusal = rules.objection(self.board, self.side, action) or ""
        return not self.refusal

    def _play(self, action: Action) -> None:
        self.news = rules.described(self.board, self.side, action)
        self.board = rules.after(self.board, self.side, action)
        self.outcome = rules.outcome_of(self.board)
        self._hand_to(enemy_of(self.side))

    def _hand_to(self, due: Side) -> None:
        self.side = rules.side_to_act(self.board, due)
        if self.side != due and self.outcome is None:
            self.news = f"{self.news} {due} cannot act and passes.".strip()
        self._go_to(Phase.MENU)
