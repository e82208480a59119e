"""Follows long lines through crossings. A flick bends slowly, so the smoothest way on is the right one."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.curves import Array, heading, length, resampled
from referee.marks.segment import at_points
from referee.page.light import PX_PER_MM

STEP_MM = 1.5
ACROSS_MM = np.linspace(-1.75, 1.75, 29)
BEAM, BEAM_DEPTH = 8, 3.5
ON_LINE = 0.27
PLAIN_INK = 0.32  # the chance given to any ink: enough to steer by, but it earns a line nothing
GIVE_UP = 5.0  # this far below its best, a line has ended
# Per step, how freely a stroke's offset (mm), heading (radians) and curvature (per mm) change.
DRIFT = np.diag([0.012, 0.002, 0.00012]) ** 2
AT_SEED = np.diag([0.15, 0.08, 0.004]) ** 2
ADVANCE = np.array([[1, STEP_MM, STEP_MM**2 / 2], [0, 1, STEP_MM], [0, 0, 1]])
REWARD = 1.0  # for a step on ink, less the surprise at where the ink lay
MOST_STEPS = 420


@dataclass(frozen=True, eq=False)
class _Track:
    at: Array
    angle: float
    curvature: float
    covariance: Array
    score: float = 0.0
    lost_mm: float = 0.0
    earlier: "_Track | None" = None

    def path(self) -> Array:
        points, track = [self.at], self.earlier
        while track is not None:
            points.append(track.at)
            track = track.earlier
        return np.array(points[::-1])


def _ridges(profile: list[float]) -> list[tuple[float, float, float]]:
    """Offset, error and strength of each line that a profile crosses. Merged lines make a broad, vague one."""
    found: list[tuple[float, float, float]] = []
    step = float(ACROSS_MM[1] - ACROSS_MM[0])
    for i in range(1, len(profile) - 1):
        if profile[i] > ON_LINE and profile[i - 1] < profile[i] >= profile[i + 1]:
            low = high = i
            while low > 0 and 0.5 * profile[i] < profile[low - 1] <= profile[low] + 0.05:
                low -= 1
            while high < len(profile) - 1 and 0.5 * profile[i] < profile[high + 1] <= profile[high] + 0.05:
                high += 1
            mass = sum(profile[low : high + 1])
            centre = sum(j * profile[j] for j in range(low, high + 1)) / mass
            ridge = (
                float(ACROSS_MM[0]) + centre * step,
                0.07 + 0.6 * max(0.0, (high - low + 1) * step - 0.65),
                profile[i],
            )
            if not found or abs(ridge[0] - found[-1][0]) > step:
                found.append(ridge)
    return found


def _follow(chance: Array, obscured: Array, start: _Track, longest_gap_mm: float) -> _Track:
    """A beam of Kalman filters, each choosing among the lines ahead of it."""
    beam, best = [start], start
    for _ in range(MOST_STEPS):
        angles = np.array([track.angle + track.curvature * STEP_MM for track in beam])
        places = np.array([track.at for track in beam]) + STEP_MM * heading(
            (angles + [track.angle for track in beam]) / 2
        )
        sideways = heading(angles + np.pi / 2)
        profiles = at_points(chance, places[:, None] + ACROSS_MM[:, None] * sideways[:, None]).tolist()
        unseen, children = at_points(obscured, places).tolist(), []
        for i, track in enumerate(beam):
            covariance = ADVANCE @ track.covariance @ ADVANCE.T + DRIFT
            lost = track.lost_mm + STEP_MM * (0.15 if unseen[i] else 1)
            if lost <= longest_gap_mm:
                score = track.score - (0.1 if unseen[i] else 0.7)
                children.append(_Track(places[i], angles[i], track.curvature, covariance, score, lost, track))
            for offset, error, strength in _ridges(profiles[i]):
                spread = covariance[0, 0] + error**2
                if (surprise := offset**2 / spread) < 12:
                    gain = covariance[0] / spread
                    score = (
                        track.score
                        + REWARD * min(1, 3 * (strength - PLAIN_INK))
                        - 0.35 * surprise
                        - 0.1 * np.log(spread / 0.007)
                    )
                    at, angle = places[i] + sideways[i] * gain[0] * offset, angles[i] + gain[1] * offset
                    narrowed = covariance - gain[:, None] * covariance[0]
                    children.append(_Track(at, angle, track.curvature + gain[2] * offset, narrowed, score, 0, track))
        beam, places_taken = [], set()
        for child in sorted(children, key=lambda child: -child.score):
            place = (*np.rint(child.at * 4).tolist(), round(child.angle * 60))
            if (
                place not in places_taken
                and len(beam) < BEAM
                and (not beam or child.score > beam[0].score - BEAM_DEPTH)
            ):
                beam.append(child)
                places_taken.add(place)
        if not beam or beam[0].score < best.score - GIVE_UP:
            break
        best = max(best, beam[0], key=lambda track: track.score)
    return best


def _turned_back(track: _Track, steps: int) -> _Track:
    """Facing the other way, from a few steps before the end, where the line is better known."""
    for _ in range(steps):
        track = track.earlier or track
    return _Track(track.at, track.angle + np.pi, -track.curvature, AT_SEED / 9)


def trace_from(chance: Array, obscured: Array, seed_mm: Array, angle: float, longest_gap_mm: float) -> Array:
    """The whole line through a seed: a short way on to learn its heading, back to one end, then on to the other."""
    ahead = _follow(chance, obscured, _Track(seed_mm, angle, 0, AT_SEED), longest_gap_mm)
    path = ahead.path()
    settled = min(len(path) - 1, 10)
    behind = _follow(chance, obscured, _turned_back(ahead, len(path) - 1 - settled), longest_gap_mm).path()
    return np.vstack([behind[::-1], path[settled + 1 :]]) if len(behind) > settled else path


def _seeds(chance: Array) -> tuple[Array, Array]:
    """Points on the lines with their headings, those on a clean, lone stretch first."""
    points = np.argwhere(chance[::2] > 0.55)[:, ::-1] * (1, 2) / PX_PER_MM
    points = points[:: max(1, len(points) // 4000)]
    if not len(points):
        return points, np.zeros(0)
    angles = np.linspace(0, np.pi, 36, endpoint=False)
    reach = np.array([-3, -2, -1, 1, 2, 3.0])
    rays = (heading(angles)[:, None] * reach[:, None]).reshape(-1, 2)
    support = at_points(chance, points[:, None] + rays).reshape(len(points), len(angles), -1).mean(axis=2)
    sharpened = support**4 @ heading(2 * angles)
    order = np.argsort(2 * support.mean(axis=1) - support.max(axis=1), kind="stable")
    return points[order], np.arctan2(sharpened[order, 1], sharpened[order, 0]) / 2


def trace_lines(chance: Array, obscured: Array, longest_gap_mm: float) -> list[Array]:
    """Rough centre lines. Lines may share a stretch, but each must have some of its own."""
    claimed, tried = np.zeros(chance.shape, np.uint8), np.zeros(chance.shape, np.uint8)
    lines = []
    for seed, angle in zip(*_seeds(chance), strict=True):
        column, row = np.rint(seed * PX_PER_MM).astype(int)
        if tried[row, column]:
            continue
        path = trace_from(chance, obscured, seed, angle, longest_gap_mm)
        cv2.circle(tried, (int(column), int(row)), 5, 1, -1)
        if length(path) < 2 * STEP_MM:
            continue
        dense, pixels = resampled(path, 0.5), [np.rint(path * PX_PER_MM * 8).astype(np.int32)]
        own_mm = 0.5 * float(((at_points(claimed, dense) == 0) * (at_points(chance, dense) > PLAIN_INK + 0.1)).sum())
        cv2.polylines(tried, pixels, False, 1, 4, shift=3)
        if own_mm > max(2.5, min(0.15 * length(path), 12)):
            cv2.polylines(claimed, pixels, False, 1, 3, shift=3)
            lines.append(path)
    return lines
