"""One pile, from its files to its record: with what is stored beside it, the players' names, and the cache."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from referee.io import store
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


def _settings(pile: Pile) -> store.Settings:
    settings = store.read_settings(pile.home)
    if pile.shares_home:  # these two speak of a folder that is exactly one game
        return store.Settings(
            side_names=settings.side_names if pile.is_listed else {},
            house_rules=settings.house_rules,
            paper_mm=settings.paper_mm,
            lens=settings.lens,
        )
    return settings


def with_settings(pile: Pile, request: Request) -> tuple[Pile, Hints]:
    settings, given = _settings(pile), request.hints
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
    stored, photos = store.read_corrections(game.pile.home), {reading.photo_id for reading in game.match.readings}
    return [correction for correction in stored if correction.photo in photos or not game.pile.shares_home]


def side_names_of(pile: Pile) -> dict[str, str]:
    """As the players gave them at the table."""
    return _settings(pile).side_names


def record_of(
    game: Game, request: Request, players: Mapping[str, str] | None = None, more: tuple[Correction, ...] = ()
) -> Record:
    settings = _settings(game.pile)
    names = {**settings.side_names, **(players or {})}
    rules = rules_with(request.given_rules, settings.house_rules)
    record = game.match.record(rules, [*on_these_frames(corrections_of(game), game.match.readings), *more], names)
    record.name, record.ordered_by = game.pile.name, game.pile.ordered_by
    return record


def failed(pile: Pile, error: BaseException | str) -> Record:
    """The record of a game that could not be scored at all."""
    problem = str(error) if isinstance(error, BadRequest | str) else fault_in("game", error)
    photos = [
        Photo(id=entry.source().id(), file=entry.name, role="turn" if number else "map", problem=problem)
        for number, entry in enumerate(pile.entries)
    ]
    return Record(name=pile.name, house_rules=HouseRules(), photos=photos, ordered_by=pile.ordered_by)
