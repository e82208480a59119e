"""Small, quick pictures of part of a board, with their answers: what the board network learns from."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from calibration.simulator import camera, filters, table
from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted, wander
from calibration.simulator.doodles import GLYPHS
from calibration.simulator.harsh_light import with_hard_shadow
from calibration.simulator.ink import any_pen
from calibration.simulator.paper import RULING_COLOURS, any_paper_colour, with_colouring
from calibration.simulator.real_pages import RealPage
from calibration.simulator.scenery import part_of
from calibration.simulator.symbols import glyph, symbol_paths
from referee.grid.reader.planes import Plane
from referee.model.curves import Array, heading, rotated

SIDE_PX = 192
SHAPE = (SIDE_PX, SIDE_PX)
CELL_PX = (22, 64)
NEVER_ON_PAPER = 0.1  # the share that are drawn on a tablet
DISCS = {"X": Plane.X, "O": Plane.NOUGHT, "*": Plane.CRATER, "?": Plane.OTHER}
EITHER_WAY = len(Plane)  # one more plane of answers: where a ghost lies, which may be seen or not


def _draw(canvas: Array, paths_px: list[Array], width_px: float, strength: float = 1.0) -> None:
    """On a canvas of any scale. A stroke thinner than can be drawn is paler instead."""
    scale = len(canvas) / SIDE_PX
    thickness = max(1, round(width_px * scale - 0.5))
    level = 255 * min(1, strength * min(1, width_px * scale / (thickness + 0.4)))
    points = [np.rint(((path + 0.5) * scale - 0.5) * 16).astype(np.int32) for path in paths_px]
    cv2.polylines(canvas, points, False, level, thickness, cv2.LINE_AA, 4)


class _Pen:
    def __init__(self, rng: Rng, width_px: float, opacity: float, colour: Array | None = None) -> None:
        self.width_px, self.opacity = width_px, opacity
        self.colour = np.array(any_pen(rng).colour) if colour is None else colour
        self.canvas = np.zeros((2 * SIDE_PX,) * 2, np.uint8)

    @property
    def weight(self) -> float:
        """About how dark its strokes come out."""
        return self.opacity * min(1, self.width_px / 1.8) * (1 - float(self.colour.mean()))

    def draw(self, paths_px: list[Array], strength: float = 1.0) -> None:
        _draw(self.canvas, paths_px, self.width_px, strength)

    def passed(self, rng: Rng, unevenness: float = 1.0) -> Array:
        pressure = 1 + unevenness * sum(rng.uniform(0, 0.2) * clouds(rng, SHAPE, size) for size in (2.5, 22))
        cover = cv2.resize(self.canvas, SHAPE, interpolation=cv2.INTER_AREA) * np.float32(self.opacity / 255)
        return 1 - tinted(np.clip(cover * pressure, 0, 1), 1 - self.colour)


class Scene:
    """The board is laid out in cells, and seen at a slant."""

    def __init__(self, rng: Rng, real_pages: Sequence[RealPage] = ()) -> None:
        self._rng, self._real_pages, self._cell_px = rng, real_pages, log_uniform(rng, *CELL_PX)
        self._sloppiness = pick(rng, [rng.uniform(0, 0.5), rng.uniform(0.4, 1), rng.uniform(0.6, 1.3)])
        self._counts = np.array(pick(rng, [(3, 3), (3, 3), rng.integers(3, 6, 2), rng.integers(4, 9, 2)]))
        self._boxed = rng.random() < 0.45
        self._xs, self._ys = (
            np.arange(count + 1) + rng.normal(0, 0.08 * self._sloppiness, count + 1) for count in self._counts
        )
        self._middle = self._counts * rng.uniform(0.2, 0.8, 2)
        stretch = np.exp(rng.normal(0, 0.1))
        self._angle = pick(rng, [rng.normal(0, 0.03), rng.normal(0, 0.15), any_angle(rng)])
        self._to_px = rotated(np.array([[stretch, 0], [rng.normal(0, 0.08), 1 / stretch]]), self._angle) * self._cell_px
        self._answers = np.zeros((len(Plane) + 1, SIDE_PX // 2, SIDE_PX // 2), np.uint8)
        width_px = self._cell_px * pick(rng, [log_uniform(rng, 0.008, 0.05), log_uniform(rng, 0.02, 0.14)])
        self._line_pen = _Pen(rng, max(width_px, 0.3), rng.uniform(0.45, 1))
        first = self._like(self._line_pen) if rng.random() < 0.55 else self._unlike(self._line_pen)
        self._mark_pens = [first, self._like(first) if rng.random() < 0.7 else self._unlike(first)]

    def _like(self, pen: _Pen) -> _Pen:
        return _Pen(self._rng, pen.width_px, pen.opacity, pen.colour)

    def _unlike(self, pen: _Pen) -> _Pen:
        width_px = np.clip(pen.width_px * log_uniform(self._rng, 0.45, 2), 0.35, 0.13 * self._cell_px)
        return _Pen(self._rng, float(width_px), self._rng.uniform(0.45, 1))

    def _px(self, points: Array) -> Array:
        placed: Array = (points - self._middle) @ self._to_px + SIDE_PX / 2
        return placed

    def _rule_board(self) -> None:
        rng, sloppiness = self._rng, self._sloppiness
        waviness, period = pick(rng, [0, 0.015, 0.015, 0.03, 0.06]) * sloppiness, log_uniform(rng, 2.5, 14)
        overshoot, redrawn = pick(rng, [0, 0.1, 0.3]), pick(rng, [0, 0, 0, 0.1, 0.6])
        for places, span, axes in ((self._ys, self._xs, [0, 1]), (self._xs, self._ys, [1, 0])):
            for place in places if self._boxed else places[1:-1]:
                beyond = rng.uniform(-0.2, 1, 2) * overshoot if self._boxed else rng.normal(0, 0.22 * sloppiness, 2)
                along = np.linspace(span[0] - beyond[0], span[-1] + beyond[1], 10 * len(span))
                slant = rng.normal(0, 0.09 * sloppiness) * np.linspace(-1, 1, len(along))
                aside = place + slant + waviness * wander(rng, len(along), period)
                path = self._px(np.column_stack([along, aside])[:, axes])
                self._line_pen.draw([path], pick(rng, [1, 1, 1, rng.uniform(0.45, 1)]))
                if rng.random() < redrawn:
                    self._line_pen.draw([path[rng.integers(len(path) // 2) :] + rng.normal(0, 1, 2)])
                _draw(self._answers[Plane.LINE], [path], 3.2)

    def _disc(self, plane: int, at_px: Array, radius_px: float) -> None:
        cv2.circle(
            self._answers[plane], np.rint(at_px * 8 - 4).astype(int).tolist(), round(radius_px * 8), 255, -1, 8, 4
        )

    def _mark(self, symbol: str, at: Array, size: float, ghost: bool = False) -> None:
        rng, pen = self._rng, self._mark_pens[symbol == "O" and not ghost]
        at_px = self._px(at)
        if np.abs(at_px - SIDE_PX / 2).max() > SIDE_PX / 2 + self._cell_px / 2:
            return
        size = max(size, (7 + 2.5 * pen.width_px) / self._cell_px) * (1.25 if symbol == "*" and size < 0.45 else 1)
        paths = [self._px(at + path * size) for path in symbol_paths(rng, symbol, max(0.3, self._sloppiness))]
        if ghost:
            pen.draw(paths, rng.uniform(0.08, 0.36))
            self._disc(EITHER_WAY, at_px, 0.65 * size * self._cell_px)
            return
        pen.draw(paths, rng.uniform(0.7, 1))
        _draw(self._answers[Plane.MARK_INK], paths, max(2.4, pen.width_px))
        self._disc(DISCS[symbol], at_px, 3 + 0.1 * size * self._cell_px)
        self._answers[EITHER_WAY] &= ~self._near(at_px, 0.6 * size * self._cell_px)

    def _near(self, at_px: Array, radius_px: float) -> Array:
        blank = np.zeros(self._answers.shape[1:], np.uint8)
        disc: Array = cv2.circle(blank, np.rint(at_px / 2).astype(int).tolist(), round(radius_px / 2), 255, -1)
        return disc

    def _fill_cells(self) -> None:
        rng = self._rng
        taken, usual_size, rubbed = rng.uniform(0.3, 1.1), rng.uniform(0.3, 0.88), pick(rng, [0, 0, 0.4])
        symbols = pick(rng, ["XO" * 12 + "?", "XXOO***" * 3 + "??"])
        for left, right in pairwise(self._xs):
            for top, bottom in pairwise(self._ys):
                middle = np.array([left + right, top + bottom]) / 2
                for is_ghost, chance in ((True, rubbed), (False, taken)):
                    if rng.random() < chance:
                        size = min(1.05, usual_size * log_uniform(rng, 0.78, 1.25))
                        stray = rng.normal(0, (0.05 + 0.13 * (1 - size)) * max(0.4, self._sloppiness), 2)
                        self._mark(pick(rng, symbols), middle + np.clip(stray, -0.3, 0.3), size, is_ghost)

    def _add_strays(self, pen: _Pen) -> None:
        """A line struck through the marks, writing round the board, and slips of the pen."""
        rng = self._rng
        if rng.random() < 0.22 and self._counts.max() < 6:
            way = np.array(pick(rng, [(1, 0), (0, 1), (1, 1), (1, -1)]))
            steps = np.linspace(-rng.uniform(1.1, 1.7), rng.uniform(1.1, 1.7), 20)[:, None]
            through = 1.5 + rng.integers(-1, 2, 2) * (way == 0) + rng.normal(0, 0.06, 2)
            pen.draw([self._px(through + steps * (way + rng.normal(0, 0.03, 2)) + steps**2 * rng.normal(0, 0.02, 2))])
        for _ in range(pick(rng, [0, 0, 2, 5])):
            size, axis = rng.uniform(0.15, 0.5), int(rng.integers(2))
            at, step = self._counts * rng.uniform(-0.2, 0.8, 2), np.eye(2)[axis]
            gap = rng.uniform(0.35, 1.3)
            at[1 - axis] = pick(rng, [-gap, self._counts[1 - axis] + gap])
            for place in range(rng.integers(3, 9)):
                letter = [rotated(path, axis * np.pi / 2) for path in glyph(rng, list(GLYPHS))]
                pen.draw([self._px(at + (path + 0.75 * place * step) * size) for path in letter])
        for _ in range(pick(rng, [0, 2, 6])):
            pen.draw([rng.uniform(0, SIDE_PX, 2) + rng.normal(0, pick(rng, [0.02, 0.07]) * self._cell_px, (2, 2))])

    def _ruling(self) -> Array:
        rng = self._rng
        colour = np.array(pick(rng, RULING_COLOURS))
        period = max(4.0, self._cell_px / pick(rng, [2, 3, 4, log_uniform(rng, 1.2, 8), log_uniform(rng, 1.2, 4)]))
        pen = _Pen(rng, max(0.3, period * rng.uniform(0.025, 0.09)), 1, colour)
        rival = min(self._line_pen.weight, 1.3 * self._mark_pens[0].weight)
        pen.opacity = min(1.3, rival * rng.uniform(0.12, 0.68) / pen.weight)
        angle = self._angle + pick(rng, [0, rng.normal(0, 0.03), rng.normal(0, 0.03), rng.normal(0, 0.3)])
        places = np.arange(-0.75 * SIDE_PX, 0.75 * SIDE_PX, period) + rng.uniform(0, period)
        for turn in pick(rng, [[0.0], [np.pi / 2], [0.0, np.pi / 2], [0.0, np.pi / 2]]):
            rules = rotated(np.array([[(-SIDE_PX, y), (SIDE_PX, y)] for y in places]), angle + turn) + SIDE_PX / 2
            pen.draw(list(rules))
        return pen.passed(rng, 0.4)

    def _real_paper(self) -> Array | None:
        """A bare part of a real page, its ruling no darker than the pens can be told from."""
        page = pick(self._rng, self._real_pages)
        side = min(int(page.circle_px * self._rng.uniform(3, 8)), *page.dark.shape)
        for top, left in self._rng.integers(np.subtract(page.dark.shape, side) + 1, size=(20, 2)):
            window = np.s_[top : top + side, left : left + side]
            if not page.near_labels[window].any():
                paper = part_of(self._rng, page.pixels[window], SHAPE, 1)
                absorbed = 1 - paper / np.percentile(paper, 80, axis=(0, 1)).astype(np.float32).clip(0.1)
                rival = min(self._line_pen.weight, 1.3 * self._mark_pens[0].weight) * self._rng.uniform(0.3, 0.68)
                return np.asarray(1 - absorbed * min(1, rival / max(float(np.percentile(absorbed, 98)), 0.01)))
        return None

    def _paper(self) -> Array:
        rng = self._rng
        if self._real_pages and rng.random() < 0.25 and (real := self._real_paper()) is not None:
            return real
        grain = 1 + log_uniform(rng, 0.002, 0.005 + 0.06 * self._line_pen.weight) * clouds(
            rng, SHAPE, log_uniform(rng, 1.2, 8)
        )
        paper = tinted(grain, np.ones(3))
        if rng.random() < 0.5:
            paper *= self._ruling()
        if rng.random() < 0.08 and self._line_pen.weight > 0.25:
            paper = with_colouring(rng, paper, self._cell_px / 25)
        if rng.random() < 0.25:  # a margin or a crease
            colour = np.array(pick(rng, [(0.5, 0.4, 0.95), (0.5, 0.5, 0.5)]))
            pen = _Pen(rng, rng.uniform(0.5, 3), 1, colour)
            pen.opacity = min(1, self._line_pen.weight * rng.uniform(0.15, 0.6) / pen.weight)
            way = heading(self._angle + pick(rng, [0, np.pi / 2]) + rng.normal(0, 0.05))
            pen.draw([rng.uniform(0, SIDE_PX, 2) + np.outer([-2, 2], way) * SIDE_PX])
            paper *= pen.passed(rng)
        return paper

    def _on_table(self, sheet: Array) -> Array:
        rng = self._rng
        low, high = -rng.exponential(0.9, 2) - 0.1, self._counts + rng.exponential(0.9, 2) + 0.1
        corners = np.array([low, (high[0], low[1]), high, (low[0], high[1])]) + rng.normal(0, 0.08, (4, 2))
        covered = table.filled(SHAPE, self._px(corners) + pick(rng, [0] * 7 + [4 * SIDE_PX]))
        self._hide(1 - covered)
        return table.lay_over(table.cast_shadow(rng, table.tabletop(rng, SHAPE), covered, 1.5), covered, sheet)

    def _hide(self, mask: Array) -> None:
        self._answers *= cv2.resize(mask, self._answers.shape[1:]) < 0.5

    def rendered(self) -> tuple[Array, Array]:
        """The picture, and the answers with their channels last."""
        rng, stray_pen = self._rng, self._like(pick(self._rng, self._mark_pens))
        if rng.random() < 0.95:
            self._rule_board()
            self._fill_cells()
        self._add_strays(stray_pen)
        is_on_paper = rng.random() > NEVER_ON_PAPER
        scene = self._paper() * any_paper_colour(rng) if is_on_paper else np.ones((*SHAPE, 3), np.float32)
        if not is_on_paper and rng.random() < 0.5:
            scene *= self._ruling()
        for pen in (self._line_pen, *self._mark_pens, stray_pen):
            scene *= pen.passed(rng, unevenness=is_on_paper)
        photo = self._photographed(scene) if is_on_paper else cv2.convertScaleAbs(scene, alpha=255)
        return photo, self._answers.transpose(1, 2, 0)

    def _photographed(self, scene: Array) -> Array:
        rng = self._rng
        if rng.random() < 0.4:
            scene = self._on_table(scene)
        if rng.random() < 0.18:
            add = pick(rng, [table.with_pen, table.with_pen, table.with_hand])
            scene, mask = add(rng, scene, rng.uniform(-0.2, 1.2, 2) * SIDE_PX, self._cell_px / rng.uniform(15, 45))
            self._hide(mask)
        blur_px = pick(rng, [0.3, 0.5, rng.uniform(0.5, 1.2)])
        scene = camera.lit(rng, camera.blurred(scene, blur_px, 1), self._cell_px / 25, int(rng.random() < 0.4))
        if rng.random() < 0.15:
            scene = with_hard_shadow(rng, scene, self._cell_px / 25)
        noise = min(0.02, self._line_pen.weight * log_uniform(rng, 0.008, 0.06))
        optics = camera.Optics(noise=noise, sharpening=pick(rng, [0, 0, 0.5]), quality=int(rng.integers(75, 100)))
        photo = camera.developed(rng, scene, optics)
        if rng.random() < 0.2 and self._line_pen.weight > 0.25:
            photo = filters.scanned(rng, photo, 2) if rng.random() < 0.5 else filters.recompressed(rng, photo)
        return photo
