"""What a desk knows that belongs to no one game. `referee score` reads it too, and so gives the same standings."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace as changed

from referee.io import store
from referee.io.files import File
from referee.io.folders import suffix_of
from referee.io.piles import Entry, Pile, ZippedFolder, uniquely_named, zipped_folder
from referee.model.errors import UnusablePhoto
from referee.model.house_rules import HouseRules

DESK = "desk.json"
# Since 2, a table may be drawn without a game, and a photo that is left out keeps its place in its game.
FORMAT = 2
System = Literal["round_robin", "swiss"]


def round_name(number: int) -> str:
    return f"Round {number}"


def game_name(round_number: int, table: int) -> str:
    """Also its folder within the desk's."""
    return f"{round_name(round_number)}/Table {table}"


def round_of(game: str) -> int:
    """By its name; 0 if it was played at no table."""
    return int(found[1]) if (found := re.search(r"(?:^|/)Round (\d+)/Table \d+$", game)) else 0


class Pairing(Struct, frozen=True, omit_defaults=True):
    players: tuple[str, str]
    walkover: str | None = None  # who won, by the organiser's word alone
    drawn: bool = False
    day: date | None = None  # when that was said

    @property
    def has_result(self) -> bool:
        return self.drawn or self.walkover is not None


class Round(Struct, frozen=True, omit_defaults=True):
    tables: tuple[Pairing, ...]
    bye: str | None = None


class Clock(Struct, frozen=True):
    minutes: Annotated[int, Meta(ge=1, le=600)] = 15
    ends_at_s: float | None = None  # since 1970, while it runs
    left_s: float | None = None  # while it is paused

    def reset(self) -> "Clock":
        return Clock(self.minutes)


class Arranged(Struct, frozen=True):
    """A game whose photos a person has chosen and ordered."""

    name: str
    photos: tuple[str, ...]
    kept_with: str = ""  # a photo whose folder holds its names and corrections; by default the first that counts


class DeskFile(store.Versioned, frozen=True, kw_only=True):
    format: int = FORMAT
    id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,32}\Z")] = ""  # names its keys' file, wherever the folder is moved
    house_rules: HouseRules | None = None  # of each game that has none of its own
    paper_mm: tuple[float, float] | None = None
    players: tuple[str, ...] = ()
    system: System = "round_robin"
    rounds: tuple[Round, ...] = ()
    is_between_rounds: bool = False  # the one after the last of those was cancelled
    clock: Clock = field(default_factory=Clock)
    arranged: tuple[Arranged, ...] = ()
    left_out: tuple[str, ...] = ()  # photos that count in no game

    @property
    def pairings(self) -> tuple[Pairing, ...]:
        """Of the round that is being played."""
        return self.rounds[-1].tables if self.rounds and not self.is_between_rounds else ()

    @property
    def games_left_out(self) -> list[Arranged]:
        return [game for game in self.arranged if {*game.photos} <= {*self.left_out}]

    @property
    def decided_tables(self) -> set[str]:
        """The names of their games, which do not count beside the organiser's word."""
        rounds = enumerate(self.rounds, 1)
        return {game_name(n, t) for n, one in rounds for t, table in enumerate(one.tables, 1) if table.has_result}

    def on(self, day: date) -> "DeskFile":
        """With only the results that were given on that day."""
        rounds = (
            Round(tuple(table if table.day == day else Pairing(table.players) for table in one.tables), one.bye)
            for one in self.rounds
        )
        return changed(self, rounds=tuple(rounds))


def _address_in_zip(address: str, folder: ZippedFolder) -> str:
    """What `address_of` gives for the same photo once the desk's folder is zipped. A zip may spell names otherwise."""
    name, slash, rest = address.partition("/")
    if name in folder.folders:
        return _address_in_zip(rest, folder.folders[name])
    stem = re.sub(r" page \d+$", "", name)
    return f"./{folder.files[stem].members[0]}{name[len(stem) :]}{slash}{rest}" if stem in folder.files else address


def _zipped_desk(path: Path) -> DeskFile:
    try:
        root = zipped_folder(File(path))
    except UnusablePhoto:  # its pile says why
        return DeskFile()
    desk = store.read(root.files[DESK], DeskFile) if DESK in root.files else DeskFile()

    def in_zip(addresses: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_address_in_zip(address, root) for address in addresses)

    arranged = tuple(Arranged(game.name, in_zip(game.photos), *in_zip((game.kept_with,))) for game in desk.arranged)
    return changed(desk, arranged=arranged, left_out=in_zip(desk.left_out))


def read_desk(folder: Path) -> DeskFile:
    """An empty one if that is no desk's folder, nor a zip of one."""
    if folder.is_dir():
        return store.read(folder / DESK, DeskFile)
    return _zipped_desk(folder) if suffix_of(folder.name) == ".zip" else DeskFile()


def write_desk(folder: Path, desk: DeskFile) -> None:
    store.write(folder / DESK, changed(desk, format=FORMAT))


def desks_in(paths: Iterable[Path]) -> list[DeskFile]:
    return [read_desk(path) for path in paths]


def address_of(entry: Entry, folder: Path) -> str:
    """Where a photo is within the desk's folder, the same on every system. A film's frames share the film's."""
    way = "/".join([entry.file.path.relative_to(folder).as_posix(), *entry.file.members])
    return way.encode(errors="replace").decode() + (f" page {entry.page + 1}" if entry.page is not None else "")


def as_arranged(piles: list[Pile], folder: Path, desk: DeskFile) -> list[Pile]:
    """The piles in a desk's folder, with the games that people have arranged taken out of them."""
    if desk == DeskFile():
        return piles
    inside = [pile for pile in piles if pile.entries[0].file.path.is_relative_to(folder)]
    found = {address_of(entry, folder): (entry, pile) for pile in inside for entry in pile.entries}
    taken = {*desk.left_out, *(photo for game in desk.arranged for photo in game.photos)}
    games = []
    for game in desk.arranged:
        if photos := [found[photo] for photo in game.photos if photo in found and photo not in desk.left_out]:
            entries, first = tuple(entry for entry, _ in photos), found.get(game.kept_with, photos[0])[1]
            pile = Pile(game.name, first.home, entries, "given", first.is_loose, True, zipped_homes=first.zipped_homes)
            games.append(pile.as_a_part())
    for pile in inside:
        if kept := tuple(entry for entry in pile.entries if address_of(entry, folder) not in taken):
            games.append(replace(pile, entries=kept))
    games = uniquely_named(games)
    outside = [pile for pile in piles if not pile.entries[0].file.path.is_relative_to(folder)]
    return [*outside, *(replace(pile, house_rules=desk.house_rules, paper_mm=desk.paper_mm) for pile in games)]
