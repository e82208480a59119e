"""Pens, the marks that they make, and how those darken paper."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from calibration.simulator.chance import Rng, clouds, pick, tinted, wander
from referee.model.curves import Array, distances_along, interpolated

COLOURS = {  # the share of blue, green and red light that full ink lets through
    "black": (0.12, 0.10, 0.10),
    "blue": (0.58, 0.20, 0.15),
    "navy": (0.36, 0.14, 0.11),
    "red": (0.22, 0.17, 0.72),
    "green": (0.32, 0.50, 0.10),
    "purple": (0.55, 0.18, 0.42),
    "teal": (0.62, 0.64, 0.16),
    "orange": (0.15, 0.45, 0.88),
}
PEN_KINDS = {  # ranges of width in mm, opacity and graininess
    "ballpoint": ((0.26, 0.52), (0.7, 1.0), (0.04, 0.25)),
    "gel": ((0.35, 0.7), (0.9, 1.0), (0.0, 0.06)),
    "felt": ((0.55, 1.15), (0.75, 1.0), (0.0, 0.1)),
    "pencil": ((0.35, 0.8), (0.5, 0.92), (0.12, 0.42)),
}


@dataclass(frozen=True)
class Pen:
    width_mm: float
    colour: tuple[float, ...]
    opacity: float = 1.0
    grain: float = 0.0
    is_paint: bool = False  # a paint program's, which hides what is under it


def random_pen(rng: Rng, kind: str | None = None, colour: str | None = None) -> Pen:
    kind = kind or pick(rng, ["ballpoint", *PEN_KINDS])
    width, opacity, grain = (rng.uniform(*limits) for limits in PEN_KINDS[kind])
    if kind == "pencil":
        passed = np.full(3, rng.uniform(0.2, 0.4))
    else:
        passed = np.array(COLOURS[colour or pick(rng, ["black", "black", "blue", "blue", "red", *COLOURS])])
    return Pen(width, tuple(np.clip(passed + rng.normal(0, 0.025, 3), 0.03, 0.95)), opacity, grain)


def any_pen(rng: Rng, widest_mm: float = 2.5) -> Pen:
    """Also markers and crayons, and pale colours."""
    kind = pick(rng, ["usual"] * 5 + ["marker", "marker", "crayon"])
    pen = random_pen(rng, None if kind == "usual" else "felt")
    if kind == "marker":
        pen = replace(pen, width_mm=rng.uniform(1.0, 2.5))
    elif kind == "crayon":
        pen = Pen(rng.uniform(0.7, 2.2), pen.colour, rng.uniform(0.55, 0.95), rng.uniform(0.25, 0.65))
    if rng.random() < 0.15:
        passed = rng.permutation([rng.uniform(0.1, 0.5), rng.uniform(0.2, 0.8), rng.uniform(0.5, 0.95)])
        pen = replace(pen, colour=tuple(passed))
    return replace(pen, width_mm=min(pen.width_mm, widest_mm))


@dataclass(frozen=True, eq=False)
class Stamp:
    """Real ink: how much of each pixel it covers, and where its line's points lie among those pixels."""

    cover: Array
    path_px: Array


@dataclass
class Line:
    """Pen-down to pen-up. A stamp, if there is one, is moved, turned and scaled with the path."""

    path_mm: Array
    widths_mm: Array
    pressure: Array
    stamp: Stamp | None = None
    is_solid: bool = False  # all that it encloses is ink too

    @cached_property
    def shape(self) -> BaseGeometry:
        return shapely.LineString(self.path_mm).simplify(0.01).buffer(float(self.widths_mm.mean()) / 2, quad_segs=4)


