"""Light, lens, sensor and compression."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.simulator.chance import Rng, any_angle, clouds, log_uniform, pick, tinted
from calibration.simulator.table import filled, hand_mask
from referee.model.curves import Array, heading, rotated


@dataclass(frozen=True)
class Optics:
    blur_px: float = 0.8
    gamma: float = 2.2  # blur mixes light, not pixel values; 1 stands for software that rescales the photo
    noise: float = 0.01
    sharpening: float = 0.4
    quality: int = 85


def random_optics(rng: Rng) -> Optics:
    return Optics(
        blur_px=pick(rng, [rng.uniform(0.4, 1.1)] * 4 + [rng.uniform(1.0, 1.8)]),
        gamma=pick(rng, [2.2, 2.2, 1.0]),
        noise=log_uniform(rng, 0.003, 0.03),
        sharpening=pick(rng, [0, rng.uniform(0.1, 0.6), rng.uniform(0.3, 1.2)]),
        quality=int(rng.integers(45, 96)),
    )


def lit(rng: Rng, scene: Array, px_per_mm: float, shadows: int, second_lamp: float = 0.0) -> Array:
    """The scene under uneven, tinted light, with the shadows of hands and phones. A second lamp colours those."""
    shrink = max(1.0, px_per_mm / 2)
    shape = (int(scene.shape[0] / shrink), int(scene.shape[1] / shrink))
    scale = px_per_mm / shrink
    light = tinted(np.exp(rng.uniform(0.01, 0.12) * clouds(rng, shape, rng.uniform(60, 250) * scale)), np.ones(3))
    for _ in range(shadows):
        at = rng.uniform(0, 1, 2) * shape[::-1] + heading(any_angle(rng)) * 35 * scale
        if rng.random() < 0.5:
            shade = hand_mask(rng, shape, at, scale * rng.uniform(0.6, 1.5))
        else:
            slab = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (log_uniform(rng, 4, 60), rng.uniform(40, 200))
            shade = filled(shape, at + rotated(slab, any_angle(rng)) * scale)
        if rng.random() < 0.2:  # a ragged edge
            coarse = cv2.resize(shade, None, fx=(step := 1 / max(1.0, rng.uniform(1, 5) * scale)), fy=step)
            shade = cv2.resize(coarse, shape[::-1])
        size = int(log_uniform(rng, 0.6, 20) * scale) | 1
        shade = cv2.blur(cv2.blur(shade, (size, size)), (size, size))
        depth, tint = rng.uniform(0.15, 0.62), rng.normal(0, 0.07, 3) + np.array([1, 0, -0.7]) * second_lamp
        light *= 1 - tinted(shade, np.clip(depth * (1 + tint), 0, 0.8))
    warmth = rng.normal(0, 0.09)
    light *= (rng.uniform(0.55, 0.95) * np.exp(np.array([-warmth, rng.normal(0, 0.02), warmth * 0.6]))).astype(
        np.float32
    )
    bright: Array = scene * cv2.resize(light, scene.shape[1::-1])
    return bright


def blurred(image: Array, sigma_px: float, gamma: float) -> Array:
    light = cv2.GaussianBlur(image * image if gamma > 1.5 else image, (0, 0), max(sigma_px, 0.05))
    soft: Array = cv2.sqrt(light) if gamma > 1.5 else light  # squaring is near enough to 2.2, and far quicker
    return soft


def developed(rng: Rng, exposure: Array, optics: Optics) -> Array:
    """Sensor noise, the camera's sharpening and JPEG; 8-bit BGR."""
    grain = rng.standard_normal(exposure.shape[:2], np.float32) * optics.noise
    if rng.random() < 0.5:
        grain = cv2.GaussianBlur(grain, (3, 3), 0.7) * 1.7
    blotches = [clouds(rng, exposure.shape, 3) * (optics.noise * 0.4) + grain for _ in range(2)]
    image = exposure + cv2.merge([blotches[0], grain, blotches[1]])
    if optics.sharpening:
        soft = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.9, 2))
        image = cv2.addWeighted(image, 1 + optics.sharpening, soft, -optics.sharpening, 0)
    pixels = cv2.convertScaleAbs(np.maximum(image, 0), alpha=255)
    photo: Array = cv2.imdecode(
        cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, optics.quality])[1], cv2.IMREAD_COLOR
    )
    return photo


