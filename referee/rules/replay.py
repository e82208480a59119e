"""Readings in, the record out. It touches no pixel, so a correction or a new house rule costs only this."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from referee.interpret.actions import moves_in, shots_in
from referee.interpret.flicks import with_flicks_whole
from referee.interpret.opening import opening
from referee.interpret.sizes import with_tank_sizes
from referee.model import record
from referee.model.house_rules import HouseRules
from referee.model.record import Correction, Photo, Record, point, points
from referee.model.shapes import Marks, PageView, Reading
from referee.rules import damage
from referee.rules.corrections import PhotoCorrections
from referee.rules.ending import outcome_of
from referee.rules.fouls import Ruler
from referee.rules.position import Position
from referee.rules.seating import order_of, seating_notes
from referee.rules.turns import Setting, played

A4_MM, A5_SHARE = (210.0, 297.0), 2**-0.5
LONG_ON_A4_MM = 6.6  # honest 5 mm dashes on an A5 sheet measure 7.1 mm when it is taken for A4


def page_record(page: PageView) -> record.Page:
    scale = record.Scale(source=page.scale.source, error=round(page.scale.error, 3), note=page.scale.note)
    size = point(np.array(page.warp.size_mm))
    corners = points(page.warp.corners_px)
    return record.Page(size_mm=size, corners_px=corners, edges_found=page.edges_found, scale=scale, lens=page.warp.lens)


def photo_record(reading: Reading, is_first: bool) -> Photo:
    return Photo(
        id=reading.photo_id,
        file=reading.file,
        role="close_up" if reading.close_up else "map" if is_first else "turn",
        time_s=reading.time_s,
        problem=reading.problem,
        page=page_record(reading.page) if reading.page else None,
        new_ink=[record.NewInk(kind=ink.kind, box_mm=ink.box_mm) for ink in reading.new_ink],
        notes=list(reading.warnings),
    )


def _note_position(photo: Photo, position: Position) -> None:
    styles = {side.id: side.style for side in position.sides}
    photo.tanks = [
        record.Tank(
            id=tank.id,
            side=tank.side,
            style=styles[tank.side],
            state=tank.state,
            at_mm=point(tank.circle.centre_mm),
            diameter_mm=round(tank.circle.diameter_mm, 1),
            decided_by=tank.decided_by,
        )
        for tank in position.tanks.values()
    ]
    photo.vacated = [
        record.Vacated(style=circle.style, at_mm=point(circle.centre_mm), diameter_mm=round(circle.diameter_mm, 1))
        for circle in position.vacated
    ]


def _merged(first: Marks, second: Marks) -> Marks:
    return Marks(*(mine + theirs for mine, theirs in zip(vars(first).values(), vars(second).values(), strict=True)))


def _ink_of(marks: Marks) -> list[BaseGeometry]:
    lines = [stroke.line for stroke in marks.strokes] + [shapely.LineString(dash.path_mm) for dash in marks.dashes]
    return [*lines, *(blot.area for blot in marks.blots), *(outline.area for outline in marks.circles + marks.rocks)]


class Replay:
    """A game, played through from its readings."""

    def __init__(
        self,
        readings: Sequence[Reading],
        corrections: Sequence[Correction],
        rules: HouseRules,
        factor: float,
        side_names: Mapping[str, str] | None = None,
    ) -> None:
        self._side_names = side_names or {}
        self.position, self.photos = Position(), list[Photo]()
        self.matched: set[Correction] = set()
        self._map: Marks | None = None  # all that was drawn before play began
        self._map_corrections: list[PhotoCorrections] = []
        close_ups = [(s, reading) for reading in readings[::-1] if reading.close_up for s in reading.marks.strokes]
        for reading in readings:
            photo = photo_record(reading, self._map is None)
            if reading.page and not reading.close_up:
                here = PhotoCorrections([c for c in corrections if c.photo == reading.photo_id], reading.page.warp)
                self._play(photo, Setting(reading, rules, Ruler(reading.page.scale.error, factor), here, close_ups))
                self.matched |= here.matched
            _note_position(photo, self.position)
            self.photos.append(photo)

    def _set_up(self, marks: Marks, setting: Setting) -> None:
        assert setting.reading.page is not None
        self._map = _merged(self._map or Marks(), marks)
        self.position = opening(self._map, setting.reading.page.warp.size_mm, setting.rules).position
        self.position.old_ink = _ink_of(self._map)
        self._map_corrections.append(setting.corrections)
        for corrections in self._map_corrections:
            corrections.fix_tanks(self.position)
        self.position.sides = [
            msgspec.structs.replace(side, name=self._side_names.get(side.id, side.name)) for side in self.position.sides
        ]
        self.position.order = order_of(self.position.sides, setting.rules)

    def _play(self, photo: Photo, setting: Setting) -> None:
        marks, position, rules = setting.reading.marks, self.position, setting.rules
        assert setting.reading.page is not None
        if self._map is None or not position.is_game:
            self._set_up(marks, setting)
            return
        marks = setting.corrections.without_struck(marks)
        early = [blot for blot in marks.blots if damage.is_awaited(blot, position)]
        moves, strokes = moves_in(marks, position, rules)
        firings = shots_in(strokes, moves, position, rules)
        if (
            position.turn is None
            and not position.joined_late
            and not moves
            and not firings
            and (marks.circles or marks.rocks)
        ):
            self._set_up(marks, setting)  # the map is still being drawn
            return
        # A tank that moves in this photo was crossed out or scribbled over afterwards.
        leaving = [move.trail.start for move in moves if move.trail.start]
        early = [b for b in early if b.kind == "smoke" or not any(b.area.intersects(c.area) for c in leaving)]
        for blot in early if rules.follow_players else ():
            photo.flags += damage.follow(blot, position)
        self.position, photo.turns = played(position, setting, moves, firings)
        for blot in marks.blots if rules.follow_players else ():
            if blot not in early:
                photo.flags += damage.follow(blot, self.position)
        self.position.old_ink = self.position.old_ink + _ink_of(marks)
        setting.corrections.fix_tanks(self.position)
        if photo.turns:
            photo.turns[-1].flags += photo.flags
            photo.flags = []
        for flag in photo.flags + [flag for turn in photo.turns for flag in turn.flags]:
            flag.path_px = points(setting.reading.page.warp.to_px(np.array(flag.path_mm)))
        photo.flags = [flag for flag in photo.flags if not setting.corrections.dismisses(flag)]
        for turn in photo.turns:
            turn.dismissed_flags = [flag for flag in turn.flags if setting.corrections.dismisses(flag)]
            turn.flags = [flag for flag in turn.flags if flag not in turn.dismissed_flags]

    def record(self, rules: HouseRules, corrections: Sequence[Correction]) -> Record:
        position, outcome = self.position, outcome_of(self.position, rules)
        due = position.may_follow() if position.turn is None or position.turn.fired else [position.turn.side]
        return Record(
            house_rules=rules,
            sides=position.sides,
            rocks=[
                record.Rock(id=name, outline_mm=points(np.array(rock.area.exterior.simplify(0.1).coords)[:-1]))
                for name, rock in position.rocks.items()
            ],
            photos=self.photos,
            outcome=outcome,
            notes=seating_notes(position.sides, rules),
            next_side=due[0] if len(due) == 1 and outcome is None and position.is_game and rules.take_turns else None,
            final_sheet_only=position.joined_late and sum(photo.page is not None for photo in self.photos) == 1,
            unmatched_corrections=[correction for correction in corrections if correction not in self.matched],
        )


def _looks_like_a5(game: Record) -> bool:
    """An A4-shaped sheet on which both sides' dashes all run long."""
    page = next((photo.page for photo in game.photos if photo.page), None)
    if page is None or page.scale.source != "paper" or tuple(sorted(page.size_mm)) != A4_MM:
        return False
    rules = game.house_rules
    if rules.move_by_flick or rules.max_dash_mm > HouseRules().max_dash_mm:
        return False  # long marks are then to be expected
    dashes = [
        [d for t in game.turns if t.side == side.id for move in t.moves for d in move.dashes_mm] for side in game.sides
    ]
    return len(dashes) > 1 and all(
        len(lengths) >= 3 and np.percentile(lengths, 30) > LONG_ON_A4_MM for lengths in dashes
    )


def replay(
    readings: Sequence[Reading],
    corrections: Sequence[Correction] = (),
    house_rules: HouseRules | None = None,
    side_names: Mapping[str, str] | None = None,
) -> Record:
    """Rules on a whole game. The same readings, corrections and rules always give the same record."""
    rules = house_rules or HouseRules()
    readings = with_flicks_whole([with_tank_sizes(reading, rules) for reading in readings], rules)
    game = Replay(readings, corrections, rules, 1.0, side_names).record(rules, corrections)
    if _looks_like_a5(game):
        game = Replay(readings, corrections, rules, A5_SHARE, side_names).record(rules, corrections)
        game.notes.append(
            "Both sides' dashes all run long, so the sheet is probably A5, and dashes are measured as if it were."
            " Give --paper A4 or --paper A5 to settle it."
        )
    return game
