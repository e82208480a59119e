"""Ruling from one photo, where nothing says what was drawn first."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely
from msgspec import structs

from referee.interpret.opening import Opening, opening
from referee.interpret.origins import Firing, firing_of
from referee.interpret.sizes import with_tank_sizes
from referee.interpret.trails import Trail
from referee.model.curves import unit
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.record import Record, Turn, points
from referee.model.shapes import LONGEST_DASH_MM, Reading, Stroke
from referee.rules.contact import tank_contact
from referee.rules.fouls import Ruler, move_record, trail_flags
from referee.rules.position import Tank
from referee.rules.replay import replay
from referee.rules.shot import Meeting, discounted, doubted, doubts_on_the_way, meetings_of, rule_on, shot_record

POINTING_MM = 5.0  # how near a stroke the user must point
UNSEEN_TANK_MM = 5.0
UNDER_A_SCRIBBLE_MM = 0.6  # a stroke that seems to miss a wreck by less may have touched the tank


def _firing(stroke: Stroke, page: Opening) -> Firing | None:
    """Any circle may have fired, in its day."""
    owners = {circle: page.owners.get(circle) for circle in [*page.owners, *page.position.vacated]}
    firing = firing_of(stroke, owners, dict.fromkeys(owners, 0.0))
    return firing if firing and (firing.gap_mm < 2.5 or stroke.length_mm > LONGEST_DASH_MM) else None


def _with_what_is_unknown(
    firing: Firing, shooter: Tank | None, page: Opening, rules: HouseRules, latest: bool
) -> list[Meeting]:
    position, stroke, meetings = page.position, firing.stroke, []
    arrived = {tank for tank, _ in page.trails}
    trailing = {circle for trail in page.loose_trails if len(trail.dashes) > 1 for circle in (trail.start, trail.end)}
    # What is a wreck or vacated now need not have been when the stroke was drawn.
    then = structs.replace(rules, wrecks_block=False, vacated_block=rules.vacated_block and latest)
    for meeting in meetings_of(stroke, shooter, position, then):
        contact, tank = meeting.contact, position.tanks.get(meeting.target) if meeting.is_tank else None
        if tank and contact.result != "missed":
            if tank.circle in trailing:
                contact = doubted(contact, "missed", f"{tank.id} may have left by the trail beside it")
            elif not latest and tank.id in arrived:
                contact = doubted(contact, "missed", f"{tank.id} may have arrived after the stroke")
        meetings.append(replace(meeting, contact=contact))
    for tank in position.tanks.values():
        if tank.state == "destroyed" and tank is not shooter:
            contact = tank_contact(stroke, tank.circle, rules)
            doubt = f"{tank.id} is scribbled over, which hides whether this stroke or another destroyed it"
            if contact.result != "missed":
                meetings.append(Meeting(tank.id, discounted(contact, doubt), True))
            elif contact.distance_mm < UNDER_A_SCRIBBLE_MM:
                meetings.append(Meeting(tank.id, doubted(contact, "disabled", doubt), True))
    for circle in () if latest else position.vacated:
        owner = page.owners.get(circle)
        if owner and owner != firing.tank and (contact := tank_contact(stroke, circle, rules)).result != "missed":
            meetings.append(Meeting(owner, discounted(contact, f"{owner} may not yet have left that circle"), True))
    return meetings


def _loose_ends(page: Opening) -> Iterator[shapely.Point]:
    """Where a tank would stand if a trail's missing circle were there after all."""
    for trail in (way for loose in page.loose_trails for way in (loose, loose.reversed())):
        if trail.start is not None and trail.end is None and len(trail.dashes) > 1:
            last = trail.dashes[-1].path_mm
            yield shapely.Point(last[-1] + unit(last[-1] - last[0]) * (trail.start.diameter_mm / 2 + 1))


