"""Unseen is not bare: what a photo did not show is filled in from the later photos that do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.interpret.ink import long_strokes
from referee.interpret.journeys import Journey
from referee.interpret.newcomers import is_led_to
from referee.interpret.origins import way_at_start
from referee.interpret.pieces import STRAIGHT_ON, WIDEST_BREAK_MM, as_stroke, joined
from referee.model.curves import Array, runs
from referee.model.record import Missing
from referee.model.shapes import LONGEST_DASH_MM, Dash, Marks, Stroke, StrokeEnd, Unseen, beside

EDGE_MM = 4.0  # the edge of what is unseen is only roughly known
IN_LINE_MM = 1.5  # two photos put one line no further apart
LONGEST_STUB_MM = 15.0  # two dashes and their gap
PALED_TAIL_MM = 25.0  # beside glare or blur a faint tail is lost too, and a later photo shows more of it
STRAY = 0.025  # of the length of a hidden stretch: the error of a line that is drawn across it
LEAST_UNSEEN_MM2 = 30.0  # what two photos' rough edges leave between them


def hidden_in(marks: Marks) -> BaseGeometry:
    return shapely.union_all([part.area for part in marks.unseen])


def first_possible(shape: BaseGeometry, photo: int, photos: Sequence[Marks]) -> int:
    """The earliest photo by which something that shows in this one may have been drawn."""
    while photo and any(part.area.dwithin(shape, EDGE_MM / 4) for part in photos[photo - 1].unseen):
        photo -= 1
    return photo


def _is_within(area: BaseGeometry, points_mm: Array) -> Array:
    return np.asarray(shapely.dwithin(area, shapely.points(points_mm), EDGE_MM / 2))


def _runs_into(line: Stroke, piece: Stroke) -> Stroke | None:
    """The line as far as the piece's start, if it leads there."""
    at = int(np.hypot(*(line.path_mm - piece.path_mm[0]).T).argmin())
    if line.along_mm[at] < EDGE_MM:
        return None
    head = line.part(slice(at + 1), line.ends)
    way, step = -way_at_start(head.reversed()), piece.path_mm[0] - head.path_mm[-1]
    is_in_line = abs(step @ (way[::-1] * (1, -1))) < IN_LINE_MM and np.hypot(*step) < WIDEST_BREAK_MM
    return head if is_in_line and way @ way_at_start(piece) > STRAIGHT_ON else None


def _spliced(stroke: Stroke, later: Stroke, hidden: BaseGeometry) -> Stroke | None:
    """The stroke with the later line in place of its hidden stretch; None unless that line is just that."""
    inside = _is_within(hidden, later.path_mm)
    start, stop = max(runs(inside), key=lambda run: run[1] - run[0], default=(0, 0))
    first, last = (way.path_mm[0] - PALED_TAIL_MM * way_at_start(way) for way in (stroke, stroke.reversed()))
    course = shapely.LineString([first, *stroke.rough_line.coords, last])
    astray = ~inside & ~shapely.dwithin(course, shapely.points(later.path_mm), IN_LINE_MM)
    if stop - start < 3 or astray.mean() * later.length_mm > 2 * EDGE_MM:
        return None
    piece = later.part(slice(start, stop), later.ends)
    piece = piece if (piece.path_mm[-1] - piece.path_mm[0]) @ stroke.tangents.mean(axis=0) > 0 else piece.reversed()
    head, tail = _runs_into(stroke, piece), _runs_into(stroke.reversed(), piece.reversed())
    whole = joined(head, piece) if head else piece
    whole = joined(whole, tail.reversed()) if tail else whole
    if not (head or tail) or whole.length_mm < stroke.length_mm - EDGE_MM:
        return None
    fade = max(stroke.fade, piece.fade * (not tail), key=abs)
    return replace(whole, id=stroke.id, fade=fade, colour=stroke.colour, nearby={**stroke.nearby, **piece.nearby})


