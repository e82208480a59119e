"""Trains one network on the simulator's examples, on a GPU if there is one. See docs/design.md."""

import argparse
import copy
import time
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from calibration.training import weights
from calibration.training.losses import loss_of, shown
from calibration.training.networks import build
from calibration.training.optimiser import Muon
from referee.model.curves import Array
from referee.vision.ink.layers import Layer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH = {"marks": 3, "gauge": 24, "page": 6}  # whole examples; a crop counts by its area
CROP_SIDES_PX = (96, 128, 128, 160, 192)  # small crops give more variety for the same work
SAVES = 5


class Examples:
    """The files that `calibration.training.examples` has written, read from disk as they are needed."""

    def __init__(self, name: str, folder: Path, rng: np.random.Generator) -> None:
        self._name, self._folder, self._rng = name, folder, rng
        self._files: dict[Path, list[Array]] = {}
        self.look_for_more()

    def look_for_more(self) -> None:
        for answers in set(self._folder.glob(f"{self._name}-*-answers.npy")) - set(self._files):
            inputs = answers.with_name(answers.name.replace("answers", "inputs"))
            self._files[answers] = [np.load(path, mmap_mode="r") for path in (inputs, answers)]
        self._all = [(pair, i) for _, pair in sorted(self._files.items()) for i in range(len(pair[0]))]
        if not self._all:
            raise SystemExit(f"{self._folder} holds no examples for the {self._name} network.")

    def __len__(self) -> int:
        return len(self._all)

    def _crop(self, answers: Array, side: int) -> tuple[slice, slice]:
        """Mostly round a new mark, and of any kind alike, so that the rare kinds are learned."""
        centre = self._rng.integers(len(answers), size=2)
        kinds = answers[::4, ::4, Layer.NEW_INK : Layer.HIDDEN] > 127
        present = np.flatnonzero(kinds.any(axis=(0, 1)))
        if len(present) and self._rng.random() < 0.75:
            places = np.argwhere(kinds[..., self._rng.choice(present)]) * 4
            centre = self._rng.choice(places) + self._rng.integers(-side // 3, side // 3, 2)
        top, left = np.clip(centre - side // 2, 0, len(answers) - side)
        return slice(top, top + side), slice(left, left + side)

    def batch(self, size: int) -> list[Tensor]:
        side = int(self._rng.choice(CROP_SIDES_PX)) if self._name == "marks" else 256
        chosen = []
        for number in self._rng.integers(len(self._all), size=round(size * (256 / side) ** 2)):
            files, i = self._all[number]
            pair = [file[i] for file in files]
            if self._name == "marks":
                crop = self._crop(pair[1], side)
                pair = [part[crop] for part in pair]
            if self._name != "gauge":
                turns, mirror = int(self._rng.integers(4)), self._rng.choice([1, -1])
                pair = [np.rot90(part, turns)[::mirror] for part in pair]
            chosen.append(pair)
        return [torch.from_numpy(np.stack(parts)).to(DEVICE) for parts in zip(*chosen, strict=True)]


def _save(name: str, network: torch.nn.Module, examples: Examples, out: Path) -> None:
    """With the normalisations' statistics taken afresh, over many batches."""
    settled = copy.deepcopy(network)
    batches = (shown(name, examples.batch(BATCH[name])[0]) for _ in range(60))
    torch.optim.swa_utils.update_bn(batches, settled)
    weights.export(settled.cpu().eval(), shown(name, examples.batch(1)[0]).cpu().contiguous(), out / f"{name}.onnx")


def train(
    name: str,
    folder: Path,
    minutes: float,
    scale: int,
    rate: float,
    seed: int,
    resume: Path | None,
    out: Path,
    bfloat16: bool,
) -> None:
    torch.manual_seed(seed)
    examples = Examples(name, folder, np.random.default_rng(seed))
    network = build(name).to(DEVICE, memory_format=torch.channels_last)
    if resume:
        weights.restore(network, resume / f"{name}.onnx", shown(name, examples.batch(8 * BATCH[name])[0]))
    out.mkdir(parents=True, exist_ok=True)
    rate_now, losses, started, saves = torch.tensor(0.0, device=DEVICE), [], time.monotonic(), 0
    optimiser = Muon(network, rate_now)
    for step in count(1):
        progress = min(1.0, (time.monotonic() - started) / (60 * minutes))
        rate_now.fill_(rate * min(step / 100, 1, 1.3 * (1 - progress) + 0.003))
        pixels, answers = examples.batch(scale * BATCH[name])
        with torch.autocast(DEVICE, torch.bfloat16, bfloat16):
            said = network(shown(name, pixels))
        loss = loss_of(name, said, pixels, answers)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        network.zero_grad()
        losses.append(loss.detach())
        if step % 100 == 0:
            examples.look_for_more()
        if progress >= (saves + 1) / SAVES:
            _save(name, network, examples, out)
            print(f"{name}, step {step}: loss {torch.stack(losses).mean():.3f}, {len(examples)} examples", flush=True)
            losses, saves = [], saves + 1
        if progress == 1:
            return


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=BATCH)
    parser.add_argument("--folder", type=Path, default=Path("checkpoints/examples"))
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--scale", type=int, default=1, help="multiplies the batch size; for a GPU")
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--resume", type=Path, help="a folder of .onnx files to go on from")
    parser.add_argument("--out", type=Path, default=Path("checkpoints"))
    parser.add_argument("--bfloat16", action="store_true", help="quicker, where the processor has it")
    train(**vars(parser.parse_args()))
