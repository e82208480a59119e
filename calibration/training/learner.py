"""One network in training, with the latest examples, from which it draws its batches."""

import copy
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from calibration.training.losses import loss_of, shown
from calibration.training.networks import build
from calibration.training.optimiser import Muon
from referee.model.curves import Array

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RATE = 3e-3


@dataclass(frozen=True)
class Diet:
    steps_per_round: int
    batch: int
    crop_px: int | None  # None for a strip, which is neither cropped nor turned


DIETS = {"marks": Diet(14, 40, 192), "gauge": Diet(6, 192, None), "page": Diet(2, 48, 256), "board": Diet(3, 48, 160)}


def _cropped(pool: Tensor, chosen: Tensor, side: int, corner: Tensor, flips: Tensor) -> Tensor:
    """A square of each chosen picture, turned or mirrored in one of eight ways."""
    steps = torch.arange(side, device=pool.device)
    down, across = (torch.where(flips[i, :, None], side - 1 - steps, steps) + corner[i, :, None] for i in (0, 1))
    crops = pool[chosen[:, None, None], down[:, :, None], across[:, None, :]]
    return torch.where(flips[2, :, None, None, None], crops.transpose(1, 2), crops)


class Learner:
    def __init__(self, name: str, like: tuple[Array, Array], rounds_kept: int, batch: int, pretrained: bool) -> None:
        self.name, self._batch, self._per_round = name, batch, len(like[0])
        self.network = build(name, pretrained).to(DEVICE, memory_format=torch.channels_last)
        self._optimiser, self._graph = Muon(self.network), None
        self._pools = [torch.from_numpy(part).to(DEVICE).repeat(rounds_kept, *[1] * (part.ndim - 1)) for part in like]
        self._held = torch.tensor(self._per_round, device=DEVICE)
        self._warm_up()

    def _warm_up(self) -> None:
        """Steps at a rate of nothing. A GPU records one, since starting so many small kernels is most of a step."""
        if DEVICE == "cpu":
            self._step()
            return
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda.synchronize()
            for _ in range(3):
                self._step()
        torch.cuda.synchronize()
        self.network.zero_grad()
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            self._step()
        self._graph = graph

    def take(self, number: int, examples: tuple[Array, Array]) -> None:
        """Round `number`'s examples, in place of the oldest."""
        start = number * self._per_round % len(self._pools[0])
        for pool, part in zip(self._pools, examples, strict=True):
            pool[start : start + self._per_round] = torch.from_numpy(part).to(DEVICE)
        self._held.fill_(min((number + 1) * self._per_round, len(self._pools[0])))

    def _drawn(self) -> list[Tensor]:
        chosen = torch.randint(2**30, (self._batch,), device=DEVICE) % self._held
        if (side := DIETS[self.name].crop_px) is None:
            return [pool[chosen] for pool in self._pools]
        whole = self._pools[0].shape[1]
        corner = 2 * torch.randint((whole - side) // 2 + 1, (2, self._batch), device=DEVICE)
        flips = torch.rand(3, self._batch, device=DEVICE) < 0.5
        shrinks = (whole // pool.shape[1] for pool in self._pools)  # the board's answers are at half size
        return [
            _cropped(pool, chosen, side // n, corner // n, flips) for pool, n in zip(self._pools, shrinks, strict=True)
        ]

    def _loss(self, pixels: Tensor, answers: Tensor) -> Tensor:
        planes = shown(self.name, pixels, self.network.training)
        with torch.autocast(
            DEVICE, torch.bfloat16, enabled=DEVICE == "cuda" and self.name != "gauge", cache_enabled=False
        ):
            said = self.network(planes)
        return loss_of(self.name, said.float(), pixels, answers)

    def _step(self) -> None:
        self.network.zero_grad()
        self._loss(*self._drawn()).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2)
        self._optimiser.step()

    def learn(self, share_of_rate: float) -> None:
        """One round's steps."""
        self._optimiser.set_rate(RATE * share_of_rate)
        for _ in range(DIETS[self.name].steps_per_round):
            self._graph.replay() if self._graph else self._step()

    def loss_on(self, batches: list[tuple[Array, Array]]) -> float:
        self.network.eval()
        with torch.no_grad():
            losses = [self._loss(*(torch.from_numpy(part).to(DEVICE) for part in batch)) for batch in batches]
        self.network.train()
        return float(torch.stack(losses).mean())

    def memory(self) -> list[Tensor]:
        """All that it has learned. Copying into these resumes a run."""
        return [*self.network.state_dict().values(), *self._optimiser.memory()]

    def export(self, path: Path) -> None:
        network = copy.deepcopy(self.network).to("cpu", memory_format=torch.contiguous_format).eval()
        example = shown(self.name, self._pools[0][:1], False).cpu().contiguous()
        free = {"input": {2: "rows", 3: "columns"}}
        torch.onnx.export(
            network, (example,), path, input_names=["input"], dynamic_axes=free, opset_version=17, dynamo=False
        )
