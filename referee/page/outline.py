"""Finding the sheet on the table: a network says where it is, and the photo's own edges say exactly."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee import networks
from referee.curves import Array, normals
from referee.page.light import LOG_LEVELS

NETWORK_SIDE_PX = 256
EDGE_SIDE_PX = 1000  # edges are measured on a copy about this long
SMALLEST_SHEET = 0.035  # of the frame
QUAD_LIKENESS = 0.9  # overlap of the paper with its best quadrilateral
EDGE_SEEN = 0.55  # the share of each side that must show an edge
PLACES_PER_SIDE = 48


@dataclass(frozen=True, eq=False)
class Outline:
    corners_px: Array | None  # clockwise; None unless all four edges are in view
    paper: Array  # how likely each part of the frame is to be paper, on a small square


def shrunk(image: Array, longest_px: int) -> Array:
    """At most about this long. Halving is much quicker than any other reduction, so it goes first."""
    while max(image.shape[:2]) >= 1.9 * longest_px:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    scale = longest_px / max(image.shape[:2])
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    return image if scale > 0.9 else cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _paper_and_edge(photo: Array, thorough: bool) -> tuple[Array, Array]:
    planes = LOG_LEVELS[cv2.resize(photo, (NETWORK_SIDE_PX,) * 2, interpolation=cv2.INTER_AREA)].transpose(2, 0, 1)
    planes = planes - planes.mean(axis=(1, 2), keepdims=True)
    planes /= planes.std() + 0.05
    views = []
    for turns in range(4 if thorough else 1):
        said = networks.run("page", np.rot90(planes, turns, axes=(1, 2)))
        views.append([np.rot90(networks.chances(networks.unpacked(said[i : i + 4])), -turns) for i in (0, 4)])
    paper, edge = np.mean(views, axis=0)
    return paper, edge


def _meeting(first: Array, second: Array) -> Array:
    """Where two lines cross; each is (a, b, c) with ax + by + c = 0."""
    crossing = np.cross(first, second)
    point: Array = crossing[:2] / (crossing[2] or 1e-9)
    return point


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


def _corners(lines: list[Array]) -> Array:
    return np.array([_meeting(lines[i - 1], lines[i]) for i in range(4)])


def _places(start: Array, end: Array) -> Array:
    places: Array = start + np.linspace(0.04, 0.96, PLACES_PER_SIDE)[:, None] * (end - start)
    return places


def _across(image: Array, places: Array, reach: int) -> Array:
    grid = places[:, None] + np.arange(-reach, reach + 1)[None, :, None] * normals(places)[:, None]
    profiles: Array = cv2.remap(image, grid.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return profiles


def _rough_quad(paper: Array, edge: Array) -> Array | None:
    contours, _ = cv2.findContours((paper > 0.5).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    contour = max(contours, key=cv2.contourArea, default=None)
    if contour is None or cv2.contourArea(contour) < SMALLEST_SHEET * paper.size:
        return None
    border = contour[:, 0].astype(float)
    hull = cv2.approxPolyDP(cv2.convexHull(contour), 1.0, True)
    if len(hull) < 4:
        return None
    quad = cv2.approxPolyN(hull.astype(np.float32), 4, ensure_convex=True).reshape(-1, 2).astype(float)
    if len(quad) != 4:
        return None
    quad = quad[np.argsort(np.arctan2(*(quad - quad.mean(axis=0)).T[::-1]))]
    border = border[((border > 0) & (border < NETWORK_SIDE_PX - 1)).all(axis=1)]
    sides = [_places(quad[i], quad[(i + 1) % 4]) for i in range(4)]
    nearest = np.array([np.linalg.norm(border[:, None] - side, axis=2).min(axis=1) for side in sides]).argmin(axis=0)
    own = [border[nearest == i] for i in range(4)]
    if min(map(len, own)) < 12:
        return None
    quad = _corners([_line_through(points, 1.0)[0] for points in own])
    if np.abs(quad).max() > 2 * NETWORK_SIDE_PX or not cv2.isContourConvex(quad.astype(np.float32)):
        return None
    inside, found = (
        cv2.fillPoly(np.zeros(paper.shape, np.uint8), [np.rint(p).astype(np.int32)], 1) for p in (quad, contour)
    )
    if (inside & found).sum() < QUAD_LIKENESS * (inside | found).sum() or paper[inside > 0].mean() < 0.8:
        return None
    seen = [(_across(edge, _places(quad[i], quad[(i + 1) % 4]), 2).max(axis=1) > 0.25).mean() for i in range(4)]
    return quad if min(seen) > EDGE_SEEN * 0.6 and np.mean(seen) > EDGE_SEEN else None


def _exact_side(image: Array, start: Array, end: Array, reach: int) -> Array:
    """The line of the first real change on the way out from the paper, near the rough side."""
    places = _places(start, end)
    profiles = cv2.GaussianBlur(_across(image, places, reach), (1, 3), 0)
    change = np.linalg.norm(np.gradient(profiles, axis=1), axis=2)
    change *= np.exp(-0.5 * (np.arange(-reach, reach + 1) / (0.6 * reach)) ** 2)
    peak = change[:, 1:-1].argmax(axis=1) + 1
    before, at, after = (change[np.arange(len(peak)), peak + step] for step in (-1, 0, 1))
    offsets = peak - reach + np.clip(0.5 * (before - after) / np.minimum(before - 2 * at + after, -1e-6), -1, 1)
    line, agreeing = _line_through(places + offsets[:, None] * normals(places), 2.0)
    return line if agreeing.mean() > 0.45 else np.cross([*start, 1], [*end, 1])


def find_outline(photo: Array, thorough: bool = True) -> Outline:
    small = shrunk(photo, EDGE_SIDE_PX)
    paper, edge = _paper_and_edge(small, thorough)
    quad = _rough_quad(paper, edge)
    if quad is None:
        return Outline(None, paper)
    quad = (quad + 0.5) * small.shape[1::-1] / NETWORK_SIDE_PX - 0.5
    image, reach = cv2.GaussianBlur(small.astype(np.float32), (0, 0), 1.0), max(4, round(max(small.shape) / 120))
    quad = _corners([_exact_side(image, quad[i], quad[(i + 1) % 4], reach) for i in range(4)])
    return Outline((quad + 0.5) * photo.shape[1::-1] / small.shape[1::-1] - 0.5, paper)
