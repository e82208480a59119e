"""One pile, from its files to its record: with what is stored beside it, the players' names, and the cache."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec.structs import replace as changed

from referee.io import store
from referee.io.folders import without_folders
from referee.io.kept import corrections_for, settings_of
from referee.io.piles import Pile
from referee.io.rules_file import rules_with
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.record import Correction, Photo, Record
from referee.reading import remembered
from referee.reading.frames import on_these_frames
from referee.reading.reader import Game, Reader, fault_in
from referee.vision.framing import Hints


@dataclass(frozen=True)
class Request:
    """What the user asked of every game. It overrides what is stored with one."""

    hints: Hints = field(default_factory=Hints)
    given_rules: Mapping[str, Any] = field(default_factory=dict)  # by field of HouseRules
    keep_order: bool = False
    use_cache: bool = False  # for readings; how a pile divides into games is always kept
    refresh: bool = False  # read again even what is cached


def with_settings(pile: Pile, request: Request) -> tuple[Pile, Hints]:
    settings, given = settings_of(pile), request.hints
    hints = replace(
        given,
        paper_mm=given.paper_mm or settings.paper_mm,
        corners_px=given.corners_px or settings.corners_px,
        lens=given.lens or settings.lens,
    )
    if settings.in_order:
        pile = replace(pile, ordered_by="given")
    return replace(pile, is_settled=pile.is_settled or settings.in_order or request.keep_order), hints


def read_pile(pile: Pile, request: Request, reader: Reader | None = None) -> Game | list[Pile]:
    pile, hints = with_settings(pile, request)
    reader = replace(reader or Reader(), hints=hints)
    key = remembered.key_of(pile, hints)  # taken first, so that a photo changed meanwhile is read again
    known = None if request.refresh else remembered.recall(key, pile, hints)
    if isinstance(known, list) or (known and request.use_cache):
        return known
    result = reader.read(pile)
    if not isinstance(result, Game) or (request.use_cache and not result.has_fault):
        remembered.remember(key, pile, result)
    return result


def corrections_of(game: Game) -> list[Correction]:
    return corrections_for(game.pile, {reading.photo_id for reading in game.match.readings})


def notes_of(game: Game) -> store.GameNotes:
    """With the names that the players gave at the table, under any that were given at a desk."""
    settings = settings_of(game.pile)
    found = (settings.games[seen.photo_id] for seen in game.match.readings if seen.photo_id in settings.games)
    notes = next(found, store.GameNotes())
    names = {side: name for side, name in (settings.side_names | notes.side_names).items() if name}
    return changed(notes, side_names=names, day=settings.day or notes.day)


def write_notes(game: Game, notes: store.GameNotes) -> None:
    """Under each of its photos, so that they outlast any one being left out."""
    settings, photos = store.read_settings(game.pile.home), [seen.photo_id for seen in game.match.readings]
    if (game.pile.home / store.LIVE).exists() and not game.pile.shares_home:  # where its own page may rename them
        settings = changed(settings, side_names={side: name for side, name in notes.side_names.items() if name})
        notes = changed(notes, side_names={})
    store.write_settings(game.pile.home, changed(settings, games=settings.games | dict.fromkeys(photos, notes)))


def rules_of(pile: Pile, request: Request) -> HouseRules:
    return rules_with(request.given_rules, settings_of(pile).house_rules)


def record_of(
    game: Game, request: Request, players: Mapping[str, str] | None = None, more: tuple[Correction, ...] = ()
) -> Record:
    corrections = [*on_these_frames(corrections_of(game), game.match.readings), *more]
    record = game.match.record(
        rules_of(game.pile, request), corrections, {**notes_of(game).side_names, **(players or {})}
    )
    record.name, record.ordered_by = game.pile.name, game.pile.ordered_by
    return record


def failed(pile: Pile, error: BaseException | str) -> Record:
    """The record of a game that could not be scored at all."""
    problem = str(error) if isinstance(error, BadRequest | str) else fault_in("game", error)
    problem = without_folders(problem, pile.home)
    photos = [
        Photo(id=entry.source().id(), file=entry.name, role="turn" if number else "map", problem=problem)
        for number, entry in enumerate(pile.entries)
    ]
    return Record(name=pile.name, house_rules=HouseRules(), photos=photos, ordered_by=pile.ordered_by)
