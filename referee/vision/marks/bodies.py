"""Circles and rocks, roughly outlined. The gauge measures them afterwards."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, heading, normals, smoothed, unit
from referee.model.shapes import UNVOUCHED, Circle, Outline, Rock
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, across, at_points, disc, patches
from referee.vision.ink.segment import Layers, shots_in
from referee.vision.marks.closed_figures import SMALLEST_ROCK_MM2
from referee.vision.marks.colour import style_within
from referee.vision.marks.detect import detect_tanks
from referee.vision.marks.rocks import edge_of, enclosed
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PX_PER_MM, WIDEST_INK_MM, ink_grey

LARGER, CLEARLY_LARGER = 1.45, 1.8  # than this game's tanks: then an outline may be a rock; and any circle is
LARGEST_TANK_MM = 12.0
FULL_ARMIES = 10
FAR_LARGER, TWO_ARMIES = 2.5, 8  # than so many tiny tanks: then even a circle under that size is a rock
STRAY_INK_ERROR_MM = 0.4
RIVAL_RULING = 0.65  # of the pen's darkness
CUT_OFF = 0.25  # of a circle's edge, along the edge of the picture
ROUGH_MM = 0.6  # how far the network's outline of a tank may stray
PLAIN_TANK = 0.7  # a chance
WORD_REACH, LEAST_LETTER_MM2 = 1.7, 3.0  # the first in diameters, from its middle
LABEL_MM = 14.0  # from its middle
MAYBE_A_LETTER = 0.85  # a chance: enough to end a trail, but not to accuse anyone
NO_LETTER = 0.95  # likewise, on a map
COLOURED_IN = 0.75  # of the level of the paper beside it
INKED_RIM = 0.25  # of darkness, all round: a hole that shows a pale table has only a crescent of shadow
BARE_RIM = 0.3  # of the darkness of the rest


def darkness_round(circle: Outline, flat: Flat, slack_mm: float = 0.0) -> Array:
    """How dark the ink is at each point round an outline, which may be `slack_mm` astray."""
    inward = (
        np.arange(-0.2 - slack_mm, 0.8 + slack_mm, 0.3)[:, None] * unit(circle.centre_mm - circle.points_mm)[:, None]
    )
    darkest: Array = at_points(flat.dark, circle.points_mm[:, None] + inward).max(axis=1)
    return darkest


def stands_clear(circle: Circle, flat: Flat) -> bool:
    """Rather than being the inner turn of something larger."""
    outward = np.array([0.7, 1.1, 1.5, 1.9])[:, None] * unit(circle.points_mm - circle.centre_mm)[:, None]
    around = at_points(flat.dark, circle.points_mm[:, None] + outward).max(axis=1)
    return bool((around > 0.6 * np.median(darkness_round(circle, flat, ROUGH_MM))).mean() < 0.6)


def _ruling_along(circle: Circle, layers: Layers, flat: Flat) -> Array:
    """Per point of the edge: how dark a printed line is that runs along it there, and on to both sides."""
    out = normals(smoothed(circle.points_mm, 3, closed=True), closed=True)
    angles = np.arctan2(out[:, 0], -out[:, 1])[:, None] + np.radians([-9, -6, -3, 0, 3, 6, 9])
    reaches = np.array([-1.0, -0.8, -0.6, 0.6, 0.8, 1.0]) * (3 + circle.diameter_mm / 2)
    ways = heading(angles.ravel()).reshape(len(out), -1, 1, 2) * reaches[:, None]
    lines = np.hstack([(circle.points_mm - inward * out)[:, None, None] + ways for inward in (-0.1, 0.25)])
    printed = at_points(flat.dark, lines) * (at_points(layers[Layer.INK], lines) < 0.5)
    darkest: Array = printed.min(axis=2).max(axis=1)
    return darkest


def _is_in_a_word(circle: Circle, layers: Layers, least_reach_mm: float = 0.0) -> bool:
    """Whether it came with ink beside it that is no shot or dash, as an O of BOOM does. A map's tanks may huddle."""
    steps = np.arange(-(reach_mm := max(WORD_REACH * circle.diameter_mm, least_reach_mm)), reach_mm, 0.5)
    about = circle.centre_mm + np.dstack(np.meshgrid(steps, steps))
    kinds = (Layer.SHOT, Layer.DASH, *(() if layers.has_history else (Layer.OPEN_TANK, Layer.FILLED_TANK)))
    is_own = shapely.contains_xy(circle.area, about[..., 0], about[..., 1])
    play = sum(at_points(layers[kind], about) for kind in kinds) + is_own
    is_play = cv2.dilate(np.asarray(play, np.float32), np.ones((5, 5), np.uint8)) > 0.5
    other_mm2 = np.count_nonzero((at_points(layers[Layer.NEW_INK], about) > 0.5) & ~is_play) * 0.5**2
    return bool(other_mm2 > LEAST_LETTER_MM2)


