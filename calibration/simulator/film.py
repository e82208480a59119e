"""A short game under a webcam, and what comes between the camera and it: hands, a pen, shadows, lost focus."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np

from calibration.simulator import camera, handwriting, table
from calibration.simulator.ink import Canvas, InkedPage, Line, Mark, Pen, drawn
from calibration.simulator.paper import Stationery, blank_sheet
from referee.model.curves import Array, heading, resampled, unit

SHEET_MM, PAGE_PX_PER_MM, TANK_MM = (297.0, 210.0), 6, 8.0
BLUE, BLACK = Pen(0.6, (0.55, 0.2, 0.12)), Pen(0.6, (0.12, 0.12, 0.12))
MAP, MOVED, FIRST_KILL, BLOCKED, WON = range(5)  # the steps of the game
VERDICTS = ["destroyed", "blocked", "destroyed"]
Place = tuple[float, float]


@cache
def steps() -> list[list[Mark]]:
    """Open moves, lifts its hand, and destroys a tank. Filled stretches a dash and hits a rock. Open wins."""
    rng = np.random.default_rng(4)

    def tank(at_mm: Place, fill: str | None) -> Mark:
        return handwriting.tank(rng, BLACK if fill else BLUE, np.array(at_mm), TANK_MM, fill, 0.3)

    def trail(start: Mark, way: Place, lengths_mm: list[float]) -> list[Mark]:
        ahead, marks = unit(np.array(way)), []
        at = start.centre_mm + ahead * (TANK_MM / 2 + 2.5)
        for length in lengths_mm:
            marks.append(handwriting.dash(rng, start.pen, resampled(np.array([at, at + ahead * length]), 0.25)))
            at = at + ahead * (length + 2.5)
        x, y = at + ahead * TANK_MM / 2
        return [*marks, tank((x, y), "spiral" if start.kind == "filled" else None)]

    def shot(start: Mark, target: Mark, beyond_mm: float) -> Mark:
        way = unit(target.centre_mm - start.centre_mm)
        path = resampled(np.array([start.centre_mm + way * TANK_MM / 2, target.centre_mm + way * beyond_mm]), 0.4)
        fading = np.clip(np.linspace(-4, 1, len(path)), 0, 1)
        return Mark("shot", start.pen, [Line(path, start.pen.width_mm * (1 - 0.4 * fading), 1 - 0.6 * fading)])

    opens, filleds = [tank((40, 60), None), tank((38, 160), None)], [tank((240, y), "spiral") for y in (50, 150)]
    places = (150, 105), (105, 28), (175, 186), (90, 122), (200, 88)
    around = np.linspace(0, 2 * np.pi, 160)
    shapes = (heading(around) * (12 + 1.2 * np.sin(3 * around + i) + np.sin(2 * around))[:, None] for i in range(5))
    rocks = [drawn(rng, "rock", BLUE, [shape + at]) for shape, at in zip(shapes, places, strict=True)]
    first, second = trail(opens[0], (1, 0.3), [5, 5, 5]), trail(filleds[1], (-1, 0.25), [5, 13, 5])
    wreck = handwriting.scribble(rng, BLACK, filleds[0].centre_mm, TANK_MM)
    return [
        rocks + opens + filleds,
        first,
        [shot(first[-1], filleds[0], 30)],
        [wreck, *second, shot(second[-1], rocks[0], 25)],
        [shot(opens[1], second[-1], 22)],
    ]


@dataclass(frozen=True)
class Take:
    """What the camera sees at one time. Places are millimetres on the sheet."""

    step: int
    hand_mm: Place | None = None
    pen_mm: Place | None = None
    shadow_mm: Place | None = None
    slide_mm: Place = (0, 0)
    turn_degrees: float = 0.0
    blur_px: float = 0.0
    is_held: bool = False  # by a thumb at each end


class Film:
    def __init__(self, size_px: tuple[int, int] = (1280, 720), stationery: Stationery | None = None) -> None:
        rng, self.size_px = np.random.default_rng(4), size_px
        canvas = Canvas(np.zeros(2), (210 * PAGE_PX_PER_MM, 297 * PAGE_PX_PER_MM), PAGE_PX_PER_MM)
        page, self._pages = InkedPage(rng, canvas, blank_sheet(rng, canvas, stationery or Stationery())), []
        self.px_per_mm = 0.86 * size_px[1] / SHEET_MM[1]
        for marks in steps():
            page.add(marks)
            soft = camera.blurred(page.image, 0.65 * PAGE_PX_PER_MM / self.px_per_mm, 2.2)
            self._pages.append(cv2.convertScaleAbs(soft, alpha=220))
        self._top = cv2.convertScaleAbs(table.tabletop(rng, size_px[::-1], np.array([0.2, 0.3, 0.42])), alpha=220)
        self._grain = rng.integers(0, 7, (size_px[1] + 64, size_px[0], 3), np.uint8)
        self._count = 0
        self._clean = lru_cache(maxsize=8)(self._rendered)

    def to_px(self, at_mm: Place, take: Take) -> Array:
        at_px: Array = self._placing(take) @ (*at_mm, 1)
        return at_px

    def _placing(self, take: Take) -> Array:
        middle = np.divide(SHEET_MM, 2)
        placing: Array = cv2.getRotationMatrix2D(tuple(middle), 1.5 + take.turn_degrees, self.px_per_mm)
        placing[:, 2] += np.divide(self.size_px, 2) - middle + np.multiply(take.slide_mm, self.px_per_mm)
        return placing

    def _rendered(self, take: Take) -> Array:
        rng, scene = np.random.default_rng(7), self._top.copy()
        to_frame = self._placing(take) @ np.diag([1 / PAGE_PX_PER_MM, 1 / PAGE_PX_PER_MM, 1])
        cv2.warpAffine(self._pages[take.step], to_frame, self.size_px, scene, borderMode=cv2.BORDER_TRANSPARENT)
        for edge_mm, outward in ((8, -1), (SHEET_MM[0] - 8, 1)) if take.is_held else ():
            ends = (np.rint(self.to_px((edge_mm + outward * d, 105 + d), take)).astype(int).tolist() for d in (0, 90))
            cv2.line(scene, *ends, (table.SKIN * 200).tolist(), round(20 * self.px_per_mm), cv2.LINE_AA)
        if take.pen_mm or take.hand_mm or take.shadow_mm:
            light = scene.astype(np.float32) / 255
            for at_mm, add in ((take.pen_mm, table.with_pen), (take.hand_mm, table.with_hand)):
                if at_mm:
                    light, _ = add(np.random.default_rng(7), light, self.to_px(at_mm, take), self.px_per_mm)
            if take.shadow_mm:
                shade = table.hand_mask(rng, scene.shape, self.to_px(take.shadow_mm, take), self.px_per_mm)
                light *= 1 - cv2.blur(shade, (21, 21))[..., None] * np.array([0.36, 0.42, 0.46], np.float32)
            scene = cv2.convertScaleAbs(light, alpha=255)
        return np.asarray(cv2.GaussianBlur(scene, (0, 0), take.blur_px) if take.blur_px else scene)

    def frame(self, take: Take) -> Array:
        """With other noise each time."""
        self._count += 1
        noisy: Array = cv2.add(self._clean(take), self._grain[self._count * 7 % 64 :][: self.size_px[1]])
        return noisy

    def photo(self, take: Take) -> bytes:
        return bytes(cv2.imencode(".jpg", self.frame(take), [cv2.IMWRITE_JPEG_QUALITY, 92])[1])

    def frames(self, script: list[tuple[Take, float]], fps: float = 10) -> Iterator[tuple[float, Array]]:
        """Each take for so many seconds, as times and frames."""
        takes = (take for take, seconds in script for _ in range(round(seconds * fps)))
        return ((number / fps, self.frame(take)) for number, take in enumerate(takes))


def drawing(step: int) -> list[tuple[Take, float]]:
    """A hand comes, draws this step and leaves."""
    return [(Take(step - 1, hand_mm=(110, 90)), 0.2), (Take(step, hand_mm=(170, 110)), 0.2)]
