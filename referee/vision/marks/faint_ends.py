"""Carries a line on where the network loses it: a faint tail, or a stretch along older ink.

Too faint to tell at any one place, such ink is plain once the darkness gained since the last photo is summed along it.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, distances_along, normals, resampled
from referee.model.shapes import Outline, beside
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points
from referee.vision.marks.gained import FAINTEST_SHARE, LEAST_TAIL_MM, fade_of, shows_by_itself
from referee.vision.marks.observation import Observation
from referee.vision.marks.strips import ALONG_MM as FINE_MM

ALONG_MM, ACROSS_MM = 0.5, 0.125
BEHIND_MM, ASTRAY_MM, AHEAD_MM = 60.0, 8.0, 60.0  # what gives the way on; its end, which is not trusted; one look
AHEAD = np.arange(ALONG_MM, AHEAD_MM, ALONG_MM)
ACROSS = np.arange(-10, 10 + ACROSS_MM, ACROSS_MM)
STRAYS = np.array([0.2, 0.02, 0.001])  # how far a flick's place, heading and curvature usually are from its course
FORMS = np.stack(np.meshgrid(*(np.linspace(-r, r, n) for r, n in ((1.25, 3), (3, 25), (2.5, 21))))).reshape(3, -1).T
WAYS = np.rint((FORMS * STRAYS @ [AHEAD**0, AHEAD, AHEAD**2 / 2] - ACROSS[0]) / ACROSS_MM).astype(int)
COSTS_OF_WAYS = (FORMS**2).sum(axis=1) / 2  # like all evidence here, in log-odds
FAINTEST_NOISES = 1.4  # a tail stands so far out of the noise
OLD_INK_SHARE = 0.07  # of its own darkness: by so much it differs from photo to photo
MOST_PER_MM, COST_PER_MM, ENOUGH = 2.0, 0.05, 4.0
A_BLOT = np.ones((round(3 / ACROSS_MM), round(3 / ALONG_MM)), np.uint8)  # old ink so broad may hide a line altogether
# Beside a dark mark, taking off what is broad leaves a trough, in which no faint line shows.
ON_A_MARK, BESIDE_A_MARK = np.ones((7, 3), np.uint8), np.ones((25, 5), np.uint8)
ON_A_BLOT = 0.15  # of the evidence against
OTHER_MARKS = set(Layer) - {Layer.INK, Layer.NEW_INK, Layer.SHOT, Layer.HIDDEN}
AT_A_TANK_MM, RUN_BACK_MM = 3.0, 15.0  # a line may be traced so far back through its own tank
TOWARD_THE_TAIL = 0.1  # a fade
LONGEST_TRAIL_MM = 60.0
WIDEST_WRECK_MM = 40.0
SWERVES = np.linspace(-0.04, 0.04, 9)  # radians
MOST_LOOKS, SHORTEST_MM, CURVED_MM = 10, 7.0, 27.0


def _course(line: Array) -> Array:
    """The line's last stretch and its way on, as one parabola with a point every ALONG_MM."""
    back_mm = distances_along(line[::-1])[::-1]
    last, degree = back_mm < BEHIND_MM, 2 if back_mm[0] > CURVED_MM else 1
    fit = np.polynomial.polynomial.polyfit(-back_mm[last], line[last], degree)
    along_mm = np.r_[np.arange(-SHORTEST_MM, ALONG_MM / 2, ALONG_MM), AHEAD]
    course: Array = np.vander(along_mm, degree + 1, increasing=True) @ fit
    return course


def _ridges(gained: Array, width_mm: float) -> Array:
    """How far each place of a strip stands above its lower side, once anything broader than a line is taken off."""
    soft = cv2.GaussianBlur(gained, (3, 0), 0, sigmaY=max(width_mm / 3, 0.2) / ACROSS_MM)
    soft -= cv2.blur(np.median(soft[::4], axis=0, keepdims=True), (3, 1))
    side = round((0.6 + width_mm) / ACROSS_MM)
    for _ in range(3):  # less leaves the crest of a pen's shadow
        soft -= cv2.GaussianBlur(soft, (1, 0), 0, sigmaY=side)
    ridges: Array = soft - np.maximum(np.minimum(np.roll(soft, side, 0), np.roll(soft, -side, 0)), 0)
    return ridges


def is_on_a_tank(points: Array, within_mm: float, tanks: Sequence[Outline]) -> Array:
    """Per point."""
    near = beside(tanks, shapely.MultiPoint(points).envelope, within_mm)
    areas = np.array([tank.area for tank in near], object)
    return np.asarray(shapely.dwithin(areas[:, None], shapely.points(points), within_mm).any(axis=0))


