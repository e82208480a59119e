"""Circles, dashes, lines and words lifted from real pages, to be drawn again in simulated games."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import median_filter

from calibration.simulator.ink import Line, Stamp
from calibration.simulator.real_pages import RealPage, corners_of, read_pages
from referee.model.curves import Array, heading, length, normals, resampled, smoothed

CLEAR_OF_RULING = 1.7  # a paler pen cannot be lifted without the ruling under it


@dataclass(frozen=True)
class RealInk:
    """Circles, dashes and words are lines in their page's pixels, each with the stamp of its own ink."""

    pages: list[RealPage] = field(default_factory=list)
    circles: list[Line] = field(default_factory=list)
    dashes: list[Line] = field(default_factory=list)
    words: list[Line] = field(default_factory=list)
    pressures: list[Array] = field(default_factory=list)  # along real lines, a sample a pixel


def _darkness_at(page: RealPage, points_px: Array) -> Array:
    dark: Array = cv2.remap(page.dark, points_px.astype(np.float32), None, cv2.INTER_LINEAR).astype(np.float32)
    return dark


def ring_in(page: RealPage, box: Array) -> tuple[Array, float]:
    """The centre line of the circle in a box, and the width of its ink."""
    reaches, radii = np.linspace(0.5, 1.35, 60), np.ptp(box, axis=0) / 2
    spokes = heading(np.linspace(0, 2 * np.pi, 72, endpoint=False)) * radii
    dark = _darkness_at(page, box.mean(axis=0) + spokes[:, None] * reaches[:, None])
    ridge = (cv2.blur(dark, (3, 3)) * np.exp(-0.5 * ((reaches - 0.92) / 0.3) ** 2)).argmax(axis=1)
    reach = smoothed(median_filter(reaches[ridge], 7, mode="wrap"), 1, closed=True)
    inked = (dark > dark.max(axis=1, keepdims=True) / 2) & (np.abs(reaches - reach[:, None]) < 0.2)
    width = np.median(inked.sum(axis=1)) * (reaches[1] - reaches[0]) * radii.mean()
    return box.mean(axis=0) + spokes * reach[:, None], max(1.5, float(width))


def _lifted(page: RealPage, path_px: Array, width_px: float, filled: bool = False) -> Line:
    """The ink along a path, or within it, without the ruling round it."""
    low = np.maximum(path_px.min(axis=0) - 2 * width_px - 2, 0).astype(int)
    high = (path_px.max(axis=0) + 2 * width_px + 3).astype(int)
    dark = page.dark[low[1] : high[1], low[0] : high[0]]
    kept, points = np.zeros(dark.shape, np.uint8), [np.rint(path_px - low).astype(np.int32)]
    cv2.polylines(cv2.fillPoly(kept, points, 1) if filled else kept, points, False, 1, round(2 * width_px + 1))
    kept &= cv2.dilate((dark > 1.1 * page.ruling_level).view(np.uint8), np.ones((3, 3), np.uint8))
    cover = np.minimum(dark * kept / max(float(np.percentile(dark * kept, 99)), 1), 1).astype(np.float32)
    return Line(path_px, np.full(len(path_px), width_px), np.ones(len(path_px)), Stamp(cover, path_px - low))


def _dashes(page: RealPage) -> Iterator[Line]:
    """Short, thin pieces of ink that lie wholly along a line that is labelled as dashed."""
    beside = np.zeros(page.dark.shape, np.uint8)
    cv2.polylines(beside, [line.astype(np.int32) for line in page.dashed_lines], False, 1, round(page.circle_px / 3))
    ink = (page.dark > max(1.1 * page.ruling_level, page.pen_level / 2)).view(np.uint8)
    for contour in cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = contour[:, 0].astype(float)
        if len(points) > 24 and beside[contour[:, 0, 1], contour[:, 0, 0]].all():
            axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
            along, across = ((points - points.mean(axis=0)) @ axes.T).T
            curve = np.polynomial.Polynomial.fit(along, across, 2)
            half = np.abs(across - curve(along))
            if np.ptp(along) > 8 * (half.mean() + 0.5) and half.max() < 2 * half.mean() + 0.7:
                steps = np.linspace(along.min() + half.mean(), along.max() - half.mean(), 20)
                path = np.column_stack([steps, curve(steps)]) @ axes + points.mean(axis=0)
                yield _lifted(page, path, 2 * half.mean() + 1)


def _pressures(page: RealPage) -> Iterator[Array]:
    for start, end in (pair for line in page.lines for pair in pairwise(line)):
        if length(np.array([start, end])) > 2 * page.circle_px:
            path = resampled(np.array([start, end]), 1)
            across = np.arange(-page.circle_px / 6, page.circle_px / 6)[:, None] * normals(path)[:, None]
            darkest = _darkness_at(page, path[:, None] + across).max(axis=1)
            if np.percentile(darkest, 5) > page.ruling_level:
                yield np.minimum(darkest / np.percentile(darkest, 80), 1)


@cache
def real_ink(folder: Path | None, held_out: bool) -> RealInk:
    """None at all without a folder."""
    ink = RealInk(read_pages(folder, held_out) if folder else [])
    for page in ink.pages:
        if page.pen_level > CLEAR_OF_RULING * page.ruling_level:
            for ring, width in (ring_in(page, box) for box in page.circles):
                ink.circles.append(_lifted(page, np.vstack([ring, ring[:1]]), width))
            size = page.pixels.shape[1::-1]
            words = (box for box in page.words if (box[1] < size).all() and np.ptp(box, axis=0).min() > 10)
            ink.words.extend(_lifted(page, corners_of(box), 1.0, filled=True) for box in words)
            ink.dashes.extend(_dashes(page))
            ink.pressures.extend(_pressures(page))
    return ink
