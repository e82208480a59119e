"""What a photo has gained along a line since the photo before. It asks the photos, so it checks the network."""

import cv2
import numpy as np

from referee.model.curves import Array, normals, resampled, runs, smoothed
from referee.vision.ink.layers import Layer
from referee.vision.ink.masks import across, at_points
from referee.vision.marks.observation import OLD_INK, Observation
from referee.vision.marks.stationery import is_a_streak, is_printed
from referee.vision.marks.strips import ALONG_MM

BARE, TOO_DARK_TO_DARKEN = 0.05, 0.7  # of darkness
FAINTEST_RIDGE = 0.05  # likewise: half that of the faintest simulated shots
FAINTEST_SHARE = 0.25  # a tail is this much of the line before it
LEAST_TAIL_MM, ALONE_MM = 1.5, 1.1  # so much of one must show, with bare paper so far to each side
DARKENED, LEAST_GAIN = 0.5, 0.015  # a share of what is gained within 10 mm or so; and of darkness
FRESH = 0.6  # of how far a line stands out: this much of that is new
RETRACED, SECOND_COAT = 0.9, 0.45  # a line with so much of itself on old ink must have darkened it by this share
RULING_MM = 5.0  # more than the rules that a tail merely crosses
CROWDED, SHORTEST_TAIL_MM = 0.3, 3.0  # the first, of the 8 mm across a line
TAIL_MM, PLAIN_TAIL = 15.0, 3.0  # of tails under so many times the noise, half go on unseen


def _ridge(profile: Array) -> float:
    """How far its middle stands above both of its sides."""
    return float(profile[5:-5].max() - max(profile[:5].min(), profile[-5:].min()))


def is_retraced(line_mm: Array, seen: Observation) -> bool:
    return seen.earlier_dark is not None and bool(at_points(seen.other_ink, line_mm).mean() >= RETRACED)


def is_new_ink(line_mm: Array, seen: Observation) -> bool:
    """Going by the photos alone. Print, older ink and a shadow's edge may all stand out more in one of them."""
    if seen.earlier_dark is not None:
        gained, before = seen.darkness_at(across(resampled(line_mm, 1.0), np.linspace(-1.75, 1.75, 15)))
        if _ridge(gained.mean(axis=0)) < FAINTEST_RIDGE:
            return False
        coat = np.median(gained, axis=0)[5:-5].max()
        if is_retraced(line_mm, seen):
            return bool(coat > SECOND_COAT * np.ptp(np.median(before, axis=0)))
        if coat > FRESH * np.ptp(np.median(gained + before, axis=0)) > 0:
            return not is_a_streak(line_mm, seen.flat, seen.earlier_dark)
    return not is_printed(line_mm, seen.flat, seen.has_edges)


def is_undrawn(band: Array, seen: Observation) -> Array:
    """Per point: in sight, with no ink old or new, and no darker than in the photo before."""
    if seen.earlier_dark is None:
        return np.zeros(len(band), bool)
    planes = seen.flat.dark, seen.earlier_dark, seen.layers[Layer.NEW_INK], seen.other_ink, seen.out_of_sight
    now, before, new, old, unseen = (at_points(plane, band).max(axis=1) for plane in planes)
    undrawn: Array = (new < 0.05) & (old + unseen == 0) & (now < 1.25 * before + 0.02)
    return undrawn


def has_darkened(band: Array, seen: Observation) -> Array:
    """Per point: since the photo before, by about as much as the stroke has round about."""
    if seen.earlier_dark is None:
        return np.zeros(len(band), bool)
    gained = smoothed(seen.darkness_at(band)[0].mean(axis=1), 2)
    darkened: Array = gained > np.maximum(DARKENED * smoothed(np.maximum(gained, 0), 10 / ALONG_MM), LEAST_GAIN)
    return darkened