def _evidence(strip: Array, other_marks: Sequence[Array], seen: Observation) -> Array:
    """For the line being at each place of the strip's part ahead. Other ink says little either way."""
    (gained, before), middle, behind = seen.darkness_at(strip), len(ACROSS) // 2, np.s_[: -len(AHEAD)]
    profile = np.median(gained[middle - 12 : middle + 13, behind], axis=1)
    ridges = _ridges(gained, ACROSS_MM * float((profile > (profile.max() + profile.min()) / 2).sum()))
    ridges -= np.median(ridges[::4])
    noise = np.maximum(1.5 * cv2.blur(np.median(np.abs(ridges[::4]), axis=0, keepdims=True), (15, 1)), 0.002)
    own = float(np.median(ridges[middle - 2 : middle + 3, behind].max(axis=0)))
    faintest = np.maximum(FAINTEST_SHARE * own, FAINTEST_NOISES * noise)
    old = cv2.dilate(before - np.median(before[::4]), np.ones((7, 1), np.uint8))
    spread = np.maximum(noise, faintest / 2) ** 2 + (OLD_INK_SHARE * old) ** 2
    evidence = np.clip(faintest * (np.minimum(ridges, 3 * faintest) - faintest / 2) / spread, -MOST_PER_MM, MOST_PER_MM)
    for chances in other_marks:
        said = at_points(chances, strip)
        evidence[(cv2.dilate(said, ON_A_MARK) > 0.4) | ((cv2.dilate(said, BESIDE_A_MARK) > 0.4) & (evidence < 0))] = 0
    on_a_blot = cv2.morphologyEx(at_points(seen.other_ink, strip), cv2.MORPH_OPEN, A_BLOT) > 0
    evidence[on_a_blot & (evidence < 0)] *= ON_A_BLOT
    evidence[at_points(seen.out_of_sight, strip, outside=1) > 0] = 0
    ahead: Array = (evidence[:, -len(AHEAD) :] - COST_PER_MM) * ALONG_MM
    return ahead


def _carried_on(line: Array, other_marks: Sequence[Array], seen: Observation) -> Array:
    """From its last point, by the gentle curves that its ink bears out."""
    for _ in range(MOST_LOOKS):
        astray = min(round(ASTRAY_MM / ALONG_MM), len(line) // 6)
        course = _course(trusted := line[: len(line) - astray])
        strip = course + ACROSS[:, None, None] * normals(course)
        evidence = _evidence(strip, other_marks, seen)
        totals = evidence[WAYS, np.arange(len(AHEAD))].cumsum(axis=1) - COSTS_OF_WAYS[:, None]
        way, last = np.unravel_index(totals.argmax(), totals.shape)
        if totals[way, last] < ENOUGH + max(totals[:, : astray + 1].max(), 0):
            break
        steps = np.arange(min(last + 1, 2 * len(AHEAD) // 3))
        line = np.vstack([trusted, strip[WAYS[way, steps], steps - len(AHEAD)]])
        if AHEAD[last] < AHEAD_MM / 3:
            break
    return line


def _out_the_far_side(line: Array, seen: Observation) -> Array:
    """Through a tank just ahead and its scribble, if ink runs unbroken to where the line shows by itself again."""
    course = _course(trusted := line[: len(line) - min(4, len(line) // 6)])[: round(WIDEST_WRECK_MM / ALONG_MM)]
    ahead = np.arange(len(course)) * ALONG_MM - SHORTEST_MM
    is_inside = is_on_a_tank(course, 0, seen.old_tanks) & (ahead > 0)
    if not is_inside.any():
        return line
    ways = course + (SWERVES[:, None] * np.maximum(ahead, 0))[..., None] * normals(course)
    is_beyond = np.logical_or.accumulate(is_inside) & ~is_on_a_tank(course, ALONG_MM, seen.old_tanks)
    shows = shows_by_itself(ways, int((ahead <= 0).sum()), seen) & is_beyond
    if shows[way := shows.sum(axis=1).argmax()].sum() * ALONG_MM < LEAST_TAIL_MM:
        return line
    return np.vstack([trusted, ways[way, (ahead > 0) & (ahead <= ahead[shows[way]].max())]])


def with_faint_ends(line_mm: Array, seen: Observation, new: Sequence[Outline]) -> Array:
    """An end that may be the start goes no further than a `new` tank, with its trail behind; the start, than any."""
    line, layers = resampled(line_mm, ALONG_MM), seen.layers
    if seen.earlier_dark is None or len(line) * ALONG_MM < SHORTEST_MM:
        return line_mm
    is_longer = False
    for _ in range(2):
        line = line[::-1]
        fade = fade_of(resampled(line, FINE_MM), seen)
        if fade > -TOWARD_THE_TAIL and len(longer := _out_the_far_side(line, seen)) > len(line):
            line, is_longer = longer, True
        stops = [*new] * (fade < TOWARD_THE_TAIL) + seen.old_tanks * (fade < -TOWARD_THE_TAIL)
        has_run_back = fade < TOWARD_THE_TAIL and is_on_a_tank(line[-round(RUN_BACK_MM / ALONG_MM) :], 0.5, new).any()
        if has_run_back or is_on_a_tank(line[-1:], AT_A_TANK_MM, stops).any():
            continue
        # A tail is often taken for a dash.
        may_be_a_trail = not layers.has_history or is_on_a_tank(line[-1:], LONGEST_TRAIL_MM, new).any()
        others = OTHER_MARKS if may_be_a_trail else OTHER_MARKS - {Layer.DASH}
        longer = _carried_on(line, [layers[layer] for layer in others if layers.has_any(layer, 0.4)], seen)
        if len(longer) > len(line):
            is_stopped = is_on_a_tank(longer[len(line) :], 0.5, stops)
            line, is_longer = longer[: len(line) + is_stopped.argmax()] if is_stopped.any() else longer, True
    return line if is_longer else line_mm
