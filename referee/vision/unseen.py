"""Which parts of the sheet a photo does not really show. Ink is the witness: where it is plain, so is the paper."""

from collections.abc import Iterator, Mapping

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, runs
from referee.model.shapes import Hindrance, Unseen
from referee.model.warp import Warp
from referee.vision.ink.cover import SMALLEST_OBJECT_MM2
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points, dilated, patches
from referee.vision.ink.new_ink import FRINGE_MM
from referee.vision.ink.segment import Layers
from referee.vision.page.blur import WAYS, slopes_at
from referee.vision.page.flatten import Flat, Pyramid, deskewed
from referee.vision.page.light import BURNT_LEVEL, LOG_LEVELS, PX_PER_MM
from referee.vision.sheet import Sheet

CELL_PX = 8
CELL_MM = CELL_PX / PX_PER_MM
WITNESSES, LEAST_WITNESSES = 400, 8  # points of old ink: so many are asked, and so many must agree
WEAKENED = 0.35  # of an edge's old steepness, against the best of this photo
ACROSS = 0.8  # of its steepest slope: an edge with so much in some direction can speak of that one
AN_EDGE = 0.2  # of the steeper ones: within a broad patch of ink, a slope is only noise
STILL_THERE = 0.55  # of its darkness: blur spreads ink, where rubbing out or glare takes it away
SHARP_DETAIL, LEAST_DETAIL_PX = 0.05, 6  # darkness above that of the pixels round about; in one cell
SOFT_EDGE = 0.1  # of its darkness: so much detail is left at the edge of a blurred blot
FAINTEST_SMEAR = 0.025  # of darkness, over three cells: new ink that is as blurred as the old beside it
BLUR_REACH_MM, BLUR_LEAN = 60.0, 2.0  # blur may go so far from its ink, and so much nearer to sharp ink than to that
ONSET_MM = 12.0  # blur comes on by degrees, and a line that is lost in it seems to end so far short
SKIN_TINT = 0.2  # in log colour
BRIGHTER = 1.25  # than most of the paper
MOST_GLINTS = 6
RINGING = 4  # of 255: sharpening lights the paper beside a dark patch by more than this
STEEP_FALL, FALL_MM = 25, 10.0  # of 255, outward from a flash; a lamp that only overexposes paper falls off slowly
PLAIN = 0.6  # of the darkness of this photo's ink
GLARE_CORE = 0.6  # of a bright patch's depth: plain ink so far in shows that it is only well lit

Masks = dict[Hindrance, Array]


def _cells(image: Array, shape: tuple[int, ...]) -> Array:
    return np.asarray(cv2.resize(image, shape[::-1], interpolation=cv2.INTER_AREA))


def _distances_mm(cells: Array) -> Array:
    """From each cell to the nearest of these."""
    distances: Array = CELL_MM * cv2.distanceTransform((~cells).view(np.uint8), cv2.DIST_L2, 3).clip(0, cells.size)
    return distances


