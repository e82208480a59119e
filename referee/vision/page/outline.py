"""Finding the sheet on the table: a network says where it is, and the photo's own edges say exactly."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.model.curves import Array, normals
from referee.runtime import cores, networks
from referee.vision.page.light import LOG_LEVELS
from referee.vision.page.quads import best_quad, meeting, places_along, profiles_across, round_its_middle

NETWORK_SIDE_PX = 256
EDGE_SIDE_PX = 1000  # edges are measured on a copy about this long
GENEROSITY = 12  # the network may give one quarter of a folded sheet a tenth of the chance of another
STANDS_OUT = 0.25  # a difference of chances
BARE_GAP = 0.06  # of the ink's contrast: less is noise


@dataclass(frozen=True, eq=False)
class SheetOutline:
    corners_px: Array | None  # clockwise; None unless all four edges are in view
    paper: Array  # how likely each part of the frame is to be paper, on a small square


def shrunk(image: Array, longest_px: int) -> Array:
    """At most about this long. Halving is much quicker than any other reduction, so it goes first."""
    while max(image.shape[:2]) >= 1.9 * longest_px:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    scale = longest_px / max(image.shape[:2])
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    return image if scale > 0.9 else cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _paper_and_edge(colour: Array, thorough: bool) -> tuple[Array, Array]:
    planes = (colour - colour.mean(axis=(0, 1))).transpose(2, 0, 1)
    planes /= planes.std() + 0.05

    def view(turns: int) -> list[Array]:
        said = networks.run("page", np.rot90(planes, turns, axes=(1, 2)))
        return [np.rot90(networks.chances(networks.unpacked(said[i : i + 4])), -turns) for i in (0, 4)]

    paper, edge = np.mean(cores.side_by_side(view, range(4 if thorough else 1)), axis=0)
    return paper, edge


def _line_through(points: Array, tolerance: float) -> tuple[Array, Array]:
    """The line that most of these ordered points lie on, and which do."""
    lifted = np.column_stack([points, np.ones(len(points))])
    spread = lifted[:: max(1, len(points) // 16)]
    lines = np.cross(spread[:, None], spread[None])[np.triu_indices(len(spread), max(1, len(spread) // 4))]
    lines /= np.maximum(np.hypot(lines[:, :1], lines[:, 1:2]), 1e-9)
    off = np.abs(lines @ lifted.T)
    agreeing = off[np.minimum(off, tolerance).sum(axis=1).argmin()] < 1.5 * tolerance
    dx, dy, x, y = cv2.fitLine(points[agreeing].astype(np.float32), cv2.DIST_HUBER, 0, 0.01, 0.01).ravel()
    return np.array([dy, -dx, dx * y - dy * x], float), agreeing


def _exact_side(image: Array, start: Array, end: Array, reach: int) -> Array:
    """The line of the first real change on the way out from the paper, near the rough side."""
    places = places_along(start, end)
    profiles = cv2.GaussianBlur(profiles_across(image, places, reach), (1, 3), 0)
    change = np.linalg.norm(np.gradient(profiles, axis=1), axis=2)
    change *= np.exp(-0.5 * (np.arange(-reach, reach + 1) / (0.6 * reach)) ** 2)
    peak = change[:, 1:-1].argmax(axis=1) + 1
    before, at, after = (change[np.arange(len(peak)), peak + step] for step in (-1, 0, 1))
    offsets = peak - reach + np.clip(0.5 * (before - after) / np.minimum(before - 2 * at + after, -1e-6), -1, 1)
    line, agreeing = _line_through(places + offsets[:, None] * normals(places), 2.0)
    return line if agreeing.mean() > 0.45 else np.cross([*start, 1], [*end, 1])


def _is_broken(image: Array, start: Array, end: Array, reach: int) -> bool:
    """Whether bare paper runs across this side between dark marks, as it does between lines of print.

    Those lie within it. The spots of a pale cloth lie without.
    """
    profiles = profiles_across(image, places_along(start, end), 2 * reach).mean(axis=2)
    flattest, strongest = np.percentile(np.ptp(profiles, axis=1), (20, 85))
    within, without = profiles[:, :reach].std(), profiles[:, -reach:].std()
    return bool(flattest < BARE_GAP * strongest and without < 2 * within)


def _stretched(paper: Array) -> Array:
    """In an unfamiliar look the network's chances lie close together, though the sheet stands out in them."""
    between = cv2.threshold((255 * paper).astype(np.uint8), 0, 255, cv2.THRESH_OTSU)[0] / 255
    low, high = (np.median(paper[part]) if part.any() else 0 for part in (paper <= between, paper > between))
    return np.clip((paper - low) / (high - low), 0, 1) if high - low > STANDS_OUT else paper


def rough_corners(photo: Array) -> Array | None:
    """Clockwise, and within a few mm if a whole sheet is in view: a start for aligning by the ink.

    It is the first step of `find_outline` alone, and takes a fifth of the time.
    """
    colour = LOG_LEVELS[cv2.resize(photo, (NETWORK_SIDE_PX,) * 2, interpolation=cv2.INTER_AREA)]
    paper, _ = _paper_and_edge(colour, thorough=False)
    contours, _ = cv2.findContours((paper > 0.5).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.convexHull(max(contours, key=cv2.contourArea)) if contours else np.zeros(0)
    if len(hull) < 4 or len(quad := cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)) != 4:
        return None
    corners: Array = (round_its_middle(quad) + 0.5) * photo.shape[1::-1] / NETWORK_SIDE_PX - 0.5
    return corners


def find_outline(photo: Array, thorough: bool = True, generous: bool = False) -> SheetOutline:
    """A `generous` one goes round whatever has the least look of paper."""
    small = shrunk(photo, EDGE_SIDE_PX)
    colour = LOG_LEVELS[cv2.resize(small, (NETWORK_SIDE_PX,) * 2, interpolation=cv2.INTER_AREA)]
    paper, edge = _paper_and_edge(colour, thorough)
    quad = best_quad(colour, np.minimum(GENEROSITY * paper, 1) if generous else paper, edge)
    if quad is None and (quad := best_quad(colour, _stretched(paper), edge)) is None:
        return SheetOutline(None, paper)
    quad = (quad + 0.5) * small.shape[1::-1] / NETWORK_SIDE_PX - 0.5
    image, reach = cv2.GaussianBlur(small.astype(np.float32), (0, 0), 1.0), max(4, round(max(small.shape) / 120))
    ends = list(zip(quad, np.roll(quad, -1, axis=0), strict=True))
    if np.reshape([_is_broken(image, *side, reach) for side in ends], (2, 2)).all(axis=0).any():
        return SheetOutline(None, np.ones_like(paper))  # a block of print, on a page that fills the picture
    sides = np.array([_exact_side(image, *side, reach) for side in ends])
    quad = meeting(np.roll(sides, 1, axis=0), sides)
    return SheetOutline((quad + 0.5) * photo.shape[1::-1] / small.shape[1::-1] - 0.5, paper)
