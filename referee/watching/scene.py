"""A rough, quick view of the page: where it now lies, and what is on it that was not there before."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.model.curves import Array
from referee.model.warp import UNIT_SQUARE, projected
from referee.vision.page.blur import steepness
from referee.vision.page.flatten import flat_shape
from referee.vision.page.light import bare_paper, darkness_against
from referee.vision.registration.tracking import followed, landmarks
from referee.watching.frames import Frame

SCENE_PX_PER_MM = 2
BORDER_MM = 3  # the page's own edge is no ink
WIDEST_LINE_MM = 3
FAINTEST_INK = 0.06  # the fading tail of a pencil stroke, at this scale
STILL_THERE = 0.35  # the share of its darkness that old ink keeps, however blurred or lit
SAME_PAGE = 0.55  # the share of the old ink that must be found again
SURELY_IN_PLACE = 0.9
PEN_MM2 = 250
MOVED_SHARE, RELIT_SHARE = 0.04, 0.12  # of the frame, and of the paper's brightness


def square(side_mm: float) -> Array:
    return np.ones((round(side_mm * SCENE_PX_PER_MM) | 1,) * 2, np.uint8)


def near(mask: Array, reach_mm: float) -> Array:
    grown: Array = cv2.dilate(mask.view(np.uint8), square(2 * reach_mm)).view(bool)
    return grown


@dataclass(frozen=True, eq=False)
class Scene:
    """One frame, deskewed."""

    quad: Array  # the page's corners, in shares of the frame
    to_work: Array  # the homography from these pictures to the frame's working one
    in_view: Array
    dark: Array  # of lines
    tone: Array  # the colour between the lines

    @cached_property
    def noise_floor(self) -> float:
        """What it takes to be ink. Most of any page is bare, so its middling darkness is its noise."""
        bare = self.dark[::5, ::5][self.in_view[::5, ::5]]
        return max(FAINTEST_INK, 3.5 * float(np.median(bare))) if len(bare) else 1.0

    @cached_property
    def darkest(self) -> float:
        return float(np.percentile(self.dark[::2, ::2], 99.8))

    @cached_property
    def ink_level(self) -> float:
        """The darkness of the stronger lines, which leaves out most ruling."""
        return max(1.5 * self.noise_floor, 0.4 * self.darkest)

    @cached_property
    def ink(self) -> Array:
        ink: Array = self.dark > self.ink_level
        return ink

    @cached_property
    def dark_nearby(self) -> Array:
        nearby: Array = cv2.dilate(self.dark, square(1))
        return nearby

    @cached_property
    def doubt(self) -> Array:
        """How wrong `dark` may be. At the edge of a shadow, the paper's own brightness is ill defined."""
        green = np.ascontiguousarray(self.tone[..., 1])
        step = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, square(WIDEST_LINE_MM))
        doubt: Array = cv2.divide(step, cv2.max(green, 24), scale=0.5, dtype=cv2.CV_32F).clip(0.02, 0.15) - 0.02
        return doubt

    @cached_property
    def for_tracking(self) -> Array:
        soft: Array = cv2.convertScaleAbs(cv2.GaussianBlur(self.dark, (5, 5), 1.0), alpha=600)
        return soft


def scene_of(frame: Frame, quad: Array, size_mm: tuple[float, float]) -> Scene:
    shape = flat_shape(size_mm, SCENE_PX_PER_MM)
    corners, size = quad * frame.grey.shape[::-1] - 0.5, shape[::-1]
    to_work = cv2.getPerspectiveTransform((UNIT_SQUARE * size - 0.5).astype(np.float32), corners.astype(np.float32))
    flat = cv2.warpPerspective(
        frame.work, to_work, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )
    seen = np.zeros(shape, np.uint8)
    if (np.abs(quad - 0.5) <= 0.5).all():
        seen[:] = 1
    else:
        seen = cv2.warpPerspective(np.ones_like(frame.grey), to_work, size, flags=cv2.WARP_INVERSE_MAP)
    in_view = cv2.erode(seen, square(2 * BORDER_MM), borderValue=0)
    tone = bare_paper(flat, len(square(WIDEST_LINE_MM)))
    dark = darkness_against(*(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (flat, tone)))
    dark = cv2.copyTo(cv2.max(dark, 0), in_view)
    return Scene(quad, to_work, in_view.view(bool), dark, tone)


