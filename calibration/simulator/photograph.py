"""Whole photos of a simulated sheet on a table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.simulator import camera, table
from calibration.simulator.camera import View
from calibration.simulator.chance import Rng, pick, tinted
from calibration.simulator.harsh_light import with_hard_shadow
from calibration.simulator.ink import Canvas, InkedPage, Mark, Pen
from calibration.simulator.looks import CAMERA, Look
from calibration.simulator.paper import Stationery, any_paper_colour, blank_sheet
from calibration.simulator.play import Game
from referee.model.curves import Array, rotated
from referee.vision.page.light import halved

SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], float)
BLEED_MM = 0.25
CAMERAS = {"720p": (1280, 720), "webcam": (1920, 1080), "chat": (1536, 2048), "phone": (3024, 4032)}


@dataclass(frozen=True)
class Snapshot:
    pixels: Array
    view: View


def sheet_on_table(rng: Rng, page: Array, page_px_per_mm: float, view: View, top: Array) -> tuple[Array, Array]:
    """The unlit scene, and how much of each pixel the sheet covers."""
    page_map = view.page_map()
    inset = np.minimum(page_map, np.array(view.sheet_mm, np.float32) - page_map)
    covered = np.clip(np.minimum(inset[..., 0], inset[..., 1]) * np.float32(view.px_per_mm) + 0.5, 0, 1)
    seen = cv2.remap(
        page, page_map * np.float32(page_px_per_mm), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    if rng.random() < 0.7:
        top = table.cast_shadow(rng, top, covered, max(0.6, rng.uniform(0.2, 1.2) * view.px_per_mm))
    return table.lay_over(top, covered, seen), covered


def with_pile(rng: Rng, scene: Array, view: View, paper: Array) -> Array:
    """Other sheets under the one in view, or a notebook's facing page beside it."""
    size = np.array(view.sheet_mm)
    spread = pick(rng, [0.02, 0.08, 0.3])
    for _ in range(rng.integers(1, 5)):
        shift = size * (pick(rng, [(1.02, 0), (-1.02, 0)]) if rng.random() < 0.15 else rng.normal(0, spread, 2))
        outline = rotated(SQUARE * size / 2 * rng.uniform(0.98, 1 + spread), rng.normal(0, spread)) + size / 2 + shift
        mask = table.filled(scene.shape, np.clip(view.to_px(outline), -2000, 2000))
        colour = pick(rng, [paper, paper, any_paper_colour(rng)]) * rng.uniform(0.88, 1.02) * rng.normal(1, 0.015, 3)
        under = table.cast_shadow(rng, scene, mask, rng.uniform(0.5, 1.2))
        scene = table.lay_over(under, mask, tinted(np.ones_like(mask), colour))
    return scene


class Studio:
    """One sheet, one table and one camera, which a webcam keeps still and a phone does not."""

    def __init__(
        self,
        rng: Rng,
        sheet_mm: tuple[float, float],
        stationery: Stationery,
        device: str = "webcam",
        look: Look = CAMERA,
    ) -> None:
        self._rng, self._size_px, self._sheet_mm = rng, CAMERAS[device], sheet_mm
        self._look, self._pens = look, dict[Pen, Pen]()
        px_per_mm = 12 if device == "phone" else 8
        canvas = Canvas(np.zeros(2), (round(sheet_mm[1] * px_per_mm), round(sheet_mm[0] * px_per_mm)), px_per_mm)
        paper = blank_sheet(rng, canvas, stationery)
        self.page = InkedPage(rng, canvas, paper if look.is_photographed else np.ones_like(paper), look.ink == "hard")
        self.top = table.tabletop(rng, self._size_px[::-1], table.any_colour(rng) * 0.88)
        self._mount = camera.random_view(rng, self._size_px, sheet_mm) if device in ("webcam", "720p") else None
        self.pile_seed: int | None = None  # of the sheets under this one
        self.shadowed_share, self.has_hard_shadows = 0.5, False  # the first, of the photos
        self.optics = replace(camera.random_optics(rng), blur_px=rng.uniform(0.6, 1.0), noise=rng.uniform(0.004, 0.015))

    def draw(self, marks: list[Mark]) -> list[Mark]:
        """Adds them to the page, and returns them as they are in this look."""
        self.page.add(marks := self._look.restyled(self._rng, marks, self._pens))
        return marks

    def _exported(self) -> Snapshot:
        """As a drawing program saves it."""
        pixels = cv2.convertScaleAbs(halved(self.page.image), alpha=255)
        to_px = np.diag([self.page.canvas.px_per_mm / 2] * 2 + [1])
        to_px[:2, 2] = -0.25
        return Snapshot(pixels, View(pixels.shape[1::-1], self._sheet_mm, to_px, np.zeros((2, 4, 4))))

    def _view(self) -> View:
        fresh = camera.random_view(self._rng, self._size_px, self._sheet_mm, self._rng.uniform(0.8, 0.94), 0.35)
        if self._mount is None:
            return fresh
        slide = np.vstack([cv2.getRotationMatrix2D((105, 148), self._rng.normal(0, 0.6), 1), [0, 0, 1]])
        slide[:2, 2] += self._rng.normal(0, 1.2, 2)
        return replace(fresh, homography=self._mount.homography @ slide)

    def _photographed(self, view: View | None, hand_mm: Array | None, pen_mm: Array | None) -> Snapshot:
        rng, view, px_per_mm = self._rng, view or self._view(), self.page.canvas.px_per_mm
        page = self.page.bled(BLEED_MM) if self._look.ink == "bleeding" else self.page.image
        page = camera.blurred(page, self.optics.blur_px * px_per_mm / view.px_per_mm, self.optics.gamma)
        top = self.top
        if self.pile_seed is not None:
            top = with_pile(np.random.default_rng(self.pile_seed), top, view, np.ones(3))
        scene, _ = sheet_on_table(rng, page, px_per_mm, view, top)
        for at_mm, add in ((pen_mm, table.with_pen), (hand_mm, table.with_hand)):
            if at_mm is not None:
                scene, _ = add(rng, scene, view.to_px(at_mm)[0], view.px_per_mm)
        shadows = int(rng.random() < self.shadowed_share and not self.has_hard_shadows)
        exposure = camera.lit(rng, scene, view.px_per_mm, shadows)
        exposure = with_hard_shadow(rng, exposure, view.px_per_mm) if self.has_hard_shadows else exposure
        return Snapshot(camera.developed(rng, exposure, self.optics), view)

    def snap(self, view: View | None = None, hand_mm: Array | None = None, pen_mm: Array | None = None) -> Snapshot:
        taken = self._photographed(view, hand_mm, pen_mm) if self._look.is_photographed else self._exported()
        if retouch := self._look.filter_for(self._rng):
            return replace(taken, pixels=retouch(self._rng, taken.pixels, taken.view.px_per_mm))
        return taken


def photographed(rng: Rng, game: Game, stationery: Stationery, device: str = "webcam") -> Iterator[Snapshot]:
    """The map, then a photo after each turn."""
    studio = Studio(rng, game.size_mm, stationery, device)
    for turn in game.turns:
        studio.page.add(turn.marks)
        yield studio.snap()
