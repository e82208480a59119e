"""Whether a film runs at life's own pace. Hands then glide from frame to frame; in a time-lapse they jump."""

import cv2
import numpy as np

from referee.model.curves import Array

COARSE_PX = 48, 48  # too few for ink to show
STRETCH = 8  # frames
LARGE_CHANGE = 60.0  # a mean square of levels: a hand that moves by a finger's width
GLIDING = 0.5  # of a stretch's change, at most, comes in any one of its frames
LEAST_GLIDES, GLIDES_PER_JUMP = 3, 2


class Pace:
    """Call `see` with every frame's thumbnail."""

    def __init__(self) -> None:
        self._stretch = list[Array]()
        self._glides = self._jumps = 0

    def see(self, thumbnail: Array) -> None:
        self._stretch.append(cv2.resize(thumbnail, COARSE_PX, interpolation=cv2.INTER_AREA))
        if len(self._stretch) > STRETCH:
            frames, self._stretch = np.array(self._stretch, np.float32), self._stretch[-1:]
            whole = float(np.mean((frames[-1] - frames[0]) ** 2))
            largest_step = float(np.mean(np.diff(frames, axis=0) ** 2, axis=(1, 2, 3)).max())
            if max(whole, largest_step) > LARGE_CHANGE:
                self._glides += largest_step < GLIDING * whole
                self._jumps += largest_step >= GLIDING * whole

    @property
    def is_lifelike(self) -> bool:
        """False too where nothing large moves, since ink alone cannot tell."""
        return self._glides >= max(LEAST_GLIDES, GLIDES_PER_JUMP * self._jumps)
