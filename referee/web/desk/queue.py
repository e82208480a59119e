"""Everything that a person should look at, worst first, each with the referee's guess."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from msgspec import Struct

from referee.io.desk_file import DeskFile, round_of
from referee.io.folders import natural_key
from referee.model.record import Outcome
from referee.report.account import counted
from referee.report.corrections import told
from referee.report.repeats import repeats
from referee.report.summary import Check
from referee.rules.last_word import at_time
from referee.web.desk.listed import Listed
from referee.web.fingerprint import key_of

# Worst first: what loses or doubles a game, then what may give it to the wrong player, then what is only untidy.
Kind = Literal[
    "no game", "twice", "repeat", "against", "changed", "swapped", "whose", "result", "went on", "unfinished",
    "one name", "unread", "call", "dispute", "correction", "names",
]  # fmt: skip
PLAYED_SHEET = "played sheet"  # with the photo's id, the key of its item
TITLES: dict[str, tuple[Kind, str, str]] = {  # for each kind of Check: the item's kind, its title, and its button
    "unread": ("unread", "A photo was not read", "Go on without it"),
    "call": ("call", "A close call", "The call is right"),
    "dispute": ("dispute", "Played against a call", "Go their way"),
    "correction": ("correction", "A lost correction", "Forget it"),
    "names": ("one name", "One name twice", "It was a solo game"),
}


class Item(Struct, frozen=True):
    game: str
    key: str  # within its game
    kind: Kind
    title: str
    what: str
    accept: str  # the words on the button
    turn: int | None = None
    winner: str | None = None  # what accepting it stores as the game's ending


def _guess(game: Listed, outcome: Outcome) -> str:
    return f"{game.snapshot.record.side_name(outcome.winner)} wins" if outcome.winner else "A draw"


def _turn_of(check: Check) -> int | None:
    return int(check.where.removeprefix("Turn ")) if check.kind == "call" else None


def _tanks_left(game: Listed) -> str:
    return ", ".join(
        f"{side.name} has {counted(side.tanks_left, 'tank')} left"
        + f" ({side.disabled} disabled)" * bool(side.disabled)
        for side in game.summary.sides
    )


def _on_the_tables_changes(game: Listed, outcome: Outcome) -> Iterator[Item]:
    """The players' overrules, fixes and swaps count. The organiser is told where they decide who wins."""
    stands, as_read = f"That stands: {_guess(game, outcome)}", game.as_read
    if as_read and len(as_read.sides) > 1 and (unaided := at_time(as_read)).winner != outcome.winner:
        words = [word for word in game.snapshot.record.corrections if word not in as_read.corrections]
        said = " ".join(f"{told(game.snapshot.record, word).words}." for word in words)
        what = f"The table said: {said} Without that: {_guess(game, unaided)}."
        yield Item(game.id, f"changed {key_of(words)}", "changed", "The table changed the result", what, stands)
    if game.notes.swaps % 2 and outcome.winner and not game.notes.is_named_by_organiser:
        what = "The table swapped its two names after play had begun. If they are wrong, type them again below."
        yield Item(game.id, f"swapped {game.notes.swaps}", "swapped", "Names swapped in play", what, stands)


def _on_the_ending(game: Listed) -> Iterator[Item]:
    """What the players at a table said or sent, and an ending that is not at the end."""
    record, left = game.snapshot.record, f"{_tanks_left(game)}."
    steps = {photo.id: step for step, photo in enumerate(record.photos)}
    word = next((one for one in reversed(record.corrections) if one.kind == "ending" and one.photo in steps), None)
    outcome, by_the_score = record.outcome, at_time(record)
    is_named_at_the_desk = word and not word.at_table and word.value != "time"
    if word and word.at_table and outcome and outcome.reason == "named" and outcome.winner != by_the_score.winner:
        what = f"The table says: {_guess(game, outcome)}. But {left}"
        accept, winner = f"Go by the score: {_guess(game, by_the_score)}", by_the_score.winner or "draw"
        yield Item(game.id, "against", "against", "Named against the score", what, accept, winner=winner)
    elif outcome and not is_named_at_the_desk:
        yield from _on_the_tables_changes(game, outcome)
    if word and word.value != "time":
        went_on = any(photo.turns for photo in record.photos[steps[word.photo] + 1 :])
    else:
        went_on = any(photo.no_call == "after_time" for photo in record.photos)
    if outcome and went_on:
        what = f"It was ended, and later photos show more play. As it stands: {_guess(game, outcome)}."
        yield Item(game.id, f"went on {len(record.photos)}", "went on", "Played on after the end", what, "That stands")
    if record.final_sheet_only and round_of(game.name) > 1 and not is_named_at_the_desk:
        what = f"The table sent only a sheet that had been played on, which may be from an earlier round. {left}"
        yield Item(game.id, f"{PLAYED_SHEET} {record.photos[0].id}", "whose", "Is this their sheet?", what, "It is")


