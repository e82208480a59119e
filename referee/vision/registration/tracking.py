"""The quick registration, from one frame of a camera to another in which the page has hardly moved."""

import cv2
import numpy as np

from referee.model.curves import Array

LEAST_POINTS = 8  # twice what a homography needs
MOST_TRIES = 300  # enough where a third of the points agree; all are spent where none do


def landmarks(grey: Array, mask: Array | None = None) -> Array:
    """Points that are easy to follow, in pixels."""
    points = cv2.goodFeaturesToTrack(grey, 120, 0.04, 12, mask=mask, blockSize=5)
    return np.empty((0, 2), np.float32) if points is None else np.asarray(points).reshape(-1, 2)


def followed(before: Array, after: Array, points: Array, tolerance_px: float) -> Array | None:
    """The homography that carries most of these points from one grey picture to the other."""
    if len(points) < LEAST_POINTS:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, None, winSize=(17, 17), maxLevel=3)
    found = found.ravel() > 0
    if found.sum() < LEAST_POINTS:
        return None
    homography, agreeing = cv2.findHomography(
        points[found], moved.reshape(-1, 2)[found], cv2.USAC_FAST, tolerance_px, maxIters=MOST_TRIES
    )
    return None if homography is None or agreeing.sum() < max(LEAST_POINTS, len(points) / 4) else homography
