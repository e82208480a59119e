"""The second of the three steps: readings and people's words in; whose each mark is, and what they did, out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from weakref import ref

from referee.interpret import disputes, first_sheet
from referee.interpret.armies import Army
from referee.interpret.chapters import Chapter, chapters_of, past_of
from referee.interpret.damage import with_puffs_of_smoke
from referee.interpret.dating import with_turns_dated
from referee.interpret.evidence import evidence_of
from referee.interpret.figures import with_figures_judged
from referee.interpret.flicks import with_flicks_parted
from referee.interpret.half_drawn import ends_a_turn, with_moves_whole
from referee.interpret.ink import Ink
from referee.interpret.journeys import Journey, Past
from referee.interpret.loops import with_looped_wrecks
from referee.interpret.newcomers import new_rocks
from referee.interpret.paper import may_be_a5, words_on_paper
from referee.interpret.pieces import with_strokes_whole
from referee.interpret.places import drawn_places, usual_diameter_mm
from referee.interpret.questions import doubtful_figures, with_overlooked
from referee.interpret.scene import Scene
from referee.interpret.sizes import with_tank_sizes
from referee.interpret.steps import Account, account_of
from referee.interpret.story import Story
from referee.interpret.the_map import armies_on, with_map_whole
from referee.interpret.told import (
    Told,
    as_told,
    on_the_marks,
    placed,
    with_added_tank,
    with_figures_as_told,
    with_rocks_as_tanks,
    without_struck,
)
from referee.interpret.unseen import missing_from, still_unseen, with_hidden_ink_joined, without_gone_rocks
from referee.model.house_rules import HouseRules
from referee.model.memo import Memo
from referee.model.play import Dispute, Fielded, Play, Step
from referee.model.record import Correction
from referee.model.shapes import Marks, PageView, Reading, Rock

_plays = Memo[Play]()  # by first photo
_as_gathered, _as_drawn, _as_played = (Memo[Marks]() for _ in range(3))  # so that a photo's marks stay the same objects


@dataclass(frozen=True, eq=False)
class _Sheet:
    """One game's marks, and all else that its chapters have in common."""

    photos: Sequence[Marks]
    armies: Sequence[Army]
    page: PageView
    close_ups: Sequence[Reading]
    fixes: Sequence[Told]
    rules: HouseRules

    @cached_property
    def ink(self) -> Ink:
        return Ink(self.photos)

    @cached_property
    def tank_mm(self) -> float:
        return usual_diameter_mm(self.photos[0].circles)

    def story(self, photos: Sequence[Marks], past: Past) -> Story:
        """With a tank wherever a person sees one."""
        armies, places = past.armies or self.armies, [*past.places, *drawn_places(photos, len(past.photos))]
        story = Story(evidence_of(photos, places, armies, self.page, self.ink, self.rules, past), self.rules)
        for number, told in enumerate(self.fixes):
            if len(past.photos) <= told.photo < len(photos) and any(army.side.id == told.value for army in armies):
                gone = {one.journey_among(story.journeys) for one in self.fixes[:number] if one.value == "none"}
                if not told.journey_among([journey for journey in story.journeys if journey not in gone]):
                    places = with_added_tank(places, told, story.journeys, self.tank_mm)
                    story = Story(
                        evidence_of(photos, places, armies, self.page, self.ink, self.rules, past), self.rules
                    )
        return story

    def scene(self, chapter: Chapter, story: Story, tanks: Mapping[Journey, str], rocks: Sequence[Rock]) -> Scene:
        """`tanks` are the whole game's, as people have left them."""
        whole = {journey.home.circle: journey for journey in tanks}
        own = {replace(j, army=it.army): tanks[it] for j in story.journeys if (it := whole.get(j.home.circle))}
        of_page = first_sheet.page_doubts(self.page, [j.home.circle for j in own if not j.home.is_late])
        rock_ids = {rock.id for rock in rocks}
        return Scene(story, own, chapter.photos, self.ink, self.close_ups, self.tank_mm, of_page, self.rules, rock_ids)

    def account(
        self, chapter: Chapter, story: Story | None, tanks: Mapping[Journey, str], rocks: Sequence[Rock]
    ) -> Account:
        """A settled chapter's is written again only if people have since said more of its tanks or rocks."""
        in_it = (journey for journey in tanks if journey.home.circle in chapter.homes)
        names = {journey.home.circle: (tanks[journey], journey.army.side.id) for journey in in_it}
        grounds = names, {rock.id for rock in rocks} & {rock.id for marks in chapter.photos for rock in marks.rocks}
        if chapter.account is None or chapter.account[0] != grounds:
            scene = self.scene(chapter, story or Story(chapter.evidence, self.rules), tanks, rocks)
            chapter.account = grounds, account_of(scene, chapter.settled, False)
        return chapter.account[1]


