"""How a pair of players draws: the tidy way, or any of the ways that people really do."""

from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from calibration.simulator import doodles, figures, handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick, wander
from calibration.simulator.ink import Line, Mark, Pen, any_pen, drawn, random_pen
from calibration.simulator.real_ink import RealInk
from referee.model.curves import Array, distances_along, heading, length, resampled, rotated, smoothed

Paths = list[Array]


def _placed(line: Line, path_mm: Array) -> Line:
    return replace(line, path_mm=path_mm, widths_mm=line.widths_mm * length(path_mm) / length(line.path_mm))


def _star(rng: Rng, radius_mm: float) -> Array:
    count = 2 * int(rng.integers(6, 15))
    angles = any_angle(rng) + 2 * np.pi * (np.arange(count + 1) + rng.normal(0, 0.2, count + 1)) / count
    reaches = np.where(np.arange(count + 1) % 2, rng.uniform(0.25, 0.7), 1) * rng.uniform(0.75, 1.1, count + 1)
    return resampled(heading(angles) * reaches[:, None] * radius_mm, 0.5)


def _explosion(rng: Rng, pen: Pen, diameter_mm: float) -> Paths:
    """Stars or rays, mostly round a dense middle."""
    radius, paths = diameter_mm / 2 * rng.uniform(1.5, 3.2), Paths()
    if rng.random() < 0.75:
        paths += [_star(rng, radius * rng.uniform(0.7, 1)) for _ in range(rng.integers(1, 5))]
    else:
        ways = heading(rng.uniform(0, 2 * np.pi, rng.integers(10, 24)))
        paths += [np.outer(np.linspace(rng.uniform(-0.5, 0.4), rng.uniform(0.7, 1), 6), way) * radius for way in ways]
    if len(paths) < 3 or rng.random() < 0.7:
        middle = handwriting.scribble(rng, pen, np.zeros(2), diameter_mm * rng.uniform(0.6, 0.9))
        paths += [line.path_mm for line in middle.lines]
    return paths


def _cross_hatching(rng: Rng, pen: Pen, diameter_mm: float) -> Paths:
    patch = shapely.Point(0, 0).buffer(diameter_mm / 2 * rng.uniform(1.1, 1.8))
    spacing = min(diameter_mm / 5, pen.width_mm * rng.uniform(0.9, 2.6))
    paths = (path for _ in range(rng.integers(2, 4)) for path in handwriting.hatching(rng, patch, spacing))
    return [path * rng.normal(1, 0.09, (len(path), 1)) for path in paths]


def _hasty_scribble(rng: Rng, diameter_mm: float) -> Paths:
    """A few passes to and fro, or from anywhere to anywhere, through which the tank still shows."""
    count, radius = int(rng.integers(6, 22)), diameter_mm / 2 * rng.uniform(1.15, 2)
    if rng.random() < 0.6:
        sides = (-1.0) ** np.arange(count) * rng.uniform(0.75, 1.05, count)
        corners = rotated(np.column_stack([np.linspace(-1, 1, count) * rng.uniform(0.7, 1), sides]), any_angle(rng))
    else:
        corners = heading(np.cumsum(rng.normal(np.pi, 0.7, count + 4))) * rng.uniform(0.6, 1.1, (count + 4, 1))
    return [smoothed(resampled(corners * radius, 0.3), rng.uniform(0.3, 2))]


def _bent(rng: Rng, path_mm: Array, turn: float, hooked: bool) -> Array:
    """The same length of line from the origin along x, turning by `turn` radians in all, with a hook at an end."""
    steps, along = np.diff(path_mm, axis=0), distances_along(path_mm)[1:]
    angles = np.arctan2(steps[:, 1], steps[:, 0]) + turn * (along / along[-1]) ** rng.uniform(0.8, 2.5)
    if hooked:
        at_tail = rng.random() < 0.65
        reach = min(rng.uniform(3, 16) if at_tail else rng.uniform(1, 4), along[-1] / 4)
        into = np.maximum(1 - (along[-1] - along if at_tail else along) / reach, 0)
        angles += pick(rng, [-1, 1]) * rng.uniform(0.4, 1.5) * into ** rng.uniform(1, 2)
    return np.vstack([[0, 0], np.cumsum(heading(angles) * np.hypot(*steps.T)[:, None], axis=0)])


