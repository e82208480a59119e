"""Looking ahead: alpha-beta search with iterative deepening, on bitboards whose masks come from the rules."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from math import inf

from referee.grid import rules
from referee.grid.board import CRATER, FREE, Board, Side, enemy_of
from referee.grid.rules import Action

Position = tuple[int, int, int]  # a bit for each cell: the tanks of the side to play, the other side's, and the craters
Horizon = tuple[int, int]  # how many further turns of any kind are looked at, and then how many attacks

WON = 3.0  # more than any lead in tanks, with any bonus
ROUNDING = 1e-9


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest


def position_of(board: Board, side: Side) -> Position:
    cells = "".join(board.rows)
    own, enemy, craters = (
        sum(1 << place for place, held in enumerate(cells) if held == symbol)
        for symbol in (side, enemy_of(side), CRATER)
    )
    return own, enemy, craters


class Masks:
    """The cells in reach of each cell, on boards of one shape."""

    def __init__(self, shape: tuple[int, int]) -> None:
        board = Board((FREE * shape[1],) * shape[0])
        bit_of = {cell: 1 << place for place, cell in enumerate(board)}

        def at(*distances: int) -> dict[int, int]:
            return {
                bit: sum(map(bit_of.__getitem__, board.at_distance(one, *distances))) for one, bit in bit_of.items()
            }

        self._moves, self._shells = at(*rules.MOVE_DISTANCES), at(rules.SHELL_DISTANCE)
        self._beside = at(rules.CAPTURE_DISTANCE)
        self._near = at(*range(1, max(rules.MOVE_DISTANCES) + rules.CAPTURE_DISTANCE + 1))

    def attacks(self, position: Position) -> Iterator[Position]:
        """What each shell and capture leads to. Commandeering, which gains most, comes first."""
        own, enemy, craters = position
        free, destroying, shelled = ~(own | enemy | craters), [], 0
        for tank in _bits(own):
            shelled |= self._shells[tank] & enemy
            if targets := self._near[tank] & enemy:
                for target in _bits(targets):
                    for landing in _bits(self._moves[tank] & self._beside[target] & free):
                        yield enemy ^ target, own ^ tank | landing | target, craters
                        destroying.append((enemy ^ target, own ^ tank | landing, craters | target))
        for target in _bits(shelled):
            yield enemy ^ target, own, craters | target
        yield from destroying

    def successors(self, position: Position) -> Iterator[Position]:
        """What every action leads to."""
        yield from self.attacks(position)
        own, enemy, craters = position
        free = ~(own | enemy | craters)
        for tank in _bits(own):
            for landing in _bits(self._moves[tank] & free):
                yield enemy, own ^ tank | landing, craters


masks_for = lru_cache(maxsize=8)(Masks)


class _OutOfWork(Exception):
    pass


class _Search:
    def __init__(self, masks: Masks, most_positions: int) -> None:
        self._masks, self._positions_left = masks, most_positions
        self._bounds: dict[tuple[Position, int, int], tuple[float, float]] = {}

    def value(self, position: Position, depth: int, attacks: int, alpha: float, beta: float) -> float:
        """For the side to play, after `depth` turns of any kind and then up to `attacks` turns that take a tank."""
        self._positions_left -= 1
        if self._positions_left < 0:
            raise _OutOfWork
        own, enemy, craters = position
        if not own:
            return -WON - depth - attacks  # so a win is taken at once, and a loss put off
        # As a share of all tanks, a lead grows with each even trade.
        lead = (own.bit_count() - enemy.bit_count()) / (own | enemy).bit_count()
        if not depth and (not attacks or lead >= beta):
            return lead
        least, most = self._bounds.get(key := (position, depth, attacks), (-inf, inf))
        if least >= beta or least == most:
            return least
        if most <= alpha:
            return most
        best = -inf if depth else lead
        further = (depth - 1, attacks) if depth else (0, attacks - 1)
        for successor in self._masks.successors(position) if depth else self._masks.attacks(position):
            best = max(best, -self.value(successor, *further, -beta, -max(alpha, best)))
            if best >= beta:
                break
        if best == -inf:  # it cannot act, and passes
            best = -self.value((enemy, own, craters), *further, -beta, -alpha)
        self._bounds[key] = best if best > alpha else least, best if best < beta else most
        return best


def best_of(
    bonuses: Mapping[Action, float], board: Board, side: Side, horizons: Sequence[Horizon], most_positions: int
) -> Action:
    """The first of the best actions, with each one's bonus added. The horizons are searched while the work allows."""
    search = _Search(masks_for(board.shape), most_positions)
    leads_to = {action: position_of(rules.after(board, side, action), enemy_of(side)) for action in bonuses}
    choice = next(iter(bonuses))
    with suppress(_OutOfWork):
        for horizon in horizons:
            best = -inf
            for action in dict.fromkeys([choice, *bonuses]):  # so that a search that is cut short still counts
                bonus = bonuses[action]
                if (value := bonus - search.value(leads_to[action], *horizon, -inf, bonus - best)) > best + ROUNDING:
                    best, choice = value, action
            if abs(best - bonuses[choice]) >= WON:
                break
    return choice
