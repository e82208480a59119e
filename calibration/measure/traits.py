"""The ways in which real play departs from a tidy game. Each case has one, so that a failure names its cause."""

from dataclasses import dataclass, field
from typing import Literal

from calibration.simulator.filters import SCANNERS
from calibration.simulator.looks import CAMERA, KEPT_BACK, Look
from calibration.simulator.manner import Manner


@dataclass(frozen=True)
class Trait:
    manner: Manner = field(default_factory=Manner)
    pen_mm: tuple[float, float] | None = None  # the range of widths of a marker, in place of the usual pens
    grain: float = 0.05  # of that marker: more makes it a crayon
    paper: Literal["white", "coloured", "real", "bound", "pile", "used", "on white"] = "white"
    camera: Literal["usual", "low", "dim", "sunlit"] = "usual"
    look: Look = CAMERA
    pen_left_share: float = 0.0  # of the photos


TRAITS = {
    "tidy": Trait(),
    "tiny": Trait(Manner(tank_mm=(3, 4), dash_mm=3.2, gap_mm=(0.8, 1.8))),
    "large": Trait(Manner(tank_mm=(10, 14))),
    "cramped": Trait(Manner(tank_mm=(4.2, 7), gap_mm=(0.6, 1.3), winding=0.2, huddled=True)),
    "marker": Trait(Manner(tank_mm=(8, 13), dash_mm=5.5), pen_mm=(1.3, 2.5)),
    "crayon": Trait(Manner(tank_mm=(7, 12)), pen_mm=(0.9, 1.8), grain=0.45),
    "curved": Trait(Manner(shot_turn=0.5)),
    "hooked": Trait(Manner(shot_turn=0.1, hook_share=0.7)),
    "explosions": Trait(Manner(explosion_share=0.9, odd_share=0.4)),
    "writing": Trait(Manner(writing_share=0.7, odd_share=0.1)),
    "real ink": Trait(Manner(real_share=0.9, writing_share=0.2)),
    "real paper": Trait(Manner(real_share=0.3), paper="real"),
    "coloured": Trait(paper="coloured"),
    "notebook": Trait(paper="bound"),
    "pile": Trait(paper="pile"),
    "low camera": Trait(camera="low"),
    "dim": Trait(camera="dim"),
    "scanner": Trait(look=Look(filters=SCANNERS, filter_varies=True)),
    "pen left": Trait(pen_left_share=0.3),
    "tablet": Trait(Manner(filling="solid", ruler_share=0.5), look=Look("even", is_photographed=False)),
    "faint": Trait(look=Look("faint")),
    "bleeding": Trait(look=Look("bleeding")),
    "photocopy": Trait(look=KEPT_BACK[0]),
    "used sheet": Trait(paper="used"),
    "white table": Trait(paper="on white"),
    "sunlit": Trait(camera="sunlit"),
    "hasty": Trait(Manner(filling="scrawled", hasty_share=0.9)),
    "figures": Trait(Manner(tank_mm=(5, 9), figure=("square", "triangle"), filling="solid")),
    "pictures": Trait(Manner(tank_mm=(8, 11), figure=("picture", "picture"), filling="hatched")),
    "uneven": Trait(Manner(tank_mm=(9, 13), smaller=0.5)),
    "dots": Trait(Manner(dotted=True, dash_mm=3, gap_mm=(1, 2.5))),
}
