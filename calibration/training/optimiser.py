"""Muon: momentum, orthogonalised. It needs several times fewer steps than Adam on networks this small."""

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
    """Adam takes the outer layers and the normalisations. `rate` is a tensor that the schedule fills in."""

    def __init__(self, network: nn.Module, rate: Tensor) -> None:
        parameters = list(network.parameters())
        self._rate = rate
        self._momenta = {kernel: torch.zeros_like(kernel) for kernel in parameters[1:-2] if kernel.ndim == 4}
        rest = [parameter for parameter in parameters if parameter not in self._momenta]
        self._adam = torch.optim.Adam(rest, rate, capturable=rate.is_cuda, fused=True)

    def step(self) -> None:
        self._adam.step()
        with torch.no_grad():
            for kernel, momentum in self._momenta.items():
                momentum.lerp_(kernel.grad, 1 - MOMENTUM)
                update = _orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
                update = update.view(kernel.shape) * (0.2 * max(update.shape) ** 0.5)
                kernel.sub_(update.add_(kernel, alpha=WEIGHT_DECAY) * self._rate)
