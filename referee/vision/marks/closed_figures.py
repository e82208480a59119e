"""Figures that ink alone closes, whatever the network makes of them."""

from collections.abc import Iterator

import cv2
import numpy as np
import shapely

from referee.model.curves import Array, runs
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, clearance_mm, clusters, dilated, disc, mask_of, patches
from referee.vision.ink.segment import Layers
from referee.vision.page.light import PX_PER_MM

SMALLEST_ROCK_MM2, LARGE_ROCK_MM2 = 45.0, 4000.0
LARGEST_ROCK = 0.4  # of the page: a larger outline is a border
MOST_ATTACHED = 2  # lines that lead from a rock. More lead from the place where shots, roads or rivers cross
GAP_MM, BALL_MM = 0.5, 2.5  # half the gap in an outline that still closes any cell, and one as large as a rock
LAKES_BALL, LONGEST_LAKE = 0.07, 2.0  # of its width: a large outline is left further open
LEAST_LONE_MM2, LEAST_LONE_INK_MM2 = 160.0, 10.0  # more than the largest tank or letter; and its outline
HOLLOW = 2.0  # a figure has this many times the area of its outline; a word or a pen's shadow is all ink
LEAST_PAPER, SOME_PLAY = 0.2, 0.05  # of a heap of small stones; and a mean chance over a figure's ink
OVERSHOOT_MM, PEN_LIFT_MM = 4.0, 3.5  # how far the sides of a box cross at its corners, or fall short
MOST_CELLS, LEAST_CELL_MM2 = 5, 2.0  # a figure with more is a brick wall, or a printed table
AIRIEST_WORD, CLOSED_UNAIDED = 3.5, 0.8  # times the area of its ink; and a share of a figure
OBLONG = 0.82  # of the box round it, which a scribble, a word or a huddle of tanks does not fill
PLAIN_BODY = 0.8  # a chance
PRINTED = 0.25  # the network takes less of print for ink, and more of a neat wall
RIM_MM, DEEPEST_CAPE = 3.0, 2.0  # the second, of its width at the sheet's edge: a river goes further
SHORTEST_RIVER_MM, LONGEST_LETTER_MM = 80.0, 25.0
SHORTEST_REACH_MM, NARROW = 50.0, 2.5  # the second is its length over its width
PLAIN_LINE, ABOVE_RULING = 0.2, 2.0  # of darkness. Where only some squares of the paper reach it, they close a figure


def filled(mask: Array) -> Array:
    """With its holes, and without its thin lines."""
    solid = mask.astype(np.uint8)
    cv2.drawContours(solid, cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, -1)
    return np.asarray(cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(0.8))).view(bool)


def _filled_over_gaps(outline: Array, largest_mm2: float) -> Array:
    """The same, where a ball can roll about inside an outline but cannot get out. A narrow figure needs a small one."""
    closed, (width_mm, length_mm) = filled(outline), np.sort(outline.shape) / PX_PER_MM
    if not LEAST_LONE_MM2 < width_mm * length_mm < 2 * largest_mm2:
        return closed
    balls_mm = [BALL_MM] + [GAP_MM] * int(length_mm < SHORTEST_RIVER_MM)  # ripples all but close a river
    if largest_mm2 > LARGE_ROCK_MM2 and LAKES_BALL * width_mm > BALL_MM and length_mm < LONGEST_LAKE * width_mm:
        balls_mm.append(LAKES_BALL * width_mm)
    rim = round(max(balls_mm) * PX_PER_MM) + 4
    from_ink_mm = clearance_mm(np.pad(outline, rim))
    for ball_mm in balls_mm:
        solid = filled(thick := from_ink_mm <= ball_mm)
        if patches(solid & ~thick & ~np.pad(closed, rim), SMALLEST_ROCK_MM2):
            return filled((clearance_mm(~solid) > ball_mm)[rim:-rim, rim:-rim] | outline)
    return closed


def _closed_by_the_edge(ink: Patch, shape: tuple[int, ...]) -> Array:
    """Its mask, with the sheet's edge as one more side where it runs off that edge and comes back."""
    mask, rim = ink.mask.copy(), round(RIM_MM * PX_PER_MM)
    for rows, span, extent in zip((mask, mask.T), ink.window, shape, strict=True):
        for inward, apart in ((rows, span.start), (rows[::-1], extent - span.stop)):
            met = runs(inward[:rim].max(axis=0))
            if apart < rim and len(met) == 2 and len(rows) < DEEPEST_CAPE * (met[1][0] - met[0][1]):
                inward[:rim, [met[0][1] - 1, met[1][0]]] = inward[0, met[0][1] : met[1][0]] = True
    return mask


def _is_oblong(figure: Patch) -> bool:
    return bool(figure.area_mm2 > OBLONG * shapely.oriented_envelope(shapely.MultiPoint(figure.contour_mm(True))).area)


