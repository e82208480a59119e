"""A felt pen or a printer fills a tank so evenly that, seen alone, it is a punched hole. An army of them is not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.model.shapes import Circle, Outline
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import patches
from referee.vision.ink.segment import Layers
from referee.vision.marks.bodies import LARGEST_TANK_MM, SMALLEST_TANK_MM, UNVOUCHED, edge_of
from referee.vision.marks.stationery import RING_BINDER_MM
from referee.vision.page.flatten import Flat

SOLID, SOME_CORE = 0.5, 0.12  # of darkness, and a chance
ROUND = 0.85  # of a circle's area for its perimeter
ARMY = (3, 12)  # more in a row are a spiral's holes
LEAST_APART = 2.2  # diameters, from middle to middle; a spiral's holes are closer
IN_AN_ARMY = 0.75  # a confidence


def _is_a_disc(circle: Circle) -> bool:
    is_round = 4 * np.pi * circle.area.area > ROUND * circle.area.length**2
    return bool(is_round) and circle.diameter_mm < LARGEST_TANK_MM


def solid_discs(layers: Layers, flat: Flat, found: Sequence[Outline]) -> list[Circle]:
    """Those of a first photo that the network half took for tanks, and that are not among the `found`."""
    discs = []
    for patch in patches(flat.dark > SOLID, np.pi * SMALLEST_TANK_MM**2 / 4):
        if patch.mask.mean() > 0.6 and patch.values(layers[Layer.TANK_CORE]).max() > SOME_CORE:
            disc = Circle(0, *edge_of(patch), "filled", style_confidence=1.0)
            if _is_a_disc(disc) and patch.area_mm2 > ROUND * disc.area.area:
                discs.append(disc)
    centres = np.array([disc.centre_mm for disc in discs]).reshape(-1, 2)
    missed = []
    for disc in (disc for disc in discs if all(body.distance_mm(disc.centre_mm) > 0 for body in found)):
        nearest_mm = np.sort(np.hypot(*(centres - disc.centre_mm).T))[1:].min(initial=np.inf)
        in_an_army = ARMY[0] <= len(discs) <= ARMY[1] and LEAST_APART * disc.diameter_mm < nearest_mm < RING_BINDER_MM
        missed.append(replace(disc, confidence=IN_AN_ARMY if in_an_army else UNVOUCHED))
    return missed
