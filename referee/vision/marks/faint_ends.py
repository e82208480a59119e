"""Carries a line on where the network loses it: a faint tail, or a stretch along older ink.

Too faint to tell at any one place, such ink is plain once the darkness gained since the last photo is summed along it.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, distances_along, heading, normals, resampled
from referee.model.shapes import Outline
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points
from referee.vision.ink.segment import Layers
from referee.vision.marks.strokes import Surroundings, fade_of

ALONG_MM, ACROSS_MM = 0.5, 0.125
BEHIND_MM, ASTRAY_MM, AHEAD_MM = 45.0, 4.0, 54.0  # what gives the way on; its end, which is not trusted; one look
AHEAD = np.arange(ALONG_MM, AHEAD_MM, ALONG_MM)
ACROSS = np.arange(-10, 10 + ACROSS_MM, ACROSS_MM)
SLOPES, BENDS = (grid.ravel() for grid in np.meshgrid(np.linspace(-0.06, 0.06, 25), np.linspace(-0.003, 0.003, 31)))
WAYS = np.rint((np.outer(SLOPES, AHEAD) + np.outer(BENDS, AHEAD**2 / 2) - ACROSS[0]) / ACROSS_MM).astype(int)
COSTS_OF_WAYS = ((SLOPES / 0.02) ** 2 + (BENDS / 0.001) ** 2) / 2  # like all evidence here, in log-odds
FAINTEST_SHARE, FAINTEST_NOISES = 0.25, 2.0  # a tail is this much of the line before it, and stands out of the noise
OLD_INK, OLD_INK_SHARE = 0.15, 0.2  # of darkness; and by what share of its own it differs from photo to photo
MOST_PER_MM, COST_PER_MM, ENOUGH = 1.0, 0.05, 6.0
OTHER_MARKS = set(Layer) - {Layer.INK, Layer.NEW_INK, Layer.SHOT, Layer.HIDDEN}
AT_A_TANK_MM, CLEAR_FADE = 3.0, 0.1
MOST_LOOKS, SHORTEST_MM = 10, 12.0


def _course(line: Array) -> Array:
    """The line's last stretch and its way on, as one parabola with a point every ALONG_MM."""
    back_mm = distances_along(line[::-1])[::-1]
    last = back_mm < BEHIND_MM
    degree = 2 if back_mm[0] > 0.6 * BEHIND_MM else 1
    fit = np.polynomial.polynomial.polyfit(-back_mm[last], line[last], degree)
    along_mm = np.r_[np.arange(-SHORTEST_MM, ALONG_MM / 2, ALONG_MM), AHEAD]
    course: Array = np.vander(along_mm, degree + 1, increasing=True) @ fit
    return course


def _ridges(gained: Array, width_mm: float) -> Array:
    """How far each place of a strip stands above both of its sides."""
    soft = cv2.GaussianBlur(gained, (3, 0), 0, sigmaY=max(width_mm / 3, 0.2) / ACROSS_MM)
    side = round((0.6 + width_mm) / ACROSS_MM)
    ridges: Array = soft - (np.maximum(np.roll(soft, side, 0), 0) + np.maximum(np.roll(soft, -side, 0), 0)) / 2
    return ridges


def _contrast(dark: Array, earlier_dark: Array) -> float:
    """How much darker the older ink shows in this photo."""
    now, before = dark[::5, ::5], earlier_dark[::5, ::5]
    is_old = before > OLD_INK
    return max(1.0, float(np.median(now[is_old] / before[is_old]))) if is_old.any() else 1.0


