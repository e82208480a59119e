"""Mending which photos make a game, and their order. A game's names and its ending stay with it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace as changed

from referee.io import store
from referee.io.desk_file import Arranged, address_of, as_arranged
from referee.io.folders import folded
from referee.io.kept import corrections_for, settings_of, zipped_among
from referee.io.piles import Pile
from referee.model.errors import BadRequest
from referee.model.record import Correction
from referee.reading.joining import joined_piles
from referee.report.account import counted
from referee.web.desk.changes import Change, CorrectPhotos, LookAgain, NotePhotos, home_address
from referee.web.desk.desk import Desk
from referee.web.desk.listed import Listed, photos_of

NEW, OUT = "new", "out"


class Move(Struct, frozen=True):
    photos: tuple[str, ...]
    to: str  # a game's id, NEW or OUT
    place: int | None = None  # there; at the end if None


def _ids(games: Iterable[Listed], photos: Sequence[str], folder: Path, only_whole: bool = False) -> list[str]:
    """Of these photos, in their order. A film has one for each frame."""
    found = [
        (address_of(entry, folder), seen.photo_id)
        for game in games
        for entry, seen in zip(game.game.pile.entries, game.game.match.readings, strict=False)
        if not only_whole or (seen.page and not seen.close_up)
    ]
    return list(dict.fromkeys(photo_id for photo in photos for address, photo_id in found if address == photo))


def _noting(desk: Desk, pile: Pile, photo_ids: Sequence[str], notes: store.GameNotes) -> Iterator[Change]:
    if not photo_ids:
        return
    known, own = settings_of(pile).games, store.read_settings(pile.home).games
    if any(known.get(photo, store.GameNotes()) != notes for photo in photo_ids):
        before = {photo: own.get(photo) for photo in photo_ids}
        yield NotePhotos(home_address(desk, pile.home), before, dict.fromkeys(photo_ids, notes))


def _holding(desk: Desk, pile: Pile, corrections: Sequence[Correction], hold: bool = True) -> Iterator[Change]:
    if corrections:
        yield CorrectPhotos(home_address(desk, pile.home), tuple(corrections), zipped_among(pile, corrections), hold)


def _arranging(desk: Desk, arranged: Iterable[Arranged], left_out: tuple[str, ...]) -> Change:
    return desk.setting(arranged=tuple(game for game in arranged if game.photos), left_out=left_out)


def _make(desk: Desk, label: str, *changes: Change) -> None:
    desk.edits.make(label, LookAgain(when_forward=False), *changes, LookAgain(when_forward=True))


def _joined_notes(target: Listed, source: Listed) -> store.GameNotes:
    ours, theirs = target.notes.side_names, source.notes.side_names
    if side := next((side for side in ours if folded(theirs.get(side, ours[side])) != folded(ours[side])), None):
        raise BadRequest(
            f"One side is {ours[side]} in {target.name}, and {theirs[side]} in {source.name}. Correct that first."
        )
    accepted = tuple(dict.fromkeys((*target.notes.accepted, *source.notes.accepted)))
    return changed(target.notes, side_names=theirs | ours, accepted=accepted, day=target.notes.day or source.notes.day)


def _carried(desk: Desk, source: Listed, target: Listed | None, move: Move, order: Sequence[str]) -> list[Correction]:
    """The source's corrections, each on the photo that it is to be on. An ending stays at the end of its `order`."""
    said, latest = source.snapshot.record.corrections, source.snapshot.latest
    if move.to == NEW or latest is None or not (last := _ids([source], order, desk.folder, only_whole=True)[-1:]):
        return said
    moving = {source.snapshot.readings[latest].photo_id}
    moving |= {*_ids([source], move.photos, desk.folder)} if target is not source else set()
    return [changed(one, photo=last[0]) if one.kind == "ending" and one.photo in moving else one for one in said]


def _words_moved(
    desk: Desk, source: Listed, target: Listed | None, move: Move, order: Sequence[str]
) -> tuple[list[Change], list[Change]]:
    """What is written before the desk's file, and what is removed after it, so that a crash loses nothing."""
    pile, moved_ids = source.game.pile, _ids([source], move.photos, desk.folder)
    old, new = source.snapshot.record.corrections, _carried(desk, source, target, move, order)
    added = [*_holding(desk, pile, [one for one in new if one not in old])]
    removed = [one for one in old if one not in new]
    if move.to == NEW and order:  # a game that is split off has other players
        added += _noting(desk, pile, moved_ids, store.GameNotes())
    elif target and target is not source:
        notes, there = target.notes if order else _joined_notes(target, source), target.game.pile
        added += _noting(desk, there, [*(seen.photo_id for seen in target.game.match.readings), *moved_ids], notes)
        going = [one for one in new if one.photo in moved_ids]
        added += _holding(
            desk, there, [one for one in going if one not in corrections_for(there.as_a_part(), moved_ids)]
        )
        removed += going if there.home != pile.home else []
    return added, [*_holding(desk, pile, removed, hold=False)]


def _written_down(desk: Desk, touched: Sequence[Listed]) -> tuple[dict[str, Arranged], list[Change]]:
    """These games as they stand; and those that were sorted from the same photos, or they would be sorted again."""

    def sources(game: Listed) -> set[tuple[Path, Path]]:
        return {(game.game.pile.home, entry.file.folder) for entry in game.game.pile.entries}

    arranged, notes = {game.name: game for game in desk.file.arranged}, list[Change]()
    shared = set().union(*map(sources, touched))
    for game in (game for game in desk.games if sources(game) & shared):
        photos = photos_of(game, desk.folder)
        known = arranged.get(game.name, Arranged(game.name, photos))
        stored = tuple(photo for photo in known.photos if photo not in desk.file.left_out)
        if stored != photos and game in touched and desk.library.busy:
            raise BadRequest("That game is still being read. Try again in a moment.")
        arranged[game.name] = changed(known, kept_with=known.kept_with or photos[0])
        if game.notes != store.GameNotes():
            notes += _noting(desk, game.game.pile, _ids([game], photos, desk.folder), game.notes)
    return arranged, notes


