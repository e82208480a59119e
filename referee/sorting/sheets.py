"""Which ink maps show the same sheet. Each is registered on the fullest picture of every sheet found so far."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain

from referee.model.curves import Array
from referee.sorting.ink_map import InkMap
from referee.sorting.overlap import Overlap, Target

SAME_SHEET = 0.62  # of a photo's ink; another sheet's reaches about half of this
SAME_SHEET_SEARCHED = 0.7  # a search tries many more ways, so chance does better
PLAINLY_THE_SAME = 0.85  # no need to search on
AS_GOOD_MM = 15  # less than any turn adds
MISSED_SHARE = 0.02  # of a photo's ink, which another photo of the same ink may fail to show
GUESSES_FITTED = 5
ESTABLISHED_COUNT = 3  # photos: such a sheet is a game, so only its neighbours are searched for more of it
MANY_SHEETS, FEW_SHEETS = 8, 2  # to search; all would make a large folder's time grow as its square

Move = Callable[[Array], Array]  # of points, from one map's millimetres to another's


@dataclass(eq=False)
class SheetPhotos:
    target: Target
    ways: dict[int, list[Move]]  # by the photo's number: the moves, in turn, to the target's frame

    def distance(self, number: int) -> float:
        """In the order that the photos came. A map belongs with what follows it."""
        return min(abs(other - number - 0.25) for other in self.ways)

    @property
    def is_established(self) -> bool:
        return self.target.ink_map.is_whole and len(self.ways) >= ESTABLISHED_COUNT

    def absorb(self, other: "SheetPhotos", move: Move) -> None:
        self.ways |= {number: [*way, move] for number, way in other.ways.items()}


def _place_by_corners(number: int, ink: InkMap, sheets: list[SheetPhotos], way: tuple[Move, ...] = ()) -> bool:
    """True if the photo has been added to one of the sheets."""
    guesses = [(sheet, guess) for sheet in sheets for guess in sheet.target.by_corners(ink)]
    guesses.sort(key=lambda pair: -pair[0].target.promise(ink, pair[1]))
    nearest = min(sheets, key=lambda sheet: sheet.distance(number), default=None)
    tried = guesses[:GUESSES_FITTED] + [pair for pair in guesses[GUESSES_FITTED:] if pair[0] is nearest][:1]
    fits: dict[SheetPhotos, Overlap] = {}
    for sheet, guess in tried:
        if sheet not in fits and (fit := sheet.target.overlap(ink, guess)).share >= SAME_SHEET:
            fits[sheet] = fit
    if not fits:
        return False
    # Games on copies of one map all hold its ink; only the play, or failing that the order, tells them apart.
    least = min(fit.missing_mm for fit in fits.values())
    sheet = min(
        (sheet for sheet, fit in fits.items() if fit.missing_mm <= least + AS_GOOD_MM),
        key=lambda sheet: (sheet.distance(number), fits[sheet].missing_mm),
    )
    sheet.ways[number] = [*way, fits[sheet].warp.to_px]
    return True


def _place_mirrored(stray: SheetPhotos, others: list[SheetPhotos]) -> bool:
    ink, number = stray.target.ink_map, min(stray.ways)

    def flipped(points_mm: Array) -> Array:
        return points_mm * (-1, 1) + (ink.size_mm[0], 0)

    return len(stray.ways) == 1 and _place_by_corners(number, ink.mirrored(), others, (flipped,))


def searched(part: InkMap, whole: Target, sweeping: bool) -> Overlap | None:
    """How the part lies on the whole, found from their ink alone; None if it does not."""
    best = None
    for guess in whole.by_search(part, sweeping):
        if (fit := whole.overlap(part, guess)).share >= (best.share if best else SAME_SHEET_SEARCHED):
            best = fit
        if fit.share >= PLAINLY_THE_SAME:
            break
    return best


def missing_mm(part: InkMap, whole: InkMap) -> float:
    """How much of the part's ink the whole lacks, beyond what another photo of the same ink might."""
    target = Target(whole)
    guesses = sorted(target.by_corners(part), key=lambda guess: -target.promise(part, guess))
    fit = target.overlap(part, guesses[0]) if guesses else None
    fit = fit if fit and fit.share >= SAME_SHEET else searched(part, target, sweeping=False)
    return math.inf if fit is None else fit.missing_mm - MISSED_SHARE * part.amount_mm


def one_holds_the_other(first: InkMap, second: InkMap) -> bool:
    """Whether all the ink of the emptier is on the fuller. Two games on copies of one map fail this."""
    return missing_mm(*sorted((first, second), key=lambda ink: ink.amount_mm)) <= AS_GOOD_MM


def _merged(stray: SheetPhotos, sheet: SheetPhotos, sweeping: bool) -> SheetPhotos | None:
    """The one that was absorbed. Either may hold more of the game; and a frame may be wrong, and with it the scale."""
    for part, whole in sorted([(stray, sheet), (sheet, stray)], key=lambda pair: pair[0].target.ink_map.amount_mm):
        if fit := searched(part.target.ink_map, whole.target, sweeping):
            if part.target.ink_map.is_whole > whole.target.ink_map.is_whole:  # a close-up makes a poor frame
                part.absorb(whole, fit.warp.to_mm)
                return whole
            whole.absorb(part, fit.warp.to_px)
            return part
    return None


def _merge_by_search(stray: SheetPhotos, sheets: list[SheetPhotos]) -> None:
    others, is_whole = [sheet for sheet in sheets if sheet is not stray], stray.target.ink_map.is_whole
    if _place_mirrored(stray, others):
        return sheets.remove(stray)
    others.sort(key=lambda sheet: min(map(sheet.distance, stray.ways)))
    if stray.is_established:  # on a pile of paper, the wrong corners can be found photo after photo
        matched, swept = others[:1], []
    else:
        others.sort(key=lambda sheet: not sheet.is_established)
        matched = others[: FEW_SHEETS if is_whole else MANY_SHEETS]
        # Sweeping takes seconds. Two whole sheets that differ are nearly always two games, so they are spared it.
        swept = [sheet for sheet in others if not (is_whole and sheet.target.ink_map.is_whole)][:FEW_SHEETS]
    for sheet, sweeping in chain(((sheet, False) for sheet in matched), ((sheet, True) for sheet in swept)):
        if absorbed := _merged(stray, sheet, sweeping):
            return sheets.remove(absorbed)
    return None


def sheets_among(ink_maps: Mapping[int, InkMap]) -> list[SheetPhotos]:
    """The photos of each sheet, the sheets in the order of their first photos."""
    sheets: list[SheetPhotos] = []
    for number in sorted(ink_maps, key=lambda number: (not ink_maps[number].is_whole, -ink_maps[number].amount_mm)):
        if not _place_by_corners(number, ink_maps[number], sheets):
            sheets.append(SheetPhotos(Target(ink_maps[number]), {number: []}))
    for stray in sorted(sheets, key=lambda sheet: (len(sheet.ways), sheet.target.ink_map.amount_mm)):
        if stray in sheets:
            _merge_by_search(stray, sheets)
    return sorted(sheets, key=lambda sheet: min(sheet.ways))