class KnownPage:
    """The page as it was when it was last read."""

    def __init__(self, frame: Frame, scene: Scene, size_mm: tuple[float, float]) -> None:
        self.frame, self.size_mm, self.scene, self.shape = frame, size_mm, scene, scene.dark.shape
        self.cover = np.zeros(self.shape, bool)  # what lay on it then

    @cached_property
    def _landmarks(self) -> Array:
        return landmarks(self.scene.for_tracking)

    @cached_property
    def _ink_places(self) -> Array:
        places = np.argwhere(self.scene.ink)[:, ::-1]
        return places[:: max(1, len(places) // 400)]

    @cached_property
    def _steepness(self) -> Array:
        return self._steepness_in(self.frame, self.scene)

    def _steepness_in(self, frame: Frame, scene: Scene) -> Array:
        return steepness(frame.grey, projected(self._ink_places, scene.to_work))

    def sharpness(self, frame: Frame, scene: Scene) -> float:
        """1 if the frame is as sharp as the known one."""
        if not len(self._ink_places):
            return 1.0
        return float(np.median(self._steepness_in(frame, scene) / np.maximum(self._steepness, 0.01)))

    def has_moved(self, scene: Scene) -> bool:
        """By more than a flick slides it."""
        return bool(np.abs(scene.quad - self.scene.quad).max() > MOVED_SHARE)

    def is_seen_otherwise(self, scene: Scene) -> bool:
        """From elsewhere, in another light, or with a pen gone that lay on it."""
        relit = cv2.norm(scene.tone, self.scene.tone, cv2.NORM_L1 | cv2.NORM_RELATIVE) > RELIT_SHARE
        lighter = (scene.tone[..., 1] > 1.5 * self.scene.tone[..., 1]) & scene.in_view
        return bool(relit or np.count_nonzero(lighter) > PEN_MM2 * SCENE_PX_PER_MM**2) or self.has_moved(scene)

    def is_washed_out(self, frame: Frame, guess: Array) -> bool:
        """There is paper where the page was, but no line on it: the focus is far off."""
        scene = scene_of(frame, guess, self.size_mm)
        is_paper = cv2.norm(scene.tone, self.scene.tone, cv2.NORM_L1 | cv2.NORM_RELATIVE) < 2 * RELIT_SHARE
        return bool(is_paper and scene.darkest < 0.6 * self.scene.darkest)

    def vanished(self, scene: Scene) -> Array:
        gone: Array = self.scene.ink & scene.in_view & (scene.dark_nearby < STILL_THERE * self.scene.dark)
        return gone

    def _fit(self, scene: Scene) -> float:
        ink = self.scene.ink
        expected, lost, known = (int(np.count_nonzero(m)) for m in (ink & scene.in_view, self.vanished(scene), ink))
        return (expected - lost) / max(expected, known / 2, 1)

    def found_either_way_up(self, frame: Frame, guess: Array) -> Scene | None:
        """Ruling is much of a page's ink, and fits as well upside down."""
        scene = self.found_in(frame, guess)
        if scene is None or self._fit(scene) > SURELY_IN_PLACE:
            return scene
        return max(scene, self.found_in(frame, np.roll(guess, 2, axis=0)) or scene, key=self._fit)

    def found_in(self, frame: Frame, guess: Array) -> Scene | None:
        """The page, if it lies within a few centimetres of the guess."""
        scene = scene_of(frame, guess, self.size_mm)
        corners = UNIT_SQUARE * self.shape[::-1] - 0.5
        for _ in range(3):
            slide = followed(self.scene.for_tracking, scene.for_tracking, self._landmarks, 1.0)
            if slide is None:
                break
            distance_px = float(np.abs(projected(corners, slide) - corners).max())
            if distance_px < 0.5 or distance_px > max(self.shape) / 3:
                break
            quad = (projected(corners, scene.to_work @ slide) + 0.5) / frame.grey.shape[::-1]
            moved = scene_of(frame, quad, self.size_mm)
            if self._fit(moved) < self._fit(scene) - 0.02:
                break
            scene = moved
            if distance_px < 4 and self._fit(scene) > SURELY_IN_PLACE:
                break
        return scene if self._fit(scene) > SAME_PAGE else None
