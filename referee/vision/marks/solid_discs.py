"""A felt pen or a printer fills a tank so evenly that the network may take it for a hole. An army is no holes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from referee.model.shapes import UNVOUCHED, Circle
from referee.vision.ink.masks import patches
from referee.vision.marks.rocks import edge_of
from referee.vision.marks.stationery import RING_BINDER_MM
from referee.vision.page.flatten import Flat

SOLID = 0.45  # of darkness
DISC_MM2 = (5.0, 160.0)
ROUND = 0.85  # of a circle's area for its perimeter
LEAST_ARMY = 3
LEAST_APART = 2.2  # diameters, from middle to middle; a spiral's holes are closer
IN_AN_ARMY = 0.75  # a confidence


def _discs(flat: Flat) -> Iterator[Circle]:
    for patch in patches(flat.dark > SOLID, DISC_MM2[0]):
        if patch.mask.mean() > 0.6 and patch.area_mm2 < DISC_MM2[1]:
            disc = Circle(0, *edge_of(patch), "filled", style_confidence=1.0)
            if 4 * np.pi * patch.area_mm2 > ROUND * disc.area.length**2:
                yield disc


def with_solid_discs(proposed: list[Circle], flat: Flat) -> list[Circle]:
    """The tanks that the network proposes on a first photo, with those that it is shy of."""
    discs = list(_discs(flat))
    centres = np.array([disc.centre_mm for disc in discs]).reshape(-1, 2)
    for disc in discs:
        nearest_mm = np.sort(np.hypot(*(centres - disc.centre_mm).T))[1:].min(initial=np.inf)
        in_an_army = len(discs) >= LEAST_ARMY and LEAST_APART * disc.diameter_mm < nearest_mm < RING_BINDER_MM
        confidence = IN_AN_ARMY if in_an_army else UNVOUCHED
        same = [circle for circle in proposed if circle.distance_mm(disc.centre_mm) < 0]
        if all(circle.confidence < confidence for circle in same):
            proposed = [*(circle for circle in proposed if circle not in same), replace(disc, confidence=confidence)]
    return proposed