def is_an_older_line(band: Array, seen: Observation) -> Array:
    """Per point. The gauge would follow ruling or an older shot as gladly as its own, and for ever."""
    before = seen.darkness_at(band)[1].max(axis=1)
    older: Array = (before > BARE) & (before < TOO_DARK_TO_DARKEN) & ~has_darkened(band, seen)
    return older if older.sum() * ALONG_MM > RULING_MM else np.zeros_like(older)


def fade_of(path: Array, seen: Observation) -> float:
    """As `Stroke.fade`, by the stroke's own ink: a tail that lies along an older line is no darker for that."""
    gained, before = seen.darkness_at(band := across(path, [-1.4, 1.4, *np.linspace(-0.6, 0.6, 7)]))
    profiles = gained / np.maximum(1 - before / TOO_DARK_TO_DARKEN, 0.3)
    alone = (profiles[:, :2].max(axis=1) < 0.12) & (at_points(seen.flat.in_view, band[:, 0]) > 0)
    enough = min(0.3 * len(path), 2 * TAIL_MM / ALONG_MM)
    # Ink on ink gains less than its share, so bare paper is the best witness.
    under = before[:, 2:].mean(axis=1) - np.median(before[:, :2])
    is_clear = (at_points(seen.other_ink, band) * before).max(axis=1) < OLD_INK
    for is_barer in (under < 2 * OLD_INK, under < OLD_INK / 2, is_clear):
        alone = alone & is_barer if (alone & is_barer).sum() > enough else alone
    weight = profiles[alone if alone.sum() > enough else slice(None), 2:].mean(axis=1)
    count = max(3, min(len(weight) // 3, round(14 / ALONG_MM)))
    first, last = (max(float(np.percentile(part, 40)), 0.01) for part in (weight[:count], weight[-count:]))
    return (first - last) / (first + last)


def shows_by_itself(ways: Array, known: int, seen: Observation) -> Array:
    """Per point of each way on from a line's `known` points: ink runs unbroken to here, with bare paper beside it."""
    aside = ALONE_MM * normals(ways[len(ways) // 2])
    (gained, before), (left, _), (right, _) = (seen.darkness_at(ways + step) for step in (0, -aside, aside))
    faintest = max(FAINTEST_SHARE * float(np.median(gained[:, :known])), FAINTEST_RIDGE)
    palest = np.minimum.accumulate(np.where(np.arange(ways.shape[1]) < known, 1, gained + before), axis=1)
    is_unbroken = palest > np.maximum(faintest, FRESH * gained)
    shows: Array = is_unbroken & (gained > faintest + 2 * np.abs([left, right]).max(axis=0))
    return shows


def unseen_tail_mm(path: Array, seen: Observation) -> float:
    """How much of its end lies past the last stretch that plainly belongs to it."""
    tail = path[-round(2 * TAIL_MM / ALONG_MM) :]
    stretches = runs(shows_by_itself(tail[None], len(tail) // 3, seen)[0])
    plain = [stop for start, stop in stretches if (stop - start) * ALONG_MM > LEAST_TAIL_MM]
    return (len(tail) - plain[-1]) * ALONG_MM if plain and seen.layers.has_history else np.inf


def sinks_into_noise(path: Array, seen: Observation) -> bool:
    """Going by where no other mark lies on or beside its tail. Neither a solid tank nor its scribble is noise."""
    band = across(path[-round(TAIL_MM / ALONG_MM) :], ALONG_MM * np.arange(-20, 21))
    is_alone = (at_points(seen.layers[Layer.NEW_INK], band) > 0.5).mean(axis=1) < CROWDED
    is_alone &= seen.darkness_at(band[:, 18:23])[1].min(axis=1) < 2 * OLD_INK
    gained = seen.darkness_at(band[is_alone] if is_alone.sum() * ALONG_MM > SHORTEST_TAIL_MM else band)[0]
    gained = cv2.GaussianBlur(gained - np.median(gained), (0, 0), 1.2)
    return bool(np.median(gained[:, 19:22].max(axis=1)) < PLAIN_TAIL * 1.5 * np.median(np.abs(gained)))
