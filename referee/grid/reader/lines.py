"""The board's lines, followed through waves, crossings and short gaps in what the network sees of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.grid.reader.planes import Plane, sampled
from referee.model.curves import Array, rotated, smoothed

# Lengths are in the pixels of the half-size planes.
SHORTEST_LINE_PX = 20  # two of the smallest cells that the network knows
OWN_BAND_PX = 3  # anything this near a line is that line
CLIMB_COST = 0.35  # per pixel sideways, where a pixel of line earns 1 and a pixel of gap costs 1
MOST_LINES = 60  # each way
THROUGH_MARKS = 0.12  # a line that runs over the middles of marks for this much of its length strikes them out


@dataclass(frozen=True, eq=False)
class Line:
    path_px: Array  # in the picture
    chances: Array  # how sure the network is of each point
    darkness: float

    @property
    def firmness(self) -> float:
        return float(self.chances.mean())

    def part(self, points: slice) -> "Line":
        return Line(self.path_px[points], self.chances[points], self.darkness)

    @property
    def length_px(self) -> float:
        return float(np.linalg.norm(self.path_px[-1] - self.path_px[0]))


def _slant(chance: Array) -> float:
    """The angle, within 45 degrees of level, that the lines share."""
    soft = cv2.GaussianBlur(chance, (0, 0), 1.2)
    slopes = cv2.Sobel(soft, -1, 1, 0) + 1j * cv2.Sobel(soft, -1, 0, 1)
    slopes = slopes[np.abs(slopes) > 0.1]
    return float(np.angle((slopes**4 / np.abs(slopes) ** 2).sum()) / 4)


def _best_scores(gain: Array) -> Array:
    """For each (x, y), the most that any path from the left can have earned on arriving there."""
    scores = np.zeros((gain.shape[0] + 1, gain.shape[1] + 2), np.float32)
    for x, earned in enumerate(gain):
        last = scores[x]
        arriving = np.maximum(np.maximum(last[:-2], last[2:]) - CLIMB_COST, last[1:-1])
        np.maximum(arriving + earned, 0, out=scores[x + 1, 1:-1])
    return scores[1:, 1:-1]


def _path_back(scores: Array, taken: Array, x: int, y: int) -> Array:
    """The best path to a point; none if it runs into a line already found."""
    path, score, last_row = [], scores.item, scores.shape[1] - 1
    while x >= 0 and 0 < y < last_row and score(x, y) > 0:
        if taken.item(x, y):
            return np.empty((0, 2), int)
        path.append((x, y))
        x -= 1
        above, level, below = score(x, y - 1), score(x, y) + CLIMB_COST, score(x, y + 1)
        if above > level or below > level:
            y += -1 if above > below else 1
    return np.array(path[::-1], int).reshape(-1, 2)


def _level_paths(gain: Array) -> list[Array]:
    """The lines that run from left to right, by (x, y). Each round takes the best that do not share a stretch."""
    gain, paths = gain.copy(), list[Array]()
    band = np.arange(-OWN_BAND_PX, OWN_BAND_PX + 1)
    for _ in range(2):
        scores, taken, found = _best_scores(gain), np.zeros(gain.shape, bool), len(paths)
        is_end = (scores >= cv2.dilate(scores, np.ones((9, 9), np.uint8))) & (scores > 0.6 * SHORTEST_LINE_PX)
        for x, y in np.argwhere(is_end)[np.argsort(-scores[is_end])][: 4 * MOST_LINES].tolist():
            if len(path := _path_back(scores, taken, x, y)) >= SHORTEST_LINE_PX:
                paths.append(path)
                taken[path[:, :1], np.clip(path[:, 1:] + band, 0, gain.shape[1] - 1)] = True
        if len(paths) == found:
            break
        gain[taken] = -2
    return paths[:MOST_LINES]


def _trimmed(path_px: Array, dark: Array, faded_share: float) -> Array:
    """Without the ends where the path ran on along something fainter, such as a printed rule."""
    darknesses = sampled(dark, path_px)
    is_firm = darknesses > faded_share * np.percentile(darknesses, 60)
    tally = np.concatenate([[0], np.cumsum(np.where(is_firm, 1, -1))])
    stop = int((tally - np.minimum.accumulate(tally)).argmax())
    return path_px[int(tally[: stop + 1].argmin()) : stop]


def long_lines(answers: Array, dark: Array, least_chance: float) -> tuple[list[Line], list[Line]]:
    """The lines that run across, each from the left, and those that run down, each from the top.

    `least_chance` also serves as the share of a line's own darkness below which it has ended.
    """
    chance = answers[Plane.LINE]
    points = np.argwhere(chance > least_chance)[:, ::-1].astype(float)
    if len(points) < 4 * SHORTEST_LINE_PX:
        return [], []
    slant = _slant(chance)
    level = rotated(points, -slant)
    origin = level.min(axis=0) - OWN_BAND_PX
    size = np.ceil(level.max(axis=0) - origin).astype(int) + OWN_BAND_PX
    to_plane = np.column_stack([rotated(np.eye(2), slant).T, rotated(origin, slant)])
    upright = cv2.warpAffine(chance, to_plane, size.tolist(), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    gain = np.minimum(upright / least_chance - 1, 0.8) + 0.2 * upright
    middles = answers[Plane.X : Plane.OTHER].sum(axis=0)

    def lines_along(paths: list[Array]) -> list[Line]:
        paths_px = (rotated(smoothed(path + origin, 1.5), slant) * 2 + 0.5 for path in paths)
        firm = (_trimmed(path, dark, least_chance) for path in paths_px)
        clear = (
            path for path in firm if len(path) >= SHORTEST_LINE_PX and sampled(middles, path).mean() < THROUGH_MARKS
        )
        return [Line(path, sampled(chance, path), float(sampled(dark, path).mean())) for path in clear]

    return lines_along(_level_paths(gain.T)), lines_along([path[:, ::-1] for path in _level_paths(gain)])
