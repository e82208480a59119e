"""A photo with all but the sheet painted out: people may be sitting round it."""

import cv2
import numpy as np

from referee.io.source import Picture
from referee.model.curves import Array
from referee.model.warp import Warp, projected
from referee.vision.page.outline import find_outline

MARGIN_MM = 10.0  # of table, so that the sheet's edges can be found again
LEAST_CHANCE = 0.2  # the page network gives a table next to none, and a small part of a sheet often under a half
SAMPLES_A_SIDE = 128  # the distance from the sheet changes smoothly, and is interpolated between them


def _mm_from_sheet(picture: Picture, warp: Warp) -> Array:
    """For each pixel; negative on the sheet."""
    height, width = picture.pixels.shape[:2]
    shares = (np.arange(SAMPLES_A_SIDE) + 0.5) / SAMPLES_A_SIDE
    places_px = projected(np.stack(np.meshgrid(shares * width, shares * height), axis=-1), picture.to_full_size)
    half_mm = np.divide(warp.size_mm, 2)
    beyond_mm = (np.abs(warp.to_mm(places_px) - half_mm) - half_mm).max(axis=-1)
    distances: Array = cv2.resize(beyond_mm.astype(np.float32), (width, height))
    return distances


def _mm_from_paper(picture: Picture, warp: Warp) -> Array:
    """For each pixel, from the largest patch that the page network takes for paper."""
    is_paper = cv2.resize(find_outline(picture.pixels).paper, picture.pixels.shape[1::-1]) > LEAST_CHANCE
    patches, _ = cv2.findContours(is_paper.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    beyond = np.ones(is_paper.shape, np.uint8)
    if patches:
        cv2.fillConvexPoly(beyond, cv2.convexHull(max(patches, key=cv2.contourArea)), 0)
    distances: Array = cv2.distanceTransform(beyond, cv2.DIST_L2, 5).clip(max=1e9) * picture.reduction
    return distances / warp.px_per_mm()


def sheet_only(picture: Picture, warp: Warp, has_edges: bool) -> Array:
    """The pixels, each in its place. Beyond the margin they all have the margin's median colour.

    Unless the game `has_edges`, its page is all that its first photo showed, and says nothing of where the paper ends.
    """
    distances_mm, pixels = (_mm_from_sheet if has_edges else _mm_from_paper)(picture, warp), picture.pixels.copy()
    is_kept = distances_mm <= MARGIN_MM
    margin = pixels[is_kept & (distances_mm > 0)]
    pixels[~is_kept] = np.median(margin, axis=0) if len(margin) else 0
    return pixels
