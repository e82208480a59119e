from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.grid import opponent, rules
from referee.grid.board import SIDES, Board, Cell, enemy_of
from referee.grid.openings import OPENINGS
from referee.grid.rules import Capture, Move
from referee.grid.search import masks_for, position_of

BOARDS = (
    st.integers(3, 6)
    .flatmap(lambda width: st.lists(st.text("....XO*", min_size=width, max_size=width), min_size=3, max_size=6))
    .map(lambda rows: Board(tuple(rows)))
)


def chosen(board, strength, seed=0, earlier=()):
    return opponent.choose([*earlier, board], "X", strength, Random(seed))


@given(BOARDS, st.sampled_from(SIDES))
def test_the_search_plays_by_the_rules(board, side):
    by_the_rules = [
        position_of(rules.after(board, side, action), enemy_of(side)) for action in rules.legal_actions(board, side)
    ]
    assert sorted(masks_for(board.shape).successors(position_of(board, side))) == sorted(by_the_rules)


@given(BOARDS, st.sampled_from(["easy", "medium"]))
def test_every_answer_is_legal(board, strength):
    if rules.can_act(board, "X") and not rules.outcome_of(board):
        assert rules.objection(board, "X", chosen(board, strength)) is None


@pytest.mark.parametrize("strength", ["medium", "hard"])
def test_it_takes_a_win_and_keeps_out_of_reach(strength):
    board = Board.of("X.... ..... .O... .....")
    assert rules.outcome_of(rules.after(board, "X", chosen(board, strength))).winner == "X"
    board = Board.of("X..... ...... ...... ...... O.....")
    assert chosen(board, strength).end not in rules.threatened_by(board, Cell(4, 0))


def test_the_easiest_misses_some_chances():
    assert {chosen(Board.of("X.... ..... .O... ....."), "easy", seed).kind == "move" for seed in range(12)} == {
        True,
        False,
    }


def test_the_same_seed_gives_the_same_answer():
    assert chosen(OPENINGS["Small"], "hard", 3) == chosen(OPENINGS["Small"], "hard", 3)


def test_it_breaks_off_commandeering_to_and_fro():
    board = Board.of("X.....X ....... ....... ...O... ....... ....... O.....O").changed({Cell(1, 2): "X"})
    first = chosen(board, "medium")
    assert isinstance(first, Move) and first.capture == Capture(Cell(3, 3), "commandeer")
    exchange = [board, board.changed({Cell(3, 3): "X"})] * 20
    assert chosen(board, "medium", earlier=exchange).kind == "destroy"


@pytest.mark.parametrize("name", OPENINGS)
def test_an_opening_is_fair_and_starts_out_of_reach(name):
    board = OPENINGS[name]
    assert board.turned(2).rows == tuple(row.translate(str.maketrans("XO", "OX")) for row in board.rows)
    assert {action.kind for action in rules.legal_actions(board, "X")} == {"move"}


@given(BOARDS)
def test_the_reach_shown_is_where_a_tank_could_be_hit(board):
    for tank in board.holding("X")[:1]:
        alone = board.changed(dict.fromkeys(board.holding("X")[1:], "*"))
        for cell in [*alone.holding("."), *alone.holding("O")]:
            hits = (
                getattr(getattr(action, "capture", action), "target", None)
                for action in rules.legal_actions(alone.changed({cell: "O"}), "X")
            )
            assert (cell in hits) == (cell in rules.threatened_by(alone, tank))
