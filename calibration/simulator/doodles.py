"""Ink that is not the game: names, tallies, stray dots, and whole sheets of something else."""

from dataclasses import replace

import numpy as np
import shapely

from calibration.simulator import handwriting
from calibration.simulator.chance import Rng, any_angle, log_uniform, pick
from calibration.simulator.handwriting import shaky
from calibration.simulator.ink import Mark, Pen, drawn, random_pen
from referee.model.curves import Array, heading, length, normals, resampled, rotated, smoothed

# Each glyph is strokes of digit pairs: x from 0 to 4, and y from 0 (ascender) past 6 (baseline) to 9.
GLYPHS = {
    "a": "43 12 04 16 44 42 46", "b": "00 06 03 32 44 26 05", "c": "42 12 04 16 46", "d": "43 12 04 16 44 40 46",
    "e": "04 43 22 03 05 26 45", "g": "43 12 04 26 44 42 48 29 08", "h": "00 06 03 32 46", "i": "22 26,20 21",
    "k": "00 06,32 04 46", "l": "20 25 36", "m": "02 06 03 12 26 23 32 46", "n": "02 06 03 32 46",
    "o": "22 03 05 26 45 43 22", "p": "02 09 03 32 44 26 05", "r": "12 16 14 32 42", "s": "42 12 03 44 36 06",
    "t": "20 25 36,02 42", "u": "02 05 26 44 42 46", "w": "02 16 23 36 42", "y": "02 25,42 19",
    "A": "06 20 46,14 34", "B": "00 06,00 30 42 13 44 36 06", "D": "00 06,00 31 43 35 06", "E": "40 00 06 46,03 33",
    "K": "00 06,40 03 46", "M": "06 00 24 40 46", "O": "20 01 05 26 45 41 20", "R": "06 00 30 42 03 46",
    "S": "40 10 02 44 36 06", "T": "00 40,20 26", "1": "11 20 26", "2": "01 20 41 06 46", "3": "00 41 13 44 26 06",
    "4": "30 04 44,30 36", "6": "30 03 16 45 33 04", "8": "20 01 44 26 04 41 20", ":": "22 23,25 26",
}  # fmt: skip
WHOLE_ALPHABET = GLYPHS | {
    "C": "41 20 01 05 26 45", "F": "40 00 06,03 33", "G": "41 20 01 05 26 45 43 23", "H": "00 06,40 46,03 43",
    "I": "20 26", "L": "00 06 46", "N": "06 00 46 40", "P": "06 00 30 42 33 03", "U": "00 05 26 45 40", "V": "00 26 40",
    "W": "00 16 22 36 40", "Y": "00 23 40,23 26", "Z": "00 40 06 46", "0": "20 01 05 26 45 41 20", "!": "20 24,25 26",
    "5": "40 00 03 33 45 26 06", "7": "00 40 16", "9": "42 20 01 23 42 36", "-": "03 43",
}  # fmt: skip


def word(rng: Rng, pen: Pen, at_mm: Array, angle: float, glyphs: dict[str, str] = GLYPHS) -> Mark:
    size, slant, paths = rng.uniform(0.55, 1.4), rng.normal(0.1, 0.15), []
    advance = rng.uniform(4.4, 6)
    cases = [list(glyphs), [glyph for glyph in glyphs if glyph.islower()]]
    letters = pick(rng, cases if glyphs is GLYPHS else [*cases, [*filter(str.isupper, glyphs), *"OOOO"]])
    for place in range(rng.integers(3, 8)):
        for stroke in glyphs[pick(rng, letters)].split(","):
            points = np.array([[int(pair[0]), int(pair[1])] for pair in stroke.split()], float)
            points = smoothed(resampled(points + rng.normal(0, 0.2, points.shape), 0.25), 2)
            paths.append(np.column_stack([points[:, 0] + advance * place - slant * points[:, 1], points[:, 1]]) * size)
    if rng.random() < 0.25:  # joined-up writing
        paths = [smoothed(resampled(np.vstack(paths), 0.2), 2)]
    return drawn(rng, "other", pen, [at_mm + rotated(path * (0.85, 1), angle) for path in paths])


