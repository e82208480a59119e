import pytest

from referee.grid.board import Board, Cell
from referee.grid.paper_game import PaperGame, Photo
from referee.model.errors import UnusablePhoto

START = "X..X .... .... O... ...O"


def photo(rows, quarters=0, is_unasked=False):
    return Photo(rows, rows, Board.of(rows).turned(quarters), is_unasked=is_unasked)


def game_of(*boards):
    return PaperGame(tuple(board if isinstance(board, Photo) else photo(board) for board in boards))


def last(game):
    return game.steps()[-1]


@pytest.mark.parametrize("quarters", range(4))
def test_a_fix_is_given_as_the_board_is_shown(quarters):
    game = game_of(START, photo("X..X X... .... O... ...O", quarters))
    assert last(game).ruling.legal is False
    fixed = last(game.fixed(1, Cell(0, 0), "."))
    assert (fixed.ruling.reason, fixed.sure) == ("X moves from a1 to a2.", True)


def test_a_mark_that_is_misread_again_needs_no_second_fix():
    game = game_of(START, "X..X X... .... O... ...O").fixed(1, Cell(0, 0), ".")
    game = game.with_photo(photo("X..X X... .... O..O ....", quarters=2))
    assert last(game).ruling.reason == "O moves from d5 to d4."
    game = game.with_photo(photo("X..X .... .... O..O ...."))
    assert (last(game).ruling.reason, last(game).sure) == ("X moves from a2 to a1.", False)


def test_a_board_of_another_size_is_refused():
    with pytest.raises(UnusablePhoto, match="3 by 3, but the game's is 4 by 5"):
        game_of(START).with_photo(photo("X.. ... ..O"))


def test_the_camera_waits_for_a_whole_turn():
    def glimpsed(game, rows):
        return game.with_glimpse(photo(rows, is_unasked=True))

    assert glimpsed(PaperGame(), START) == (PaperGame(), "")
    game = game_of(START)
    assert glimpsed(game, START) == (game, "")
    same, why = glimpsed(game, "...X .... .... O... ...O")
    assert same == game and "cannot vanish" in why
    moved, _ = glimpsed(game, "...X .... X... O... ...O")
    assert last(moved).ruling.reason == "X moves from a1 to a3."
    assert glimpsed(moved, "...X .... X... .... ...O")[0] == moved
    captured, _ = glimpsed(moved, "...X .... X... X... ...O")
    assert [step.ruling.reason for step in captured.steps()[1:]] == ["X moves from a1 to a3 and commandeers a4."]


def test_the_camera_sees_a_foul_taken_back_and_drops_no_photo_that_was_asked_for():
    fouled = game_of(START, "...X .... .... OX.. ...O")
    assert "taken back" in last(fouled.with_glimpse(photo(START))[0]).ruling.reason
    asked = game_of(START, "...X .... X... O... ...O")
    assert asked.with_glimpse(photo("...X .... X... X... ...O"))[0] == asked
