"""A long game's story, told a stretch at a time, so that a late turn costs no more than an early one.

Each chapter is chosen with some later photos in view, and is then settled. Where chapters end depends only on the
photos before, so a game that is followed live and one that is scored afterwards have the same.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from referee.interpret.journeys import Journey, Past
from referee.interpret.steps import Account
from referee.interpret.story import Evidence, Story
from referee.interpret.trails import Way
from referee.model.shapes import Circle, Marks, Reading

# Of photos with play in them. Hindsight of six rounds sees most tanks used again, which is what mends a misreading.
CHAPTER, HINDSIGHT = 8, 12
NO_PAST = Past()


@dataclass(eq=False)
class Chapter:
    photos: Sequence[Marks]  # all that were in view
    evidence: Evidence
    settled: Past  # at this chapter's end
    homes: Collection[Circle]  # of all the tanks in its story
    account: tuple[object, Account] | None = None  # with what it was written from
    made_from: tuple[object, ...] = field(default=(), repr=False)


_kept = WeakKeyDictionary[Reading, Chapter]()  # by the last photo in view, so that they go when their game does


def _is_in_doubt(way: Way, story: Story, stop: int) -> bool:
    """Whether either its dashes or its circle went unseen, and no settled shot or scribble vouches for it."""
    if not way.photo or (way.dashes and way.end.drawn) or story.evidence.fates[way.end].scribbled_in:
        return False
    return not any(fired.origin.place is way.end and fired.photo < stop for fired in story.shots.values())


def _open_ways(story: Story, journeys: Sequence[Journey], stop: int) -> Iterator[Way]:
    """Those in the settled photos that later play may yet show to have been moves."""
    shots = {stroke: fired for stroke, fired in story.shots.items() if fired.photo < stop}
    last_fired = {fired.origin.place: fired.photo for fired in sorted(shots.values(), key=lambda fired: fired.photo)}
    used = {*shots, *(mark for journey in journeys for way in journey.ways for mark in way.marks)}
    taken = {place for journey in journeys for place in journey.places}
    left = taken - {journey.places[-1] for journey in journeys}
    likely = {place for journey in story.journeys for place in journey.places}
    for way in (way for way in story.evidence.ways if 0 < way.photo < stop):
        is_free = way.start not in left and way.end not in taken and used.isdisjoint(way.marks)
        is_real = all(place.drawn or place in likely for place in (way.start, way.end))
        if is_free and is_real and way.photo >= last_fired.get(way.start, 0):
            yield way


def past_of(story: Story, photos: Sequence[Marks], stop: int) -> Past:
    """What the story says of the photos before `stop`. If it has seen no later ones, that is all of it."""
    evidence, journeys = story.evidence, list[Journey]()
    if stop == len(photos):
        return Past(photos, evidence.armies, story.journeys)
    for journey in (journey for journey in story.journeys if journey.home.photo < stop):
        ways = [way for way in journey.ways if way.photo < stop]
        while len(ways) > evidence.past.ways_settled(journey) and _is_in_doubt(ways[-1], story, stop):
            ways.pop()
        journeys.append(replace(journey, ways=ways))
    open_ways = list(_open_ways(story, journeys, stop))
    taken = {place for journey in journeys for place in journey.places}
    in_use = taken | {place for way in open_ways for place in (way.start, way.end)}
    return Past(
        photos[:stop],
        evidence.armies,
        journeys,
        [place for place in evidence.places if place.photo < stop and (place.drawn or place in in_use)],
        evidence.fates,
        open_ways,
        {place: cost for place, cost in evidence.newcomers.items() if place.photo < stop and place not in taken},
        {stroke: fired for stroke, fired in story.shots.items() if fired.photo < stop},
    )


def chapters_of(
    photos: Sequence[Marks],
    seen: Sequence[Reading],
    words: Callable[[int], object],
    tell: Callable[[Sequence[Marks], Past], Story],
) -> Iterator[tuple[Chapter, Story | None]]:
    """Each with its story, unless it was kept from an earlier call: a solver is large, and serves one thread.

    `tell` chooses the story of some photos. `words` gives all else that the story of so many photos, and the account
    of it, depend on.
    """
    played = [n for n, marks in enumerate(photos) if n and (marks.strokes or marks.dashes or marks.circles)]
    past = NO_PAST

    def told(stop: int, in_view: int, made_from: tuple[object, ...] = ()) -> tuple[Chapter, Story]:
        some = [*past.photos, *photos[len(past.photos) : in_view]]
        story = tell(some, past)
        homes = {journey.home.circle for journey in story.journeys}
        return Chapter(some, story.evidence, past_of(story, some, stop), homes, made_from=made_from), story

    for count in range(CHAPTER, len(played) - HINDSIGHT, CHAPTER):
        last, last_in_view = played[count - 1], played[count + HINDSIGHT - 1]
        in_view = slice(len(past.photos), last_in_view + 1)
        made_from = (past, words(in_view.stop), *photos[in_view])
        chapter, story = _kept.get(seen[last_in_view]), None
        if chapter is None or chapter.made_from != made_from:
            chapter, story = told(last + 1, last_in_view + 1, made_from)
            _kept[seen[last_in_view]] = chapter
        yield chapter, story
        past = chapter.settled
    yield told(len(photos), len(photos))
