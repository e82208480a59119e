"""Which ink_maps show the same sheet. Each is laid on the fullest picture of every sheet found so far."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from referee.sorting import overlap
from referee.sorting.ink_map import InkMap
from referee.sorting.overlap import Overlap, Target, some_ink

SAME_SHEET = 0.62  # of a photo's ink; another sheet's reaches about half of this
SAME_SHEET_SEARCHED = 0.7  # a search tries many more ways, so chance does better
AS_GOOD_MM = 15  # less than any turn adds
GUESSES_FITTED = 5
TRUSTED_COUNT = 3  # photos that agree by their corners have the right corners
MANY_SHEETS, FEW_SHEETS = 8, 2  # to search; all would make a large folder's time grow as its square


@dataclass(eq=False)
class SheetPhotos:
    target: Target
    ways: dict[int, list[overlap.Mapping]]  # by the photo's number: the mappings, in turn, to the target's frame

    def distance(self, number: int) -> float:
        """In the order that the photos came. A map belongs with what follows it."""
        return min(abs(other - number - 0.25) for other in self.ways)

    @property
    def is_trusted(self) -> bool:
        return self.target.ink_map.is_whole and len(self.ways) >= TRUSTED_COUNT

    def absorb(self, other: "SheetPhotos", mapping: overlap.Mapping) -> None:
        self.ways |= {number: [*way, mapping] for number, way in other.ways.items()}


def _place_by_corners(number: int, ink_map: InkMap, sheets: list[SheetPhotos]) -> bool:
    points = some_ink(ink_map)
    guesses = [(sheet, guess) for sheet in sheets for guess in sheet.target.by_corners(ink_map)]
    guesses.sort(key=lambda pair: -pair[0].target.promise(points, pair[1]))
    nearest = min(sheets, key=lambda sheet: sheet.distance(number), default=None)
    tried = guesses[:GUESSES_FITTED] + [pair for pair in guesses[GUESSES_FITTED:] if pair[0] is nearest][:1]
    fits = [(sheet, sheet.target.overlap(ink_map, points, guess)) for sheet, guess in tried]
    fits = [(sheet, fit) for sheet, fit in fits if fit.share >= SAME_SHEET]
    if not fits:
        return False
    # Games on copies of one map all hold its ink; only the play, or failing that the order, tells them apart.
    least = min(fit.missing_mm for _, fit in fits)
    sheet, fit = min(
        (pair for pair in fits if pair[1].missing_mm <= least + AS_GOOD_MM),
        key=lambda pair: (pair[0].distance(number), pair[1].missing_mm),
    )
    sheet.ways[number] = [fit.mapping]
    return True


def _searched(part: InkMap, whole: Target, sweeping: bool) -> Overlap | None:
    points, best = some_ink(part), None
    for guess in whole.by_search(part, sweeping):
        fit = whole.overlap(part, points, guess)
        if fit.share >= (best.share if best else SAME_SHEET_SEARCHED):
            best = fit
    return best


def _ways_on_to(stray: SheetPhotos, sheet: SheetPhotos, sweeping: bool) -> Iterator[overlap.Mapping]:
    """Either may hold more of the game. A part of a sheet may have any scale, so its amount of ink says little."""
    mine, theirs = stray.target, sheet.target
    is_fuller = mine.ink_map.amount_mm > theirs.ink_map.amount_mm
    both_whole = mine.ink_map.is_whole and theirs.ink_map.is_whole
    if not (is_fuller and both_whole) and (fit := _searched(mine.ink_map, theirs, sweeping)):
        yield fit.mapping
    if (is_fuller or not both_whole) and (fit := _searched(theirs.ink_map, mine, sweeping)):
        yield fit.mapping.inverse(mine.ink_map.size_mm)


def _merge_by_search(stray: SheetPhotos, sheets: list[SheetPhotos]) -> None:
    number = min(stray.ways)
    others = [sheet for sheet in sheets if sheet is not stray]
    others.sort(key=lambda sheet: (not sheet.is_trusted, sheet.distance(number)))
    ink_map = stray.target.ink_map
    # Sweeping takes seconds. Two whole sheets that differ are nearly always two games, so they are spared it.
    swept = [sheet for sheet in others if not (ink_map.is_whole and sheet.target.ink_map.is_whole)][:FEW_SHEETS]
    matched = others[: FEW_SHEETS if ink_map.is_whole else MANY_SHEETS]
    for sheet, sweeping in chain(((sheet, False) for sheet in matched), ((sheet, True) for sheet in swept)):
        if mapping := next(_ways_on_to(stray, sheet, sweeping), None):
            if ink_map.is_whole > sheet.target.ink_map.is_whole:  # a close-up makes a poor frame
                stray, sheet, mapping = sheet, stray, mapping.inverse(sheet.target.ink_map.size_mm)
            sheet.absorb(stray, mapping)
            sheets.remove(stray)
            return


def sheets_among(ink_maps: Mapping[int, InkMap]) -> list[SheetPhotos]:
    sheets: list[SheetPhotos] = []
    for number in sorted(ink_maps, key=lambda number: (not ink_maps[number].is_whole, -ink_maps[number].amount_mm)):
        if not _place_by_corners(number, ink_maps[number], sheets):
            sheets.append(SheetPhotos(Target(ink_maps[number]), {number: []}))
    for stray in sorted(sheets, key=lambda sheet: (len(sheet.ways), sheet.target.ink_map.amount_mm)):
        if stray in sheets and not stray.is_trusted:
            _merge_by_search(stray, sheets)
    return sorted(sheets, key=lambda sheet: min(sheet.ways))
