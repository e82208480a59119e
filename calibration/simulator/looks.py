"""Unlike ways for the same marks to become a picture. A network learns whatever all of its pictures share."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from calibration.simulator.chance import Rng, pick
from calibration.simulator.filters import COPIERS, SCANNERS, Filter, cartooned, dithered, off_a_screen, photocopied
from calibration.simulator.ink import Line, Mark, Pen

Ink = Literal["as drawn", "even", "stylus", "hard", "faint", "bleeding"]
THINNEST_HARD_MM = 0.35  # a paint program's line is never under a pixel wide


@dataclass(frozen=True)
class Look:
    ink: Ink = "as drawn"
    is_photographed: bool = True  # or else it was never on paper: no texture, no light and no noise
    filters: tuple[Filter, ...] = ()  # one of these is applied to the picture
    filter_varies: bool = False  # from picture to picture, and some have none

    def filter_for(self, rng: Rng) -> Filter | None:
        if not self.filters or (self.filter_varies and rng.random() < 0.25):
            return None
        return pick(rng, self.filters)

    def _pen(self, rng: Rng, pen: Pen) -> Pen:
        if pen.is_paint:
            return pen
        if self.ink == "faint":
            darkest = pen.opacity * (1 - min(pen.colour))
            return replace(pen, opacity=min(pen.opacity, pen.opacity * rng.uniform(0.2, 0.42) / darkest))
        colour = np.array(pen.colour)
        pure = np.clip((colour - colour.min() - 0.08) * rng.uniform(1, 2.2), 0, 1)
        width_mm = max(pen.width_mm, THINNEST_HARD_MM * (self.ink == "hard"))
        is_paint = not self.is_photographed and rng.random() < 0.6
        grey = np.full(3, rng.uniform(0.1, 0.55))  # or an even grey disc is only ever a hole
        return Pen(width_mm, tuple(pick(rng, [colour, pure, pure, (colour + pure) / 2, grey, grey])), is_paint=is_paint)

    def _line(self, line: Line, pen: Pen) -> Line:
        if self.ink == "faint" or line.stamp:
            return line
        widths = line.widths_mm if self.ink == "stylus" else np.full(len(line.path_mm), pen.width_mm)
        return Line(line.path_mm, widths, np.ones(len(widths)), is_solid=line.is_solid)

    def _lines(self, rng: Rng, mark: Mark) -> list[Line]:
        is_a_disc = self.ink == "even" and mark.kind == "filled" and mark.is_round and not mark.lines[0].stamp
        return [replace(mark.lines[0], is_solid=True)] if is_a_disc and rng.random() < 0.6 else mark.lines

    def restyled(self, rng: Rng, marks: list[Mark], pens: dict[Pen, Pen]) -> list[Mark]:
        """The same shapes in this look's ink. `pens` remembers what each pen has become."""
        if self.ink in ("as drawn", "bleeding"):
            return marks
        for mark in marks:
            pens[mark.pen] = pens.get(mark.pen) or self._pen(rng, mark.pen)
        return [
            replace(m, pen=pens[m.pen], lines=[self._line(line, pens[m.pen]) for line in self._lines(rng, m)])
            for m in marks
        ]


CAMERA = Look()
SHARES = {  # of the training pictures
    CAMERA: 0.41,
    Look("even"): 0.09,
    Look("faint"): 0.06,
    Look("bleeding"): 0.05,
    Look("even", is_photographed=False): 0.10,
    Look("stylus", is_photographed=False): 0.02,
    Look("hard", is_photographed=False): 0.03,
    Look(is_photographed=False): 0.03,
    Look(filters=SCANNERS): 0.08,
    Look(filters=COPIERS): 0.03,
    Look("even", filters=SCANNERS): 0.02,
    Look(filters=SCANNERS, filter_varies=True): 0.08,
}
KEPT_BACK = (  # never trained on, so their loss says how a look that nobody foresaw is read
    Look(filters=(photocopied,)),
    Look("even", is_photographed=False, filters=(dithered,)),
    Look("stylus", filters=(off_a_screen,)),
    Look("bleeding", filters=(cartooned,)),
)


def any_look(rng: Rng, kept_back: bool = False) -> Look:
    return pick(rng, KEPT_BACK) if kept_back else list(SHARES)[rng.choice(len(SHARES), p=list(SHARES.values()))]
