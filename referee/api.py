"""What the commands do, as functions. A photo is a path, or an array as OpenCV gives it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from referee.errors import BadRequest
from referee.house_rules import HouseRules
from referee.match import Match
from referee.page.size import parse_paper
from referee.photos.folders import photos_in
from referee.photos.source import PhotoLike, printable
from referee.record import Correction, Point, Record
from referee.rules.lone_photo import rule_on_photo
from referee.seeing.framing import Hints, clockwise

Game = str | os.PathLike[str] | Iterable[PhotoLike]


def hints_from(paper: str | None, corners: Sequence[Point] | None) -> Hints:
    given = None if corners is None else tuple((x, y) for x, y in clockwise(corners).tolist())
    return Hints(parse_paper(paper) if paper else None, given)


def photos_of(game: Game) -> tuple[str, list[PhotoLike]]:
    """A game's name and its photos in order."""
    if not isinstance(game, str | os.PathLike):
        return "", list(game)
    path = Path(game)
    if not path.exists():
        raise BadRequest(f"{path}: no such file or folder.")
    photos: list[PhotoLike] = [*photos_in(path)] if path.is_dir() else [path]
    if not photos:
        raise BadRequest(f"{path}: there are no photos in this folder.")
    return printable(path.resolve().name), photos


def read(game: Game, *, paper: str | None = None, corners: Sequence[Point] | None = None) -> Match:
    """Reads a folder or a sequence of photos. The match can then be ruled on as often as wanted."""
    name, photos = photos_of(game)
    match = Match(hints_from(paper, corners), name=name)
    for _ in match.add_each(photos):
        pass
    return match


def score(
    game: Game,
    *,
    paper: str | None = None,
    corners: Sequence[Point] | None = None,
    house_rules: HouseRules | None = None,
    corrections: Sequence[Correction] = (),
) -> Record:
    """The story of a whole game: the map, then a photo after each turn."""
    return read(game, paper=paper, corners=corners).record(house_rules, corrections)


def judged(match: Match, house_rules: HouseRules | None, shot: int | None, at: Point | None) -> Record:
    """The ruling on a match of one photo or two."""
    if len(match.readings) == 1:
        return rule_on_photo(match.readings[0], house_rules or HouseRules(), shot, at)
    record = match.record(house_rules)
    record.final_sheet_only = False
    if match.readings[0].problem:
        record.outcome = None
        record.notes.append("The earlier photo could not be read, so there is nothing to compare with.")
    return record


def check_pick(photo_count: int, shot: int | None, at: Point | None) -> None:
    if shot is not None and at is not None:
        raise BadRequest("Pick the shot by its number or by a pixel, not both.")
    if photo_count > 1 and (shot is not None or at is not None):
        raise BadRequest("A shot can be picked only in a single photo; with two, the new stroke is the shot.")


def judge(
    photo: PhotoLike,
    after: PhotoLike | None = None,
    *,
    shot: int | None = None,
    at: Point | None = None,
    paper: str | None = None,
    corners: Sequence[Point] | None = None,
    house_rules: HouseRules | None = None,
) -> Record:
    """What was drawn between two photos. From one: every shot, or number `shot`, or the one through pixel `at`."""
    photos = [photo] if after is None else [photo, after]
    check_pick(len(photos), shot, at)
    return judged(read(photos, paper=paper, corners=corners), house_rules, shot, at)


def scan(photo: PhotoLike, *, paper: str | None = None, corners: Sequence[Point] | None = None) -> Record:
    """How one photo is read: the page, the rocks and the tanks."""
    match = Match(hints_from(paper, corners))
    match.add(photo, lenient=True)
    return match.record()
