"""Where a page may have changed. It errs toward yes: the marks network decides what is really there."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.ink.regions import CELL_PX, cells_of, count_per_cell
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, darkness, halved

SLIP = np.ones((3, 3), np.uint8)  # ink that has moved by a pixel is the same ink
REACH = np.ones((13, 13), np.uint8)  # read this far round a change
SHARE_OF_INK = 0.7  # a new mark is at least this dark somewhere, against this sheet's palest ink: pens differ
STEP_LIMITS = (0.035, 0.11)  # of darkness: from the faintest pencil to what is read whatever the noise
NOISE_ERRORS = 4.0  # of one picture's noise
RIM_PX = 10  # the sheet's own edge shows here
LEAST_CHANGED_PX = 3  # in one cell
BROAD_STEP = 0.22  # in log colour: a hand, glare or a deep shadow
SHARP_STEP, DEEPEST_SHADOW = 0.3, -0.9  # likewise: across three cells, and against paper
TINT_STEP = 0.1  # skin may be as light as shaded paper, but it is never as grey


def _cell_means(image: Array) -> Array:
    rows, columns = image.shape[:2]
    padded = cv2.copyMakeBorder(image, 0, -rows % CELL_PX, 0, -columns % CELL_PX, cv2.BORDER_REPLICATE)
    for _ in range(CELL_PX.bit_length() - 1):
        padded = halved(padded)
    return np.asarray(padded)


def _has_enough(mask: Array) -> Array:
    """Per cell."""
    enough: Array = count_per_cell(mask) >= LEAST_CHANGED_PX
    return enough


def _per_pixel(cells: Array, shape: tuple[int, ...]) -> Array:
    return cells.repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)[: shape[0], : shape[1]]


def gained_ink(dark: Array, earlier_dark: Array, old_ink: Array) -> Array:
    """Pixels that are darker than anything beside them was."""
    now, before = (cv2.blur(image, (2, 2)) for image in (dark, earlier_dark))
    samples = np.flatnonzero(old_ink)[::7]
    (pale, usual), (_, was) = (np.percentile(i.take(samples) if len(samples) else 0, (5, 75)) for i in (now, before))
    contrast = float(np.clip(usual / max(was, 0.01), 1, 1.6))
    noise = 1.5 * float(np.median(np.abs(now[::13, ::13] - before[::13, ::13]))) / np.sqrt(2)
    step = float(np.clip(max(SHARE_OF_INK * pale, NOISE_ERRORS * noise), *STEP_LIMITS))
    gained: Array = cv2.scaleAdd(cv2.dilate(before, SLIP, before), -1.2 * contrast, now, now) > step
    return gained


def marked_cells(page: Array) -> Array:
    """Cells of a levelled page that hold anything but bare paper."""
    dark = cv2.blur(darkness(page), (2, 2))
    low, middle = np.percentile(dark[::7, ::7], [16, 50])
    inked = dark > middle + max(STEP_LIMITS[0] * 1.5, NOISE_ERRORS * (middle - low))
    inked[:RIM_PX] = inked[-RIM_PX:] = inked[:, :RIM_PX] = inked[:, -RIM_PX:] = False
    fine = _has_enough(inked)
    shift = np.log((_cell_means(page) + 8.0) / (PAPER_LEVEL + 8.0))
    marked: Array = fine | (np.abs(shift).max(axis=2) > BROAD_STEP) | (np.ptp(shift, axis=2) > TINT_STEP)
    return marked


def _has_come_under_something(now: Array, before: Array) -> Array:
    """Per cell. A shadow that comes or goes is grey, and soft at its edge; a thing is read from its edge inward."""
    shift = np.log((now + 8.0) / (before + 8.0)).astype(np.float32)
    level = np.log((now.mean(axis=2) + 8.0) / (PAPER_LEVEL + 8.0)).astype(np.float32)
    is_sharp = cv2.morphologyEx(shift.mean(axis=2), cv2.MORPH_GRADIENT, SLIP) > SHARP_STEP
    is_a_thing = (level > BROAD_STEP / 2) | (level < DEEPEST_SHADOW) | (is_sharp & (level < -BROAD_STEP / 2))
    under: Array = ((np.abs(shift).max(axis=2) > BROAD_STEP) & is_a_thing) | (np.ptp(shift, axis=2) > TINT_STEP)
    return under


def changed_cells(now: Flat, before: Array, earlier_dark: Array, old_ink: Array) -> Array:
    """Cells that have gained ink, lost it, or come under something."""
    differs = gained_ink(now.dark, earlier_dark, old_ink)
    old = np.flatnonzero(old_ink & now.in_view)
    differs.ravel()[old] |= cv2.dilate(now.dark, SLIP).ravel()[old] < 0.4 * earlier_dark.ravel()[old]
    fine = _has_enough(differs & now.in_view)
    fine = cells_of(cv2.dilate((differs & _per_pixel(fine, differs.shape)).view(np.uint8), REACH).view(bool))
    changed: Array = fine | _has_come_under_something(_cell_means(now.image), _cell_means(before))
    return changed
