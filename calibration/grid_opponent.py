"""Plays TANK!'s computer opponent against a greedy player, and times its answers. See docs/grid.md."""

import argparse
import time
from collections import Counter
from random import Random
from statistics import median
from typing import get_args

from referee.grid import opponent, rules
from referee.grid.board import SIDES, Board, Side, enemy_of
from referee.grid.openings import OPENINGS
from referee.grid.opponent import Strength
from referee.grid.rules import Action

MOST_TURNS = 200  # a longer game counts as not won
GAINS = {"move": 0, "shell": 1, "destroy": 1, "commandeer": 2}  # in the lead in tanks


def greedy(board: Board, side: Side, chance: Random) -> Action:
    """Any of the actions that gain most at once."""
    return max(rules.legal_actions(board, side), key=lambda action: (GAINS[action.kind], chance.random()))


def result(board: Board, strength: Strength, against: Strength | None, seed: int, seconds: list[float]) -> str:
    """The sides, and who starts, go round with the seed. Adds the processor time of each answer to `seconds`."""
    chance, own, due = Random(seed), SIDES[seed % 2], SIDES[seed // 2 % 2]
    boards = [board]
    for _ in range(MOST_TURNS):
        side, started = rules.side_to_act(board, due), time.process_time()
        if side == own:
            action = opponent.choose(boards, side, strength, chance)
            seconds.append(time.process_time() - started)
        else:
            action = opponent.choose(boards, side, against, chance) if against else greedy(board, side, chance)
        board, due = rules.after(board, side, action), enemy_of(side)
        boards.append(board)
        if outcome := rules.outcome_of(board):
            return "drawn" if outcome.winner is None else "won" if outcome.winner == own else "lost"
    return "unfinished"


def main(strength: Strength, against: Strength | None, board: str, games: int, first_seed: int) -> None:
    seconds: list[float] = []
    seeds = range(first_seed, first_seed + games)
    results = Counter(result(OPENINGS[board], strength, against, seed, seconds) for seed in seeds)
    told = ", ".join(f"{name} {count}" for name, count in results.most_common())
    print(f"{strength} against {against or 'greedy'}, of {games} games: {told}")
    print(f"CPU time of {len(seconds)} answers: median {median(seconds):.3f} s, longest {max(seconds):.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strength", choices=get_args(Strength), default="hard")
    parser.add_argument("--against", choices=get_args(Strength), help="in place of the greedy player")
    parser.add_argument("--board", choices=OPENINGS, default="Classic")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000)
    main(**vars(parser.parse_args()))