@dataclass(eq=False)
class Mark:
    kind: str  # open, filled, rock, dash, shot, scribble, smoke, cross or other
    pen: Pen
    lines: list[Line] = field(default_factory=list)
    is_round: bool = True  # of a tank: it is meant for a circle

    @cached_property
    def points_mm(self) -> Array:
        return np.vstack([line.path_mm for line in self.lines])

    @cached_property
    def bounds_mm(self) -> tuple[Array, Array]:
        return self.points_mm.min(axis=0) - self.pen.width_mm, self.points_mm.max(axis=0) + self.pen.width_mm

    @cached_property
    def body(self) -> shapely.Polygon:
        """A tank or rock out to the edge of its ink, with any gap in its outline closed."""
        outline = self.lines[0]
        inside = shapely.make_valid(shapely.Polygon(outline.path_mm).simplify(0.01))
        parts = [inside.buffer(float(outline.widths_mm.mean()) / 2, quad_segs=4), outline.shape]
        if self.kind != "rock":
            inner = parts[0].buffer(-self.pen.width_mm / 2, quad_segs=2)
            parts += [line.shape for line in self.lines[1:] if not shapely.contains_xy(inner, line.path_mm).all()]
        whole = shapely.union_all(parts).buffer(0.3, quad_segs=4).buffer(-0.3, quad_segs=4)
        return shapely.Polygon(max(shapely.get_parts(whole), key=lambda part: part.area).exterior)

    @property
    def centre_mm(self) -> Array:
        return np.array(self.body.centroid.coords[0])


def drawn(rng: Rng, kind: str, pen: Pen, paths: list[Array]) -> Mark:
    """Paths drawn with an ordinary, slightly uneven hand."""
    lines, weight = [], rng.uniform(0.85, 1.0)
    for path in paths:
        sway = wander(rng, len(path), 14)
        pressure = np.clip(weight + rng.uniform(0.02, 0.12) * sway, 0.35, 1)
        if rng.random() < 0.35:  # the pen lifts as it ends
            pressure *= np.interp(distances_along(path[::-1])[::-1], [0, 1.2], [rng.uniform(0.45, 0.9), 1])
        lines.append(Line(path, pen.width_mm * (1 + 0.03 * sway), pressure))
    return Mark(kind, pen, lines)


@dataclass(frozen=True)
class Canvas:
    """A window on the page. Pixel (0, 0) is centred on `origin_mm`."""

    origin_mm: Array
    shape: tuple[int, int]
    px_per_mm: float

    def to_px(self, points_mm: Array) -> Array:
        points: Array = (points_mm - self.origin_mm) * self.px_per_mm
        return points

    def shows(self, mark: Mark) -> bool:
        low, high = mark.bounds_mm
        return bool((self.to_px(high) > 0).all() and (self.to_px(low) < self.shape[::-1]).all())

    def _stamped(self, stamp: Stamp, path_mm: Array) -> tuple[tuple[slice, slice], Array] | None:
        path, own = self.to_px(path_mm), stamp.path_px @ (1, 1j)
        turn, shift = np.linalg.lstsq(np.column_stack([own, np.ones(len(own))]), path @ (1, 1j), rcond=None)[0]
        low, high = (
            np.clip(end, 0, self.shape[::-1]).astype(int)
            for end in (path.min(axis=0) - 2 * self.px_per_mm, path.max(axis=0) + 2 * self.px_per_mm)
        )
        if (high <= low).any():
            return None
        matrix = np.array([[turn.real, -turn.imag, shift.real - low[0]], [turn.imag, turn.real, shift.imag - low[1]]])
        soft = cv2.GaussianBlur(stamp.cover, (0, 0), 0.3 / abs(turn))
        return np.s_[low[1] : high[1], low[0] : high[0]], cv2.warpAffine(soft, matrix, (high - low).tolist())

    def cover(self, line: Line) -> tuple[tuple[slice, slice], Array] | None:
        """Where a line falls and how much of each pixel it covers, exact to a fraction of a pixel."""
        if line.stamp:
            return self._stamped(line.stamp, line.path_mm)
        along = distances_along(line.path_mm)
        step = max(0.3 * float(line.widths_mm.mean()), 0.5 / self.px_per_mm)
        values = np.column_stack([self.to_px(line.path_mm), line.widths_mm * self.px_per_mm / 2, line.pressure])
        dabs = interpolated(values, along, np.linspace(0, along[-1], int(along[-1] / step) + 2)).astype(np.float32)
        reach = int(dabs[:, 2].max() + 1)
        dabs = dabs[((dabs[:, :2] > -reach) & (dabs[:, :2] < np.add(self.shape[::-1], reach - 1))).all(axis=1)]
        if not len(dabs):
            return None
        offsets = np.arange(-reach, reach + 1)
        xs, ys = (np.rint(dabs[:, axis, None]).astype(np.int64) + offsets for axis in (0, 1))
        dx, dy = xs.astype(np.float32) - dabs[:, :1], ys.astype(np.float32) - dabs[:, 1:2]
        distance = np.sqrt(dx[:, None, :] ** 2 + dy[:, :, None] ** 2)
        covered = np.clip(dabs[:, 2, None, None] + 0.5 - distance, 0, 1) * dabs[:, 3, None, None]
        left, top = int(xs.min()), int(ys.min())
        patch = np.zeros((ys.max() - top + 1, xs.max() - left + 1), np.float32)
        places = (ys - top)[:, :, None] * patch.shape[1] + (xs - left)[:, None, :]
        np.maximum.at(patch.ravel(), places.ravel(), covered.ravel())
        if line.is_solid:
            inside = np.rint(self.to_px(line.path_mm) - (left, top)).astype(np.int32)
            cv2.fillPoly(patch, [inside], float(line.pressure.mean()))
        patch = patch[max(0, -top) : self.shape[0] - top, max(0, -left) : self.shape[1] - left]
        top, left = max(0, top), max(0, left)
        return ((slice(top, top + patch.shape[0]), slice(left, left + patch.shape[1])), patch) if patch.size else None


