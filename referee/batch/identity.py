"""Which photos each game in the names file had, so that it keeps its players when its name changes.

A game is renamed when its folder is, and when a second game joins it there.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os.path import realpath
from pathlib import Path

from referee.io import store
from referee.io.piles import Entry, Pile

KNOWN = ".games.json"  # under the output folder
Photos = dict[str, str]  # by id: the place of each


class Known(store.Versioned, frozen=True, kw_only=True):
    games: dict[str, Photos] = {}  # noqa: RUF012 (msgspec copies it)


def place_of(entry: Entry) -> str:
    """It tells files apart, and gives away no path."""
    return hashlib.sha256(ascii((realpath(entry.file.path), entry.file.members, entry.page)).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Identities:
    known: Mapping[str, Photos] = field(default_factory=dict)  # by the name that each has in the names file
    entries: Mapping[str, Entry] = field(default_factory=dict)  # all that are being scored, by place

    @classmethod
    def under(cls, out: Path | None, piles: Sequence[Pile]) -> "Identities":
        known = store.read(out / KNOWN, Known).games if out else {}
        return cls(known, {place_of(entry): entry for pile in piles for entry in pile.entries if known})

    def _is_at(self, photo_id: str, place: str) -> bool:
        entry = self.entries.get(place)
        return entry is not None and (entry.is_film or entry.source().id() == photo_id)

    def names_of(self, name: str, photos: Photos) -> list[str]:
        """Its own, unless that was another game's; then those that it had before, the latest first."""

        def is_this_game(had: Photos) -> bool:
            """A copy of a game that is still where it was is another game."""
            return any(had[one] == photos[one] or not self._is_at(one, had[one]) for one in had.keys() & photos.keys())

        former = [other for other, had in reversed([*self.known.items()]) if is_this_game(had)]
        return [name, *former] if name in former or name not in self.known else former

    def free_name(self, name: str, photos: Photos) -> str:
        """Its own, unless that has been another game's which is still among those being scored."""
        had = self.known.get(name, {}).keys()
        if not had or not photos or not had.isdisjoint(photos):
            return name
        is_taken = any(entry.source().id() in had for entry in self.entries.values() if not entry.is_film)
        return f"{name} ({next(iter(photos))})" if is_taken else name

    def write(self, out: Path, games: Iterable[tuple[str, Photos]]) -> None:
        store.write(out / KNOWN, Known(games={**self.known, **dict(games)}))
