"""Circles and rocks, roughly outlined. The gauge measures them afterwards."""

from dataclasses import replace
from functools import reduce

import cv2
import numpy as np

from referee.model.curves import Array, heading, normals, ring_resampled, smoothed, unit
from referee.model.shapes import Circle, Rock, Style
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import Patch, at_points, disc, grown, patches
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PX_PER_MM

SMALLEST_TANK_MM = 2.2
SMALLEST_ROCK_MM2 = 45.0
CLEARLY_LARGER = 1.8  # than this game's tanks: then a circle is a rock
LARGEST_TANK_MM = 12.0
FAR_LARGER, TWO_ARMIES = 2.5, 8  # than so many tiny tanks: then even a circle under that size is a rock
LARGEST_LOOPED_MM2 = 200.0
STRAY_INK_ERROR_MM = 0.4
RIVAL_RULING = 0.65  # of the pen's darkness
NEXT_LETTER_RADII = (0.25, 1.6)  # from the edge of an O
WRITTEN = 0.5  # a chance
CUT_OFF = 0.25  # of a circle's edge, along the edge of the picture
UNVOUCHED = 0.4  # a confidence: it is a tank only if an army is one short, or a trail leaves it
STAIN = 0.5  # a spot less dark than this, against the paler side's tanks, was not drawn
RUBBED_OUT, LEAST_PALE_SIDE = 0.3, 3  # of the usual ink's darkness; and how many so pale make a side with a pencil
LARGEST_ROCK_MM2 = 4000.0
WALLED_BY_SHOTS = 0.25  # paper with this share of its wall made of shots merely lies between them
BARE_RIM = 0.3  # of the darkness of the rest
ROCK_GAPS_MM = (0.6, 2.5)  # half the gap that counts as closed: in a narrow rock, and in a roomy one


def edge_of(patch: Patch) -> tuple[Array, Array]:
    """The contour runs through the middles of the outermost pixels, so the edge is half a pixel further out."""
    ring = smoothed(ring_resampled(patch.contour_mm(), 0.25), 1.5, closed=True)
    return ring + normals(ring, closed=True) * 0.5 / PX_PER_MM, np.full(len(ring), 0.3)


