"""A camera's frames, and the one thing asked of every one of them: is anything moving?"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.io.anonymous import without_metadata
from referee.model.curves import Array
from referee.vision.page.outline import shrunk

FRAME_GAP_S = 0.06  # frames closer together than this tell nothing more
THUMBNAIL_PX = 240  # a pixel is then about 2 mm of the page, so a trembling hand-held camera still counts as still
WORK_PX = 960  # enough to see a pencil line
CHANGED_LEVEL = 0.09  # of the paper's brightness: above noise and flicker, below any hand
MOVING_SHARE = 0.003  # of the page: the tip of a pen
JPEG_QUALITY = 96
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def thumbnail_of(pixels: Array) -> Array:
    # Skipping pixels first is several times quicker than averaging them all.
    height, width = pixels.shape[:2]
    scale = THUMBNAIL_PX / max(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(cv2.resize(pixels, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR), size)  # type: ignore[no-any-return]


def as_jpeg(pixels: Array) -> bytes:
    """Colour is kept at full resolution, because a pen line is only two pixels wide."""
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
    return bytes(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY, *sampling])[1])


@dataclass(frozen=True, eq=False)
class Frame:
    """Most frames are only glanced at, so the full picture is made when it is first asked for."""

    time_s: float
    thumbnail: Array
    load: Callable[[], Array]
    sent: bytes | None = None  # the JPEG that it came as

    @classmethod
    def of(cls, pixels: Array, time_s: float) -> "Frame":
        return cls(time_s, thumbnail_of(pixels), lambda: pixels)

    @cached_property
    def pixels(self) -> Array:
        return self.load()

    @cached_property
    def jpeg(self) -> bytes:
        """What is saved, and so what must be ruled from."""
        return without_metadata(self.sent) if self.sent else as_jpeg(self.pixels)

    @cached_property
    def work(self) -> Array:
        return shrunk(self.pixels, WORK_PX)

    @cached_property
    def grey(self) -> Array:
        grey: Array = cv2.cvtColor(self.work, cv2.COLOR_BGR2GRAY)
        return grey

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        return cv2.erode(self.thumbnail, _NEIGHBOURS), cv2.dilate(self.thumbnail, _NEIGHBOURS)

    def region(self, quad: Array) -> Array:
        """A mask on the thumbnail, from corners given as shares of the frame."""
        mask = np.zeros(self.thumbnail.shape[:2], np.uint8)
        cv2.fillConvexPoly(mask, np.rint(np.clip(quad, -4, 5) * mask.shape[::-1]).astype(np.int32), 255)
        return mask if mask.any() else ~mask

    def differs_from(self, other: "Frame", region: Array, share: float = MOVING_SHARE) -> bool:
        """By more than a tremor, noise or a change of exposure."""
        if self.thumbnail.shape != other.thumbnail.shape:
            return True
        level, other_level = (sum(cv2.mean(frame.thumbnail, region)) / 3 + 1 for frame in (self, other))
        now = cv2.convertScaleAbs(self.thumbnail, alpha=other_level / level)
        low, high = other._bounds
        beyond = cv2.max(cv2.subtract(now, high), cv2.subtract(low, now))
        same = cv2.inRange(beyond, (0, 0, 0), (max(6.0, CHANGED_LEVEL * other_level),) * 3)
        return bool(cv2.countNonZero(region & ~same) > share * cv2.countNonZero(region))
