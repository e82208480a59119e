"""Muon: momentum, orthogonalised. It needs several times fewer steps than Adam on networks this small."""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.92
WEIGHT_DECAY = 0.03
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # the published coefficients, which push every singular value toward 1


def _orthogonalised(matrix: Tensor) -> Tensor:
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix


class Muon:
    """Adam takes the outer layers and the normalisations."""

    def __init__(self, network: nn.Module) -> None:
        parts = list(network.parameters())
        self._rate = torch.zeros((), device=parts[0].device)  # a tensor, so that a recorded step follows the schedule
        inner = [part for part in network.modules() if isinstance(part, nn.Conv2d) and part.bias is None][1:]
        self._momenta = {part.weight: torch.zeros_like(part.weight) for part in inner}
        others = [part for part in parts if part not in self._momenta]
        self._adam = torch.optim.Adam(others, self._rate, betas=(0.9, 0.99), capturable=self._rate.is_cuda, fused=True)

    def set_rate(self, rate: float) -> None:
        self._rate.fill_(rate)

    def step(self) -> None:
        self._adam.step()
        with torch.no_grad():
            for kernel, momentum in self._momenta.items():
                momentum.lerp_(kernel.grad, 1 - MOMENTUM)
                update = _orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
                update = update.view(kernel.shape) * (0.2 * max(update.shape) ** 0.5)
                kernel.sub_(update.add_(kernel, alpha=WEIGHT_DECAY) * self._rate)

    def memory(self) -> list[Any]:
        """Every tensor that it carries from step to step. Complete after the first step."""
        return [*self._momenta.values(), *(part for state in self._adam.state.values() for part in state.values())]
