"""The reading drawn on the straightened photo, with the ruling beneath."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from referee.grid.account import verdict
from referee.grid.board import CRATER, FREE, Board, Cell, column_name
from referee.grid.reader.position import Reading
from referee.grid.reader.view import CELL_PX
from referee.grid.record import GridPhoto
from referee.grid.replay import RuledBoard
from referee.grid.turns import changed_cells
from referee.model.curves import Array, interpolated
from referee.report.drawing import BLUE, GREY, INK, ORANGE, PINK, WHITE, YELLOW, Sketch, font, wrapped
from referee.report.pictures import save
from referee.vision.page.flatten import rescaled
from referee.vision.page.light import levelled

BOARD_PX = 800  # about how large the board is drawn
BORDER_CELLS = 0.6
TEXT_PX = 22
COLOURS = {"X": BLUE, "O": ORANGE, CRATER: INK, FREE: GREY}


@dataclass(frozen=True, eq=False)
class Evidence:
    """As much of a photo as its picture needs."""

    image: Array
    corners_px: Array  # of every cell
    rubbed_out: list[Cell]

    @classmethod
    def of(cls, reading: Reading) -> "Evidence":
        zoom = max(1.2, BOARD_PX / CELL_PX / max(reading.board.shape))
        corners = rescaled(reading.layout.corners_px, zoom)
        left, top = np.maximum(corners.min(axis=(0, 1)) - BORDER_CELLS * CELL_PX * zoom, 0).astype(int)
        right, bottom = (corners.max(axis=(0, 1)) + BORDER_CELLS * CELL_PX * zoom / 2).astype(int)
        image, in_photo = (part[top:bottom, left:right] for part in reading.view.drawn(zoom))
        image = cv2.convertScaleAbs(levelled(image), alpha=1.2)
        image[~in_photo] = 215
        return cls(image, corners - (left, top), reading.rubbed_out)

    def turned(self, quarters: int) -> "Evidence":
        image, corners = self.image, self.corners_px
        shape = corners.shape[0] - 1, corners.shape[1] - 1
        for _ in range(quarters):
            corners = np.rot90(np.dstack([corners[..., 1], image.shape[1] - 1 - corners[..., 0]]))
            image = np.rot90(image)
        return Evidence(
            np.ascontiguousarray(image), corners, [cell.turned(quarters, shape) for cell in self.rubbed_out]
        )

    def squared(self) -> Array:
        """Only the board, with every cell made a square of one size."""
        shape = np.subtract(self.corners_px.shape[:2], 1)
        cell_px = BOARD_PX // shape.max()
        down, across = (
            interpolated(np.eye(cells + 1), np.arange(cells + 1), (np.arange(cells * cell_px) + 0.5) / cell_px)
            for cells in shape
        )  # for each pixel, its share of each line of the board
        x, y = (np.float32(down @ self.corners_px[..., axis] @ across.T) for axis in (0, 1))
        squared: Array = cv2.remap(self.image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return squared

    def outline_px(self, cell: Cell, share: float) -> Array:
        corners = self.corners_px[cell.row + np.array([0, 0, 1, 1, 0]), cell.column + np.array([0, 1, 1, 0, 0])]
        middle = corners[:4].mean(axis=0)
        outline: Array = middle + share * (corners - middle)
        return outline


def _name_the_edges(sketch: Sketch, corners_px: Array) -> None:
    for column, at in enumerate((corners_px[0, 1:] + corners_px[0, :-1]) / 2):
        sketch.label(at - (0, TEXT_PX), column_name(column), 18, GREY)
    for row, at in enumerate((corners_px[1:, 0] + corners_px[:-1, 0]) / 2, 1):
        sketch.label(at - (TEXT_PX, 0), str(row), 18, GREY)


def _captioned(picture: Image.Image, text: str) -> Image.Image:
    lines, pitch = wrapped(text, TEXT_PX, picture.width - 2 * TEXT_PX), round(1.35 * TEXT_PX)
    card = Image.new("RGB", (picture.width, picture.height + pitch * (len(lines) + 1)), WHITE)
    card.paste(picture)
    for number, line in enumerate(lines):
        ImageDraw.Draw(card).text((TEXT_PX, picture.height + pitch * (number + 0.5)), line, INK, font(TEXT_PX))
    return card


def picture(evidence: Evidence, step: RuledBoard, before: Board | None, photo: GridPhoto) -> Image.Image:
    evidence, board = evidence.turned(step.quarters), step.seen.board
    sketch = Sketch(evidence.image)
    for line in (*evidence.corners_px, *evidence.corners_px.swapaxes(0, 1)):
        sketch.line(line, BLUE, 1, dash_px=9)
    for cell in changed_cells(before, board) if before else []:
        sketch.line(evidence.outline_px(cell, 0.94), PINK if photo.legal is False else YELLOW, 4)
    for cell in board:
        doubt = "?" * (cell in step.seen.alternatives)
        if board[cell] != FREE or doubt:
            sketch.label(
                evidence.outline_px(cell, 0.7)[0], board[cell].strip(FREE) + doubt, 17, WHITE, COLOURS[board[cell]]
            )
        elif cell in evidence.rubbed_out:
            sketch.label(evidence.outline_px(cell, 0.7)[2:4].mean(axis=0), "rubbed out", 11, GREY)
    _name_the_edges(sketch, evidence.corners_px)
    return _captioned(sketch.finished(), f"{photo.file}: {verdict(photo)}")


def write_pictures(
    evidence: Sequence[Evidence | None], steps: Sequence[RuledBoard | str], photos: Sequence[GridPhoto], folder: Path
) -> Iterator[Path]:
    before = None
    for number, (shown, step, photo) in enumerate(zip(evidence, steps, photos, strict=True)):
        if shown and isinstance(step, RuledBoard):
            yield save(picture(shown, step, before, photo), folder / f"board-{number:03}.jpg")
            before = step.seen.board
