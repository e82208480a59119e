"""The `referee` command. Each command imports what it needs when it runs, so that help is instant."""

import os
import sys
from contextlib import suppress
from importlib import import_module

import typer

from referee.io import cache_folder
from referee.model.errors import BadRequest
from referee.model.version import VERSION
from referee.runtime import onnx_runtime
from referee.runtime.cores import tune_for_reading

MODULE_OF_COMMAND = {
    "score": "score",
    "correct": "correct",
    "pack": "pack",
    "judge": "tanks",
    "scan": "tanks",
    "live": "live",
    "desk": "live",
    "rules": "table",
    "schema": "correct",
    "calibrate": "calibrate",
    "grid": "grid",
}
ALWAYS_READ_PHOTOS = ("score", "correct", "pack", "judge", "scan", "live", "desk")


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"referee {VERSION}")
        raise typer.Exit


def _referee(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """Referees Tanks, the pen-flick game, from photos of the paper."""
    cache_folder.prune()
    if onnx_runtime.ON_WINDOWS and context.invoked_subcommand in ALWAYS_READ_PHOTOS:
        onnx_runtime.imported()  # or the page would open, and every photo fail


def app_for(word: str = "") -> typer.Typer:
    """With that command alone, if it is one: making all their options takes a tenth of a second."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_referee)
    for name in [word] if word in MODULE_OF_COMMAND else MODULE_OF_COMMAND:
        module = import_module(f"referee.cli.{MODULE_OF_COMMAND[name]}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    tune_for_reading()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")  # a file name that the terminal cannot show is no reason to stop
    try:
        app_for(*sys.argv[1:2])()
    except BadRequest as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except OSError as error:  # the output went to a full disk, say
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try the rest again as it leaves
        with suppress(OSError):
            typer.echo(f"Error: {error.filename or 'the output cannot be written'}: {error.strerror}.", err=True)
        sys.exit(1)
