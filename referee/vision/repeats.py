"""Whether two registered photos show the same ink, whatever an editor has done to the tones of either."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.ink.changes import SLIP, gained_ink
from referee.vision.ink.masks import dilated
from referee.vision.page.flatten import Flat

RANKS = 1 - np.geomspace(0.98, 2e-4, 24)  # quantiles, most of them among the ink
TONES = np.linspace(-0.5, 1, 256)  # the darkness that each 8-bit level stands for
TONES_FROM_PX = 25  # a square round the old ink
BARE_SHARE = 0.4  # where the other photo has more of a mark's darkness, that is old ink, sharpened
LEAST_MARK_PX = 8  # 2 mm of the thinnest line; fewer that touch are noise
LEAST_LOST_PX = 120  # an editor may bleach a faint tail; a photo that lacks more was taken a turn earlier
PLAIN_LINE_PX, FAINTEST_INK = 160, 0.1  # 20 mm of line; and of darkness
ROUND_ABOUT = np.mgrid[-2:3:2, -2:3:2].reshape(2, -1, 1)  # a pixel, and eight near it
MOST_NEWLY_SHOWN = 0.02  # of the page: the rim moves with the registration, and more may hold a mark


def _ranked(levels: Array, where: Array) -> Array:
    """The darkness at each of RANKS."""
    counts = cv2.calcHist([levels], [0], where.view(np.uint8), [256], [0, 256]).ravel()
    ranked: Array = np.interp(RANKS, np.cumsum(counts) / counts.sum(), TONES + 0.5 / 170)
    return ranked


def _gained(dark: Array, other: Array, ink: Array) -> Array:
    gained: Array = gained_ink(dark, other, ink) & (cv2.dilate(other, SLIP) < BARE_SHARE * dark)
    return gained


def _in_tones_of(dark: Array, other: Array, where: Array) -> Array:
    """`dark`, with as much of each darkness as `other` has in these pixels."""
    own, theirs = (cv2.convertScaleAbs(image, alpha=170, beta=85) for image in (dark, other))
    had, wanted = (_ranked(levels[::2, ::2], where[::2, ::2]) for levels in (own, theirs))
    toned: Array = cv2.LUT(own, np.interp(TONES, had, wanted).astype(np.float32))
    return toned


def _has_a_mark(gained: Array) -> bool:
    count = int(np.count_nonzero(gained))
    if not LEAST_MARK_PX <= count < 100 * LEAST_MARK_PX:
        return count >= LEAST_MARK_PX
    return bool(cv2.connectedComponentsWithStats(gained.view(np.uint8))[2][1:, 4].max() >= LEAST_MARK_PX)


def _has_a_plain_new_line(now: Flat, before: Flat, ink: Array) -> bool:
    """As dark as the old ink, which no change of tones makes bare paper. Most photos need no closer look."""
    both, (rows, columns) = now.in_view & before.in_view, ink.shape
    if len(old := np.flatnonzero(ink & both)[::13]) < LEAST_MARK_PX:
        return False
    usual, usual_before = (float(np.percentile(flat.dark.take(old), 25)) for flat in (now, before))
    row, column = np.divmod(np.flatnonzero((now.dark > max(usual, FAINTEST_INK)) & ~ink)[::4], columns)
    round_about = np.clip(row + ROUND_ABOUT[0], 0, rows - 1), np.clip(column + ROUND_ABOUT[1], 0, columns - 1)
    was_bare = both[round_about] & (before.dark[round_about] < BARE_SHARE * usual_before)
    return 4 * int(np.count_nonzero(was_bare.all(axis=0))) > PLAIN_LINE_PX


def has_same_ink(now: Flat, before: Flat, ink: Array) -> bool:
    """True if neither has a mark that the other lacks. `ink` is where the sheet's ink is known to be."""
    if _has_a_plain_new_line(now, before, ink):
        return False
    both = cv2.erode((now.in_view & before.in_view).view(np.uint8), np.ones((13, 13), np.uint8)).view(bool)
    if not both[::2, ::2].any() or np.count_nonzero(now.in_view & ~before.in_view) > MOST_NEWLY_SHOWN * both.size:
        return False
    # Matched over the whole page, a faint new line would be toned down to the paper that was there.
    beside_ink = both & cv2.dilate(ink.view(np.uint8), np.ones((TONES_FROM_PX,) * 2, np.uint8)).view(bool)
    toned = _in_tones_of(now.dark, before.dark, beside_ink if beside_ink[::2, ::2].any() else both)
    off_the_ink = both & ~dilated(ink, 0.5)
    if _has_a_mark(_gained(toned, before.dark, ink) & off_the_ink):
        return False
    lost = _gained(before.dark, toned, ink) & both
    return int(np.count_nonzero(lost)) < LEAST_LOST_PX and not _has_a_mark(lost & off_the_ink)