def _on_the_result(game: Listed) -> Iterator[Item]:
    """It shows the last close call: once a person has named the winner, the calls are no longer asked about."""
    record, checks = game.snapshot.record, game.summary.checks
    doubts = [check.what for check in checks if check.kind == "sheet"]
    what = " ".join([f"{_tanks_left(game)}.", *doubts])
    turn = max(filter(None, map(_turn_of, checks)), default=None)
    if record.outcome is None and not game.table:
        outcome = at_time(record)
        winner = "time" if outcome.sure and not doubts else outcome.winner or "draw"
        guess = f"Time was called: {_guess(game, outcome).replace('A draw', 'a draw')}"
        yield Item(game.id, "unfinished", "unfinished", "Not finished", what, guess, turn, winner)
    elif record.outcome and (doubts or not record.outcome.sure):
        guess, winner = _guess(game, record.outcome), record.outcome.winner or "draw"
        yield Item(game.id, "result", "result", f"{guess}?", what, f"Yes: {guess}", turn, winner)


def _items_of(game: Listed, twin: Listed | None) -> Iterator[Item]:
    summary, record = game.summary, game.snapshot.record
    if summary.status == "no game":
        problems = dict.fromkeys(f"{photo.file}: {photo.problem}" for photo in record.photos if photo.problem)
        what = (
            " ".join([*problems][:3]) or "Two sides of tanks cannot be seen. Tap the sheet to add any that were missed."
        )
        yield from [Item(game.id, "no game", "no game", summary.result, what, "Leave it out")] * (not game.table)
        return
    if twin:
        what = f"It ends on the very same photo as {twin.name}, so one game may be counted twice."
        yield Item(game.id, "twice", "twice", "Brought in twice", what, "Leave this one out")
    yield from (item for item in _on_the_ending(game) if item.key not in game.notes.accepted)
    yield from _on_the_result(game)
    is_settled = record.outcome is not None and record.outcome.reason == "named"
    for check in (check for check in summary.checks if check.kind in TITLES):
        kind, title, accept = TITLES[check.kind]
        if kind == "one name" or not is_settled:
            yield Item(game.id, check.key, kind, title, f"{check.where}: {check.what}", accept, _turn_of(check))
    if not all(side.player for side in summary.sides) and "names" not in game.notes.accepted and not game.table:
        yield Item(game.id, "names", "names", "Who played?", f"{summary.result}. Type each side's name.", "Done")


def _as_a_repeat(game: Listed, table: str) -> Iterator[Item]:
    """It counts for nobody, so nothing else about it is asked."""
    if (key := f"repeat {table}") not in game.notes.accepted:
        players, where = " and ".join(side.name for side in game.summary.sides), table.replace("/", ", ").lower()
        what = (
            f"{players} already have a result in {where}, and only that counts. This sheet says: {game.summary.result}."
        )
        yield Item(game.id, key, "repeat", "Is this the same game?", what, "Yes, count it once")


def queue_of(games: Sequence[Listed], desk: DeskFile) -> list[Item]:
    items, endings, tables = list[Item](), dict[str, Listed](), repeats([game.summary for game in games], [desk])
    for game in sorted(games, key=lambda game: natural_key(game.name)):
        if game.name in tables:
            items += _as_a_repeat(game, tables[game.name])
            continue
        first = endings.setdefault(game.snapshot.record.photos[-1].id, game)
        items += {item.key: item for item in _items_of(game, None if first is game or game.table else first)}.values()
    return sorted(items, key=lambda item: get_args(Kind).index(item.kind))