def _evidence(strip: Array, layers: Layers, around: Surroundings) -> Array:
    """For the line being at each place of the strip's part ahead. Other ink says little either way."""
    assert around.earlier_dark is not None
    before, middle, behind = at_points(around.earlier_dark, strip), len(ACROSS) // 2, np.s_[: -len(AHEAD)]
    gained = at_points(around.flat.dark, strip) - before * _contrast(around.flat.dark, around.earlier_dark)
    profile = np.median(gained[middle - 12 : middle + 13, behind], axis=1)
    ridges = _ridges(gained, ACROSS_MM * float((profile > profile.max() / 2).sum()))
    ridges -= np.median(ridges)
    noise = max(1.5 * float(np.median(np.abs(ridges))), 0.002)
    own = float(np.median(ridges[middle - 2 : middle + 3, behind].max(axis=0)))
    faintest = max(FAINTEST_SHARE * own, FAINTEST_NOISES * noise)
    old = cv2.dilate(before - np.median(before), np.ones((7, 1), np.uint8))
    spread = np.maximum(noise, faintest / 2) ** 2 + (OLD_INK_SHARE * old) ** 2
    most = MOST_PER_MM * ALONG_MM
    evidence = np.clip(faintest * (np.minimum(ridges, 3 * faintest) - faintest / 2) / spread * ALONG_MM, -most, most)
    for layer in OTHER_MARKS:
        if layers.has_any(layer, 0.4):
            evidence[cv2.dilate(at_points(layers[layer], strip), np.ones((7, 3), np.uint8)) > 0.4] = 0
    evidence[at_points(around.out_of_sight, strip, outside=1) > 0] = 0
    ahead: Array = evidence[:, -len(AHEAD) :] - COST_PER_MM * ALONG_MM
    return ahead


def _carried_on(line: Array, layers: Layers, around: Surroundings) -> Array:
    """From its last point, by the gentle curves that its ink bears out."""
    for _ in range(MOST_LOOKS):
        trusted = line[: len(line) - min(round(ASTRAY_MM / ALONG_MM), len(line) // 8)]
        course = _course(trusted)
        strip = course + ACROSS[:, None, None] * normals(course)
        totals = _evidence(strip, layers, around)[WAYS, np.arange(len(AHEAD))].cumsum(axis=1) - COSTS_OF_WAYS[:, None]
        way, last = np.unravel_index(totals.argmax(), totals.shape)
        if totals[way, last] < ENOUGH + MOST_PER_MM * ASTRAY_MM / 2:
            break
        is_unfinished = AHEAD[last] > AHEAD_MM / 2
        steps = np.arange(min(last + 1, 2 * len(AHEAD) // 3))
        line = np.vstack([trusted, strip[WAYS[way, steps], steps - len(AHEAD)]])
        if not is_unfinished:
            break
    return line


def _is_on_a_tank(points: Array, within_mm: float, layers: Layers, tanks: Sequence[Outline]) -> Array:
    rims = points[:, None] + within_mm * heading(np.arange(8) * np.pi / 4)
    said = at_points(layers[Layer.OPEN_TANK], rims) + at_points(layers[Layer.FILLED_TANK], rims)
    is_on: Array = said.max(axis=1) > 0.5
    for tank in tanks:
        is_on |= shapely.dwithin(tank.area, shapely.points(points), within_mm)
    return is_on


def with_faint_ends(line_mm: Array, layers: Layers, around: Surroundings, tanks: Sequence[Outline]) -> Array:
    """An end that may be the start goes no further than a tank: what lies behind that is its trail."""
    line = resampled(line_mm, ALONG_MM)
    if around.earlier_dark is None or len(line) * ALONG_MM < SHORTEST_MM:
        return line_mm
    is_longer = False
    for _ in range(2):
        line = line[::-1]
        may_be_start = fade_of(line, around.flat) < CLEAR_FADE
        if may_be_start and _is_on_a_tank(line[-1:], AT_A_TANK_MM, layers, tanks).any():
            continue
        longer = _carried_on(line, layers, around)
        if (
            may_be_start
            and len(longer) > len(line)
            and (on := _is_on_a_tank(longer[len(line) :], 0.5, layers, tanks)).any()
        ):
            longer = longer[: len(line) + on.argmax()]
        if len(longer) > len(line):
            line, is_longer = longer, True
    return line if is_longer else line_mm
