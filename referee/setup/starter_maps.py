"""Maps to print and play on at once. Each looks the same from both ends, so neither side is favoured."""

from collections.abc import Iterator

import numpy as np

from referee.model.curves import Array, heading
from referee.setup.sheets import one_page_pdf, pdf_words

TANK_MM, PEN_MM, TANKS = 7.0, 0.6, 5
SPAN_MM = 200.0, 270.0  # fits both A4 and Letter
# One half's rocks, as x and y from the middle, then half their width and height. The other half mirrors them.
ROCKS_MM = {
    "meadow": ((-48, 42, 14, 10), (40, 62, 12, 11)),
    "boulders": ((0, 0, 16, 13), (-60, 30, 13, 11), (52, 44, 15, 10), (-14, 70, 13, 10)),
    "canyon": ((-58, 8, 24, 11), (2, 42, 26, 10), (-62, 72, 12, 11), (64, 70, 12, 11)),
}


def _rocks(name: str) -> Iterator[Array]:
    around = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    for number, (x, y, *half) in enumerate(ROCKS_MM[name]):
        lumps = 1 + 0.07 * np.sin(2 * around + number) + 0.08 * np.sin((3 if x or y else 4) * around + 2 * number)
        outline = heading(around) * lumps[:, None] * half + (x, y)
        yield from (outline, -outline) if x or y else (outline,)


def _shapes(name: str) -> Iterator[tuple[Array, bool]]:
    """Each outline from the middle of the sheet, and whether it is filled."""
    yield from ((rock, False) for rock in _rocks(name))
    around = np.linspace(0, 2 * np.pi, 36, endpoint=False)
    for place, x in enumerate(np.linspace(-72, 72, TANKS)):
        # As a hand draws it: a perfect black disc is a punched hole.
        lumps = 1 + 0.08 * np.sin(2 * around + 2 * place) + 0.04 * np.sin(3 * around + place)
        circle = heading(around) * lumps[:, None] * (TANK_MM - PEN_MM) / 2
        at = np.array([x, 112 + 5 * (place % 2)])
        yield from ((circle + at, False), (circle - at, True))


def as_pdf(name: str, size_mm: tuple[float, float]) -> bytes:
    drawing = [f"{PEN_MM} w 1 j"]
    for outline, is_filled in _shapes(name):
        first, *rest = (f"{x:.2f} {y:.2f}" for x, y in outline + np.divide(size_mm, 2))
        drawing.append(f"{first} m {' l '.join(rest)} l {'b' if is_filled else 's'}")
    return one_page_pdf(size_mm, [*drawing, "0.75 g", pdf_words(12, size_mm[1] - 8, f"Tanks: {name}", 2.5)])


def as_svg(name: str) -> bytes:
    width, height = SPAN_MM
    outlines = (
        f'<polygon fill="{"#222" if is_filled else "none"}" points="{" ".join(map(str, outline.round(1).ravel()))}"/>'
        for outline, is_filled in _shapes(name)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-width / 2} {-height / 2} {width} {height}">'
        f'<g stroke="#222" stroke-width="1.4">{"".join(outlines)}</g></svg>'
    ).encode()