def _weakened(flat: Flat, sheet: Sheet | None, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """Per cell, the witnesses whose edges have lost far more of their steepness than those of the rest.

    First in every direction; then in each of WAYS by itself, since a jerk of the camera spares the lines along it.
    """
    places = np.flatnonzero(sheet.landmarks & flat.in_view) if sheet else np.zeros(0, int)
    points = np.column_stack(np.divmod(places[:: 1 + len(places) // WITNESSES], flat.in_view.shape[1])[::-1])
    counts = np.zeros((*shape, 1 + len(WAYS)), int)
    if sheet and len(points) >= LEAST_WITNESSES:
        slopes = (np.maximum(slopes_at(dark, points), 1e-3) for dark in (flat.dark, sheet.look_dark))
        now, before = (np.vstack([some.max(axis=0), some]) for some in slopes)
        has_an_edge = before > np.maximum(ACROSS * before[0], AN_EDGE * np.percentile(before[0], 85))
        is_weak = has_an_edge & (now / before < WEAKENED * min(np.percentile(now[0] / before[0], 85), 1))
        np.add.at(counts, tuple((points[:, ::-1] * shape // flat.dark.shape).T), is_weak.T)
    return counts[..., 0], counts[..., 1:]


def _ink_per_cell(dark: Array, shape: tuple[int, ...]) -> Array:
    """Darkness above the paper's own, on a scale that blur does not change."""
    coarse = cv2.blur(_cells(dark, shape), (3, 3))
    ink: Array = coarse - cv2.erode(coarse, np.ones((9, 9), np.uint8))
    return ink


def _covered(flat: Flat, sheet: Sheet, shape: tuple[int, ...]) -> Array:
    """Cells in or beside a broad patch of another colour. A hand is as smooth as blur, but blur keeps the colour."""
    now, before = (LOG_LEVELS[_cells(image, shape)] for image in (flat.image, sheet.look))
    tinted = (np.ptp(now - before, axis=2) > SKIN_TINT).view(np.uint8)
    covered: Array = cv2.dilate(cv2.erode(tinted, np.ones((5, 5), np.uint8)), np.ones((9, 9), np.uint8)) > 0
    return covered


def _smeared(image: Array, way: Array) -> Array:
    streak = cv2.polylines(np.zeros((9, 9), np.float32), [np.rint(4 + np.outer((-4, 4), way)).astype(int)], False, 1)
    return np.asarray(cv2.filter2D(image, -1, streak / streak.sum()))


def _blur(flat: Flat, sheet: Sheet, weak: Array) -> Array:
    """Cells whose nearest ink has been smeared, in the way that has most `weak` witnesses."""
    way = int(weak.sum(axis=(0, 1)).argmax())
    weak, none = weak[..., way], np.zeros(shape := weak.shape[:2], bool)
    if weak.sum() < LEAST_WITNESSES:
        return none
    now, before = (_ink_per_cell(dark, shape) for dark in (flat.dark, sheet.look_dark))
    smeared = (weak > 0) & (now > STILL_THERE * before) & ~(covered := _covered(flat, sheet, shape))
    if np.count_nonzero(smeared) < LEAST_WITNESSES:
        return none
    # One tank that is rubbed out and shot through looks as if it were smeared along that shot.
    is_widespread = CELL_MM * np.ptp(np.percentile(np.argwhere(smeared), (15, 85), axis=0), axis=0).max() > FRINGE_MM
    is_a_jerk = is_widespread and 2 * np.count_nonzero(smeared) > np.count_nonzero(weak)
    soft = _smeared(flat.dark, WAYS[way]) if is_a_jerk else cv2.GaussianBlur(flat.dark, (0, 0), 2)
    detail = cv2.blur((1 - SOFT_EDGE) * flat.dark - soft, (2, 2))
    to_sharp = _distances_mm(_cells(np.float32(1) * (detail > SHARP_DETAIL), shape) * CELL_PX**2 >= LEAST_DETAIL_PX)
    smeared &= to_sharp > 2 * CELL_MM
    if np.count_nonzero(smeared) < LEAST_WITNESSES:
        return none
    smeared |= (now > FAINTEST_SMEAR) & (to_sharp > 2 * CELL_MM) & (_distances_mm(smeared) < BLUR_REACH_MM)
    blurred: Array = _distances_mm(smeared) < np.minimum(BLUR_LEAN * (to_sharp - CELL_MM), BLUR_REACH_MM)
    blurred |= (_distances_mm(blurred) < ONSET_MM) & (to_sharp > CELL_MM)
    return blurred & ~covered


def _glare(lit: Array, flat: Flat, weak: Array) -> Array:
    """Cells of each bright patch that has washed old ink out, or is fierce enough to, further in than any plain ink."""
    glare = np.zeros(lit.shape, bool)
    if lit.max() < BURNT_LEVEL and weak.sum() < LEAST_WITNESSES:
        return glare
    in_view = _cells(flat.in_view.view(np.uint8), lit.shape) > 0
    lit = cv2.morphologyEx(lit, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)) * in_view
    usual = np.median(lit[in_view]) if in_view.any() else BURNT_LEVEL
    is_veiled = weak[(lit > BRIGHTER * usual) & (lit < BURNT_LEVEL)].sum() >= LEAST_WITNESSES
    if usual >= BURNT_LEVEL - RINGING or not (bright := lit >= (BRIGHTER * usual if is_veiled else BURNT_LEVEL)).any():
        return glare  # a scan is white all over
    darkest = cv2.resize(cv2.dilate(cv2.blur(flat.dark, (2, 2)), np.ones((CELL_PX,) * 2, np.uint8)), lit.shape[::-1])
    is_plain, depths_mm = darkest > PLAIN * np.percentile(darkest, 99.5), _distances_mm(~bright & in_view)
    count, labels = cv2.connectedComponents(bright.view(np.uint8))
    for patch in (labels == label for label in 1 + np.argsort(-np.bincount(labels.ravel())[1:count])[:MOST_GLINTS]):
        around = lit[in_view & (np.abs(_distances_mm(patch) - FALL_MM) < CELL_MM)]
        is_fierce = weak[patch].sum() > 1 or (around.size and np.percentile(around, 10) < BURNT_LEVEL - STEEP_FALL)
        readable_mm = depths_mm[patch & is_plain].max(initial=0)
        if is_fierce and readable_mm < GLARE_CORE * depths_mm[patch].max():
            glare |= patch & (depths_mm > readable_mm)
    return glare


def light_on(photo: Pyramid, warp: Warp) -> Array:
    """Per cell, the level of its dimmest colour as the camera gave it."""
    lit: Array = deskewed(photo, warp, 1 / CELL_MM)[0].min(axis=2)
    return lit


def glare_apart(hidden: Array, lit: Array, masks: Masks) -> tuple[Array, Masks]:
    """The network takes glare for a thing on the paper. This moves it from `hidden` to the masks."""
    glare = np.zeros_like(hidden)
    for patch in patches(hidden):
        some_mm = patch.points_mm[:: 1 + patch.mask.size // WITNESSES]
        if np.percentile(at_points(lit, some_mm / CELL_PX), 75) >= BURNT_LEVEL > np.median(lit):
            glare[patch.window] |= patch.mask
    return (hidden & ~glare, masks | {"glare": glare | masks.get("glare", False)}) if glare.any() else (hidden, masks)


def spoilt_in(lit: Array, flat: Flat, sheet: Sheet | None) -> Masks:
    """What is in the frame and cannot be read. Blur is told by ink that an earlier photo showed sharp."""
    weak, weak_by_way = _weakened(flat, sheet, lit.shape)
    cells: Masks = {"glare": _glare(lit, flat, weak)}
    if sheet:
        cells["blur"] = _blur(flat, sheet, weak_by_way) & ~cells["glare"]
    return {
        why: (cv2.resize(mask * np.float32(1), flat.in_view.shape[::-1]) > 0.5) & flat.in_view
        for why, mask in cells.items()
        if np.count_nonzero(mask) * CELL_MM**2 > SMALLEST_OBJECT_MM2
    }


def is_large(mask: Array) -> bool:
    return bool(np.count_nonzero(mask) > SMALLEST_OBJECT_MM2 * PX_PER_MM**2)


def with_cut_marks(masks: Masks, layers: Layers) -> Masks:
    """Half a circle or half a dash is best left unread, for a later photo to show whole."""
    if not (large := {why: mask.copy() for why, mask in masks.items() if is_large(mask)}):
        return masks
    small = dilated((layers[Layer.NEW_INK] > 0.5) & ~dilated(layers[Layer.SHOT] > 0.3, 0.75), 0.25)
    reaches = {why: dilated(mask, 1.0) for why, mask in large.items()}
    for mark in patches(small):
        for why in (why for why, reach in reaches.items() if mark.values(reach).any()):
            if np.ptp(mark.points_mm, axis=0).max() < FRINGE_MM:
                large[why][mark.window] = True
    return masks | large


def areas_of(masks: Mapping[Hindrance, Array]) -> Iterator[Unseen]:
    """Those that are more than a sliver along the sheet's edge."""
    for why, mask in masks.items():
        cells = mask[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX]
        if is_large(mask) and cv2.erode(cells.view(np.uint8), np.ones((2, 2), np.uint8)).any():
            inked_rows = np.flatnonzero(cells.any(axis=1))
            boxes = np.array([(start, row, stop, row + 1) for row in inked_rows for start, stop in runs(cells[row])])
            yield Unseen(why, shapely.union_all(shapely.box(*(CELL_MM * boxes.T))).simplify(CELL_MM / 4))
