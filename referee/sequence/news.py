"""What has changed on the page: ink, or something lying on it. A shadow is neither."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.curves import Array
from referee.sequence.scene import PX_PER_MM, KnownPage, Scene, near, square

SHORTEST_MARK_MM = 2.5
OTHER_HUE = 0.17  # in the logarithm of one channel over another; skin is further than this from paper
DARKER_THAN_SHADE = 0.4
LONGEST_BLOT_MM = 22  # a tank under its scribble; whatever is solid and longer was not drawn
HAND_MM = 15  # no pen is this thick
FRINGE_MM = 5  # round an object, its tip, edges and own shadow look like ink
TOUCHING_MM = 4  # new ink this near that fringe may go on underneath
COVERING_SHARE = 0.025  # of the old ink: about one tank


@dataclass(frozen=True, eq=False)
class News:
    has_ink: bool
    cover: Array  # all that hands and objects hide, with its fringe
    has_hand: bool  # anywhere on the page, if only a thumb that holds it
    hand_in_play: bool  # it hides old ink, or new ink runs under it
    ink_runs_under: bool  # anything, a pen too
    ink_is_missing: bool  # under something of the paper's own colour, or in glare

    def covers(self, points_mm: Array) -> bool:
        x, y = np.clip(np.rint(points_mm * PX_PER_MM).astype(int), 0, np.subtract(self.cover.shape[::-1], 1)).T
        return bool(self.cover[y, x].any())


def _parts(mask: Array) -> tuple[Array, Array, Array]:
    """Labels, and for each label its length in mm and its box."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    lengths_mm = np.hypot(stats[:, 2], stats[:, 3]) / PX_PER_MM
    lengths_mm[0] = 0
    return labels, lengths_mm, stats[:, :4]


def _opened(mask: Array, side_mm: float) -> Array:
    opened: Array = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square(side_mm)).view(bool)
    return opened


def _solid(known: Scene, now: Scene) -> tuple[Array, Array]:
    """Where the paper has turned a colour that no plain shadow gives, and where it is as dark as ink."""
    half = now.dark.shape[1] // 2, now.dark.shape[0] // 2
    new, old = (cv2.resize(scene.tone, half).astype(np.float32) + 6 for scene in (now, known))
    change = cv2.log(new / old)
    both = known.in_view & now.in_view
    usual = np.median(change[::6, ::6].reshape(-1, 3), axis=0)  # exposure and white balance
    blue, green, red = (plane - shift for plane, shift in zip(cv2.split(change), usual, strict=True))
    lightest, darkest = cv2.max(cv2.max(blue, green), red), cv2.min(cv2.min(blue, green), red)
    solid = ((lightest - darkest > OTHER_HUE) & (darkest < -0.1)) | (lightest < np.log(DARKER_THAN_SHADE))
    solid, inky = (
        cv2.resize(mask.view(np.uint8), now.dark.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
        for mask in (solid, darkest < np.log(DARKER_THAN_SHADE))
    )
    return _opened(solid & both, 2), inky


def _objects_and_blots(page: KnownPage, now: Scene, vanished: Array) -> tuple[Array, Array]:
    solid, inky = _solid(page.scene, now)
    objects, blots = np.zeros_like(solid), np.zeros_like(solid)
    if not solid.any():
        return objects, blots
    labels, lengths_mm, boxes = _parts(near(solid, 1.5))
    for label, (x, y, width, height) in enumerate(boxes[1:], 1):
        window = np.s_[y : y + height, x : x + width]
        whole = labels[window] == label
        part = whole & solid[window]
        under = np.count_nonzero(part & page.scene.ink[window])
        if lengths_mm[label] < LONGEST_BLOT_MM * 1.4 and now.in_view[window][whole].all():
            blots[window] |= part & inky[window]
        elif under < 10 * PX_PER_MM or np.count_nonzero(part & vanished[window]) > 0.25 * under:
            objects[window] |= part  # otherwise the ink shows through it: a deep or a coloured shadow
    return objects, blots


def _marks(mask: Array) -> Array:
    """Without specks."""
    if np.count_nonzero(mask) < SHORTEST_MARK_MM * PX_PER_MM:
        return np.zeros_like(mask)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    is_mark = np.hypot(stats[:, 2], stats[:, 3]) >= SHORTEST_MARK_MM * PX_PER_MM
    is_mark[0] = False
    marks: Array = mask.copy()
    marks[mask] = is_mark[labels[mask]]
    return marks


def news_of(page: KnownPage, now: Scene) -> News:
    known, vanished = page.scene, page.vanished(now)
    objects, blots = _objects_and_blots(page, now, vanished)
    cover = near(objects, FRINGE_MM)
    darker = now.dark > 1.3 * known.dark_nearby + now.noise_floor + np.maximum(known.doubt, now.doubt)
    ink = _marks((darker | blots) & known.in_view & ~cover)
    hand = _opened(objects, HAND_MM / 1.4) if objects.any() else objects  # a square fits a slanting finger badly
    one_tank = max(COVERING_SHARE * np.count_nonzero(known.ink), 15 * PX_PER_MM)

    def runs_under(mask: Array) -> bool:
        return bool(mask.any() and np.count_nonzero(ink & near(mask, FRINGE_MM + TOUCHING_MM)) > 2 * PX_PER_MM)

    return News(
        has_ink=bool(ink.any()),
        cover=cover,
        has_hand=bool(hand.any()),
        hand_in_play=runs_under(hand) or bool(np.count_nonzero(vanished & hand) > one_tank),
        ink_runs_under=runs_under(objects),
        ink_is_missing=bool(np.count_nonzero(vanished & ~cover) > 3 * one_tank),
    )
