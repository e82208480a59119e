"""Trains the networks on a GPU while the processor's cores simulate fresh examples. See docs/networks.md."""

import argparse
import multiprocessing
import os
import queue
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import torch
from torch import Tensor
from torch.nn import functional

from calibration.training import gauge_examples as truth
from calibration.training.examples import batch_of_examples
from calibration.training.networks import build
from calibration.training.optimiser import Muon
from referee.page.light import BLACK_OFFSET, PAPER_LEVEL

BATCH = {"marks": 48, "gauge": 192, "page": 40}
REMEMBERED = {"marks": 32_000, "gauge": 150_000, "page": 30_000}
STEP_EVERY = {"marks": 1, "gauge": 2, "page": 3}
DEVICE = "cuda"
MOST_WORKERS = 15  # a container may report all of its host's cores


def _simulate(seed: int, worker: int, supply: Any) -> None:
    for number in count(worker, 1000):
        try:
            supply.put(batch_of_examples((seed, number)))
        except Exception as error:  # one freak drawing must not cost a worker for the rest of the run
            print(f"skipped seed {seed, number}: {error!r}", flush=True)


def _log_levels(pixels: Tensor) -> Tensor:
    return torch.log((pixels.float() + BLACK_OFFSET) / (PAPER_LEVEL + BLACK_OFFSET))


def _recoloured(images: Tensor) -> Tensor:
    """Other saturations and contrasts, grey included, alike for the two pictures of a pair."""
    colours = images.unflatten(1, (-1, 3))
    grey, dice = colours.mean(2, keepdim=True), torch.rand(3, len(images), 1, 1, 1, 1, device=DEVICE)
    saturation = (0.5 + 0.8 * dice[0]) * (dice[1] > 0.06)
    return ((grey + (colours - grey) * saturation) * (0.7 + 0.55 * dice[2])).flatten(1, 2)


def _segmentation_loss(planes: Tensor, answers: Tensor) -> Tensor:
    wanted = functional.pixel_unshuffle(answers.float() / 255, 2)
    logits = planes.float()
    said = logits.sigmoid()
    shared, total = ((part.sum((0, 2, 3)).view(-1, 4).sum(1)) for part in (said * wanted, said**2 + wanted**2))
    dice = 1 - (2 * shared + 20) / (total + 20)
    return 12 * functional.binary_cross_entropy_with_logits(logits, wanted) + dice.mean()


def _gauge_loss(said: Tensor, answers: Tensor, is_stroke: Tensor) -> Tensor:
    said, counts = said.float()[:, :, 0], answers[..., truth.COUNTS]
    on_ink = answers[..., truth.WITHIN] * is_stroke
    loss = 0
    for row, column, weight in ((0, truth.OFFSET, on_ink + 1 - is_stroke), (1, truth.HALF_WIDTH, on_ink)):
        log_error = said[:, row + 2].clamp(-4.6, 1)
        laplace = (said[:, row] - answers[..., column]).abs() * (-log_error).exp() + log_error
        # Weighting by the stated error keeps the hard columns from being given up on.
        loss += (laplace * (log_error.detach() * 0.5).exp() * 4 * weight * counts).mean()
    flags = functional.binary_cross_entropy_with_logits(
        said[:, 4:], answers[..., 2:4].transpose(1, 2), reduction="none"
    )
    return loss + 3 * (flags.sum(1) * counts * is_stroke).mean()


