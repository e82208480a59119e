"""The second of the three steps: readings and people's words in; whose each mark is, and what they did, out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from referee.interpret import disputes, first_sheet
from referee.interpret.damage import damage_in
from referee.interpret.evidence import evidence_of, with_map_whole
from referee.interpret.figures import with_odd_figures_doubted
from referee.interpret.flicks import with_flicks_parted
from referee.interpret.ink import Ink, blot_on, long_strokes
from referee.interpret.moves import moving
from referee.interpret.names import named, next_name
from referee.interpret.newcomers import new_rocks
from referee.interpret.pieces import with_strokes_whole
from referee.interpret.places import PLAIN_CIRCLE, drawn_places, usual_diameter_mm
from referee.interpret.shots import Scene, firing, together
from referee.interpret.sizes import with_tank_sizes
from referee.interpret.story import Journey, Story
from referee.interpret.told import Told, placed, with_added_tank, with_rocks_as_tanks, without_struck
from referee.model.doubts import Doubt, Why
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute, Fielded, Play, Step
from referee.model.record import Correction
from referee.model.shapes import LONGEST_DASH_MM, Circle, Marks, PageView, Reading, Rock

A4_MM = (210.0, 297.0)
LONG_ON_A4_MM = 6.6  # honest 5 mm dashes on an A5 sheet measure 7.1 mm when it is taken for A4


def _as_told(story: Story, fixes: Sequence[Told], rocks: list[Rock]) -> tuple[dict[Journey, str], set[Told]]:
    """The tanks by name, and the fixes that found their mark. It adds to `rocks`, and takes from them."""
    armies, heeded, gone = story.evidence.armies, set[Told](), set[Journey]()
    tanks, as_rocks = named(story.journeys, armies), dict[Journey, Rock]()
    for told in fixes:
        journey = told.journey_among([j for j in story.journeys if j not in gone])
        army = next((army for army in armies if army.side.id == told.value), None)
        under = [rock for rock in rocks if rock.distance_mm(told.at_mm) < 1]
        if journey and (army or told.value in ("none", "rock")):
            circle, name = journey.place_after(told.photo).circle, tanks.pop(journey, None)
            as_rocks.pop(journey, None)
            if army:
                tanks[journey] = name if name and army is journey.army else next_name(army, armies, tanks)
                journey.army = army
            elif told.value == "rock":
                as_rocks[journey] = Rock(circle.id, circle.points_mm, circle.errors_mm)
            else:
                gone.add(journey)
        elif told.value == "none" and under:
            rocks.remove(under[0])
        else:
            continue
        heeded.add(told)
    rocks += as_rocks.values()
    return tanks, heeded


def _step(photo: int, scene: Scene, follows_a_refusal: bool) -> Step:
    story, marks = scene.story, scene.photos[photo]
    ways = [(name, way) for journey, name in scene.tanks.items() for way in journey.ways if way.photo == photo]
    last_used = {journey: max([0, *(way.photo for way in journey.ways)]) for journey in scene.tanks}
    recent = []
    for when, stroke in story.evidence.origins:
        if fired := story.shots.get(stroke):
            recent += [fired.origin.stroke] * (photo - 2 <= when <= photo)
            if shooter := scene.owner(fired.origin.place):
                last_used[shooter] = max(last_used[shooter], when)
    used = {*story.shots, *(stroke for _, way in ways for stroke in way.strokes)}
    is_left_over = any(stroke not in used for stroke in long_strokes(marks)) or any(
        np.ptp(np.reshape(patch.bounds, (2, 2)), axis=0).max() > LONGEST_DASH_MM for patch in marks.unexplained
    )
    return Step(
        tuple(moving(name, way, scene) for name, way in ways),
        together([firing(stroke, photo, scene) for stroke in marks.strokes if stroke in story.shots]),
        tuple(damage_in(photo, marks, scene.tanks, recent, last_used)) if marks.blots else (),
        tuple(rock for rock in marks.rocks if rock in scene.rocks),
        follows_a_refusal or is_left_over,
    )


def _fielded(scene: Scene, fixes: set[Told], shown_in: dict[Circle, int], is_finished: bool) -> Iterator[Fielded]:
    states, doubts = first_sheet.first_states(scene), first_sheet.tank_doubts(scene)
    for journey in first_sheet.unmarked_kills(scene) if is_finished else ():
        states[journey], doubts[journey] = "destroyed", [Doubt(Why.UNMARKED_HIT, scene.tanks[journey])]
    fixed = {told.journey_among(list(scene.tanks)) for told in fixes}
    began_with = Counter(journey.army for journey in scene.tanks if not journey.home.is_late)
    for journey, name in scene.tanks.items():
        place, by_person = journey.place_after(0), journey in fixed
        photo, own = shown_in.get(place.circle, place.photo), () if by_person else tuple(doubts[journey])
        is_smuggled = False
        if journey.home.is_late and not by_person:
            may_be_none = scene.story.may_be_no_newcomer(place)
            own = (Doubt(Why.MAY_BE_NO_TANK, name),) * may_be_none
            is_smuggled = not may_be_none and began_with[journey.army] == max(
                began_with.values(), default=0
            )  # or just seen late
        side, state = journey.army.side.id, states[journey]
        yield Fielded(name, side, place.circle, photo, state, place.drawn, by_person, is_smuggled, own)


def _vacated(scene: Scene) -> Iterator[Circle]:
    yield from (w.start.circle for j in scene.tanks for w in j.ways if not w.photo and w.start.drawn)
    counted = {place.circle for journey in scene.story.journeys for place in journey.places}
    marks = scene.photos[0]  # the trail from a circle may be lost, or lead out of the photo
    for circle in (circle for circle in marks.circles if circle not in counted):
        if circle.confidence > PLAIN_CIRCLE or blot_on(circle, marks.blots, "cross"):
            yield circle


def _looks_like_a5(page: PageView, scene: Scene) -> bool:
    """An A4-shaped sheet on which the dashes all run long, of every side that has moved."""
    rules, armies = scene.rules, scene.story.evidence.armies
    if page.scale.source != "paper" or tuple(sorted(page.warp.size_mm)) != A4_MM or len(armies) < 2:
        return False
    if rules.move_by_flick or rules.max_dash_mm > HouseRules().max_dash_mm:
        return False  # long marks are then to be expected
    dashes = ([d.length_mm for j in scene.tanks if j.army is a for w in j.ways for d, _ in w.dashes] for a in armies)
    usual_mm = [np.percentile(lengths, 30) for lengths in dashes if lengths]
    return bool(usual_mm) and bool(min(usual_mm) > LONG_ON_A4_MM)


def interpret(
    readings: Sequence[Reading],
    rules: HouseRules,
    corrections: Sequence[Correction] = (),
    dispute: Dispute | None = None,
) -> Play:
    """A game is many readings and a finished sheet is one. A `dispute` asks about the marks on the first."""
    numbers = [number for number, reading in enumerate(readings) if reading.page and not reading.close_up]
    seen, heeded = [readings[number] for number in numbers], set[Correction]()
    if not seen or (page := seen[0].page) is None:
        return Play()
    verdicts, fixes, photos = placed(corrections, "verdict", seen), placed(corrections, "tank", seen), list[Marks]()
    drawn = with_odd_figures_doubted([reading.marks for reading in seen])
    for photo, whole in enumerate(with_strokes_whole(drawn, rules)):
        marks, struck = without_struck(whole, [told for told in verdicts if told.photo == photo])
        photos.append(with_rocks_as_tanks(with_tank_sizes(marks, rules), fixes))
        heeded |= struck
    shown_in = {circle: photo for photo, marks in enumerate(photos) for circle in marks.circles}
    photos = with_flicks_parted(photos, rules)
    photos, armies = with_map_whole(photos, page, rules, [told.value for told in fixes])
    places, ink, tank_mm = drawn_places(photos), Ink(photos), usual_diameter_mm(photos[0].circles)
    story = Story(evidence_of(photos, places, armies, page, ink, rules), rules)
    for number, told in enumerate(fixes):
        gone = {earlier.journey_among(story.journeys) for earlier in fixes[:number] if earlier.value == "none"}
        is_there = told.journey_among([journey for journey in story.journeys if journey not in gone])
        if not is_there and any(army.side.id == told.value for army in armies):
            places = with_added_tank(places, told, story.journeys, tank_mm)
            story = Story(evidence_of(photos, places, armies, page, ink, rules), rules)
    close_ups, shots = [reading for reading in readings if reading.close_up and reading.page], disputes.numbered(story)
    others = [
        stroke for (_, stroke), origins in story.evidence.origins.items() if origins and stroke not in story.shots
    ]
    if pick := dispute and disputes.picked(dispute, shots, others, seen[0], close_ups):
        story = Story(replace(story.evidence, latest=shots[pick]), rules)
    rocks = sorted(photos[0].rocks, key=lambda rock: tuple(rock.centre_mm[::-1]))
    rocks += [rock for photo in range(1, len(photos)) for rock in new_rocks(photo, photos, tank_mm)]
    tanks, fixed = _as_told(story, fixes, rocks)
    of_page = first_sheet.page_doubts(page, [journey.home.circle for journey in tanks])
    scene = Scene(story, tanks, photos, ink, close_ups, tank_mm, of_page, rules, rocks)
    is_game, has_begun = len({journey.army for journey in tanks}) > 1, story.evidence.has_begun
    fielded = _fielded(scene, fixed, shown_in, is_game and has_begun and len(seen) == 1 and not dispute)
    disputed: dict[int, Step] = {}
    if pick:
        disputed = {pick: disputes.latest_turn(shots[pick], scene)}
    elif dispute and (is_game or (has_begun and not page.edges_found)):
        disputed = disputes.every_mark(shots, scene)
    return Play(
        tuple(army.side for army in armies),
        tuple(rocks),
        tuple(replace(tank, photo=numbers[tank.photo]) for tank in fielded),
        tuple(_vacated(scene)),
        has_begun,
        {
            numbers[p]: _step(p, scene, any(r.problem for r in readings[numbers[p - 1] : numbers[p]]))
            for p in range(1, len(seen))
        },
        disputed,
        bool(pick),
        _looks_like_a5(page, scene),
        tuple(first_sheet.army_doubts(scene)),
        frozenset(heeded | {told.correction for told in fixed}),
    )
