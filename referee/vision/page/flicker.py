"""A camera exposes its rows in turn, so a lamp that flickers lays even bands across the whole picture."""

import cv2
import numpy as np

from referee.model.curves import Array
from referee.vision.page.light import LOG_LEVELS

STRIPS, ROWS, BLOCK_ROWS = 12, 512, 64  # the picture is sampled down so many strips, and judged in blocks of them
BROADER_THAN_A_LINE = np.ones((3, 1), np.uint8)
CYCLES = 6, 40  # in the picture. Fewer are as gentle as any shade
HARMONICS = 1, 2, 3
LEAST_DEPTH = 0.04  # in log level
NEARLY_ALL = 0.9  # of the blocks. A striped cloth stops at the sheet, and ruling at the table
FINER = 16  # than a cycle: the steps in which the frequency is sought


def _slopes(pixels: Array) -> Array:
    """Of the light down each strip. Those of edges and of ink are cut short."""
    strips = pixels[:, np.linspace(0, pixels.shape[1] - 1, STRIPS + 2)[1:-1].astype(int), 1]
    small = cv2.resize(np.ascontiguousarray(strips), (STRIPS, ROWS), interpolation=cv2.INTER_AREA)
    paper = LOG_LEVELS[cv2.morphologyEx(small, cv2.MORPH_CLOSE, BROADER_THAN_A_LINE)]
    slopes = np.diff(paper, axis=0, prepend=paper[:1])
    steepest = 2 * np.percentile(np.abs(slopes), 85)
    return np.asarray(np.clip(slopes, -steepest, steepest))


def _waves(shares: Array, cycles: float) -> Array:
    phases = 2 * np.pi * cycles * np.outer(shares, HARMONICS)
    return np.hstack([np.sin(phases), np.cos(phases)])


def _bands(pixels: Array) -> Array | None:
    """The log of the light on each row, if the rows have bands."""
    slopes, lowest = _slopes(pixels), CYCLES[0] * FINER
    usual = np.median(slopes, axis=1)
    cycles = (lowest + np.abs(np.fft.rfft(usual, ROWS * FINER))[lowest : CYCLES[1] * FINER].argmax()) / FINER
    wave_slopes = np.diff(_waves((np.arange(ROWS + 1) - 0.5) / ROWS, cycles), axis=0)
    amounts = np.linalg.lstsq(wave_slopes, usual)[0]
    if np.hypot(*amounts[:: len(HARMONICS)]) < LEAST_DEPTH:
        return None
    expected = (wave_slopes @ amounts).reshape(-1, BLOCK_ROWS, 1)
    shown = (slopes.reshape(-1, BLOCK_ROWS, STRIPS) * expected).sum(axis=1) / (expected**2).sum(axis=1)
    if (shown > 0.5).mean() < NEARLY_ALL:
        return None
    return np.asarray(_waves((np.arange(len(pixels)) + 0.5) / len(pixels), cycles) @ amounts)


def without_flicker(pixels: Array) -> Array:
    """The bright bands are dimmed to the level of the dark ones. A photo that is held upright has them in columns."""
    for axis, rows in enumerate((pixels, pixels.swapaxes(0, 1))):
        if (light := _bands(rows)) is not None:
            gains = np.expand_dims(np.exp(light.min() - light).astype(np.float32), (1 - axis, 2))
            return np.asarray(cv2.convertScaleAbs(pixels * gains))
    return pixels
