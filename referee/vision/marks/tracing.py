"""Follows long lines through crossings. A flick mostly bends slowly, so the smoothest way on is tried first."""

import math
from itertools import starmap
from operator import attrgetter, mul
from typing import NamedTuple

import cv2
import numpy as np

from referee.model.curves import Array, heading, length, resampled
from referee.vision.ink.masks import at_points
from referee.vision.page.light import PX_PER_MM

STEP_MM = 1.5
ACROSS_STEPS, ACROSS_STEP_MM = 14, 0.125  # looked at to each side of the line
BEAM, BEAM_DEPTH = 8, 3.5
ON_LINE = 0.27
PLAIN_INK = 0.32  # the chance given to any ink: enough to steer by, but it earns a line nothing
GIVE_UP = 5.0  # this far below its best, a line has ended
# Per step, how freely a stroke's offset (mm), heading (radians) and curvature (per mm) change.
Drift = tuple[float, float, float]
STIFF: Drift = (0.012**2, 0.002**2, 0.00012**2)
SUPPLE: Drift = (0.03**2, 0.06**2, 0.025**2)  # a hook, or a line drawn slowly
# A covariance of those three is kept as its upper triangle, row by row. At this size plain numbers beat arrays.
Covariance = tuple[float, float, float, float, float, float]
AT_SEED: Covariance = (0.15**2, 0, 0, 0.08**2, 0, 0.004**2)
ON_THE_LINE: Covariance = (0.05**2, 0, 0, 0.027**2, 0, 0.0013**2)
INTO_A_BEND: Covariance = (0.1**2, 0, 0, 0.1**2, 0, 0.03**2)
BEND_STEPS = 4  # a stiff line may have gone astray this long before it ended
GAP_IN_A_BEND_MM = 3.0
OTHER_LINE_MM = 1.5  # a line that gets this far from another is not the same one
REWARD = 1.0  # for a step on ink, less the surprise at where the ink lay
MOST_STEPS = 420
_ACROSS_PX = PX_PER_MM * np.array([(1, i * ACROSS_STEP_MM) for i in range(-ACROSS_STEPS, ACROSS_STEPS + 1)], np.float32)


class _Track(NamedTuple):
    x: float
    y: float
    angle: float
    curvature: float
    covariance: Covariance
    score: float = 0.0
    lost_mm: float = 0.0
    earlier: "_Track | None" = None

    def path(self) -> Array:
        points, track = [(self.x, self.y)], self.earlier
        while track is not None:
            points.append((track.x, track.y))
            track = track.earlier
        return np.array(points[::-1])

    def advanced(self, drift: Drift) -> "_Track":
        """One step on, by dead reckoning."""
        oo, oh, oc, hh, hc, cc = self.covariance
        step, half_square, turn = STEP_MM, STEP_MM**2 / 2, self.curvature * STEP_MM
        with_o, with_h, with_c = (
            a + step * b + half_square * c for a, b, c in ((oo, oh, oc), (oh, hh, hc), (oc, hc, cc))
        )
        covariance = (
            with_o + step * with_h + half_square * with_c + drift[0], with_h + step * with_c, with_c,
            hh + 2 * step * hc + step**2 * cc + drift[1], hc + step * cc,
            cc + drift[2],
        )  # fmt: skip
        x, y = self.x + step * math.cos(self.angle + turn / 2), self.y + step * math.sin(self.angle + turn / 2)
        return _Track(x, y, self.angle + turn, self.curvature, covariance, self.score, self.lost_mm, self)

    def onto(self, offset: float, error: float, strength: float) -> "_Track | None":
        """Drawn toward a line that lies this far aside, unless that is too far to be its own."""
        oo, oh, oc, hh, hc, cc = self.covariance
        spread = oo + error**2
        if (surprise := offset**2 / spread) >= 12:
            return None
        o, h, c = oo / spread, oh / spread, oc / spread
        gained = REWARD * min(1, 3 * (strength - PLAIN_INK)) - 0.35 * surprise - 0.1 * math.log(spread / 0.007)
        x, y = self.x - math.sin(self.angle) * o * offset, self.y + math.cos(self.angle) * o * offset
        narrowed = (oo - o * oo, oh - o * oh, oc - o * oc, hh - h * oh, hc - h * oc, cc - c * oc)
        angle, curvature = self.angle + h * offset, self.curvature + c * offset
        return _Track(x, y, angle, curvature, narrowed, self.score + gained, 0, self.earlier)