def _discs(body: Patch, core: Array) -> list[Patch]:
    """One per core: tanks may be drawn touching."""
    cores = patches((core[body.window] > 0.35) & body.mask, 0.4)
    if len(cores) <= 1:
        return [body] * len(cores)
    from skimage.segmentation import watershed  # slow to import, and seldom needed

    seeds = np.zeros(body.mask.shape, np.int32)
    for number, patch in enumerate(cores, 1):
        seeds[patch.window][patch.mask] = number
    depth = cv2.distanceTransform(np.pad(body.mask, 1).astype(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    labels = watershed(-depth, seeds, mask=body.mask)
    return [Patch(body.window, labels == number) for number in range(1, len(cores) + 1)]


def _is_a_letter(body: Patch, layers: Layers) -> bool:
    """An O in a word has writing close by on one side, and writing or another O on the other."""
    if not layers.has_any(Layer.WRITING, WRITTEN):
        return False
    middle, ways = body.points_mm.mean(axis=0), heading(np.arange(24) * np.pi / 12)
    edges = ((body.points_mm - middle) @ ways.T).max(axis=0)
    reaches = edges[:, None] + np.sqrt(body.area_mm2 / np.pi) * np.linspace(*NEXT_LETTER_RADII, 12)
    rays = middle + ways[:, None] * reaches[..., None]
    is_written = at_points(layers[Layer.WRITING], rays).max(axis=1) > WRITTEN
    is_ringed = at_points(layers[Layer.OPEN_TANK], rays[:, 2:5]).max(axis=1) > 0.5
    between = is_written & np.roll(is_written | is_ringed, 12)
    return bool((between | np.roll(between, 12)).mean() > 0.15)


def _looped(layers: Layers) -> Array:
    """With no history, a tank filled in loops is taken for a scribble, or for a little of every kind of body."""
    looped, kinds = layers[Layer.SCRIBBLE] > 0.5, (Layer.OPEN_TANK, Layer.FILLED_TANK, Layer.SCRIBBLE, Layer.ROCK)
    for body in patches(reduce(np.add, (layers[kind] for kind in kinds)) > 0.45, 12.0):
        if body.area_mm2 < LARGEST_LOOPED_MM2 and body.values(layers[Layer.TANK_CORE]).max() > 0.35:
            opened, filled, scribble, rock = (body.values(layers[kind]).mean() for kind in kinds)
            looped[body.window] |= body.mask & (max(opened, filled, rock) < 0.4 and scribble > 0.15)
    return looped


def circles_in(layers: Layers, is_first: bool = True) -> list[Circle]:
    opened, filled, core = layers[Layer.OPEN_TANK], layers[Layer.FILLED_TANK], layers[Layer.TANK_CORE]
    least_mm2, circles = np.pi * SMALLEST_TANK_MM**2 / 4, []
    looped = _looped(layers) if is_first else np.zeros(core.shape, bool)
    for body in patches((opened + filled > 0.4) | looped, least_mm2):
        is_looped = bool(body.values(looped).mean() > 0.7 and body.values(opened).mean() < 0.3)
        parts = _discs(body, core)
        for patch in [body] if is_looped and (len(parts) < 2 or body.values(filled).mean() < 0.7) else parts:
            if patch.area_mm2 >= least_mm2:
                is_filled = is_looped or patch.values(filled).sum() > patch.values(opened).sum()
                confidence = max(float(np.percentile(patch.values(core), 90)), 0.8 * is_looped)
                confidence = min(confidence, UNVOUCHED) if _is_a_letter(patch, layers) else confidence
                said = patch.values(filled if is_filled else opened).mean()
                style: Style = "filled" if is_filled else "open"
                circles.append(Circle(0, *edge_of(patch), style, confidence=confidence, style_confidence=float(said)))
    return circles


def _rim(circle: Circle, flat: Flat) -> Array:
    """How dark the ink is at each point round a circle."""
    inward = np.array([-0.2, 0.1, 0.4, 0.7])[:, None] * unit(circle.centre_mm - circle.points_mm)[:, None]
    darkest: Array = at_points(flat.dark, circle.points_mm[:, None] + inward).max(axis=1)
    return darkest


def stands_clear(circle: Circle, flat: Flat) -> bool:
    """Rather than being the inner turn of something larger."""
    outward = np.array([0.7, 1.1, 1.5, 1.9])[:, None] * unit(circle.points_mm - circle.centre_mm)[:, None]
    around = at_points(flat.dark, circle.points_mm[:, None] + outward).max(axis=1)
    return bool((around > 0.6 * np.median(_rim(circle, flat))).mean() < 0.6)


def _ruling_along(circle: Circle, layers: Layers, flat: Flat) -> Array:
    """Per point of the edge: how dark a printed line is that runs along it there, and on to both sides."""
    out = normals(smoothed(circle.points_mm, 3, closed=True), closed=True)
    angles = np.arctan2(out[:, 0], -out[:, 1])[:, None] + np.radians([-9, -6, -3, 0, 3, 6, 9])
    reaches = np.array([-1.0, -0.8, -0.6, 0.6, 0.8, 1.0]) * (3 + circle.diameter_mm / 2)
    ways = heading(angles.ravel()).reshape(len(out), -1, 1, 2) * reaches[:, None]
    lines = np.hstack([(circle.points_mm - inward * out)[:, None, None] + ways for inward in (-0.1, 0.25)])
    printed = at_points(flat.dark, lines) * (at_points(layers[Layer.INK], lines) < 0.5)
    darkest: Array = printed.min(axis=2).max(axis=1)
    return darkest


def with_doubts(circle: Circle, layers: Layers, flat: Flat) -> Circle:
    """The edge is far less certain beside unexplained ink, and on ruling that is as dark as the pen."""
    pen = np.percentile(_rim(circle, flat), 30)
    outside = (
        circle.points_mm[:, None] + np.array([0.45, 0.8])[:, None] * normals(circle.points_mm, closed=True)[:, None]
    )
    ink, shot, dash = (at_points(layers[layer], outside) for layer in (Layer.NEW_INK, Layer.SHOT, Layer.DASH))
    is_dark = at_points(flat.dark, outside) > 0.5 * pen
    stray = (is_dark & (ink > 0.3)).any(axis=1) & ((shot + dash).max(axis=1) < 0.15)
    stray |= _ruling_along(circle, layers, flat) > RIVAL_RULING * pen
    doubt = np.minimum(1, 2 * smoothed(stray.astype(float), 3, closed=True))
    is_cut_off = (at_points(flat.in_view, outside[:, -1]) == 0).mean() > CUT_OFF  # so it may be any shape
    confidence = min(circle.confidence, UNVOUCHED) if is_cut_off else circle.confidence
    return replace(circle, errors_mm=np.hypot(circle.errors_mm, STRAY_INK_ERROR_MM * doubt), confidence=confidence)


def inked_along(rock: Rock, flat: Flat) -> Array:
    """Per point of its outline."""
    rim = _rim(Circle(0, rock.points_mm, rock.errors_mm), flat)
    is_inked: Array = rim > BARE_RIM * np.percentile(rim, 75)
    return is_inked


def with_gaps_doubted(rock: Rock, flat: Flat) -> Rock:
    """Where its outline crosses bare paper, the true one may lie as far off as the nearest ink does."""
    is_inked = inked_along(rock, flat)
    if is_inked.all() or not is_inked.any():
        return rock
    adrift_mm = np.linalg.norm(rock.points_mm[~is_inked, None] - rock.points_mm[is_inked][::2], axis=2).min(axis=1)
    errors_mm = rock.errors_mm.copy()
    errors_mm[~is_inked] = np.maximum(errors_mm[~is_inked], adrift_mm - 1)
    return replace(rock, errors_mm=errors_mm)


def _is_ringed(rim: Array) -> bool:
    return bool((rim > 0.4 * np.percentile(rim, 75)).mean() > 0.85)


def _is_rock_floor(cell: Patch, gap_mm: float, layers: Layers, body: Array, is_first: bool) -> bool:
    """Whether a piece of paper that ink walls in lies inside a rock."""
    if (said := float(cell.values(body).mean())) > 0.3:
        return True
    rows, columns = cell.window
    at_the_border = min(rows.start, columns.start, len(body) - rows.stop, body.shape[1] - columns.stop) < 2
    if at_the_border or not 4 < cell.area_mm2 < LARGEST_ROCK_MM2:
        return False
    ring = edge_of(cell)[0]
    out = normals(smoothed(ring, 3, closed=True), closed=True)
    wall, beyond = (ring + out * (gap_mm + further_mm) for further_mm in (0.2, 2.5))
    is_fired = at_points(layers[Layer.SHOT], wall[:, None] + out[:, None] * [[-0.3], [0], [0.3]]).max(axis=1) > 0.5
    if is_fired.mean() > WALLED_BY_SHOTS + said:
        return False
    hint = said + float(at_points(layers[Layer.ROCK_EDGE], wall).mean())
    # The open ground between rocks that stand in a ring is walled in too.
    return hint > (0.06 if is_first else 0.3) and bool(at_points(body, beyond).mean() < 0.4)


def _enclosed(layers: Layers, flat: Flat, is_first: bool) -> list[Patch]:
    """Whatever ink encloses, gaps and all. The network only says which of it is rock or tank."""
    rock = layers[Layer.ROCK]
    if not is_first and np.count_nonzero(rock > 0.3) < SMALLEST_ROCK_MM2 * PX_PER_MM**2 / 4:
        return []
    body = rock + layers[Layer.OPEN_TANK] + layers[Layer.FILLED_TANK]
    drawn = (layers[Layer.NEW_INK] > 0.3) & ~(grown(layers[Layer.DASH] > 0.5, 0.5) & (body < 0.2))
    walls = drawn | (layers[Layer.ROCK_EDGE] > 0.5) | (rock > 0.95)
    room_mm = cv2.distanceTransform((~walls).view(np.uint8), cv2.DIST_L2, 5) / PX_PER_MM
    floor = np.zeros(rock.shape, bool)
    for gap_mm in ROCK_GAPS_MM:
        inside, outside = np.zeros(rock.shape, bool), np.zeros(rock.shape, bool)
        for cell in patches(room_mm > gap_mm):
            (inside if _is_rock_floor(cell, gap_mm, layers, body, is_first) else outside)[cell.window] |= cell.mask
        floor |= grown(inside, gap_mm)
    said = (body > 0.35) & ~grown(outside, ROCK_GAPS_MM[-1]) & (grown(floor, 1.0) | (body > 0.7))
    solid = (floor | said | (drawn & (grown(floor, 0.5) | (body > 0.35)))).view(np.uint8)
    cv2.drawContours(solid, cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, -1)
    shapes = patches(cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(0.8)).view(bool), SMALLEST_ROCK_MM2)
    return [shape for shape in shapes if _is_outlined(shape, flat)]


def _is_outlined(shape: Patch, flat: Flat) -> bool:
    rim = _rim(Circle(0, *edge_of(shape)), flat)
    return bool((rim > max(0.06, 0.35 * np.percentile(rim, 85))).mean() > 0.55)


def _without(shape: Patch, circles: list[Circle]) -> list[Patch]:
    mask = shape.mask.astype(np.uint8)
    for circle in circles:
        rim = circle.centre_mm + (circle.points_mm - circle.centre_mm) * (1 + 0.5 / circle.diameter_mm)
        cv2.fillPoly(mask, [np.rint(rim * PX_PER_MM - shape.origin_px).astype(np.int32)], 0)
    rest = patches(cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(0.8)).view(bool), SMALLEST_ROCK_MM2)
    return [part.within(shape) for part in rest]


