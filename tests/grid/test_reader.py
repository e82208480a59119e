import cv2
import numpy as np
import pytest

from calibration.simulator import table
from calibration.simulator.boards import Hand, PaperBoard
from calibration.simulator.ink import Pen
from calibration.simulator.paper import Stationery
from referee.grid.board import Board, Cell
from referee.grid.reader import ghosts
from referee.grid.reader.marks import Mark
from referee.grid.reader.read import read_board
from referee.io.source import as_source
from referee.model.errors import UnusablePhoto
from tests.grid.drawn import CELL_PX, MARGIN_PX, PAPER, draw_symbol, drawn_board

SMALL = Board.of("XO. .X* O.X")
OBLONG = Board.of("X..O. .*..X ..O.. O..X*")


def read(image):
    return read_board(as_source(image))


@pytest.mark.parametrize(
    ("board", "style"),
    [
        (SMALL, {"boxed": False}),
        (SMALL, {"thickness": 7}),
        (SMALL, {"boxed": False, "squares_px": 23}),
        (OBLONG, {"boxed": False}),
        (OBLONG, {"squares_px": 31}),
        (Board.of("... ... ..."), {"boxed": False}),
    ],
)
def test_boxed_and_open_boards_in_any_pen(board, style):
    assert read(drawn_board(board, **style)).board == board


def test_a_board_at_a_slant_and_a_very_small_picture():
    image = drawn_board(OBLONG)
    slant = np.array([[0.9, -0.4, 200], [0.35, 0.95, 10], [0.0002, 0.0003, 1]])
    assert read(cv2.warpPerspective(image, slant, (700, 640), borderValue=(PAPER,) * 3)).board == OBLONG
    assert read(cv2.resize(drawn_board(SMALL), (180, 180), interpolation=cv2.INTER_AREA)).board == SMALL


def test_what_was_rubbed_out_is_ignored_alone_or_under_a_new_mark():
    image = drawn_board(OBLONG.changed({Cell(0, 0): "."}))
    for symbol, cell in (("O", (0, 0)), ("X", (2, 0)), ("O", (1, 2))):
        draw_symbol(image, symbol, *cell, grey=188)
    draw_symbol(image, "X", 0, 0)
    reading = read(image)
    assert (reading.board, reading.alternatives) == (OBLONG, {})


def test_a_line_beside_the_board_adds_no_column():
    image = drawn_board(OBLONG)
    image[:, 18:20] = (90, 90, 200)
    assert read(image).board == OBLONG


def test_a_photo_of_pencil_on_ruled_paper():
    hand = Hand(Pen(0.5, (0.55, 0.2, 0.15)), Pen(0.6, (0.25,) * 3, 0.85, 0.2), cell_mm=24, sloppiness=0.4)
    paper = PaperBoard(np.random.default_rng(2), OBLONG.shape, hand, Stationery("ruled", 8), "720p")
    paper.show(OBLONG.turned(2))
    paper.show(OBLONG)
    assert read(paper.snap().pixels).board in [OBLONG.turned(quarters) for quarters in range(4)]


@pytest.mark.parametrize("squares_px", [0, 25])
def test_a_blank_sheet_is_refused(squares_px):
    image = np.full((400, 500, 3), PAPER, np.uint8)
    if squares_px:
        image[::squares_px] = image[:, ::squares_px] = (215, 185, 160)
    with pytest.raises(UnusablePhoto, match="No board"):
        read(image)


def test_a_hand_on_the_board_is_refused():
    image = drawn_board(OBLONG)
    wrist, tip = (MARGIN_PX + 7 * CELL_PX, MARGIN_PX + 5 * CELL_PX), (MARGIN_PX + 3 * CELL_PX, MARGIN_PX + 2 * CELL_PX)
    cv2.line(image, wrist, tip, (table.SKIN * 220).tolist(), 110)
    with pytest.raises(UnusablePhoto, match="covers"):
        read(image)


def test_of_two_boards_the_one_in_the_middle_is_read():
    one, other = drawn_board(SMALL), drawn_board(SMALL.turned(1))
    with pytest.raises(UnusablePhoto, match="more than one"):
        read(np.hstack([one, other]))
    assert read(np.hstack([np.full_like(one, PAPER), one, other])).board == SMALL


def counted(*marks):
    """Each is a symbol and its darkness, or its ink in colour."""
    made = [Mark(np.zeros(2), 1, np.eye(4)["XO*".index(symbol)], np.ones(3) * ink, True) for symbol, ink in marks]
    return [strength > ghosts.GHOST_SHARE for strength in ghosts.strengths(made)]


def test_a_paler_pen_is_told_from_a_side_that_was_wiped_out():
    assert counted(("X", 0.7), ("X", 0.7), ("O", 0.25), ("O", 0.24)) == [True] * 4
    assert counted(("X", 0.7), ("*", 0.7), ("O", 0.25), ("O", 0.24)) == [True, True, False, False]
    assert counted(("X", 0.7), ("X", 0.2), ("O", 0.25), ("O", 0.24)) == [True, False, False, False]
    assert counted(("X", 0.7), ("X", 0.7), ("X", (0.2, 0.1, 0.5)), ("*", 0.2)) == [True, True, True, False]


@pytest.mark.parametrize(("is_traced", "counts"), [(True, True), (False, False)])
def test_a_rubbed_out_mark_that_the_ruling_tints_is_no_paler_pen(is_traced, counts):
    firm = [Mark(np.zeros(2), 1, np.eye(4)[symbol], np.full(3, 0.5), True) for symbol in (0, 0, 1, 1)]
    tinted = Mark(np.zeros(2), 0.8, np.eye(4)[0], np.array([0.07, 0.1, 0.16]), is_traced)
    assert (ghosts.strengths([*firm, tinted])[-1] > ghosts.GHOST_SHARE) == counts
