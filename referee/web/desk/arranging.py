"""Mending which photos make a game, and their order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace as changed

from referee.batch.scoring import write_notes
from referee.io import store
from referee.io.desk_file import Arranged, DeskFile, address_of
from referee.model.errors import BadRequest
from referee.web.desk.listed import Listed

NEW, OUT = "new", "out"


class Move(Struct, frozen=True):
    photos: tuple[str, ...]
    to: str  # a game's id, NEW or OUT
    place: int | None = None  # there; at the end if None


def photos_of(game: Listed, folder: Path) -> list[str]:
    return list(dict.fromkeys(address_of(entry, folder) for entry in game.game.pile.entries))


def _keep_names(game: Listed, leaving: Sequence[str], folder: Path) -> None:
    """With the photos that stay. A game that is split off has other players."""
    pile, readings = replace(game.game.pile, shares_home=True), game.game.match.readings
    if readings and game.notes != store.GameNotes():
        write_notes(replace(game.game, pile=pile), game.notes)
        gone = {r.photo_id for e, r in zip(pile.entries, readings, strict=True) if address_of(e, folder) in leaving}
        if len(gone) < len(readings):
            settings = store.read_settings(pile.home)
            kept = {photo: notes for photo, notes in settings.games.items() if photo not in gone}
            store.write_settings(pile.home, changed(settings, games=kept))


def moved(desk: DeskFile, games: Sequence[Listed], source: Listed, move: Move, folder: Path) -> DeskFile:
    """The other games of the same folders are written down as they stand, or they would all be sorted again."""
    target = next((game for game in games if game.id == move.to), None)
    if not move.photos or not set(move.photos) <= set(photos_of(source, folder)):
        raise BadRequest("Those photos are no longer in that game.")
    if target is None and move.to not in (NEW, OUT):
        raise BadRequest("That game is no longer there.")
    if any(game and game.table for game in (source, target)):
        raise BadRequest("That game is still at its table. Its photos can be arranged after this round.")
    homes = {game.game.pile.home for game in (source, target) if game}
    orders = {game.name: [*game.photos] for game in desk.arranged}
    for game in (game for game in games if game.game.pile.home in homes):
        orders.setdefault(game.name, photos_of(game, folder))
        _keep_names(game, move.photos if game is source and game is not target else (), folder)
    orders = {name: [photo for photo in photos if photo not in move.photos] for name, photos in orders.items()}
    if target:
        place = len(orders[target.name]) if move.place is None else max(0, move.place)
        orders[target.name][place:place] = move.photos
    elif move.to == NEW:
        orders[_free_name(source.name, move.photos[0], [*orders, *(game.name for game in games)])] = [*move.photos]
    arranged = tuple(Arranged(name, tuple(photos)) for name, photos in orders.items() if photos)
    return changed(desk, arranged=arranged, left_out=(*desk.left_out, *(move.photos if move.to == OUT else ())))


def _free_name(beside: str, photo: str, taken: Sequence[str]) -> str:
    label = f"{beside.partition(' (')[0]} ({PurePosixPath(photo).stem}"
    return next(name for number in count(1) if (name := f"{label}{f', {number}' * (number > 1)})") not in taken)


def put_back(desk: DeskFile, photo: str) -> DeskFile:
    """As a game of its own, from where it can be moved."""
    if photo not in desk.left_out:
        raise BadRequest("That photo is not left out.")
    name = _free_name(photo.partition("/")[0], photo, [game.name for game in desk.arranged])
    left_out = tuple(other for other in desk.left_out if other != photo)
    return changed(desk, arranged=(*desk.arranged, Arranged(name, (photo,))), left_out=left_out)
