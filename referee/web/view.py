"""A game as the page shows and speaks it. Decides nothing."""

import hashlib
from collections.abc import Iterator
from typing import Any

import msgspec
import shapely

from referee.model.correcting import place_of
from referee.model.record import Correction, Flag, Photo, Record, Shot, Turn
from referee.report.account import counted, result
from referee.report.corrections import told
from referee.report.summary import summary_of
from referee.report.words import explained
from referee.web.presets import preset_of
from referee.web.snapshot import Snapshot

View = dict[str, Any]

TO_DO = {
    "destroyed": "Scribble {} out.",
    "disabled": "Draw smoke beside {}. It can fire but not move.",
    "blocked": "The rock stopped it. There is nothing to draw.",
    "missed": "There is nothing to draw.",
}
FOUL_TO_DO = "The mark counts as drawn. Protest, or allow it."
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


def _targets(record: Record, photo: Photo, shot: Shot) -> list[str]:
    """The tanks that a player might say it hit, the nearest first. It may have made a wreck of one."""
    line, hit = shapely.LineString(shot.path_mm), {hit.tank for hit in shot.hits}
    before = record.photos[max(0, record.photos.index(photo) - 1)]
    wrecks = {tank.id for tank in before.tanks if tank.state == "destroyed"} - hit
    tanks = [tank for tank in photo.tanks if tank.id != shot.shooter and tank.id not in wrecks]
    tanks.sort(key=lambda tank: (tank.id not in hit, line.distance(shapely.Point(tank.at_mm))))
    return [tank.id for tank in tanks]


def _what_to_do(shot: Shot) -> str:
    steps = [TO_DO[hit.result].format(hit.tank) for hit in shot.hits]
    return " ".join(steps) or TO_DO.get(shot.verdict or "", "")


def shot_view(record: Record, photo: Photo, turn: Turn, shot: Shot) -> View:
    verdict = shot.verdict or "cannot be told"
    title = (verdict if shot.sure or not shot.verdict else f"probably {verdict}").capitalize()
    owners = {tank.id: record.side_name(tank.side) for tank in photo.tanks}
    victims = [f"{owners.get(hit.tank, 'Someone')}'s {hit.tank} is {hit.result}" for hit in shot.hits]
    who = f"{record.side_name(turn.side)} fired" + (f" from {shot.shooter}" if shot.shooter else "")
    look = " Have a look at the paper." if shot.needs_look and shot.decided_by == "referee" else ""
    words = explained(shot, record.house_rules)
    then = f" {_what_to_do(shot)}" if shot.hits else ""
    return {
        "kind": "shot",
        "verdict": shot.verdict,
        "title": title,
        "detail": ". ".join([who, *victims]) + ".",
        "speech": f"{'Overruled. ' if shot.decided_by == 'person' else ''}{title}!{look}{then}",
        "reason": f"{words.plain} {words.ruling}".strip(),
        "sure": shot.sure,
        "needs_look": bool(look),
        "decided_by": shot.decided_by,
        "card": card_key(record, turn, shot),
        "targets": _targets(record, photo, shot),
        "hits": shot.hits,
        "to_do": _what_to_do(shot),
        "paths_mm": [thinned(shot.path_mm)],
    }


def _flag_view(record: Record, turn: Turn | None, flag: Flag, dismissed: bool) -> View:
    title = FLAG_TITLES.get(flag.kind, flag.kind.replace("_", " ").capitalize()) + ("" if flag.sure else "?")
    spoken = f"{title}{'.' * flag.sure}"
    return {
        "kind": "flag",
        "flag": flag.kind,
        "title": title,
        "detail": flag.message,
        "speech": "" if dismissed else f"{record.side_name(turn.side)}: {spoken}" if turn and turn.side else spoken,
        "to_do": "" if dismissed or flag.kind == "played_differently" else FOUL_TO_DO,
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
            "to_do": "" if turn is not record.turns[-1] or record.next_side != turn.side else "Now fire.",
            "paths_mm": [thinned(path) for move in turn.moves for path in move.paths_mm],
        }
    yield from (_flag_view(record, turn, flag, True) for flag in turn.dismissed_flags)
    yield from (_flag_view(record, turn, flag, False) for flag in turn.flags)
    if turn.shot:
        yield shot_view(record, photo, turn, turn.shot)


