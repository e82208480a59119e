"""Finished sheets on copies of one map. They share most of their ink, as the photos of one game do."""

import math
from collections.abc import Mapping

from referee.sorting.ink_map import InkMap
from referee.sorting.sheets import AS_GOOD_MM, SheetPhotos, missing_mm

A_SHOT_MM = 80  # more than a turn's rubbing out takes away
SAME_AMOUNT = 0.95  # of its ink, in a second photo of one finished sheet
OWN_PLAY = 0.7  # of what a sheet adds to the map: so much is on no photo of the game beside it

Holders = dict[int, list[int]]  # for each photo whose ink is all on fuller ones, the fullest of those


def _beside_a_game(fullest: list[int], holders: Holders, ink_maps: Mapping[int, InkMap]) -> list[list[int]]:
    """The photos of each sheet that shares nothing but the map with the game that has most photos."""
    own = {one: [one, *(number for number, holding in holders.items() if holding == [one])] for one in fullest}
    game, apart = max(fullest, key=lambda one: len(own[one])), []
    for other in (one for one in fullest if one != game and len(own[game]) > 1):
        shared = [ink_maps[number] for number, holding in holders.items() if other in holding and game in holding]
        if not shared or SAME_AMOUNT * shared[0].amount_mm > min(ink_maps[n].amount_mm for n in holders):
            continue  # it holds some of the game's play, so it is one of its photos, with a pen or a shadow on it
        unshared_mm, played_mm = (missing_mm(ink_maps[other], ink) for ink in (ink_maps[game], shared[0]))
        if max(A_SHOT_MM, OWN_PLAY * min(played_mm, ink_maps[other].amount_mm - shared[0].amount_mm)) < unshared_mm:
            apart.append(own[other])
    return apart


def _all_finished(fullest: list[int], holders: Holders, ink_maps: Mapping[int, InkMap]) -> list[list[int]]:
    copies = {number: [number] for number in fullest}
    maps = [number for number, holding in holders.items() if len(holding) == len(copies)]
    if maps and len(copies) == 2:  # or else one short game, with a pen left on the page
        return []
    for number, holding in holders.items():
        nearest = min(holding, key=lambda fuller: abs(fuller - number - 0.25))  # a map belongs with what follows it
        is_its = number in maps or ink_maps[number].amount_mm > SAME_AMOUNT * ink_maps[nearest].amount_mm
        copies.setdefault(nearest if is_its else number, []).append(number)
    return list(copies.values())


def copies_parted(sheet: SheetPhotos, ink_maps: Mapping[int, InkMap]) -> list[SheetPhotos]:
    """In one game nearly every photo's ink is on a fuller one. Among finished sheets, that is a coincidence."""
    fullest, holders, has_own_shot = list[int](), Holders(), False
    whole = [number for number in sheet.ways if ink_maps[number].is_whole]
    for number in sorted(whole, key=lambda number: -ink_maps[number].amount_mm):
        missing = {fuller: missing_mm(ink_maps[number], ink_maps[fuller]) for fuller in fullest}
        has_own_shot |= A_SHOT_MM < min(missing.values(), default=0) < math.inf
        if holding := [fuller for fuller in fullest if missing[fuller] <= AS_GOOD_MM]:
            holders[number] = holding
        else:
            fullest.append(number)
    if not has_own_shot:
        return [sheet]
    has_a_game = 2 * len(holders) >= len(sheet.ways) or len(whole) < len(sheet.ways)
    parts = _beside_a_game(fullest, holders, ink_maps) if has_a_game else []
    if 2 * len(holders) <= len(sheet.ways) == len(whole):
        parts = parts or _all_finished(fullest, holders, ink_maps)
    rest = [number for number in sheet.ways if all(number not in part for part in parts)]
    return [SheetPhotos(sheet.target, {number: sheet.ways[number] for number in own}) for own in (*parts, rest) if own]
