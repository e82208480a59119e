"""What a photo shows of the camera, the light and the pen. It measures; `check` judges."""

import cv2
import numpy as np
from msgspec import Struct

from referee.io.source import Picture
from referee.model.curves import normals, ring_resampled
from referee.model.shapes import Marks, PageView
from referee.model.warp import UNIT_SQUARE, Warp
from referee.vision.ink.masks import at_points
from referee.vision.page.blur import blur_px
from referee.vision.page.flatten import Flat, Pyramid, deskewed, flattened, rescaled
from referee.vision.page.light import BURNT_LEVEL, bare_paper

USABLE_FRAME = 0.94  # the sheet needs some table round it
DEEP_SHADOW = 0.5  # of the paper's level where it is well lit
PROFILE_STEP_MM = 0.15
EDGE_REACH_MM, EDGE_STEP_MM = 14.0, 0.25


class Conditions(Struct, frozen=True, kw_only=True):
    whole_sheet: bool
    px_per_mm: float
    room: float  # how many times larger the sheet could be in the frame
    room_if_turned: float
    slant: float  # the finest resolution on the sheet over the coarsest
    bow_mm: float  # how far the sheet's edges bulge
    blur_mm: float
    paper_level: int  # of 255
    noise: float  # as a share of the paper's level
    burnt_share: float  # of the sheet
    shadow_share: float
    ink_mm: float | None  # the width of a black line that is as dark in all as the faintest quarter of the outlines


def _room(warp: Warp, frame_px: tuple[int, ...]) -> float:
    spans = np.ptp(warp.to_px(warp.lattice(3)), axis=0)
    return float(USABLE_FRAME * (frame_px / spans).min())


def _slant(warp: Warp) -> float:
    places = warp.lattice(3) * 0.8 + np.multiply(warp.size_mm, 0.1)
    axes = warp.to_px(places[:, None] + np.eye(2)) - warp.to_px(places)[:, None]
    stretches = np.linalg.svd(axes, compute_uv=False)
    return float(stretches.max() / stretches.min())


def _bow_mm(photo: Pyramid, warp: Warp) -> float:
    """A lens bows opposite edges the same way, in or out, which is how it is told from a curl."""
    image, scale = photo.at(warp.px_per_mm() * EDGE_STEP_MM)
    shares, offsets = np.linspace(0.08, 0.92, 43), np.arange(-EDGE_REACH_MM, EDGE_REACH_MM, EDGE_STEP_MM)
    corners, bows = UNIT_SQUARE * warp.size_mm, []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        side = start + shares[:, None] * (end - start)
        places = rescaled(warp.to_px(side[:, None] + offsets[:, None] * normals(side)[:, None]), scale)
        strip = cv2.remap(image, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        strip = cv2.blur(strip.astype(np.float32), (9, 1))  # wider than a ruled line
        edge = offsets[5:-5][np.linalg.norm(strip[:, 10:] - strip[:, :-10], axis=2).argmax(axis=1)]
        weights = np.ones(len(edge))
        for _ in range(8):
            curve = np.polyfit(2 * shares - 1, edge, 2, w=weights)
            weights = 1 / (1 + (edge - np.polyval(curve, 2 * shares - 1)) ** 2)
        bows.append(-curve[0] if np.median(weights) > 0.7 else 0.0)
    return max(abs(bows[i] + bows[i + 2]) / 2 * (bows[i] * bows[i + 2] > 0) for i in (0, 1))


def _noise(photo: Pyramid, warp: Warp) -> float:
    """In the photo's own pixels, from patches all over the sheet; the quieter ones hold no ink."""
    image, _ = photo.at(1.0)
    grains = []
    for x, y in np.rint(warp.to_px(warp.lattice(9) * 0.8 + np.multiply(warp.size_mm, 0.1))).astype(int).tolist():
        patch = image[max(y, 0) : max(y + 12, 0), max(x, 0) : max(x + 12, 0), 1]
        if patch.size == 144:
            grains.append(patch.std() / max(patch.mean(), 1))
    return float(np.percentile(grains, 15)) if grains else 0.0


def _blur_mm(photo: Pyramid, warp: Warp, marks: Marks) -> float:
    """At the tanks' edges, in the photo's own pixels, since the flat page is too coarse for a good camera."""
    if not marks.circles:
        return 0.0
    px_per_mm = warp.px_per_mm()
    grey, scale = photo.grey_at(px_per_mm * PROFILE_STEP_MM)
    points = rescaled(warp.to_px(np.vstack([circle.points_mm for circle in marks.circles])), scale)
    return blur_px(grey, points, max(1, px_per_mm * scale * PROFILE_STEP_MM)) / (px_per_mm * scale)


def _ink_mm(flat: Flat, marks: Marks) -> float | None:
    """Darkness summed across a line, which blur does not change."""
    inward_mm, weights = np.arange(-0.75, 1.5, 0.125), []
    for outline in [*(circle for circle in marks.circles if circle.style == "open"), *marks.rocks]:
        ring = ring_resampled(outline.points_mm, 1.0)
        across = ring[:, None] - inward_mm[:, None] * normals(ring, closed=True)[:, None]
        bare = np.median(flat.dark[::8, ::8][flat.in_view[::8, ::8]])
        weights.append(np.median((at_points(flat.dark, across) - bare).sum(axis=1)) * 0.125)
    return round(float(np.percentile(weights, 25)), 2) if weights else None


def conditions_of(picture: Picture, page: PageView, marks: Marks) -> Conditions:
    photo, warp = Pyramid(picture.pixels), page.warp.followed_by(np.linalg.inv(picture.to_full_size))
    flat = flattened(photo, warp, page.edges_found)
    lit, in_view = deskewed(photo, warp, 1.0)
    inner = np.pad(in_view[6:-6, 6:-6], 6)
    inner = inner if inner.any() else np.ones_like(inner)
    white = bare_paper(lit.max(axis=2), 13)[inner]
    return Conditions(
        whole_sheet=page.edges_found,
        px_per_mm=round(warp.px_per_mm(), 2),
        room=round(_room(warp, photo.size_px), 2),
        room_if_turned=round(_room(warp, photo.size_px[::-1]), 2),
        slant=round(_slant(warp), 2),
        bow_mm=round(float(_bow_mm(photo, warp)), 1) if page.edges_found else 0.0,
        blur_mm=round(_blur_mm(photo, warp, marks), 2),
        paper_level=int(np.median(white)),
        noise=round(_noise(photo, warp), 3),
        burnt_share=round(float((lit[..., 1][inner] >= BURNT_LEVEL).mean()), 3),
        shadow_share=round(float((white < DEEP_SHADOW * np.percentile(white, 80)).mean()), 3),
        ink_mm=_ink_mm(flat, marks),
    )
