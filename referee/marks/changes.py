"""Where a page may have changed. It errs toward yes: the marks network decides what is really there."""

import cv2
import numpy as np

from referee.curves import Array
from referee.marks.regions import CELL_PX, cells_of
from referee.page.flatten import Flat
from referee.page.light import PAPER_LEVEL, darkness

SLIP = np.ones((3, 3), np.uint8)  # ink that has moved by a pixel is the same ink
REACH = np.ones((13, 13), np.uint8)  # read this far round a change
SHARE_OF_INK = 0.3  # a new mark is at least this dark somewhere, against this sheet's usual ink
STEP_LIMITS = (0.035, 0.11)  # of darkness, for the faintest pencil and the blackest felt
NOISE_ERRORS = 4.0
RIM_PX = 10  # the sheet's own edge shows here
LEAST_CHANGED_PX = 3  # in one cell
BROAD_STEP = 0.22  # in log colour: a hand, glare or a deep shadow
TINT_STEP = 0.1  # skin may be as light as shaded paper, but it is never as grey


def _per_cell(image: Array) -> Array:
    rows, columns = image.shape[:2]
    padded = cv2.copyMakeBorder(image, 0, -rows % CELL_PX, 0, -columns % CELL_PX, cv2.BORDER_REPLICATE)
    means: Array = cv2.resize(padded, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA)
    return means


def _per_pixel(cells: Array, shape: tuple[int, ...]) -> Array:
    return cells.repeat(CELL_PX, axis=0).repeat(CELL_PX, axis=1)[: shape[0], : shape[1]]


def gained_ink(dark: Array, earlier_dark: Array, old_ink: Array) -> Array:
    """Pixels that are darker than anything beside them was."""
    now, before = (cv2.blur(image, (2, 2)) for image in (dark, earlier_dark))
    samples = np.flatnonzero(old_ink[::3])
    inks = [float(np.percentile(image[::3].ravel()[samples], 75)) if len(samples) else 0.0 for image in (now, before)]
    contrast = float(np.clip(inks[0] / max(inks[1], 0.01), 1, 1.6))
    noise = 1.5 * float(np.median(np.abs(now[::7, ::7] - before[::7, ::7])))
    step = max(float(np.clip(SHARE_OF_INK * inks[0], *STEP_LIMITS)), NOISE_ERRORS * noise)
    gained: Array = cv2.scaleAdd(cv2.dilate(before, SLIP), -1.2 * contrast, now) > step
    return gained


def marked_cells(page: Array) -> Array:
    """Cells of a levelled page that hold anything but bare paper."""
    dark = cv2.blur(darkness(page), (2, 2))
    low, middle = np.percentile(dark[::7, ::7], [16, 50])
    inked = dark > middle + max(STEP_LIMITS[0] * 1.5, NOISE_ERRORS * (middle - low))
    inked[:RIM_PX] = inked[-RIM_PX:] = inked[:, :RIM_PX] = inked[:, -RIM_PX:] = False
    fine = _per_cell(inked.view(np.uint8) * np.uint8(255)) >= LEAST_CHANGED_PX * 255 // CELL_PX**2
    shift = np.log((_per_cell(page) + 8.0) / (PAPER_LEVEL + 8.0))
    marked: Array = fine | (np.abs(shift).max(axis=2) > BROAD_STEP) | (np.ptp(shift, axis=2) > TINT_STEP)
    return marked


def changed_cells(now: Flat, before: Flat, old_ink: Array) -> Array:
    """Cells that have gained ink, lost it, or come under something."""
    differs = gained_ink(now.dark, before.dark, old_ink)
    differs |= old_ink & (cv2.dilate(now.dark, SLIP) < 0.4 * before.dark)
    fine = _per_cell((differs & now.in_view).view(np.uint8) * np.uint8(255)) >= LEAST_CHANGED_PX * 255 // CELL_PX**2
    fine = cells_of(cv2.dilate((differs & _per_pixel(fine, differs.shape)).view(np.uint8), REACH).view(bool))
    shift = np.log((_per_cell(now.image) + 8.0) / (_per_cell(before.image) + 8.0))
    broad = (np.abs(shift).max(axis=2) > BROAD_STEP) | (np.ptp(shift, axis=2) > TINT_STEP)
    changed: Array = fine | broad
    return changed
