"""What the commands do, as functions. A photo is a path, or an array as OpenCV gives it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from referee.io import cache_folder
from referee.io.source import PhotoLike
from referee.match import Match
from referee.model.errors import BadRequest
from referee.model.house_rules import HouseRules
from referee.model.play import Dispute
from referee.model.record import Correction, Point, Record
from referee.reading.ahead import read_ahead
from referee.vision.framing import Hints
from referee.vision.page.quads import clockwise
from referee.vision.page.size import parse_paper

if TYPE_CHECKING:
    from referee.batch.scoring import Request
    from referee.reading import reader as reading

Game = str | os.PathLike[str] | Iterable[PhotoLike]


def hints_from(paper: str | None, corners: Sequence[Point] | None) -> Hints:
    given = None if corners is None else tuple((x, y) for x, y in clockwise(corners).tolist())
    return Hints(parse_paper(paper) if paper else None, given)


def _request(paper: str | None, corners: Sequence[Point] | None, house_rules: HouseRules | None) -> "Request":
    from referee.batch.scoring import Request

    return Request(hints_from(paper, corners), msgspec.structs.asdict(house_rules) if house_rules else {})


def _game_at(path: Path, request: "Request") -> "reading.Game":
    from referee.batch.run import one_game_or_piles
    from referee.reading.joining import games_in
    from referee.reading.reader import Reader

    cache_folder.prune()
    found = one_game_or_piles(games_in([path], request.hints), request, Reader(), jobs=1)
    if not isinstance(found, list):
        return found
    # A PDF or an archive among the photos is a pile of its own, and only reading it shows whether it is a game.
    read = (one_game_or_piles([pile], request, Reader(), jobs=1) for pile in found)
    games = list(islice((one for one in read if isinstance(one, list) or len(one.match.record().sides) > 1), 2))
    if len(games) != 1 or isinstance(games[0], list):
        raise BadRequest(f"{path} holds {len(found)} games. Use score_all.")
    return games[0]


def read(game: Game, *, paper: str | None = None, corners: Sequence[Point] | None = None) -> Match:
    """Reads one game. The match can then be ruled on as often as wanted.

    A folder, PDF, zip or video is put in order as `referee score` does it; a sequence of photos is taken as given.
    """
    if isinstance(game, str | os.PathLike):
        return _game_at(Path(game), _request(paper, corners, None)).match
    if not isinstance(game, Iterable):
        raise BadRequest(f"A game is a path or a sequence of photos, not {type(game).__name__}.")
    match = Match(hints_from(paper, corners))
    for _ in read_ahead(match, game):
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
    """The story of a whole game: the map, then a photo after each turn. Corrections kept with it are applied first."""
    if not isinstance(game, str | os.PathLike):
        if not (match := read(game, paper=paper, corners=corners)).readings:
            raise BadRequest("There are no photos to score.")
        return match.record(house_rules, corrections)
    from referee.batch.scoring import record_of

    request = _request(paper, corners, house_rules)
    return record_of(_game_at(Path(game), request), request, more=tuple(corrections))


def score_all(
    *paths: str | os.PathLike[str],
    paper: str | None = None,
    house_rules: HouseRules | None = None,
    jobs: int | None = 1,
) -> Iterator[Record]:
    """Every game under these paths. With `jobs` over 1, or None for every core, call it under a `__main__` guard."""
    from referee.batch.run import Job, scored_by
    from referee.reading.joining import games_in
    from referee.reading.reader import Reader
    from referee.runtime.workers import Workers

    cache_folder.prune()
    piles, job = (
        games_in([*map(Path, paths)], hints_from(paper, None), jobs=jobs) if paths else [],
        Job(_request(paper, None, house_rules)),
    )
    with Workers(jobs) as workers:
        yield from (scored.record for scored in scored_by(workers, piles, job, Reader()))


def is_a_dispute(match: Match) -> bool:
    """Whether it is one photo of the sheet, and at most close-ups of it."""
    return all(reading.close_up for reading in match.readings[1:])


def judged(match: Match, house_rules: HouseRules | None, shot: int | None, at: Point | None) -> Record:
    """The ruling on a match of one photo or two, and any close-ups."""
    if is_a_dispute(match) or ((shot, at) != (None, None) and match.readings[1].problem):
        from referee.replay import replay

        return replay(match.readings, (), house_rules, dispute=Dispute(shot, at))
    if (shot, at) != (None, None):
        raise BadRequest("A shot can be picked only in a single photo; with two, the new stroke is the shot.")
    record = match.record(house_rules)
    record.final_sheet_only = False
    if match.readings[0].problem:
        record.outcome = None
        record.notes.append("The earlier photo could not be read, so there is nothing to compare with.")
    return record


def check_pick(shot: int | None, at: Point | None) -> None:
    if shot is not None and at is not None:
        raise BadRequest("Pick the shot by its number or by a pixel, not both.")


def judge(
    photo: PhotoLike,
    after: PhotoLike | None = None,
    *,
    shot: int | None = None,
    at: Point | None = None,
    close_ups: Iterable[PhotoLike] = (),
    paper: str | None = None,
    corners: Sequence[Point] | None = None,
    house_rules: HouseRules | None = None,
) -> Record:
    """What was drawn between two photos. From one: every shot, or number `shot`, or the one through pixel `at`.

    `close_ups` measure the spot again, and so does an `after` that shows only a small part of the sheet.
    """
    check_pick(shot, at)
    match = read([photo] if after is None else [photo, after], paper=paper, corners=corners)
    for close_up in close_ups:
        match.add(close_up, close_up=True)
    return judged(match, house_rules, shot, at)


def scan(photo: PhotoLike, *, paper: str | None = None, corners: Sequence[Point] | None = None) -> Record:
    """How one photo is read: the page, the rocks and the tanks."""
    match = Match(hints_from(paper, corners))
    match.add(photo, lenient=True)
    return match.record()
