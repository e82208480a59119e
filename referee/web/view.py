"""A game as the page shows it. Decides nothing."""

from msgspec import Struct
from msgspec.structs import asdict
from msgspec.structs import replace as changed

from referee.model.record import Photo, Point, Question, Record, Rock, Side, Tank, number_of
from referee.report.account import counted, result
from referee.report.labels import placed
from referee.report.naming import tank_name
from referee.report.summary import summary_of
from referee.setup.check import Advice, Grade
from referee.web.calls import Call, calls_of
from referee.web.fingerprint import key_of
from referee.web.presets import preset_of
from referee.web.snapshot import Snapshot
from referee.web.undoing import Offer

LABEL_MM = (9.0, 9.0)  # of a tank's number on a phone, where it covers most of the page
WHY_IT_ENDED = {"named": "The result was named.", "time": "Time was called.", "stalemate": "Nobody can move or hit."}


class Label(Struct, frozen=True):
    name: str
    number: str
    way: Point  # from the tank
    from_mm: Point


class Board(Struct, frozen=True):
    picture: str
    lie: str  # one photo lies different ways up in different games
    size_mm: Point
    tanks: list[Tank]
    rocks: list[Rock]
    scale_note: str
    labels: dict[str, Label]  # by tank


class Ending(Struct, frozen=True):
    winner: str | None
    text: str
    headline: str
    why: str


class Tally(Struct, frozen=True):
    shots: int
    hits: int


class PictureCheck(Struct, frozen=True):
    grade: Grade | None
    summary: str
    advice: list[Advice]


class GameView(Struct, frozen=True, kw_only=True):
    name: str
    setting_up: bool
    steps: Offer
    sides: list[Side]
    tally: dict[str, Tally]
    next_side: str | None
    may_hold_fire: bool
    preset: str
    outcome: Ending | None
    board: Board | None
    unequal: str | None
    check: PictureCheck | None
    calls: list[Call]
    questions: list[Question]
    notes: list[str]
    key: str = ""


class ReplayView(GameView, frozen=True, kw_only=True):
    boards: list[Board]  # after each photo


def _board(record: Record, photo: Photo) -> Board:
    page = photo.page
    assert page is not None
    places = placed(photo.tanks, [LABEL_MM] * len(photo.tanks), page.size_mm)
    labels = {
        tank.id: Label(tank_name(record, tank.id), number_of(tank.id), place.way, place.nearest_mm)
        for tank, place in zip(photo.tanks, places, strict=True)
    }
    return Board(photo.id, key_of(page), page.size_mm, photo.tanks, record.rocks, page.scale.note, labels)


def _ending(record: Record) -> Ending | None:
    if (outcome := record.outcome) is None:
        return None
    headline = (f"{record.side_name(outcome.winner)} wins" if outcome.winner else "A draw") + "?!"[outcome.sure]
    why = WHY_IT_ENDED.get(outcome.reason, "") if outcome.sure else "That rests on an unsure call."
    return Ending(outcome.winner, result(record), headline, why)


def unequal_armies(record: Record) -> str | None:
    tanks = record.photos[-1].tanks if record.photos else []
    counts = {side.id: sum(tank.side == side.id for tank in tanks) for side in record.sides}
    if len(set(counts.values())) < 2:
        return None
    each = " and ".join(f"{record.side_name(side)} has {counted(count, 'tank')}" for side, count in counts.items())
    return f"The armies are unequal: {each}."


def game_view(game: Snapshot) -> GameView:
    record = game.record
    view = GameView(
        name=record.name,
        setting_up=game.is_setting_up,
        steps=game.steps,
        sides=record.sides,
        tally={side.id: Tally(side.shots, side.hits) for side in summary_of(record).sides},
        next_side=record.next_side,
        may_hold_fire=record.house_rules.firing_optional and record.house_rules.take_turns,
        preset=preset_of(record.house_rules),
        outcome=_ending(record),
        board=None if game.latest is None else _board(record, record.photos[game.latest]),
        unequal=unequal_armies(record),
        check=PictureCheck(game.check.grade, game.check.summary, game.check.advice) if game.check else None,
        calls=[*calls_of(record, game.readings)],
        questions=record.questions,
        notes=[note for note in record.notes if all(note != one.text for one in record.questions)]
        + [f"{photo.file}: {photo.problem}" for photo in record.photos if photo.problem],
    )
    return changed(view, key=key_of(view))


def replay_view(game: Snapshot) -> ReplayView:
    photos = [photo for photo in game.record.photos if photo.page and photo.role != "close_up"]
    return ReplayView(**asdict(game_view(game)), boards=[_board(game.record, photo) for photo in photos])
