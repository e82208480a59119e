"""The position on a sheet with no history: a map, or a game already under way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.interpret.flicks import flicks_among
from referee.interpret.hues import DIFFERENT_HUE, alike, hue_distance
from referee.interpret.sides import sides_of
from referee.interpret.trails import Trail, trails_of
from referee.model.curves import Array, length, unit
from referee.model.house_rules import HouseRules
from referee.model.shapes import LONGEST_DASH_MM, Circle, Marks, Stroke, Style
from referee.rules.damage import blotted, smoked_tank
from referee.rules.position import Call, Position

SURE_CIRCLE = 0.5  # a fainter circle counts only if a trail leads to it
CONVINCING = 1.5  # of the evidence for which way a trail runs
WIDEST_GAP_MM, PLAIN_DASH = 7.0, 0.85
COST_OF_ENDING = 1.0
FLICK_EVIDENCE = 30.0  # a flick fades the way that it went, which outweighs where it leads


@dataclass(frozen=True)
class Opening:
    position: Position
    owners: dict[Circle, str]  # whose each circle is, or was
    trails: list[tuple[str, Trail]]  # each in the direction travelled
    loose_trails: list[Trail]  # with a circle at one end at most
    flicks: list[Stroke]  # the strokes that were moves


def _same_tank(trail: Trail, marks: Marks) -> bool:
    """A trail joins circles of one style, unless ink on top hides what one of them was."""
    if trail.start is None or trail.end is None:
        return False
    hidden = any(blotted(circle, marks.blots, "scribble") for circle in (trail.start, trail.end))
    usual = sum(dash.length_mm < 8 for dash in trail.dashes)
    return trail.start.style == trail.end.style or usual >= 2 - hidden


def _is_flimsy(trail: Trail) -> bool:
    """Scraps of ruling pass for dashes, but faintly, and with wide gaps."""
    widest_mm = max(length(gap) for gap in trail.gaps)
    return widest_mm > WIDEST_GAP_MM or max(dash.confidence for dash in trail.dashes) < PLAIN_DASH


def _journeys(circles: Sequence[Circle], trails: Sequence[Trail]) -> list[list[Circle]]:
    """Each tank's circles in a row, one way round or the other."""
    journeys = [[circle] for circle in circles]
    for trail in sorted(trails, key=lambda trail: -len(trail.dashes)):
        first, second = (next((j for j in journeys if end in (j[0], j[-1])), None) for end in (trail.start, trail.end))
        if first is not None and second is not None and first is not second:
            if first[-1] is not trail.start:
                first.reverse()
            first += second if second[0] is trail.end else second[::-1]
            journeys.remove(second)
    return journeys


def _lines_of_fire(marks: Marks) -> Array | None:
    """With one side in view, its shots point to the enemy, and the others come from there."""
    ways = []
    for stroke in (stroke for stroke in marks.strokes if stroke.length_mm > LONGEST_DASH_MM):
        for way in (stroke, stroke.reversed()):
            if way.ends[1].cut_off and not way.ends[0].cut_off:
                ways.append(unit(way.path_mm[-1] - way.path_mm[0]))
    return np.mean(ways, axis=0) if ways else None


def _advance(journey: list[Circle], journeys: list[list[Circle]], marks: Marks, size_mm: tuple[float, float]) -> Array:
    """The way that this tank's side attacks."""

    kin = [_style(other, marks) == _style(journey, marks) for other in journeys]
    same_pen = [hue_distance(other[0].colour, journey[0].colour) < DIFFERENT_HUE for other in journeys]
    if sum(k and not pen for k, pen in zip(kin, same_pen, strict=True)) >= max(2, len(journeys) / 5):
        kin = [k and pen for k, pen in zip(kin, same_pen, strict=True)]  # several sides draw in this style

    def centres(same: bool) -> list[Array]:
        return [c.centre_mm for other, is_kin in zip(journeys, kin, strict=True) if is_kin == same for c in other]

    axis: Array = np.eye(2)[int(size_mm[1] >= size_mm[0])]
    if not centres(False) and (lines := _lines_of_fire(marks)) is not None:
        return lines
    if not centres(False):
        return (
            0.3
            * axis
            * float(np.sign((np.divide(size_mm, 2) - np.mean([c.centre_mm for c in journey], axis=0)) @ axis))
        )
    toward = unit(np.mean(centres(False), axis=0) - np.mean(centres(True), axis=0))
    return unit(toward + 3 * np.eye(2)[np.abs(toward).argmax()] * np.sign(toward))


def _style(journey: list[Circle], marks: Marks) -> Style:
    clean = [circle for circle in journey if not blotted(circle, marks.blots, "scribble")] or journey
    return "filled" if np.mean([circle.style == "filled" for circle in clean]) > 0.5 else "open"


