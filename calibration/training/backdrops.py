"""A window on a real page, with as much of the right answer as its makers' labels give."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.ink import Canvas
from calibration.simulator.real_ink import ring_in
from calibration.simulator.real_pages import RealPage, corners_of
from calibration.simulator.table import filled
from referee.model.curves import Array, rotated
from referee.vision.ink.layers import Layer

UNKNOWN = -1.0
LARGEST_TANK_MM = 15.0
TANK_LAYERS = [Layer.OPEN_TANK, Layer.FILLED_TANK, Layer.TANK_CORE]
FIGURE_LAYERS = [Layer.ROCK, Layer.ROCK_EDGE, Layer.CROSS]
LINE_LAYERS = [Layer.SHOT, Layer.DASH, Layer.ROCK_EDGE, Layer.WRITING]


@dataclass(frozen=True)
class Backdrop:
    page: RealPage
    to_window: Array  # 2 by 3, from the page's pixels to mm from the window's origin

    @property
    def _mm_per_px(self) -> float:
        return float(np.sqrt(abs(np.linalg.det(self.to_window[:, :2]))))

    def _seen(self, image: Array, canvas: Canvas, beyond: object = 0) -> Array:
        matrix = self.to_window * canvas.px_per_mm
        seen: Array = cv2.warpAffine(image, matrix, canvas.shape[::-1], flags=cv2.INTER_CUBIC, borderValue=beyond)
        return seen

    def paper(self, canvas: Canvas) -> Array:
        """As reflectance. Beyond the picture there is plain paper, as the referee paints it."""
        white = np.percentile(self.page.pixels[::16, ::16], 75, axis=(0, 1))
        seen: Array = self._seen(self.page.pixels, canvas, white.tolist()) / white.astype(np.float32).clip(40)
        return seen * 0.97

    def rings(self, canvas: Canvas) -> list[shapely.Polygon]:
        """Its tank-sized circles in view, out to the edge of their ink, in the canvas's millimetres."""
        found, extent_mm = [], canvas.shape[0] / canvas.px_per_mm
        for box in self.page.circles:
            corners = cv2.transform(corners_of(box)[None], self.to_window)[0]
            is_in_view = (corners.max(axis=0) > 0).all() and (corners.min(axis=0) < extent_mm).all()
            if is_in_view and np.ptp(box, axis=0).mean() * self._mm_per_px < LARGEST_TANK_MM:
                ring, width_px = ring_in(self.page, box)
                ring = cv2.transform(ring[None], self.to_window)[0] + canvas.origin_mm
                found.append(shapely.Polygon(ring).buffer(width_px * self._mm_per_px / 2))
        return found

    def answers(self, canvas: Canvas, is_new: bool) -> Array:
        """Per layer: 0, 1 or UNKNOWN."""
        page, matrix = self.page, self.to_window * canvas.px_per_mm

        def mask(outlines: list[Array], wider_mm: float = 0) -> Array:
            drawn = np.zeros(canvas.shape, np.uint8)
            for outline in outlines:
                points = [np.rint(cv2.transform(outline[None], matrix)[0] * 8).astype(np.int32)]
                cv2.fillPoly(drawn, points, 1, shift=3)
                cv2.polylines(drawn, points, True, 1, max(1, round(2 * wider_mm * canvas.px_per_mm)), shift=3)
            return drawn.view(bool)

        def boxes(some: list[Array], wider_mm: float = 0) -> Array:
            return mask([corners_of(box) for box in some], wider_mm)

        layers = np.zeros((len(Layer), *canvas.shape), np.float32)
        dark, near = self._seen(page.dark, canvas), self._seen(page.near_labels, canvas) > 0
        is_dark = dark > np.where(near, min(0.8 * page.ruling_level, 0.3 * page.pen_level), 1.1 * page.ruling_level)
        maybe_ink = cv2.dilate(is_dark.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        ink = near & (dark > max(1.2 * page.ruling_level, 0.5 * page.pen_level))
        layers[Layer.INK] = np.where(ink, 1, UNKNOWN * maybe_ink)
        layers[Layer.HIDDEN] = UNKNOWN * ~boxes([page.drawn_box])
        if not is_new:
            return layers
        words, circles = boxes(page.words, 0.3), boxes(page.circles + page.other_circles, 1.5)
        layers[Layer.NEW_INK] = layers[Layer.INK]
        layers[LINE_LAYERS] = UNKNOWN * (maybe_ink & near & ~words)
        layers[Layer.WRITING] = np.where(words, layers[Layer.INK], UNKNOWN * maybe_ink)
        layers[FIGURE_LAYERS] = np.minimum(layers[FIGURE_LAYERS], UNKNOWN * (boxes(page.figures, 1.5) | circles))
        layers[TANK_LAYERS] = UNKNOWN * (circles | boxes(page.unlabelled_circles))
        for ring in self.rings(canvas):
            inside, around, core = (
                filled(canvas.shape, canvas.to_px(shapely.get_coordinates(area))) > 0.5
                for area in (ring, ring.buffer(2), ring.centroid.buffer(0.28 * np.sqrt(ring.area)))
            )
            layers[2:, inside | (around & ~maybe_ink)] = 0
            layers[Layer.OPEN_TANK, inside] = layers[Layer.TANK_CORE, core] = 1
        return layers


def any_backdrop(rng: Rng, page: RealPage, extent_mm: float, bare: bool = False) -> Backdrop:
    """Round a circle, word, figure, arrowhead or margin. A `bare` one has as little ink as can be found."""
    mm_per_px = pick(rng, [log_uniform(rng, 5, 13)] * 3 + [log_uniform(rng, 3.5, 28)]) / page.circle_px
    size, reach = np.array(page.pixels.shape[1::-1]), extent_mm / 2 / mm_per_px
    if bare:
        inked = cv2.blur(page.near_labels[::16, ::16].astype(np.float32), (int(reach / 8) | 1,) * 2)
        places = rng.uniform(0.15, 0.85, (12, 2)) * size
        middle = min(places, key=lambda at: inked[int(at[1] / 16), int(at[0] / 16)])
    else:
        margin = [rng.permutation([rng.uniform(0, 1), pick(rng, [0.05, 0.95])])[None] * size]
        arrowheads = [line[-1:] for line in page.lines + page.dashed_lines]
        kinds = [page.circles, page.words, page.words, page.figures, arrowheads, arrowheads, margin, margin, margin]
        middle = pick(rng, pick(rng, kinds) or margin).mean(axis=0) + rng.uniform(-0.6, 0.6, 2) * reach
    angle = pick(rng, [rng.normal(0, 0.03), any_angle(rng)])
    matrix = rotated(np.diag([1, rng.uniform(0.9, 1.1)]), angle) * mm_per_px
    return Backdrop(page, np.column_stack([matrix, extent_mm / 2 - matrix @ middle]))
