"""Small pictures drawn with Pillow, which shares nothing with the simulator that the networks learn from."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import referee
from referee.report.drawing import font
from referee.vision.framing import Hints

SIZE_MM, FINE, PX_PER_MM = (100, 140), 15, 5
BLACK, BLUE, PENCIL = (20, 20, 25), (30, 50, 160), (125, 125, 128)


def ring(x, y, radius=3.0, sides=48):
    angles = (np.arange(sides + 1) + 0.5) * 2 * np.pi / sides
    return np.column_stack([np.cos(angles), np.sin(angles)]) * radius + (x, y)


def webcam(picture):
    soft = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.8)), float)
    light = np.linspace(0.7, 0.92, soft.shape[1])[:, None] * (1, 0.97, 0.88)
    noisy = soft * light + np.random.default_rng(int(soft.sum()) % 1000).normal(0, 2.5, soft.shape)
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(saved := io.BytesIO(), "JPEG", quality=80)
    return Image.open(saved)


class Sketch:
    def __init__(self, look=webcam, paper=(250, 250, 250), width_mm=0.5, size_mm=SIZE_MM):
        self.picture = Image.new("RGB", tuple(side * FINE for side in size_mm), paper)
        self._pen, self._look, self._width_mm = ImageDraw.Draw(self.picture), look, width_mm
        self.match = referee.Match(Hints(paper_mm=tuple(sorted(size_mm))))

    def line(self, *points, ink=BLACK, width_mm=None, solid=False):
        places = [(x * FINE, y * FINE) for x, y in points]
        if solid:
            self._pen.polygon(places, ink)
        self._pen.line(places, ink, width := round((width_mm or self._width_mm) * FINE), "curve")
        for end in (places[0], places[-1]):
            self._pen.circle(end, width / 2, ink)

    def tank(self, x, y, radius=3.0, sides=48, **how):
        self.line(*ring(x, y, radius, sides), **how)

    def write(self, text, x, y, size_mm=8):
        self._pen.text((x * FINE, y * FINE), text, BLACK, font(size_mm * FINE), "mm")

    def photo(self):
        picture = self._look(self.picture.reduce(FINE // PX_PER_MM)).convert("RGB")
        return np.ascontiguousarray(np.asarray(picture)[..., ::-1])

    def read(self):
        """The marks that are new since it was last read."""
        reading = self.match.add(self.photo())
        assert reading.problem is None
        return reading.marks


def plain(marks):
    return [mark for mark in marks if mark.confidence > 0.5]


def places(outlines):
    return np.array(sorted((one.centre_mm.tolist() for one in outlines), key=lambda at: [round(v / 5) for v in at]))
