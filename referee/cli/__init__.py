"""The `referee` command. Each command imports what it needs when it runs, so that help is instant."""

import sys

import typer

from referee import __version__
from referee.cli import calibrate, correct, grid, live, score, table, tanks
from referee.cores import tune_for_reading
from referee.errors import BadRequest

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(score.score)
app.command()(correct.correct)
app.command()(tanks.judge)
app.command()(tanks.scan)
app.command()(live.live)
app.command("rules")(table.rules)
app.command()(correct.schema)
app.add_typer(calibrate.app, name="calibrate")
app.add_typer(grid.app, name="grid")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"referee {__version__}")
        raise typer.Exit


@app.callback()
def referee(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """Referees Tanks, the pen-flick game, from photos of the paper."""


def main() -> None:
    tune_for_reading()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")  # a file name that the terminal cannot show is no reason to stop
    try:
        app()
    except BadRequest as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
