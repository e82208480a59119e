"""Plain pictures of boards, drawn without the simulator that the network learned from."""

import cv2
import numpy as np

from referee.grid.board import Board

CELL_PX, MARGIN_PX, PAPER = 80, 90, 230


def draw_symbol(image, symbol: str, row: int, column: int, grey: int = 60, thickness: int = 2) -> None:
    x, y = (MARGIN_PX + round((place + 0.5) * CELL_PX) for place in (column, row))
    if symbol == "O":
        cv2.ellipse(image, (x, y), (19, 23), 15, 0, 350, (grey,) * 3, thickness, cv2.LINE_AA)
    for dx, dy in {"X": [(18, 21), (-19, 20)], "*": [(17, 17), (-17, 17), (0, 23), (23, 0)]}.get(symbol, []):
        cv2.line(image, (x - dx, y - dy), (x + dx, y + dy), (grey,) * 3, thickness, cv2.LINE_AA)


def drawn_board(board: Board, boxed: bool = True, squares_px: int = 0, thickness: int = 2):
    rows, columns = board.shape
    image = np.full((rows * CELL_PX + 2 * MARGIN_PX, columns * CELL_PX + 2 * MARGIN_PX, 3), PAPER, np.uint8)
    if squares_px:
        image[7::squares_px] = image[:, 3::squares_px] = (215, 185, 160)
    for axis, (count, span) in enumerate(((rows, columns), (columns, rows))):
        for place in range(count + 1) if boxed else range(1, count):
            along = np.linspace(-4, span * CELL_PX + 4, 40)
            aside = place * CELL_PX + 2 * np.sin(along / 70 + 2 * place)
            path = np.column_stack([aside, along] if axis else [along, aside]) + MARGIN_PX
            cv2.polylines(image, [np.rint(path).astype(np.int32)], False, (120, 50, 40), thickness, cv2.LINE_AA)
    for cell in board:
        draw_symbol(image, board[cell], *cell, thickness=thickness)
    return image