class Learner:
    """One network, the examples that it remembers, and its training step captured as a CUDA graph."""

    def __init__(self, name: str, resume: Path | None) -> None:
        self.name, self.seen, self.steps = name, 0, 0
        self.network = build(name).to(DEVICE, memory_format=torch.channels_last)
        if resume and (resume / f"{name}.pt").exists():
            self.network.load_state_dict(torch.load(resume / f"{name}.pt", map_location=DEVICE))
        self.rate = torch.tensor(0.0, device=DEVICE)
        self._optimiser = Muon(self.network, self.rate)
        self._memory: list[Tensor] = []
        self._batch: list[Tensor] = []
        self._replay: Callable[[], None] | None = None
        self.loss = torch.zeros((), device=DEVICE)

    def remember(self, pair: list[Tensor]) -> None:
        size = REMEMBERED[self.name]
        self._memory = self._memory or [
            torch.empty(size, *part.shape[1:], dtype=part.dtype, device=DEVICE) for part in pair
        ]
        places = torch.arange(self.seen, self.seen + len(pair[0]), device=DEVICE) % size
        for memory, part in zip(self._memory, pair, strict=True):
            memory[places] = part.to(DEVICE)
        self.seen += len(places)

    def _learn(self) -> None:
        pixels, answers = self._batch
        images = _log_levels(pixels.permute(0, 3, 1, 2))
        if self.name == "gauge":
            is_stroke = (pixels[:, 0, :1, 6] > 0).float()
            colours = _recoloured(images[:, :6])
            flag = is_stroke[..., None, None]
            images = torch.cat([colours[:, :3], colours[:, 3:] * flag, flag.expand(-1, 1, *images.shape[2:])], 1)
        else:
            images = _recoloured(images)
        if self.name == "page":
            images = images - images.mean((2, 3), keepdim=True)
            images = images / (images.std((1, 2, 3), keepdim=True) + 0.05)
        with torch.autocast(DEVICE, torch.bfloat16, enabled=self.name != "gauge", cache_enabled=False):
            said = self.network(images.contiguous(memory_format=torch.channels_last))
        if self.name == "gauge":
            loss = _gauge_loss(said, answers, is_stroke)
        else:
            loss = _segmentation_loss(said, answers.permute(0, 3, 1, 2))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self.loss.lerp_(loss.detach(), 0.02)

    def _captured(self) -> Callable[[], None]:
        with torch.cuda.stream(side := torch.cuda.Stream()):
            side.wait_stream(torch.cuda.default_stream())
            for _ in range(3):
                self._learn()
        torch.cuda.synchronize()
        try:
            with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), capture_error_mode="thread_local"):
                self._learn()
        except RuntimeError as error:
            print(f"{self.name} trains without a CUDA graph, so more slowly: {error}", flush=True)
            return self._learn
        replay: Callable[[], None] = graph.replay
        return replay

    def step(self) -> None:
        chosen = torch.randint(min(self.seen, REMEMBERED[self.name]), (BATCH[self.name],), device=DEVICE)
        batch = [memory[chosen] for memory in self._memory]
        if self.name != "gauge":  # each of the eight turns and mirrorings in turn
            flips = [axis for axis in (1, 2) if self.steps & axis]
            batch = [(part.transpose(1, 2) if self.steps & 4 else part).flip(flips) for part in batch]
        if self._replay is None:
            self._batch = [part.contiguous() for part in batch]
            self._replay = self._captured() if DEVICE == "cuda" else self._learn
        for held, part in zip(self._batch, batch, strict=True):
            held.copy_(part)
        self._replay()
        self.steps += 1


def export(name: str, folder: Path) -> None:
    network = build(name).eval()
    network.load_state_dict(torch.load(folder / f"{name}.pt", map_location="cpu"))
    shape = {"marks": (1, 6, 256, 256), "gauge": (1, 7, 48, 128), "page": (1, 3, 256, 256)}[name]
    free = {"input": {2: "rows", 3: "columns"}}
    torch.onnx.export(
        network, (torch.zeros(shape),), folder / f"{name}.onnx", input_names=["input"], dynamic_axes=free, dynamo=False
    )


def train(seconds: float, seed: int, peak_rate: float, resume: Path | None, out: Path) -> None:
    cv2.setNumThreads(1)
    supply: Any = multiprocessing.Queue(32)
    for worker in range(max(1, min(MOST_WORKERS, (os.cpu_count() or 2) - 1))):
        multiprocessing.Process(target=_simulate, args=(seed, worker, supply), daemon=True).start()
    torch.backends.cudnn.benchmark = True
    learners = [Learner(name, resume) for name in BATCH]
    started = time.monotonic()
    for step in count():
        if (done := (time.monotonic() - started) / seconds) > 1:
            break
        try:
            while examples := supply.get(block=learners[0].seen < 700):
                for learner in learners:
                    learner.remember([torch.from_numpy(part) for part in examples[learner.name]])
        except queue.Empty:
            pass
        for learner in learners:
            if step % STEP_EVERY[learner.name] == 0:
                learner.rate.fill_(peak_rate * min((step + 1) / 300, 1, 1.6 * (1 - done) + 0.003))
                learner.step()
        if step % 1500 == 0:
            print(
                f"{done:4.0%}",
                *(f"{x.name}: {x.steps} steps, {x.seen} seen, loss {x.loss:.3f};" for x in learners),
                flush=True,
            )
    out.mkdir(parents=True, exist_ok=True)
    for learner in learners:
        torch.save(learner.network.state_dict(), out / f"{learner.name}.pt")
    for name in BATCH:
        export(name, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peak-rate", type=float, default=2e-3)
    parser.add_argument("--resume", type=Path, help="a folder of .pt files to go on from")
    parser.add_argument("--out", type=Path, default=Path("checkpoints"))
    train(**vars(parser.parse_args()))
