"""Where a later photo lies on the sheet: guess, refine, and keep the guess under which the old ink is all there."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from referee.curves import Array
from referee.marks.layers import Layer
from referee.marks.segment import grown, segment
from referee.page import search
from referee.page.align import COARSE_TO_FINE_MM, Anchor, aligned, softened
from referee.page.flatten import Flat, Pyramid, deskewed, flattened
from referee.page.light import PX_PER_MM, darkness
from referee.seeing.framing import Hints, first_frame
from referee.seeing.sheet import Sheet
from referee.warp import Warp, projected

CONVINCING = 0.88  # a fit this good ends the search
LEAST_INK_PX = 60  # with less there is nothing to align by


@dataclass(frozen=True, eq=False)
class Placement:
    warp: Warp
    flat: Flat
    fit: float  # up to 1, if all the old ink in view is where it should be


def _likeness(first: Array, second: Array) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).sum() / np.sqrt((first * first).sum() * (second * second).sum() + 1e-9))


def _fit(known: Array, dark: Array, in_view: Array, ink: Array) -> float:
    """The share of the old ink in view that has darkness on it, above what lies just beside it."""
    places = np.flatnonzero((ink & in_view)[::2])
    if len(places) < LEAST_INK_PX / 2:
        return 0.0
    old, now = known[::2].ravel()[places], cv2.dilate(dark, np.ones((3, 3), np.uint8))[::2].ravel()[places]
    strong = old > 0.5 * np.median(old)
    gain = np.clip(np.percentile(now / np.maximum(old, 0.02), 60), 0.45, 1.0)
    found = float((now[strong] > 0.55 * gain * old[strong]).mean())
    beside = grown(ink[::2, ::2], 1.25) & in_view[::2, ::2]
    shape = _likeness(known[::2, ::2][beside], dark[::2, ::2][beside])
    return found * min(1.0, 0.3 + shape) * min(1.0, 0.8 + len(places) / float(ink[::2].sum()))


def _is_sane(warp: Warp, photo: Pyramid) -> bool:
    """Not mirrored, not edge-on, and not shrunk to a dot."""
    points = warp.lattice(5)
    depth = points @ warp.homography[2, :2] + warp.homography[2, 2]
    if not np.isfinite(warp.homography).all() or (depth * depth[12]).min() <= 0.15 * depth[12] ** 2:
        return False
    origin, *steps = projected(points[12] + np.array([[0, 0], [1, 0], [0, 1]]), warp.homography)
    axes = np.array(steps) - origin
    stretch = np.linalg.svd(axes, compute_uv=False)
    return bool(
        np.linalg.det(axes) > 0
        and stretch[0] < 2.5 * stretch[1]
        and stretch[1] * max(warp.size_mm) > 0.12 * max(photo.size_px)
    )


def _refined(photo: Pyramid, sheet: Sheet, warp: Warp, passes: int) -> Placement:
    flat = flattened(photo, warp, sheet.has_edges)
    best = Placement(warp, flat, 0.0)
    for _ in range(passes):
        warp = aligned(sheet.anchor, flat.dark, flat.in_view, warp).warp
        if not _is_sane(warp, photo):
            break
        flat = flattened(photo, warp, sheet.has_edges)
        fit = _fit(sheet.anchor.dark, flat.dark, flat.in_view, sheet.ink)
        improved, best = (
            fit > best.fit + 0.02,
            max(best, Placement(warp, flat, fit), key=lambda placement: placement.fit),
        )
        if fit > 0.97 or fit < 0.3 or not improved:
            break
    return best


def _quick_guesses(photo: Pyramid, corners_px: Array | None, sheet: Sheet) -> list[Warp]:
    """The camera has not moved, or the corners are the sheet's; the likeliest first."""
    guesses = [sheet.page.warp]
    if corners_px is not None and sheet.has_edges:
        guesses += [
            Warp.from_corners(sheet.page.warp.size_mm, np.roll(corners_px, turns, axis=0)) for turns in range(4)
        ]
    known, px_per_mm = softened(sheet.anchor.dark * sheet.ink, 2.0)

    def promise(warp: Warp) -> float:
        page, in_view = deskewed(photo, warp, px_per_mm)
        dark = darkness(page, round(9 * px_per_mm)) * in_view
        rows, columns = np.minimum(dark.shape, known.shape) - 4
        return _likeness(known[4:rows, 4:columns], cv2.GaussianBlur(dark, (0, 0), 2 * px_per_mm)[4:rows, 4:columns])

    return sorted((warp for warp in guesses if _is_sane(warp, photo)), key=promise, reverse=True)