def tally(rng: Rng, pen: Pen, at_mm: Array, angle: float) -> Mark:
    count, height, spacing = int(rng.integers(3, 6)), rng.uniform(4, 9), rng.uniform(1.3, 2.4)
    bars = [np.array([[i * spacing, 0], [i * spacing, height]]) for i in range(min(count, 4))]
    if count == 5:
        bars.append(np.array([[-1, height * 0.8], [3 * spacing + 1, height * 0.2]]))
    return drawn(
        rng, "other", pen, [at_mm + rotated(shaky(rng, bar + rng.normal(0, 0.25, (2, 2))), angle) for bar in bars]
    )


def dot(rng: Rng, pen: Pen, at_mm: Array) -> Mark:
    return drawn(rng, "other", pen, [at_mm + np.outer([0, 0.5, 1], rng.normal(0, 0.35, 2))])


def ruled_line(rng: Rng, pen: Pen, ends_mm: Array) -> Mark:
    """Any long line counts as a shot to the eye; only the rules can tell that nothing fired it."""
    path = shaky(rng, ends_mm, pick(rng, [0.1, 0.3, 0.8]), rng.uniform(10, 40))
    return drawn(rng, "shot" if length(ends_mm) > 14 else "other", pen, [path])


def small_figure(rng: Rng, pen: Pen, at_mm: Array, size_mm: float) -> Mark:
    """A triangle, a star or an arc: small, but no circle. The first could be a tank."""
    angles = pick(rng, [np.arange(4) * 2 * np.pi / 3] * 3 + [np.arange(6) * 4 * np.pi / 5, np.linspace(0, 3, 12)])
    corners = heading(angles + any_angle(rng)) * size_mm / 2 * (1, rng.uniform(0.8, 1.2))
    mark = drawn(rng, "open" if len(angles) == 4 else "other", pen, [shaky(rng, at_mm + corners, 0.07)])
    return replace(mark, is_round=False)


def tree(rng: Rng, pen: Pen, at_mm: Array) -> list[Mark]:
    """Its crown is a rock, and its trunk only drawing."""
    angles, radius_mm, down = np.linspace(0, 2 * np.pi, 120), rng.uniform(4, 11), heading(any_angle(rng))
    billows = 1 + rng.uniform(0.12, 0.3) * (np.abs(np.sin(angles * rng.integers(5, 11) / 2)) - 0.6)
    crown = shaky(rng, at_mm + heading(angles) * billows[:, None] * radius_mm, 0.08)
    trunk = at_mm + np.outer([0.95, rng.uniform(1.6, 2.4)], down) * radius_mm
    sides = pick(rng, [[0.0], [-1.0, 1.0]])
    stems = [shaky(rng, trunk + side * rotated(down, np.pi / 2)) for side in sides]
    return [drawn(rng, "rock", pen, [crown]), drawn(rng, "other", pen, stems)]


def grass(rng: Rng, pen: Pen, at_mm: Array) -> Mark:
    """A tuft: blades that fan out from one root."""
    ways = heading(any_angle(rng) + np.linspace(-0.6, 0.6, rng.integers(3, 6)))
    blades = [at_mm + np.outer([rng.uniform(0, 1), rng.uniform(2.5, 6)], way) for way in ways]
    return drawn(rng, "other", pen, [shaky(rng, blade) for blade in blades])