def _is_plainly_a_rock(figure: Patch, ink: Patch, layers: Layers, is_print: bool) -> bool:
    is_hollow = figure.area_mm2 > HOLLOW * ink.area_mm2
    has_cells = len(patches(figure.mask & ~ink.mask, LEAST_CELL_MM2)) > MOST_CELLS
    is_long = max(figure.mask.shape) > LONGEST_LETTER_MM * PX_PER_MM
    is_a_wall = (has_cells or is_long) and _is_oblong(figure) and figure.values(layers[Layer.SCRIBBLE]).max() < 0.5
    may_be_a_word = ink.values(layers[Layer.WRITING]).mean() > 0.3 and figure.area_mm2 < AIRIEST_WORD * ink.area_mm2
    if may_be_a_word and filled(ink.mask)[figure.mask].mean() < CLOSED_UNAIDED:
        return False  # only its gaps or the sheet's edge would close it
    is_large = figure.area_mm2 > LEAST_LONE_MM2 or (is_long and is_a_wall)
    return is_large and (is_hollow or is_a_wall) and not (has_cells and is_print)


def _lines_from(figure: Patch, ink: Array) -> int:
    reach = dilated(figure.mask, OVERSHOOT_MM)
    return len(patches(ink & reach & ~dilated(figure.mask, OVERSHOOT_MM - 1)))


def _is_empty(figure: Patch, ink: Patch, layers: Layers, is_new: Array) -> bool:
    """Whether it encloses paper, on which no tank stands and nothing lies."""
    within = Patch(ink.window, figure.mask & ~dilated(ink.mask, 1.0))
    # A door or a brick passes for a tank, but it has no ink of its own, and no shot or dash leads from it.
    is_play = sum(ink.values(layers[layer]).mean() for layer in (Layer.SHOT, Layer.DASH)) > SOME_PLAY
    others = [Layer.HIDDEN] + [Layer.TANK_CORE] * bool(is_play or within.values(is_new).any())
    encloses = np.count_nonzero(figure.mask & ~ink.mask) > LEAST_PAPER * np.count_nonzero(figure.mask)
    return bool(encloses) and all(within.values(layers[layer]).max(initial=0) < 0.5 for layer in others)


def _meets_a_tank(ink: Patch, layers: Layers) -> bool:
    bodies = (Layer.OPEN_TANK, Layer.FILLED_TANK, Layer.SCRIBBLE)
    return any(ink.values(layers[body]).max() > PLAIN_BODY for body in bodies)


def is_between_bridges(shape: Patch, layers: Layers) -> bool:
    """Whether it is a reach of a river: long and narrow, with both banks going on from both of its ends."""
    width_mm = shape.area_mm2 / (length_mm := max(shape.mask.shape) / PX_PER_MM)
    if layers.has_history or length_mm < max(SHORTEST_REACH_MM, NARROW * width_mm):
        return False
    whole = mask_of([shape], (is_new := layers[Layer.NEW_INK] > 0.3).shape)
    ink = max(patches(is_new), key=lambda ink: ink.values(whole).sum(), default=shape)
    goes_on = _lines_from(Patch(ink.window, whole[ink.window]), ink.mask) > MOST_ATTACHED + 1
    return goes_on and not _meets_a_tank(ink, layers)


def _attached_figures(ink: Patch, closed: Array, layers: Layers, is_new: Array) -> Iterator[tuple[Patch, bool]]:
    """Those that a river, a fence or a road leads from."""
    for part in patches(closed, SMALLEST_ROCK_MM2):
        figure = Patch(ink.window, mask_of([part], closed.shape))
        own = Patch(ink.window, ink.mask & dilated(figure.mask, GAP_MM))
        if _is_empty(figure, own, layers, is_new) and not is_between_bridges(part.within(ink), layers):
            is_plain = _lines_from(figure, ink.mask) <= MOST_ATTACHED
            yield figure, is_plain and _is_plainly_a_rock(figure, own, layers, False)


def closed_figures(layers: Layers, dark: Array) -> Iterator[tuple[Patch, bool]]:
    """Nearly closed ones that hold no tank; and whether each is plainly a rock.

    By the rules all are, though the network takes a castle or a fir for writing. The rest may be letters or print.
    """
    is_new = layers[Layer.NEW_INK] > 0.3
    inks = joined = patches(is_new, LEAST_LONE_INK_MM2)
    if not layers.has_history:  # a neat box passes for print, and may be drawn a side at a time
        plain = max(PLAIN_LINE, ABOVE_RULING * float(np.percentile(dark[::3, ::3], 95)))
        inks = joined + patches(is_new | (dark > plain), LEAST_LONE_INK_MM2) + clusters(is_new, PEN_LIFT_MM)
    for ink in inks:
        is_print = bool(ink.values(is_new).mean() < PRINTED)
        is_on_the_map = not (layers.has_history or is_print)
        outline = _closed_by_the_edge(ink, dark.shape) if is_on_the_map else ink.mask
        is_landscape = is_on_the_map and not _meets_a_tank(ink, layers)  # shots enclose paper too
        may_be_a_lake = is_landscape and np.array_equal(outline, ink.mask)  # the edge closes the bend of a river too
        largest_mm2 = max(LARGE_ROCK_MM2, may_be_a_lake * LARGEST_ROCK * dark.size / PX_PER_MM**2)
        figure = Patch(ink.window, _filled_over_gaps(outline, largest_mm2))
        if not SMALLEST_ROCK_MM2 < figure.area_mm2 < largest_mm2:
            continue
        if dilated(figure.mask, OVERSHOOT_MM)[ink.mask].mean() > 0.9:
            if _is_empty(figure, ink, layers, is_new):
                yield figure, _is_plainly_a_rock(figure, ink, layers, is_print)
        elif is_landscape and ink in joined:
            yield from _attached_figures(ink, filled(ink.mask), layers, is_new)
