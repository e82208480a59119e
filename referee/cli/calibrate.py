"""`calibrate sheets`, `lens`, `profiles`, `check` and `test`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from referee.cli.options import check_exist, prepare_out
from referee.cli.table import Table, at_a_table
from referee.model.errors import BadRequest, UnusablePhoto

if TYPE_CHECKING:
    from collections.abc import Iterator

    from referee.setup.check import SetUp

app = typer.Typer(no_args_is_help=True, help="Check your camera, light and pen.\n\nNone of this is needed to play.")
NOT_WORTH_IT_MM = 0.25  # less than paper's own curl


def _check_lines(found: "SetUp") -> "Iterator[str]":
    yield f"{found.file}: {f'{found.grade}. ' if found.grade else ''}{found.summary}"
    if (seen := found.conditions) and found.grade != "unusable":
        yield (
            f"  {seen.px_per_mm:.1f} pixels per mm, blur {seen.blur_mm:.2f} mm,"
            f" paper at {seen.paper_level} of 255, noise {seen.noise:.1%}."
        )
    yield from [f"  - {advice.message}" for advice in found.advice] or ["  Nothing needs to change."]
    if any(advice.kind == "lens" for advice in found.advice):
        yield "  To measure a lens, run `referee calibrate lens`."


@app.command()
@at_a_table
def check(
    table: Table,
    photos: Annotated[
        list[Path], Argument(metavar="PHOTO...", help="A sheet with a few tanks on it, where you will play.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print the measurements, one line per photo.")] = False,
) -> None:
    """Say how good a photo is, and how to improve it."""
    import msgspec

    from referee.setup.check import check_setup

    check_exist(photos, files_only=True)
    all_usable = True
    for photo in photos:
        found = check_setup(photo, table.hints)
        typer.echo(msgspec.json.encode(found) if as_json else "\n".join(_check_lines(found)))
        all_usable &= found.grade != "unusable"
    if not all_usable:
        raise typer.Exit(1)


@app.command("test")
@at_a_table
def try_close_calls(
    table: Table,
    photos: Annotated[list[Path], Argument(metavar="PHOTO...", help="The printed test sheet, where you will play.")],
    as_json: Annotated[bool, Option("--json", help="Print each call, one line per photo.")] = False,
) -> None:
    """Test the referee with your own camera.

    Photograph the printed sheet of close calls, whose answers are known.
    """
    import msgspec

    from referee.io.files import printable
    from referee.setup.close_calls import calls_in

    check_exist(photos, files_only=True)
    all_read = True
    for photo in photos:
        name, calls, problem = printable(photo.name), [], None
        try:
            calls = calls_in(photo, table.hints)
        except UnusablePhoto as refusal:
            problem, all_read = str(refusal), False
            typer.echo(f"{name}: {problem}", err=True)
        counts = {kind: sum(call.result == kind for call in calls) for kind in ("right", "unsure", "wrong")}
        if as_json:
            typer.echo(msgspec.json.encode({"file": name, "problem": problem, **counts, "calls": calls}))
        elif calls:
            typer.echo(f"{name}: {', '.join(f'{count} {kind}' for kind, count in counts.items())}.")
            for call in (call for call in calls if call.result != "right"):
                said = f"called {call.said}" if call.said else "no call"
                typer.echo(f"  Shot {call.number} is {call.truth}: {said}, {call.result}.")
    if not all_read:
        raise typer.Exit(1)


@app.command()
def sheets(
    paper: Annotated[str | None, Option(metavar="A4|Letter", help="Only for this paper.")] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write them.")] = Path(),
) -> None:
    """Make the sheets to print for the other commands.

    They are a board for `lens`, a practice sheet for `check`, and close calls for `test`.
    """
    from referee.io.store import write_atomically
    from referee.setup.close_calls import close_calls_sheet
    from referee.setup.sheets import PAPERS_MM, check_sheet, lens_sheet

    wanted = {name: size for name, size in PAPERS_MM.items() if paper is None or paper.lower() == name.lower()}
    if not wanted:
        raise BadRequest(f"--paper takes A4 or Letter here; got {paper!r}. Either sheet may be scaled to other paper.")
    prepare_out(out)
    for name, size in wanted.items():
        for kind, sheet in (("lens", lens_sheet), ("check", check_sheet), ("test", close_calls_sheet)):
            write_atomically(path := out / f"referee-{kind}-{name}.pdf", sheet(size))
            typer.echo(path)


@app.command()
def lens(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Photos of the lens sheet, their folder, or a film.")
    ],
    name: Annotated[str, Option("--name", metavar="NAME", help="The profile's name, or a .json file to write.")],
    replace: Annotated[bool, Option("--replace", help="Write over a profile of that name.")] = False,
) -> None:
    """Measure how a lens bends, and save it for --profile."""
    import shlex

    from referee.cli.running import with_progress
    from referee.io import profiles
    from referee.setup.fit import CannotFit, fit_lens
    from referee.setup.footage import files_in, sightings_in

    check_exist(paths)
    if profiles.path_of(name).exists() and not replace:
        raise BadRequest(f"{profiles.path_of(name)} already exists. Give --replace, or another name.")
    files, sightings, all_read = files_in(paths), [], True
    for path in with_progress(files, len(files), "Finding the board"):
        try:
            sightings += (found := sightings_in(path))
            if not found:
                typer.echo(f"{path.name}: left out, as too little of the lens sheet shows.", err=True)
        except UnusablePhoto as problem:
            typer.echo(f"{path.name}: {problem}", err=True)
            all_read = False
    try:
        fitted = fit_lens(sightings)
    except CannotFit as problem:
        typer.echo(f"No profile was saved. {problem}", err=True)
        raise typer.Exit(1) from None
    before, after = round(fitted.before_mm, 3), round(fitted.after_mm, 3)
    saved = profiles.save(name, profiles.Profile(lens=fitted.lens, before_mm=before, after_mm=after))
    for note in fitted.notes:
        typer.echo(note, err=True)
    typer.echo(f"Fitted from {fitted.used} pictures, which reach {fitted.coverage:.0%} of the frame.")
    typer.echo(f"Error on the sheet: {before:.2f} mm without the profile, {after:.2f} mm with it.")
    if before < NOT_WORTH_IT_MM:
        typer.echo("This lens hardly bends, so the profile will change little.")
    typer.echo(f"Saved {saved}. Use it with --profile {shlex.quote(name)}")
    if not all_read:
        raise typer.Exit(1)


@app.command("profiles")
def list_profiles() -> None:
    """List the saved lenses."""
    from referee.io import profiles

    typer.echo(f"{'Profiles' if profiles.names() else 'There are no profiles'} in {profiles.folder()}", err=True)
    for name in profiles.names():
        try:
            width, height = profiles.load(name).lens.size_px
            typer.echo(f"{name}: {width} by {height} pixels")
        except BadRequest as problem:
            typer.echo(f"{name}: {problem}")
