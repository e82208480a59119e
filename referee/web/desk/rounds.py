"""Pairing a round, cancelling it, timing it, and giving its tables' results."""

import secrets
from datetime import date
from time import time

from msgspec.structs import replace as changed

from referee.batch.pairing import next_round
from referee.io.desk_file import Clock, Pairing, game_name
from referee.io.folders import folded
from referee.match import Match
from referee.model.errors import BadRequest, UnusablePhoto
from referee.report.standings import standings
from referee.web import crowding
from referee.web.desk import checking
from referee.web.desk.changes import CancelRound, SetResult, ShowSheet
from referee.web.desk.desk import Desk
from referee.web.desk.listed import Listed
from referee.web.desk.queue import PLAYED_SHEET
from referee.web.game import LiveGame, picture_of

NOT_THERE = "Those players are not at that table now."


def pair(desk: Desk, after: int) -> str:
    """The round that follows number `after`. A round in which nobody has begun is paired afresh instead."""
    file = desk.file
    if after != len(file.rounds):
        raise BadRequest("That round has just been paired.")
    if len(file.players) < 2:
        raise BadRequest("List at least two players first.")
    if file.system == "swiss":
        desk.library.wait_until_read()
    desk.resume()
    has_begun = desk.has_round_begun
    earlier = file.rounds[: None if has_begun or file.is_between_rounds else -1]
    so_far = standings([game.summary for game in desk.games], [changed(file, rounds=earlier)])
    new = next_round(file.players, earlier, file.system, {folded(row.player): row.points for row in so_far})
    desk.seat(changed(file, rounds=(*earlier, new), is_between_rounds=False))
    desk.edits.end_round(keep_the_rest=not file.is_between_rounds)
    return f"Round {len(desk.file.rounds)} is paired."


def cancel(desk: Desk, number: int) -> str:
    """As if it had never been paired. Its photos are kept."""
    if number != len(desk.file.rounds) or not desk.file.pairings:
        raise BadRequest("That round is not being played.")
    change = CancelRound(number, desk.file.rounds[-1], secrets.token_hex(3))
    desk.edits.make(f"cancelling round {number}", change, ends_with_the_round=True)
    return f"Round {number} is cancelled."


def set_clock(desk: Desk, minutes: int, run: bool | None) -> str:
    """It goes on or pauses; with no word on that, it is set back."""
    clock, now_s = desk.file.clock, time()
    if run is None or minutes != clock.minutes:
        clock = Clock(minutes)
    left_s = max(0.0, clock.ends_at_s - now_s) if clock.ends_at_s else clock.left_s
    if run:
        clock = Clock(minutes, ends_at_s=now_s + (left_s or 60 * minutes))
    desk.change_file(clock=clock if run else Clock(minutes, left_s=left_s))
    return ""


def _game_at(desk: Desk, number: int, table: int) -> Listed | None:
    games = (game for game in desk.games if game.name == game_name(number, table))
    return next((game for game in games if game.summary.status != "no game"), None)


def _end_game(desk: Desk, game: Listed, winner: str | None, drawn: bool) -> str:
    sides = [side.id for side in game.summary.sides if winner and folded(side.player) == folded(winner)]
    if not drawn and len(sides) != 1:
        raise BadRequest("That table has a game of its own. Open it to change its result.")
    return checking.correct(desk, game.id, lambda now: now.correcting.ending("draw" if drawn else sides[0]))


def give_result(desk: Desk, number: int, table: int, winner: str | None, drawn: bool) -> str:
    """Of a table in any round; with no winner and no draw, it is taken back."""
    rounds = desk.file.rounds
    if not (1 <= number <= len(rounds) and 1 <= table <= len(pairings := rounds[number - 1].tables)):
        raise BadRequest(NOT_THERE)
    if winner not in (None, *(old := pairings[table - 1]).players) or (winner and drawn):
        raise BadRequest(NOT_THERE)

    def give(_: LiveGame | None = None) -> str:
        if not old.has_result and (game := _game_at(desk, number, table)):
            return _end_game(desk, game, winner, drawn)
        day = (old.day or date.today()) if winner or drawn else None
        change = SetResult(number, table, old, Pairing(old.players, winner, drawn, day))
        what = f"“{winner} wins”" if winner else "the draw" if drawn else "removing the result"
        desk.edits.make(f"{what} at table {table}", change, ends_with_the_round=True)
        return ""

    if number == len(rounds) and table in desk.unopened:
        raise BadRequest(desk.unopened[table])
    if number == len(rounds) and table in desk.tables:
        return desk.tables[table].session.act(give)  # so that no photo comes in between
    desk.library.wait_until_read()
    return give()


def read_sheet(desk: Desk, number: int, table_number: int, content: bytes) -> Listed:
    """A photo that the organiser takes for a table of this round."""
    if number != len(desk.file.rounds) or (table := desk.tables.get(table_number)) is None:
        raise BadRequest(NOT_THERE)
    if table.game.is_ended:
        raise BadRequest("That table has its result. Take that back first.")
    if len(table.game.now.record.sides) < 2:
        with crowding.reading:
            problem = (alone := Match(table.game.now.match.hints)).add(picture_of(content)).problem
        if problem or len(alone.record().sides) < 2:
            raise UnusablePhoto(problem or "Two sides of tanks cannot be seen. Hold the sheet flat and nearer.")
    before = [seen.photo_id for seen in table.game.now.readings]
    said = table.session.add_photo(content, is_meant=True)
    if (game := table.listed()) is None or (photo_id := game.snapshot.readings[-1].photo_id) in before:
        raise BadRequest(said)

    shown = ShowSheet(table_number, photo_id)
    vouched = desk.noting(game, accepted=(*game.notes.accepted, f"{PLAYED_SHEET} {photo_id}"))
    desk.edits.make(f"the sheet of table {table_number}", shown, vouched, ends_with_the_round=True, made=1)
    return game
