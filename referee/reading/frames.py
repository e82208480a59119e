"""A correction names a photo by its content. A film's frames are chosen anew by each version of the referee."""

from collections.abc import Sequence

import numpy as np
import shapely
from msgspec.structs import replace

from referee.model.record import Correction
from referee.model.shapes import Reading

SAME_MARK_MM = 2.5  # between two frames of one pause, the page moves less


def _distance_mm(correction: Correction, frame: Reading) -> float:
    """From the place that the correction names to the nearest line that is new in this frame."""
    assert frame.page is not None
    at = shapely.Point(frame.page.warp.to_mm(np.array(correction.at_px)))
    lines = [stroke.path_mm for stroke in frame.marks.strokes]
    lines += [dash.path_mm for dash in frame.marks.dashes] if correction.kind == "flag" else []
    return min((shapely.LineString(line).distance(at) for line in lines), default=np.inf)


def on_these_frames(corrections: Sequence[Correction], readings: Sequence[Reading]) -> list[Correction]:
    """The corrections, those of a frame that is gone moved to the frame that shows their mark, or else to the last."""
    frames = [seen for seen in readings if seen.time_s is not None and seen.page and not seen.close_up]
    known = {seen.photo_id for seen in readings}

    def moved(correction: Correction) -> Correction:
        if correction.kind not in ("verdict", "flag"):
            return replace(correction, photo=frames[-1].photo_id)
        nearest = min(frames, key=lambda frame: _distance_mm(correction, frame))
        is_there = _distance_mm(correction, nearest) < SAME_MARK_MM
        return replace(correction, photo=nearest.photo_id) if is_there else correction

    is_film = bool(frames) and all(seen.time_s is not None or seen.close_up for seen in readings)
    return [moved(one) if is_film and one.photo not in known else one for one in corrections]
