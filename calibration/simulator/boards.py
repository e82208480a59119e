"""Hand-ruled boards of the grid edition, with marks that can be rubbed out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.simulator.camera import View
from calibration.simulator.chance import Rng, pick, wander
from calibration.simulator.handwriting import shaky
from calibration.simulator.ink import InkedPage, Mark, Pen, drawn, random_pen
from calibration.simulator.paper import Stationery
from calibration.simulator.photograph import Snapshot, Studio
from calibration.simulator.symbols import symbol_paths
from referee.grid import rules
from referee.grid.board import CRATER, FREE, SIDES, Board, Cell, Side, enemy_of
from referee.grid.rules import Action
from referee.model.curves import Array, resampled, rotated

SHEET_MM = (210.0, 297.0)
GHOST_SHARE = (0.08, 0.26)  # of a mark's darkness that rubbing leaves


@dataclass(frozen=True)
class Hand:
    """How a board is drawn."""

    line_pen: Pen
    mark_pen: Pen
    cell_mm: float = 16.0
    boxed: bool = True
    sloppiness: float = 0.5  # 0 is a ruler; at 1 lines wave and slant, and marks touch them
    angle: float = 0.0


def random_hand(rng: Rng, shape: tuple[int, int]) -> Hand:
    line_pen, largest_mm = random_pen(rng), min(45, 165 / max(shape))
    mark_pen = pick(rng, [line_pen, random_pen(rng, "pencil"), random_pen(rng)])
    cell_mm, angle = largest_mm * rng.uniform(0.6, 1), pick(rng, [0.02, 0.02, 0.25]) * rng.normal()
    return Hand(line_pen, mark_pen, cell_mm, rng.random() < 0.5, rng.uniform(0.1, 1), angle)


class PaperBoard:
    """One ruled sheet on a table. `show` rubs out and draws whatever makes it hold a position."""

    def __init__(
        self, rng: Rng, shape: tuple[int, int], hand: Hand, stationery: Stationery, device: str = "chat"
    ) -> None:
        self._rng, self._hand = rng, hand
        self._studio = Studio(rng, SHEET_MM, stationery, device)
        self._marks: dict[Cell, tuple[str, Mark]] = {}
        self._ys, self._xs = (
            (np.arange(count + 1) - count / 2 + rng.normal(0, 0.05 * hand.sloppiness, count + 1)) * hand.cell_mm
            for count in shape
        )
        self._studio.page.add([drawn(rng, "other", hand.line_pen, list(self._lines()))])
        self._unmarked = self._studio.page.image.copy()

    def _on_sheet(self, points_mm: Array) -> Array:
        placed: Array = rotated(points_mm, self._hand.angle) + np.divide(SHEET_MM, 2)
        return placed

    def _lines(self) -> Iterator[Array]:
        rng, hand = self._rng, self._hand
        for places, span, axes in ((self._ys, self._xs, [0, 1]), (self._xs, self._ys, [1, 0])):
            for place in places if hand.boxed else places[1:-1]:
                ends = np.array([[span[0], place], [span[-1], place]])
                ends += rng.normal(0, 0.06 * hand.sloppiness * hand.cell_mm, (2, 2))
                ends[:, 0] += (
                    rng.uniform(-0.03, 0.15, 2) * hand.cell_mm * (np.array([-1, 1]) if hand.boxed else [1, -1])
                )
                path = resampled(ends, 0.5)
                waves = wander(rng, len(path), rng.uniform(1.5, 5) * hand.cell_mm)
                path[:, 1] += waves * 0.025 * hand.sloppiness * hand.cell_mm
                yield self._on_sheet(path[:, axes])

    def _mark(self, cell: Cell, symbol: str) -> Mark:
        rng, hand = self._rng, self._hand
        middle = np.array([self._xs[cell.column : cell.column + 2].mean(), self._ys[cell.row : cell.row + 2].mean()])
        middle += rng.normal(0, 0.07 * hand.sloppiness * hand.cell_mm, 2)
        size_mm = hand.cell_mm * rng.uniform(0.42, 0.6 + 0.25 * hand.sloppiness)
        paths = [shaky(rng, path * size_mm) for path in symbol_paths(rng, symbol, hand.sloppiness)]
        return drawn(rng, "other", hand.mark_pen, [self._on_sheet(path + middle) for path in paths])

    def _rub_out(self, mark: Mark) -> None:
        canvas = self._studio.page.canvas
        alone = InkedPage(self._rng, canvas, np.ones_like(self._unmarked))
        alone.add([replace(mark, pen=replace(mark.pen, grain=0))])
        smeared = cv2.GaussianBlur(1 - alone.image, (0, 0), self._rng.uniform(0.03, 0.25) * canvas.px_per_mm)
        self._unmarked *= 1 - self._rng.uniform(*GHOST_SHARE) * smeared

    def show(self, board: Board) -> None:
        for cell in board:
            if cell in self._marks and self._marks[cell][0] != board[cell]:
                self._rub_out(self._marks.pop(cell)[1])
            if cell not in self._marks and board[cell] != FREE:
                self._marks[cell] = board[cell], self._mark(cell, board[cell])
        self._studio.page.image = self._unmarked.copy()
        self._studio.page.add([mark for _, mark in self._marks.values()])

    def snap(self, view: View | None = None, hand_mm: Array | None = None) -> Snapshot:
        return self._studio.snap(view, hand_mm)


def random_board(rng: Rng, shape: tuple[int, int], taken: float = 0.4) -> Board:
    symbols = rng.choice([FREE, *SIDES, CRATER], shape, p=[1 - taken, 0.4 * taken, 0.4 * taken, 0.2 * taken])
    return Board(tuple(map("".join, symbols)))


def random_turns(rng: Rng, board: Board, side: Side = "X") -> Iterator[tuple[Action, Board]]:
    """A legal game, to its end, with each kind of action equally likely wherever there is a choice."""
    while rules.outcome_of(board) is None:
        side = rules.side_to_act(board, side)
        actions = list(rules.legal_actions(board, side))
        kind = pick(rng, sorted({action.kind for action in actions}))
        action = pick(rng, [action for action in actions if action.kind == kind])
        board, side = rules.after(board, side, action), enemy_of(side)
        yield action, board
