from itertools import combinations

import numpy as np
import pytest

from referee.interpret.solver import WORTH_FINDING, Puzzle

COUNT, CLOSE = 7, 2.0


def test_the_solver_takes_whole_choices_where_halves_would_be_cheaper():
    puzzle = Puzzle(lambda chosen: iter(()))
    a, b, c = (puzzle.choice(cost) for cost in (-3, -2.5, -2))
    for pair in ((a, b), (b, c), (a, c)):
        puzzle.require(pair, most=1)
    assert puzzle.best() == {a}
    assert (puzzle.rival_without([a], 0.6), puzzle.rival_without([a], 0.4)) == ({b}, None)


def random_puzzle(seed):
    """A puzzle, every set that it allows with its cost, and one more condition. Some conditions are only objections."""
    rng = np.random.default_rng(seed)

    def condition():
        added, subtracted = np.split(rng.choice(COUNT, 4, replace=False), [rng.integers(2, 5)])
        return added.tolist(), subtracted.tolist(), -np.inf if rng.random() < 0.7 else 0, 1

    costs, listed, unlisted = rng.uniform(-6, 1, COUNT), [condition() for _ in range(6)], [condition(), condition()]
    puzzle = Puzzle(lambda taken: (one for one in unlisted if not meets(taken, one)))
    for cost in costs:
        puzzle.choice(cost)
    for one in listed:
        puzzle.require(*one)
    sets = (frozenset(some) for size in range(COUNT + 1) for some in combinations(range(COUNT), size))
    allowed = {some: costs[list(some)].sum() for some in sets if all(meets(some, one) for one in listed + unlisted)}
    return puzzle, allowed, (condition()[0], [], 1, 2)


def meets(chosen, condition):
    added, subtracted, least, most = condition
    taken = chosen if isinstance(chosen, dict) else dict.fromkeys(chosen, 1)
    return least <= round(sum(taken.get(c, 0) for c in added) - sum(taken.get(c, 0) for c in subtracted), 4) <= most


@pytest.mark.parametrize("seed", range(30))
def test_the_best_set_and_its_rivals_are_those_that_trying_every_set_finds(seed):
    puzzle, allowed, extra = random_puzzle(seed)
    best_cost = allowed[puzzle.best()]
    assert best_cost <= min(allowed.values()) + WORTH_FINDING
    close = {some for some, cost in allowed.items() if cost <= best_cost + CLOSE}
    assert puzzle.rival_with(extra, CLOSE) in ({some for some in close if meets(some, extra)} or {None})
    for lacking in combinations(range(COUNT), 2):
        assert puzzle.rival_without(lacking, CLOSE) in ({some for some in close if some.isdisjoint(lacking)} or {None})


@pytest.mark.parametrize("seed", range(30))
def test_no_set_without_a_choice_is_cheaper_than_its_least_cost_says(seed):
    puzzle, allowed, _ = random_puzzle(seed)
    best_cost = allowed[puzzle.best()]
    for choice in range(COUNT):
        cheapest = min((cost for some, cost in allowed.items() if choice not in some), default=np.inf)
        assert 0 <= puzzle.least_cost_without([choice], 5) <= np.clip(cheapest - best_cost, 0, 5) + 1e-6


def test_the_least_cost_without_a_choice_is_the_gap_to_the_next_best():
    puzzle = Puzzle(lambda chosen: iter(()))
    puzzle.require(choices := [puzzle.choice(-7), puzzle.choice(-4)], most=1)
    puzzle.best()
    assert [puzzle.least_cost_without(some, 5) for some in (choices[:1], choices[1:], choices)] == [3, 0, 5]


@pytest.mark.parametrize("seed", range(30))
def test_a_search_that_runs_out_of_steps_rules_no_rival_out(seed, monkeypatch):
    monkeypatch.setattr("referee.interpret.solver.STEPS_FOR_A_RIVAL", 0)
    puzzle, allowed, _ = random_puzzle(seed)
    best_cost = allowed[puzzle.best()]
    for choice in range(COUNT):
        if any(cost <= best_cost + CLOSE and choice not in some for some, cost in allowed.items()):
            assert puzzle.rival_without([choice], CLOSE) is not None
