"""The computer as a player. Its work is counted, not timed, so it plays the same on every computer."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from random import Random
from typing import Literal

from referee.grid import rules
from referee.grid.board import CRATER, Board, Cell, Side, enemy_of
from referee.grid.rules import Action, Move
from referee.grid.search import Horizon, best_of

Strength = Literal["easy", "medium", "hard"]

MOST_POSITIONS = 8_000  # calibration.grid_opponent measures what that costs
# Each ends on the other side's turn: tanks can be commandeered to and fro for ever, and the last capture flatters.
HORIZONS: dict[Strength, list[Horizon]] = {
    "medium": [(0, 0), (0, 1)],
    "hard": [(0, 0), (0, 1), (1, 2), (1, 4), (2, 3), (3, 4)],
}
IMPATIENCE = 0.03  # the share of all tanks that it would pay to end such an exchange, for each turn that it has lasted
EASY_ATTACKS = 0.5  # the share of its chances that it takes
EASY_STRAYS_CELLS = 3.0


def _ground_gained(enemies: list[Cell], action: Action) -> int:
    """How much nearer it brings a tank to the enemy."""
    if not isinstance(action, Move):
        return 0
    before, after = (min(map(cell.distance_to, enemies)) for cell in (action.start, action.end))
    return before - after


def _commandeered_since_the_last_crater(boards: Sequence[Board]) -> int:
    counts = (Counter("".join(board.rows)) for board in reversed(boards))
    recent = takewhile(lambda pair: pair[0][CRATER] == pair[1][CRATER], pairwise(counts))
    return sum(later != earlier for later, earlier in recent)


def choose(boards: Sequence[Board], side: Side, strength: Strength, chance: Random) -> Action:
    """`boards` is the game so far, and the side can act. Of actions that seem as good, it takes one that advances."""
    board, strays = boards[-1], EASY_STRAYS_CELLS if strength == "easy" else 1.0
    enemies = board.holding(enemy_of(side))
    actions = sorted(
        rules.legal_actions(board, side), key=lambda one: strays * chance.random() - _ground_gained(enemies, one)
    )
    if strength == "easy":
        attacks, moves = ([one for one in actions if (one.kind == "move") is quiet] for quiet in (False, True))
        return chance.choice(attacks) if attacks and (not moves or chance.random() < EASY_ATTACKS) else moves[0]
    for_a_crater = min(1.0, IMPATIENCE * _commandeered_since_the_last_crater(boards))
    bonuses = {action: for_a_crater * (action.kind in ("shell", "destroy")) for action in actions}
    return best_of(bonuses, board, side, HORIZONS[strength], MOST_POSITIONS)


def accepts_a_draw(board: Board, side: Side) -> bool:
    return len(board.holding(side)) <= len(board.holding(enemy_of(side)))
