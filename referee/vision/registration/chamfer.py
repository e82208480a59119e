"""Pulls each point of the old ink onto the nearest new ink that runs the same way. Added ink does not mislead it."""

import cv2
import numpy as np

from referee.model.curves import Array, unit
from referee.model.warp import projected
from referee.vision.page.light import PX_PER_MM

POINTS = 260
STAGES = ((7.0, 6), (4.0, 6), (2.5, 8), (1.5, 8), (0.8, 8))  # how far ink pulls, in mm, and how many terms are free
STEPS_PER_STAGE = 3
DAMPING = np.array([0.004, 0.004, 1e-4, 0.004, 0.004, 1e-4, 0.01, 0.01])
ON_INK_MM = 0.6
SHARE_EXPLAINED = 0.25  # the weight of how much new ink is accounted for, without which shrinking would pay


def _grain(ink: Array, px_per_mm: float) -> Array:
    """Per pixel, the direction across the ink as (cos, sin) of twice its angle."""
    soft = cv2.GaussianBlur(ink, (0, 0), 0.375 * px_per_mm)
    x, y = cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)
    grain: Array = cv2.GaussianBlur(cv2.merge([x * x - y * y, 2 * x * y]), (0, 0), 0.75 * px_per_mm)
    return grain


class InkField:
    """For each place, how far off the nearest ink is, in which direction, and which way that ink runs."""

    def __init__(self, ink: Array, view: Array, px_per_mm: float = PX_PER_MM) -> None:
        self._px_per_mm = px_per_mm
        distance = cv2.distanceTransform((ink < 0.5).view(np.uint8), cv2.DIST_L2, 5) / px_per_mm
        slopes = [cv2.Sobel(distance, -1, *order, scale=px_per_mm / 8) for order in ((1, 0), (0, 1))]
        self.field, self.grain = cv2.merge([distance, *slopes, view.astype(np.float32)]), _grain(ink, px_per_mm)
        inked = np.argwhere(ink > 0.5)[:, ::-1] / px_per_mm
        self.points_mm = inked[np.random.default_rng(0).permutation(len(inked))[:POINTS]]
        doubled = self._at(self.grain, self.points_mm)
        along = np.arctan2(doubled[:, 1], doubled[:, 0]) / 2 + np.pi / 2
        self.ahead_mm = self.points_mm + np.column_stack([np.cos(along), np.sin(along)])

    def _at(self, image: Array, points_mm: Array) -> Array:
        places = np.clip(points_mm * self._px_per_mm, -1e4, 1e4).astype(np.float32)[None]
        values: Array = cv2.remap(image, places, None, cv2.INTER_LINEAR)[0]
        return values

    def nearest(self, other: "InkField", homography: Array) -> tuple[Array, Array, Array]:
        """Where the other's points fall, this ink's field there, and how alike the two run, from 0 to 1."""
        places = projected(other.points_mm, homography)
        x, y = unit(projected(other.ahead_mm, homography) - places).T
        field = self._at(self.field, places)
        grain = unit(self._at(self.grain, places - field[:, :1] * field[:, 1:3]))
        return places, field, (0.5 - 0.5 * (grain[:, 0] * (x * x - y * y) + grain[:, 1] * 2 * x * y)) ** 2

    def share_met(self, other: "InkField", homography: Array) -> tuple[float, float]:
        """Of the other's points in view, the share on this ink; and the share in view."""
        _, field, alike = self.nearest(other, homography)
        met = field[:, 3] @ (np.exp(-0.5 * (field[:, 0] / ON_INK_MM) ** 2) * np.minimum(1, 0.2 + alike))
        return float(met / max(field[:, 3].sum(), 1)), float(field[:, 3].mean())


def polished(old: InkField, new: InkField, homography: Array) -> tuple[float, Array]:
    """How well the guess fits once it is refined, up to 1, and the refined homography from old mm to new mm."""
    for reach_mm, terms in STAGES:
        for _ in range(STEPS_PER_STAGE):
            places, field, alike = new.nearest(old, homography)
            weights = field[:, 3] * alike / (1 + (field[:, 0] / reach_mm) ** 2) ** 2
            if weights.sum() < 4:
                return 0.0, homography
            middle = weights @ places / weights.sum()
            size = float(np.sqrt(weights @ ((places - middle) ** 2).sum(axis=1) / weights.sum())) + 1
            (x, y), (distance, dx, dy) = ((places - middle) / size).T, field[:, :3].T
            outward = dx * x + dy * y
            jacobian = np.array([dx * x, dx * y, dx, dy * x, dy * y, dy, -outward * x, -outward * y])[:terms]
            weighted, step = jacobian * (weights / weights.sum()), np.zeros(9)
            step[:terms] = np.linalg.solve(
                weighted @ jacobian.T + np.diag(DAMPING[:terms]), -weighted @ distance / size
            )
            frame = np.array([[size, 0, middle[0]], [0, size, middle[1]], [0, 0, 1]])
            homography = frame @ (np.eye(3) + step.reshape(3, 3)) @ np.linalg.solve(frame, homography)
    found, in_view = new.share_met(old, homography)
    explained, _ = old.share_met(new, np.linalg.pinv(homography))
    return (found * (1 - SHARE_EXPLAINED) + explained * SHARE_EXPLAINED) * min(1.0, 0.7 + in_view), homography
