"""Ink maps of a heap of photos in; games out, each in playing order. No photo is left out."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.sorting.copies import copies_parted
from referee.sorting.growth import Growth
from referee.sorting.ink_map import InkMap
from referee.sorting.sheets import sheets_among

LEAST_INK_MM = 40  # two small tanks


@dataclass(eq=False)
class Arranged:
    numbers: list[int]  # into the heap, in playing order
    reordered: bool = False


def _is_own_game(game: Arranged, games: list[Arranged], ink_maps: Sequence[InkMap | None], agreed: int) -> bool:
    """If not, it is a stray: left among its neighbours, where reading will use it or say what is wrong with it."""
    others = [other for other in games if other is not game]
    shown = [ink_map for number in game.numbers if (ink_map := ink_maps[number])]
    if not any(ink_map.is_game for ink_map in shown):
        return False
    if max(game.numbers) < agreed and any(min(o.numbers) < agreed and len(o.numbers) > len(shown) for o in others):
        return False  # a full reading has already found it on the same sheet as those
    longer = [other for other in others if len(other.numbers) > len(shown)]
    if not any(ink_map.is_whole for ink_map in shown) and len(shown) <= 2 and longer:
        return False
    return len(shown) > 1 or not any(not o.reordered and o.numbers[0] < game.numbers[0] < o.numbers[-1] for o in longer)


def _add_stray(number: int, games: list[Arranged], may_lead: bool) -> None:
    """After the photo that it came after."""
    if game := next((game for game in games if number - 1 in game.numbers), None):
        game.numbers.insert(len(game.numbers) if game.reordered else game.numbers.index(number - 1) + 1, number)
    else:  # the first photo read is taken for the map
        games[0].numbers.insert(0 if may_lead and not games[0].reordered else len(games[0].numbers), number)


def games_among(ink_maps: Sequence[InkMap | None], agreed: int = 0) -> list[Arranged]:
    """The heap is in the order of its names or times. Its first `agreed` photos are known to be of one sheet."""
    inked = {
        number: ink_map for number, ink_map in enumerate(ink_maps) if ink_map and ink_map.amount_mm >= LEAST_INK_MM
    }
    sheets = [copy for sheet in sheets_among(inked) for copy in copies_parted(sheet, inked)]
    sheets.sort(key=lambda sheet: min(sheet.ways))
    orders = [Growth(sheet, inked).order() if len(sheet.ways) > 1 else [*sheet.ways] for sheet in sheets]
    found = [Arranged(order, order != sorted(order)) for order in orders]
    games = [game for game in found if _is_own_game(game, found, ink_maps, agreed)]
    if not games:
        games = [max(found, key=lambda game: len(game.numbers), default=Arranged([]))]
    placed = {number for game in games for number in game.numbers}
    first = min(placed, default=len(ink_maps))
    for number in range(first, len(ink_maps)):
        if number not in placed:
            _add_stray(number, games, False)
    for number in reversed(range(first)):
        _add_stray(number, games, number not in inked or first < agreed)
    return games
