"""Each move, shot, flag and decision of a game, as the page shows and speaks it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

import numpy as np
import shapely
from msgspec import Struct
from msgspec.structs import replace as changed

from referee.model.correcting import place_of
from referee.model.memo import Memo
from referee.model.record import Correction, Flag, Hit, Photo, Point, Record, Shot, Turn
from referee.model.shapes import Reading
from referee.report.corrections import told
from referee.report.naming import tank_name
from referee.report.words import capitalised, explained, flag_in_words, flag_title, headline, move_in_words, who_fired
from referee.web.fingerprint import key_of

TO_DO = {
    "destroyed": "Scribble out {}.",
    "disabled": "Draw smoke beside {}. It can fire but not move.",
    "blocked": "The rock stopped it. There is nothing to draw.",
    "missed": "There is nothing to draw.",
}
FEW_POINTS = 8  # not worth thinning
FOUL_TO_DO = "The mark counts as drawn. Protest, or allow it."


class Call(Struct, frozen=True, kw_only=True, tag_field="kind"):
    title: str
    detail: str
    paths_mm: list[list[Point]]
    sure: bool = True
    to_do: str = ""
    figure: str = ""  # its measurement, for whoever asks
    speech: str = ""
    decided_by: Literal["referee", "close_up", "person"] = "referee"
    card: str | None = None
    key: str = ""  # names it and what was said of it, so that each is announced once
    photo: str = ""
    turn: int | None = None
    side: str | None = None


class MoveCall(Call, frozen=True, kw_only=True, tag="move"):
    pass


class WordCall(Call, frozen=True, kw_only=True, tag="word"):
    pass


class ShotCall(Call, frozen=True, kw_only=True, tag="shot"):
    verdict: str | None
    reason: str
    needs_look: bool
    targets: list[str]
    hits: list[Hit]


class FlagCall(Call, frozen=True, kw_only=True, tag="flag"):
    flag: str
    dismissed: bool
    at_mm: Point


def card_key(record: Record, turn: Turn, call: Shot | Flag) -> str:
    return key_of(call, turn.number, turn.side, [side.name for side in record.sides])


def thinned(path_mm: list[Point]) -> list[Point]:
    if len(path_mm) <= FEW_POINTS:
        return [*path_mm]
    return [(x, y) for x, y in shapely.LineString(path_mm).simplify(0.1).coords]


def _targets(record: Record, photo: Photo, shot: Shot) -> list[str]:
    """The tanks that a player might say it hit, the nearest first. It may have made a wreck of one."""
    line, hit = shapely.LineString(shot.path_mm), {hit.tank for hit in shot.hits}
    before = record.photos[max(0, record.photos.index(photo) - 1)]
    wrecks = {tank.id for tank in before.tanks if tank.state == "destroyed"} - hit
    tanks = [tank for tank in photo.tanks if tank.id != shot.shooter and tank.id not in wrecks]
    apart_mm = shapely.distance(line, shapely.points(np.reshape([tank.at_mm for tank in tanks], (-1, 2))))
    return [tanks[n].id for n in np.lexsort(np.array([apart_mm, [tank.id not in hit for tank in tanks]]))]


def _what_to_do(shot: Shot, record: Record) -> str:
    steps = [TO_DO[hit.result].format(tank_name(record, hit.tank)) for hit in shot.hits]
    return " ".join(steps) or TO_DO.get(shot.verdict or "", "")


def shot_call(record: Record, photo: Photo, turn: Turn, shot: Shot) -> ShotCall:
    verdict = shot.verdict or "cannot be told"
    title = (verdict if shot.sure or not shot.verdict else f"probably {verdict}").capitalize()
    victims = [capitalised(headline(shot, record))] if shot.hits else []
    look = " Have a look at the paper." if shot.needs_look and shot.decided_by == "referee" else ""
    words = explained(shot, record)
    then = f" {_what_to_do(shot, record)}" if shot.hits else ""
    return ShotCall(
        verdict=shot.verdict,
        title=title,
        detail=". ".join([who_fired(turn, shot, record), *victims]) + ".",
        speech=f"{'Overruled. ' if shot.decided_by == 'person' else ''}{title}!{look}{then}",
        reason=words.without_figures,
        sure=shot.sure,
        needs_look=bool(look),
        decided_by=shot.decided_by,
        card=card_key(record, turn, shot),
        targets=_targets(record, photo, shot),
        hits=shot.hits,
        to_do=_what_to_do(shot, record),
        paths_mm=[thinned(shot.path_mm)],
    )


def _flag_call(record: Record, turn: Turn | None, flag: Flag, dismissed: bool) -> FlagCall:
    title = flag_title(flag)
    spoken = f"{title}{'.' * flag.sure}"
    plain, figure = flag_in_words(flag, turn.side if turn else None, record)
    return FlagCall(
        flag=flag.kind,
        title=title,
        detail=plain,
        figure=figure,
        speech="" if dismissed else f"{record.side_name(turn.side)}: {spoken}" if turn and turn.side else spoken,
        to_do="" if dismissed or flag.kind == "played_differently" else FOUL_TO_DO,
        sure=flag.sure,
        dismissed=dismissed,
        decided_by="person" if dismissed else "referee",
        card=card_key(record, turn, flag) if turn and flag.length_mm is not None else None,
        at_mm=place_of(flag),
        paths_mm=[thinned(flag.path_mm)],
    )


def _turn_calls(record: Record, photo: Photo, turn: Turn) -> Iterator[Call]:
    if turn.moves:
        yield MoveCall(
            title="Moved",
            detail=" ".join(f"{move_in_words(move, record)}." for move in turn.moves),
            to_do="" if turn is not record.turns[-1] or record.next_side != turn.side else "Now fire.",
            paths_mm=[thinned(path) for move in turn.moves for path in move.paths_mm],
        )
    yield from (_flag_call(record, turn, flag, True) for flag in turn.dismissed_flags)
    yield from (_flag_call(record, turn, flag, False) for flag in turn.flags)
    if turn.shot:
        yield shot_call(record, photo, turn, turn.shot)


def _word_call(record: Record, correction: Correction) -> WordCall:
    word = told(record, correction)
    is_lost = correction in record.unmatched_corrections
    return WordCall(
        title="Turn over" if correction.kind == "end_of_turn" else "Decided",
        detail=f"{word.words}.{' This no longer matches anything on the page.' * is_lost}",
        decided_by="person",
        key=key_of(correction),
        photo=correction.photo,
        turn=word.turn,
        side=correction.value if correction.kind == "end_of_turn" else None,
        paths_mm=[[word.at_mm]] if word.at_mm else [],
    )


def _placed(call: Call, photo: Photo, turn: Turn | None) -> Call:
    key = key_of(photo.id, call.paths_mm, call.title, call.decided_by, isinstance(call, ShotCall) and call.hits)
    return changed(call, key=key, photo=photo.id, turn=turn.number if turn else None, side=turn.side if turn else None)


def _photo_calls(record: Record, photo: Photo) -> list[Call]:
    calls = [_placed(call, photo, turn) for turn in photo.turns for call in _turn_calls(record, photo, turn)]
    return calls + [_placed(_flag_call(record, None, flag, False), photo, None) for flag in photo.flags]


_calls = Memo[list[Call]]()


def calls_of(record: Record, readings: Sequence[Reading]) -> Iterator[Call]:
    """In playing order. A photo's are worded again only if they, or what things are called, have changed."""
    words = [_word_call(record, correction) for correction in dict.fromkeys(record.corrections)]
    owners = {tank.id: tank.side for photo in record.photos for tank in photo.tanks}
    naming = record.sides, owners, [rock.id for rock in record.rocks], record.house_rules
    last_turn, photos_before = record.turns[-1:], record.photos[:1] + record.photos[:-1]
    # A game that could not be scored has photos, but neither readings nor calls.
    for before, photo, reading in zip(photos_before, record.photos, readings, strict=False):
        due = record.next_side if photo.turns[-1:] == last_turn else None
        yield from _calls.get(reading, (photo, before.tanks, naming, due), partial(_photo_calls, record, photo))
        yield from (word for word in words if word.photo == photo.id)
        words = [word for word in words if word.photo != photo.id]
    yield from words
