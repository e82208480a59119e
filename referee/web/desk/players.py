"""The list of players, and giving one of them another name everywhere."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace as changed

from referee.io.desk_file import DeskFile, Pairing, Round, System
from referee.io.folders import folded
from referee.model.errors import BadRequest
from referee.report.account import counted
from referee.web.asking import Answers, asked
from referee.web.desk.arranging import renaming_left_out
from referee.web.desk.changes import Change
from referee.web.desk.desk import Desk
from referee.web.desk.pasted import names_in
from referee.web.desk.tables import MOST_TABLES

LONGEST_NAME = 60
ALIKE = 0.6  # the share of two names' letters that match, over which one may be the other corrected
SAME, OTHER = "The same player", "Another player"


def _meetings(desk: Desk) -> list[Sequence[str]]:
    """The players of every pairing, bye and game."""
    rounds = desk.file.rounds
    paired = [*(table.players for one in rounds for table in one.tables), *([one.bye] for one in rounds if one.bye)]
    return [*paired, *([side.player for side in game.summary.sides if side.player] for game in desk.games)]


def known_names(desk: Desk) -> dict[str, str]:
    """By their folded form, and spelt as in the list."""
    names = [*desk.file.players, *(name for meeting in _meetings(desk) for name in meeting)]
    return {folded(name): name for name in reversed(names)}


def _check(names: Sequence[str]) -> None:
    if len(names) > 2 * MOST_TABLES + 1:
        raise BadRequest(f"That is {len(names)} players. The limit is {2 * MOST_TABLES + 1}, at {MOST_TABLES} tables.")
    if long := next((name for name in names if len(name) > LONGEST_NAME), None):
        raise BadRequest(f"“{long[:20]}…” is too long for a name. Put each player on a line of their own.")
    counts = Counter(map(folded, names))
    if twice := next((name for name in names if counts[folded(name)] > 1), None):
        raise BadRequest(f"{twice} is listed twice. Add an initial to tell the two apart.")


def _renaming(desk: Desk, new_names: Mapping[str, str], file: DeskFile) -> Iterator[Change]:
    """`new_names` are by folded old name. The desk's file comes last, so a rename that is cut short can be repeated."""

    def renamed(name: str) -> str:
        return new_names.get(folded(name), name)

    def pairing(table: Pairing) -> Pairing:
        first, second = map(renamed, table.players)
        return changed(table, players=(first, second), walkover=table.walkover and renamed(table.walkover))

    if new_names:
        desk.library.wait_until_read()
        desk.resume()
        yield from renaming_left_out(desk, renamed)
    for game in desk.games:
        if (names := {side: renamed(name) for side, name in game.notes.side_names.items()}) != game.notes.side_names:
            yield desk.noting(game, side_names=names)
    yield desk.setting(
        players=tuple({folded(name): name for name in map(renamed, file.players)}.values()),
        system=file.system,
        rounds=tuple(Round(tuple(map(pairing, one.tables)), one.bye and renamed(one.bye)) for one in file.rounds),
    )


def _corrected(desk: Desk, names: Sequence[str], answers: Answers) -> dict[str, str]:
    """Each new name that takes the place of a player who has played, or looks like theirs, is asked about."""
    played, known = {folded(name) for meeting in _meetings(desk) for name in meeting}, known_names(desk)
    old, found = desk.file.players, dict[str, str]()
    gone = [name for name in old if folded(name) in played - {*map(folded, names)}]
    for place, name in ((place, name) for place, name in enumerate(names) if folded(name) not in known):
        for was in (was for was in gone if folded(was) not in found):
            one, other = folded(was), folded(name)
            is_alike = one in other or other in one or SequenceMatcher(None, one, other).ratio() > ALIKE
            is_in_its_place = len(names) == len(old) and old[place] == was and len(gone) <= len(old) / 2
            if (is_alike or is_in_its_place) and asked(f"Is {name} the same as {was}?", (SAME, OTHER), answers) == SAME:
                found[one] = name
                break
    return found | {folded(name): name for name in names if known.get(folded(name), name) != name}


def set_players(desk: Desk, text: str, system: System, answers: Answers) -> str:
    _check(names := tuple(names_in(text, known_names(desk), answers)))
    if (names, system) != (desk.file.players, desk.file.system):
        changes = _renaming(desk, _corrected(desk, names, answers), changed(desk.file, players=names, system=system))
        desk.edits.make("the change of players", *changes, ends_with_the_round=True)
    return f"{counted(len(names), 'player')}."


def rename(desk: Desk, old: str, new: str, answers: Answers) -> str:
    """In every game and round. If the new name is another player's, the two become one."""
    known = known_names(desk)
    if folded(old) not in known or not new:
        raise BadRequest("Type the new name." if not new else f"There is no player called {old}.")
    _check([new])
    if is_merged := folded(new) in known and folded(new) != folded(old):
        new = known[folded(new)]
        if any({folded(old), folded(new)} <= {*map(folded, meeting)} for meeting in _meetings(desk)):
            raise BadRequest(f"{old} and {new} have been paired against each other, so they cannot be one player.")
        asked(f"{new} is already a player. Add the games of {old} to theirs?", ("Merge the two",), answers)
    label = f"merging {old} with {new}" if is_merged else f"renaming {old}"
    desk.edits.make(label, *_renaming(desk, {folded(old): new}, desk.file), ends_with_the_round=True)
    return f"{old} is now {new}, in every game."
