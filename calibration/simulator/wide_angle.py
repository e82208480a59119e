"""A wide-angle webcam over the table. Its lens is no case of the referee's model, so that a fit proves something."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from calibration.simulator.camera import View
from calibration.simulator.chance import Rng
from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import CAMERAS, Snapshot, Studio
from calibration.simulator.play import A4_MM
from referee.io.decode import decoded
from referee.model.curves import Array
from referee.setup.sheets import lens_sheet


@dataclass(frozen=True)
class WideLens:
    """A ray at angle a lands at tan(k a) / k: k is 1 for a pinhole, and nears 0 for a fisheye."""

    focal_px: float
    centre_px: Array
    k: float

    def bent(self, straight_px: Array) -> Array:
        radii = np.linalg.norm(straight_px - self.centre_px, axis=-1, keepdims=True) / self.focal_px + 1e-9
        points: Array = (
            self.centre_px + (straight_px - self.centre_px) * np.tan(self.k * np.arctan(radii)) / self.k / radii
        )
        return points

    def straight(self, bent_px: Array) -> Array:
        radii = np.linalg.norm(bent_px - self.centre_px, axis=-1, keepdims=True) / self.focal_px + 1e-9
        points: Array = self.centre_px + (bent_px - self.centre_px) * np.tan(np.arctan(self.k * radii) / self.k) / radii
        return points


@dataclass(frozen=True)
class WideView(View):
    lens: WideLens

    def to_px(self, points_mm: Array) -> Array:
        return self.lens.bent(super().to_px(points_mm))

    def _straight(self, points_px: Array) -> Array:
        return self.lens.straight(points_px)


class WideWebcam:
    """Fixed above the table; `degrees` is its field of view from corner to corner."""

    def __init__(self, rng: Rng, device: str = "webcam", degrees: float = 115.0, k: float = 0.5) -> None:
        self._rng, self.device, self.size_px = rng, device, CAMERAS[device]
        focal = float(np.hypot(*self.size_px) / 2 * k / np.tan(k * np.radians(degrees) / 2))
        self.lens = WideLens(focal, np.multiply(self.size_px, 0.5 + rng.normal(0, 0.008, 2)), k)
        rotation, height = cv2.Rodrigues(np.append(rng.normal(0, 0.05, 2), 0))[0], 235 * focal / self.size_px[1] * 0.95
        camera = np.array([[focal, 0, self.lens.centre_px[0]], [0, focal, self.lens.centre_px[1]], [0, 0, 1]])
        self._table = camera @ np.column_stack([rotation[:, :2], [0, 0, height]])

    def view(
        self, sheet_mm: tuple[float, float] = A4_MM, at_mm: tuple[float, float] = (0, 0), curl_mm: float = 0.1
    ) -> WideView:
        """Of a sheet that lies crosswise, about this far from the spot under the camera."""
        middle = np.divide(sheet_mm, 2)
        laid = np.vstack([cv2.getRotationMatrix2D(middle.tolist(), 90 + self._rng.normal(0, 1), 1), [0, 0, 1]])
        laid[:2, 2] += at_mm + self._rng.normal(0, 1, 2) - middle
        curl = self._rng.normal(0, curl_mm / 2, (2, 4, 4)) * np.isin(np.add.outer(np.arange(4), np.arange(4)), (2, 3))
        return WideView(self.size_px, sheet_mm, self._table @ laid, curl, self.lens)

    def board_photos(self, count: int = 9) -> Iterator[Snapshot]:
        """The printed lens sheet, slid to the middle, the corners and the edges of the picture."""
        studio = Studio(self._rng, A4_MM, Stationery(), self.device)
        printed = cv2.resize(
            decoded(lens_sheet(A4_MM))[0], studio.page.image.shape[1::-1], interpolation=cv2.INTER_AREA
        )
        studio.page.image *= 0.08 + printed.astype(np.float32) * (0.92 / 255)
        places = [(0, 0), (1, 1), (-1, -1), (1, -1), (-1, 1), (1, 0), (-1, 0), (0, 1), (0, -1)]
        for x, y in places[:count]:
            yield studio.snap(self.view(at_mm=(170 * x, 80 * y), curl_mm=0.03))
