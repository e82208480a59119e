"""Whether some ink is an X, an O or a crater: strokes run round the middle of an O, and away from that of the others."""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from referee.curves import Array, heading, runs
from referee.grid.board import CRATER
from referee.grid.reader.lines import sampled

RADIUS_PX = 24  # every mark is redrawn this large, and as wide as it is high
SIDE_PX = 80
MOST_STRETCH = 1.8  # beyond this, a single stroke would be blown up into a shape
THINNEST_MARK = 0.24  # width over length; anything thinner is a stray stroke
LEAST_ROUND = 0.58  # the share of an O's ink that runs round its middle; scribble scores a half
LEAST_RADIAL = 0.62  # the same for ink that runs out from the hub of an X or a crater
LEAST_RING = 0.6  # the share of a full turn that an O must show
FEWEST_ARMS = 3  # an X whose strokes cross near one end
FEWEST_CRATER_ARMS = 4.9  # midway between an X's four and the six of three strokes, less those that run together


def _redrawn(ink: Array) -> Array | None:
    points = np.argwhere(ink)[:, ::-1].astype(float)
    middle = points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    spreads = np.sqrt(np.maximum(variances, 1e-6))
    if spreads[0] < THINNEST_MARK * spreads[1]:
        return None
    rounding = axes @ np.diag(1 / np.maximum(spreads, spreads[1] / MOST_STRETCH)) @ axes.T
    rounding *= RADIUS_PX / np.percentile(np.linalg.norm((points - middle) @ rounding, axis=1), 92)
    to_square = np.column_stack([rounding, SIDE_PX / 2 - rounding @ middle])
    redrawn: Array = cv2.warpAffine(ink.astype(np.float32), to_square, (SIDE_PX, SIDE_PX))
    return redrawn


def _stroke_directions(thin: Array) -> tuple[Array, Array]:
    """The points of the centre lines, and the way that the pen ran at each."""
    soft = cv2.GaussianBlur(thin.astype(np.float32), (0, 0), 1.3)
    dx, dy = cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)
    cos, sin = (cv2.GaussianBlur(plane, (0, 0), 2.0)[thin] for plane in (dx * dx - dy * dy, 2 * dx * dy))
    return np.argwhere(thin)[:, ::-1].astype(float), heading(np.arctan2(sin, cos) / 2 + np.pi / 2)


def _radial_shares(points: Array, directions: Array, hubs: Array) -> Array:
    """For each hub, how much of the ink points at it, from 0 to 1."""
    spokes = points - hubs[:, None]
    lengths = np.maximum(np.linalg.norm(spokes, axis=2), 1e-6)
    weights = np.minimum(lengths, RADIUS_PX / 3)
    shares: Array = (((spokes * directions).sum(axis=2) / lengths) ** 2 * weights).sum(axis=1) / weights.sum(axis=1)
    return shares


def _ring_share(points: Array, centre: Array) -> float:
    spokes = points - centre
    outer = spokes[np.linalg.norm(spokes, axis=1) > 0.4 * RADIUS_PX]
    return len(np.unique(np.floor(np.arctan2(outer[:, 1], outer[:, 0]) / (2 * np.pi) * 24))) / 24


def _arms(thin: Array, hub: Array) -> float:
    """How many strokes cross a circle about the hub, at the radii where most do."""
    radii = np.linspace(0.3, 0.95, 14) * RADIUS_PX
    circles = hub + radii[:, None, None] * heading(np.linspace(0, 2 * np.pi, 180, endpoint=False))
    crossed = sampled(cv2.dilate(thin.astype(np.float32), np.ones((2, 2), np.uint8)), circles + 0.5) > 0.3
    counts = [len(runs(np.roll(circle, -int(circle.argmin())))) for circle in crossed]
    return float(np.mean(np.sort(counts)[-7:]))


def symbol_in(ink: Array) -> str | None:
    """None for anything else. Which way up the mark lies makes no difference."""
    if (redrawn := _redrawn(ink)) is None:
        return None
    thin = skeletonize(cv2.GaussianBlur(redrawn, (0, 0), 0.8) > 0.4)
    if thin.sum() < 2 * RADIUS_PX:
        return None
    points, directions = _stroke_directions(thin)
    steps = np.linspace(-0.5, 0.5, 13) * RADIUS_PX + SIDE_PX / 2
    hubs = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    shares = _radial_shares(points, directions, hubs)
    roundness, radialness = 1 - shares.min(), shares.max()
    symbol_in.last = (
        round(roundness, 2),
        round(radialness, 2),
        round(_ring_share(points, hubs[shares.argmin()]), 2),
        round(_arms(thin, hubs[shares.argmax()]), 1),
    )  # DBG
    if roundness > radialness:
        return "O" if roundness > LEAST_ROUND and _ring_share(points, hubs[shares.argmin()]) > LEAST_RING else None
    arms = _arms(thin, hubs[shares.argmax()])
    if radialness < LEAST_RADIAL or arms < FEWEST_ARMS - 0.3:
        return None
    return CRATER if arms >= FEWEST_CRATER_ARMS else "X"
