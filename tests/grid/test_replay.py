import numpy as np
import pytest

from calibration.simulator.boards import random_turns
from referee.grid.account import story
from referee.grid.board import OPENING, Board, Cell
from referee.grid.replay import Seen, record_of, steps_of

START = "XX... ..... .*... ...O. ....O"
X_MOVED = "X.... ..X.. .*... ...O. ....O"
O_MOVED = "X.... ..X.. .*... ...O. ..O.."


def replayed(*photos):
    """Each is a board's text, something seen, or None for a photo that could not be read."""
    seen = ["Blurred." if each is None else Seen(Board.of(each)) if isinstance(each, str) else each for each in photos]
    return record_of([f"{number}.jpg" for number in range(len(seen))], steps_of(seen))


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_game_is_named_from_any_side_of_the_table(seed):
    rng = np.random.default_rng(seed)
    actions, boards = zip(*random_turns(rng, OPENING), strict=True)
    record = replayed(Seen(OPENING), *(Seen(board.turned(rng.integers(4))) for board in boards))
    assert [photo.action for photo in record.photos] == [None, *(action.kind for action in actions)]
    assert all(photo.legal and photo.sure for photo in record.photos)
    assert record.photos[-1].board == list(boards[-1].rows)
    assert boards[-1].holding(record.outcome.winner)
    assert f"{record.outcome.winner} wins" in list(story(record))[-1]


@pytest.mark.parametrize(
    ("board", "rule"),
    [
        ("X.... ..... .*X.. ...O. ....O", "moves 1 or 2 cells"),
        ("X.... ..... .X... ...O. ....O", "crater at b3"),
        ("XX... ..... .*... ...*. ....O", "exactly 2"),
        ("X.... ..X.. .*... ...*. ....O", "directly beside"),
        ("XX... ..... .*... ...X. ....O", "only by moving beside"),
        ("XXX.. ..... .*... ...O. ....O", "from nowhere"),
        ("XX... ..... .*... ..... ....O", "cannot vanish"),
        ("XX... ..... ..... ...O. ....O", "crater stays"),
        ("..... XX... .*... ...O. ....O", "one move"),
    ],
)
def test_a_foul_is_told_by_its_rule(board, rule):
    photo = replayed(START, board).photos[1]
    assert photo.legal is False
    assert rule in photo.reason


def test_a_side_may_not_play_twice_and_the_game_goes_on():
    record = replayed(START, X_MOVED, "..... X.X.. .*... ...O. ....O", "..... X.X.. .*... ...O. ..O..")
    assert [photo.legal for photo in record.photos] == [True, True, False, True]
    assert "It was O's turn" in record.photos[2].reason
    assert record.to_play == "X"


def test_a_foul_may_be_taken_back():
    too_far = "X.... ..... .*X.. ...O. ....O"
    for photos in ((START, too_far, X_MOVED), (START, too_far, too_far, START, X_MOVED)):
        record = replayed(*photos)
        assert any("taken back" in photo.reason for photo in record.photos)
        assert (record.photos[-1].legal, record.photos[-1].action, record.to_play) == (True, "move", "O")


def test_a_forgotten_or_unreadable_photo_is_no_foul():
    for photos in ((START, O_MOVED), (START, None, O_MOVED)):
        last = replayed(*photos).photos[-1]
        assert (last.legal, last.turns) == (True, 2)
    lost = replayed(START, None, None, "..... X.X.. .*... ...O. ..O..")
    assert (lost.photos[-1].legal, lost.photos[-1].sure, lost.all_read) == (None, False, False)


def test_the_same_position_twice_is_no_turn():
    record = replayed(START, X_MOVED, X_MOVED, O_MOVED)
    assert [(photo.legal, photo.turns) for photo in record.photos[1:]] == [(True, 1), (True, 0), (True, 1)]


def test_a_board_of_another_size_is_a_problem_even_if_it_comes_first():
    record = replayed("X.. ... ..O", START, X_MOVED)
    assert "3 by 3" in record.photos[0].problem
    assert record.photos[2].action == "move"


def test_a_doubtful_cell_is_read_the_way_that_makes_a_turn_and_said_to_be_unsure():
    with_ghost = Seen(Board.of("XX... ..X.. .*... ...O. ....O"), {Cell(0, 1): "."})
    record = replayed(START, with_ghost, O_MOVED)
    photo = record.photos[1]
    assert (photo.board, photo.legal, photo.sure, photo.doubtful) == (X_MOVED.split(), True, False, {"b1": "X"})
    assert (record.photos[2].legal, record.photos[2].sure) == (True, True)


def test_a_doubt_elsewhere_does_not_excuse_a_foul():
    photo = replayed(START, Seen(Board.of("X.... ..... .*X.. ...O. ....O"), {Cell(4, 4): "."})).photos[1]
    assert (photo.legal, photo.sure) == (False, True)


def test_a_side_that_cannot_act_passes():
    record = replayed("X**. **.. *..O", "X**O **.. *...", "X**. **.O *...")
    assert record.photos[2].legal
    assert "X cannot act and passes" in record.photos[2].reason


def test_nothing_is_played_after_the_end_and_an_empty_board_has_no_result():
    assert "already over" in replayed("X.O ... ...", "X.* ... ...", "..* X.. ...").photos[2].reason
    assert replayed("... ... ...").outcome is None