def _is_all_lost(reading: Reading) -> bool:
    """Whether it shows new ink, of which no mark at all was made."""
    return bool(reading.new_ink) and not reading.marks.has_ink


def _steps(
    accounts: Sequence[Account],
    sheet: _Sheet,
    rocks: Sequence[Rock],
    readings: Sequence[Reading],
    numbers: Sequence[int],
) -> Iterator[tuple[int, Step]]:
    """Each with its photo's place among the readings, as `numbers` has them."""
    moves = [move for account in accounts for move in account.moves]
    for photo, step in (item for account in accounts for item in account.steps.items()):
        follows_a_refusal = any(reading.problem for reading in readings[numbers[photo - 1] : numbers[photo]])
        whole = replace(
            step,
            moves=tuple(move for when, move in moves if when == photo),
            rocks=tuple(rock for rock in sheet.photos[photo].rocks if rock in rocks),
            may_lack_a_turn=step.may_lack_a_turn or follows_a_refusal,
            is_unread=step.is_unread or _is_all_lost(readings[numbers[photo]]),
        )
        yield numbers[photo], whole


def _fielded(
    accounts: Sequence[Account], tanks: Mapping[Journey, str], fixed: set[Told], shown_in: Mapping[int, int]
) -> Iterator[Fielded]:
    by_id = {tank.id: tank for account in accounts for tank in account.tanks}
    vouched = {told.journey_among(list(tanks)) for told in fixed}
    for journey, name in tanks.items():
        tank = replace(by_id[name], photo=by_id[name].photo or shown_in.get(by_id[name].circle.id, 0))
        yield replace(tank, by_person=True, is_smuggled=False, doubts=()) if journey in vouched else tank


def interpret(
    readings: Sequence[Reading],
    rules: HouseRules,
    corrections: Sequence[Correction] = (),
    dispute: Dispute | None = None,
) -> Play:
    """A game is many readings and a finished sheet is one. A `dispute` asks about the marks on the first."""
    said = on_the_marks(corrections)
    named = {one.photo for one in corrections}
    corrected = {one.photo_id for one in readings if one.photo_id in named and not ends_a_turn(one.marks)}
    work = partial(_interpreted, readings, rules, said, corrected, dispute)
    first = next((reading for reading in readings if reading.page and not reading.close_up), None)
    return _plays.get(first, ([*map(ref, readings)], rules, said, corrected, dispute), work) if first else Play()


