"""One network in training, with the latest examples, from which it draws its batches."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from calibration.training.losses import loss_of, shown
from calibration.training.networks import build
from calibration.training.object_examples import MIRRORS
from calibration.training.optimiser import Muon
from calibration.training.weights import export, restore
from referee.model.curves import Array
from referee.vision.marks.portraits import SIDE_PX

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RATE = 1.5e-3
AVERAGED_ROUNDS = 30  # what is judged and shipped is a running mean, which is better than any one step's weights
STRIDE = 1_000_003  # a prime: such steps go through all the examples in a mixed order before any comes again
CORNER_STEP_PX = 4  # a crop must not part a cell of any answer
# Half precision is quicker only where the processor has it. Emulated, it is twice as slow.
HAS_BFLOAT16 = DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported()


@dataclass(frozen=True)
class Diet:
    steps_per_round: int
    batch: int
    crop_px: int | None  # None for a strip, which is neither cropped nor turned
    # Each step is taken once for each of these, on mosaics of so many crops a side. Only in a large picture does a
    # network meet what it does on a whole page: places from which no border is in sight.
    mosaics: tuple[int, ...] = (1,)


DIETS = {
    "marks": Diet(12, 8, 192, (1, 2)),  # four times each: at five, it learns them by heart
    "gauge": Diet(12, 32, None),
    "page": Diet(13, 8, 256),
    "board": Diet(8, 12, 160),
    "dash": Diet(20, 48, None),
    "portrait": Diet(30, 64, SIDE_PX),
    "cross": Diet(30, 64, SIDE_PX),
}


def _cropped(pool: Tensor, chosen: Tensor, side: int, corner: Tensor, flips: Tensor) -> Tensor:
    """A square of each chosen picture, turned or mirrored in one of eight ways."""
    steps = torch.arange(side, device=pool.device)
    down, across = (torch.where(flips[i, :, None], side - 1 - steps, steps) + corner[i, :, None] for i in (0, 1))
    pixels = (chosen[:, None, None] * pool.shape[1] + down[:, :, None]) * pool.shape[2] + across[:, None, :]
    pixels = torch.where(flips[2, :, None, None], pixels.transpose(1, 2), pixels)
    return pool.flatten(0, 2).index_select(0, pixels.flatten()).unflatten(0, pixels.shape)


def _tiled(crops: Tensor, across: int) -> Tensor:
    if len(crops) % across**2:
        return crops
    return crops.unflatten(0, (-1, across, across)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


def _marked(name: str, network: torch.nn.Module, planes: Tensor, pixels: Tensor, answers: list[Tensor]) -> Tensor:
    with torch.autocast(DEVICE, torch.bfloat16, enabled=HAS_BFLOAT16 and name != "gauge", cache_enabled=False):
        said = network(planes)
    return loss_of(name, [part.float() for part in said], pixels, answers)


class Learner:
    def __init__(
        self, name: str, like: tuple[Array, ...], rounds_kept: int, batch: int, start: Path | None, compiled: bool
    ) -> None:
        """`start` is a folder of networks to go on from."""
        self.name, self._batch, self._per_round = name, batch, len(like[0])
        self._marked = torch.compile(_marked, dynamic=False, options={"conv_1x1_as_mm": True}) if compiled else _marked
        self.network = build(name).to(DEVICE, memory_format=torch.channels_last)
        first = [torch.from_numpy(part).to(DEVICE) for part in like]
        if start:
            restore(self.network, start / f"{name}.onnx", shown(name, first[0], False))
            # A few unlike pictures make poor statistics, whose noise would drown what is left to learn.
            for normalisation in (part for part in self.network.modules() if isinstance(part, torch.nn.BatchNorm2d)):
                normalisation.eval()
        self._optimiser, self._held = Muon(self.network), torch.tensor(0, device=DEVICE)
        self._turns = torch.arange(batch, device=DEVICE)
        self._pools = [part.new_empty(rounds_kept * len(part), *part.shape[1:]) for part in first]
        self._average, self._mirrors = copy.deepcopy(self.network).eval(), torch.from_numpy(MIRRORS).to(DEVICE)
        self.take(0, like)
        self._next_step = self._recorded_step()

    def _recorded_step(self) -> Callable[[], None]:
        """Steps at a rate of nothing. A GPU records one, since starting so many small kernels is most of a step."""
        if DEVICE == "cpu":
            self._step()
            return self._step
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(3):
                self._step()
        torch.cuda.synchronize()
        self.network.zero_grad()
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            self._step()
        replay: Callable[[], None] = graph.replay
        return replay

    def take(self, number: int, examples: tuple[Array, ...]) -> None:
        """Round `number`'s examples, in place of the oldest."""
        start = number * self._per_round % len(self._pools[0])
        for pool, part in zip(self._pools, examples, strict=True):
            pool[start : start + self._per_round] = torch.from_numpy(part).to(DEVICE)
        self._held.fill_(min((number + 1) * self._per_round, len(self._pools[0])))

    def _drawn(self) -> list[Tensor]:
        chosen = self._turns.add_(self._batch) * STRIDE % self._held
        if (side := DIETS[self.name].crop_px) is None:
            return [pool[chosen] for pool in self._pools]
        whole = self._pools[0].shape[1]
        corner = CORNER_STEP_PX * torch.randint((whole - side) // CORNER_STEP_PX + 1, (2, self._batch), device=DEVICE)
        flips = torch.rand(3, self._batch, device=DEVICE) < 0.5
        shrinks = (whole // pool.shape[1] for pool in self._pools)  # some answers are smaller than their pictures
        parts = [
            _cropped(pool, chosen, side // n, corner // n, flips) for pool, n in zip(self._pools, shrinks, strict=True)
        ]
        if self.name == "marks":
            same = torch.eye(self._mirrors.shape[1], device=DEVICE)
            first, second, third = torch.where(flips[..., None, None], self._mirrors[:, None], same)
            parts[2] = (parts[2].float().flatten(1, 2) @ (first @ second @ third)).view(parts[2].shape)
        return parts

    def _loss(self, network: torch.nn.Module, pixels: Tensor, *answers: Tensor) -> Tensor:
        marked = self._marked if network.training else _marked
        return marked(self.name, network, shown(self.name, pixels, network.training), pixels, list(answers))

    def _step(self) -> None:
        for across in DIETS[self.name].mosaics:
            self.network.zero_grad()
            self._loss(self.network, *(_tiled(part, across) for part in self._drawn())).backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2)
            self._optimiser.step()

    def learn(self, share_of_rate: float) -> None:
        """One round's steps."""
        self._optimiser.set_rate(RATE * share_of_rate)
        for _ in range(DIETS[self.name].steps_per_round):
            self._next_step()
        for mean, latest in zip(self._average.state_dict().values(), self.network.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(latest, 1 / AVERAGED_ROUNDS)

    def loss_on(self, batches: list[tuple[Array, ...]]) -> float:
        with torch.no_grad():
            losses = [self._loss(self._average, *(torch.from_numpy(p).to(DEVICE) for p in batch)) for batch in batches]
        return float(torch.stack(losses).mean())

    def memory(self) -> list[Tensor]:
        """All that it has learned. Copying into these resumes a run."""
        weights = (part for network in (self.network, self._average) for part in network.state_dict().values())
        return [*weights, *self._optimiser.memory(), self._turns]

    def export(self, path: Path) -> None:
        export(self._average, shown(self.name, self._pools[0][:1], False), path)
