"""A game as the page shows and speaks it. Decides nothing."""

import hashlib
from collections.abc import Iterator
from typing import Any

import msgspec
import shapely

from referee.model.correcting import place_of
from referee.model.record import Flag, Photo, Record, Shot, Turn
from referee.report.account import counted, result
from referee.web.game import Snapshot

View = dict[str, Any]

MOST_TARGETS = 4
FLAG_TITLES = {
    "long_dash": "Dash too long",
    "long_gap": "Gap too long",
    "too_many_dashes": "Too many dashes",
    "disabled_tank_moved": "A disabled tank moved",
    "through_rock": "Through a rock",
    "bad_origin": "Not fired from a tank",
    "out_of_turn": "Out of turn",
    "played_differently": "Played against the call",
}


def key_of(*things: object) -> str:
    """Changes when they do, so that the browser may keep a picture for good."""
    return hashlib.sha256(msgspec.json.encode(things)).hexdigest()[:12]


def card_key(record: Record, turn: Turn, call: Shot | Flag) -> str:
    return key_of(call, turn.number, record.side_name(turn.side))


def thinned(path_mm: list[tuple[float, float]]) -> list[tuple[float, ...]]:
    return list(shapely.LineString(path_mm).simplify(0.1).coords) if len(path_mm) > 2 else list(path_mm)


def _targets(photo: Photo, shot: Shot) -> list[str]:
    """The tanks that a player might say it hit, the nearest first."""
    line, hit = shapely.LineString(shot.path_mm), {hit.tank for hit in shot.hits}
    tanks = [t for t in photo.tanks if t.id != shot.shooter and (t.state != "destroyed" or t.id in hit)]
    tanks.sort(key=lambda tank: (tank.id not in hit, line.distance(shapely.Point(tank.at_mm))))
    return [tank.id for tank in tanks[:MOST_TARGETS]]


def shot_view(record: Record, photo: Photo, turn: Turn, shot: Shot) -> View:
    verdict = shot.verdict or "cannot be told"
    title = (verdict if shot.sure or not shot.verdict else f"probably {verdict}").capitalize()
    owners = {tank.id: record.side_name(tank.side) for tank in photo.tanks}
    victims = [f"{owners.get(hit.tank, 'Someone')}'s {hit.tank} is {hit.result}" for hit in shot.hits]
    who = f"{record.side_name(turn.side)} fired" + (f" from {shot.shooter}" if shot.shooter else "")
    look = " Have a look at the paper." if shot.needs_look and shot.decided_by == "referee" else ""
    return {
        "kind": "shot",
        "verdict": shot.verdict,
        "title": title,
        "detail": ". ".join([who, *victims]) + ".",
        "speech": f"{'Overruled. ' if shot.decided_by == 'person' else ''}{title}!{look}",
        "reason": shot.reason,
        "sure": shot.sure,
        "needs_look": bool(look),
        "decided_by": shot.decided_by,
        "card": card_key(record, turn, shot),
        "targets": _targets(photo, shot),
        "paths_mm": [thinned(shot.path_mm)],
    }


def _flag_view(record: Record, turn: Turn | None, flag: Flag, dismissed: bool) -> View:
    title = FLAG_TITLES.get(flag.kind, flag.kind.replace("_", " ").capitalize()) + ("" if flag.sure else "?")
    return {
        "kind": "flag",
        "flag": flag.kind,
        "title": title,
        "detail": flag.message,
        "speech": "" if dismissed else title,
        "sure": flag.sure,
        "dismissed": dismissed,
        "decided_by": "person" if dismissed else "referee",
        "card": card_key(record, turn, flag) if turn and flag.length_mm is not None else None,
        "at_mm": place_of(flag),
        "paths_mm": [thinned(flag.path_mm)],
    }


def _turn_views(record: Record, photo: Photo, turn: Turn) -> Iterator[View]:
    if turn.moves:
        moved = ", ".join(f"{move.tank} {counted(len(move.dashes_mm), 'dash')}" for move in turn.moves)
        yield {
            "kind": "move",
            "title": "Moved",
            "detail": f"{record.side_name(turn.side)} moved {moved}.",
            "sure": True,
            "paths_mm": [thinned(path) for move in turn.moves for path in move.paths_mm],
        }
    yield from (_flag_view(record, turn, flag, True) for flag in turn.dismissed_flags)
    yield from (_flag_view(record, turn, flag, False) for flag in turn.flags)
    if turn.shot:
        yield shot_view(record, photo, turn, turn.shot)


def calls_of(record: Record) -> Iterator[View]:
    """In playing order. `key` names a call and what was said of it, so that each is announced once."""
    for photo in record.photos:
        views: list[tuple[Turn | None, View]] = [(t, v) for t in photo.turns for v in _turn_views(record, photo, t)]
        for turn, view in views + [(None, _flag_view(record, None, flag, False)) for flag in photo.flags]:
            yield view | {
                "key": key_of(photo.id, view["paths_mm"], view["title"], view.get("decided_by")),
                "photo": photo.id,
                "turn": turn.number if turn else None,
                "side": turn.side if turn else None,
            }


def _board(game: Snapshot) -> View | None:
    if game.latest is None:
        return None
    photo = game.record.photos[game.latest]
    assert photo.page is not None
    return {
        "picture": photo.id,
        "size_mm": photo.page.size_mm,
        "tanks": photo.tanks,
        "rocks": game.record.rocks,
        "scale_note": photo.page.scale.note,
    }


def game_view(game: Snapshot) -> View:
    record = game.record
    view = {
        "name": record.name,
        "setting_up": game.is_setting_up,
        "can_undo": game.can_undo,
        "sides": record.sides,
        "next_side": record.next_side,
        "outcome": record.outcome and {"winner": record.outcome.winner, "text": result(record)},
        "board": _board(game),
        "check": game.check and {"grade": game.check.grade, "summary": game.check.summary, "advice": game.check.advice},
        "calls": list(calls_of(record)),
        "notes": record.notes + [f"{photo.file}: {photo.problem}" for photo in record.photos if photo.problem],
    }
    return view | {"key": key_of(view)}
