"""Which short lines are dashes. The middle of a stretched dash looks like a shot, and a piece of a shot like a dash."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from referee.model.shapes import LONGEST_DASH_MM, SAME_LINE_MM, Blot, Circle, Dash, Stroke
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import at_points
from referee.vision.ink.segment import Layers
from referee.vision.marks.dashes import dashes_in
from referee.vision.marks.strokes import Surroundings
from referee.vision.page.light import PX_PER_MM

SCRAP_MM = 2.8
LAST_GAP_MM = 4.0  # from a trail to its new circle
DASH_LIKE, DASH_LIKE_UNDER_A_SHOT = 0.15, 0.5  # the least mean chance along a dash
HALF_SURE_GAIN = 3  # along older ink, the network is only half sure of any of a dash
SHOT_WIDTH_PX = 6


def _is_along(whole: Dash, part: Dash) -> bool:
    middle = shapely.Point(part.path_mm[len(part.path_mm) // 2])
    return whole.length_mm < LONGEST_DASH_MM and bool(shapely.LineString(whole.path_mm).dwithin(middle, SAME_LINE_MM))


def _leads_to(dash: Dash, circles: Sequence[Circle]) -> bool:
    return any(abs(circle.distance_mm(end)) < LAST_GAP_MM for circle in circles for end in dash.path_mm[[0, -1]])


def dashes_beside(
    strokes: Sequence[Stroke], layers: Layers, arrived: Sequence[Circle], around: Surroundings
) -> Iterator[Dash]:
    """The dashes; with no confidence where they may be part of a stroke. `arrived` are this turn's new circles."""
    long = [stroke for stroke in strokes if stroke.length_mm >= LONGEST_DASH_MM]
    paths = [np.rint(stroke.path_mm[::3] * PX_PER_MM).astype(np.int32) for stroke in long]
    rest = cv2.polylines(layers[Layer.SHOT].copy(), paths, False, 0, SHOT_WIDTH_PX)
    for dash in dashes_in(cv2.min(layers[Layer.DASH] + rest, 1), around):
        if dash.length_mm >= LONGEST_DASH_MM:
            continue
        own, crossed = (at_points(layers[layer], dash.path_mm).mean() for layer in (Layer.DASH, Layer.CROSS))
        under = [stroke for stroke in strokes if stroke.runs_over(dash)]
        is_under_a_shot = bool(set(under) & set(long))
        is_a_part = own < max(DASH_LIKE, at_points(rest, dash.path_mm).mean())  # of something longer
        if is_a_part and not under and crossed < DASH_LIKE and _leads_to(dash, arrived):
            fuller = (one for one in dashes_in(cv2.min(HALF_SURE_GAIN * rest, 1), around) if _is_along(one, dash))
            yield replace(max([dash, *fuller], key=lambda found: found.length_mm), confidence=0.0)
        elif own > max(DASH_LIKE_UNDER_A_SHOT if is_under_a_shot else DASH_LIKE, crossed):
            error_mm = max(dash.error_mm, is_under_a_shot * dash.length_mm / 2)  # its ends are then anyone's guess
            yield Dash(dash.path_mm, error_mm, 0.0) if under else dash


def is_scrap(dash: Dash, blots: Sequence[Blot], old: Sequence[Circle]) -> bool:
    """Of a squiggle, or of a cross where its arm sticks out of the circle."""
    line = shapely.LineString(dash.path_mm)
    if any(b.kind == "smoke" and b.area.buffer(0.3).intersection(line).length > 0.7 * line.length for b in blots):
        return dash.length_mm < SCRAP_MM
    return dash.length_mm < SCRAP_MM and any(circle.area.distance(line) < 0.5 for circle in old)