def _shot_turn(number: int, firing: Firing, page: Opening, reading: Reading, rules: HouseRules, latest: bool) -> Turn:
    assert reading.page is not None
    shooter = page.position.tanks[firing.tank] if firing.tank else None
    doubts = [*filter(None, [firing.doubt]), *doubts_on_the_way(firing.stroke, page.position, rules)]
    if firing.gap_mm > rules.max_origin_mm + 1:
        doubts.append("the stroke cannot be traced back to a tank")
    if firing.stroke.ends[0].cut_off and firing.stroke.fade < 0.1:
        doubts.append("the photo does not show which way the stroke ran")
    if any(firing.stroke.rough_line.distance(end) < UNSEEN_TANK_MM for end in _loose_ends(page)):
        doubts.append("a trail ends beside the stroke, and no circle can be seen there")
    ruling = rule_on(firing.stroke, _with_what_is_unknown(firing, shooter, page, rules, latest), rules, doubts)
    shot = shot_record(ruling, shooter, reading.page.warp, reading.photo_id)
    wrecks = {tank.id for tank in page.position.tanks.values() if tank.state == "destroyed"}
    if not latest and not shot.hits and any(rival.meeting.target in wrecks for rival in ruling.plausible_rivals):
        shot.verdict = None
    if firing.origin is None and firing.stroke.ends[0].cut_off:
        shot.reason += " The stroke comes from out of frame, so this rules only on what shows."
    return Turn(number=number, side=shooter.side if shooter else None, shot=shot)


def _add_move(turn: Turn, tank: str, trail: Trail, page: Opening, reading: Reading, rules: HouseRules) -> Turn:
    assert reading.page is not None
    ruler = Ruler(reading.page.scale.error)
    turn.moves.append(move_record(tank, trail, ruler))
    for flag in trail_flags(tank, trail, 0, page.position, rules, ruler):
        flag.path_px = points(reading.page.warp.to_px(np.array(flag.path_mm)))
        turn.flags.append(flag)
    return turn


def _picked(firings: list[Firing], reading: Reading, shot: int | None, at_px: tuple[float, float] | None) -> int:
    assert reading.page is not None
    if shot is not None:
        if not 1 <= shot <= len(firings):
            raise BadRequest(f"{reading.file}: there is no shot {shot}; {len(firings)} can be traced.")
        return shot
    at = shapely.Point(reading.page.warp.to_mm(np.array(at_px, float)))
    distance, number = min(((f.stroke.line.distance(at), n) for n, f in enumerate(firings, 1)), default=(np.inf, 0))
    if distance > POINTING_MM:
        raise BadRequest(
            f"{reading.file}: no shot passes within {POINTING_MM:g} mm of that pixel. Leave out --at to see them all."
        )
    return number


def rule_on_photo(
    reading: Reading, rules: HouseRules, shot: int | None = None, at_px: tuple[float, float] | None = None
) -> Record:
    """Every shot on the page, numbered from the top; or the one picked, which is taken to be the latest."""
    record = replay([reading], (), rules)
    record.final_sheet_only, record.outcome, record.next_side = False, None, None
    if reading.page is None:
        return record
    page, photo = opening(with_tank_sizes(reading, rules).marks, reading.page.warp.size_mm, rules), record.photos[0]
    page.position.old_ink = [stroke.line for stroke in reading.marks.strokes] + [
        blot.area for blot in reading.marks.blots
    ]
    strokes = [s for s in reading.marks.strokes if s not in page.flicks and s.length_mm >= rules.min_shot_mm]
    firings = [firing for stroke in strokes if (firing := _firing(stroke, page))]
    firings.sort(key=lambda firing: (round(firing.stroke.path_mm[0, 1] / 10), *firing.stroke.path_mm[-1]))
    if shot is not None or at_px is not None:
        number = _picked(firings, reading, shot, at_px)
        photo.turns = [_shot_turn(number, firings[number - 1], page, reading, rules, latest=True)]
        for tank, trail in page.trails:
            if trail.end is firings[number - 1].origin:
                _add_move(photo.turns[0], tank, trail, page, reading, rules)
    elif page.position.is_game or (page.position.tanks and not reading.page.edges_found and page.position.joined_late):
        photo.turns = [_shot_turn(n, firing, page, reading, rules, latest=False) for n, firing in enumerate(firings, 1)]
        for number, (tank, trail) in enumerate(page.trails, len(firings) + 1):
            photo.turns.append(
                _add_move(Turn(number=number, side=page.position.tanks[tank].side), tank, trail, page, reading, rules)
            )
    return record
