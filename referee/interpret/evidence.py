"""All that may have happened on a sheet: the places, ways and origins that a story is chosen from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import shapely

from referee.interpret.armies import USUAL_ARMY, Army, are_opposed
from referee.interpret.figures import LEAST_ARMY
from referee.interpret.flicks import flicks, shaky_moves
from referee.interpret.ink import Ink, blot_on
from referee.interpret.journeys import Past
from referee.interpret.newcomers import new_tanks
from referee.interpret.origins import CLEAR_FADE, Origin
from referee.interpret.places import Fate, Fates, Place, fate_after, unseen_shooters, usual_diameter_mm
from referee.interpret.retracing import new_strokes, origins_among
from referee.interpret.story import Evidence
from referee.interpret.the_map import has_begun
from referee.interpret.trails import Way, dashed_ways, leaps
from referee.model.house_rules import HouseRules
from referee.model.memo import Memo
from referee.model.shapes import Marks, PageView, Stroke


@dataclass(frozen=True)
class _Game:
    rules: HouseRules
    tank_mm: float
    has_begun: bool  # before the first photo
    is_a_battle: bool
    has_edges: bool
    are_all_on_the_map: bool  # the tanks


@dataclass
class _Added:
    """What one photo adds to the evidence."""

    undrawn: list[Place] = field(default_factory=list)
    fates: dict[Place, Fate] = field(default_factory=dict)
    ways: list[Way] = field(default_factory=list)
    newcomers: dict[Place, float] = field(default_factory=dict)
    origins: dict[tuple[int, Stroke], list[Origin]] = field(default_factory=dict)


_added = Memo[_Added]()


def _is_drawn_already(place: Place, marks: Marks) -> bool:
    """One scribble is one wreck, however many trails seem to end under it."""
    return place.wreck_cost is not None and any(c.distance_mm(place.circle.centre_mm) < 0 for c in marks.circles)


def _is_an_arm_of_a_cross(way: Way, marks: Marks) -> bool:
    return not way.end.drawn and len(way.dashes) == 1 and bool(blot_on(way.start.circle, marks.blots, "cross"))


def _fates(photos: Sequence[Marks], places: Sequence[Place], so_far: Fates) -> dict[Place, Fate]:
    """After the last of these photos."""
    fates, photo = {place: so_far.get(place) or Fate(place.staying_cost) for place in places}, len(photos) - 1
    there = [place for place in places if place.photo <= photo]
    for blot in photos[photo].blots:
        for place in compress(there, shapely.intersects([place.circle.area for place in there], blot.area)):
            fates[place] = fate_after(fates[place], place.circle, photo, photos)
    return fates


def _added_by_the_last(
    photos: Sequence[Marks], places: Sequence[Place], left: Sequence[Place], fates: Fates, ink: Ink, game: _Game
) -> _Added:
    """`left` are the places that settled moves have gone from."""
    photo, marks, rules, added, dashed = len(photos) - 1, photos[-1], game.rules, _Added(), list[Way]()
    if photo or game.has_begun:
        added.undrawn += unseen_shooters(photo, photos, [*left, *places], game.tank_mm)
        dashed, undrawn = dashed_ways(photo, photos, [*places, *added.undrawn], ink, game.tank_mm, rules)
        if not photo:  # among writing or a diagram, a dashed line leads to no tank
            undrawn = [place for place in undrawn if game.is_a_battle and not _is_drawn_already(place, marks)]
            dashed = [way for way in dashed if all(p.drawn or p in undrawn for p in (way.start, way.end))]
            dashed = [way for way in dashed if not _is_an_arm_of_a_cross(way, marks)]
        added.undrawn += undrawn
    added.fates = _fates(photos, places := [*places, *added.undrawn], fates)
    if photo or game.has_begun:
        lines = [*flicks(photo, marks, places, rules)]
        # A line from circle to circle is the move, and not a shot that hides one.
        joined = {(w.start, w.end) for w in dashed + lines if w.strokes and len(w.dashes) == 1 and w.cost < 0}
        unseen = (way for way in leaps(photo, places, added.fates, ink, dashed) if (way.start, way.end) not in joined)
        added.ways = [*dashed, *unseen, *lines]
        added.ways += shaky_moves(photo, marks, places)
        added.newcomers.update(new_tanks(photo, marks, places, added.fates, ink, game.tank_mm, rules) if photo else ())
    known = [place for place in (*left, *places) if place.photo <= photo]
    older = [stroke for earlier in photos[:photo] for stroke in earlier.strokes]
    strokes = new_strokes(marks, older) if photo else marks.strokes
    for stroke in (stroke for stroke in strokes if stroke.length_mm >= rules.min_shot_mm):
        # With no edges in view a tank may have gone out of the picture, but then only a fade would say so.
        is_mapped = game.has_edges or (game.are_all_on_the_map and abs(stroke.fade) < CLEAR_FADE)
        are_all_known = bool(photo) and is_mapped and not marks.unseen
        added.origins[photo, stroke] = [*origins_among(older, stroke, marks, photo, known, rules, are_all_known)]
    return added


def evidence_of(
    photos: Sequence[Marks],
    drawn: Sequence[Place],
    armies: Sequence[Army],
    page: PageView,
    ink: Ink,
    rules: HouseRules,
    past: Past,
) -> Evidence:
    """Of the photos that are not yet settled. A photo's part is worked out again only if what led up to it differs."""
    least = min(len(army.circles) for army in armies) if len(armies) > 1 else 0
    is_played, tank_mm = has_begun(photos[0], rules), usual_diameter_mm(photos[0].circles)
    game = _Game(
        rules, tank_mm, is_played, least >= LEAST_ARMY, page.edges_found, least >= USUAL_ARMY and not is_played
    )
    left, places = [place for place in drawn if place in past.left], [p for p in drawn if p not in past.left]
    ways = [way for way in past.open_ways if way.start in places and way.end in places]
    newcomers = {place: cost for place, cost in past.newcomers.items() if place in places}
    origins, fates = dict[tuple[int, Stroke], list[Origin]](), past.fates
    for photo in range(len(past.photos), len(photos)):
        known = [place for place in places if place.photo <= photo + rules.move_by_flick]  # its circle may come late
        work = partial(_added_by_the_last, photos[: photo + 1], known, left, fates, ink, game)
        added = _added.get(photos[photo], (photos[:photo], known, left, fates, game), work)
        places += added.undrawn
        ways += added.ways
        origins, newcomers, fates = origins | added.origins, newcomers | added.newcomers, added.fates
    ways = [way for way in ways if not way.end.given_side]
    armies_are_whole = bool(rules.tanks and len(armies) > 1) or are_opposed(armies, page, game.has_begun)
    return Evidence(
        left + places, fates, ways, origins, newcomers, armies, game.has_begun, armies_are_whole, page.edges_found, past
    )