def _free_name(beside: str, photo: str, taken: Sequence[str]) -> str:
    label = f"{beside.partition(' (')[0]} ({PurePosixPath(photo).stem}"
    return next(name for number in count(1) if (name := f"{label}{f', {number}' * (number > 1)})") not in taken)


def _placed(game: Arranged, move: Move, left_out: Sequence[str]) -> Arranged:
    shown = [place for place, photo in enumerate(game.photos) if photo not in left_out]
    at = shown[max(0, move.place)] if move.place is not None and max(0, move.place) < len(shown) else len(game.photos)
    return changed(game, photos=(*game.photos[:at], *move.photos, *game.photos[at:]))


def move(desk: Desk, game_id: str, move: Move) -> str:
    """A photo that is left out keeps its place in its game."""
    with desk.library.changing:
        games, left_out = desk.games, desk.file.left_out
        source, target = desk.game(game_id), next((game for game in games if game.id == move.to), None)
        if not move.photos or not set(move.photos) <= set(photos_of(source, desk.folder)):
            raise BadRequest("Those photos are no longer in that game.")
        if target is None and move.to not in (NEW, OUT):
            raise BadRequest("That game is no longer there.")
        if any(game and game.table for game in (source, target)):
            raise BadRequest("That game is still at its table. Its photos can be arranged after this round.")
        arranged, notes = _written_down(desk, [source, *filter(None, [target])])
        own = arranged[source.name]
        if move.to == OUT:
            left_out += move.photos
        else:
            arranged[source.name] = changed(own, photos=tuple(one for one in own.photos if one not in move.photos))
        if target:
            arranged[target.name] = _placed(arranged[target.name], move, left_out)
        elif move.to == NEW:
            name = _free_name(source.name, move.photos[0], [*arranged, *(game.name for game in games)])
            arranged[name] = Arranged(name, move.photos, own.kept_with)
        order = [photo for photo in arranged[source.name].photos if photo not in left_out]
        added, removed = _words_moved(desk, source, target, move, order)
        what = f"{counted(len(move.photos), 'photo')} of " * (bool(order) or move.to != OUT)
        label = f"{'leaving out' if move.to == OUT else 'moving'} {what}{source.name}"
        _make(desk, label, *notes, *added, _arranging(desk, arranged.values(), left_out), *removed)
        return "Left out. No file is deleted." if move.to == OUT else ""


def renaming_left_out(desk: Desk, renamed: Callable[[str], str]) -> Iterator[Change]:
    """In the games that are left out altogether, which may yet be put back."""
    if names := {game.name for game in desk.file.games_left_out}:
        piles = as_arranged(joined_piles([desk.folder]), desk.folder, changed(desk.file, left_out=()))
        for pile in (pile for pile in piles if pile.name in names):
            known = settings_of(pile).games
            for photo_id in known.keys() & {entry.source().id() for entry in pile.entries if not entry.is_film}:
                players = {side: renamed(name) for side, name in known[photo_id].side_names.items()}
                yield from _noting(desk, pile, [photo_id], changed(known[photo_id], side_names=players))


def _words_put_back(desk: Desk, pile: Pile, was_last: str) -> Iterator[Change]:
    """The notes and the ending that lay on the game's last photo go to the whole `pile`."""
    ids = {address_of(entry, desk.folder): entry.source().id() for entry in pile.entries if not entry.is_film}
    listed = next((game for game in desk.games if game.name == pile.name), None)
    if listed and (latest := listed.snapshot.latest) is not None:
        last_id, notes = listed.snapshot.readings[latest].photo_id, listed.notes
    else:
        last_id = ids.get(was_last, "")
        notes = settings_of(pile).games.get(last_id, store.GameNotes())
    yield from _noting(desk, pile, [*ids.values()], notes) if last_id else ()
    end = address_of(pile.entries[-1], desk.folder)
    if end in ids and end in desk.file.left_out and ids[end] != last_id:
        endings = [one for one in corrections_for(pile, [last_id]) if one.kind == "ending"]
        yield from _holding(desk, pile, [changed(one, photo=ids[end]) for one in endings])
        yield from _holding(desk, pile, endings, hold=False)


def put_back(desk: Desk, photo: str) -> str:
    """Where it was. A game that is left out altogether comes back whole."""
    with desk.library.changing:
        left_out, arranged = desk.file.left_out, desk.file.arranged
        if photo not in left_out:
            raise BadRequest("That photo is not left out.")
        if (game := next((game for game in arranged if photo in game.photos), None)) is None:  # a file of format 1
            name = _free_name(photo.partition("/")[0], photo, [game.name for game in arranged])
            arranged += (game := Arranged(name, (photo,)),)
        back = game.photos if game in desk.file.games_left_out else (photo,)
        file = changed(desk.file, arranged=arranged, left_out=tuple(one for one in left_out if one not in back))
        was_last = next(one for one in reversed(left_out) if one in back)
        piles = [pile for pile in as_arranged(joined_piles([desk.folder]), desk.folder, file) if pile.name == game.name]
        words = [change for pile in piles for change in _words_put_back(desk, pile, was_last)]
        label = f"putting back {game.name if back == game.photos else photo}"
        _make(desk, label, _arranging(desk, arranged, file.left_out), *words)
        return ""