def _interpreted(
    readings: Sequence[Reading],
    rules: HouseRules,
    corrections: Sequence[Correction],
    corrected: set[str],
    dispute: Dispute | None,
) -> Play:
    numbers = [number for number, reading in enumerate(readings) if reading.page and not reading.close_up]
    seen, heeded = [readings[number] for number in numbers], set[Correction]()
    page = seen[0].page
    assert page is not None
    verdicts, fixes, photos = placed(corrections, "verdict", seen), placed(corrections, "tank", seen), list[Marks]()
    drawn = with_figures_judged(with_hidden_ink_joined(without_gone_rocks([reading.marks for reading in seen])), page)
    drawn[0], figures = with_figures_as_told(drawn[0], placed(corrections, "figures", seen))
    heeded |= {*(told.correction for told in figures), *words_on_paper(readings, corrections)}
    gathered = with_moves_whole(drawn, rules, [reading.photo_id in corrected for reading in seen])
    for photo, whole in enumerate(with_strokes_whole(list(map(_as_gathered.kept, seen, gathered)), rules)):
        marks, struck = without_struck(whole, [told for told in verdicts if told.photo == photo])
        photos.append(_as_drawn.kept(seen[photo], with_rocks_as_tanks(with_tank_sizes(marks, rules), fixes)))
        heeded |= struck
    shown_in = {circle.id: photo for photo, marks in enumerate(photos) for circle in marks.circles}
    photos = with_flicks_parted(with_puffs_of_smoke(photos), rules)
    photos, armies = with_map_whole(with_looped_wrecks(photos, rules), page, rules, [*fixes, *figures])
    photos[0] = with_overlooked(photos[0], seen[0].new_ink, armies, rules)
    photos = list(map(_as_played.kept, seen, still_unseen(with_turns_dated(photos, armies, page, rules))))
    armies = armies_on(photos[0], page, rules, [*fixes, *figures])
    close_ups = [reading for reading in readings if reading.close_up and reading.page]
    sheet = _Sheet(photos, armies, page, close_ups, fixes, rules)
    of_the_sheet = rules, page, [*map(ref, close_ups)], [army.side for army in armies]

    def words(photo_count: int) -> object:
        said = [told.correction for told in fixes if told.photo < photo_count]
        return of_the_sheet, said * any(one.value not in ("none", "rock") for one in said)  # those add no place

    *settled, (last, story) = chapters_of(photos, seen, words, sheet.story)
    assert story is not None
    shots = disputes.numbered(story) if dispute else {}
    others = [s for (_, s), origins in story.evidence.origins.items() if origins and s not in story.shots]
    if pick := dispute and disputes.picked(dispute, shots, others, seen[0], close_ups):
        story = Story(replace(story.evidence, latest=shots[pick]), rules)
        last.settled = past_of(story, last.photos, len(photos))
    rocks = sorted(photos[0].rocks, key=lambda rock: tuple(rock.centre_mm[::-1]))
    rocks += [rock for photo in range(1, len(photos)) for rock in new_rocks(photo, photos, sheet.tank_mm)]
    tanks, fixed = as_told(story, fixes, rocks)
    is_game, has_begun = len({journey.army for journey in tanks}) > 1, story.evidence.has_begun
    scene, is_finished = (
        sheet.scene(last, story, tanks, rocks),
        is_game and has_begun and len(seen) == 1 and not dispute,
    )
    accounts = [
        *(sheet.account(chapter, own, tanks, rocks) for chapter, own in settled),
        account_of(scene, last.settled, is_finished),
    ]
    missing = {n: missing_from(photo, photos, seen[photo].marks, tanks) for photo, n in enumerate(numbers)}
    steps = {
        number: replace(step, may_lack_a_turn=True) if missing[number] else step
        for number, step in _steps(accounts, sheet, rocks, readings, numbers)
    }
    disputed: dict[int, Step] = {}
    if pick:
        disputed = {pick: disputes.latest_turn(shots[pick], scene)}
    elif dispute and (is_game or (has_begun and not page.edges_found)):
        disputed = disputes.every_mark(shots, scene)
    return Play(
        tuple(army.side for army in armies),
        tuple(rocks),
        tuple(replace(tank, photo=numbers[tank.photo]) for tank in _fielded(accounts, tanks, fixed, shown_in)),
        tuple(first_sheet.vacated(scene)),
        has_begun,
        steps,
        disputed,
        missing,
        bool(pick),
        may_be_a5(page, scene),
        doubtful_figures(drawn[0], photos[0], scene, [*fixes, *figures]),
        bool(story.shots),
        tuple(first_sheet.army_doubts(scene)),
        frozenset(heeded | {told.correction for told in fixed}),
    )
