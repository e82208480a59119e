"""Yes-or-no choices, each with a cost, under linear conditions: the cheapest set of them, and its rivals.

HiGHS solves it with choices taken by fractions, which seldom helps; where it does, a short search settles them.
HiGHS's own search starts afresh for each question, and takes a hundred times as long.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import highspy
import numpy as np

from referee.model.curves import Array

Chosen = frozenset[int]
Condition = tuple[Sequence[int], Sequence[int], float, float]  # added, subtracted, least, most
# Unlike a time limit, a count of steps gives the same answer on any machine.
STEPS_FOR_THE_BEST, STEPS_FOR_A_RIVAL = 400, 60
MOST_WORK = 5e8  # on the best and all rivals together, in pivots times choices: about 12 s
WORK_FOR_ANY_ANSWER = 5e8
PIVOTS_TO_START = 30
UNKNOWN: Chosen = frozenset()  # in place of a rival that was neither found nor ruled out: all differs in it
RULED_OUT = (highspy.HighsModelStatus.kInfeasible, highspy.HighsModelStatus.kObjectiveBound)
WORTH_FINDING = 0.2  # the search ignores a saving smaller than this


class TooTangled(Exception):
    """No set of choices that meets the conditions was found in the work allowed."""


def quiet_highs() -> highspy.Highs:
    """HiGHS refuses to run with another number of threads than it first ran with, so every user starts here."""
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    return highs


class Puzzle:
    """`objections` names conditions that are too many to list beforehand, given how much of each choice is taken.

    It must name one that is broken whenever whole choices break any.
    """

    def __init__(self, objections: Callable[[dict[int, float]], Iterator[Condition]]) -> None:
        self._objections = objections
        self._costs: list[float] = []
        self._bounds: list[float] = []
        self._conditions: list[Condition] = []
        self._best_cost, self._steps_left, self._work = np.inf, 0, 0
        self._was_cut_short = False
        # No set costs less than the first, plus the second for each choice that it lacks.
        self._least_cost, self._costs_of_dropping = -np.inf, np.zeros(0)
        self._highs = quiet_highs()
        self._highs.setOptionValue("presolve", "off")

    def choice(self, cost: float, most: float = 1.0) -> int:
        """A new choice's number. With `most` over 1 it is an amount, which only serves the conditions."""
        self._costs.append(cost)
        self._bounds.append(most)
        return len(self._costs) - 1

    def require(
        self, added: Iterable[int], subtracted: Iterable[int] = (), least: float = -np.inf, most: float = np.inf
    ) -> None:
        self._conditions.append((list(added), list(subtracted), least, most))

    def _add(self, conditions: Sequence[Condition]) -> None:
        starts, choices, signs = list[int](), list[int](), list[float]()
        for added, subtracted, _, _ in conditions:
            starts.append(len(choices))
            choices += [*added, *subtracted]
            signs += [1.0] * len(added) + [-1.0] * len(subtracted)
        least, most = (np.array([condition[bound] for condition in conditions], float) for bound in (2, 3))
        matrix = np.array(starts, np.int32), np.array(choices, np.int32), np.array(signs)
        self._highs.addRows(len(starts), least, most, len(signs), *matrix)

    @contextmanager
    def _fixed(self, choices: Sequence[int], value: float) -> Iterator[None]:
        columns, ones = np.unique(np.array(choices, np.int32)), np.ones(len(set(choices)))
        self._highs.changeColsBounds(len(columns), columns, value * ones, value * ones)
        yield
        self._highs.changeColsBounds(len(columns), columns, 0 * ones, ones)

    def _by_fractions(self, most_cost: float) -> tuple[float, Array] | None:
        self._steps_left -= 1
        self._highs.setOptionValue("objective_bound", most_cost)
        self._highs.run()
        self._work += (PIVOTS_TO_START + self._highs.getInfo().simplex_iteration_count) * len(self._costs)
        if (status := self._highs.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
            self._was_cut_short |= status not in RULED_OUT
            return None
        cost = self._highs.getObjectiveValue()
        if self._least_cost == -np.inf:  # the first answer, with no choice fixed
            self._least_cost, self._costs_of_dropping = cost, -np.minimum(self._highs.getSolution().col_dual, 0)
        return (cost, np.array(self._highs.getSolution().col_value)) if cost <= most_cost else None

    def _searched(self, most_cost: float, any_will_do: bool) -> tuple[float, Chosen] | None:
        """Depth first, taking the most nearly chosen first. Once out of steps, it stops at the first that it has."""
        if most_cost == np.inf and self._work > WORK_FOR_ANY_ANSWER:
            raise TooTangled
        if most_cost < np.inf and (self._steps_left < 0 or self._work > MOST_WORK):
            self._was_cut_short = True
            return None
        if not (relaxed := self._by_fractions(most_cost)):
            return None
        cost, values = relaxed
        taken = {int(choice): float(values[choice]) for choice in np.flatnonzero(values > 1e-6)}
        if objections := list(self._objections(taken)):
            self._add(objections)
            return self._searched(most_cost, any_will_do)
        partly = np.flatnonzero((np.abs(values - np.rint(values)) > 1e-6) & np.equal(self._bounds, 1))
        if not len(partly):
            return cost, frozenset(choice for choice in taken if taken[choice] > 0.5)
        best, choice = None, int(partly[values[partly].argmax()])
        for value in (1.0, 0.0):
            with self._fixed([choice], value):
                best = self._searched(best[0] - WORTH_FINDING if best else most_cost, any_will_do) or best
            if best and (any_will_do or best[0] < cost + WORTH_FINDING):
                break
        return best

    def best(self) -> Chosen:
        """The cheapest choices. Call it once, when all choices and conditions are known. Raises TooTangled."""
        if not (count := len(self._costs)):
            return frozenset()
        self._highs.addVars(count, np.zeros(count), np.array(self._bounds))
        self._highs.changeColsCost(count, np.arange(count, dtype=np.int32), np.array(self._costs))
        self._add(self._conditions)
        self._costs_of_dropping = np.zeros(count)
        self._steps_left = STEPS_FOR_THE_BEST
        self._best_cost, chosen = self._searched(np.inf, False) or (np.inf, frozenset())
        return chosen

    def _rival(self, within: float) -> Chosen | None:
        self._steps_left, self._was_cut_short = STEPS_FOR_A_RIVAL, False
        found = self._searched(self._best_cost + within, True)
        return found[1] if found else UNKNOWN if self._was_cut_short else None

    def _is_dear_to_drop(self, choices: Sequence[int], within: float) -> bool:
        """Whether the first answer already shows that no set without these is `within` so much of the best."""
        return bool(self._least_cost + self._costs_of_dropping[[*set(choices)]].sum() > self._best_cost + within)

    def rival_without(self, choices: Sequence[int], within: float) -> Chosen | None:
        """A set with none of these choices that costs at most `within` more than the best; None if there is none."""
        if self._is_dear_to_drop(choices, within):
            return None
        with self._fixed(choices, 0.0):
            return self._rival(within)

    def least_cost_without(self, choices: Sequence[int], within: float) -> float:
        """How much more than the best a set with none of these choices costs at least; at most `within`."""
        if self._is_dear_to_drop(choices, within):
            return within
        self._was_cut_short = self._work > MOST_WORK
        with self._fixed(choices, 0.0):
            relaxed = None if self._was_cut_short else self._by_fractions(self._best_cost + within)
        if relaxed:
            return max(relaxed[0] - self._best_cost, 0.0)
        return 0.0 if self._was_cut_short else within

    def rival_with(self, condition: Condition, within: float) -> Chosen | None:
        """The same, for a set that meets one more condition."""
        row = self._highs.getNumRow()
        self._add([condition])
        rival = self._rival(within)
        self._highs.changeRowBounds(row, -np.inf, np.inf)
        return rival
