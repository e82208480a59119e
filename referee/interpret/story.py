"""The likeliest story of a game's unsettled photos, chosen at once from every place, way and origin that they allow.

Each tank begins at one place and ends at one; no place or dash serves two; armies start equal; a shot starts where
a tank stands; sides mostly take turns. So a later photo can mend the reading of an earlier one.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from referee.interpret.armies import USUAL_ARMY, Army, costs_of_looks
from referee.interpret.ink import runs_through
from referee.interpret.journeys import Fired, Journey, Past
from referee.interpret.origins import CLEAR_FADE, Origin, cost_of_no_shot
from referee.interpret.places import ODDS_OF_STROKE, Fates, Place
from referee.interpret.rings import rings_among
from referee.interpret.solver import Chosen, Condition, Puzzle
from referee.interpret.trails import Way
from referee.model.house_rules import HouseRules
from referee.model.play import FAR_STORY
from referee.model.shapes import Dash, Stroke

CLOSE = 2.2  # a story that costs less than this more than the best is about a tenth as likely, and raises a doubt
COST_PER_UNUSUAL_TANK, COST_PER_TANK_NOT_AS_TOLD = 1.5, 20.0
COST_PER_ODD_TANK = 3.0, 6.0  # on a map or a part of a sheet; and where an odd circle is likelier one that was left
COST_OF_A_TURN, COST_OF_ANOTHER_TURN = 1.5, 1.5  # a photo mostly holds one side's marks
COST_OF_TWO_SHOTS_RUNNING, COST_OF_TWO_SHOTS_IN_A_TURN = 2.0, 6.0
COST_OF_MOVING_ON = 1.6  # in the photo that shows it arrive or fire
COST_OF_CANNOT_FIRE = 4.5
COST_OF_NOT_THE_LATEST = 3.0
COST_OF_SCRIBBLING_OUT, COST_OF_FORGETTING = 5.0, 3.0  # the circles that are left: as a habit, and then for each
COST_OF_DEFYING_A_PERSON = 100.0
WORST_LOOKS = 4.0  # no way is tried for an army that both its ends look this unlike


@dataclass(frozen=True, eq=False)
class Evidence:
    places: Sequence[Place]
    fates: Fates
    ways: Sequence[Way]
    origins: Mapping[tuple[int, Stroke], Sequence[Origin]]  # by photo and stroke
    newcomers: Mapping[Place, float]  # the cost of a tank having been added there in play
    armies: Sequence[Army]
    has_begun: bool  # before the first photo
    armies_are_whole: bool
    has_edges: bool  # if not, some tanks may stand out of the picture
    past: Past
    latest: Stroke | None = None  # known to be the first photo's last mark


class Story:
    """The best `journeys` and `shots`, and the questions that can be put about their rivals."""

    def __init__(self, evidence: Evidence, rules: HouseRules) -> None:
        self.evidence, self._rules, self._puzzle = evidence, rules, Puzzle(self._circular)
        self._homes: dict[int, tuple[Place, Army]] = {}
        self._ways: dict[int, Way] = {}
        self._movers: dict[int, Army] = {}  # by each way's choice
        self._fired: dict[int, tuple[Stroke, Fired]] = {}
        self._arrivals, self._leavings = (defaultdict[tuple[Place, Army], list[int]](list) for _ in range(2))
        self._stays, self._wrecks = (dict[tuple[Place, Army], int]() for _ in range(2))
        self._uses = defaultdict[object, list[int]](list)  # of each dash and stroke
        self._acts = defaultdict[tuple[int, Army], dict[object, list[int]]](dict)
        self._places = [place for place in evidence.places if place not in evidence.past.left]
        self._looks = {
            (place, army): cost
            for place in self._places
            for army, cost in zip(
                evidence.armies,
                costs_of_looks(place, evidence.armies, not place.photo and not evidence.has_begun, rules),
                strict=True,
            )
        }
        self._add_ways()
        self._add_places()
        self._add_scribbling_out()
        self._add_shots()
        self._add_armies()
        self._add_turns()
        self._chosen = self._puzzle.best()
        self.journeys, self.shots = (
            self.journeys_in(self._chosen),
            {**evidence.past.shots, **self._shots_in(self._chosen)},
        )

    def _add_ways(self) -> None:
        for way in self.evidence.ways:
            for army in self.evidence.armies:
                if min(self._looks[way.start, army], self._looks[way.end, army]) > WORST_LOOKS and way.start.photo:
                    continue
                cost = way.cost + way.end.cost + self._looks[way.end, army]
                cost += 0 if way.photo else army.cost_of_retreat(way.start.circle, way.end.circle)
                self._ways[
                    choice := self._puzzle.choice(cost + COST_OF_MOVING_ON * (0 < way.start.photo == way.photo))
                ] = way
                self._movers[choice] = army
                self._arrivals[way.end, army].append(choice)
                self._leavings[way.start, army].append(choice)
                self._acts[way.photo, army].setdefault(way.end, []).append(choice)
                for mark in way.marks:
                    self._uses[mark].append(choice)

    def _add_places(self) -> None:
        puzzle, evidence = self._puzzle, self.evidence
        for place in self._places:
            settled = evidence.past.standing.get(place)
            for army in evidence.armies:
                key, looks = (place, army), self._looks[place, army]
                if settled:
                    self._arrivals[key] += self._add_settled(settled) if settled.army is army else ()
                elif place.given_side == army.side.id or not (place.photo or place.given_side):
                    cost = place.cost + looks + evidence.has_begun * army.cost_of_home(place.circle)
                    self._homes[home := puzzle.choice(-COST_OF_DEFYING_A_PERSON if place.given_side else cost)] = key
                    self._arrivals[key].append(home)
                elif place in evidence.newcomers and not place.given_side:
                    self._homes[home := puzzle.choice(place.cost + looks + evidence.newcomers[place])] = key
                    self._arrivals[key].append(home)
                    self._acts[place.photo, army].setdefault(place, []).append(home)
                self._stays[key] = puzzle.choice(evidence.fates[place].staying_cost)
                if place.wreck_cost is not None and not settled:
                    self._wrecks[key] = puzzle.choice(self._cost_of_wreck(place, army, place.wreck_cost))
                puzzle.require(self._arrivals[key], self._there(place, [army], -1), 0, 0)
            puzzle.require((choice for army in evidence.armies for choice in self._arrivals[place, army]), most=1)

    def _cost_of_wreck(self, place: Place, army: Army, cost: float) -> float:
        """A scribble hides how a tank looked, but it only adds ink."""
        is_empty = place.circle.style == "open" and cost > 0
        hidden = 0 if is_empty and army.side.style == "filled" else self._looks[place, army]
        is_disputed = self.evidence.latest is not None and runs_through(self.evidence.latest, place.circle)
        return cost - hidden + ODDS_OF_STROKE * is_disputed  # people dispute a shot before they scribble

    def _add_scribbling_out(self) -> None:
        """Some players scribble out each circle that they leave, and on a finished sheet it then looks like a wreck."""
        puzzle, armies = self._puzzle, self.evidence.armies
        if not any(place.leaving_cost < min(place.wreck_cost or 0, 0) for place in self._places):
            return
        habit = puzzle.choice(COST_OF_SCRIBBLING_OUT)
        for place in (place for place in self._places if place.drawn and not place.photo):
            leavings = [[c for c in self._leavings[place, army] if not self._ways[c].photo] for army in armies]
            if place.leaving_cost:
                left = [puzzle.choice(place.leaving_cost - self._looks[place, army]) for army in armies]
                puzzle.require(left, [habit], most=0)
                for choice, ways in zip(left, leavings, strict=True):
                    puzzle.require([choice], ways, most=0)
            else:
                puzzle.require([habit, *chain(*leavings)], [puzzle.choice(COST_OF_FORGETTING)], most=1)

    def _add_settled(self, journey: Journey) -> list[int]:
        """Its story begins where it now stands."""
        key = journey.places[-1], journey.army
        self._homes[home := self._puzzle.choice(0.0)] = key
        self._puzzle.require([home], least=1)
        if journey.is_wreck:
            self._wrecks[key] = self._puzzle.choice(0.0)
            self._puzzle.require([self._wrecks[key]], least=1)
        return [home]

    def _there(self, place: Place, armies: Sequence[Army], photo: int, wrecks: bool = True) -> list[int]:
        """The choices of which one is taken if a tank is still at that place after that photo."""
        keys = [(place, army) for army in armies if place not in self.evidence.past.left]
        later = [choice for key in keys for choice in self._leavings[key] if self._ways[choice].photo > photo]
        wrecked = [self._wrecks[key] for key in keys if wrecks and key in self._wrecks]
        return [*later, *wrecked, *(self._stays[key] for key in keys)]

    def _add_shots(self) -> None:
        puzzle = self._puzzle
        for (photo, stroke), origins in self.evidence.origins.items():
            is_latest = stroke is self.evidence.latest
            gain = COST_OF_DEFYING_A_PERSON if is_latest else cost_of_no_shot(stroke, photo)
            for origin in origins:
                place, cost = origin.place, origin.cost - gain
                may_lack_a_tank = (not place or place.drawn) and not origin.needs_a_tank
                choices = {puzzle.choice(cost + COST_OF_CANNOT_FIRE * bool(place)): False} if may_lack_a_tank else {}
                is_a_turn = (
                    photo and not place and origin.stroke.fade > CLEAR_FADE
                )  # a plain flick, though from no tank
                for army in self.evidence.armies if is_a_turn else ():
                    self._acts[photo, army].setdefault(stroke, []).append(theirs := puzzle.choice(cost))
                    choices[theirs] = False
                moving_on = COST_OF_MOVING_ON if photo else COST_OF_NOT_THE_LATEST * is_latest
                for army in self.evidence.armies if place and place not in self.evidence.past.left else ():
                    assert place is not None
                    is_wreck = (self.evidence.fates[place].scribbled_in or photo) < photo
                    if is_wreck and origin.needs_a_tank:
                        continue
                    stays, leaves = (
                        puzzle.choice(cost + more + (COST_OF_CANNOT_FIRE - 0.5) * is_wreck) for more in (0, moving_on)
                    )
                    puzzle.require([stays], self._there(place, [army], photo, not photo and not is_latest), most=0)
                    puzzle.require([stays, leaves], self._there(place, [army], photo - 1, not photo), most=0)
                    self._acts[photo, army].setdefault(stroke, []).extend((stays, leaves))
                    choices |= {stays: True, leaves: True}
                self._fired |= {choice: (stroke, Fired(origin, photo, by_tank)) for choice, by_tank in choices.items()}
                self._uses[stroke] += choices
        for uses in self._uses.values():
            puzzle.require(uses, most=1)

    def _add_armies(self) -> None:
        puzzle, told = self._puzzle, self._rules.tanks
        if not self.evidence.armies_are_whole:
            return
        most, usual = len(self.evidence.places) + (told or USUAL_ARMY), told or USUAL_ARMY
        is_strict = self.evidence.has_begun and self.evidence.has_edges
        odd_cost = COST_PER_TANK_NOT_AS_TOLD if told else COST_PER_ODD_TANK[is_strict]
        more, fewer = (puzzle.choice(COST_PER_UNUSUAL_TANK, 0 if told else most) for _ in range(2))
        for army in self.evidence.armies:
            over, under = (puzzle.choice(odd_cost, most) for _ in range(2))
            puzzle.require([*self._first_homes(army), fewer, under], [more, over], usual, usual)

    def _first_homes(self, army: Army) -> list[int]:
        settled = {place: journey.home for place, journey in self.evidence.past.standing.items()}
        own = ((choice, settled.get(place, place)) for choice, (place, owner) in self._homes.items() if owner is army)
        return [choice for choice, home in own if not home.is_late]

    def _add_turns(self) -> None:
        puzzle, shots = self._puzzle, defaultdict[int, dict[Army, list[int]]](lambda: defaultdict(list))
        playing = defaultdict[int, dict[Army, int]](dict)
        for (photo, army), acts in self._acts.items():
            if photo >= max(len(self.evidence.past.photos), 1):
                playing[photo][army] = puzzle.choice(COST_OF_A_TURN)
                puzzle.require([playing[photo][army]], chain(*acts.values()), most=0)
                for mark, choices in acts.items():
                    puzzle.require(choices, [playing[photo][army]], most=0)
                    shots[photo][army] += choices if isinstance(mark, Stroke) else ()
        for photo in list(playing):
            others = puzzle.choice(COST_OF_ANOTHER_TURN, len(playing[photo]))
            puzzle.require(playing[photo].values(), [others], most=1)
            fired = [
                c
                for when, stroke in self.evidence.origins
                if when == photo
                for c in self._uses[stroke]
                if c in self._fired
            ]
            puzzle.require(
                fired, [*playing[photo].values(), puzzle.choice(COST_OF_TWO_SHOTS_IN_A_TURN, len(fired) + 2)], most=0
            )
        for pair in pairwise([0, *sorted(playing)]) if self._rules.take_turns else ():
            for army in self.evidence.armies:
                between = [turn for photo in pair for other, turn in playing[photo].items() if other is not army]
                twice = puzzle.choice(COST_OF_TWO_SHOTS_RUNNING, len(self._fired))
                puzzle.require([choice for photo in pair for choice in shots[photo][army]], [*between, twice], most=1)

    def _circular(self, taken: Mapping[int, float]) -> Iterator[Condition]:
        """Ways that go round in a ring, or to and fro by halves, explain their circles with no tank at all.

        So a tank that comes to any of a ring's places must have begun in the ring, or come from outside it.
        """
        for army in self.evidence.armies:
            own = (self._ways[choice] for choice in taken if self._movers.get(choice) is army)
            for ring in rings_among([(way.start, way.end) for way in own if way.start.photo == way.end.photo]):
                arrivals = [self._arrivals[place, army] for place in ring]
                entries = [c for c in chain(*arrivals) if c not in self._ways or self._ways[c].start not in ring]
                busiest = max(arrivals, key=lambda choices: sum(taken.get(choice, 0) for choice in choices))
                added, subtracted = sorted({*entries} - {*busiest}), sorted({*busiest} - {*entries})
                if sum(taken.get(c, 0) for c in subtracted) - sum(taken.get(c, 0) for c in added) > 0.05:
                    yield added, subtracted, 0, math.inf

    def journeys_in(self, chosen: Chosen) -> list[Journey]:
        onward = {self._ways[choice].start: self._ways[choice] for choice in chosen & self._ways.keys()}
        journeys = []
        for place, army in (self._homes[choice] for choice in sorted(chosen & self._homes.keys())):
            so_far = self.evidence.past.standing.get(place)
            journeys.append(journey := replace(so_far, ways=list(so_far.ways)) if so_far else Journey(army, place))
            while way := onward.get(place):
                journey.ways.append(way)
                place = way.end
            journey.is_wreck = self._wrecks.get((place, army)) in chosen
        return journeys

    def _shots_in(self, chosen: Chosen) -> dict[Stroke, Fired]:
        return dict(self._fired[choice] for choice in sorted(chosen & self._fired.keys()))

    def _without(self, choices: Sequence[int]) -> Chosen | None:
        return self._puzzle.rival_without(choices, CLOSE)

    def _flipped(self, choices: Sequence[int]) -> bool:
        if self._chosen & set(choices):
            return self._without(choices) is not None
        return bool(choices) and self._puzzle.rival_with((choices, (), 1, 1), CLOSE) is not None

    def _as_fired(self, stroke: Stroke) -> list[int]:
        """The choices that have it fired from where the best story does."""
        own = self.shots[stroke].origin
        same = [c for c in self._uses[stroke] if c in self._fired and self._fired[c][1].origin.place is own.place]
        return [c for c in same if own.place or self._fired[c][1].origin is own]

    def rival_origin(self, stroke: Stroke) -> tuple[float, bool, Origin | None]:
        """How much more any story costs that has the stroke fired from elsewhere, and whether one is close.

        Last, where that one has it fired from, unless it is no shot there.
        """
        gap = self._puzzle.least_cost_without(as_fired := self._as_fired(stroke), FAR_STORY)
        rival = self._without(as_fired) if gap <= CLOSE else None
        fired = self._shots_in(rival or frozenset()).get(stroke)
        # Its last digits vary with the rest of the puzzle, and would have each shot ruled on afresh.
        return round(gap, 2), rival is not None, fired.origin if fired else None

    def may_differ_at(self, place: Place, photo: int) -> bool:
        """Whether a close story differs on whether a tank stands at that place after that photo."""
        return self._flipped(self._there(place, self.evidence.armies, photo, wrecks=False))

    def may_differ_on_wreck(self, place: Place) -> bool:
        wrecks = [self._wrecks[key] for army in self.evidence.armies if (key := (place, army)) in self._wrecks]
        return self._flipped(wrecks)

    def may_have_stayed(self, way: Way) -> bool:
        """Whether a close story has no tank leave that way's start in its photo."""
        leavings = (choice for army in self.evidence.armies for choice in self._leavings[way.start, army])
        return self._without([choice for choice in leavings if self._ways[choice].photo == way.photo]) is not None

    def may_be_no_newcomer(self, place: Place) -> bool:
        return self._without([choice for choice, (home, _) in self._homes.items() if home is place]) is not None

    def may_be_no_dash(self, dash: Dash) -> bool:
        """Whether a close story has no tank go by it, nor by a line that is the same ink."""
        lines = (stroke for _, stroke in self.evidence.origins if self._uses[stroke] and stroke.runs_over(dash))
        along = (choice for line in lines for choice in self._uses[line] if choice in self._ways)
        return self._without([*self._uses[dash], *along]) is not None

    def may_have_at_most(self, way: Way, dashes: int) -> bool:
        """Whether a close story has no tank come to that way's end by more dashes."""
        arrivals = (choice for army in self.evidence.armies for choice in self._arrivals[way.end, army])
        return (
            self._without([c for c in arrivals if c in self._ways and len(self._ways[c].dashes) > dashes]) is not None
        )

    def other_counts(self, army: Army) -> Iterator[list[Journey]]:
        """The close stories in which this army has a tank fewer, or a tank more, standing in the first photo."""
        homes = self._first_homes(army)
        wrecks = [choice for (_, owner), choice in self._wrecks.items() if owner is army]
        standing = len(self._chosen & set(homes)) - len(self._chosen & set(wrecks))
        for least, most in ((0, standing - 1), (standing + 1, len(homes))):
            if least <= most and (rival := self._puzzle.rival_with((homes, wrecks, least, most), CLOSE)) is not None:
                yield self.journeys_in(rival)
