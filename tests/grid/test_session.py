import re

from referee.grid.board import OPENING, Board
from referee.grid.rules import Outcome
from referee.grid.terminal.keys import Key, keys_in
from referee.grid.terminal.screen import screen
from referee.grid.terminal.session import Session

KEYS = {"^": Key.UP, "v": Key.DOWN, "<": Key.LEFT, ">": Key.RIGHT, "!": Key.SELECT, "~": Key.CANCEL}
KEYS |= {"?": Key.HELP} | {str(number): number for number in range(1, 10)}
SKIRMISH = Board.of("..... ...O. ..X.. ..... ..O.O")


def after(presses: str, board: Board = SKIRMISH) -> Session:
    session = Session(board)
    for press in "1" + presses.replace(" ", ""):  # past the title
        session.press(KEYS[press])
    return session


def shown(presses: str, board: Board = SKIRMISH) -> str:
    return screen(after(presses, board)).plain


def test_either_side_may_start_and_sees_the_counts_and_the_menu():
    text = shown("v!", OPENING)
    assert "O to play" in text
    assert "X tanks: 6   O tanks: 6   Craters: 0" in text
    assert re.search(r"> 1 MOVE .*\n  2 FIRE .*\n  3 VIEW BOARD\n  4 HELP\n  5 QUIT", text)


def test_a_number_picks_its_line_and_any_other_does_nothing():
    assert "O: pick a tank to move" in shown("2 1")
    assert "X: pick the enemy to shell" in shown("1 2")
    assert after("1 1 ! ^! 2").board.rows[1] == "..XX."
    assert shown("1 9") == shown("1") and shown("1 1 2") == shown("1 1")


def test_the_title_leads_to_help_which_returns_to_where_it_was_asked_for():
    assert "1 PLAY" in screen(Session(OPENING)).plain
    for presses in ("~ 2", "1 4", "1 1 ! ?"):
        assert all(word in shown(presses) for word in ("OBJECT", "RANGES", "DESTROY", "COMMANDEER"))
    assert shown("1 1 ! ? !") == shown("1 1 !")


def test_every_screen_fits_a_terminal_of_80_by_24():
    for presses in ("~", "?", "", "1", "1 1", "1 5"):
        lines = shown(presses, OPENING).splitlines()
        assert len(lines) <= 24 and max(map(len, lines)) <= 80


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
    assert keys_in("2?\x1b[15~") == [2, Key.HELP]


def test_fire_says_when_nothing_is_in_range_and_stays_at_the_menu():
    assert re.search("2 FIRE +Nothing is in range", shown("!", OPENING))
    text = shown("! 2", OPENING)
    assert text.count("Nothing is in range") == 2 and "X to play." in text and "pick the enemy" not in text
