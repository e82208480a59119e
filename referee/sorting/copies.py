"""Finished sheets on copies of one map. They share most of their ink, as the photos of one game do."""

import math
from collections.abc import Mapping

from referee.sorting.ink_map import InkMap
from referee.sorting.sheets import AS_GOOD_MM, SheetPhotos, missing_mm

A_SHOT_MM = 80  # more than a turn's rubbing out takes away
SAME_AMOUNT = 0.95  # of its ink, in a second photo of one finished sheet


def copies_parted(sheet: SheetPhotos, ink_maps: Mapping[int, InkMap]) -> list[SheetPhotos]:
    """In one game nearly every photo's ink is on a fuller one. Among finished sheets, that is a coincidence."""
    copies, holders, has_own_shot = dict[int, list[int]](), dict[int, list[int]](), False
    for number in sorted(sheet.ways, key=lambda number: -ink_maps[number].amount_mm):
        missing = {fuller: missing_mm(ink_maps[number], ink_maps[fuller]) for fuller in copies}
        has_own_shot |= A_SHOT_MM < min(missing.values(), default=0) < math.inf
        if holding := [fuller for fuller in copies if missing[fuller] <= AS_GOOD_MM]:
            holders[number] = holding
        else:
            copies[number] = [number]
        if 2 * len(holders) > len(sheet.ways) or not ink_maps[number].is_whole:
            return [sheet]
    maps = [number for number, holding in holders.items() if len(holding) == len(copies)]
    if not has_own_shot or (maps and len(copies) == 2):  # or else one short game, with a pen left on the page
        return [sheet]
    for number, holding in holders.items():
        nearest = min(holding, key=lambda fuller: abs(fuller - number - 0.25))  # a map belongs with what follows it
        is_its = number in maps or ink_maps[number].amount_mm > SAME_AMOUNT * ink_maps[nearest].amount_mm
        copies.setdefault(nearest if is_its else number, []).append(number)
    return [SheetPhotos(sheet.target, {number: sheet.ways[number] for number in own}) for own in copies.values()]
