"""A network to an ONNX file and back, so that training can go on from the files that ship."""

import copy
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

KERNEL_SIZE = 0.04  # the root mean square at which weight decay and the optimiser's steps balance


def export(network: nn.Module, example: Tensor, path: Path) -> None:
    free = {"input": {2: "rows", 3: "columns"}}
    network = copy.deepcopy(network).to("cpu", memory_format=torch.contiguous_format).eval()
    given = (example[:1].cpu().contiguous(),)
    torch.onnx.export(network, given, path, input_names=["input"], dynamic_axes=free, opset_version=17, dynamo=False)


def restore(network: nn.Module, path: Path, examples: Tensor) -> None:
    """Export folds each normalisation into its convolution. This parts them again, by what `examples` make of it."""
    graph = onnx.load(path).graph
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    folded = iter([stored[name] for name in node.input[1:]] for node in graph.node if node.op_type == "Conv")
    pending: list[Tensor] = []

    def fill_convolution(convolution: Any, _: object) -> None:
        kernel, bias = (part.to(examples.device) for part in next(folded))
        if convolution.bias is not None:  # a head, which may have gained layers
            convolution.bias[: len(bias)] = bias
        else:
            gain = kernel.square().mean((1, 2, 3)).sqrt().clamp_min(1e-8) / KERNEL_SIZE
            kernel, pending[:] = kernel / gain[:, None, None, None], (gain, bias)
        convolution.weight[: len(kernel)] = kernel

    def fill_normalisation(normalisation: Any, inputs: tuple[Tensor]) -> None:
        (gain, bias), (variance, mean) = pending, torch.var_mean(inputs[0], (0, 2, 3))
        normalisation.running_mean.copy_(mean)
        normalisation.running_var.copy_(variance)
        normalisation.weight.copy_(gain * (variance + normalisation.eps).sqrt())
        normalisation.bias.copy_(bias + gain * mean)

    fillers: dict[type, Any] = {nn.Conv2d: fill_convolution, nn.BatchNorm2d: fill_normalisation}
    hooks = [part.register_forward_pre_hook(fillers[type(part)]) for part in network.modules() if type(part) in fillers]
    with torch.no_grad():
        network.eval()(examples)
    for hook in hooks:
        hook.remove()
    network.train()
