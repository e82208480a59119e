"""A hard shadow may pass for a rock, or for part of one. Once it has gone, the place is read again as on a map."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.model.curves import Array
from referee.model.shapes import Rock, beside
from referee.vision.ink.masks import as_polyline, at_points
from referee.vision.ink.regions import cells_of
from referee.vision.ink.segment import segment_round
from referee.vision.marks.bodies import bodies_in, darkness_round, with_gaps_doubted
from referee.vision.marks.closed_figures import SMALLEST_ROCK_MM2
from referee.vision.marks.colour import outline_colour, style_within
from referee.vision.marks.gauge import Gauge
from referee.vision.marks.observation import Observation
from referee.vision.marks.rocks import FAINTEST_LINE
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PAPER_LEVEL, ink_grey
from referee.vision.solid_rocks import with_solid_rocks

DEEP_SHADE, BARE = 0.8 * PAPER_LEVEL, 0.9 * PAPER_LEVEL
ROUND_ABOUT_MM = np.mgrid[-1:1:5j, -1:1:5j].reshape(2, -1).T
STEP_MM = 2.0
LEAST_LOST_MM2 = SMALLEST_ROCK_MM2 / 2
MOSTLY, PARTLY = 0.6, 0.25
MOST_OF_A_RIM = 0.85  # squared paper darkens less of it


def _levels_in(area: BaseGeometry, page: Array) -> Array:
    """Round about each of some points all over it."""
    left, top, right, bottom = area.bounds
    grid = np.mgrid[left:right:STEP_MM, top:bottom:STEP_MM].reshape(2, -1).T
    points = np.vstack([grid[shapely.contains_xy(area, *grid.T)], area.centroid.coords])[:, None] + ROUND_ABOUT_MM
    levels: Array = ink_grey(at_points(page, points, PAPER_LEVEL).astype(np.uint8))
    return levels


def _lightened_mm2(area: BaseGeometry, seen: Observation) -> float:
    """How much of it was dark all over in the photo before, as hatching is not, and is now paper, ruled or plain."""
    assert seen.gauge.earlier is not None
    now, before = (_levels_in(area, page) for page in (seen.flat.image, seen.gauge.earlier))
    return np.count_nonzero((before.max(axis=1) < DEEP_SHADE) & (np.median(now, axis=1) > BARE)) * STEP_MM**2


def finished_rock(measured: Rock, number: int, flat: Flat) -> Rock:
    dark_mm2 = np.count_nonzero(_levels_in(measured.area, flat.image).max(axis=1) < DEEP_SHADE) * STEP_MM**2
    is_dark = bool(dark_mm2 > LEAST_LOST_MM2)
    return replace(with_gaps_doubted(measured, flat), id=number, colour=outline_colour(flat, measured), is_dark=is_dark)


def _read_afresh(rock: Rock, seen: Observation) -> list[Rock]:
    """The rocks in its place, but for the others that are known."""
    image, others = seen.flat.image, shapely.union_all([one.area for one in seen.outlines if one is not rock])
    its = cells_of(cv2.fillPoly(np.zeros(image.shape[:2], np.uint8), as_polyline(rock.points_mm), 1).view(bool))
    layers = segment_round(image, its)
    return [
        one
        for one in bodies_in(*with_solid_rocks(layers, seen.flat, False)[:2], seen.old_tanks)[1]
        if one.area.intersection(rock.area).area > PARTLY * one.area.area
        and one.area.intersection(others).area < MOSTLY * one.area.area
    ]


def _is_outlined(rock: Rock, seen: Observation) -> bool:
    """However much paler than in the photo before. A rock that is gone is gone from the whole game."""
    return bool((darkness_round(rock, seen.flat, 0.3) > FAINTEST_LINE).mean() > MOST_OF_A_RIM)


def _has_lost_a_shadow(rock: Rock, parts: Sequence[Rock], seen: Observation) -> bool:
    """Rather than being pencil that catches the light: then the paper round it is as it was, and no line ends it."""
    lost = rock.area.difference(shapely.MultiPolygon([part.area for part in parts]).buffer(STEP_MM / 2))
    if lost.area < LEAST_LOST_MM2 or _lightened_mm2(lost, seen) < (PARTLY if parts else MOSTLY) * lost.area:
        return False
    inner, near, far = shapely.buffer(rock.area, np.array([-1, 1, 3]) * STEP_MM, quad_segs=2)
    if not at_points(seen.clear, shapely.get_coordinates(inner)).all():
        return False
    went_beyond = _lightened_mm2(far.difference(near), seen) > 2 * STEP_MM**2
    if not parts:
        return went_beyond and not _is_outlined(rock, seen)
    return went_beyond or all(_is_outlined(part, seen) for part in parts)


def misread_rocks(seen: Observation, vanished: Collection[BaseGeometry]) -> Iterator[tuple[Rock, list[Rock]]]:
    """Each that has `vanished`, or has lost a dark part that is now light; and the rough rocks that are left of it."""
    for rock in (one for one in seen.outlines if isinstance(one, Rock)):
        is_gone = rock.area in vanished and not _is_outlined(rock, seen)
        if is_gone or (rock.is_dark and _lightened_mm2(rock.area, seen) > LEAST_LOST_MM2):
            parts = _read_afresh(rock, seen)
            if is_gone or _has_lost_a_shadow(rock, parts, seen):
                yield rock, parts


def measured_afresh(rough: Sequence[Rock], seen: Observation) -> Iterator[Rock]:
    gauge, flat = Gauge(seen.gauge.photo, seen.gauge.warp, None), seen.flat
    distinct = (one for number, one in enumerate(rough) if not beside(rough[:number], one.area))
    for number, rock in enumerate(distinct, seen.next_id):
        yield finished_rock(gauge.measured(replace(rock, style=style_within(flat, rock))), number, flat)
