"""Rulings and positions as the record keeps them. report/ adds the words."""

from weakref import WeakKeyDictionary

import numpy as np
import shapely
from msgspec.structs import replace
from shapely.geometry.base import BaseGeometry

from referee.model import record
from referee.model.doubts import Doubt, Why
from referee.model.play import Moving
from referee.model.record import point, points
from referee.model.shapes import Circle, PageView, Reading
from referee.model.warp import Warp
from referee.rules.meetings import NEAR_MISS_MM, Meeting
from referee.rules.position import Position, Tank
from referee.rules.verdict import Effect, Ruling

EDGE_SHOWN_MM = 14.0  # how much of the stroke to each side of a contact goes in the record
PATH_TOLERANCE_MM, EDGE_TOLERANCE_MM = 0.05, 0.01

_vacated = WeakKeyDictionary[Circle, record.Vacated]()  # every later photo lists each again


def thinned(line: BaseGeometry, tolerance_mm: float = PATH_TOLERANCE_MM) -> np.ndarray:
    return shapely.get_coordinates(line.simplify(tolerance_mm, preserve_topology=False))


def _contact_record(meeting: Meeting, ruling: Ruling, warp: Warp) -> record.Contact:
    contact, stroke = meeting.contact, ruling.stroke
    near = np.hypot(*(stroke.path_mm - contact.span_mm[0]).T) < EDGE_SHOWN_MM
    edges = [edge[near][::2] for edge in stroke.edges_mm]
    outline = thinned(contact.outline.area.exterior, EDGE_TOLERANCE_MM)
    lines = [contact.span_mm, outline, *edges]
    span_px, outline_px, *edges_px = np.split(warp.to_px(np.vstack(lines)), np.cumsum([*map(len, lines[:-1])]))
    return record.Contact(
        target=meeting.target or "a vacated circle",
        kind=meeting.kind,
        result=contact.result,
        decisive=meeting is ruling.decisive,
        measure=contact.measure,
        distance_mm=round(contact.distance_mm, 3),
        margin_mm=round(contact.nearest.margin_mm, 3),
        error_mm=round(contact.error_mm, 3),
        span_mm=points(contact.span_mm),
        span_px=points(span_px),
        outline_mm=points(outline),
        outline_px=points(outline_px),
        edges_mm=[points(edge) for edge in edges],
        edges_px=[points(edge) for edge in edges_px],
    )


def shot_record(ruling: Ruling, effect: Effect, shooter: Tank | None, photo: Reading, evidence: Reading) -> record.Shot:
    """`effect` is what play goes on with. `evidence` is the photo that it was measured in."""
    assert photo.page is not None and evidence.page is not None
    plausible, nearest = ruling.plausible_rivals, ruling.rivals[0].alternative if ruling.rivals else None
    effects = [ruling.effect, *(rival.effect for rival in plausible)]
    others = [other for other in effects if other != effect] or [rival.effect for rival in ruling.rivals]
    doubts = [rival.alternative.doubt or Doubt(Why.HAIRLINE, rival.meeting.target or None) for rival in plausible]
    near = [m for m in ruling.meetings if m.contact.result != "missed" or m.contact.distance_mm < NEAR_MISS_MM]
    shown = [meeting for meeting in ruling.meetings if meeting is ruling.decisive or meeting in near]
    path = thinned(ruling.stroke.line)
    return record.Shot(
        shooter=shooter.id if shooter else None,
        verdict=effect.verdict,
        hits=list(effect.hits),
        sure=ruling.sure,
        chance=round(ruling.chance, 4),
        margin_mm=round(nearest.margin_mm, 3) if nearest else None,
        error_mm=round(nearest.error_mm if nearest else float(np.median(ruling.stroke.errors_mm)), 3),
        runner_up=others[0].verdict if others else None,
        possible=[] if ruling.doubts else list(dict.fromkeys(other.verdict for other in effects)),
        doubts=list(dict.fromkeys([*doubts, *ruling.doubts])),
        decided_by="referee" if evidence is photo else "close_up",
        needs_look=any(other.hits != ruling.effect.hits for other in effects) or bool(ruling.doubts and effect.hits),
        evidence_photo=evidence.photo_id,
        contacts=[_contact_record(meeting, ruling, evidence.page.warp) for meeting in shown],
        path_mm=points(path),
        path_px=points(photo.page.warp.to_px(path)),
    )


def move_record(move: Moving) -> record.Move:
    return record.Move(
        tank=move.tank,
        dashes_mm=[round(dash.length_mm, 1) for dash in move.trail.dashes],
        paths_mm=[points(thinned(line)) for line in move.trail.lines],
    )


def page_record(page: PageView) -> record.Page:
    scale = record.Scale(source=page.scale.source, error=round(page.scale.error, 3), note=page.scale.note)
    size = point(np.array(page.warp.size_mm))
    corners = points(page.warp.corners_px)
    return record.Page(size_mm=size, corners_px=corners, edges_found=page.edges_found, scale=scale, lens=page.warp.lens)


def photo_record(reading: Reading, is_first: bool) -> record.Photo:
    return record.Photo(
        id=reading.photo_id,
        file=reading.file,
        role="close_up" if reading.close_up else "map" if is_first else "turn",
        time_s=reading.time_s,
        problem=reading.problem,
        page=page_record(reading.page) if reading.page else None,
        new_ink=[record.NewInk(kind=ink.kind, box_mm=ink.box_mm) for ink in reading.new_ink],
        notes=list(reading.warnings),
    )


def copy_for_wording(photo: record.Photo) -> record.Photo:
    """The parts that get words are its own, since those differ with the players' names."""

    def own(turn: record.Turn) -> record.Turn:
        flags, dismissed = ([*map(replace, some)] for some in (turn.flags, turn.dismissed_flags))
        return replace(turn, shot=turn.shot and replace(turn.shot), flags=flags, dismissed_flags=dismissed)

    return replace(photo, turns=[*map(own, photo.turns)], flags=[*map(replace, photo.flags)], notes=[*photo.notes])


def note_position(photo: record.Photo, position: Position) -> None:
    styles = {side.id: side.style for side in position.sides}
    for tank in position.tanks.values():
        doubts = list(tank.doubts) or [Doubt(Why.EARLIER_CALL, tank.id)] * tank.awaits_the_players
        photo.tanks.append(
            record.Tank(
                id=tank.id,
                side=tank.side,
                style=styles[tank.side],
                state=tank.state,
                at_mm=point(tank.circle.centre_mm),
                diameter_mm=round(tank.circle.diameter_mm, 1),
                decided_by=tank.decided_by,
                sure=not doubts,
                doubts=doubts,
            )
        )
    for circle in (circle for circle in position.vacated if circle not in _vacated):
        (at_mm,), diameter_mm = points(circle.centre_mm[None]), round(circle.diameter_mm, 1)
        _vacated[circle] = record.Vacated(style=circle.style, at_mm=at_mm, diameter_mm=diameter_mm)
    photo.vacated = [_vacated[circle] for circle in position.vacated]
