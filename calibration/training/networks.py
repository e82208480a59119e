"""The networks, built only from layers that ONNX Runtime runs quickly."""

from itertools import pairwise
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from referee.grid.reader.planes import Plane
from referee.vision.ink import objects
from referee.vision.ink.layers import Layer
from referee.vision.marks.strips import ROWS

Pair = int | tuple[int, int]
Widths = tuple[int, ...]  # channels at each size, finest first


class _Block(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        """While it learns with a fixed normalisation, that is done to the kernel, which is far smaller."""
        layers: list[Any] = list(self)
        convolution, norm, _ = layers
        if norm.training or not self.training:
            return cast(Tensor, super().forward(features))
        gain = norm.weight * (norm.running_var + norm.eps).rsqrt()
        kernel, bias = convolution.weight * gain[:, None, None, None], norm.bias - gain * norm.running_mean
        steps = convolution.stride, convolution.padding, convolution.dilation
        return functional.conv2d(features, kernel, bias, *steps).relu_()


def _conv(
    inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, padding: Pair = 1, dilation: Pair = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return _Block(convolution, nn.BatchNorm2d(outputs, momentum=0.03), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layers(features)


class UNet(nn.Module):
    """Works at half resolution and below, and answers at half. `stem` and `up` give the blocks at those places."""

    def __init__(
        self, stem: nn.Module, down: list[nn.Module], up: list[nn.Module], widths: Widths, planes: int
    ) -> None:
        super().__init__()
        self.stem, self.down = stem, nn.ModuleList(down)
        self.narrow = nn.ModuleList(_conv(coarse, fine, 1, padding=0) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(up)
        self.head = nn.Conv2d(widths[0], planes, 1)
        nn.init.constant_(self.head.bias, -5)

    def features(self, image: Tensor) -> list[Tensor]:
        """On the way up, at each size, finest first."""
        levels = [self.stem(image)]
        for down in self.down:
            levels.append(down(levels[-1]))
        for i in reversed(range(len(self.up))):
            levels[i] = self.up[i](levels[i] + functional.interpolate(self.narrow[i](levels[i + 1]), scale_factor=2.0))
        return levels

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return (self.head(self.features(image)[0]),)


class Detector(nn.Module):
    """A U-Net that also describes objects, at a quarter of the picture's size."""

    def __init__(self, layers: UNet, widths: Widths) -> None:
        super().__init__()
        self.layers = layers
        self.fine, self.coarse = _conv(widths[1], 32), _conv(widths[2], 48, 1, padding=0)
        self.head = nn.Sequential(_conv(80, 64, 1, padding=0), nn.Conv2d(64, objects.PLANES, 1))

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        half, quarter, eighth, *_ = self.layers.features(image)
        both = [self.fine(quarter), functional.interpolate(self.coarse(eighth), scale_factor=2.0)]
        return self.layers.head(half), self.head(torch.cat(both, 1))


class Alone(nn.Sequential):
    """Gives its one answer as the others give theirs."""

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return (super().forward(image),)


def _down(widths: Widths, shallow: int) -> list[nn.Module]:
    """The first `shallow` sizes have one convolution in their residual block, and the rest two."""
    return [
        nn.Sequential(
            _conv(fine, coarse, stride=2), Residual(*[_conv(coarse, coarse) for _ in range(1 + (i >= shallow))])
        )
        for i, (fine, coarse) in enumerate(pairwise(widths))
    ]


def _segmenter(inputs: int, layers: int, widths: Widths) -> UNet:
    """Each layer comes as four planes, one for each pixel of a 2 by 2 block."""
    stem, inner = nn.Sequential(_conv(inputs, 16, 4, 2), _conv(16, widths[0])), (16, *widths[1:-1])
    up: list[nn.Module] = [
        Residual(_conv(fine, own), _conv(own, fine)) for fine, own in zip(widths, inner, strict=False)
    ]
    return UNet(stem, _down(widths, 1), up, widths, 4 * layers)


def _board() -> UNet:
    widths = (16, 32, 48, 64)
    up: list[nn.Module] = [Residual(_conv(width, width)) for width in widths[:-1]]
    return UNet(_conv(4, widths[0], 4, 2), _down(widths, 2), up, widths, len(Plane))


def _gauge() -> nn.Module:
    """Per column of a strip: offset, half width, the log of the error of each, and two logits (within, inked)."""
    return Alone(
        _conv(7, 24, (4, 3), (2, 1)),
        Residual(_conv(24, 24)),
        _conv(24, 32, (4, 3), (2, 1)),
        Residual(_conv(32, 32)),
        _conv(32, 48, (4, 3), (2, 1)),
        Residual(_conv(48, 48, padding=(1, 2), dilation=(1, 2))),
        _conv(48, 112, (ROWS // 8, 1), padding=0),
        *(Residual(_conv(112, 112, (1, 3), padding=(0, gap), dilation=(1, gap))) for gap in (1, 3, 9, 27, 4, 1)),
        nn.Conv2d(112, 6, 1),
    )


def _dash() -> nn.Module:
    """Per column of a strip, two logits: that it lies within a dash, and that one begins there."""
    network = Alone(
        _conv(6, 16, (4, 3), (4, 1), (0, 1)),
        _conv(16, 32, (4, 3), (2, 1)),
        Residual(_conv(32, 32)),
        _conv(32, 64, (ROWS // 8, 1), padding=0),
        *(Residual(_conv(64, 64, (1, 3), padding=(0, gap), dilation=(1, gap))) for gap in (1, 3, 9, 27, 4, 1)),
        head := nn.Conv2d(64, 2, 1),
    )
    head.bias.data = torch.tensor([0.0, -4.0])
    return network


def _portrait(outputs: int) -> nn.Module:
    widths = (16, 32, 48, 64)
    return Alone(_conv(3, widths[0], 4, 2), *_down(widths, 2), _conv(64, 96, 5, padding=0), nn.Conv2d(96, outputs, 1))


def _marks() -> Detector:
    widths = (24, 32, 64, 80, 96)  # channels are made sixteen at a time, so other counts take as long as the next
    layers = _segmenter(6, len(Layer), widths)
    # Context costs least where the picture is smallest: a step there is 8 mm.
    layers.down[-1].append(Residual(_conv(96, 96, padding=2, dilation=2), _conv(96, 96)))
    layers.up[-1].layers.extend([Residual(_conv(80, 80, padding=2, dilation=2))])
    return Detector(layers, widths)


def build(name: str) -> nn.Module:
    if name == "marks":
        return _marks()
    if name == "page":
        return _segmenter(3, 2, (16, 24, 40, 56, 72, 88))
    if name in ("portrait", "cross"):
        return _portrait(3 if name == "portrait" else 1)
    return {"gauge": _gauge, "dash": _dash, "board": _board}[name]()