def _as_tank(shape: Rock, flat: Flat) -> Circle:
    """The network did not see a tank here, so it is sure only if it is round."""
    circle = Circle(0, shape.points_mm, shape.errors_mm)
    inner = circle.centre_mm + (circle.points_mm - circle.centre_mm)[:, None] * np.linspace(0, 0.6, 5)[:, None]
    is_filled = at_points(flat.dark, inner).mean() > 0.4 * np.median(_rim(circle, flat))
    is_round = 4 * np.pi * shape.area.area > 0.85 * shape.area.length**2
    return replace(circle, style="filled" if is_filled else "open", confidence=0.55 if is_round else 0.4)


def _palest_pen(tanks: list[float], layers: Layers, flat: Flat) -> float:
    """How dark the paler side's tanks are. Rubbings out are too few to be a side, and far paler than the other ink."""
    if layers.has_history or not tanks:
        return float(np.percentile(tanks or [0], 25))
    usual = float(np.percentile(np.append(flat.dark[layers[Layer.INK] > 0.5], 0), 75))
    pale = [dark for dark in tanks if dark < RUBBED_OUT * usual]
    if len(pale) < LEAST_PALE_SIDE:
        return max(float(np.percentile(tanks, 25)), RUBBED_OUT * usual / STAIN * bool(pale))
    return float(np.percentile(tanks, 25))


