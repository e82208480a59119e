"""Who plays whom in the next round."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from referee.interpret.solver import quiet_highs
from referee.io.desk_file import Pairing, Round, System
from referee.io.folders import folded

BYE = ""  # plays whoever is left over
COST_OF_A_REMATCH = 1e6  # more than any differences in points can add up to


def _round_robin_costs(count: int, number: int, pairs: Sequence[tuple[int, int]]) -> list[float]:
    """Nothing for the pairs of the circle method, under which everyone meets everyone once."""
    last = count - 1
    return [float((2 * a if b == last else a + b) % last != number % last) for a, b in pairs]


def _swiss_costs(points: Sequence[float], pairs: Sequence[tuple[int, int]]) -> list[float]:
    """Equal points meet. Among equals, the top half of the list plays the bottom half."""
    return [1000 * (points[a] - points[b]) ** 2 + abs(b - a - len(points) // 2) / len(points) for a, b in pairs]


def _cheapest_matching(count: int, costs: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """The pairs in which each of `count` players plays once."""
    highs = quiet_highs()
    highs.setOptionValue("mip_rel_gap", 0.0)
    meets = {pair: highs.addBinary(cost) for pair, cost in costs.items()}
    for player in range(count):
        highs.addConstr(highs.qsum(meet for pair, meet in meets.items() if player in pair) == 1)
    highs.run()
    return [pair for pair, taken in zip(meets, highs.getSolution().col_value, strict=True) if taken > 0.5]


def _seated(pair: tuple[str, str], earlier: Sequence[Round]) -> Pairing:
    """The first draws open circles: whoever has done so less, and then less lately."""

    def turns_at_open(name: str) -> tuple[int, list[int]]:
        seats = ([*map(folded, table.players)] for one in reversed(earlier) for table in one.tables)
        had = [1 if seat[0] == folded(name) else -1 for seat in seats if folded(name) in seat]
        return sum(had), [*had, 0]

    first, second = sorted(pair, key=turns_at_open)
    return Pairing((first, second))


def next_round(players: Sequence[str], earlier: Sequence[Round], system: System, points: Mapping[str, float]) -> Round:
    """Nobody meets again, or has a second bye, while that can be helped. `points` are by folded name."""
    names = [*players, *[BYE] * (len(players) % 2)]
    met = Counter(frozenset(map(folded, table.players)) for one in earlier for table in one.tables)
    met.update(frozenset((folded(one.bye), BYE)) for one in earlier if one.bye)
    pairs = list(combinations(range(len(names)), 2))
    if system == "swiss":
        scores = [points.get(folded(name), 0.0) for name in players]
        costs = _swiss_costs([*scores, min(scores) - 1][: len(names)], pairs)
    else:
        costs = _round_robin_costs(len(names), len(earlier), pairs)
    totals = {
        (a, b): cost + COST_OF_A_REMATCH * met[frozenset((folded(names[a]), folded(names[b])))]
        for (a, b), cost in zip(pairs, costs, strict=True)
    }
    chosen = [(names[a], names[b]) for a, b in _cheapest_matching(len(names), totals)]
    if system == "swiss":  # the leaders have the first table
        chosen.sort(key=lambda pair: -sum(points.get(folded(name), 0.0) for name in pair))
    tables = tuple(_seated(pair, earlier) for pair in chosen if BYE not in pair)
    return Round(tables, next((a for a, b in chosen if b == BYE), None))
