"""The organiser's word on a game: corrections, names, and answers to the queue."""

from collections.abc import Callable

from referee.batch.scoring import record_of
from referee.io.desk_file import round_of
from referee.model.errors import BadRequest
from referee.model.record import Correction
from referee.report.account import counted
from referee.report.corrections import effect_of, told
from referee.report.summary import ANOTHER_GAME
from referee.web.desk import arranging
from referee.web.desk.changes import Correct
from referee.web.desk.desk import Desk
from referee.web.desk.library import REQUEST
from referee.web.desk.listed import photos_of
from referee.web.desk.queue import queue_of
from referee.web.snapshot import Snapshot

Decide = Callable[[Snapshot], Correction]


def correct(desk: Desk, game_id: str, decide: Decide) -> str:
    """An ending takes the place of any earlier one, so that taking it back brings up no other."""
    game = desk.game(game_id)
    correction, before = decide(game.snapshot), game.snapshot.record
    said = effect_of(correction, before, after := record_of(game.game, REQUEST, more=(correction,)))
    change = Correct(game_id, correction, held_before=correction in before.corrections)
    others = [one for one in before.corrections if one.kind == correction.kind == "ending" and one != correction]
    removals = (Correct(game_id, one, holds=False, held_before=True) for one in reversed(others))
    desk.edits.make(f"“{told(after, correction).words}” in {game.name}", change, *removals)
    return (said if correction.kind != "ending" else "") or f"{game.name}: {desk.game(game_id).summary.result}."


def take_back(desk: Desk, game_id: str, decide: Decide) -> str:
    game = desk.game(game_id)
    words = told(game.snapshot.record, correction := decide(game.snapshot)).words
    desk.edits.make(f"removing “{words}”", Correct(game_id, correction, holds=False, held_before=True))
    return f"Took back “{words}”."


def name_side(desk: Desk, game_id: str, side: str, name: str) -> str:
    game = desk.game(game_id)
    if game.summary.side(side) is None:
        raise BadRequest("There is no such side.")
    label = f"the name “{name}”" if name else "removing a name"
    names, is_a_tables = game.notes.side_names | {side: name}, bool(round_of(game.name))
    desk.edits.make(f"{label} in {game.name}", desk.noting(game, side_names=names, is_named_by_organiser=is_a_tables))
    return ""


def accept(desk: Desk, game_id: str, key: str) -> str:
    """The referee's guess at one item of the queue. If that has just gone, there is nothing to do."""
    game = desk.game(game_id)
    if not (item := next((i for i in queue_of(desk.games, desk.file) if (i.game, i.key) == (game_id, key)), None)):
        return ""
    if winner := item.winner:
        return correct(desk, game_id, lambda now: now.correcting.ending(winner))
    if item.kind in ("no game", "twice"):
        return arranging.move(desk, game_id, arranging.Move(photos_of(game, desk.folder), arranging.OUT))
    desk.edits.make(f"“{item.accept}” in {game.name}", desk.noting(game, accepted=(*game.notes.accepted, key)))
    return ""


def count_apart(desk: Desk, game_id: str) -> str:
    """A game that was taken for a table's sheet."""
    game = desk.game(game_id)
    desk.edits.make(f"counting {game.name} too", desk.noting(game, accepted=(*game.notes.accepted, ANOTHER_GAME)))
    return f"{game.name} now counts as a game of its own."


def call_time(desk: Desk, at_the_tables: bool) -> str:
    """On the games of this round, or on all the others."""
    games = [game for game in desk.games if game.summary.status == "unfinished" and bool(game.table) == at_the_tables]
    desk.edits.make("calling time", *(Correct(g.id, g.snapshot.correcting.ending("time")) for g in games))
    return f"Time is called on {counted(len(games), 'game')}."
