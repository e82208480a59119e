"""What has changed on the page: ink, or something lying on it. A shadow is neither."""

from dataclasses import dataclass, field
from functools import reduce

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.ink.changes import gained_ink
from referee.vision.ink.cover import shows_through
from referee.watching.scene import SCENE_PX_PER_MM, KnownPage, Scene, near, square

SHORTEST_MARK_MM = 2.5
OTHER_HUE = 0.17  # in the logarithm of one channel over another; skin is further than this from paper
DARKER_THAN_SHADE = 0.4
LONGEST_BLOT_MM = 60  # a shaded rock; whatever is solid and longer was not drawn
PEN_SHAPE, SHORTEST_PEN_MM = 2.0, 15  # nor was what is this many times its width, and this much more
FRINGE_MM = 5  # round an object, its tip, edges and own shadow look like ink
TOUCHING_MM = 4  # new ink this near that fringe may go on underneath
COVERING_SHARE = 0.025  # of the old ink: about one tank


@dataclass(frozen=True, eq=False)
class Change:
    has_ink: bool
    cover: Array  # all that hands and pens hide, with its fringe
    has_hand: bool  # or only the tip of its pen
    is_held: bool  # the hands are holding the sheet up or down, so they are not about to leave
    hand_in_play: bool  # it hides old ink, or new ink runs under it
    ink_runs_under: bool  # anything, a pen too
    ink_is_missing: bool  # under something else, or in glare

    def covers(self, points_mm: Array) -> bool:
        x, y = np.clip(np.rint(points_mm * SCENE_PX_PER_MM).astype(int), 0, np.subtract(self.cover.shape[::-1], 1)).T
        return bool(near(self.cover, TOUCHING_MM / 2)[y, x].any())


@dataclass(frozen=True, eq=False)
class _Solids:
    hands: list[Array] = field(default_factory=list)  # whatever reaches in over an edge
    pens: list[Array] = field(default_factory=list)
    blots: list[Array] = field(default_factory=list)  # filled tanks, scribbles and shaded rocks, for all we know


def _opened(mask: Array, side_mm: float) -> Array:
    opened: Array = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square(side_mm)).view(bool)
    return opened


def is_no_shadow(change: Array) -> Array:
    """Where paper has turned a colour that no plain shadow gives. `change` is the logarithm of each channel's ratio."""
    lightest, darkest = (reduce(extreme, cv2.split(change)) for extreme in (cv2.max, cv2.min))
    solid: Array = ((lightest - darkest > OTHER_HUE) & (darkest < -0.1)) | (lightest < np.log(DARKER_THAN_SHADE))
    return solid


def _solid(known: Scene, now: Scene) -> tuple[Array, Array]:
    """Where something lies on the paper, and where it is as dark as ink."""
    half = now.dark.shape[1] // 2, now.dark.shape[0] // 2
    new, old = (cv2.resize(scene.tone, half).astype(np.float32) + 6 for scene in (now, known))
    change = cv2.log(new / old)
    both = known.in_view & now.in_view
    usual = np.median(change[::6, ::6].reshape(-1, 3), axis=0)  # exposure and white balance
    change -= usual
    solid, inky = (
        cv2.resize(mask.view(np.uint8), now.dark.shape[::-1], interpolation=cv2.INTER_NEAREST).view(bool)
        for mask in (is_no_shadow(change), reduce(cv2.min, cv2.split(change)) < np.log(DARKER_THAN_SHADE))
    )
    return _opened(solid & both, 2), inky


def _is_a_pen(mask: Array) -> bool:
    short, long = sorted(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))[1])
    return bool(
        long > LONGEST_BLOT_MM * SCENE_PX_PER_MM or long > PEN_SHAPE * short + SHORTEST_PEN_MM * SCENE_PX_PER_MM
    )


def _solids(known: Scene, now: Scene) -> _Solids:
    (solid, inky), found = _solid(known, now), _Solids()
    if not solid.any():
        return found
    count, labels = cv2.connectedComponents(near(solid, 2).view(np.uint8))
    for label in range(1, count):
        whole = labels == label
        part = whole & solid
        core = ~near(~part, 1.5)
        if shows_through(now.dark[core], known.dark[core], known.ink_level):
            continue  # a deep or a coloured shadow
        if (whole & ~now.in_view).any():
            found.hands.append(part)
        elif _is_a_pen(part):
            found.pens.append(part)
        else:
            found.blots.append(part & inky)
    return found


def _marks(mask: Array) -> Array:
    """Without specks."""
    if np.count_nonzero(mask) < SHORTEST_MARK_MM * SCENE_PX_PER_MM:
        return np.zeros_like(mask)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    is_mark = np.hypot(stats[:, 2], stats[:, 3]) >= SHORTEST_MARK_MM * SCENE_PX_PER_MM
    is_mark[0] = False
    marks: Array = mask.copy()
    marks[mask] = is_mark[labels[mask]]
    return marks


def change_in(page: KnownPage, now: Scene) -> Change:
    known, vanished = page.scene, page.vanished(now)
    solids = _solids(known, now)
    hands, pens, blots = (reduce(np.logical_or, parts, np.zeros_like(vanished)) for parts in vars(solids).values())
    cover = near(hands | pens, FRINGE_MM)
    darker = gained_ink(now.dark - np.maximum(known.doubt, now.doubt), known.dark, known.ink)
    ink = _marks((darker | blots) & known.in_view & ~cover)
    one_tank = max(COVERING_SHARE * np.count_nonzero(known.ink), 15 * SCENE_PX_PER_MM)
    have_stayed = np.count_nonzero(hands & ~page.cover) < 0.1 * np.count_nonzero(hands)

    def runs_under(mask: Array) -> bool:
        return bool(mask.any() and np.count_nonzero(ink & near(mask, FRINGE_MM + TOUCHING_MM)) > 2 * SCENE_PX_PER_MM)

    return Change(
        has_ink=bool(ink.any()),
        cover=cover,
        has_hand=bool(solids.hands),
        is_held=bool(have_stayed or page.has_moved(now) or _span_the_page(solids.hands)),
        hand_in_play=runs_under(hands) or bool(np.count_nonzero(vanished & hands) > one_tank),
        ink_runs_under=runs_under(hands | pens),
        ink_is_missing=bool(np.count_nonzero(vanished & ~cover) > 3 * one_tank),
    )


def _span_the_page(hands: list[Array]) -> bool:
    """As a thumb at each end does."""
    places = [np.argwhere(hand[::4, ::4]).mean(axis=0) * 4 / hand.shape for hand in hands if hand[::4, ::4].any()]
    return len(places) > 1 and bool(np.ptp(places, axis=0).max() > 0.8)
