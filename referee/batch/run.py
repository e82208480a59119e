"""Scores every pile. One game is scored in this process; several are shared among the cores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from referee.batch.identity import Identities, Photos, place_of
from referee.batch.names import Names
from referee.batch.scoring import Request, failed, notes_of, read_pile, record_of, with_settings
from referee.io.piles import Pile
from referee.model.errors import BadRequest
from referee.model.record import Record
from referee.reading import remembered
from referee.reading.reader import MANY_PHOTOS, Game, Reader, fault_in, in_claimed_order, ink_map_or_none
from referee.report.summary import GameSummary, summary_of
from referee.runtime.workers import Workers

KILLED = "The referee crashed on this game, perhaps for want of memory. Score it alone to see why."


@dataclass(frozen=True)
class Job:
    request: Request = field(default_factory=Request)
    names: Names = field(default_factory=Names)
    out: Path | None = None
    paths: Sequence[Path] = ()  # as they were given, and the options that bear on a ruling: for reports to quote
    options: Sequence[str] = ()
    identities: Identities = field(default_factory=Identities)


@dataclass(frozen=True)
class Scored:
    record: Record
    summary: GameSummary
    home: Path | None = None  # if other games keep their corrections there too
    name_lines: frozenset[int] = frozenset()  # those of the names file that it used
    listed_as: tuple[str, Photos] | None = None  # its name in that file, and its photos
    report: str | None = None  # its path within the output folder
    trouble: str | None = None  # why there is no report


def finished(game: Game, job: Job, is_alone: bool) -> Scored:
    """Ruled on, named, and reported."""
    unnamed = record_of(game, job.request)
    photos = {seen.photo_id: place_of(e) for e, seen in zip(game.pile.entries, game.match.readings, strict=False)}
    filled_in = (one for one in job.identities.names_of(unnamed.name, photos) if job.names.rows_for(one, unnamed.sides))
    name = next(filled_in, None) or job.identities.free_name(unnamed.name, photos)
    rows = job.names.rows_for(name, unnamed.sides)
    listed = {side: row.player for side, row in rows.items()}
    record = record_of(game, job.request, listed) if listed else unnamed
    notes, labels = notes_of(game), {side.id: side.name for side in unnamed.sides}
    summary = summary_of(record, notes.side_names | listed, labels, notes.accepted, notes.day)
    home = game.pile.home if game.pile.shares_home and not game.pile.is_listed else None
    scored = Scored(record, summary, home, frozenset(row.line for row in rows.values()), (name, photos))
    if job.out is None:
        return scored
    from referee.batch.command import correcting
    from referee.batch.output import write_report

    try:
        command = correcting(game.pile, job.paths, job.options)
        return replace(scored, report=write_report(job.out, game.match, record, summary, command, is_alone))
    except Exception as error:  # the result stands, with or without its report
        return replace(scored, trouble=str(error) if isinstance(error, BadRequest) else fault_in("report", error))


def _failure(error: BaseException | str, pile: Pile) -> Scored:
    record = failed(pile, error)
    return Scored(record, summary_of(record))


def _scored_or_split(job: Job, pile: Pile) -> Scored | list[Pile]:
    try:
        game = read_pile(pile, job.request)
        return finished(game, job, is_alone=False) if isinstance(game, Game) else game
    except Exception as error:
        return _failure(error, pile)


def is_large(pile: Pile) -> bool:
    return len(pile.entries) > MANY_PHOTOS and not pile.is_settled


def _sorting_on(workers: Workers, reader: Reader) -> Reader:
    return replace(
        reader, ink_mapper=lambda entries, hints: workers.map(partial(ink_map_or_none, hints), entries, lambda _: None)
    )


def sorted_by(workers: Workers, pile: Pile, request: Request, reader: Reader) -> list[Pile]:
    """A large pile's games. Mapping its photos takes every core."""
    pile, hints = with_settings(pile, request)
    if pile.is_settled:
        return [pile]
    key = remembered.key_of(pile, hints)
    if not request.refresh and isinstance(known := remembered.recall(key, pile, hints), list):
        return known
    reader = replace(_sorting_on(workers, reader), hints=hints)
    games = reader.sorted(in_claimed_order(reader.without_films(pile)))
    remembered.remember(key, pile, games)
    return games


def scored_by(workers: Workers, piles: Sequence[Pile], job: Job, reader: Reader) -> Iterator[Scored]:
    """In the order of the piles; but the games of one that has to be split come last."""
    job = replace(job, request=replace(job.request, use_cache=True))
    waiting: list[Pile] = []
    for pile in piles:
        try:
            waiting += sorted_by(workers, pile, job.request, reader) if is_large(pile) else [pile]
        except Exception as error:
            yield _failure(error, pile)
    done, total = 0, len(waiting)
    while waiting:
        reader.progress("Scoring games", done, total)
        this_round, waiting = waiting, []
        for result in workers.map(partial(_scored_or_split, job), this_round, partial(_failure, KILLED)):
            if isinstance(result, Scored):
                done += 1
                yield result
            else:
                waiting += result
                total += len(result) - 1
            reader.progress("Scoring games", done, total)


def one_game_or_piles(piles: list[Pile], request: Request, reader: Reader, jobs: int | None) -> Game | list[Pile]:
    """The game, read, if that is all there is; otherwise the piles of a batch."""
    if len(piles) > 1:
        return piles
    with Workers(jobs) as workers:
        return read_pile(piles[0], request, _sorting_on(workers, reader) if is_large(piles[0]) else reader)