@dataclass(frozen=True)
class View:
    """Where a camera sees each point of a sheet that does not lie quite flat."""

    size_px: tuple[int, int]
    sheet_mm: tuple[float, float]
    homography: Array  # flat page mm to pixels
    curl_mm: Array  # (2, 4, 4) coefficients of a polynomial displacement

    def _displacement(self, points_mm: Array) -> Array:
        x, y = np.moveaxis(np.clip(points_mm / self.sheet_mm * 2 - 1, -1.1, 1.1), -1, 0)
        return np.stack([np.polynomial.chebyshev.chebval2d(x, y, axis) for axis in self.curl_mm], axis=-1)

    def to_px(self, points_mm: Array) -> Array:
        lifted = points_mm + self._displacement(points_mm)
        points: Array = cv2.perspectiveTransform(lifted.reshape(1, -1, 2), self.homography)[0]
        return points

    def _straight(self, points_px: Array) -> Array:
        """Where a lens with no distortion would have put these pixels."""
        return points_px

    def to_mm(self, points_px: Array) -> Array:
        """Where on the page these pixels lie; they come as rows and columns of points, or as one row."""
        grid = self._straight(points_px.reshape(-1, *points_px.shape[-2:]).astype(float))
        lifted = points = cv2.perspectiveTransform(grid, np.linalg.inv(self.homography))
        for _ in range(3):
            points = lifted - self._displacement(points)
        return np.asarray(points).reshape(points_px.shape)

    def page_map(self) -> Array:
        """The page position under every pixel, in mm."""
        width, height = self.size_px
        step = max(2, max(width, height) // 240)
        xs, ys = ((np.arange(-1, size // step + 2) + 0.5) * step - 0.5 for size in (width, height))
        points = self.to_mm(np.stack(np.meshgrid(xs, ys), axis=-1))
        fine: Array = cv2.resize(points.astype(np.float32), None, fx=step, fy=step)
        return fine[step : step + height, step : step + width]

    @property
    def corners_px(self) -> Array:
        return self.to_px(np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float) * self.sheet_mm)

    @property
    def px_per_mm(self) -> float:
        return float(np.sqrt(cv2.contourArea(self.corners_px.astype(np.float32)) / np.prod(self.sheet_mm)))


def random_view(
    rng: Rng,
    size_px: tuple[int, int],
    sheet_mm: tuple[float, float],
    fill: float = 0.9,
    tilt: float = 0.2,
    turn: float | None = None,
    curl_mm: float = 0.25,
) -> View:
    """A pinhole camera over the sheet, which spans `fill` of the frame."""
    if turn is None:
        turn = rng.normal(0, 0.06) + pick(rng, [0, np.pi]) + np.pi / 2 * (size_px[0] > size_px[1])
    lean = np.append(heading(any_angle(rng)) * tilt * rng.uniform(0.2, 1), 0)
    rotation = cv2.Rodrigues(lean)[0] @ cv2.Rodrigues(np.array([0, 0, turn], float))[0]
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float) * sheet_mm
    placed = np.column_stack([corners - corners.mean(axis=0), np.zeros(4)]) @ rotation.T
    focal = max(size_px) * rng.uniform(0.72, 1.05)
    distance = 2.0 * max(sheet_mm)
    for _ in range(6):
        seen = focal * placed[:, :2] / (placed[:, 2:] + distance)
        distance = max(0.8 * max(sheet_mm), distance * float((np.ptp(seen, axis=0) / size_px).max()) / fill)
    seen *= fill / (np.ptp(seen, axis=0) / size_px).max()
    slack = size_px - np.ptp(seen, axis=0)
    seen += slack * rng.uniform(0.25, 0.75, 2) - seen.min(axis=0)
    order = np.add.outer(np.arange(4), np.arange(4))
    curl = rng.normal(0, curl_mm, (2, 4, 4)) * (order >= 2) * 2.0 / np.maximum(order, 2) ** 1.5 * 1.4
    return View(
        size_px, sheet_mm, cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32)), curl
    )
