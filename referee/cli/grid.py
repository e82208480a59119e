"""`grid play` and `grid check`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from referee.cli.options import check_exist, prepare_out
from referee.cli.table import ProfileName, lens_called
from referee.model.errors import BadRequest, UnusablePhoto

if TYPE_CHECKING:
    from referee.grid.board import Board
    from referee.grid.check import Checked

app = typer.Typer(no_args_is_help=True, help="TANK! 3.x, the grid edition.")


def _board_in(photo: Path, profile: str | None) -> tuple["Board", str]:
    """The position, and what the players should know of its reading."""
    from referee.grid.account import doubts
    from referee.grid.board import SIDES, Board
    from referee.grid.check import check
    from referee.io.source import as_source
    from referee.vision.page.straighten import seen_through

    read = check([seen_through(as_source(photo), lens_called(profile))]).record.photos[0]
    if read.board is None:
        raise UnusablePhoto(read.problem)
    board = Board(tuple(read.board))
    if not any(board.holding(side) for side in SIDES):
        raise UnusablePhoto("There are no tanks on this board. Draw them, and take the photo again.")
    return board, f"Read from {read.file}. {doubts(read)}".strip()


@app.command()
def play(
    photo: Annotated[
        Path | None, Option("--from", metavar="PHOTO", help="Go on with the paper game in this photo.")
    ] = None,
    profile: ProfileName = None,
) -> None:
    """Play, two at one terminal."""
    from referee.grid.board import OPENING
    from referee.grid.terminal.play import play as run

    check_exist([photo] if photo else [], files_only=True)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadRequest("`grid play` needs a terminal for its keys and its screen; it cannot be piped.")
    try:
        board, news = _board_in(photo, profile) if photo else (OPENING, "")
    except UnusablePhoto as problem:
        typer.echo(f"{photo}: {problem}", err=True)
        raise typer.Exit(1) from None
    run(board, news)


def _draw(game: "Checked", out: Path, is_alone: bool) -> None:
    from referee.batch.output import slug_of
    from referee.grid.picture import write_pictures

    folder = out / "boards" if is_alone else out / "boards" / slug_of(game.record.name)
    if written := [*write_pictures(game.evidence, game.steps, game.record.photos, folder)]:
        typer.echo(f"Wrote {written[0] if len(written) == 1 else folder}", err=True)


@app.command()
def check(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="One photo, a game's photos in order, or a folder, PDF or zip of them."),
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of words.")] = False,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Save pictures of what the referee saw here.")] = None,
    profile: ProfileName = None,
) -> None:
    """Read a hand-ruled board, and rule on each turn of a game."""
    from referee.cli.running import with_progress
    from referee.grid.account import story
    from referee.grid.check import check as checked_game
    from referee.grid.photos import games_in
    from referee.vision.page.straighten import seen_through

    lens, all_read = lens_called(profile), True
    games = [(name, [seen_through(photo, lens) for photo in photos]) for name, photos in games_in(paths)]
    prepare_out(out)
    for name, photos in games:
        game = checked_game(with_progress(photos, len(photos), f"Reading {name}"), name, out is not None)
        for photo in game.record.photos:
            if photo.problem:
                typer.echo(f"{photo.file}: {photo.problem}", err=True)
        heading = [f"== {name} =="] if len(games) > 1 else []
        typer.echo(game.record.to_json().encode() if as_json else "\n".join([*heading, *story(game.record)]))
        if out is not None:
            _draw(game, out, is_alone=len(games) == 1)
        all_read &= game.record.all_read
    if not all_read:
        raise typer.Exit(1)