def _without_stub(stroke: Stroke, hidden: BaseGeometry, later: Marks) -> Stroke:
    """A line that was joined to a stub across a hidden circle was fired from there. The stub is that tank's dash."""
    way = stroke.fading()
    first, last = next(iter(runs(shapely.contains_xy(hidden, way.path_mm))), (0, 0))
    if not (first and last < len(way.path_mm) - 2 and way.along_mm[first] < LONGEST_STUB_MM):
        return stroke
    bridge = shapely.MultiPoint(way.path_mm[first:last])
    if not any(circle.area.intersects(bridge) and is_led_to(circle, later) for circle in later.circles):
        return stroke
    return way.part(slice(last, None), (StrokeEnd(cut_off=True), way.ends[1]))


def _mended(marks: Marks, later: Marks) -> tuple[Marks, Marks]:
    """With each piece of the earlier photo's shots moved there. A short piece is seen as a dash."""
    hidden, used = hidden_in(marks), list[Stroke | Dash]()
    strokes = [_without_stub(stroke, hidden, later) for stroke in marks.strokes]
    pieces: dict[Stroke | Dash, Stroke] = {stroke: stroke for stroke in later.strokes}
    pieces |= {dash: as_stroke(dash, 0) for dash in later.dashes if dash.length_mm > EDGE_MM / 2}
    for number, stroke in enumerate(strokes):
        for mark, piece in pieces.items() if stroke.rough_line.dwithin(hidden, EDGE_MM) else ():
            is_near = piece.rough_line.dwithin(stroke.rough_line, WIDEST_BREAK_MM if mark is piece else EDGE_MM / 2)
            is_spare = isinstance(mark, Stroke) or (strokes[number] is stroke and stroke.length_mm > LONGEST_DASH_MM)
            if is_near and is_spare and mark not in used and (whole := _spliced(strokes[number], piece, hidden)):
                strokes[number] = whole
                used += [mark, *(dash for dash in later.dashes if mark is piece and piece.runs_over(dash))]
    lines, dashes = (s for s in later.strokes if s not in used), (dash for dash in later.dashes if dash not in used)
    return replace(marks, strokes=tuple(strokes)), replace(later, strokes=tuple(lines), dashes=tuple(dashes))


def _bridged(stroke: Stroke, hidden: BaseGeometry) -> Stroke:
    """A line that shows on both sides of what is hidden most likely runs on there, but nobody has measured it."""
    inside, errors_mm = shapely.contains_xy(hidden, stroke.path_mm), stroke.errors_mm.copy()
    for start, stop in runs(inside):
        errors_mm[start:stop] = np.hypot(errors_mm[start:stop], STRAY * np.ptp(stroke.along_mm[start:stop]))
    return replace(stroke, inked=stroke.inked | inside, errors_mm=errors_mm)


def _with_map_filled_in(photos: list[Marks], photo: int) -> None:
    """A figure in a part that no photo had shown was on the map, unless a trail leads to it."""
    marks = photos[photo]
    rocks = [rock for rock in marks.rocks if not first_possible(rock.area, photo, photos)]
    circles = [c for c in marks.circles if not first_possible(c.area, photo, photos) and not is_led_to(c, marks)]
    photos[0] = replace(photos[0], circles=(*photos[0].circles, *circles), rocks=(*photos[0].rocks, *rocks))
    kept = (circle for circle in marks.circles if circle not in circles)
    photos[photo] = replace(marks, circles=tuple(kept), rocks=tuple(r for r in marks.rocks if r not in rocks))


def without_gone_rocks(photos: Sequence[Marks]) -> list[Marks]:
    """What a later photo shows to be bare paper was never a rock. What is left of one is as old as that was."""
    kept = list[Marks]()
    for later in photos:
        left = later.rocks_left
        for number, marks in enumerate(kept) if later.rocks_gone else ():
            if gone := [rock for rock in marks.rocks if rock.id in later.rocks_gone]:
                own = [rock for rock in left if beside(gone, rock.area)]
                kept[number] = replace(marks, rocks=(*(rock for rock in marks.rocks if rock not in gone), *own))
                left = tuple(rock for rock in left if rock not in own)
        kept.append(later)
    return kept


