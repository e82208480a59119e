"""A session as text. Every highlight is also a character, so the game can be played without colour."""

from rich.text import Text

from referee.grid.board import CRATER, FREE, Board, Cell, column_name, enemy_of
from referee.grid.terminal.session import Session, Step

LIFTED = "θ"
STYLES = {"X": "bold bright_blue", "O": "bold dark_orange", CRATER: "bold", FREE: "dim", LIFTED: "bold magenta"}
PROMPTS = {
    Step.WHO_STARTS: "Who starts?",
    Step.MENU: "{side} to play.",
    Step.LIFT: "{side}: pick a tank to move.",
    Step.LAND: "{side}: pick where it lands, or its own cell to put it back.",
    Step.PICK_CAPTIVE: "{side}: pick the enemy to capture, or your tank to take none.",
    Step.FATE: "{side}: capture the tank at {cursor}?",
    Step.FIRE: "{side}: pick the enemy to shell.",
    Step.VIEW: "{side} is viewing the board.",
    Step.QUIT: "{side}: end the game?",
    Step.OFFER: "{enemy}: {side} offers a draw.",
}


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


def screen(session: Session) -> Text:
    board, lifted = session.board, session.lifted
    if lifted and session.landing:
        board, lifted = board.changed({lifted: FREE, session.landing: session.side}), None
    cursor = None if session.menu else session.cursor
    text = Text.assemble(("TANK! 3.x\n\n", "bold"), _board_text(board, cursor, session.in_reach, lifted))
    text.append(f"{session.news}\n\n")
    prompt = PROMPTS[session.step].format(side=session.side, enemy=enemy_of(session.side), cursor=session.cursor)
    text.append(f"{prompt}\n", "bold")
    for number, choice in enumerate(session.menu):
        text.append(*((f"> {choice}\n", "reverse") if number == session.highlighted else (f"  {choice}\n", "")))
    if cursor:
        text.append(f"Cursor: {cursor}" + ("   ( ) in reach\n" if session.in_reach else "\n"))
    text.append(f"{session.refusal}\n", "bold red")
    back = "leave" if session.step is Step.WHO_STARTS else "back to the menu"
    return text.append(f"Arrows: move   Enter: choose   Esc: {back}", "dim")


def last_screen(session: Session) -> Text:
    ending = f"{session.news}\n{session.outcome or 'The game was left unfinished.'}".strip()
    return _board_text(session.board, None, [], None).append(ending)
