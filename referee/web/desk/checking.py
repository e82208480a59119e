"""The organiser's word on a game: corrections, names, and answers to the queue."""

from collections.abc import Callable

from referee.batch.scoring import record_of
from referee.model.errors import BadRequest
from referee.model.record import Correction
from referee.report.account import counted
from referee.report.corrections import effect_of, told
from referee.web.desk import arranging
from referee.web.desk.desk import Desk
from referee.web.desk.library import REQUEST
from referee.web.desk.queue import queue_of
from referee.web.snapshot import Snapshot

Decide = Callable[[Snapshot], Correction]


def correct(desk: Desk, game_id: str, decide: Decide) -> str:
    """An ending takes the place of any earlier one, so that taking it back brings up no other."""
    game = desk.game(game_id)
    correction, before = decide(game.snapshot), game.snapshot.record
    said = effect_of(correction, before, after := record_of(game.game, REQUEST, more=(correction,)))
    change = desk.correcting(game_id, correction)
    others = [one for one in before.corrections if one.kind == correction.kind == "ending" and one != correction]
    if correction in before.corrections:
        change = change._replace(undo=change.do)
    removals = (desk.correcting(game_id, one).reversed for one in reversed(others))
    desk.edits.make(f"“{told(after, correction).words}” in {game.name}", change, *removals)
    return (said if correction.kind != "ending" else "") or f"{game.name}: {desk.game(game_id).summary.result}."


def take_back(desk: Desk, game_id: str, decide: Decide) -> str:
    game = desk.game(game_id)
    words = told(game.snapshot.record, correction := decide(game.snapshot)).words
    desk.edits.make(f"removing “{words}”", desk.correcting(game_id, correction).reversed)
    return f"Took back “{words}”."


def name_side(desk: Desk, game_id: str, side: str, name: str) -> str:
    game = desk.game(game_id)
    if game.summary.side(side) is None:
        raise BadRequest("There is no such side.")
    label = f"the name “{name}”" if name else "removing a name"
    desk.edits.make(f"{label} in {game.name}", desk.noting(game, side_names=game.notes.side_names | {side: name}))
    return ""


def accept(desk: Desk, game_id: str, key: str) -> str:
    """The referee's guess at one item of the queue. If that has just gone, there is nothing to do."""
    game = desk.game(game_id)
    if not (item := next((i for i in queue_of(desk.games) if (i.game, i.key) == (game_id, key)), None)):
        return ""
    if winner := item.winner:
        return correct(desk, game_id, lambda now: now.correcting.ending(winner))
    if item.kind in ("no game", "twice"):
        return arranging.move(desk, game_id, arranging.Move(arranging.photos_of(game, desk.folder), arranging.OUT))
    desk.edits.make(f"“{item.accept}” in {game.name}", desk.noting(game, accepted=(*game.notes.accepted, key)))
    return ""


def call_time(desk: Desk, at_the_tables: bool) -> str:
    """On the games of this round, or on all the others."""
    games = [game for game in desk.games if game.summary.status == "unfinished" and bool(game.table) == at_the_tables]
    desk.edits.make("calling time", *(desk.correcting(g.id, g.snapshot.correcting.ending("time")) for g in games))
    return f"Time is called on {counted(len(games), 'game')}."
