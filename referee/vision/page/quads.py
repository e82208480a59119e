"""The four straight lines that best bound the paper, on a small picture."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from referee.model.curves import Array, heading, normals
from referee.model.errors import BadRequest

MOST_LINES = 11  # from each of the two kinds of evidence
SMALLEST_SHEET = 0.035  # of the frame
CLEAR_STEP = 0.035  # in log colour: a change this large across a line is plainly an edge
PLACES_PER_SIDE = 48
LEAST_GIVEN_PX2 = 400  # spanned by the two sides at each corner that a user gives
# A sheet needs this much support all round, on its weakest side, and from the area that looks like paper.
LEAST_SUPPORT, LEAST_SIDE_SUPPORT, LEAST_OVERLAP, LEAST_PAPER = 0.45, 0.25, 0.35, 0.75


def meeting(first: Array, second: Array) -> Array:
    """Where lines cross; each is (a, b, c) with ax + by + c = 0."""
    crossing = np.cross(first, second)
    point: Array = crossing[..., :2] / np.where(np.abs(crossing[..., 2:]) < 1e-9, 1e-9, crossing[..., 2:])
    return point


def round_its_middle(corners: Array) -> Array:
    """The corners in clockwise order."""
    ordered: Array = corners[np.argsort(np.arctan2(*(corners - corners.mean(axis=0)).T[::-1]))]
    return ordered


def clockwise(corners_px: Sequence[tuple[float, float]]) -> Array:
    """The corners that a user gave, in clockwise order. Raises BadRequest unless they outline something."""
    corners = np.array(corners_px, float)
    if corners.shape == (4, 2) and np.isfinite(corners).all():
        corners = round_its_middle(corners)
        sides = np.roll(corners, -1, axis=0) - corners
        if (sides[:, 0] * np.roll(sides[:, 1], -1) - sides[:, 1] * np.roll(sides[:, 0], -1)).min() > LEAST_GIVEN_PX2:
            return corners
    raise BadRequest("The corners must be four different points that outline the sheet.")


def places_along(start: Array, end: Array) -> Array:
    places: Array = start + np.linspace(0.04, 0.96, PLACES_PER_SIDE)[:, None] * (end - start)
    return places


def profiles_across(image: Array, places: Array, reach: int) -> Array:
    """From inside to outside, if the places run clockwise round the sheet."""
    grid = places[:, None] + np.arange(-reach, reach + 1)[None, :, None] * normals(places)[:, None]
    profiles: Array = cv2.remap(image, grid.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return profiles


def _lines_in(slope_x: Array, slope_y: Array, weights: Array) -> list[Array]:
    """A Hough transform in which each pixel votes only near its own direction. The lines face down the slope."""
    rows, columns = np.nonzero(weights > 0.08)
    side = len(weights)
    own = np.rint(np.degrees(np.arctan2(-slope_y[rows, columns], -slope_x[rows, columns])) * 2).astype(int)
    angles = (own[:, None] + np.arange(-16, 17)) % 720
    ways = heading(np.radians(np.arange(720) / 2))
    offsets = ways[angles, 0] * (columns[:, None] - side / 2) + ways[angles, 1] * (rows[:, None] - side / 2)
    cells = angles * 2 * side + np.rint(offsets).astype(int) + side
    votes = np.bincount(cells.ravel(), np.repeat(weights[rows, columns], 33), 720 * 2 * side).reshape(720, -1)
    votes, lines = cv2.GaussianBlur(votes.astype(np.float32), (3, 3), 0), []
    for _ in range(MOST_LINES):
        _, most, _, (offset, angle) = cv2.minMaxLoc(votes)
        if most < 0.025 * side:
            break
        lines.append(np.array([*ways[angle], side - offset - ways[angle].sum() * side / 2]))
        votes[(angle + np.arange(-10, 11)) % 720, max(0, offset - 5) : offset + 6] = 0
    return lines


def _candidate_lines(colour: Array, paper: Array, edge: Array) -> Array:
    """Facing outward: from the network's edges, and from plain changes of colour beside the paper."""
    soft = cv2.GaussianBlur(paper, (0, 0), 1.5)
    out_x, out_y = cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)
    lines = _lines_in(out_x, out_y, np.maximum(edge, np.minimum(np.hypot(out_x, out_y), 1)) ** 2)
    smooth = cv2.GaussianBlur(cv2.medianBlur(colour, 5), (0, 0), 0.8)  # the median takes out ink and ruling
    slopes = np.array([cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)])
    steepest = np.linalg.norm(slopes, axis=0).argmax(axis=2)
    slope_x, slope_y = np.take_along_axis(slopes, steepest[None, ..., None], 3)[..., 0]
    size = np.hypot(slope_x, slope_y)
    crest = size > 0.9 * cv2.dilate(size, np.ones((3, 3), np.uint8))
    weights = np.minimum(size / (3 * CLEAR_STEP), 1) * crest * cv2.dilate(paper, np.ones((7, 7), np.uint8))
    sign = np.where(slope_x * out_x + slope_y * out_y < 0, -1, 1)
    return np.array(lines + _lines_in(slope_x * sign, slope_y * sign, weights)).reshape(-1, 3)


