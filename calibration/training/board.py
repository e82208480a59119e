"""Trains the grid edition's board network on simulated scenes. See docs/grid.md."""

import argparse
import copy
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from calibration.simulator.board_scenes import EITHER_WAY, SIDE_PX, Scene
from calibration.training import weights
from calibration.training.optimiser import Muon
from referee.grid.reader.planes import Plane, shown
from referee.model.curves import Array

TRAINING_STREAM = 2  # keeps these scenes apart from those that measure the reader
WIDTHS = (16, 32, 48, 64)
CROP_PX = 128
BATCH = 8
SCENES_PER_FILE = 500
SAVE_EVERY = 500
PLANE_WEIGHTS = (1.0, 0.5, 3.0, 3.0, 3.0, 2.0)  # the discs are small


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class BoardNet(nn.Module):
    """A U-Net that answers at half size."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _conv(4, WIDTHS[0], 4, 2)
        self.down = nn.ModuleList(_conv(fine, coarse, stride=2) for fine, coarse in pairwise(WIDTHS))
        self.deepen = nn.ModuleList(
            nn.Sequential(*(_conv(width, width) for _ in range(1 + (width == WIDTHS[-1])))) for width in WIDTHS[1:]
        )
        self.narrow = nn.ModuleList(_conv(coarse, fine, 1) for fine, coarse in pairwise(WIDTHS))
        self.up = nn.ModuleList(_conv(width, width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], len(Plane), 1)
        nn.init.constant_(self.head.bias, -4)

    def forward(self, image: Tensor) -> Tensor:
        levels = [self.stem(image)]
        for down, deepen in zip(self.down, self.deepen, strict=True):
            features = down(levels[-1])
            levels.append(features + deepen(features))
        features = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            features = levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0)
            features = features + up(features)
        return self.head(features)


def _scenes(folder: Path, count: int) -> list[tuple[Array, Array]]:
    """Rendered once, and kept in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    scenes: list[tuple[Array, Array]] = []
    for number in range(-(-count // SCENES_PER_FILE)):
        if not (path := folder / f"board-{number}.npz").exists():
            rng = np.random.default_rng([TRAINING_STREAM, number])
            pictures, answers = zip(*(Scene(rng).rendered() for _ in range(SCENES_PER_FILE)), strict=True)
            np.savez(path, pictures=pictures, answers=answers)
        with np.load(path) as stored:
            scenes += zip(
                (shown(each).astype(np.float16) for each in stored["pictures"]), stored["answers"], strict=True
            )
    return scenes


def _batch(rng: np.random.Generator, scenes: list[tuple[Array, Array]], size: int) -> tuple[Tensor, Tensor]:
    inputs, answers = list[Array](), list[Array]()
    for number in rng.integers(len(scenes), size=size):
        top, left = rng.integers((SIDE_PX - CROP_PX) // 2 + 1, size=2)
        for chosen, part, scale in zip((inputs, answers), scenes[number], (2, 1), strict=True):
            side = CROP_PX // 2 * scale
            chosen.append(torch.from_numpy(part[top * scale :, left * scale :][:side, :side]))
    turns, mirrored = int(rng.integers(4)), rng.random() < 0.5
    stacks = (torch.stack(parts).permute(0, 3, 1, 2).rot90(turns, (2, 3)) for parts in (inputs, answers))
    pictures, wanted = (
        (stack.flip(2) if mirrored else stack).contiguous(memory_format=torch.channels_last).float() for stack in stacks
    )
    return pictures, wanted / 255


def _loss(said: Tensor, wanted: Tensor) -> Tensor:
    truth, is_mark = wanted[:, :EITHER_WAY], (torch.arange(len(Plane)) != Plane.LINE)[:, None, None]
    counts = (1 - wanted[:, EITHER_WAY:] * is_mark) * torch.tensor(PLANE_WEIGHTS)[:, None, None]
    found = functional.binary_cross_entropy_with_logits(said, truth, counts)
    # Within a disc, which symbol it is matters more than where the disc ends.
    discs = truth[:, Plane.X :]
    named = -(discs * said[:, Plane.X :].log_softmax(1)).sum() / (discs.sum() + 50)
    return 10 * found + 0.5 * named


def train(folder: Path, scenes: int, steps: int, rate: float, seed: int, resume: Path | None, out: Path) -> None:
    torch.manual_seed(seed)
    cv2.setNumThreads(1)
    rng, examples = np.random.default_rng(seed), _scenes(folder, scenes)
    network = BoardNet().to(memory_format=torch.channels_last)
    if resume:
        weights.restore(network, resume, _batch(rng, examples, 8 * BATCH)[0])
    rate_now, losses = torch.tensor(0.0), []
    optimiser = Muon(network, rate_now)
    for step in range(1, steps + 1):
        rate_now.fill_(rate * min(step / 50, 1, 1.5 * (1 - step / steps) + 0.01))
        pictures, wanted = _batch(rng, examples, BATCH)
        loss = _loss(network(pictures), wanted)
        loss.backward()
        optimiser.step()
        network.zero_grad()
        losses.append(loss.item())
        if step % SAVE_EVERY == 0 or step == steps:
            weights.export(copy.deepcopy(network).eval(), pictures.contiguous(), out)
            print(f"step {step}: loss {np.mean(losses[-SAVE_EVERY:]):.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("checkpoints/examples"))
    parser.add_argument("--scenes", type=int, default=6000)
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--rate", type=float, default=4e-3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--resume", type=Path, help="an .onnx file to go on from")
    parser.add_argument("--out", type=Path, default=Path("checkpoints/board.onnx"))
    train(**vars(parser.parse_args()))
