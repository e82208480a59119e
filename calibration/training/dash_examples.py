"""Strips along what may be one dash, part of one or several, with where each truly begins and ends."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from calibration.simulator.chance import Rng, log_uniform, pick, wander
from calibration.simulator.ink import Mark
from calibration.training.gauge_examples import COLUMNS, counted, strip_of
from calibration.training.windows import Window
from referee.model.curves import Array, distances_along, normals, resampled, unit
from referee.vision.ink.masks import at_points
from referee.vision.marks.dashes import course_through
from referee.vision.marks.strips import ALONG_MM
from referee.vision.page.light import PX_PER_MM

WITHIN, BEGINS, COUNTS = range(3)  # the columns of an answer
BEYOND_MM = 4.0  # so far past the rough line, the answers count
JOINED_MM = 1.3  # the marks network may run on across a narrower gap
IN_LINE_MM, IN_LINE = 0.9, 0.75  # of a dash that goes on from the one before: how far aside it starts, and a cosine


def unevenly_pressed(rng: Rng, mark: Mark, roughness: float) -> Mark:
    """A dash may be blotchy, as on rough paper, pale in the middle or faint at its tips, and is still one."""
    if mark.kind != "dash" or (not roughness and rng.random() < 0.6) or (line := mark.lines[0]).stamp:
        return mark
    along = distances_along(line.path_mm)
    weight = 0.9 + rng.uniform(0, 0.22) * wander(rng, len(along), rng.uniform(5, 20))
    weight = np.clip(weight + roughness * (wander(rng, len(along), rng.uniform(1.5, 4)) - 0.4), 0.25, 1)
    for from_tip in (along, along[-1] - along):
        weight *= np.interp(from_tip, [0, rng.uniform(0.4, 2)], [pick(rng, [1, rng.uniform(0.25, 0.9)]), 1])
    widths, pen = line.widths_mm * weight ** rng.uniform(0, 0.6), replace(mark.pen, grain=mark.pen.grain + roughness)
    return replace(mark, pen=pen, lines=[replace(line, pressure=line.pressure * weight, widths_mm=widths)])


def _as_first_seen(rng: Rng, paths: list[Array], first: int) -> Array:
    """Dashes that all but touch are seen as one line, and a faint tip is not seen at all."""
    line = paths[first]
    for path in paths[first + 1 : first + 3]:
        if np.hypot(*(path[0] - line[-1])) > JOINED_MM or rng.random() < 0.2:
            break
        line = np.vstack([line, path])
    line = resampled(line, ALONG_MM)
    lost = np.rint(len(line) * rng.uniform(0, 0.35, 2) * (rng.random(2) < 0.2)).astype(int)
    return line[lost[0] : len(line) - lost[1]]


def _course(rng: Rng, line: Array) -> Array:
    astray = log_uniform(rng, 0.03, 0.25) * wander(rng, len(line), 25)
    course = course_through(line + normals(line) * astray[:, None], COLUMNS * ALONG_MM)
    first = (len(course) - COLUMNS) // 2 + int(rng.integers(-8, 9))
    return course[first : first + COLUMNS]


def _answers(course: Array, line: Array, paths: list[Array]) -> Array:
    def placed(points: Array) -> tuple[Array, Array]:
        apart = np.linalg.norm(points[:, None] - course, axis=2)
        return apart.argmin(axis=1), apart.min(axis=1)

    answers, (start, stop), beyond = np.zeros((COLUMNS, 3)), placed(line[[0, -1]])[0], round(BEYOND_MM / ALONG_MM)
    answers[max(0, start - beyond) : stop + beyond, COUNTS] = 1
    for tips in sorted((path[[0, -1]] for path in paths), key=lambda tips: placed(tips)[1].sum()):
        columns, aside_mm = placed(tips)
        first, last = sorted(columns)
        way = unit(course[min(last + 1, COLUMNS - 1)] - course[max(first - 1, 0)])
        is_beside_another = answers[first:last, WITHIN].sum() * ALONG_MM > JOINED_MM
        if aside_mm.min() < IN_LINE_MM and abs(way @ unit(tips[1] - tips[0])) > IN_LINE and not is_beside_another:
            answers[first : last + 1, WITHIN], answers[first, BEGINS] = 1, 1
    return answers


def dash_examples(rng: Rng, window: Window) -> Iterator[tuple[Array, Array]]:
    """Each is (rows, columns, 6): the photo and the earlier picture; and its answers."""
    paths = [mark.lines[0].path_mm for mark in window.new if mark.kind == "dash"]
    for first in range(len(paths)):
        line = _as_first_seen(rng, paths, first)[:: pick(rng, [1, -1])]
        if 8 < len(line) < COLUMNS - 16:
            course = _course(rng, line)
            answers = _answers(course, line, paths)
            answers[:, COUNTS] *= (is_counted := counted(window, course))
            is_hidden = at_points(window.unseen, window.canvas.to_px(line) / PX_PER_MM).max() > 0.5
            if not is_hidden and counted(window, line).all() and is_counted.mean() > 0.6:
                strip = strip_of(window, course, normals(course) * pick(rng, [1, -1]), True)
                yield strip, answers.astype(np.float32)
