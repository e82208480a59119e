"""Yes-or-no choices, each with a cost, under linear conditions: the cheapest set of them, and its rivals."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import highspy
import numpy as np

Chosen = frozenset[int]
Condition = tuple[Sequence[int], Sequence[int], float, float]  # added, subtracted, least, most
MOST_NODES = 300  # of a search; unlike a time limit, this gives the same answer on any machine
MOST_RETRIES = 25


class Puzzle:
    """`objections` names the conditions that a set of choices breaks, among those too many to list beforehand."""

    def __init__(self, objections: Callable[[Chosen], Iterator[Condition]]) -> None:
        self._objections = objections
        self._costs: list[float] = []
        self._bounds: list[float] = []
        self._conditions: list[Condition] = []
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._best_cost = np.inf
        for option, value in {"output_flag": False, "threads": 1, "mip_max_nodes": MOST_NODES}.items():
            self._highs.setOptionValue(option, value)

    def choice(self, cost: float, most: float = 1.0) -> int:
        """A new choice's number. With `most` over 1 it is an amount, which only serves the conditions."""
        self._costs.append(cost)
        self._bounds.append(most)
        return len(self._costs) - 1

    def require(
        self, added: Iterable[int], subtracted: Iterable[int] = (), least: float = -np.inf, most: float = np.inf
    ) -> None:
        self._conditions.append((list(added), list(subtracted), least, most))

    def _add(self, condition: Condition) -> None:
        added, subtracted, least, most = condition
        signs = np.repeat([1.0, -1.0], [len(added), len(subtracted)])
        self._highs.addRow(least, most, len(signs), np.array([*added, *subtracted], np.int32), signs)

    def _relaxed(self) -> tuple[float, np.ndarray]:
        self._highs.run()
        if self._highs.getInfo().primal_solution_status != highspy.SolutionStatus.kSolutionStatusFeasible:
            return np.inf, np.zeros(len(self._costs))
        return self._highs.getObjectiveValue(), np.array(self._highs.getSolution().col_value)

    def _whole(self, most_cost: float) -> tuple[float, np.ndarray]:
        """Taking choices by fractions is quick, and seldom cheaper. Only if it is does the search begin."""
        cost, values = self._relaxed()
        if cost > most_cost or np.abs(values - np.rint(values)).max() < 1e-6:
            return cost, values
        every, basis = np.arange(len(values), dtype=np.int32), self._highs.getBasis()
        self._highs.changeColsIntegrality(len(every), every, np.ones(len(every), np.uint8))
        self._highs.setOptionValue("objective_bound", most_cost)
        found = self._relaxed()
        self._highs.setOptionValue("objective_bound", np.inf)
        self._highs.changeColsIntegrality(len(every), every, np.zeros(len(every), np.uint8))
        self._highs.setBasis(basis)
        return found

    def _solved(self, most_cost: float) -> tuple[float, Chosen]:
        for _ in range(MOST_RETRIES):
            cost, values = self._whole(most_cost)
            chosen = frozenset(np.flatnonzero(values > 0.5).tolist())
            if cost > most_cost or not (objections := list(self._objections(chosen))):
                break
            for objection in objections:
                self._add(objection)
        return cost, chosen

    def best(self) -> Chosen:
        """The cheapest choices. Call it once, when all choices and conditions are known."""
        if not (count := len(self._costs)):
            return frozenset()
        self._highs.addVars(count, np.zeros(count), np.array(self._bounds))
        self._highs.changeColsCost(count, np.arange(count, dtype=np.int32), np.array(self._costs))
        for condition in self._conditions:
            self._add(condition)
        self._best_cost, chosen = self._solved(np.inf)
        return chosen

    def rival(
        self, choices: Sequence[int], within: float, least: float = 0, most: float = np.inf, less: Sequence[int] = ()
    ) -> Chosen | None:
        """The cheapest set that takes so many of these choices, unless it costs over `within` more than the best."""
        row = self._highs.getNumRow()
        self._add((choices, less, least, most))
        cost, chosen = self._solved(self._best_cost + within)
        self._highs.changeRowBounds(row, -np.inf, np.inf)
        return chosen if cost <= self._best_cost + within else None
