"""What is in doubt about a shot's own line, and about other ink that it meets."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.interpret.ink import long_strokes
from referee.interpret.journeys import Journey
from referee.interpret.origins import FEEBLE, way_at_start
from referee.interpret.places import PLAIN_CIRCLE
from referee.interpret.scene import BESIDE_MM, CLEAR_OF_ORIGIN_MM, Scene, past_its_origin, spare_lines
from referee.interpret.scenery import LONGEST_ROCK_MM, may_be_an_outline
from referee.interpret.unseen import EDGE_MM
from referee.model.curves import runs, unit
from referee.model.doubts import Doubt, Why
from referee.model.shapes import LONGEST_DASH_MM, SAME_LINE_MM, Stroke

PLAIN_BREAK_MM = 1.0  # longer than a skip may be
STRAIGHT_ON = 0.87  # the cosine of 30 degrees: a shot may curve while it is lost
SHORT_SHOT_MM, LONG_SHOT_MM = 15.0, 80.0  # the first is about twice the longest dash
LOOKS_RULED_RADIANS, CLEAN_MM = 0.05, 0.1  # the second is the gauge's error on a line by itself
LEAST_UNEXPLAINED, MOST_UNEXPLAINED = 0.5, 2.2  # of a tank's diameter: a patch of ink that may be one
NARROWEST_ARC = 0.3  # its width over its length, for a third of a ring
FURTHEST_UNSEEN_MM = 150.0
THIN_MM = 1.2  # the patch round a straight, fine line
LAKE = 0.25  # of the square on its length lies within its shore
WALL = 2.0  # times as broad as a shot
GAP_MM = 8.0  # in a rock's outline
LIKELY_LINE = 0.5  # of confidence: a weaker one that is left over may be ruling or a shadow
AS_PLAIN = 0.7  # of the shot's own: then both may be old lines that a scanner filter has brought out
MERGED_MM = 15.0  # lines that cross at under 3 degrees are one for so long


def lies_ahead(stroke: Stroke, shape: BaseGeometry) -> bool:
    way = unit(shapely.get_coordinates(shape.centroid)[0] - stroke.path_mm[-1])
    return bool(way @ stroke.tangents[-1] > STRAIGHT_ON)


def goes_on_unclaimed(stroke: Stroke, photo: int, scene: Scene) -> bool:
    """Whether a new line that the story makes nothing of lies ahead, as the rest of a shot does after older ink."""
    lines = (
        [*(line.rough_line for line in spare_lines(photo, scene)), *scene.photos[photo].unexplained] if photo else []
    )
    long = (line for line in lines if 2 * shapely.minimum_bounding_radius(line) > SHORT_SHOT_MM)
    return any(lies_ahead(stroke, line) for line in long)


def _only_looks_ruled(stroke: Stroke, photo: int, scene: Scene) -> bool:
    """The network is shy of a line that runs square to the sheet, even where it is long, clean and all new."""
    first, last = stroke.path_mm[:1], stroke.path_mm[-1:]
    is_square = (
        np.abs(unit(last - first)).min() < LOOKS_RULED_RADIANS and np.percentile(stroke.errors_mm, 10) < CLEAN_MM
    )
    return bool(is_square and scene.ink.bare_mm(first, last, photo - 1)[0] > max(LONG_SHOT_MM, 0.8 * stroke.length_mm))


def doubts_of_ink(stroke: Stroke, photo: int, scene: Scene) -> Iterator[Doubt]:
    for start, stop in runs(~stroke.inked):
        if np.ptp(stroke.along_mm[start:stop]) > scene.rules.max_skip_mm + PLAIN_BREAK_MM:
            yield Doubt(Why.LONG_BREAK, along_mm=round(float(stroke.along_mm[start]), 1))
    if stroke.ends[1].ink_goes_on or goes_on_unclaimed(stroke, photo, scene):
        yield Doubt(Why.INK_GOES_ON, along_mm=round(stroke.length_mm, 1))
    looks_like_a_dash = stroke.id < 0 and stroke.length_mm < LONGEST_DASH_MM  # or a scrap of a shot along older ink
    if photo and (looks_like_a_dash or (stroke.confidence < FEEBLE and not _only_looks_ruled(stroke, photo, scene))):
        yield Doubt(Why.HARD_TO_READ)
    lines = (*spare_lines(photo, scene), *(line for line in scene.photos[photo].strokes if line in scene.story.shots))
    if sum(line.id == stroke.id for line in lines) > 1:  # it was parted at a circle, and neither part is a move
        yield Doubt(Why.TWO_LINES)
    yield from (
        (*_doubts_of_scribbles(stroke, photo, scene), *_doubts_of_leftovers(stroke, photo, scene)) if photo else ()
    )
    yield from _doubts_of_map(stroke, photo, scene)
    yield from () if photo else _doubts_of_merging(stroke, scene)
    if photo and any(
        rock.id in scene.rock_ids and rock.area.intersects(stroke.ink) for rock in scene.photos[photo].rocks
    ):
        yield Doubt(Why.NEW_ROCK)
    vanished = {patch for marks in scene.photos[: photo + 2] for patch in marks.vanished}  # as a shadow does
    patches = [patch for marks in scene.photos[: photo + 1] for patch in marks.unexplained if patch not in vanished]
    for patch in compress(patches, shapely.dwithin(patches, past_its_origin(stroke), BESIDE_MM / 2)):
        if _may_be_a_body(patch, scene):
            yield Doubt(Why.UNEXPLAINED_INK, along_mm=round(stroke.line.project(patch.centroid), 1))


def _doubts_of_leftovers(stroke: Stroke, photo: int, scene: Scene) -> Iterator[Doubt]:
    """Where the story makes nothing of a plain line or tank in its photo, about one shot in four is called wrongly."""
    plain = min(LIKELY_LINE, AS_PLAIN * stroke.confidence)
    if any(line.length_mm > LONGEST_DASH_MM and line.confidence > plain for line in spare_lines(photo, scene)):
        yield Doubt(Why.TWO_LINES)
    new = (place for place in scene.story.evidence.places if place.photo == photo)
    if any(place.circle.confidence >= PLAIN_CIRCLE and not scene.owner(place) for place in new):
        yield Doubt(Why.HARD_TO_READ)


def _doubts_of_scribbles(stroke: Stroke, photo: int, scene: Scene) -> Iterator[Doubt]:
    """Players who scribble on the line, where no tank is known, saw one there."""
    for blot in (blot for marks in scene.photos[photo : photo + 2] for blot in marks.blots if blot.kind == "scribble"):
        tanks = (journey.place_after(when).circle for journey in scene.tanks for when in (photo, photo + 1))
        if blot.area.intersects(stroke.rough_line) and not any(blot.area.intersects(tank.area) for tank in tanks):
            yield Doubt(Why.UNEXPLAINED_INK, along_mm=round(stroke.line.project(blot.area.centroid), 1))


def _doubts_of_merging(stroke: Stroke, scene: Scene) -> Iterator[Doubt]:
    """In one photo, two lines that run as one for a while and then part may have been followed the wrong way out."""
    points, along_mm = shapely.points(stroke.path_mm[::5]), stroke.along_mm[::5]
    for other in long_strokes(scene.photos[0]):
        if other.id != stroke.id and other.rough_line.dwithin(stroke.rough_line, SAME_LINE_MM):
            for start, stop in runs(np.asarray(shapely.dwithin(other.rough_line, points, SAME_LINE_MM))):
                is_midway = min(along_mm[start], along_mm[-1] - along_mm[stop - 1]) > CLEAR_OF_ORIGIN_MM
                if is_midway and along_mm[stop - 1] - along_mm[start] > MERGED_MM:
                    yield Doubt(Why.MERGED_LINES, along_mm=round(float(along_mm[stop - 1]), 1))


def doubts_of_sight(stroke: Stroke, shooter: Journey | None, photo: int, scene: Scene) -> Iterator[Doubt]:
    """Where it runs through what no photo has yet shown, or may do so beyond an end that is cut off."""
    for area in (part.area for part in scene.photos[photo].unseen):
        for end, way in enumerate((stroke, stroke.reversed())):
            if way.ends[0].cut_off and area.dwithin(shapely.Point(way.path_mm[0]), EDGE_MM):
                yield Doubt(Why.PART_UNSEEN, along_mm=end * round(stroke.length_mm, 1))
        if (inside := shapely.contains_xy(area, stroke.path_mm)).any():
            yield Doubt(Why.PART_UNSEEN, along_mm=round(float(stroke.along_mm[inside.argmax()]), 1))
        ahead = stroke.path_mm[-1] - way_at_start(stroke.reversed()) * FURTHEST_UNSEEN_MM * stroke.ends[1].cut_off
        hidden = shapely.LineString([*stroke.rough_line.coords, ahead]).intersection(area.buffer(EDGE_MM / 2))
        for journey, name in scene.tanks.items():
            circle = journey.place_after(photo).circle
            if journey is not shooter and journey.home.photo <= photo and circle.area.dwithin(hidden, BESIDE_MM):
                yield Doubt(Why.TARGET_UNSEEN, name, round(stroke.line.project(circle.area.centroid), 1))


def _may_be_a_body(patch: BaseGeometry, scene: Scene) -> bool:
    """A tank; or on the map, a part of a rock. A river, a fold or ruling is too long or too thin for either."""
    marks, length_mm = scene.photos[0], 2 * float(shapely.minimum_bounding_radius(patch))
    if length_mm < LEAST_UNEXPLAINED * scene.tank_mm:
        return False
    width_mm = shapely.oriented_envelope(patch).area / length_mm
    if not any(patch is own for own in marks.unexplained):
        return bool(length_mm < MOST_UNEXPLAINED * scene.tank_mm and width_mm > NARROWEST_ARC * length_mm)
    leaves_a_rock = any(r.area.dwithin(patch, BESIDE_MM) and length_mm < 2 * r.diameter_mm for r in marks.rocks)
    is_a_line = width_mm < THIN_MM or (length_mm > scene.tank_mm and not may_be_an_outline(patch))
    encloses_mm2 = shapely.area(shapely.polygons(shapely.get_rings(patch))).max(initial=0)
    may_be_a_lake = encloses_mm2 > LAKE * length_mm**2
    return bool(scene.story.evidence.has_begun or leaves_a_rock or may_be_a_lake or not is_a_line)


def _may_be_part_of_an_outline(line: Stroke, ink: Sequence[BaseGeometry]) -> bool:
    """A thin or broken one may be read as several lines and patches of this `ink`, none of which curls much."""
    figure, grown = list[BaseGeometry](), list[BaseGeometry]([line.rough_line])
    while len(grown) > len(figure):
        figure = grown
        grown = list(compress(ink, shapely.dwithin(ink, shapely.geometrycollections(figure), GAP_MM)))
    return may_be_an_outline(line.rough_line) or may_be_an_outline(shapely.geometrycollections(figure))


def _may_be_a_wall(line: Stroke, shot: Stroke) -> bool:
    """A bar that is inked in: far broader than the pen, and too short for a river."""
    is_broad = np.median(line.half_widths_mm) > max(THIN_MM / 2, WALL * np.median(shot.half_widths_mm))
    return bool(is_broad) and line.length_mm < LONGEST_ROCK_MM


def _doubts_of_map(stroke: Stroke, photo: int, scene: Scene) -> Iterator[Doubt]:
    """A line on the map that curls, or leaves a rock, may be the side of a rock that was not outlined whole."""
    lines = list(spare_lines(0, scene))
    ink = [*(line.rough_line for line in lines), *scene.photos[0].unexplained]
    for line in (line for line in lines if line.rough_line.dwithin(stroke.rough_line, BESIDE_MM)):
        bends = _may_be_part_of_an_outline(line, ink) or _may_be_a_wall(line, stroke)
        ends = shapely.MultiPoint(line.path_mm[[0, -1]])
        rocks = [rock.area for rock in scene.photos[0].rocks if rock.area.exterior.dwithin(ends, BESIDE_MM)]
        # A longer line is a river from a pond, or ruling.
        is_straight = shapely.hausdorff_distance(ends.convex_hull, line.rough_line) < BESIDE_MM / 2
        rocks = [rock for rock in rocks if line.length_mm < rock.length / (3 if is_straight else 1)]
        if not rocks and not (bends and photo):  # among old shots, a line that bends is one more of them
            continue
        beyond = line.rough_line.difference(shapely.union_all(rocks).buffer(BESIDE_MM))
        if beyond.dwithin(past_its_origin(stroke), BESIDE_MM / 2):
            at = shapely.Point(shapely.shortest_line(stroke.rough_line, beyond).coords[0])
            yield Doubt(Why.UNEXPLAINED_INK, along_mm=round(stroke.line.project(at) + BESIDE_MM, 1))
