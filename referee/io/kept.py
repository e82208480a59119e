"""The corrections and settings of a pile: those that were zipped with it, under those that lie on disk.

A zip is never altered. A correction in it that a person takes back is noted in a file beside it.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from pathlib import Path

from msgspec.structs import replace

from referee.io import store
from referee.io.piles import Pile, ZippedHome
from referee.model.record import Correction

WITHDRAWN = "withdrawn.json"


def _for_any_game(settings: store.Settings) -> store.Settings:
    """Less what speaks of a folder that is exactly one game."""
    return replace(settings, side_names={}, corners_px=None, in_order=False)


def _over(lower: store.Settings, upper: store.Settings) -> store.Settings:
    return store.Settings(
        side_names=lower.side_names | upper.side_names,
        house_rules=upper.house_rules or lower.house_rules,
        paper_mm=upper.paper_mm or lower.paper_mm,
        corners_px=upper.corners_px or lower.corners_px,
        lens=upper.lens or lower.lens,
        in_order=upper.in_order or lower.in_order,
        games=lower.games | upper.games,
        day=upper.day or lower.day,
    )


def settings_of(pile: Pile) -> store.Settings:
    layers = [store.Settings(house_rules=pile.house_rules, paper_mm=pile.paper_mm)]
    for home in pile.zipped_homes:
        zipped = store.read(home.settings, store.Settings) if home.settings else store.Settings()
        layers.append(_for_any_game(zipped) if home.is_shared else zipped)
    on_disk = store.read_settings(pile.home)
    if pile.shares_home:
        on_disk = replace(_for_any_game(on_disk), side_names=on_disk.side_names if pile.is_listed else {})
    return reduce(_over, [*layers, on_disk])


def _zipped(home: ZippedHome) -> list[Correction]:
    return store.read(home.corrections, store.Corrections).corrections if home.corrections else []


def _withdrawn(home: Path) -> list[Correction]:
    return store.read(store.kept_with(home, WITHDRAWN), store.Corrections).corrections


def corrections_for(pile: Pile, photo_ids: Collection[str]) -> list[Correction]:
    """Oldest first. Of a home that other games share, only those of these photos."""
    found = list[Correction]()
    for home in pile.zipped_homes:
        found += [one for one in _zipped(home) if one.photo in photo_ids or not home.is_shared]
    on_disk = store.read_corrections(pile.home)
    superseded = [*_withdrawn(pile.home), *on_disk] if found else []
    found = [one for one in found if one not in superseded]
    return found + [one for one in on_disk if one.photo in photo_ids or not pile.shares_home]


def zipped_among(pile: Pile, corrections: Sequence[Correction]) -> tuple[Correction, ...]:
    return tuple(one for home in pile.zipped_homes for one in _zipped(home) if one in corrections)


def set_corrections_at(home: Path, corrections: Sequence[Correction], zipped: Sequence[Correction], hold: bool) -> None:
    others = [one for one in store.read_corrections(home) if one not in corrections]
    if zipped and not hold:
        store.write(store.kept_with(home, WITHDRAWN), store.Corrections(corrections=[*_withdrawn(home), *zipped]))
    store.write_corrections(home, [*others, *corrections] if hold else others)


def set_corrections(pile: Pile, corrections: Sequence[Correction], hold: bool) -> None:
    """Makes them the game's latest, if they `hold`; and otherwise takes them back."""
    set_corrections_at(pile.home, corrections, zipped_among(pile, corrections), hold)
