"""Where a later photo lies on the sheet: guess, refine, and keep the guess under which the old ink is all there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import Warp, projected
from referee.vision.framing import Hints, first_frame
from referee.vision.ink.changes import gained_ink
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import dilated
from referee.vision.ink.segment import segment
from referee.vision.page.flatten import Pyramid, flattened, sketched
from referee.vision.page.light import PX_PER_MM
from referee.vision.page.prepared import Prepared
from referee.vision.registration import search
from referee.vision.registration.align import COARSE_TO_FINE_MM, aligned, softened
from referee.vision.registration.chamfer import InkField, polished
from referee.vision.sheet import Sheet, inked
from referee.vision.spread import halves

CONVINCING = 0.96  # a fit this good ends the search
RIGHT_PLACE = 0.88  # one this good has found the sheet, though a corner may still be millimetres out
WEAK_FIT = 0.75  # one this good, of a sheet whose corners are known, is not worth seconds of sweeping
FAINTEST_INK, PALEST, ABOVE_PAPER = 0.05, 0.15, 2.0  # of darkness; of its own; and times the paper's grain and ruling
FAIR_FIT = 0.6  # a close-up that is taken for the whole sheet fits far worse
LEAST_INK_PX = 60  # with less there is nothing to align by
COARSE_PX_PER_MM = PX_PER_MM / 2
STILL_MM = 8.0  # a page that has moved no further lies under a fixed camera
UNALIGNED_ERROR_MM = 1.0


def unaligned_error_mm(at_mm: Array) -> float:
    return UNALIGNED_ERROR_MM


@dataclass(frozen=True, eq=False)
class Registration:
    warp: Warp
    fit: float  # up to 1, if all the old ink in view is where it should be
    error_mm: Callable[[Array], float] = unaligned_error_mm
    camera_is_still: bool = False
    shown: float = 1.0  # the share of the old ink that is in view

    def is_better_than(self, other: "Registration") -> bool:
        """A tank or two fit any others perfectly, so a small part does not outdo most of the sheet fitting fairly."""
        if self.fit <= other.fit or (other.fit > FAIR_FIT and self.shown < other.shown / 2):
            return False
        return other.fit < RIGHT_PLACE or _is_same(self.warp, other.warp, STILL_MM)


def _likeness(first: Array, second: Array) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).sum() / np.sqrt((first * first).sum() * (second * second).sum() + 1e-9))


def _fit(known: Array, dark: Array, in_view: Array, ink: Array, px_per_mm: float) -> float:
    """The share of the old ink in view that has darkness on it, above what lies just beside it."""
    places = np.flatnonzero(ink & in_view)
    if len(places) < LEAST_INK_PX * (px_per_mm / PX_PER_MM) ** 2:
        return 0.0
    darkest = cv2.dilate(dark, np.ones((3, 3), np.uint8)).ravel()
    old, now = known.ravel()[places], darkest[places]
    strong = old > 0.5 * np.median(old)
    gain = np.clip(np.percentile(now / np.maximum(old, 0.02), 60), 0.45, 1.0)
    # After a scan, a thin line may keep a fifth of its darkness and a filled tank all of it.
    plain = max(FAINTEST_INK, ABOVE_PAPER * np.percentile(darkest[::11][in_view.ravel()[::11]], 80))
    found = float((now > np.clip(plain, PALEST * old, 0.55 * gain * old))[strong].mean())
    beside = np.flatnonzero(dilated(ink, 2.5 * px_per_mm / PX_PER_MM) & in_view)[::3]
    shape = _likeness(known.ravel()[beside], dark.ravel()[beside])
    return found * min(1.0, 0.3 + shape) * min(1.0, 0.8 + len(places) / int(np.count_nonzero(ink)))


def _is_sane(warp: Warp, photo: Pyramid) -> bool:
    """Not edge-on, and not shrunk to a dot."""
    points = warp.lattice(5)
    depth = points @ warp.homography[2, :2] + warp.homography[2, 2]
    if not np.isfinite(warp.homography).all() or (depth * depth[12]).min() <= 0.15 * depth[12] ** 2:
        return False
    origin, *steps = projected(points[12] + np.array([[0, 0], [1, 0], [0, 1]]), warp.homography)
    stretch = np.linalg.svd(np.array(steps) - origin, compute_uv=False)
    return bool(stretch[0] < 2.5 * stretch[1] and stretch[1] * max(warp.size_mm) > 0.12 * max(photo.size_px))


def _refined(photo: Pyramid, sheet: Sheet, warp: Warp) -> Registration:
    """Coarsely, for as long as that helps; then finely, without the new ink, which pulls on the old ink beside it."""
    known, ink = sheet.anchor.halved, sheet.landmarks[::2, ::2]
    dark, in_view = sketched(photo, warp, sheet.has_edges, COARSE_PX_PER_MM)
    rows, columns = np.minimum(dark.shape, ink.shape)
    both, best = np.s_[:rows, :columns], Registration(warp, 0.0)
    for _ in range(3):
        start, warp = warp, aligned(sheet.anchor, dark, in_view, warp, COARSE_TO_FINE_MM[:-1]).warp
        if not _is_sane(warp, photo):
            break
        fine, fine_view = sketched(photo, warp, sheet.has_edges, PX_PER_MM)
        dark, in_view = cv2.pyrDown(fine), np.ascontiguousarray(fine_view[::2, ::2])
        fit = _fit(known[both], dark[both], in_view[both], ink[both], COARSE_PX_PER_MM)
        improved = fit > best.fit + 0.02
        if fit > best.fit:
            best, best_sketch = Registration(warp, fit), (fine, fine_view)
        if fit > 0.97 or fit < 0.3 or not improved or _is_same(start, warp, COARSE_TO_FINE_MM[-1]):
            break
    if best.fit < 0.3:
        return best
    fine, fine_view = best_sketch
    usable = fine_view & ~dilated(gained_ink(fine, sheet.anchor.dark, sheet.ink), 1.0)
    alignment = aligned(sheet.anchor, fine, usable, best.warp, COARSE_TO_FINE_MM[-1:])
    shown = float(fine_view[sheet.landmarks].mean())
    return Registration(alignment.warp, best.fit, alignment.error_mm, shown=shown)


def _ways_round(photo: Pyramid, corners_px: Array | None, sheet: Sheet) -> list[Warp]:
    """If these are the sheet's corners, or its notebook's."""
    if corners_px is None or not sheet.has_edges:
        return []
    quads = [corners_px, *(halves(corners_px) if sheet.has_facing_page else ())]
    ways = (Warp.from_corners(sheet.page.warp.size_mm, np.roll(q, turns, axis=0)) for q in quads for turns in range(4))
    return [warp for warp in ways if _is_sane(warp, photo)]


def _mirrored_guesses(prepared: Prepared, sheet: Sheet) -> list[Warp]:
    """Selfie cameras and some editors mirror a photo."""
    (width, height), corners = prepared.photo.size_px, prepared.corners_px
    flips = np.array([[[-1, 0, width - 1], [0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, -1, height - 1], [0, 0, 1]]])
    unmoved = [warp for warp in map(sheet.page.warp.followed_by, flips) if _is_sane(warp, prepared.photo)]
    return unmoved + _ways_round(prepared.photo, None if corners is None else corners[::-1], sheet)


def _likeliest_first(photo: Pyramid, guesses: list[Warp], sheet: Sheet) -> list[Warp]:
    known, px_per_mm = softened(sheet.anchor.halved * sheet.ink[::2, ::2], 2.5, COARSE_PX_PER_MM)

    def promise(warp: Warp) -> float:
        dark, _ = sketched(photo, warp, True, px_per_mm)
        rows, columns = np.minimum(dark.shape, known.shape) - 4
        return _likeness(known[4:rows, 4:columns], cv2.GaussianBlur(dark, (0, 0), 2 * px_per_mm)[4:rows, 4:columns])

    return sorted(guesses, key=promise, reverse=True)


def _searched_guesses(photo: Pyramid, corners_px: Array | None, sheet: Sheet, thorough: bool) -> Iterator[Warp]:
    """From the ink alone: for a photo with no edges in view, or with the wrong ones found."""
    own = first_frame(photo, corners_px, Hints()).warp
    flat = flattened(photo, own, corners_px is not None)
    layers = segment(flat.image)
    ink, view = (inked(layers, flat) & flat.in_view).astype(np.float32), flat.in_view & (layers[Layer.HIDDEN] < 0.5)
    if np.count_nonzero(ink) < LEAST_INK_PX:
        return
    known = sheet.ink.astype(np.float32)
    polish = partial(polished, InkField(known, sheet.seen), InkField(ink, view))
    hardly_moved = search.by_nudging(np.linalg.solve(own.homography, sheet.page.warp.homography), known)
    given: list[Warp] = []
    quick = search.by_features(known, ink)
    for guesses in (chain(quick, hardly_moved), search.by_sweeping(known, ink, view)) if thorough else [quick]:
        ranked = sorted(map(polish, guesses), key=lambda found: -found[0])
        warps = (Warp(sheet.page.warp.size_mm, own.homography @ homography) for fit, homography in ranked if fit > 0.4)
        fresh = (
            warp
            for warp in warps
            if _is_sane(warp, photo) and not warp.is_mirrored and not any(_is_same(warp, other) for other in given)
        )
        for warp in islice(fresh, 3):
            given.append(warp)
            yield warp


def _is_same(first: Warp, second: Warp, within_mm: float = 2.0) -> bool:
    middle = first.lattice(3) / 2 + np.divide(first.size_mm, 4)
    return bool(np.abs(first.to_px(middle) - second.to_px(middle)).max() < within_mm * first.px_per_mm())


def get_ready(prepared: Prepared, sheet: Sheet) -> None:
    """Does the part of `register` that need not wait for the photo before."""
    for px_per_mm in (PX_PER_MM, COARSE_PX_PER_MM):
        prepared.photo.grey_at(sheet.page.warp.px_per_mm() / px_per_mm)
    if not sheet.camera_is_still:
        _ = prepared.rough_corners_px


def register(prepared: Prepared, sheet: Sheet) -> Registration:
    """Where the sheet lies in this photo: the best that was found, however poor its `fit`."""
    photo, last = prepared.photo, sheet.page.warp
    if (
        np.count_nonzero(sheet.ink) < LEAST_INK_PX
    ):  # a blank sheet: its corners, the nearest way round, are all there is
        ways = _ways_round(photo, prepared.corners_px, sheet) or [last]
        return Registration(min(ways, key=lambda warp: float(np.abs(warp.corners_px - last.corners_px).sum())), 1.0)

    best = Registration(last, 0.0)

    def guesses() -> Iterator[Warp]:
        """The cheapest first."""
        unmoved = [last] if _is_sane(last, photo) else []
        if sheet.camera_is_still:
            yield from unmoved
            unmoved = []
        yield from _likeliest_first(photo, unmoved + _ways_round(photo, prepared.rough_corners_px, sheet), sheet)[:1]
        yield from _likeliest_first(photo, _ways_round(photo, prepared.corners_px, sheet), sheet)[:2]
        if best.fit < WEAK_FIT:
            yield from _likeliest_first(photo, _mirrored_guesses(prepared, sheet), sheet)[:1]
        thorough = best.fit < WEAK_FIT or prepared.corners_px is None or not sheet.has_edges
        if thorough or best.fit < RIGHT_PLACE:  # a shadow that is taken for one edge leaves the other end in place
            yield from _searched_guesses(photo, prepared.corners_px, sheet, thorough)

    for guess in guesses():
        if (found := _refined(photo, sheet, guess)).is_better_than(best):
            best = found
        if best.fit >= CONVINCING:
            break
    moved_mm = np.abs(best.warp.corners_px - last.corners_px).max() / best.warp.px_per_mm()
    return replace(best, camera_is_still=bool(moved_mm < STILL_MM))
