from referee.grid.board import OPENING, Board
from referee.grid.rules import Outcome
from referee.grid.terminal.keys import Key, keys_in
from referee.grid.terminal.screen import screen
from referee.grid.terminal.session import Session

KEYS = {"^": Key.UP, "v": Key.DOWN, "<": Key.LEFT, ">": Key.RIGHT, "!": Key.SELECT, "~": Key.CANCEL}
SKIRMISH = Board.of("..... ...O. ..X.. ..... ..O.O")


def after(presses: str, board: Board = SKIRMISH) -> Session:
    session = Session(board)
    for press in presses.replace(" ", ""):
        session.press(KEYS[press])
    return session


def shown(presses: str, board: Board = SKIRMISH) -> str:
    return screen(after(presses, board)).plain


def test_either_side_may_start_and_sees_the_counts_and_the_menu():
    text = shown("v!", OPENING)
    assert "O to play" in text
    assert "X tanks: 6   O tanks: 6   Craters: 0" in text
    assert "> MOVE\n  FIRE\n  VIEW BOARD\n  QUIT" in text


def test_the_cursor_starts_in_the_centre_and_stays_on_the_board():
    assert "Cursor: c3" in shown("! !")
    assert "Cursor: a1" in shown("! ! <<<<^^^^")


def test_a_lifted_tank_shows_as_theta_with_its_reach_and_can_be_put_back():
    assert "[θ]" in shown("! ! !")
    assert shown("! ! !").count("(.)") == 10
    for presses in ("! ! ! ><!", "! ! ! >~"):
        session = after(presses)
        assert "θ" not in screen(session).plain
        assert (session.board, session.side) == (SKIRMISH, "X")


def test_a_refusal_is_explained_and_costs_no_turn():
    for presses, why in (
        ("! ! <!", "no X tank at b3"),
        ("! ! ! <<^!", "is 3"),
        ("! ! ! >^!", "holds a tank of O"),
        ("! v! vv>>!", "exactly 2"),
        ("! v! ^^!", "no O tank at c1"),
    ):
        session = after(presses)
        assert why in screen(session).plain
        assert (session.board, session.side) == (SKIRMISH, "X")


def test_fire_picks_only_the_target():
    assert shown("! v!").count("(O)") == 2
    session = after("! v! vv!")
    assert (session.board.rows[4], session.side) == ("..*.O", "O")


def test_a_capture_destroys_commandeers_or_is_declined():
    rows = [after(f"! ! ! ^! {choice}").board.rows[1] for choice in ("!", "v!", "vv!", "~")]
    assert rows == ["..X*.", "..XX.", "..XO.", "...O."]


def test_between_two_enemies_the_player_picks_the_captive():
    board = Board.of("..... .O.O. ..X.. ..... .....")
    assert after("! ! ! ^! >>! !", board).board.rows[1] == ".OX*."
    assert after("! ! ! ^! >!", board).board.rows[1] == ".OXO."


def test_resigning_drawing_and_leaving():
    assert after("! ^! v!").outcome == Outcome("O", "resigned")
    assert after("! ^! vv! v!").outcome == Outcome(None, "agreed")
    assert not after("! ^! vv! !").is_over
    left = after("! ^! ^!")
    assert (left.is_over, left.outcome) == (True, None)


def test_keys_of_each_kind_of_terminal():
    assert keys_in("\x1b[A\x1bOB\xe0K\x1b[5~q\r\n\x1b") == [Key.UP, Key.DOWN, Key.LEFT, Key.SELECT, Key.CANCEL]
