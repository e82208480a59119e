from itertools import combinations

import numpy as np
import pytest

from referee.interpret.solver import Puzzle

COUNT, CLOSE = 7, 2.0


def test_the_solver_takes_whole_choices_where_halves_would_be_cheaper():
    puzzle = Puzzle(lambda chosen: iter(()))
    a, b, c = (puzzle.choice(cost) for cost in (-3, -2.5, -2))
    for pair in ((a, b), (b, c), (a, c)):
        puzzle.require(pair, most=1)
    assert puzzle.best() == {a}
    assert (puzzle.rival_without([a], 0.6), puzzle.rival_without([a], 0.4)) == ({b}, None)


@pytest.mark.parametrize("seed", range(30))
def test_a_rival_is_found_just_when_trying_every_set_finds_one(seed):
    rng, puzzle = np.random.default_rng(seed), Puzzle(lambda chosen: iter(()))
    costs, exclusive = rng.uniform(-6, 1, COUNT), [set(rng.choice(COUNT, 2, replace=False).tolist()) for _ in range(6)]
    for cost in costs:
        puzzle.choice(cost)
    for pair in exclusive:
        puzzle.require(pair, most=1)
    sets = [set(some) for size in range(COUNT + 1) for some in combinations(range(COUNT), size)]
    allowed = [(costs[list(some)].sum(), some) for some in sets if not any(pair <= some for pair in exclusive)]
    best_cost = costs[list(puzzle.best())].sum()
    for lacking in combinations(range(COUNT), 2):
        exists = any(cost <= best_cost + CLOSE and some.isdisjoint(lacking) for cost, some in allowed)
        assert (puzzle.rival_without(lacking, CLOSE) is not None) == exists
