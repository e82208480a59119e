"""Moves and shots that show late, where earlier photos were blind, go back to the turn in which they were played."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import shapely

from referee.interpret.armies import Army
from referee.interpret.chapters import NO_PAST
from referee.interpret.evidence import evidence_of
from referee.interpret.hues import alike
from referee.interpret.ink import Ink, merged
from referee.interpret.places import SURE_CIRCLE, Place, drawn_places
from referee.interpret.story import Story
from referee.interpret.unseen import first_possible, hidden_in
from referee.model.house_rules import HouseRules
from referee.model.shapes import LONGEST_DASH_MM, Circle, Dash, Marks, PageView, Stroke

Mark = Circle | Stroke | Dash
LONGEST_WAIT = 6  # photos; a mark that shows later than this is played when it shows


@dataclass(eq=False)
class _Act:
    """A move or a shot, played in one of the photos from `first` to `last`."""

    army: Army
    marks: Sequence[Mark]
    start: Place | None
    end: Place | None  # of a move
    first: int
    last: int


def _marks_of(marks: Marks) -> tuple[Mark, ...]:
    return (*marks.circles, *marks.strokes, *marks.dashes)


def _earliest(mark: Mark, photo: int, photos: Sequence[Marks]) -> int:
    shape = mark.area if isinstance(mark, Circle) else shapely.LineString(mark.path_mm)
    first = max(first_possible(shape, photo, photos), photo - LONGEST_WAIT, 1)
    if isinstance(mark, Stroke):  # what shows of a line elsewhere dates all of it
        tail_mm = min(LONGEST_DASH_MM, mark.length_mm / 3)  # so much may be too faint to be seen by itself
        shown = (n for n in range(first, photo) if shape.difference(hidden_in(photos[n])).length > tail_mm)
        return max(shown, default=first - 1) + 1
    return first


def _with_sides(photos: Sequence[Marks], armies: Sequence[Army]) -> Iterator[Place]:
    """Every circle as a tank, of the side of the nearest earlier one that is drawn like it."""
    sides = {circle: army.side.id for army in armies for circle in army.circles}
    for marks in photos[1:]:
        for new in (circle for circle in marks.circles if circle.confidence >= SURE_CIRCLE):
            like = [old for old in sides if alike(old, new)] or list(sides)
            sides[new] = sides[min(like, key=lambda old: old.distance_mm(new.centre_mm))]
    return (Place(circle, 0, 0.0, given_side=side) for circle, side in sides.items())


def _acts(
    photos: Sequence[Marks], span: range, armies: Sequence[Army], page: PageView, rules: HouseRules
) -> Iterator[_Act]:
    """Those of these photos, read as if one photo showed them all. Each tank's come in the order of its journey."""
    dates = {mark: (_earliest(mark, n, photos), n) for n in span for mark in _marks_of(photos[n])}
    tanks = list(_with_sides(photos[: span.start], armies))
    both = [Marks(tuple(tank.circle for tank in tanks)), replace(merged([photos[n] for n in span]), unseen=())]
    places = [*tanks, *drawn_places(both, 1)]
    evidence = evidence_of(both, places, armies, page, Ink([*photos[:1], both[1]]), rules, NO_PAST)
    story = Story(replace(evidence, armies_are_whole=False), rules)

    def act(army: Army, marks: Sequence[Mark], start: Place, end: Place | None) -> Iterator[_Act]:
        if known := [dates[mark] for mark in marks if mark in dates]:
            yield _Act(army, marks, start, end, max(first for first, _ in known), min(last for _, last in known))

    for journey in story.journeys:
        for place, way in zip(journey.places, [*journey.ways, None], strict=True):
            for stroke in (stroke for stroke, fired in story.shots.items() if fired.origin.place is place):
                yield from act(journey.army, [stroke], place, None)
            if way:  # a dot is turned along its row, and so is another object there
                seen = [dash for dash in both[1].dashes if any(_is_same(dash, own) for own, _ in way.dashes)]
                yield from act(journey.army, [*seen, *way.strokes, way.end.circle], place, way.end)


def _is_same(first: Dash, second: Dash) -> bool:
    return bool(abs(first.path_mm.mean(axis=0) - second.path_mm.mean(axis=0)).max() < 0.01)


def _turns_for(act: _Act, dated: dict[_Act, int]) -> list[int]:
    """The photos in which it fits its side's turn."""
    players = {n: {other.army for other, when in dated.items() if when == n} for n in dated.values()}

    def is_its_turn(photo: int) -> bool:
        if photo in players:
            return act.army in players[photo]
        # A turn went wholly unseen if the other side is then seen to play twice running, or to play on.
        before = max((n for n in players if n < photo), default=None)
        is_answered = any(act.army not in players[n] for n in players if photo < n < act.last)
        return is_answered and (before is None or act.army not in players[before])

    def is_free(photo: int, other: _Act, when: int) -> bool:
        if other.end and other.end is act.start:  # the move that brought it there
            return photo > when or (photo == when and not act.end)
        if act.end and not other.end and other.start is act.start:  # a shot from where it stood
            return photo > when
        return bool(act.end or other.end) or other.army is not act.army or photo != when

    possible = range(act.first, act.last + 1)
    return [n for n in possible if is_its_turn(n) and all(is_free(n, *item) for item in dated.items())]


def _moved(photos: list[Marks], marks: Sequence[Mark], photo: int) -> None:
    for number in range(photo + 1, min(photo + LONGEST_WAIT + 1, len(photos))):
        for kind in ("circles", "strokes", "dashes"):
            if late := tuple(mark for mark in getattr(photos[number], kind) if mark in marks):
                kept = tuple(mark for mark in getattr(photos[number], kind) if mark not in marks)
                photos[number] = replace(photos[number], **{kind: kept})
                photos[photo] = replace(photos[photo], **{kind: getattr(photos[photo], kind) + late})


def _spans(photos: Sequence[Marks]) -> list[range]:
    """Each run of photos that may hold one another's marks, with the photo before it to say whose turn it was."""
    spans = list[range]()
    for photo in (photo for photo in range(2, len(photos)) if photos[photo - 1].unseen):
        if (first := min((_earliest(m, photo, photos) for m in _marks_of(photos[photo])), default=photo)) < photo:
            first = max(first - 1, 1)
            while spans and spans[-1].stop > first + 1 and photo - spans[-1].start <= LONGEST_WAIT:
                first = min(first, spans.pop().start)
            spans.append(range(first, photo + 1))
    return spans


def with_turns_dated(photos: Sequence[Marks], armies: Sequence[Army], page: PageView, rules: HouseRules) -> list[Marks]:
    """The marks, each act in the earliest photo where it fits. One that fits no earlier photo stays where it shows."""
    photos = list(photos)
    for span in _spans(photos) if len(armies) > 1 and any(army.circles for army in armies) else ():
        acts = list(_acts(photos, span, armies, page, rules))
        dated = {act: act.last for act in acts if act.first >= act.last}
        for act in acts:
            first, *others = [act.last] if act in dated else _turns_for(act, dated) or [act.last]
            dated[act] = first
            if act.first <= act.last:
                _moved(photos, act.marks, first)
            for photo in range(first, max(others, default=0)) if act.start and act.end else ():
                assert act.start and act.end
                undated = (*photos[photo].undated, act.start.circle, act.end.circle)
                photos[photo] = replace(photos[photo], undated=undated)
    return photos
