"""How a lens bends straight lines. "Straight" pixels are those of a pinhole camera with the same focal length."""

from functools import lru_cache

import numpy as np
from msgspec import Struct, structs

from referee.model.curves import Array

SAME_SHAPE = 0.01  # a photo whose proportions differ by more was cropped, or taken in another mode
WIDEST_RADIUS = 4.0  # in focal lengths: 76 degrees off the axis


@lru_cache(maxsize=8)
def _radii(k1: float, k2: float, k4: float) -> tuple[Array, Array]:
    """Straight radii and the bent ones that they become, as far as both keep growing."""
    straight = np.linspace(0, WIDEST_RADIUS, 8001)
    with np.errstate(divide="ignore", invalid="ignore"):
        bent = straight * (1 + k1 * straight**2 + k2 * straight**4) / (1 + k4 * straight**2)
        count = 1 + int(np.append(np.diff(bent) > 0, False).argmin())
    return straight[:count], bent[:count]


class Lens(Struct, frozen=True, kw_only=True):
    """OpenCV's radial model, under its names: a ray at radius r lands at r (1 + k1 r^2 + k2 r^4) / (1 + k4 r^2)."""

    size_px: tuple[int, int]
    focal_px: float
    centre_px: tuple[float, float]
    k1: float = 0.0
    k2: float = 0.0
    k4: float = 0.0

    def _moved(self, points_px: Array, known: Array, wanted: Array) -> Array:
        offsets = points_px - self.centre_px
        radii = np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]) / self.focal_px, 1e-9)
        # Past the table's end the scale is held, so that a page's corner outside the photo still has a place.
        scale = np.interp(radii, known, wanted) / np.minimum(radii, max(known[-1], 1e-9))
        moved: Array = self.centre_px + offsets * scale[..., None]
        return moved

    def bent(self, straight_px: Array) -> Array:
        return self._moved(straight_px, *_radii(self.k1, self.k2, self.k4))

    def straight(self, bent_px: Array) -> Array:
        straight, bent = _radii(self.k1, self.k2, self.k4)
        return self._moved(bent_px, bent, straight)

    @property
    def reach_px(self) -> float:
        """How far from its centre the model holds."""
        return float(_radii(self.k1, self.k2, self.k4)[1][-1] * self.focal_px)

    @property
    def is_possible(self) -> bool:
        if min(self.size_px) < 1 or not 0.05 < self.focal_px / max(self.size_px) < 50:
            return False
        off_centre = np.abs(np.divide(self.centre_px, self.size_px) - 0.5).max()
        return bool(off_centre < 0.25 and self.k4 >= 0 and self.reach_px > 0.35 * max(self.size_px))

    def scaled(self, factor: float) -> "Lens":
        """For the same photo, resized."""
        x, y = ((at + 0.5) * factor - 0.5 for at in self.centre_px)
        width, height = (round(side * factor) for side in self.size_px)
        return structs.replace(self, size_px=(width, height), focal_px=self.focal_px * factor, centre_px=(x, y))

    def for_photo(self, size_px: tuple[int, int]) -> "Lens | None":
        """The lens in the pixels of a photo of this size; None if this camera cannot have taken it."""
        lens, (width, height) = self, size_px
        if (width > height) != (self.size_px[0] > self.size_px[1]):
            # Nothing says which way the camera was turned, so the centre is taken to be the middle.
            turned = self.size_px[::-1]
            lens = structs.replace(self, size_px=turned, centre_px=((turned[0] - 1) / 2, (turned[1] - 1) / 2))
        across, down = width / lens.size_px[0], height / lens.size_px[1]
        return structs.replace(lens.scaled(across), size_px=size_px) if abs(across / down - 1) < SAME_SHAPE else None
