"""`correct`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from referee.cli.score import Games, KeepOrder
from referee.cli.table import Table, at_a_table
from referee.model.errors import BadRequest

if TYPE_CHECKING:
    from referee.batch.scoring import Request
    from referee.io.piles import Pile
    from referee.reading.reader import Game

MOST_GAMES_NAMED = 12


class Verdict(StrEnum):
    destroyed = "destroyed"
    disabled = "disabled"
    blocked = "blocked"
    missed = "missed"
    none = "none"


class State(StrEnum):
    alive = "alive"
    disabled = "disabled"
    destroyed = "destroyed"
    none = "none"
    rock = "rock"


def _called(piles: "list[Pile]", name: str) -> "list[Pile]":
    """A game's name starts with whatever folders lay between it and the path that was scored."""
    from referee.io.folders import folded

    def by_tail(wanted: str) -> "list[Pile]":
        shorter = [pile for pile in piles if f"/{wanted}".endswith(f"/{folded(pile.name)}")]
        longer = [pile for pile in piles if folded(pile.name).endswith(f"/{wanted}")]
        return [max(shorter, key=lambda pile: len(pile.name))] if shorter else longer

    return by_tail(folded(name)) or by_tail(folded(name).rpartition(" (")[0])


def the_game(paths: list[Path], name: str | None, request: "Request") -> "Game":
    """The one game that the user means, read."""
    from referee.batch.run import one_game_or_piles
    from referee.cli.progress import Progress
    from referee.reading.joining import games_in
    from referee.reading.reader import Game, Reader

    with Progress() as progress:
        piles = games_in(paths, request.hints, progress)
        own = [pile for pile in piles if [pile.home] == paths and not pile.shares_home]  # other games may lie below it
        piles = own if own and name is None else piles
        while True:
            chosen = piles if name is None else _called(piles, name)
            if len(chosen) != 1:
                names = ", ".join(repr(pile.name) for pile in piles[:MOST_GAMES_NAMED])
                raise BadRequest(f"Say which game with --game: {names}{', ...' * (len(piles) > MOST_GAMES_NAMED)}.")
            if isinstance(found := one_game_or_piles(chosen, request, Reader(progress=progress), None), Game):
                return found
            piles = found


@at_a_table
def correct(
    table: Table,
    paths: Games,
    turn: Annotated[int | None, Option(min=0, metavar="N", help="The turn, as `score` numbers it.")] = None,
    verdict: Annotated[Verdict | None, Option(help="What that turn's shot really did; none if it was no shot.")] = None,
    tank: Annotated[str | None, Option(metavar="ID", help='The tank meant, such as "Zoe 3" or F3.')] = None,
    state: Annotated[State | None, Option(help="That tank's real state; none if it is no tank.")] = None,
    dismiss: Annotated[str | None, Option(metavar="FLAG", help="Allow that turn's foul, such as long_dash.")] = None,
    winner: Annotated[
        str | None, Option(metavar="SIDE", help="End the game: a side's name or id, draw, or time (most tanks wins).")
    ] = None,
    answer: Annotated[
        str | None, Option(metavar="WORD", help="Answer the referee's question: A4, A5, tanks, rocks or drawing.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="List the game's corrections, with numbers.")] = False,
    take_back: Annotated[int | None, Option(min=1, metavar="N", help="Take back correction N of that list.")] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the game's latest correction.")] = False,
    game: Annotated[str | None, Option(metavar="NAME", help="Which game, if there are several.")] = None,
    keep_order: KeepOrder = False,
) -> None:
    """Change a call, name the winner, or answer a question.

    The correction is kept with the game's photos, and holds whenever the game is scored again.
    """
    if sum(given is not None for given in (verdict, state, dismiss, winner, answer, take_back)) + undo + listing != 1:
        raise BadRequest(
            "Give one of --verdict, --state, --dismiss, --winner, --answer, --list, --take-back and --undo,"
            " as in: --turn 7 --verdict missed."
        )
    if turn is None and (verdict or dismiss is not None):
        raise BadRequest("Say which turn, with --turn N.")
    if state and tank is None:
        raise BadRequest("Say which tank, with --tank ID.")
    from referee.batch.scoring import Request, record_of
    from referee.io import store
    from referee.io.kept import set_corrections
    from referee.model.correcting import Correcting
    from referee.report.account import photo_lines, result
    from referee.report.corrections import effect_of, told

    request = Request(table.hints, table.given_rules, keep_order, use_cache=True)
    found = the_game(paths, game, request)
    home, record = found.pile.home, record_of(found, request)
    correcting, gone = Correcting(record, found.match.readings), None
    if listing:
        lines = (f"{n}. {told(record, one).words}." for n, one in enumerate(record.corrections, 1))
        typer.echo("\n".join(lines) or f"{record.name} has no corrections.")
        return
    if undo or take_back:
        if not 1 <= (number := take_back or len(record.corrections)) <= len(record.corrections):
            raise BadRequest(f"{record.name} has no correction{f' {number}' * bool(take_back)} to take back.")
        changed = [gone := record.corrections[number - 1]]
    elif winner is not None:
        changed = [correcting.ending(winner)]
    elif answer is not None:
        changed = [correcting.answer(answer)]
    elif state and tank:
        changed = [correcting.circle(tank, state.value, turn)]
    elif verdict:
        changed = [correcting.verdict(turn or 0, verdict.value, tank)]
    else:
        changed = correcting.dismissals(turn or 0, dismiss or "")
    said = f"Took back: {told(record, gone).words}." if gone else ""
    said = said or effect_of(changed[0], record, record_of(found, request, more=tuple(changed)))
    set_corrections(found.pile, changed, hold=gone is None)
    record = record_of(found, request)
    for photo in (p for p in record.photos if p.id == changed[0].photo and changed[0].kind in ("verdict", "flag")):
        typer.echo("\n".join(photo_lines(record, photo)))
    typer.echo(f"{said}\n{result(record)}".strip())
    typer.echo(f"Wrote {store.kept_with(home, store.CORRECTIONS)}. Score again to update any reports.", err=True)
