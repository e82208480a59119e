"""What the marks network says of the new objects on a flat page, in cells of a millimetre.

Each cell near the middle of a tank or a dash describes all of it. Offsets run from the cell's own middle, in mm.
"""

import numpy as np

from referee.model.curves import Array, heading
from referee.vision.page.light import PX_PER_MM

STEP_PX = 4
RAYS = heading(np.arange(24) * np.pi / 12)  # from a tank's middle to its edge
LENGTH_UNIT_MM = 4.0

TANK, TANK_MIDDLE, FILLED, ROUND = 0, slice(1, 3), 3, 4
LOG_RADII = slice(5, 29)
DASH, DASH_MIDDLE, DASH_LENGTH = 29, slice(30, 32), 32  # the middle and length of the straight line between its ends
PLANES = 33
CHANCES = [TANK, FILLED, ROUND, DASH]  # the planes that hold logits


def middles_mm(cells: Array) -> Array:
    """Of cells given by column and row."""
    middles: Array = (cells * STEP_PX + (STEP_PX - 1) / 2) / PX_PER_MM
    return middles
