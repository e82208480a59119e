"""The drawing checks the sheet's outline. A fold, a hard shadow or a printed box may pass for the paper's edge."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
import shapely

from referee.model.curves import Array
from referee.model.shapes import Circle
from referee.model.warp import Warp
from referee.vision.framing import FRAME_LENGTHS_MM, Hints, first_frame, whole_picture
from referee.vision.ink.segment import Layers, segment
from referee.vision.marks.bodies import PLAIN_TANK
from referee.vision.marks.detect import detect_tanks
from referee.vision.marks.portraits import looked_at
from referee.vision.page import size
from referee.vision.page.flatten import Pyramid, flattened
from referee.vision.page.outline import SheetOutline, find_outline
from referee.vision.page.prepared import Prepared
from referee.vision.spread import LEAST_ROW

GLANCE_PX, DARKER = 150, 0.97  # the photo's length, enough to compare two grounds; and a share of the sheet's level
WIDER = 1.2  # in area
WHOLE_GAME, NARROW = 10, 1.55  # tanks; and a length over a width, which few sheets have


def _plain_tanks(layers: Layers) -> list[Circle]:
    return [tank for tank in detect_tanks(layers) if tank.confidence > PLAIN_TANK]


def _stand_at_both_ends(tanks: list[Circle], warp: Warp) -> bool:
    shares = np.reshape([tank.centre_mm for tank in tanks], (-1, 2)) / warp.size_mm
    return bool(np.minimum((shares < 1 / 3).sum(axis=0), (shares > 2 / 3).sum(axis=0)).max() >= LEAST_ROW)


def _wider_views(prepared: Prepared, found: shapely.Polygon) -> Iterator[tuple[SheetOutline, Warp]]:
    """Round all that may be paper; and then the whole picture."""
    outline = find_outline(prepared.straight.pixels, generous=True)
    if outline.corners_px is not None and cv2.contourArea(outline.corners_px.astype(np.float32)) > WIDER * found.area:
        yield outline, first_frame(prepared.photo, outline.corners_px, Hints()).warp
    yield SheetOutline(None, np.ones_like(outline.paper)), whole_picture(prepared.photo, FRAME_LENGTHS_MM[0])


def _are_a_pattern(figures_px: Array, found: shapely.Polygon, photo: Pyramid) -> bool:
    """The spots of a cloth lie all round a sheet, on a darker ground. Armies round a printed box are on a lighter."""
    around = shapely.MultiPoint(figures_px).convex_hull.difference(found)
    if not around.convex_hull.contains(found.centroid):
        return False
    image, scale = photo.at(max(photo.size_px) / GLANCE_PX)
    y, x = np.mgrid[: len(image), : image.shape[1]] / scale
    outer, inner = (np.median(image[shapely.contains_xy(part, x, y)].min(axis=1)) for part in (around, found))
    return bool(outer < DARKER * inner)


def with_whole_sheet(prepared: Prepared, warp: Warp, layers: Layers) -> Prepared | None:
    """The photo with a wider outline, if the one found lacks an army or the ends of both, and they stand beyond it."""
    photo, found, within = prepared.photo, shapely.Polygon(warp.corners_px), _plain_tanks(layers)
    has_both, ratio = _stand_at_both_ends(within, warp), size.proportions(warp.corners_px, photo.size_px)
    if has_both and (len(within) >= WHOLE_GAME or max(ratio, 1 / ratio) < NARROW):
        return None
    for outline, wider in _wider_views(prepared, found):
        layers = segment(flattened(photo, wider, outline.corners_px is not None).image)
        tanks = [tank for tank in _plain_tanks(layers) if looked_at(tank, photo, wider).confidence > PLAIN_TANK]
        if not _stand_at_both_ends(tanks, wider):
            continue
        middles_px = wider.to_px(np.array([tank.centre_mm for tank in tanks]))
        beyond_px = middles_px[~shapely.contains_xy(found, middles_px)]
        # Beside two small armies, more tanks than they have are another game.
        are_its_own = 2 <= len(beyond_px) <= len(within) if has_both else len(beyond_px) >= LEAST_ROW
        if are_its_own and not _are_a_pattern(beyond_px, found, photo):
            return replace(prepared, given_outline=outline)
    return None