def _searched_guesses(photo: Pyramid, corners_px: Array | None, sheet: Sheet) -> Iterator[Warp]:
    """From the ink alone: for a photo with no edges in view, or with the wrong ones found."""
    own = first_frame(photo, corners_px, Hints()).warp
    flat = flattened(photo, own, corners_px is not None)
    layers = segment(flat.image)
    ink, view = layers[Layer.INK] * flat.in_view, flat.in_view & (layers[Layer.HIDDEN] < 0.5)
    size_mm, known = sheet.page.warp.size_mm, sheet.ink.astype(np.float32)
    drawn, anchor = Pyramid(np.dstack([ink, view.astype(np.float32)])), Anchor(known, size_mm)
    in_px = np.diag([PX_PER_MM, PX_PER_MM, 1])

    def polished(homography: Array) -> tuple[float, Warp] | None:
        """Straightened on the two maps of ink, which hold no ruling and no shadows."""
        warp, fit = Warp(size_mm, in_px @ homography), 0.0
        for blurs_mm in ((6.0, 3.0), COARSE_TO_FINE_MM[:2], ()):
            if not _is_sane(warp, drawn):
                return None
            both, in_view = deskewed(drawn, warp)
            dark, usable = np.ascontiguousarray(both[..., 0]) * in_view, in_view & (both[..., 1] > 0.5)
            if blurs_mm:
                warp = aligned(anchor, dark, usable, warp, blurs_mm, bends=False).warp.flat()
        near = grown(sheet.ink[::4, ::4], 0.5) & usable[::4, ::4]
        if near.sum() > 20:
            old, new = (cv2.GaussianBlur(image, (0, 0), 1.2 * PX_PER_MM)[::4, ::4][near] for image in (known, dark))
            fit = _likeness(old, new) * min(1.0, 0.6 + float((sheet.ink & usable).sum() / sheet.ink.sum()))
        return fit, warp.followed_by(own.homography @ np.linalg.inv(in_px))

    for guesses in (search.by_features(known, ink), search.by_sweeping(known, ink, view)):
        ranked = sorted(filter(None, map(polished, guesses)), key=lambda found: -found[0])
        yield from (warp for fit, warp in ranked[:3] if fit > 0.25)


def place(photo: Pyramid, corners_px: Array | None, sheet: Sheet) -> Placement:
    quick = _quick_guesses(photo, corners_px, sheet)
    if sheet.ink.sum() < LEAST_INK_PX:  # a blank sheet: its corners, the nearest way round, are all there is
        last = sheet.page.warp.corners_px
        guesses = [warp for warp in quick if warp is not sheet.page.warp] or [sheet.page.warp]
        warp = min(guesses, key=lambda warp: float(np.abs(warp.corners_px - last).sum()))
        return Placement(warp, flattened(photo, warp, sheet.has_edges), 1.0)
    best = _refined(photo, sheet, quick[0] if quick else sheet.page.warp, 3)

    def others() -> Iterator[Warp]:
        yield from quick[1:2]
        yield from _searched_guesses(photo, corners_px, sheet)

    remaining = others()
    while best.fit < CONVINCING and (warp_or_none := next(remaining, None)):
        best = max(best, _refined(photo, sheet, warp_or_none, 3), key=lambda placement: placement.fit)
    return best
