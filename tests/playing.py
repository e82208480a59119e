"""Scripted games, drawn with bold pens and photographed under light that changes with every photo."""

import cv2
import numpy as np
import shapely

from calibration.simulator import handwriting
from calibration.simulator.camera import random_view
from calibration.simulator.ink import COLOURS, Line, Mark, Pen, drawn
from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import CAMERAS, Studio
from calibration.simulator.play import A4_MM
from referee.model.curves import heading, resampled, rotated, unit

TANK_MM = 7.0


def pen(colour, width_mm=0.7):
    return Pen(width_mm, COLOURS[colour])


class Sheet:
    def __init__(self, folder, seed, device="720p"):
        self.rng, self.folder, self.photos = np.random.default_rng(seed), folder, []
        self.studio = Studio(self.rng, A4_MM, Stationery(), device)
        self.studio.shadowed_share = 0
        # The top of the sheet is on the camera's left, and tanks are numbered from the sheet's right or top.
        self.view = random_view(self.rng, CAMERAS[device], A4_MM, turn=-np.pi / 2, curl_mm=0.05)

    def _drawn(self, mark):
        self.studio.page.add([mark])
        return mark

    def tank(self, pen, x, y, fill=None):
        return self._drawn(handwriting.tank(self.rng, pen, np.array([x, y], float), TANK_MM, fill, 0.4))

    def rock(self, pen, x, y, radii_mm):
        outline = (x, y) + heading(np.linspace(0, 2 * np.pi, 200)) * radii_mm
        hatching = handwriting.hatching(self.rng, shapely.Polygon(outline).buffer(-0.4), 2.0)
        return self._drawn(drawn(self.rng, "rock", pen, [handwriting.shaky(self.rng, outline, 0.1), *hatching]))

    def flick(self, tank, to_mm, sag_mm=0.0, beyond_mm=0.0):
        """From the tank's edge through `to_mm`, bowed to one side, and fading out."""
        way = unit(np.subtract(to_mm, tank.centre_mm))
        start = tank.centre_mm + way * TANK_MM / 2
        reach = np.linalg.norm(to_mm - start)
        share = np.arange(0, reach + beyond_mm, 0.4)[:, None] / reach
        path = start + way * reach * share + rotated(way, np.pi / 2) * 4 * sag_mm * share * (1 - share)
        fade = np.interp(np.arange(len(path))[::-1] * 0.4, [0, 18], [0.45, 1])
        return self._drawn(Mark("shot", tank.pen, [Line(path, tank.pen.width_mm * fade, fade)]))

    def destroy(self, shooter, target):
        self.flick(shooter, target.centre_mm, beyond_mm=18)

    def graze(self, shooter, target, sag_mm=0.0):
        """The middle of the stroke runs along the target's edge."""
        aside = rotated(unit(target.centre_mm - shooter.centre_mm), np.pi / 2)
        edge_mm = ((shapely.get_coordinates(target.body) - target.centre_mm) @ aside).max()
        self.flick(shooter, target.centre_mm + aside * edge_mm, sag_mm, beyond_mm=24)

    def scribble(self, tank):
        self._drawn(handwriting.scribble(self.rng, tank.pen, tank.centre_mm, TANK_MM))

    def walk(self, tank, way, lengths_mm=(5, 5, 5)):
        reach, way = TANK_MM / 2 + 2, np.array(way, float)
        for length in lengths_mm:
            route = resampled(tank.centre_mm + np.outer([reach, reach + length], way), 0.25)
            self._drawn(handwriting.dash(self.rng, tank.pen, route))
            reach += length + 2.2
        return self.tank(tank.pen, *(tank.centre_mm + way * (reach + TANK_MM / 2)))

    def snap(self, view=None):
        self.photos.append(self.folder / f"{len(self.photos):03}.jpg")
        cv2.imwrite(
            str(self.photos[-1]), (taken := self.studio.snap(view or self.view)).pixels, [cv2.IMWRITE_JPEG_QUALITY, 95]
        )
        return taken


def turns(record):
    return [turn for photo in record["photos"] for turn in photo["turns"]]


def story(record):
    return [
        (turn["side"], turn["shot"] and [(hit["tank"], hit["result"]) for hit in turn["shot"]["hits"]])
        for turn in turns(record)
    ]


def flags(record):
    return [flag["kind"] for turn in turns(record) for flag in turn["flags"]]
