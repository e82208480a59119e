"""A person's word about a turn, put in the stored form: a photo by its content, and a place by its pixels."""

import numpy as np
import shapely

from referee.model.errors import BadRequest
from referee.model.record import Correction, Photo, Point, Record, Tank, Turn, point

PLACES_TRIED = 21


def _parts_of(record: Record, number: int) -> list[tuple[Photo, Turn]]:
    parts = [(photo, turn) for photo in record.photos for turn in photo.turns if turn.number == number]
    if not parts:
        last = max((turn.number for turn in record.turns), default=0)
        raise BadRequest(f"{record.name} has no turn {number}; " + (f"its last is {last}." if last else "it has none."))
    return parts


def _tank_in(photo: Photo, tank_id: str) -> Tank:
    tank = next((tank for tank in photo.tanks if tank.id.casefold() == tank_id.casefold()), None)
    if tank is None:
        raise BadRequest(f"There is no tank {tank_id!r}. The tanks are {', '.join(t.id for t in photo.tanks)}.")
    return tank


def _pixel_of(photo: Photo, at_mm: Point) -> Point:
    assert photo.page is not None
    return point(photo.page.warp.to_px(np.array(at_mm)))


def for_verdict(record: Record, number: int, verdict: str, tank_id: str | None) -> Correction:
    photo, shot = next(((photo, turn.shot) for photo, turn in _parts_of(record, number) if turn.shot), (None, None))
    if photo is None or shot is None:
        raise BadRequest(f"Turn {number} has no shot.")
    # Well clear of the photo's other shots, so that it can only mean this one.
    others = shapely.MultiLineString([t.shot.path_px for t in photo.turns if t.shot and t.shot is not shot])
    line = shapely.LineString(shot.path_px)
    shares = sorted(np.linspace(0.1, 0.9, PLACES_TRIED), key=lambda share: abs(share - 0.5))
    places = [line.interpolate(share, normalized=True) for share in shares]
    at = places[0] if others.is_empty else max(places, key=others.distance)
    tank_px = None
    if tank_id is not None:
        tank = _tank_in(photo, tank_id)
        met = next((contact for contact in shot.contacts if contact.target == tank.id), None)
        is_here = met is not None and shot.evidence_photo == photo.id
        tank_px = point(np.mean(met.outline_px, axis=0)) if met and is_here else _pixel_of(photo, tank.at_mm)
    return Correction(
        photo=photo.id, kind="verdict", at_px=point(np.array(at.coords[0])), value=verdict, tank_px=tank_px
    )


def for_flags(record: Record, number: int, kind: str) -> list[Correction]:
    flags = [(photo, flag) for photo, turn in _parts_of(record, number) for flag in turn.flags]
    wanted = kind.casefold().replace("-", "_").replace(" ", "_")
    if not any(flag.kind == wanted for _, flag in flags):
        there = ", ".join(dict.fromkeys(flag.kind for _, flag in flags)) or "none"
        raise BadRequest(f"Turn {number} has no flag {kind!r}. Its flags: {there}.")
    return [
        Correction(photo=photo.id, kind="flag", at_px=flag.path_px[len(flag.path_px) // 2], value=wanted)
        for photo, flag in flags
        if flag.kind == wanted
    ]


def for_tank(record: Record, number: int | None, tank_id: str, state: str) -> Correction:
    """As it stands after that turn; after turn 0, the map; or with no number, at the end."""
    read = [photo for photo in record.photos if photo.page and photo.role != "close_up"]
    if not read:
        raise BadRequest(f"No photo of {record.name} could be read.")
    photo = read[-1] if number is None else read[0] if number == 0 else _parts_of(record, number)[-1][0]
    return Correction(photo=photo.id, kind="tank", at_px=_pixel_of(photo, _tank_in(photo, tank_id).at_mm), value=state)