def is_crossed_out(circle: Circle, marks: Marks) -> bool:
    """On a filled circle, a cross is too easily imagined."""
    return circle.style == "open" and blotted(circle, marks.blots, "cross")


def _forward_evidence(journey: list[Circle], advance: Array, marks: Marks) -> float:
    """Positive if the tank went from the first circle to the last."""

    def finality(circle: Circle) -> float:
        wrecked, crossed = blotted(circle, marks.blots, "scribble"), is_crossed_out(circle, marks)
        smoking = any(blot.kind == "smoke" and blot.area.distance(circle.area) < 3 for blot in marks.blots)
        fired = any(abs(circle.distance_mm(s.path_mm[0 if s.fade >= 0 else -1])) < 2.5 for s in marks.strokes)
        return float(
            3 * wrecked + smoking - 2 * (crossed and not wrecked) + 0.2 * fired + circle.centre_mm @ advance / 12
        )

    return finality(journey[-1]) - finality(journey[0])


def opening(marks: Marks, size_mm: tuple[float, float], rules: HouseRules) -> Opening:
    """Vacated circles are told from live ones by the trails."""
    position = Position()
    for rock in sorted(marks.rocks, key=lambda rock: tuple(rock.centre_mm[::-1])):
        position.add_rock(rock)
    long = [stroke for stroke in marks.strokes if stroke.length_mm > LONGEST_DASH_MM]
    dashes = [dash for dash in marks.dashes if dash.confidence or not any(s.runs_over(dash) for s in long)]
    trails = trails_of(dashes, dict.fromkeys(marks.circles, COST_OF_ENDING), dict.fromkeys(marks.circles, 2))
    flicks = {
        stroke: trail
        for stroke, trail in flicks_among(marks.strokes, (), marks.circles, rules).items()
        if trail.start and trail.end and alike(trail.start, trail.end)  # or else a shot that ended at an enemy
    }
    trails += flicks.values()
    joining = [trail for trail in trails if _same_tank(trail, marks)]
    flimsy = [trail for trail in joining if trail.dashes and _is_flimsy(trail)]
    if flimsy == joining and not long:  # nothing else says that play has begun
        joining = []
    journeys = [j for j in _journeys(marks.circles, joining) if len(j) > 1 or j[0].confidence >= SURE_CIRCLE]
    position.doubtful = tuple(circle for circle in marks.circles if not any(circle in j for j in journeys))
    evidence = [_forward_evidence(j, _advance(j, journeys, marks, size_mm), marks) for j in journeys]
    homes: dict[Circle, tuple[list[Circle], float]] = {}
    for journey, forward in zip(journeys, evidence, strict=True):
        for flick in flicks.values():
            if flick.start in journey and flick.end in journey:
                forward += FLICK_EVIDENCE * np.sign(journey.index(flick.end) - journey.index(flick.start))
        ordered = journey if forward >= 0 else journey[::-1]
        if is_crossed_out(ordered[-1], marks) and not blotted(ordered[-1], marks.blots, "scribble"):
            position.vacated += ordered  # its trail was lost, or leads out of the photo
            position.doubtful += (ordered[-1],)
        else:
            homes[replace(ordered[0], style=_style(journey, marks))] = ordered, abs(forward)
    sides = sides_of(list(homes), size_mm, rules) if homes else []
    position.sides = [side for side, _ in sides]
    travelled, owners = [], dict[Circle, str]()
    for side, circles in sides:
        spread = int(np.ptp([circle.centre_mm for circle in circles], axis=0).argmax())
        for home in sorted(circles, key=lambda circle: circle.centre_mm[spread]):
            journey, conviction = homes[home]
            tank = position.add_tank(side.id, journey[-1])
            position.vacated += journey[:-1]
            position.doubtful += tuple(c for c in journey[:-1] if any(c in (t.start, t.end) for t in flimsy))
            owners |= dict.fromkeys(journey, tank.id)
            if blotted(journey[-1], marks.blots, "scribble"):
                position.update(replace(tank, state="destroyed", decided_by="players"))
            elif len(journey) > 1 and conviction < CONVINCING:
                position.update(replace(tank, other_end=journey[0]))
            for trail in trails:
                if trail.start in journey and trail.end in journey:
                    ahead = journey.index(trail.start) < journey.index(trail.end)
                    travelled.append((tank.id, trail if ahead else trail.reversed()))
    for blot in marks.blots:
        if blot.kind == "smoke" and (smoking := smoked_tank(blot, position)) and smoking.state == "alive":
            call = Call("alive", frozenset({"disabled"}), confirmed=True)
            position.update(replace(smoking, state="disabled", call=call, decided_by="players"))
    position.joined_late = bool(joining) or any(
        abs(circle.distance_mm(end)) < 2.5
        for stroke in marks.strokes
        for end in stroke.path_mm[[0, -1]]
        for circle in marks.circles
    )
    return Opening(position, owners, travelled, [trail for trail in trails if trail not in joining], list(flicks))
