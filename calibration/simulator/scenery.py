"""Pictures of anything but paper: real photos from a folder, and heaps of made-up shapes."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from calibration.simulator import table
from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from referee.model.curves import Array, heading, rotated

LONGEST_PX = 800


@cache
def photos_in(folder: Path | None) -> list[Array]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg")) if folder else []
    if folder and not paths:
        raise SystemExit(f"{folder}: no JPEG pictures are in it.")
    photos = (cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR) for path in paths)
    return [
        cv2.resize(p, None, fx=(s := LONGEST_PX / max(p.shape)), fy=s, interpolation=cv2.INTER_AREA) for p in photos
    ]


def part_of(rng: Rng, picture: Array, shape: tuple[int, int], least_share: float = 0.3) -> Array:
    """Any part of an 8-bit picture, any way round, as reflectance."""
    picture = np.rot90(picture, int(rng.integers(4)))
    rows, columns = (
        max(2, int(side * scale))
        for scale in [min(np.divide(picture.shape[:2], shape)) * rng.uniform(least_share, 1)]
        for side in shape
    )
    top, left = rng.integers(np.subtract(picture.shape[:2], (rows, columns)) + 1)
    part = np.ascontiguousarray(picture[top : top + rows, left : left + columns])
    return np.asarray(cv2.resize(part, shape[::-1], interpolation=cv2.INTER_AREA), np.float32) / 255


def heap_of_shapes(rng: Rng, shape: tuple[int, int]) -> Array:
    """Shapes of every size, one over another, which have the statistics of a photo."""
    palette = [table.any_colour(rng) for _ in range(rng.integers(2, 9))]
    picture = tinted(np.ones(shape, np.float32), palette[0])
    for size in sorted((log_uniform(rng, 0.008, 0.5) for _ in range(int(log_uniform(rng, 8, 160)))), reverse=True):
        corners = pick(rng, [3, 4, 7, 24, 24])
        outline = heading(np.arange(corners) * 2 * np.pi / corners) * (1, pick(rng, [1, log_uniform(rng, 0.03, 1)]))
        outline = rotated(outline, any_angle(rng)) * size * max(shape) + rng.uniform(0, 1, 2) * shape[::-1]
        cv2.fillPoly(picture, [outline.astype(np.int32)], (pick(rng, palette) * rng.uniform(0.6, 1.2)).tolist())
    shading = sum(rng.uniform(0.02, 0.2) * clouds(rng, shape, max(1.5, max(shape) / parts)) for parts in (4, 20, 120))
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 2)) * tinted(np.exp(shading), np.ones(3)))


def any_scenery(rng: Rng, shape: tuple[int, int], photos: list[Array]) -> Array:
    if not photos or rng.random() < 0.35:
        return heap_of_shapes(rng, shape)
    part = part_of(rng, pick(rng, photos), shape)[..., pick(rng, [np.arange(3), rng.permutation(3)])]
    grey, saturation = part.mean(axis=2, keepdims=True), pick(rng, [1, rng.uniform(0, 1)])
    return np.ascontiguousarray(
        np.maximum(grey + (part - grey) * saturation, 0.01) ** rng.uniform(0.5, 1.2), np.float32
    )
