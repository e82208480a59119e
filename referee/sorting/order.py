"""The order that photos claim, by their times or names, and the check of it against the page as they are read."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import cv2
import numpy as np

from referee.io.formats import capture_time
from referee.io.source import Source
from referee.model.curves import Array
from referee.model.errors import UnusablePhoto
from referee.vision.compare import ANOTHER_SHEET, COVERED, EARLIER
from referee.vision.ink.layers import Layer
from referee.vision.ink.segment import Layers
from referee.vision.page.flatten import Flat
from referee.vision.page.light import PX_PER_MM
from referee.vision.see import Sight
from referee.vision.sheet import Sheet

LOST_MM = 15  # of line: less than any turn adds
LOST_SHARE = 0.15  # of all the ink, gone from any photo
MOST_LOST_IN_A_ROW = 2  # refused as blurred; more, and they are probably of another sheet


def by_capture_time(sources: Sequence[Source]) -> list[Source] | None:
    """None unless the photos tell their times. A few that do not, such as broken ones, keep their neighbours."""
    times: list[datetime | None] = []
    for source in sources:
        try:
            content = source.content() if source.page is None else None
        except UnusablePhoto:
            content = None
        times.append(capture_time(content) if isinstance(content, bytes) else None)
        if times.count(None) > len(sources) // 4:
            return None
    known = [time for time in times if time]
    if len(set(known)) <= max(1, len(known) // 2):  # a camera whose clock was never set
        return None
    zoned, keys, last = all(time.tzinfo for time in known), [], known[0]
    for time in times:
        last = time or last
        keys.append(last if zoned else last.replace(tzinfo=None))
    return [sources[number] for number in sorted(range(len(sources)), key=keys.__getitem__)]


def _length_mm(mask: Array) -> int:
    """Counted in square millimetres touched, so that thick and thin lines are alike."""
    step = round(PX_PER_MM)
    return int(np.count_nonzero(cv2.dilate(mask.view(np.uint8), np.ones((step, step), np.uint8))[::step, ::step]))


def has_lost_ink(sheet: Sheet, older_ink: Array | None, flat: Flat, layers: Layers) -> bool:
    """The first photo out of order lacks the latest turn. Older ink is not asked for, as some of it was shadow."""
    present = cv2.dilate((layers[Layer.INK] > 0.2).view(np.uint8), np.ones((9, 9), np.uint8)).view(bool)
    lost = sheet.ink & flat.in_view & ~present & (layers[Layer.HIDDEN] < 0.3)
    if (lost_mm := _length_mm(lost)) < LOST_MM:
        return False
    latest_mm = lost_mm if older_ink is None else _length_mm(lost & ~older_ink)
    new_mm = _length_mm(layers[Layer.NEW_INK] > 0.5)
    return latest_mm > max(LOST_MM, new_mm) or lost_mm > LOST_SHARE * _length_mm(sheet.ink)


def read_while_ink_grows(sights: Iterable[Sight]) -> bool:
    """True if no photo speaks against their order. It draws no more `sights` after the first that does."""
    sheet: Sheet | None = None
    older_ink: Array | None = None  # as it was before the latest turn
    refused = 0
    for sight in sights:
        if sheet and (seen := sight.comparison):
            refused = refused + 1 if seen.problem else 0
            # Ink that is not yet drawn can look like ink that something covers.
            if seen.problem in (ANOTHER_SHEET, COVERED, EARLIER) or refused > MOST_LOST_IN_A_ROW:
                return False
            if not seen.problem and has_lost_ink(sheet, older_ink, seen.flat, seen.layers):
                return False
            if not seen.problem and _length_mm(seen.layers[Layer.NEW_INK] > 0.5) >= LOST_MM:
                older_ink = sheet.ink
        sheet = sight.sheet
    return True