def with_letters_doubted(circles: list[Circle], layers: Layers) -> list[Circle]:
    """On a first photo. A tank may have a name beside it, so this is only for doubtful ones beside two plain armies."""
    if sum(circle.confidence > MAYBE_A_LETTER for circle in circles) < TWO_ARMIES:
        return circles
    most = MAYBE_A_LETTER if shots_in(layers[Layer.SHOT]) > 1 else NO_LETTER  # smoke passes for more letters

    def judged(one: Circle) -> Circle:
        if one.is_round and one.confidence < most and _is_in_a_word(one, layers):
            return replace(one, confidence=UNVOUCHED)
        return replace(one, is_labelled=most == NO_LETTER and _is_in_a_word(one, layers, LABEL_MM))

    return [judged(one) if one.confidence > UNVOUCHED else one for one in circles]


def with_edge_doubted(circle: Circle, layers: Layers, flat: Flat) -> Circle:
    """The edge is far less certain beside unexplained ink, and on ruling that is as dark as the pen."""
    pen = np.percentile(darkness_round(circle, flat), 30)
    outside = across(circle.points_mm, (0.45, 0.8), closed=True)
    ink, shot, dash = (at_points(layers[layer], outside) for layer in (Layer.NEW_INK, Layer.SHOT, Layer.DASH))
    is_dark = at_points(flat.dark, outside) > 0.5 * pen
    stray = (is_dark & (ink > 0.3)).any(axis=1) & ((shot + dash).max(axis=1) < 0.15)
    stray |= _ruling_along(circle, layers, flat) > RIVAL_RULING * pen
    doubt = np.minimum(1, 2 * smoothed(stray.astype(float), 3, closed=True))
    is_cut_off = (at_points(flat.in_view, outside[:, -1]) == 0).mean() > CUT_OFF  # so it may be any shape
    confidence = min(circle.confidence, UNVOUCHED) if is_cut_off else circle.confidence
    if layers.has_history and confidence > MAYBE_A_LETTER and _is_in_a_word(circle, layers):
        confidence = MAYBE_A_LETTER
    return replace(circle, errors_mm=np.hypot(circle.errors_mm, STRAY_INK_ERROR_MM * doubt), confidence=confidence)


def with_gaps_doubted(rock: Rock, flat: Flat) -> Rock:
    """Where its outline crosses bare paper, the true one may lie as far off as the nearest ink does."""
    is_inked = (rim := darkness_round(rock, flat)) > BARE_RIM * np.percentile(rim, 75)
    inside, outside = ink_grey(at_points(flat.image, across(rock.points_mm, (-0.75, 1.0), closed=True))).T
    is_inked |= inside < COLOURED_IN * outside  # ink so broad has no darkness
    if is_inked.all() or not is_inked.any():
        return rock
    adrift_mm = np.linalg.norm(rock.points_mm[~is_inked, None] - rock.points_mm[is_inked][::2], axis=2).min(axis=1)
    errors_mm = rock.errors_mm.copy()
    errors_mm[~is_inked] = np.maximum(errors_mm[~is_inked], adrift_mm - 1)
    return replace(rock, errors_mm=errors_mm)