@dataclass(frozen=True)
class Manner:
    """The default is tidy. Shares are of the marks of that kind."""

    tank_mm: tuple[float, float] = (4.2, 10)
    smaller: float = 1.0  # one side's tanks are this share of that size
    dash_mm: float = 5.0
    gap_mm: tuple[float, float] = (1.2, 3.4)
    winding: float = 0.05  # the tightest bend of a trail, per mm
    huddled: bool = False  # each army starts in a heap, not in a row
    shot_turn: float = 0.0  # how far a shot usually turns, in radians
    hook_share: float = 0.0
    explosion_share: float = 0.0
    writing_share: float = 0.0  # of the turns
    odd_share: float = 0.0  # of marks that are drawn in some less usual way
    figure: tuple[figures.Figure, figures.Figure] = ("circle", "circle")  # of open tanks, and of filled ones
    filling: figures.Filling | None = None  # in place of the side's own way
    dotted: bool = False  # moves are marked with dots
    ruler_share: float = 0.0  # of the shots, which are then quite straight
    hasty_share: float = 0.0  # of the scribbles
    real_share: float = 0.0
    real: RealInk = field(default_factory=RealInk)

    def _now_and_then(self, rng: Rng, share: float) -> bool:
        return share > 0 and rng.random() < share

    def _is_lifted(self, rng: Rng, stock: list[Line] | list[Array]) -> bool:
        return bool(stock) and self._now_and_then(rng, self.real_share)

    def _real_ring(self, rng: Rng, at_mm: Array, size_mm: float) -> Line:
        line = pick(rng, self.real.circles)
        ring = line.path_mm - line.path_mm.mean(axis=0)
        ring *= size_mm / (2 * np.hypot(*ring.T).mean() + line.widths_mm[0])
        return _placed(line, at_mm + rotated(ring, any_angle(rng)))

    def tank(self, rng: Rng, pen: Pen, at_mm: Array, size_mm: float, fill: str | None, sloppiness: float) -> Mark:
        if (figure := self.figure[fill is not None]) != "circle" or (fill and self.filling):
            filling = (self.filling or "solid") if fill else None
            return figures.tank(rng, pen, at_mm, size_mm, figure, filling, sloppiness)
        if fill in (None, "loops") and self._is_lifted(rng, self.real.circles):
            lines = [self._real_ring(rng, at_mm, size_mm)]
            for share in rng.uniform(0.35, 0.85, rng.integers(7, 18)) if fill else ():
                astray_mm = heading(any_angle(rng)) * rng.uniform(0.3, 0.9) * (1 - share) * size_mm / 2
                lines.append(self._real_ring(rng, at_mm + astray_mm, share * size_mm))
            return Mark("filled" if fill else "open", pen, lines)
        if not self._now_and_then(rng, self.odd_share):
            return handwriting.tank(rng, pen, at_mm, size_mm, fill, sloppiness)
        mark = handwriting.tank(rng, pen, np.zeros(2), size_mm, fill, sloppiness * rng.uniform(0.6, 1.4))
        if fill:  # coloured in until no paper shows
            paths = handwriting.hatching(rng, mark.body.buffer(-pen.width_mm * 0.7), pen.width_mm * 0.35)
            mark.lines += drawn(rng, "filled", pen, paths).lines
        elif rng.random() < 0.4:  # gone round again
            again = handwriting.loop(rng, (size_mm - pen.width_mm) * rng.uniform(0.85, 1), sloppiness)
            mark.lines += drawn(rng, "open", pen, [again[: int(len(again) * rng.uniform(0.3, 1))]]).lines
        squash, angle = rng.uniform(0.62, 1), any_angle(rng)
        lines = [replace(line, path_mm=at_mm + rotated(line.path_mm * (1, squash), angle)) for line in mark.lines]
        return Mark(mark.kind, pen, lines)

    def dash(self, rng: Rng, pen: Pen, along_route: Array) -> Mark:
        if self.dotted:
            blunt = replace(pen, width_mm=max(pen.width_mm, min(pen.width_mm * rng.uniform(1.5, 3), 1.5), 0.6))
            mark = doodles.dot(rng, blunt, along_route[len(along_route) // 2])
            path = mark.lines[0].path_mm
            return drawn(rng, "dash", blunt, [path[1] + (path - path[1]) * rng.uniform(0.05, 1)])
        if not self._is_lifted(rng, self.real.dashes):
            return handwriting.dash(rng, pen, along_route)
        line, (start, end) = pick(rng, self.real.dashes), along_route[[0, -1]] @ (1, 1j)
        own = line.path_mm @ (1, 1j)
        path = start + (own - own[0]) * (end - start) / (own[-1] - own[0])
        return Mark("dash", pen, [_placed(line, np.column_stack([path.real, path.imag]))])

    def flick(self, rng: Rng, pen: Pen, length_mm: float) -> Mark:
        """From the origin along x."""
        line = handwriting.flick(rng, pen, length_mm).lines[0]
        if self.shot_turn or self.hook_share:
            line.path_mm = _bent(rng, line.path_mm, rng.normal(0, self.shot_turn), rng.random() < self.hook_share)
        if self._now_and_then(rng, self.ruler_share):
            line.path_mm = np.outer(distances_along(line.path_mm), (1, 0))
        if self._now_and_then(rng, self.odd_share):  # pressed until it slipped: a blot, then a lighter line
            blot = np.exp(-((distances_along(line.path_mm) / rng.uniform(0.5, 6)) ** 2))
            line.widths_mm = line.widths_mm * (rng.uniform(0.65, 1) + rng.uniform(0.2, 0.9) * blot)
            line.pressure = line.pressure * np.maximum(rng.uniform(0.55, 1), blot)
        if self._is_lifted(rng, self.real.pressures):
            line.pressure = line.pressure * np.resize(pick(rng, self.real.pressures)[::2], len(line.pressure))
        return Mark("shot", pen, [line])

    def scribble(self, rng: Rng, pen: Pen, at_mm: Array, size_mm: float) -> Mark:
        if self._now_and_then(rng, self.hasty_share):
            paths = _hasty_scribble(rng, size_mm)
        elif self._now_and_then(rng, self.explosion_share):
            paths = _explosion(rng, pen, size_mm)
        elif self._now_and_then(rng, self.odd_share):
            paths = _cross_hatching(rng, pen, size_mm)
        else:
            return handwriting.scribble(rng, pen, at_mm, size_mm)
        return drawn(rng, "scribble", pen, [path + at_mm for path in paths])

    def smoke(self, rng: Rng, pen: Pen, start_mm: Array, angle: float) -> Mark:
        mark = handwriting.smoke(rng, pen, start_mm, angle)
        if self._now_and_then(rng, self.odd_share):
            line, size = mark.lines[0], log_uniform(rng, 0.6, 1.5) * max(1, pen.width_mm)
            jitter = np.column_stack([wander(rng, len(line.path_mm), 9) for _ in range(2)]) * rng.uniform(0, 0.3)
            line.path_mm = smoothed(start_mm + (line.path_mm - start_mm + jitter) * size, 0.6)
        return mark

    def word(self, rng: Rng, pen: Pen, at_mm: Array, angle: float) -> Mark:
        if not self.real.words or rng.random() < 0.4:
            return doodles.word(rng, pen, at_mm, angle, doodles.WHOLE_ALPHABET if self.odd_share else doodles.GLYPHS)
        line = pick(rng, self.real.words)
        box = (line.path_mm - line.path_mm[0]) * log_uniform(rng, 4, 13) / np.ptp(line.path_mm, axis=0).min()
        return Mark("other", pen, [_placed(line, at_mm + rotated(box, angle))])


def any_manner(rng: Rng, real: RealInk) -> Manner:
    tank_mm = pick(rng, [log_uniform(rng, 3, 14), log_uniform(rng, 3.4, 10)])
    dash_mm = rng.uniform(2.6, 5) if tank_mm < 5 else rng.uniform(3.8, 6)
    shapes: list[figures.Figure] = ["square", "triangle", "picture", "turret", "emblem", "stencil", "stencil", "circle"]
    first, second = pick(rng, shapes), pick(rng, shapes)
    return Manner(
        tank_mm=(tank_mm, tank_mm),
        dash_mm=dash_mm,
        gap_mm=pick(rng, [(0.55, 1.3), (0.2 * dash_mm, 0.7 * dash_mm), (0.2 * dash_mm, 0.7 * dash_mm)]),
        winding=pick(rng, [0.05, 0.1, 0.2]),
        huddled=rng.random() < 0.4,
        shot_turn=pick(rng, [0.02, 0.15, 0.5]),
        hook_share=pick(rng, [0, 0.1, 0.5]),
        explosion_share=pick(rng, [0, 0.2, 0.9]),
        writing_share=pick(rng, [0.05, 0.05, 0.6]),
        odd_share=pick(rng, [0.1, 0.4, 0.8]),
        figure=pick(rng, [(first, first), (first, second), *[Manner.figure] * 5]),
        filling=pick(rng, [*figures.FILLINGS, *[None] * 5]),
        dotted=rng.random() < 0.15,
        ruler_share=pick(rng, [0, 0, 0.1, 0.9]),
        hasty_share=pick(rng, [0, 0.1, 0.8]),
        real_share=pick(rng, [0, 0, 0.3, 0.9]),
        real=real,
    )


def pens_for(rng: Rng, manner: Manner) -> tuple[Pen, Pen]:
    """No wider than leaves a tank a hole and a dash a length."""
    widest_mm = min(manner.tank_mm[0] / 4.5, manner.dash_mm / 2.2)
    first, second = (pick(rng, [random_pen(rng, "ballpoint"), *[any_pen(rng, widest_mm)] * 2]) for _ in range(2))
    return first, first if rng.random() < 0.4 else second
