"""What goes on with a sheet is the same game: the films, PDFs and photos of a folder are joined by their ink."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from referee.io import cache, store
from referee.io.desk_file import as_arranged, read_desk
from referee.io.folders import natural_key
from referee.io.piles import Entry, Pile, piles_in
from referee.model.progress import Progress, silently
from referee.reading import remembered
from referee.reading.reader import ink_map_or_none
from referee.runtime.workers import Workers
from referee.vision.framing import Hints

if TYPE_CHECKING:
    from referee.sorting.ink_map import InkMap

FILM_SHARES = (1.0, 0.8, 0.5)  # of its length: a film may end with the sheet gone, or a hand reaching for the camera


def _late_pictures(entry: Entry) -> list[Entry]:
    """The entry itself, or some of a film's frames."""
    if not entry.is_film:
        return [entry]
    from referee.io.film import opened_film
    from referee.watching.frames import as_jpeg

    frames = []
    try:
        for share in FILM_SHARES:
            with opened_film(entry.file) as film:
                wanted_s = max(0.0, share * film.length_s - 2 * film.frame_s)
                shown = next((f for f in film.frames(wanted_s) if f.time_s + f.lasts_s >= wanted_s), None)
                frames += [replace(entry, is_film=False, frame=as_jpeg(shown.pixels()))] if shown else []
    except Exception:
        pass  # reading it will say why
    return frames


def _fullest(hints: Hints, pile: Pile) -> "InkMap | None":
    """The sheet as the pile leaves it; None if it shows no game."""
    for entry in pile.entries[:-4:-1]:
        for picture in _late_pictures(entry):
            if (ink := ink_map_or_none(hints, picture)) and ink.is_game:
                return ink
    return None


def _groups(piles: Sequence[Pile], hints: Hints, progress: Progress, jobs: int | None) -> list[list[int]]:
    """The numbers of the piles that show each sheet. A pile is compared with the one before it, and with the first."""
    from referee.sorting.sheets import one_holds_the_other

    inks = []
    with Workers(jobs if len(piles) > 3 else 1) as workers:
        for ink in workers.map(partial(_fullest, hints), piles, lambda _: None):
            inks.append(ink)
            progress("Matching sheets", len(inks), len(piles))
    shown, leader = [(number, ink) for number, ink in enumerate(inks) if ink], list(range(len(piles)))
    for before, (number, ink) in pairwise(shown):
        others = dict([before, shown[0]] if piles[shown[0][0]].is_loose else [before])
        leader[number] = next((leader[n] for n, other in others.items() if one_holds_the_other(ink, other)), number)
    return [[number for number, own in enumerate(leader) if own == first] for first in sorted(set(leader))]


def _as_one(piles: list[Pile]) -> Pile:
    """Under the name and home of the first. Reading checks the order against the ink, as ever."""
    parts = [part for pile in piles for part in ([(e,) for e in pile.entries] if pile.is_loose else [pile.entries])]
    if piles[0].ordered_by != "given":
        parts.sort(key=lambda part: natural_key(part[0].name))
    return replace(piles[0], entries=tuple(entry for part in parts for entry in part))


def _stands_alone(pile: Pile) -> bool:
    """A game that people have played live, or a file that they have corrected, keeps what is stored with it."""
    if all(entry.problem for entry in pile.entries):
        return True
    if pile.zipped_homes:
        return pile.zipped_homes[0].is_live if pile.is_loose else pile.zipped_homes[0].corrections is not None
    return store.kept_with(pile.home, store.LIVE if pile.is_loose else store.CORRECTIONS).exists()


def joined_piles(
    paths: Sequence[Path], hints: Hints | None = None, progress: Progress = silently, jobs: int | None = 1
) -> list[Pile]:
    """The piles under these paths, those of one folder joined where they show one sheet."""
    piles, hints = piles_in(paths), replace(hints or Hints(), corners_px=None)
    by_folder, joined = defaultdict[Path, list[Pile]](list), {pile.name: pile for pile in piles}
    for pile in piles:
        by_folder[pile.entries[0].file.folder].append(pile)
    for together in by_folder.values():
        if len(together := [pile for pile in together if pile is together[0] or not _stands_alone(pile)]) < 2:
            continue
        if together[0].is_loose and _stands_alone(together[0]):
            together = together[1:]
        key = cache.key_of("joined", [remembered.key_of(pile, hints) for pile in together])
        if (groups := cache.fetch(key, list[list[int]])) is None:
            groups = _groups(together, hints, progress, jobs)
            cache.keep(key, groups, (entry.file.path for pile in together for entry in pile.entries))
        for group in (group for group in groups if len(group) > 1):
            joined[together[group[0]].name] = _as_one([together[number] for number in group])
            for number in group[1:]:
                del joined[together[number].name]
    return [*joined.values()]


def games_in(
    paths: Sequence[Path], hints: Hints | None = None, progress: Progress = silently, jobs: int | None = 1
) -> list[Pile]:
    """The joined piles, as any desk among the paths has arranged them."""
    games = joined_piles(paths, hints, progress, jobs)
    for path in paths:
        games = as_arranged(games, path, read_desk(path))
    return games
