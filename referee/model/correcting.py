"""Builds a person's word in its stored form, which names a photo by its content and a place by its pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from referee.model.errors import BadRequest
from referee.model.record import ANSWERS, Correction, Flag, Photo, Point, Record, Tank, Turn, number_of, point
from referee.model.shapes import SAME_LINE_MM, Reading

REACH_MM = 5.0  # how near a person must point to the mark that they mean
PLACES_TRIED = 21  # along a stroke, for one that no other stroke crosses


def place_of(flag: Flag) -> Point:
    """The middle of the mark at fault, in mm."""
    return flag.path_mm[len(flag.path_mm) // 2] if flag.path_mm else (0.0, 0.0)


def _tanks_called(tank_id: str, photos: Sequence[Photo], record: Record) -> list[Tank]:
    """By its id, or as a player knows it: "Zoe 4" or "Zoe's tank 4"."""

    def names_of(tank: Tank) -> tuple[str, ...]:
        owner, number = record.side_name(tank.side).casefold(), number_of(tank.id)
        return tank.id.casefold(), f"{owner} {number}", f"{owner}'s tank {number}"

    found = [tank for photo in photos for tank in photo.tanks if tank_id.casefold() in names_of(tank)]
    if len({tank.id for tank in found}) == 1:
        return found
    raise BadRequest(f"There is no tank {tank_id!r}. The tanks are {', '.join(t.id for t in photos[-1].tanks)}.")


@dataclass(frozen=True)
class Correcting:
    """A game as it stands, to point at. Each method raises BadRequest if what it is told of is not there."""

    record: Record
    readings: Sequence[Reading]  # those that the record was made from

    def _pixel_of(self, photo: Photo, at_mm: Point) -> Point:
        page = next(seen.page for known, seen in zip(self.record.photos, self.readings, strict=True) if known is photo)
        assert page is not None and photo.page is not None
        return point(page.warp.resized(photo.page.size_mm).to_px(np.array(at_mm, float)))

    def _parts_of(self, number: int) -> list[tuple[Photo, Turn]]:
        if parts := [(photo, turn) for photo in self.record.photos for turn in photo.turns if turn.number == number]:
            return parts
        last = max((turn.number for turn in self.record.turns), default=0)
        ending = f"its last is {last}." if last else "it has none."
        raise BadRequest(f"{self.record.name} has no turn {number}; {ending}")

    def photo_after(self, turn: int | None) -> Photo:
        """The photo that shows the sheet after that turn; after turn 0, the map; with no number, the latest."""
        if not (read := [photo for photo in self.record.photos if photo.page and photo.role != "close_up"]):
            raise BadRequest(f"No photo of {self.record.name} has been read.")
        return read[-1] if turn is None else read[0] if turn == 0 else self._parts_of(turn)[-1][0]

    def verdict(self, turn: int, verdict: str, tank_id: str | None = None) -> Correction:
        """That the shot of this turn had this verdict, on that tank or else the nearest."""
        photo, shot = next(((photo, part.shot) for photo, part in self._parts_of(turn) if part.shot), (None, None))
        if photo is None or shot is None:
            raise BadRequest(f"Turn {turn} has no shot.")
        is_near = any(c.kind == "tank" and (c.result != "missed" or c.distance_mm < REACH_MM) for c in shot.contacts)
        if verdict in ("destroyed", "disabled") and tank_id is None and not is_near and not shot.hits:
            names = ", ".join(t.id for t in photo.tanks if t.state != "destroyed" and t.id != shot.shooter)
            raise BadRequest(f"That stroke passes near no tank. Which was {verdict}: {names}? Name it with --tank.")
        # Well clear of the photo's other shots, so that it can only mean this one.
        others = shapely.MultiLineString([t.shot.path_mm for t in photo.turns if t.shot and t.shot is not shot])
        line = shapely.LineString(shot.path_mm)
        shares = sorted(np.linspace(0.1, 0.9, PLACES_TRIED), key=lambda share: abs(share - 0.5))
        places = [line.interpolate(share, normalized=True) for share in shares]
        # And on its own ink, where it was fired along an earlier one.
        older = shapely.MultiLineString([s.path_mm for s in self.record.shots[: self.record.shots.index(shot)]])
        places = [place for place in places if not older.dwithin(place, SAME_LINE_MM)] or places
        at, tank_px = places[0] if others.is_empty else max(places, key=others.distance), None
        if tank_id is not None:  # it may have moved in this very photo, before the shot or after it
            step = self.record.photos.index(photo)
            tanks = _tanks_called(tank_id, self.record.photos[max(0, step - 1) : step + 1], self.record)
            tank_px = self._pixel_of(photo, min(tanks, key=lambda t: line.distance(shapely.Point(t.at_mm))).at_mm)
        at_px = self._pixel_of(photo, (at.x, at.y))
        return Correction(photo=photo.id, kind="verdict", at_px=at_px, value=verdict, tank_px=tank_px)

    def dismissal(self, photo: Photo, flag: Flag) -> Correction:
        return Correction(photo=photo.id, kind="flag", at_px=self._pixel_of(photo, place_of(flag)), value=flag.kind)

    def dismissals(self, turn: int, kind: str) -> list[Correction]:
        """One for each flag of this kind in that turn."""
        flags = [(photo, flag) for photo, part in self._parts_of(turn) for flag in part.flags]
        wanted = kind.casefold().replace("-", "_").replace(" ", "_")
        if found := [self.dismissal(photo, flag) for photo, flag in flags if flag.kind == wanted]:
            return found
        there = ", ".join(dict.fromkeys(flag.kind for _, flag in flags)) or "none"
        raise BadRequest(f"Turn {turn} has no flag {kind!r}. Its flags: {there}.")

    def circle(self, which: str | Point, value: str, turn: int | None = None) -> Correction:
        """That after this turn, or at the end, the tank with this id or the circle at this place in mm is `value`."""
        photo = self.photo_after(turn)
        at_mm = _tanks_called(which, [photo], self.record)[0].at_mm if isinstance(which, str) else which
        return Correction(photo=photo.id, kind="tank", at_px=self._pixel_of(photo, at_mm), value=value)

    def answer(self, value: str) -> Correction:
        """To the open question that has this answer."""
        for question in self.record.questions:
            for known in (known for known in ANSWERS[question.kind] if known.casefold() == value.casefold()):
                photo = self.photo_after(0)
                first, *others = [self._pixel_of(photo, at) for at in question.at_mm] or [(0.0, 0.0)]
                return Correction(photo=photo.id, kind=question.kind, at_px=first, value=known, others_px=tuple(others))
        asked = " ".join(question.text for question in self.record.questions) or "None is open."
        raise BadRequest(f"{value!r} answers no question about {self.record.name or 'this game'}. {asked}")

    def _side_called(self, name: str) -> str:
        for known in ("id", "name"):
            found = [side for side in self.record.sides if getattr(side, known).casefold() == name.casefold()]
            if len(found) == 1:
                return found[0].id
        sides = ", ".join(f"{side.id} ({side.name})" for side in self.record.sides) or "none"
        raise BadRequest(f"There is no one side {name!r}. The sides: {sides}.")

    def ending(self, winner: str) -> Correction:
        """That the game is over: won by the side with this id or name, a "draw", or by the count at "time"."""
        value = winner.casefold() if winner.casefold() in ("draw", "time") else self._side_called(winner)
        return Correction(photo=self.photo_after(None).id, kind="ending", at_px=(0, 0), value=value)

    def end_of_turn(self, side: str) -> Correction:
        """Its place holds the turn's number, so that two such after one photo are not the same."""
        number = max((turn.number for turn in self.record.turns), default=0)
        photo = self.photo_after(None)
        return Correction(photo=photo.id, kind="end_of_turn", at_px=(number, 0), value=self._side_called(side))
