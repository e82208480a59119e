"""A session as text. Every highlight is also a character, so the game can be played without colour."""

from rich.text import Text

from referee.grid.board import CRATER, FREE, Board, Cell, column_name, enemy_of
from referee.grid.terminal.session import Phase, Session

LIFTED = "θ"
STYLES = {"X": "bold bright_blue", "O": "bold dark_orange", CRATER: "bold", FREE: "dim", LIFTED: "bold magenta"}
PROMPTS = {
    Phase.WHO_STARTS: "Who starts?",
    Phase.MENU: "{side} to play.",
    Phase.LIFT: "{side}: pick a tank to move.",
    Phase.LAND: "{side}: pick where it lands, or its own cell to put it back.",
    Phase.PICK_CAPTIVE: "{side}: pick the enemy to capture, or your tank to take none.",
    Phase.FATE: "{side}: capture the tank at {cursor}?",
    Phase.FIRE: "{side}: pick the enemy to shell.",
    Phase.VIEW: "{side} is viewing the board.",
    Phase.QUIT: "{side}: end the game?",
    Phase.OFFER: "{enemy}: {side} offers a draw.",
}
HINTS = {
    "MOVE": "1 or 2 cells; beside an enemy, you may capture it",
    "FIRE": "at an enemy exactly 2 cells away",
    "DESTROY": "it becomes a crater",
    "COMMANDEER": "it becomes your tank",
}
TITLE = """
  #####   ###   #   #  #   #  #
    #    #   #  ##  #  #  #   #
    #    #####  # # #  ###    #
    #    #   #  #  ##  #  #
    #    #   #  #   #  #   #  #   3.x
"""
BLURB = """
  Two players, X and O. Remove all the other side's tanks to win.
  After the 1997 calculator game by Keith Shannon.

"""
HELP = """\
THE OBJECT   Remove all the other side's tanks. On your turn, move or fire.

RANGES       Count rows plus columns:         . . 2 . .
             a diagonal step counts as 2.     . 2 1 2 .
                                              2 1 X 1 2
                                              . 2 1 2 .
                                              . . 2 . .

1 MOVE       Go to a free cell 1 or 2 away. You may jump over anything.
             If you land directly beside an enemy (not diagonally), choose:
               DESTROY      it becomes a crater
               COMMANDEER   it becomes your tank, and fights for you

2 FIRE       Shell an enemy exactly 2 away from any tank of yours.
             It becomes a crater.

*            A crater. Nothing may land on it.
[ ]  ( )     The cursor, and the cells that are in reach.

"""


def _board_text(board: Board, cursor: Cell | None, in_reach: list[Cell], lifted: Cell | None) -> Text:
    rows, columns = board.shape
    text = Text()
    text.append("    " + "".join(f"{column_name(column):^3}" for column in range(columns)) + "\n", "dim")
    for row in range(rows):
        text.append(f"{row + 1:>3} ", "dim")
        for cell in (Cell(row, column) for column in range(columns)):
            symbol = LIFTED if cell == lifted else board[cell]
            left, right = "[]" if cell == cursor else "()" if cell in in_reach else "  "
            style = "bold green" if cell in in_reach and symbol == FREE else STYLES[symbol]
            text.append(left + symbol + right, f"{style} reverse" if cell == cursor else style)
        text.append("\n")
    counts = (len(board.holding(symbol)) for symbol in ("X", "O", CRATER))
    return text.append("\nX tanks: {}   O tanks: {}   Craters: {}\n".format(*counts))


def _menu_text(session: Session) -> Text:
    text = Text()
    for place, choice in enumerate(session.menu):
        is_highlighted = place == session.highlighted
        text.append(f"{'>' if is_highlighted else ' '} {place + 1} {choice}", "reverse" if is_highlighted else "")
        hint = session.why_not(choice) or HINTS.get(choice)
        text.append(f"{'':{12 - len(choice)}}{hint}\n" if hint else "\n", "dim")
    return text


def _keys_text(session: Session) -> Text:
    back = "leave" if session.step is Phase.TITLE else "back"
    keys = f"1-{len(session.menu)}, or arrows and Enter: choose" if session.menu else "Arrows: move   Enter: choose"
    return Text(f"{keys}   Esc: {back}   H: help", "dim")


def screen(session: Session) -> Text:
    if session.shows_help:
        return Text.assemble(("How to play TANK! 3.x\n\n", "bold"), HELP, ("Any arrow or Enter: back", "dim"))
    if session.step is Phase.TITLE:
        return Text.assemble((TITLE, "bold green"), BLURB, _menu_text(session), "\n", _keys_text(session))
    board, lifted = session.board, session.lifted
    if lifted and session.landing:
        board, lifted = board.changed({lifted: FREE, session.landing: session.side}), None
    cursor = None if session.menu else session.cursor
    text = Text.assemble(("TANK! 3.x\n\n", "bold"), _board_text(board, cursor, session.in_reach, lifted))
    text.append(f"{session.news}\n\n")
    prompt = PROMPTS[session.step].format(side=session.side, enemy=enemy_of(session.side), cursor=session.cursor)
    text.append(f"{prompt}\n", "bold")
    text.append(_menu_text(session))
    if cursor:
        text.append(f"Cursor: {cursor}" + ("   ( ) in reach\n" if session.in_reach else "\n"))
    text.append(f"{session.refusal}\n", "bold red")
    return text.append(_keys_text(session))


def last_screen(session: Session) -> Text:
    ending = f"{session.news}\n{session.outcome or 'The game was left unfinished.'}".strip()
    return _board_text(session.board, None, [], None).append(ending)