def _ridges(profile: list[float]) -> list[tuple[float, float, float]]:
    """Offset, error and strength of each line that a profile crosses. Merged lines make a broad, vague one."""
    found: list[tuple[float, float, float]] = []
    for i, peak in enumerate(profile[1:-1], 1):
        if peak > ON_LINE and profile[i - 1] < peak >= profile[i + 1]:
            low = high = i
            while low > 0 and 0.5 * peak < profile[low - 1] <= profile[low] + 0.05:
                low -= 1
            while high < len(profile) - 1 and 0.5 * peak < profile[high + 1] <= profile[high] + 0.05:
                high += 1
            ridge = profile[low : high + 1]
            offset = (sum(map(mul, ridge, range(low, high + 1))) / sum(ridge) - ACROSS_STEPS) * ACROSS_STEP_MM
            if not found or abs(offset - found[-1][0]) > ACROSS_STEP_MM:
                found.append((offset, 0.07 + 0.6 * max(0.0, len(ridge) * ACROSS_STEP_MM - 0.65), peak))
    return found


def _profiles(chance: Array, tracks: list[_Track]) -> list[list[float]]:
    """Across each track's head."""
    frames = np.array([((t.x, t.y), (-math.sin(t.angle), math.cos(t.angle))) for t in tracks], np.float32)
    profiles: list[list[float]] = cv2.remap(chance, _ACROSS_PX @ frames, None, cv2.INTER_LINEAR).tolist()
    return profiles


def _best_few(tracks: list[_Track]) -> list[_Track]:
    beam: dict[tuple[int, int, int], _Track] = {}
    tracks.sort(key=attrgetter("score"), reverse=True)
    for track in tracks:
        if len(beam) == BEAM or track.score <= tracks[0].score - BEAM_DEPTH:
            break
        beam.setdefault((round(track.x * 4), round(track.y * 4), round(track.angle * 60)), track)
    return list(beam.values())


def _follow(
    chance: Array, obscured: Array | None, start: _Track, longest_gap_mm: float, drift: Drift = STIFF
) -> _Track:
    """A beam of Kalman filters, each choosing among the lines ahead of it."""
    beam, best, (rows, columns) = [start], start, chance.shape
    for _ in range(MOST_STEPS):
        ahead, children = [track.advanced(drift) for track in beam], []
        for track, profile in zip(ahead, _profiles(chance, ahead), strict=True):
            row, column = round(track.y * PX_PER_MM), round(track.x * PX_PER_MM)
            is_unseen = obscured is not None and 0 <= row < rows and 0 <= column < columns and obscured[row, column]
            lost = track.lost_mm + STEP_MM * (0.15 if is_unseen else 1)
            if lost <= longest_gap_mm:
                children.append(track._replace(score=track.score - (0.1 if is_unseen else 0.7), lost_mm=lost))
            children += filter(None, starmap(track.onto, _ridges(profile)))
        beam = _best_few(children)
        if not beam or beam[0].score < best.score - GIVE_UP:
            break
        best = beam[0] if beam[0].score > best.score else best
    return best


def _turned_back(track: _Track, steps: int) -> _Track:
    """Facing the other way, from a few steps before the end, where the line is better known."""
    for _ in range(steps):
        track = track.earlier or track
    return _Track(track.x, track.y, track.angle + math.pi, -track.curvature, ON_THE_LINE)


def _leaving(point_mm: Array, way: Array, covariance: Covariance) -> _Track:
    return _Track(float(point_mm[0]), float(point_mm[1]), math.atan2(way[1], way[0]), 0, covariance)


