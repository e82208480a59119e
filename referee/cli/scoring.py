"""What `score` prints and writes, for one game or a batch, and its exit status."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import typer

from referee.batch.identity import Photos
from referee.batch.names import PLAYERS, Names, read_names
from referee.batch.run import Job, Scored, finished, one_game_or_piles, scored_by
from referee.cli.progress import Progress
from referee.io import store
from referee.io.desk_file import desks_in
from referee.io.folders import natural_key, without_folders
from referee.io.piles import Pile
from referee.model.errors import BadRequest
from referee.reading.reader import Game, Reader
from referee.report.account import counted, story
from referee.report.own_files import write_own
from referee.report.standings import Desks, standings
from referee.report.summary import ORDERS, GameSummary, games_counted
from referee.runtime.second_process import SecondProcess
from referee.runtime.workers import Workers

INTERRUPTED = 130
MOST_CHECKS_LISTED = 20


def names_from(given: Path | None, out: Path | None, encoding: str | None) -> Names:
    path = given or (out / PLAYERS if out and (out / PLAYERS).exists() else None)
    return read_names(path, encoding) if path else Names()


def _say(text: str) -> None:
    typer.echo(text, err=True)


def _game_line(game: GameSummary) -> str:
    facts = [f"tanks left: {game.tanks_left}"] if game.status != "no game" else []
    facts += ["final sheet only"] if game.final_sheet_only else [counted(game.photos, "photo")]
    order = "" if game.photos == 1 else " as given" if game.ordered_by == "given" else f" by {game.ordered_by}"
    return f"{game.name}: {game.result}; {'; '.join(facts)}{order}."


def _batch_lines(games: Sequence[GameSummary], desks: Desks) -> Iterator[str]:
    if table := standings(games, desks):
        yield "\n      Points  Won  Drawn  Lost  Unfinished  Player"
        for r in table:
            yield f"{r.place:4}  {r.points:6g}  {r.won:3}  {r.drawn:5}  {r.lost:4}  {r.unfinished:10}  {r.player}"
    checks = [f"  {g.name}, {c.where}: {c.what}" for g in games for c in g.checks if c.kind != "close"]
    if checks:
        yield "\nTo check:"
        yield from checks[:MOST_CHECKS_LISTED]
    if len(checks) > MOST_CHECKS_LISTED:
        yield f"  and {len(checks) - MOST_CHECKS_LISTED} more, which the index under --out lists."
    yield f"\n{counted(len(games), 'game')}: {games_counted(games)}"


class Scoring:
    def __init__(self, job: Job, as_json: bool, delimiter: str | None, jobs: int | None) -> None:
        self._job, self._as_json, self._delimiter, self._jobs = job, as_json, delimiter, jobs
        self._progress = Progress()
        self._games: list[GameSummary] = []
        self._links: dict[str, str] = {}
        self._name_lines: set[int] = set()
        self._listed_as: dict[str, tuple[str, Photos]] = {}
        self._photos_by_home: defaultdict[Path, set[str]] = defaultdict(set)
        self._all_well = True

    def run(self, piles: list[Pile], close_ups: Sequence[Path], debug: bool, second: SecondProcess) -> None:
        reader = Reader(progress=self._progress, second=second)
        if debug and self._job.out:
            from referee.report.pictures import write_stages
            from referee.vision.stages import stage_pictures

            out = self._job.out
            reader.stage_viewer = lambda number, flat, layers: write_stages(out, number, stage_pictures(flat, layers))
        with self._progress:
            is_batch = len(piles) != 1 or any(desk.rounds for desk in desks_in(self._job.paths))
            found = piles if is_batch else one_game_or_piles(piles, self._job.request, reader, self._jobs)
            if isinstance(found, Game):
                self._one(found, close_ups, debug)
            elif close_ups or debug or self._job.request.hints.corners_px:
                option = "--close-up" if close_ups else "--debug" if debug else "--corners"
                raise BadRequest(f"{option} is for one game, and there are {len(found)} here.")
            else:
                second.stop()  # each game has a core of its own
                self._many(found, reader)
        self._conclude(is_batch=not isinstance(found, Game))
        raise typer.Exit(0 if self._all_well else 1)

    def _one(self, game: Game, close_ups: Sequence[Path], debug: bool) -> None:
        for path in close_ups:
            game.match.add(path, close_up=True)
        scored = finished(game, self._job, is_alone=True)
        if debug and self._job.out:
            from referee.report.pictures import write_pictures

            write_pictures(scored.record, game.match.sources, game.match.readings, self._job.out, debug=True)
        order = f"{len(game.pile.entries)} photos, {ORDERS[game.pile.ordered_by]}."
        self._take(scored, "", [*([order] if len(game.pile.entries) > 1 else []), *story(scored.record)])

    def _many(self, piles: list[Pile], reader: Reader) -> None:
        try:
            with Workers(self._jobs) as workers:
                for scored in scored_by(workers, piles, self._job, reader):
                    self._take(scored, f"{scored.record.name}: ", [_game_line(scored.summary)])
        except KeyboardInterrupt:
            self._progress.clear()
            _say("\nStopped. Run the same command again to go on: finished games are not read again.")
            raise typer.Exit(INTERRUPTED) from None

    def _take(self, scored: Scored, prefix: str, lines: list[str]) -> None:
        record = scored.record
        self._progress.clear()
        for photo in (photo for photo in record.photos if photo.problem):
            _say(f"{prefix}{photo.file}: {photo.problem}")
        if scored.trouble:
            _say(f"{prefix}{scored.trouble}")
        typer.echo(record.to_json().encode() if self._as_json else "\n".join(lines))
        self._games.append(scored.summary)
        self._name_lines |= scored.name_lines
        if scored.listed_as:
            self._listed_as[record.name] = scored.listed_as
        self._all_well &= record.all_read and not scored.trouble
        if scored.report:
            self._links[record.name] = scored.report
        if scored.home:
            self._photos_by_home[scored.home] |= {photo.id for photo in record.photos}

    def _warnings(self, games: Sequence[GameSummary], is_batch: bool) -> Iterator[str]:
        names = self._job.names
        if is_batch or not self._name_lines:  # one game may well be scored with the names of many
            yield from names.unused(self._name_lines)[: None if is_batch else 1]
        nameless = [g.name for g in games if g.status != "no game" and not all(side.player for side in g.sides)]
        if names.rows and nameless and is_batch:
            yield f"{names.path} does not name every side of: {', '.join(nameless)}."
        for home, photos in self._photos_by_home.items():
            for lost in (c for c in store.read_corrections(home) if c.photo not in photos):
                yield f"{home}: a correction ({lost.kind} {lost.value}) is for a photo that is gone ({lost.photo})."

    def _conclude(self, is_batch: bool) -> None:
        games = sorted(self._games, key=lambda game: natural_key(game.name))
        desks = desks_in(self._job.paths)
        if is_batch and not self._as_json:
            typer.echo("\n".join(_batch_lines(games, desks)))
        for warning in (warnings := [*self._warnings(games, is_batch)]):
            _say(warning)
        if self._job.out:
            self._write(self._job.out, games, desks, warnings, is_batch)

    def _has_written(self, path: Path, content: bytes, write: Callable[[Path, bytes], None] = write_own) -> bool:
        """A file that is the user's, or is open in Excel, must not keep the others from being written."""
        try:
            write(path, content)
        except BadRequest as error:
            _say(str(error))
            self._all_well = False
            return False
        return True

    def _write(
        self, out: Path, games: Sequence[GameSummary], desks: Desks, warnings: list[str], is_batch: bool
    ) -> None:
        from referee.batch import output
        from referee.report.spreadsheets import local_delimiter
        from referee.report.web import index_page

        names = self._job.names
        delimiter = self._delimiter or (names.delimiter if names.delimiter in (",", ";") else local_delimiter()) or ","
        file, has_page = names.path or out / PLAYERS, bool(self._links)
        if is_batch:
            where = f"in the folder “{out.resolve().name}”, beside this page" if file == out / PLAYERS else "of --names"
            naming = (
                f"Players are named in the file {file.name} {where}. Open that file itself, save it, and score again."
            )
            warnings = [without_folders(warning, file, *self._photos_by_home) for warning in warnings]
            links = {name: quote(path) for name, path in self._links.items()}
            has_page = self._has_written(out / output.INDEX, index_page(games, desks, links, warnings, naming))
        for name, content in output.tables_of(games, desks, delimiter).items():
            if is_batch or name != output.STANDINGS:
                self._has_written(out / name, content)
        output.remove_stale(out, self._links.values())
        self._job.identities.write(out, self._listed_as.values())
        listed = [replace(g, name=self._listed_as[g.name][0]) if g.name in self._listed_as else g for g in games]
        rows = names.with_new_games(listed, delimiter) if file == out / PLAYERS else None
        if rows and self._has_written(file, rows, store.write_atomically):
            _say(f"Wrote {file}: fill in the players, save it, and run this again.")
        if has_page:
            _say(f"Wrote {out / (output.INDEX if is_batch else output.REPORT)}")