def pebbles_among(circles: Sequence[Circle], layers: Layers, flat: Flat) -> list[Circle]:
    """On a map, those that dwarf the tanks, have a line all round and stand alone. Shaded, they pass for holes."""
    plain = [circle for circle in circles if circle.confidence > PLAIN_TANK]
    least_mm = max(WIDEST_INK_MM, LARGER * float(np.median([circle.diameter_mm for circle in plain] or np.inf)))
    large = (one for one in plain if one.diameter_mm > least_mm and shots_in(layers[Layer.SHOT]) < 1)
    outlined = (one for one in large if np.percentile(darkness_round(one, flat, ROUGH_MM), 10) > INKED_RIM)
    return [one for one in outlined if not _is_in_a_word(one, layers)]


def _without(shape: Patch, circles: list[Circle]) -> list[Patch]:
    mask = shape.mask.astype(np.uint8)
    for circle in circles:
        rim = circle.centre_mm + (circle.points_mm - circle.centre_mm) * (1 + 0.5 / circle.diameter_mm)
        cv2.fillPoly(mask, [np.rint(rim * PX_PER_MM - shape.origin_px).astype(np.int32)], 0)
    rest = patches(cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(0.8)).view(bool), SMALLEST_ROCK_MM2)
    return [part.within(shape) for part in rest]


def bodies_in(layers: Layers, flat: Flat, old: Sequence[Circle]) -> tuple[list[Circle], list[Rock]]:
    """A rock is clearly larger than this game's tanks, whatever it looks like by itself."""
    proposed = detect_tanks(layers)
    sure = [circle for circle in proposed if circle.confidence > PLAIN_TANK]
    sizes_mm = [c.diameter_mm for c in old if c.confidence > PLAIN_TANK] or [circle.diameter_mm for circle in sure]
    # Of the larger army, and by the likeliest alone: a spiral's holes may outnumber the tanks.
    usual_mm = float(np.percentile(sizes_mm[:FULL_ARMIES] or [np.nan], 65))
    limit_mm = np.fmax(LARGEST_TANK_MM, CLEARLY_LARGER * usual_mm) if usual_mm > 0 else 2 * LARGEST_TANK_MM
    limit_mm = min(limit_mm, FAR_LARGER * usual_mm) if len(sizes_mm) >= TWO_ARMIES else limit_mm
    tank_like_mm = np.clip(1.15 * max(sizes_mm, default=0.0), LARGER * usual_mm, CLEARLY_LARGER * usual_mm)
    tanks = [circle for circle in proposed if circle.diameter_mm <= limit_mm]
    rocks = [Rock(0, circle.points_mm, circle.errors_mm) for circle in sure if circle.diameter_mm > limit_mm]
    for shape in enclosed(layers, flat):
        whole = Rock(0, *edge_of(shape))
        within = [circle for circle in tanks if whole.distance_mm(circle.centre_mm) < 0]
        kept = [circle for circle in within if circle in sure]
        is_a_pebble = not kept and not layers.has_history and shape.values(layers[Layer.ROCK]).mean() > 0.5
        least_mm = usual_mm if is_a_pebble else tank_like_mm
        if layers.has_history and not within and usual_mm / CLEARLY_LARGER < whole.diameter_mm < least_mm:
            # With no army in sight, the network takes a lumpy tank, or a picture of one, for a small rock.
            style = style_within(flat, whole)
            tanks.append(Circle(0, whole.points_mm, whole.errors_mm, style, confidence=PLAIN_TANK, is_round=False))
        if whole.diameter_mm < least_mm or (kept and whole.diameter_mm < 1.2 * kept[0].diameter_mm):
            continue
        parts = [Rock(0, *edge_of(part)) for part in (_without(shape, kept) if kept else [shape])]
        tanks = [circle for circle in tanks if circle in kept or circle not in within or not parts]
        rocks = [rock for rock in rocks if whole.distance_mm(rock.centre_mm) > 0] + parts
    return tanks, rocks