def _word_view(record: Record, correction: Correction) -> View:
    word = told(record, correction)
    is_lost = correction in record.unmatched_corrections
    return {
        "kind": "word",
        "title": "Turn over" if correction.kind == "end_of_turn" else "Decided",
        "detail": f"{word.words}.{' This no longer matches anything on the page.' * is_lost}",
        "sure": True,
        "decided_by": "person",
        "key": key_of(correction),
        "photo": correction.photo,
        "turn": word.turn,
        "side": correction.value if correction.kind == "end_of_turn" else None,
        "paths_mm": [[word.at_mm]] if word.at_mm else [],
    }


def calls_of(record: Record) -> Iterator[View]:
    """In playing order. `key` names a call and what was said of it, so that each is announced once."""
    words = [_word_view(record, correction) for correction in dict.fromkeys(record.corrections)]
    for photo in record.photos:
        views: list[tuple[Turn | None, View]] = [(t, v) for t in photo.turns for v in _turn_views(record, photo, t)]
        for turn, view in views + [(None, _flag_view(record, None, flag, False)) for flag in photo.flags]:
            yield view | {
                "key": key_of(photo.id, view["paths_mm"], view["title"], view.get("decided_by"), view.get("hits")),
                "photo": photo.id,
                "turn": turn.number if turn else None,
                "side": turn.side if turn else None,
            }
        yield from (word for word in words if word["photo"] == photo.id)
        words = [word for word in words if word["photo"] != photo.id]
    yield from words


def board_view(record: Record, photo: Photo) -> View:
    assert photo.page is not None
    return {
        "picture": photo.id,
        "lie": key_of(photo.page),  # one photo lies different ways up in different games
        "size_mm": photo.page.size_mm,
        "tanks": photo.tanks,
        "rocks": record.rocks,
        "scale_note": photo.page.scale.note,
    }


def _outcome(record: Record) -> View | None:
    if (outcome := record.outcome) is None:
        return None
    why = {"named": "The players say so.", "time": "Time was called.", "stalemate": "Nobody can move or hit."}
    return {
        "winner": outcome.winner,
        "text": result(record),
        "headline": (f"{record.side_name(outcome.winner)} wins" if outcome.winner else "A draw") + "?!"[outcome.sure],
        "why": why.get(outcome.reason, "") if outcome.sure else "That rests on an unsure call.",
    }


def unequal_armies(record: Record) -> str | None:
    tanks = record.photos[-1].tanks if record.photos else []
    counts = {side.id: sum(tank.side == side.id for tank in tanks) for side in record.sides}
    if len(set(counts.values())) < 2:
        return None
    each = " and ".join(f"{record.side_name(side)} has {counted(count, 'tank')}" for side, count in counts.items())
    return f"The armies are unequal: {each}."


def game_view(game: Snapshot) -> View:
    record = game.record
    view = {
        "name": record.name,
        "setting_up": game.is_setting_up,
        "can_undo": game.undo is not None,
        "undo": game.undo,
        "redo": game.redo,
        "sides": record.sides,
        "tally": {side.id: {"shots": side.shots, "hits": side.hits} for side in summary_of(record).sides},
        "next_side": record.next_side,
        "may_hold_fire": record.house_rules.firing_optional and record.house_rules.take_turns,
        "preset": preset_of(record.house_rules),
        "outcome": _outcome(record),
        "board": None if game.latest is None else board_view(record, record.photos[game.latest]),
        "unequal": unequal_armies(record),
        "check": game.check and {"grade": game.check.grade, "summary": game.check.summary, "advice": game.check.advice},
        "calls": list(calls_of(record)),
        "notes": record.notes + [f"{photo.file}: {photo.problem}" for photo in record.photos if photo.problem],
    }
    return view | {"key": key_of(view)}


def replay_view(game: Snapshot) -> View:
    """The game, with the board after each photo."""
    photos = [photo for photo in game.record.photos if photo.page and photo.role != "close_up"]
    return game_view(game) | {"boards": [board_view(game.record, photo) for photo in photos]}
