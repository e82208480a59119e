"""Simulated players and the sheet that they fill."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import cycle

import numpy as np
import shapely

from calibration.simulator import doodles, handwriting
from calibration.simulator.answers import answer
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Line, Mark, Pen, random_pen
from calibration.simulator.manner import Manner
from referee.model.curves import Array, heading, rotated, unit

A4_MM, LETTER_MM = (210.0, 297.0), (215.9, 279.4)
WIDEST_PLAIN_PEN_MM = 1.15  # a wider one needs wider gaps to leave any paper between dashes


@dataclass(frozen=True)
class Tank:
    side: str
    mark: Mark
    state: str = "alive"
    redrawn: bool = True


@dataclass(frozen=True)
class Move:
    tank: int
    dashes_mm: list[float]


@dataclass(frozen=True)
class Shot:
    shooter: int
    stroke: Line
    targets: list[Mark]
    verdict: str
    hits: list[tuple[int, str]]


@dataclass
class Turn:
    """What one photo adds. The first is the map."""

    side: str | None
    marks: list[Mark] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    shot: Shot | None = None
    tanks: list[Tank] = field(default_factory=list)


@dataclass(frozen=True)
class Habits:
    """How one side draws."""

    pen: Pen
    fill: str | None
    tank_mm: float
    sloppiness: float
    gap_mm: float
    crosses_out: bool


class Game:
    """A whole game, played on construction. `untidy` is how often the players do something awkward.

    `players` gives up to four sides their pens and fills, in place of one side of open tanks and one of filled.
    """

    def __init__(
        self,
        rng: Rng,
        turns: int = 14,
        tanks: int = 5,
        untidy: float = 0.15,
        pens: tuple[Pen, Pen] | None = None,
        players: Mapping[str, tuple[Pen, str | None]] | None = None,
        manner: Manner | None = None,
        size_mm: tuple[float, float] | None = None,
    ) -> None:
        self._rng, self._untidy, self._manner = rng, untidy, manner or Manner()
        self.size_mm = size_mm or pick(rng, [A4_MM, LETTER_MM])
        if pens is None:
            pen = random_pen(rng)
            pens = pen, pen if rng.random() < 0.4 else random_pen(rng)
        tank_mm, crosses_out = log_uniform(rng, *self._manner.tank_mm), rng.random() < 0.4
        players = players or {"open": (pens[0], None), "filled": (pens[1], pick(rng, handwriting.FILLS))}
        small = pick(rng, list(players)) if self._manner.smaller < 1 else None
        self._habits = {
            side: Habits(
                pen,
                fill,
                tank_mm * rng.uniform(0.9, 1.1) * (self._manner.smaller if side == small else 1),
                rng.uniform(0.4, 1.45),
                rng.uniform(*self._manner.gap_mm) + max(0, pen.width_mm - WIDEST_PLAIN_PEN_MM) * 1.3,
                crosses_out,
            )
            for side, (pen, fill) in players.items()
        }
        self.rocks: list[Mark] = []
        self._tanks: list[Tank] = []
        self._circles: list[Mark] = []
        self._owed: list[Mark] = []  # scribbles and smoke that turn up a photo late
        self.turns = [self._draw_map(tanks, tank_mm)]
        order = cycle(pick(rng, [list(players)[::-1], list(players)]))
        while len(self.turns) <= turns and self.winner is None:
            self.turns.append(self._take_turn(next(side for side in order if side in self._sides_left)))

    @property
    def _sides_left(self) -> set[str]:
        return {tank.side for tank in self._tanks if tank.state != "destroyed"}

    @property
    def winner(self) -> str | None:
        left = self._sides_left
        return left.pop() if len(left) == 1 else None

    def with_turn(self, side: str, rng: Rng) -> "Game":
        """A copy, one turn further on."""
        game = copy(self)
        game._rng, game._tanks, game._circles, game._owed = rng, [*self._tanks], [*self._circles], [*self._owed]
        game.turns = [*self.turns, game._take_turn(side)]
        return game

    def last_touches(self) -> list[Mark]:
        """A scribble on every wreck that has none yet, as players leave a finished sheet."""
        done = [mark.points_mm.mean(axis=0) for turn in self.turns for mark in turn.marks if mark.kind == "scribble"]
        wrecks = [tank for tank in self._tanks if tank.state == "destroyed"]
        return [
            self._manner.scribble(self._rng, tank.mark.pen, tank.mark.centre_mm, self._habits[tank.side].tank_mm)
            for tank in wrecks
            if all(np.hypot(*(at - tank.mark.centre_mm)) > 3 for at in done)
        ]

    def _awkward(self) -> bool:
        return self._rng.random() < self._untidy

    def _circle(self, side: str, at_mm: Array) -> Mark:
        habits = self._habits[side]
        size = habits.tank_mm * self._rng.uniform(0.87, 1.15)
        return self._manner.tank(self._rng, habits.pen, at_mm, size, habits.fill, habits.sloppiness)

    def _astray(self) -> Array:
        return self._rng.uniform(-1, 1, 2) * (6, 12) if self._manner.huddled else np.zeros(2)

    def _remark(self, pen: Pen) -> list[Mark]:
        """A word somewhere clear of the tanks, if these players write on their sheets."""
        if not self._manner.writing_share or self._rng.random() > self._manner.writing_share:
            return []
        at = self._rng.uniform(0.1, 0.9, 2) * self.size_mm
        word = self._manner.word(self._rng, pen, at, pick(self._rng, [0, np.pi, any_angle(self._rng)]))
        written = shapely.MultiPoint(word.points_mm).convex_hull
        return [word] * all(written.distance(mark.body) > 1.5 for mark in self._circles + self.rocks)

    def _draw_map(self, count: int, tank_mm: float) -> Turn:
        rng, (width, height) = self._rng, self.size_mm
        spread = 0.4 if self._manner.huddled else min(1, width / A4_MM[0]) ** 2
        for seat, side in enumerate(rng.permutation(list(self._habits))):
            # The third and fourth players sit at the long edges, so their x runs down the page.
            y, axes = (28, height - 28, 22, width - 22)[seat], [0, 1] if seat < 2 else [1, 0]
            x = rng.uniform(25, 55) + 60 * (seat >= 2)
            for _ in range(count):
                mark = self._circle(side, np.array([x, y + rng.normal(0, 3)])[axes] + self._astray())
                while any(mark.body.distance(other.body) < 0.3 for other in self._circles):
                    x += 0.5
                    mark = self._circle(side, np.array([x, mark.centre_mm[axes[1]]])[axes])
                self._circles.append(mark)
                self._tanks.append(Tank(str(side), mark))
                x += tank_mm if self._awkward() else rng.uniform(17, 32) * spread
        for _ in range(rng.integers(4, 10)):
            edge = 0 if self._awkward() else 25
            at = np.array([rng.uniform(edge, width - edge), rng.uniform(65, height - 65)])
            size = log_uniform(rng, max(min(11.0, 2.65 * tank_mm), 2.1 * tank_mm), 38)
            pen = pick(rng, list(self._habits.values())).pen
            rock = handwriting.rock(rng, pen, at, size, pick(rng, handwriting.ROCK_FILLS))
            clear = all(rock.body.distance(other.body) > 3 for other in self.rocks) or self._awkward()
            if clear and all(rock.body.distance(other.body) > 5 for other in self._circles):
                self.rocks.append(rock)
        marks = self.rocks + self._circles
        for habits, y, angle in zip(self._habits.values(), (14, height - 14), (np.pi, 0), strict=False):
            if rng.random() < 3 * self._untidy:
                marks.append(self._manner.word(rng, habits.pen, np.array([rng.uniform(55, width - 55), y]), angle))
        marks += [word for habits in [*self._habits.values()] * 3 for word in self._remark(habits.pen)]
        return Turn(None, marks, tanks=list(self._tanks))

    def _take_turn(self, side: str) -> Turn:
        rng, pen = self._rng, self._habits[side].pen
        turn, self._owed = Turn(side, self._owed), []
        own = [i for i, tank in enumerate(self._tanks) if tank.side == side and tank.state != "destroyed"]
        for i in rng.permutation(own)[: pick(rng, [0, 1, 1, 2, 3])]:
            if self._tanks[i].redrawn and (self._tanks[i].state == "alive" or rng.random() < 0.2):
                self._move(turn, int(i))
        if rng.random() < 0.9 or not turn.moves:
            able = [i for i in own if self._tanks[i].redrawn] or own
            self._fire(turn, able[0] if rng.random() < 0.4 else pick(rng, able))  # players have favourites
        if self._awkward():
            turn.marks.append(doodles.dot(rng, pen, rng.uniform(10, 200, 2)))
        if self._awkward() and rng.random() < 0.4:
            turn.marks.append(doodles.tally(rng, pen, np.array([5, rng.uniform(15, 260)]), 0))
        turn.marks += self._remark(pen)
        turn.tanks = list(self._tanks)
        return turn

    def _move(self, turn: Turn, index: int) -> None:
        rng, tank = self._rng, self._tanks[index]
        habits, start = self._habits[tank.side], tank.mark.centre_mm
        count = int(rng.integers(6, 8) if rng.random() < 0.06 else pick(rng, [1, 2, 3, 4, 4, 5, 5, 5]))
        lengths = np.minimum(np.maximum(rng.normal(5, 0.9, count), 2.6) * self._manner.dash_mm / 5, 7)
        if rng.random() < 0.12 and not self._manner.dotted:
            lengths[rng.integers(count)] = rng.uniform(9.5, 16)
        gaps = habits.gap_mm * rng.uniform(0.65, 1.35, count + 1)
        if self._awkward():
            gaps[[0, -1]] = rng.uniform(-0.2, 0.5, 2)
        if self._awkward():
            gaps[rng.integers(count)] = rng.uniform(0.3, 0.9)
        starts = habits.tank_mm / 2 + np.cumsum(gaps[:-1]) + np.cumsum(lengths) - lengths
        total = starts[-1] + lengths[-1] + gaps[-1] + habits.tank_mm / 2
        field_of_play = shapely.box(20, 22, self.size_mm[0] - 14, self.size_mm[1] - 22)
        circles = [other.mark for other in self._tanks] if self._awkward() else self._circles
        obstacles = np.array([mark.body for mark in self.rocks + circles if mark is not tank.mark])
        taken = np.array([mark.body for mark in self.rocks + self._circles if mark is not tank.mark])
        forward = np.pi / 2 * np.sign(self.size_mm[1] / 2 - start[1])
        for _ in range(12):
            path = handwriting.route(rng, start, forward + rng.normal(0, 1), total, self._manner.winding)
            end = shapely.Point(path[-1])
            if (
                field_of_play.contains(end)
                and not shapely.dwithin(obstacles, shapely.LineString(path[int(starts[0] * 4) :: 2]), 1).any()
                and not shapely.dwithin(taken, end, habits.tank_mm * 0.65 + 0.4).any()
            ):
                break
        else:
            return
        dashes = [
            self._manner.dash(rng, habits.pen, path[int(at * 4) : int((at + dash) * 4) + 1])
            for at, dash in zip(starts, lengths, strict=True)
        ]
        circle, redrawn = self._circle(tank.side, path[-1]), rng.random() > self._untidy / 4
        if not redrawn:
            step = dashes[-1].points_mm[-1] - start  # by the rules, it keeps its old size
            circle = replace(tank.mark, lines=[replace(one, path_mm=one.path_mm + step) for one in tank.mark.lines])
        turn.marks += dashes + [circle] * redrawn
        if habits.crosses_out:
            turn.marks.append(handwriting.cross(rng, habits.pen, start, habits.tank_mm))
        self._circles.append(circle)
        self._tanks[index] = replace(tank, mark=circle, redrawn=redrawn)
        turn.moves.append(Move(index, [handwriting.drawn_length_mm(dash) for dash in dashes]))
        fouls = {
            "long_dash": lengths.max() > 8,
            "too_many_dashes": count > 5,
            "disabled_tank_moved": tank.state != "alive",
        }
        turn.flags |= {kind for kind, committed in fouls.items() if committed}

    def _aimed(self, shooter: Mark, target: Mark, pen: Pen) -> Mark:
        """Most shots are aimed at a tank's edge, where the calls are hard."""
        rng, way = self._rng, unit(target.centre_mm - shooter.centre_mm)
        side = rotated(way, pick(rng, [-1, 1]) * np.pi / 2)
        edge = float(((shapely.get_coordinates(target.body) - target.centre_mm) @ side).max())
        aim = target.centre_mm + side * pick(rng, [edge + rng.normal(0, 0.7), rng.normal(0, edge), rng.normal(0, 9)])
        toward = shapely.Point(shooter.centre_mm + 20 * rotated(way, rng.normal(0, 0.3)))
        start = shapely.get_coordinates(shapely.shortest_line(shooter.body, toward))[0] + way * rng.normal(0, 0.4)
        distance = float(np.hypot(*(aim - start)))
        reach = distance * rng.uniform(0.3, 1) if rng.random() < 0.1 else distance + rng.uniform(8, 55)
        mark = self._manner.flick(rng, pen, max(reach, 15))
        line = mark.lines[0]
        passing = line.path_mm[np.abs(np.hypot(*line.path_mm.T) - distance).argmin()]
        turn_by = np.arctan2(*(aim - start)[::-1]) - np.arctan2(*passing[::-1])
        line.path_mm = start + rotated(line.path_mm, float(turn_by))
        return mark

    def _fire(self, turn: Turn, shooter: int) -> None:
        rng, firing = self._rng, self._tanks[shooter]
        standing = [i for i, tank in enumerate(self._tanks) if tank.state != "destroyed" and i != shooter]
        targets = [self._tanks[i].mark for i in standing]
        enemies = [self._tanks[i].mark for i in standing if self._tanks[i].side != firing.side]
        for _ in range(3):  # players look for a clear line
            target = enemies[0] if rng.random() < 0.4 else pick(rng, enemies)
            mark = self._aimed(firing.mark, target, self._habits[firing.side].pen)
            ruling = answer(mark.lines[0], targets, self.rocks)
            if ruling.verdict != "blocked":
                break
        hits = [(standing[i], result) for i, result in ruling.hits]
        turn.marks.append(mark)
        turn.shot = Shot(shooter, mark.lines[0], targets, ruling.verdict, hits)
        for i, result in hits:
            self._tanks[i] = replace(self._tanks[i], state=result)
            pen, at = pick(rng, list(self._habits.values())).pen, self._tanks[i].mark.centre_mm
            size, angle = self._habits[self._tanks[i].side].tank_mm, any_angle(rng)
            if result == "destroyed":
                damage = self._manner.scribble(rng, pen, at, size)
            else:
                damage = self._manner.smoke(rng, pen, at + heading(angle) * (size / 2 + rng.uniform(0, 2.5)), angle)
            pick(rng, [turn.marks, turn.marks, self._owed, self._owed, self._owed, []]).append(damage)