def river(rng: Rng, pen: Pen, through_mm: Array) -> list[Mark]:
    """Two banks, which are no rock however like the sides of one they look."""
    course = handwriting.route(rng, np.zeros(2), any_angle(rng), 160, 0.04)
    course += through_mm - course[len(course) // 2]
    aside = normals(smoothed(course, 8)) * rng.uniform(2, 8)
    return [ruled_line(rng, pen, bank[::4]) for bank in (course + aside, course - aside)]


def arrow(rng: Rng, pen: Pen, at_mm: Array) -> list[Mark]:
    """Its head is a triangle as large as a tank, and often filled in."""
    angle, size_mm = any_angle(rng), rng.uniform(3, 7)
    corners = np.array([[1, 0], [0, 1], [0, -1], [1, 0]]) * (size_mm, size_mm * rng.uniform(0.35, 0.7))
    head = at_mm + rotated(corners, angle)
    fill = handwriting.hatching(rng, shapely.Polygon(head), pen.width_mm * rng.uniform(0.5, 1.1))
    shaft = at_mm - np.outer([rng.uniform(6, 35), 0], heading(angle))
    paths = [shaky(rng, head, 0.07), *(fill if rng.random() < 0.75 else ())]
    return [ruled_line(rng, pen, shaft), drawn(rng, "other", pen, paths)]


def _diagram(rng: Rng, pens: list[Pen], extent_mm: float) -> list[Mark]:
    """Circles of mixed sizes and fills, some joined by lines."""
    typical, marks = rng.uniform(4.5, 10), []
    nodes: list[tuple[Array, float]] = []
    for _ in range(rng.integers(8, 40)):
        at, size = rng.uniform(0, extent_mm, 2), float(np.clip(typical * log_uniform(rng, 0.6, 1.5), 3, 14))
        if any(np.hypot(*(at - other)) < (size + other_size) * 0.6 for other, other_size in nodes):
            continue
        if rng.random() < 0.15:
            marks.append(small_figure(rng, pens[0], at, size * 1.2))
        else:
            fill = pick(rng, handwriting.FILLS) if rng.random() < 0.5 else None
            mark = handwriting.tank(rng, pick(rng, pens), np.zeros(2), size, fill, rng.uniform(0.4, 1.2))
            squash, angle = rng.uniform(0.62, 1), any_angle(rng)
            for line in mark.lines:
                line.path_mm = at + rotated(line.path_mm * (1, squash), angle)
            marks.append(mark)
        if nodes and rng.random() < 0.5:
            other, other_size = min(nodes, key=lambda node: np.hypot(*(node[0] - at)))
            way, gap = (other - at) / np.hypot(*(other - at)), rng.uniform(0, 2)
            ends = np.array([at + way * (size / 2 + gap), other - way * (other_size / 2 + gap)])
            if (ends[1] - ends[0]) @ way > 3:
                marks.append(ruled_line(rng, pens[0], ends))
        nodes.append((at, size))
    return marks


def _noughts_and_crosses(rng: Rng, pens: list[Pen], extent_mm: float) -> list[Mark]:
    cell, marks = log_uniform(rng, 10, 45), []
    lines = np.arange(rng.uniform(0, cell), extent_mm, cell)
    for place in lines:
        for ends in ([[place, 0], [place, extent_mm]], [[0, place], [extent_mm, place]]):
            marks.append(ruled_line(rng, pens[0], np.array(ends) + rng.normal(0, cell / 10, (2, 2))))
    for at in rng.permutation([(x, y) for x in lines for y in lines])[:30] + cell / 2:
        size, pen = cell * rng.uniform(0.45, 0.75), pick(rng, pens)
        if rng.random() < 0.5:
            marks.append(handwriting.cross(rng, pen, at, size * 0.85))
        else:
            marks.append(handwriting.tank(rng, pen, at, size, None))
            marks[-1].kind = "open" if size < 14 else "rock"
    return marks


def other_sheet(rng: Rng, extent_mm: float) -> list[Mark]:
    """A sheet that is no game, in the order drawn."""
    pens = [random_pen(rng) for _ in range(rng.integers(1, 3))]
    is_diagram = rng.random() < 0.55
    if rng.random() < 0.4:  # a marker, or any pen seen from close by
        widest = 1.3 if is_diagram else 3.6
        pens = [Pen(rng.uniform(0.6, widest), pen.colour, pen.opacity * rng.uniform(0.6, 1), pen.grain) for pen in pens]
    marks = (_diagram if is_diagram else _noughts_and_crosses)(rng, pens, extent_mm)
    if rng.random() < 0.25:
        crayon = Pen(
            rng.uniform(1.5, 5), tuple(rng.permutation([0.1, rng.uniform(0.3, 0.9), 0.85])), rng.uniform(0.3, 0.8), 0.3
        )
        patch = shapely.Point(rng.uniform(0, extent_mm, 2)).buffer(rng.uniform(20, 50))
        marks.insert(
            0, drawn(rng, "other", crayon, handwriting.hatching(rng, patch, crayon.width_mm * rng.uniform(0.6, 1.4)))
        )
    for _ in range(rng.integers(0, 4)):
        text = word(rng, random_pen(rng), rng.uniform(0, extent_mm, 2), any_angle(rng))
        marks.insert(rng.integers(len(marks) + 1), text)
    return marks