def _support_along(line: Array, colour: Array, paper: Array, edge: Array) -> tuple[Array, Array, Array]:
    """A line's origin and direction, and the running total of how much each step along it looks like a sheet's edge."""
    side = len(paper)
    way = np.array([-line[1], line[0]])
    origin = side / 2 - line[:2] * (line[:2].sum() * side / 2 + line[2]) - way * side
    places = origin + np.arange(2 * side)[:, None] * way
    shades, papers = profiles_across(colour, places, 4), profiles_across(paper, places, 5)
    step = np.abs(cv2.blur(shades[:, 1:3].mean(axis=1) - shades[:, 6:8].mean(axis=1), (1, 7))).max(axis=1)
    beside = np.abs(cv2.blur(shades[:, 0] - shades[:, 2] + shades[:, 6] - shades[:, 8], (1, 7))).max(axis=1)
    inside, outside = papers[:, :2].mean(axis=1), papers[:, -2:].mean(axis=1)
    said = np.maximum(profiles_across(edge, places, 1).max(axis=1), inside - outside)
    seen = np.clip((step - beside) / CLEAR_STEP, 0, 1) * np.clip(0.3 + 6 * (inside - outside) + 3 * (1 - outside), 0, 1)
    in_frame = ((places > 0.5) & (places < side - 1.5)).all(axis=1)
    return origin, way, np.cumsum((0.55 * said + 0.45 * seen) * np.minimum(1.6 * inside, 1) * in_frame)


def best_quad(colour: Array, paper: Array, edge: Array) -> Array | None:
    """Corners, clockwise. `colour` is the log of the picture; `paper` and `edge` are the network's chances."""
    lines, side = _candidate_lines(colour, paper, edge), len(paper)
    if len(lines) < 4:
        return None
    lines = lines[np.argsort(np.arctan2(lines[:, 1], lines[:, 0]))]
    facing, fours = np.arctan2(lines[:, 1], lines[:, 0]), np.array(list(combinations(range(len(lines)), 4)))
    turns = (facing[np.roll(fours, -1, axis=1)] - facing[fours]) % (2 * np.pi)
    fours = fours[(np.abs(turns - np.pi / 2) < 1.0).all(axis=1)]
    corners = meeting(lines[np.roll(fours, 1, axis=1)], lines[fours])
    origins, ways, totals = map(
        np.array, zip(*(_support_along(line, colour, paper, edge) for line in lines), strict=True)
    )
    starts, ends = (
        np.clip(((ends - origins[fours]) * ways[fours]).sum(axis=2), 0, 2 * side - 1).astype(int)
        for ends in (corners, np.roll(corners, -1, axis=1))
    )
    support = (totals[fours, ends] - totals[fours, starts]) / np.maximum(ends - starts, 1)
    possible = ((ends - starts).min(axis=1) > 0.12 * side) & (np.abs(corners / side - 0.5).max(axis=(1, 2)) < 0.8)
    possible &= (support.min(axis=1) > LEAST_SIDE_SUPPORT) & (support.mean(axis=1) > LEAST_SUPPORT)
    merit = (support.mean(axis=1) + 0.3 * support.min(axis=1))[possible]
    best: tuple[float, Array | None] = (0.0, None)
    for i in np.argsort(-merit)[:60]:
        quad = corners[possible][i]
        inside = cv2.fillConvexPoly(np.zeros(paper.shape, np.uint8), np.rint(quad).astype(np.int32), 1)
        area, share = cv2.countNonZero(inside), cv2.mean(paper, inside)[0]
        if area < SMALLEST_SHEET * inside.size or share < LEAST_PAPER:
            continue
        overlap = share * area / ((1 - share) * area + float(paper.sum()))
        if overlap > LEAST_OVERLAP and merit[i] + 1.5 * overlap > best[0]:
            best = merit[i] + 1.5 * overlap, quad
    return best[1]
