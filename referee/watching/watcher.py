"""Takes frames, and picks the moments to rule: hands gone, the picture still and sharp, something new on the page.

The watcher only spares the reader work. Whatever it is unsure of, it waits out for a while and then hands on all the
same, so that a mistake of its own delays a call and never loses one.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from referee.model.curves import Array
from referee.model.warp import UNIT_SQUARE
from referee.watching.changes import Change, change_in
from referee.watching.frames import FRAME_GAP_S, Frame
from referee.watching.glance import Glance, glance_at
from referee.watching.patience import BEFORE_A_MAP_S, PATIENCE_S, after_a_refusal_s
from referee.watching.scene import KnownPage, Scene, scene_of
from referee.watching.stills import AS_SHARP, combined
from referee.watching.uncover import uncovered

Status = Literal["moving", "ready", "hand", "object", "blurred", "no_page", "unreadable"]

STILL_FRAMES, STILL_S = 3, 0.115  # so many frames span this, if they are FRAME_GAP_S apart
STALE_S = 2.0  # no frame comes during a slow reading, and those from before it may show other ink
HELD_S = 0.5  # a frame that lasts this long is a still moment by itself
LOOK_AGAIN_S = 1.0  # a thin line can appear without any motion that a glance would catch
LOOK_AGAIN_SOON_S = 0.18  # while something is in the way
SEARCH_AFTER_S = 2.0  # of unbroken motion, which may be all round a page that is held up somewhere else
RETRY_S, LONGEST_RETRY_S = 2.0, 30.0  # after a refusal, while nothing moves
SHARP_ENOUGH, STILL_FOCUSING = 0.76, 1.12  # shares of the steepness of the known page, and of the last frames
MIDDLE = 0.2 + 0.6 * UNIT_SQUARE
WHOLE_HAND = 0.04  # of the page


@dataclass(frozen=True, eq=False)
class Moment:
    """A picture worth reading."""

    frame: Frame
    change: Change | None  # None if the page was not recognised
    shows_other_sheet: bool = False
    hunch: "Moment | None" = None  # the first of its frames, if that was handed out early and shows all its ink


def _averaged(frames: Sequence[Frame], quad: Array, page: KnownPage | None, change: Change | None) -> Array:
    pixels = combined(frames, quad)
    if page and change and change.cover.any() and (scene := page.found_in(Frame.of(pixels, 0), quad)):
        return uncovered(pixels, scene, page, change.cover)
    return pixels


def _is_clear(change: Change) -> bool:
    return not (change.cover.any() or change.ink_is_missing)


def _bears_out(frame: Frame, early: KnownPage) -> bool:
    """Then all that was found in the early frame holds of this one too."""

    def is_same(scene: Scene | None) -> bool:
        return scene is not None and _is_clear(change := change_in(early, scene)) and not change.has_ink

    return is_same(scene_of(frame, early.scene.quad, early.size_mm)) or is_same(early.found_in(frame, early.scene.quad))


class Watcher:
    """Call `see` with each frame. Answer each moment that it returns with `know` or `refused`."""

    def __init__(self) -> None:
        self.status: Status = "no_page"
        self.quad: Array | None = None  # where the page was last seen, in shares of the frame
        self.follows_the_camera = False  # in setting up, a page that is only moved or lit anew counts as new
        self._page: KnownPage | None = None
        self._recent: deque[Frame] = deque(maxlen=STILL_FRAMES)
        self._region: Array | None = None
        self._looked_at: Frame | None = None
        self._still_since_s = self._searched_s = self._look_again_s = -np.inf
        self._retry_s, self._patience_s = RETRY_S, dict(BEFORE_A_MAP_S)
        self._offered_despite: str | None = None  # the last moment's obstacle, if it was of no known page
        self._hunch: tuple[Moment, KnownPage] | None = None

    def wants(self, time_s: float) -> bool:
        """False for a frame that need not even be decoded."""
        return not self._recent or not 0 <= time_s - self._recent[-1].time_s < FRAME_GAP_S

    def see(self, frame: Frame) -> Moment | None:
        """The picture to read, if this frame completes one."""
        region = self._page_region(frame)
        if not self._recent or frame.differs_from(self._recent[-1], region):
            self._start_afresh(frame)
            return None
        self._recent.append(frame)
        while frame.time_s - self._recent[0].time_s > STALE_S:
            self._recent.popleft()
        self._searched_s = frame.time_s
        if frame.time_s - self._still_since_s < STILL_S:
            return None
        if self._looked_at and frame.differs_from(self._looked_at, region):  # too slowly to count as motion
            self._still_since_s, self._retry_s = self._recent[0].time_s, RETRY_S
        elif frame.time_s < self._look_again_s:
            return None
        self._looked_at, self._look_again_s = frame, frame.time_s + LOOK_AGAIN_S
        hunch, self._hunch = self._hunch, None
        if hunch and _bears_out(frame, hunch[1]):
            return replace(self._moment(hunch[0].change), hunch=hunch[0])
        return self._look(frame, frame.time_s - self._still_since_s)

    def hunch(self) -> Moment | None:
        """The frame just seen, if all that it lacks to be a moment is that the page stays still."""
        page, quad = self._page, self.quad
        if page is None or quad is None or self.status != "moving" or len(self._recent) != 1:
            return None
        if (frame := self._recent[0]).differs_from(page.frame, self._page_region(frame), WHOLE_HAND):
            return None
        if (scene := page.found_in(frame, quad)) is None or not _is_clear(change := change_in(page, scene)):
            return None
        if not change.has_ink or page.sharpness(frame, scene) < AS_SHARP:
            return None
        self._hunch = Moment(frame, change), KnownPage(frame, scene, page.size_mm)
        return self._hunch[0]

    def see_held(self, frame: Frame, lasts_s: float) -> Moment | None:
        """As `see`, for a frame that stands by itself for this long, with no like frames after it."""
        if not self._recent or frame.differs_from(self._recent[-1], self._page_region(frame)):
            self._start_afresh(frame)
        elif self.status == "unreadable" and frame.time_s < self._look_again_s:
            return None
        self._recent = deque([frame], STILL_FRAMES)  # the frames before it may lack a thin line that it has
        self._looked_at, self._look_again_s = frame, frame.time_s + lasts_s
        return self._look(frame, frame.time_s + lasts_s - self._still_since_s)

    def _page_region(self, frame: Frame) -> Array:
        if self._region is None or self._region.shape != frame.thumbnail.shape[:2]:
            self._region = frame.region(MIDDLE if self.quad is None else self.quad)
        return self._region

    def now(self) -> Moment | None:
        """The present picture, whatever is in the way."""
        return self._moment(None) if self._recent else None

    def last_chance(self) -> Moment | None:
        """At the end of a film there is no more waiting."""
        if not self._recent or self.status in ("ready", "unreadable"):
            return None
        if self._page is None:
            seen = glance_at(self._recent[-1])
            return None if seen.obstacle == "hand" and seen.quad is None else self._moment(None)
        if isinstance(scene := self._find(self._recent[-1]), Glance):
            return None
        return self._moment(change) if (change := change_in(self._page, scene)).has_ink else None

    def know(
        self, pixels: Array, corners_px: Array, size_mm: tuple[float, float], change: Change | None = None
    ) -> None:
        """This picture has been read: from now on, only what differs from it is new."""
        self._move_to(quad := (corners_px + 0.5) / pixels.shape[1::-1])
        frame = Frame.of(pixels, 0)  # a moment's own frame holds the page before it, and so would hold them all
        page = KnownPage(frame, scene_of(frame, quad, size_mm), size_mm)
        if change and change.cover.shape == page.shape:
            page.cover = change.cover
        self._page, self.status, self._patience_s = page, "ready", dict(PATIENCE_S)

    def refused(self) -> None:
        self.status = "unreadable"
        if (obstacle := self._offered_despite) and self._retry_s == RETRY_S:  # once for each pause
            self._patience_s[obstacle] = after_a_refusal_s(self._patience_s[obstacle])
        if self._recent:
            self._look_again_s = self._recent[-1].time_s + self._retry_s
        self._retry_s = min(2 * self._retry_s, LONGEST_RETRY_S)

    def _move_to(self, quad: Array) -> None:
        self.quad, self._region = quad, None

    def _start_afresh(self, frame: Frame) -> None:
        if not self._recent or frame.time_s < self._searched_s:
            self._searched_s = frame.time_s
        self._recent.clear()
        self._recent.append(frame)
        self.status, self._looked_at, self._hunch, self._retry_s = "moving", None, None, RETRY_S
        self._still_since_s = self._look_again_s = frame.time_s
        if frame.time_s - self._searched_s > SEARCH_AFTER_S:
            self._searched_s = frame.time_s
            outline = glance_at(frame).quad
            if outline is not None and (self.quad is None or np.abs(outline.mean(0) - self.quad.mean(0)).max() > 0.05):
                self._region = frame.region(outline)

    def _find(self, frame: Frame) -> Scene | Glance:
        """The known page, or else what is there in its stead."""
        assert self._page is not None and self.quad is not None
        if not (scene := self._page.found_either_way_up(frame, last := self.quad)):
            if self._page.is_washed_out(frame, last):
                return Glance("no focus")
            if (instead := glance_at(frame)).quad is None:
                return instead
            turned = sorted((np.roll(instead.quad, i, axis=0) for i in range(4)), key=lambda q: np.abs(q - last).sum())
            if not (scene := next(filter(None, (self._page.found_either_way_up(frame, q) for q in turned)), None)):
                return instead
        self._move_to(scene.quad)
        return scene

    def _look(self, frame: Frame, still_s: float) -> Moment | None:
        if isinstance(scene := self._find(frame) if self._page else glance_at(frame), Glance):
            self.status = "blurred" if scene.obstacle == "no focus" else "no_page"
            moment = self._after(scene.obstacle, still_s, None)
            self._offered_despite = scene.obstacle if moment else None
            return moment and replace(moment, shows_other_sheet=scene.quad is not None)
        assert self._page is not None
        change = change_in(self._page, scene)
        has_moved = self.follows_the_camera and self._page.is_seen_otherwise(scene)
        sharpness = self._page.sharpness(frame, scene)
        if change.hand_in_play:
            self.status = "hand"
            return self._after("hand", still_s, change) if change.has_ink else self._wait(still_s, change)
        if sharpness < SHARP_ENOUGH:  # which may be hiding a faint line
            self.status = "blurred"
            return self._after("blur", still_s, change) if change.has_ink or has_moved else self._wait(still_s, change)
        if not change.has_ink and not has_moved:
            self.status = "ready"
            return None
        if change.has_hand and not change.is_held:
            self.status = "hand"
            return self._after("hand", still_s, change)
        if change.ink_runs_under or change.ink_is_missing:
            self.status = "object"
            return self._after("object" if change.ink_runs_under else "missing ink", still_s, change)
        if change.has_hand:
            self.status = "hand"
            return self._after("holding", still_s, change)
        if still_s < PATIENCE_S["blur"] and sharpness > STILL_FOCUSING * self._page.sharpness(self._recent[0], scene):
            self.status, self._look_again_s = "blurred", frame.time_s
            return None
        return self._moment(change)

    def _after(self, obstacle: str, still_s: float, change: Change | None) -> Moment | None:
        if still_s >= self._patience_s[obstacle]:
            return self._moment(change)
        self._look_again_s = min(self._look_again_s, self._still_since_s + self._patience_s[obstacle])
        return self._wait(still_s, change)

    def _wait(self, still_s: float, change: Change | None) -> Moment | None:
        """The tip of a pen can leave, or the focus return, with too little motion to notice. A whole hand cannot."""
        if self.status == "hand" and change and change.cover.mean() > WHOLE_HAND:
            return None
        soon_s = max(LOOK_AGAIN_SOON_S, still_s / 5)
        self._look_again_s = min(self._look_again_s, self._still_since_s + still_s + soon_s)
        return None

    def _moment(self, change: Change | None) -> Moment:
        quad, last, self._offered_despite = MIDDLE if self.quad is None else self.quad, self._recent[-1], None
        averaged = partial(_averaged, tuple(self._recent), quad, self._page, change)
        return Moment(Frame(last.time_s, last.thumbnail, averaged), change)