def with_hidden_ink_joined(photos: Sequence[Marks]) -> list[Marks]:
    """The marks, with the rest of each shot that was seen in part, and of the map, in the photo that it belongs to."""
    whole = [
        replace(marks, strokes=tuple(_bridged(s, hidden_in(marks)) for s in marks.strokes)) if marks.unseen else marks
        for marks in photos
    ]
    for photo in (photo for photo in range(1, len(whole)) if whole[photo - 1].unseen):
        lines = shapely.MultiLineString([mark.path_mm for mark in whole[photo].strokes + whole[photo].dashes])
        for earlier in range(first_possible(lines, photo, whole), photo):
            whole[earlier], whole[photo] = _mended(whole[earlier], whole[photo])
        if whole[0].unseen:
            _with_map_filled_in(whole, photo)
    return whole


def _with_start_shown(stroke: Stroke, was: BaseGeometry, still: BaseGeometry) -> Stroke:
    """A later photo showed no more of it, so at most a stub is lost."""
    way = stroke.fading()
    start = shapely.Point(way.path_mm[0])
    if not (way.ends[0].cut_off and was.dwithin(start, EDGE_MM)) or still.dwithin(start, EDGE_MM):
        return stroke
    return replace(way, ends=(replace(way.ends[0], cut_off=False, overrun_mm=LONGEST_DASH_MM), way.ends[1]))


def still_unseen(photos: Sequence[Marks]) -> list[Marks]:
    """The marks, where only that is `unseen` which no later photo shows either."""
    after = list(photos)
    for photo in (photo for photo in reversed(range(len(photos) - 1)) if photos[photo].unseen):
        marks, hidden = photos[photo], hidden_in(after[photo + 1])
        parts = (Unseen(part.why, part.area.intersection(hidden)) for part in marks.unseen)
        left = replace(marks, unseen=tuple(part for part in parts if part.area.area > LEAST_UNSEEN_MM2))
        strokes = (_with_start_shown(stroke, hidden_in(marks), hidden_in(left)) for stroke in marks.strokes)
        after[photo] = replace(left, strokes=tuple(strokes))
    return after


def _play_in(area: BaseGeometry, photo: int, marks: Marks, tanks: Mapping[Journey, str]) -> Iterator[str | None]:
    """The tanks at that area, and None for each new mark there."""
    for journey, name in tanks.items():
        places = (journey.place_after(when) for when in (photo - 1, photo) if journey.home.photo <= photo)
        if any(area.dwithin(place.circle.area, EDGE_MM / 2) for place in places):
            yield name
    lines = (shapely.LineString(mark.path_mm[::3]) for mark in long_strokes(marks))
    tips = (shapely.MultiPoint(dash.path_mm[[0, -1]]) for dash in marks.dashes)
    yield from (None for shape in (*lines, *tips) if area.dwithin(shape, EDGE_MM))


def missing_from(photo: int, photos: Sequence[Marks], as_seen: Marks, tanks: Mapping[Journey, str]) -> list[Missing]:
    """Each reason why the photo does not show a tank or a new mark. Nothing else hangs on an unseen part."""
    missing = []
    for why in dict.fromkeys(part.why for part in as_seen.unseen):
        was, still = (
            shapely.union_all([part.area for part in marks.unseen if part.why == why])
            for marks in (as_seen, photos[photo])
        )
        waiting, shown = (list(_play_in(area, photo, photos[photo], tanks)) for area in (still, was))
        may_hide_a_tank = not photo and not still.is_empty  # nothing says where a map's tanks are
        if shown or may_hide_a_tank:
            names = [name for name in waiting or shown if name]
            missing.append(Missing(why=why, tanks=names, shown_later=not waiting and not may_hide_a_tank))
    return missing