def bodies_in(layers: Layers, flat: Flat, known_tanks_mm: list[float]) -> tuple[list[Circle], list[Rock]]:
    """A rock is clearly larger than this game's tanks, whatever it looks like by itself."""
    rims = {circle: _rim(circle, flat) for circle in circles_in(layers, not known_tanks_mm)}
    sure = [circle for circle, rim in rims.items() if circle.confidence > 0.7 and _is_ringed(rim)]
    usual_mm = float(np.median(known_tanks_mm or [circle.diameter_mm for circle in sure] or [np.nan]))
    limit_mm = np.fmax(LARGEST_TANK_MM, CLEARLY_LARGER * usual_mm) if usual_mm > 0 else 2 * LARGEST_TANK_MM
    limit_mm = min(limit_mm, FAR_LARGER * usual_mm) if len(known_tanks_mm or sure) >= TWO_ARMIES else limit_mm
    largest_mm = max(known_tanks_mm or [circle.diameter_mm for circle in sure], default=0.0)
    tank_like_mm = np.clip(1.15 * largest_mm, 1.45 * usual_mm, CLEARLY_LARGER * usual_mm)
    palest = STAIN * _palest_pen([float(np.median(rims[circle])) for circle in sure], layers, flat)
    tanks = [circle for circle, rim in rims.items() if circle.diameter_mm <= limit_mm and np.median(rim) > palest]
    rocks = [Rock(0, circle.points_mm, circle.errors_mm) for circle in rims if circle.diameter_mm > limit_mm]
    for shape in _enclosed(layers, flat, not known_tanks_mm):
        whole = Rock(0, *edge_of(shape))
        within = [circle for circle in tanks if whole.distance_mm(circle.centre_mm) < 0]
        if whole.diameter_mm < tank_like_mm or (within and whole.diameter_mm < 1.2 * within[0].diameter_mm):
            if not within and shape.values(layers[Layer.OPEN_TANK] + layers[Layer.ROCK]).mean() > 0.2:
                tanks.append(_as_tank(whole, flat))
            continue
        kept = [circle for circle in within if circle in sure and circle.confidence > 0.9]
        parts = [Rock(0, *edge_of(part)) for part in (_without(shape, kept) if kept else [shape])]
        tanks = [circle for circle in tanks if circle in kept or circle not in within or not parts]
        rocks = [rock for rock in rocks if whole.distance_mm(rock.centre_mm) > 0] + parts
    return tanks, rocks