class InkedPage:
    """Paper that marks are added to, one after another."""

    def __init__(self, rng: Rng, canvas: Canvas, paper: Array, hard_edged: bool = False) -> None:
        self.canvas, self.image, self._paper, self._hard_edged = canvas, paper.copy(), paper, hard_edged
        self._tooth = clouds(rng, canvas.shape, max(1.2, rng.uniform(0.12, 0.3) * canvas.px_per_mm))
        self._build_up = pick(rng, [1.0, 1.0, 0.6, 0.0])  # how much ink over ink adds

    def add(self, marks: list[Mark]) -> None:
        for mark in filter(self.canvas.shows, marks):
            for where, covered in filter(None, map(self.canvas.cover, mark.lines)):
                covered = np.rint(covered) if self._hard_edged else covered
                if mark.pen.is_paint:
                    paint = np.array(mark.pen.colour) * self._paper[::16, ::16].mean(axis=(0, 1))
                    self.image[where] += (paint - self.image[where]) * covered[..., None]
                    continue
                grain = np.clip(1 + mark.pen.grain * (self._tooth[where] - 0.3), 0, 1 / mark.pen.opacity)
                passed = 1 - tinted(covered * grain * mark.pen.opacity, 1 - np.array(mark.pen.colour))
                under = self.image[where]
                self.image[where] = cv2.addWeighted(
                    under * passed, self._build_up, np.minimum(under, passed), 1 - self._build_up, 0
                )

    def bled(self, reach_mm: float) -> Array:
        """The image, with the ink crept this far along the paper's fibres."""
        ink = 1 - self.image / np.maximum(self._paper, 0.01)
        halo = cv2.GaussianBlur(ink, (0, 0), reach_mm * self.canvas.px_per_mm)
        halo *= tinted(np.clip(0.9 + 0.45 * self._tooth, 0, 1.6), np.ones(3))
        image: Array = self._paper * (1 - np.clip(np.maximum(0.85 * ink, halo), 0, 0.97))
        return image

    def rub_out(self, area: Array, left: float) -> None:
        """Within a mask, only a smeared share of the ink is left."""
        smear = cv2.GaussianBlur(1 - self.image / np.maximum(self._paper, 0.01), (0, 0), 0.2 * self.canvas.px_per_mm)
        self.image = cv2.blendLinear(self._paper * (1 - left * smear), self.image, area, 1 - area)
