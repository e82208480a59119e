"""The desk as its page shows it. Decides nothing."""

from dataclasses import asdict
from pathlib import PurePosixPath

from referee.io.desk_file import Pairing, address_of
from referee.io.folders import folded
from referee.model.house_rules import HouseRules
from referee.web.desk.desk import Desk
from referee.web.desk.listed import Listed
from referee.web.desk.queue import queue_of
from referee.web.desk.tables import MOST_TABLES
from referee.web.presets import preset_of
from referee.web.view import View, game_view


def _game_line(game: Listed) -> View:
    summary = game.summary
    return {
        "id": game.id,
        "key": game.key,
        "name": game.name,
        "result": "Playing" if game.table and summary.status in ("unfinished", "no game") else summary.result,
        "status": summary.status,
        "score": ", ".join(f"{side.name} {side.tanks_left}" for side in summary.sides),
        "turns": summary.turns,
        "photos": summary.photos,
        "table": game.table,
    }


def _table_line(desk: Desk, number: int, pairing: Pairing) -> View:
    table = desk.tables.get(number)
    game = table.listed() if table else None
    return {
        "number": number,
        "players": pairing.players,
        "walkover": pairing.walkover,
        "game": game and game.id,
        "problem": table.problem if table else desk.unopened.get(number),
    }


def marks_of_change(desk: Desk) -> object:
    """Cheap to get, and different whenever the state would be."""
    tables = [(table.listed(), table.problem, table.session.is_resumed) for table in desk.tables.values()]
    library = desk.library
    return (
        tables,
        desk.unopened,
        desk.place.problem,
        library.games,
        library.busy,
        library.problem,
        desk.file,
        desk.undos[-1:],
        desk.keys.address,
        desk.keys.stored,
    )


def desk_view(desk: Desk) -> View:
    games, file, keys = desk.games, desk.file, desk.keys
    names = [*file.players, *(side.player for game in games for side in game.summary.sides if side.player)]
    is_resuming = not all(table.session.is_resumed for table in desk.tables.values())
    return {
        "name": desk.folder.name,
        "busy": "Opening the tables' games" if is_resuming else desk.library.busy,
        "problem": desk.place.problem or desk.library.problem,
        "undo": desk.undos[-1][0] if desk.undos else None,
        "games": [*map(_game_line, games)],
        "queue": queue_of(games),
        "standings": [asdict(row) | {"points": row.points, "played": row.played} for row in desk.standings()],
        "names": sorted({folded(name): name for name in reversed(names)}.values(), key=folded),
        "left_out": file.left_out,
        "players": file.players,
        "system": file.system,
        "round": len(file.rounds),
        "has_round_begun": desk.has_round_begun,
        "bye": file.rounds[-1].bye if file.rounds else None,
        "tables": [_table_line(desk, number, pairing) for number, pairing in enumerate(file.pairings, 1)],
        "preset": preset_of(file.house_rules or HouseRules()),
        "address": keys.address,
        "cards_are_stale": None not in (keys.address, keys.stored.cards_at) and keys.address != keys.stored.cards_at,
        "most_tables": MOST_TABLES,
    }


def checking_view(desk: Desk, game: Listed) -> View:
    """One game, with what it takes to name its sides and to arrange its photos."""
    photos: dict[str, View] = {}
    for step, (entry, photo) in enumerate(zip(game.game.pile.entries, game.snapshot.record.photos, strict=False)):
        address = address_of(entry, desk.folder)
        photos.setdefault(
            address, {"address": address, "name": PurePosixPath(address).name, "step": step, "id": photo.id}
        )
    return game_view(game.snapshot) | {
        "id": game.id,
        "version": game.key,
        "at": f"games/{game.id}/",
        "result": _game_line(game)["result"],
        "players": game.notes.side_names,
        "looks": {side.id: side.looks for side in game.summary.sides},
        "photos": [*photos.values()],
    }