def _round_the_bend(chance: Array, obscured: Array | None, path: Array) -> Array:
    """The path, carried on from its last point for as long as its ink goes on, however that turns."""
    if len(path) < 3:
        return path
    fork = max(1, len(path) - 1 - BEND_STEPS)
    start = _leaving(path[fork], path[fork] - path[fork - 1], INTO_A_BEND)
    bend = _follow(chance, obscured, start, GAP_IN_A_BEND_MM, SUPPLE).path()
    if len(bend) <= len(path) - fork:
        return path
    whole = np.vstack([path[:fork], bend])
    # A line may end on another, which then runs on both ways.
    beyond = min(len(bend) - 1, 3 * BEND_STEPS)
    back = _follow(chance, None, _leaving(bend[beyond], bend[beyond - 1] - bend[beyond], AT_SEED), GAP_IN_A_BEND_MM)
    return path if np.hypot(*(whole - (back.x, back.y)).T).min() > OTHER_LINE_MM else whole


def trace_from(chance: Array, obscured: Array, seed_mm: Array, angle: float, longest_gap_mm: float) -> Array:
    """The whole line through a seed: a short way on to learn its heading, back to one end, then on to the other."""
    ahead = _follow(chance, obscured, _leaving(seed_mm, heading(angle), AT_SEED), longest_gap_mm)
    path = ahead.path()
    settled = min(len(path) - 1, 10)
    behind = _follow(chance, obscured, _turned_back(ahead, len(path) - 1 - settled), longest_gap_mm).path()
    return np.vstack([behind[::-1], path[settled + 1 :]]) if len(behind) > settled else path


def seeds_on(chance: Array, reach_mm: float) -> tuple[Array, Array]:
    """Points on the lines with their headings, those on a clean, lone stretch first."""
    points = np.column_stack(np.divmod(np.flatnonzero(chance[::2] > 0.55), chance.shape[1])[::-1]) * (1, 2) / PX_PER_MM
    points = points[:: max(1, len(points) // 4000)]
    if not len(points):
        return points, np.zeros(0)
    angles = np.linspace(0, np.pi, 36, endpoint=False)
    reach = np.array([-3, -2, -1, 1, 2, 3]) * reach_mm / 3
    rays = (heading(angles) * reach[:, None, None]).reshape(-1, 2)
    around = np.tile(points.astype(np.float32), len(rays)).reshape(len(points), -1, 2) + rays.astype(np.float32)
    support = at_points(chance, around).reshape(len(points), len(reach), -1).mean(axis=1)
    sharpened = support**4 @ heading(2 * angles)
    order = np.argsort(2 * support.mean(axis=1) - support.max(axis=1), kind="stable")
    return points[order], np.arctan2(sharpened[order, 1], sharpened[order, 0]) / 2


def trace_lines(chance: Array, obscured: Array, longest_gap_mm: float, are_few: bool = False) -> list[Array]:
    """Rough centre lines. Lines may share a stretch, but each must have some of its own.

    Unless they `are_few`, a line that bends where it is `obscured` would come out as another.
    """
    claimed, tried = np.zeros(chance.shape, np.uint8), np.zeros(chance.shape, np.uint8)
    lines = []
    seeds, angles = seeds_on(chance, 3.0)
    for seed, angle, (column, row) in zip(seeds, angles, np.rint(seeds * PX_PER_MM).astype(int).tolist(), strict=True):
        if tried[row, column]:
            continue
        path = trace_from(chance, obscured, seed, angle, longest_gap_mm)
        for _ in range(2):
            path = _round_the_bend(chance, obscured if are_few else None, path)[::-1]
        cv2.circle(tried, (column, row), 5, 1, -1)
        if length(path) < 2 * STEP_MM:
            continue
        dense, pixels = resampled(path, 0.5), [np.rint(path * PX_PER_MM * 8).astype(np.int32)]
        own_mm = 0.5 * float(((at_points(claimed, dense) == 0) * (at_points(chance, dense) > PLAIN_INK + 0.1)).sum())
        cv2.polylines(tried, pixels, False, 1, 4, shift=3)
        if own_mm > max(2.5, min(0.15 * length(path), 12)):
            cv2.polylines(claimed, pixels, False, 1, 3, shift=3)
            lines.append(path)
    return lines
