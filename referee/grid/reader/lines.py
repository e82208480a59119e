"""The long lines of a picture, followed through waves, crossings and short gaps."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from skimage.morphology import skeletonize

from referee.curves import Array, rotated, smoothed

COARSENING = 2  # lines are followed at half size; the lengths below are in those pixels
SHORTEST_LINE_PX = 30  # three of the smallest cells that can be read
GAP_COST = 2.5  # per pixel, where ink earns 1: a line is carried over a gap only by much more ink beyond it
CLIMB_COST = 0.55  # per pixel sideways, so that the arms of an X earn next to nothing
OWN_BAND_PX = 3  # ink this near a line is that line
DENSEST_INK = 0.25  # centre lines fill more than this share of an area only in the texture of a table
FADED_SHARE = 0.5  # of its own darkness: a line has ended where it stays fainter
MOST_LINES = 120  # each way; more is the paper's own ruling, or noise


@dataclass(frozen=True, eq=False)
class Line:
    path_px: Array
    darkness: float
    firm_px: float  # the length that is nearly this dark, less the length that is not

    @property
    def length_px(self) -> float:
        return float(np.linalg.norm(self.path_px[-1] - self.path_px[0]))


def _centre_lines(ink: Array) -> Array:
    """Thinned, so that a marker's line and a ballpoint's are followed alike."""
    rows, columns = (side // COARSENING for side in ink.shape)
    coarse = cv2.resize(ink[: rows * COARSENING, : columns * COARSENING].astype(np.float32), (columns, rows)) > 0.2
    thin = skeletonize(coarse).astype(np.float32)
    thin[cv2.blur(thin, (41, 41)) > DENSEST_INK] = 0
    centre_lines: Array = thin
    return centre_lines


def _slant(thin: Array) -> float | None:
    """The angle, within 45 degrees of level, that the straight stretches share."""
    wide = cv2.dilate(thin.astype(np.uint8), np.ones((2, 2), np.uint8))
    found = cv2.HoughLinesP(wide, 1, np.pi / 90, 25, minLineLength=SHORTEST_LINE_PX, maxLineGap=3)
    if found is None:
        return None
    ends = found.reshape(-1, 2, 2).astype(float)
    steps = (ends[:, 1] - ends[:, 0]) @ np.array([1, 1j])
    return float(np.angle((np.abs(steps) ** 1.5 * np.exp(4j * np.angle(steps))).sum()) / 4)


def _best_scores(gain: Array) -> Array:
    """For each (x, y), the most that any path from the left can have earned on arriving there."""
    scores = np.zeros((gain.shape[0] + 1, gain.shape[1] + 2), np.float32)
    for x, earned in enumerate(gain):
        last = scores[x]
        arriving = np.maximum(np.maximum(last[:-2], last[2:]) - CLIMB_COST, last[1:-1])
        np.maximum(arriving + earned, 0, out=scores[x + 1, 1:-1])
    return scores[1:, 1:-1]


def _path_back(scores: Array, taken: Array, x: int, y: int) -> tuple[Array, float]:
    """The best path to a point, back to its start or to a line already found, and what it earned on the way."""
    path, total = [], scores[x, y]
    while x > 0 and 0 < y < scores.shape[1] - 1 and scores[x, y] > 0 and not taken[x, y]:
        path.append((x, y))
        x -= 1
        above, level, below = scores[x, y - 1 : y + 2].tolist()
        if max(above, below) - CLIMB_COST > level:
            y += -1 if above > below else 1
    return np.array(path[::-1]), float(total - scores[x, y])


def _level_paths(thin: Array) -> list[Array]:
    """The lines that run from left to right, best first. `thin` holds the darkness of centre lines, by (x, y)."""
    near = cv2.dilate(thin, np.ones((3, 3), np.uint8))
    # Where a drawn line and a printed one run together and part again, the darker is followed.
    against_rivals = near / np.maximum(cv2.dilate(near, np.ones((1, 4 * OWN_BAND_PX + 1), np.uint8)), 1e-3)
    scores = _best_scores(np.where(near > 0, 2 * against_rivals - 1.1 + 0.1 * (thin > 0), -GAP_COST).astype(np.float32))
    is_end = (scores >= cv2.dilate(scores, np.ones((7, 7), np.uint8))) & (scores > 0.7 * SHORTEST_LINE_PX)
    taken, paths = np.zeros(thin.shape, bool), list[Array]()
    for x, y in np.argwhere(is_end)[np.argsort(-scores[is_end])][: 6 * MOST_LINES].tolist():
        path, earned = _path_back(scores, taken, x, y)
        if len(path) >= SHORTEST_LINE_PX and earned > 0.4 * len(path):
            paths.append(path)
            for offset in range(-OWN_BAND_PX, OWN_BAND_PX + 1):
                taken[path[:, 0], np.clip(path[:, 1] + offset, 0, thin.shape[1] - 1)] = True
    return paths


def sampled(image: Array, points_px: Array) -> Array:
    values: Array = map_coordinates(image, [points_px[..., 1], points_px[..., 0]], order=1)
    return values


def _trimmed(path_px: Array, darknesses: Array) -> Line:
    """Without the ends where the path ran on along something fainter, such as a printed rule."""
    is_firm = darknesses > FADED_SHARE * np.percentile(darknesses, 70)
    tally = np.concatenate([[0], np.cumsum(np.where(is_firm, 1, -1))])
    stop = int((tally - np.minimum.accumulate(tally)).argmax())
    start = int(tally[: stop + 1].argmin())
    firm_px = float(tally[stop] - tally[start]) * COARSENING
    return Line(path_px[start:stop], float(np.median(darknesses[start : stop + 1])), firm_px)


def long_lines(dark: Array, least_darkness: float) -> tuple[list[Line], list[Line]]:
    """The lines that run across, each from the left, and those that run down, each from the top."""
    thin = _centre_lines(dark > least_darkness)
    if (slant := _slant(thin)) is None:
        return [], []
    points = rotated(np.argwhere(thin)[:, ::-1].astype(float), -slant)
    origin = points.min(axis=0) - OWN_BAND_PX
    places = np.rint(points - origin).astype(int)
    upright = np.zeros(places.max(axis=0) + OWN_BAND_PX + 1, np.float32)
    darkest_near = cv2.dilate(dark, np.ones((5, 5), np.uint8))
    upright[places[:, 0], places[:, 1]] = sampled(darkest_near, np.argwhere(thin)[:, ::-1] * COARSENING + 0.5)
    across, down = _level_paths(upright), [path[:, ::-1] for path in _level_paths(np.ascontiguousarray(upright.T))]
    if max(len(across), len(down)) > MOST_LINES:
        return [], []

    def lines_along(paths: list[Array]) -> list[Line]:
        paths_px = ((rotated(smoothed(path + origin, 1.5), slant) + 0.5) * COARSENING - 0.5 for path in paths)
        lines = (_trimmed(path, sampled(darkest_near, path)) for path in paths_px)
        return [line for line in lines if len(line.path_px) >= SHORTEST_LINE_PX]

    return lines_along(across), lines_along(down)
