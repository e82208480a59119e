"""The four networks, built only from layers that both ONNX Runtime and `cv2.dnn` run quickly."""

from itertools import pairwise

import timm
from torch import Tensor, nn
from torch.nn import functional

from referee.grid.reader.planes import Plane
from referee.vision.ink.layers import Layer
from referee.vision.marks.strips import ROWS

Pair = int | tuple[int, int]
BACKBONE = "mobilenetv2_100.ra_in1k"  # learned from ImageNet; Apache 2.0


def _conv(
    inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, padding: Pair = 1, dilation: Pair = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.03), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layers(features)


class Decoder(nn.Module):
    """Features at each size, finest first, to `planes` at the finest."""

    def __init__(self, widths: tuple[int, ...], planes: int, finest_inner: int) -> None:
        super().__init__()
        inner = (finest_inner, *widths[1:-1])
        self.narrow = nn.ModuleList(_conv(coarse, fine, 1, padding=0) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(
            Residual(_conv(fine, own), _conv(own, fine)) for fine, own in zip(widths[:-1], inner, strict=True)
        )
        self.head = nn.Conv2d(widths[0], planes, 1)
        nn.init.constant_(self.head.bias, -3)

    def forward(self, levels: list[Tensor]) -> Tensor:
        features = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features)


class UNet(nn.Module):
    """Works at half resolution and below, and answers at half."""

    def __init__(self, inputs: int, planes: int, widths: tuple[int, ...], finest_inner: int = 16) -> None:
        super().__init__()
        self.stem = nn.Sequential(_conv(inputs, finest_inner, 4, 2), _conv(finest_inner, widths[0]))
        self.down = nn.ModuleList(
            nn.Sequential(_conv(fine, coarse, stride=2), Residual(*[_conv(coarse, coarse) for _ in range(1 + (i > 0))]))
            for i, (fine, coarse) in enumerate(pairwise(widths))
        )
        self.decoder = Decoder(widths, planes, finest_inner)

    def forward(self, image: Tensor) -> Tensor:
        levels = [self.stem(image)]
        for down in self.down:
            levels.append(down(levels[-1]))
        return self.decoder(levels)


class PageNet(nn.Module):
    """A simulator cannot draw all that is not paper, so this one starts from a backbone that has seen real photos."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.backbone = timm.create_model(BACKBONE, pretrained=pretrained, features_only=True)
        given, widths = self.backbone.feature_info.channels(), (16, 32, 48, 64, 96)
        self.sides = nn.ModuleList(_conv(own, width, 1, padding=0) for own, width in zip(given, widths, strict=True))
        self.wide = Residual(_conv(96, 96, padding=2, dilation=2), _conv(96, 96, padding=3, dilation=3))
        self.decoder = Decoder(widths, 2 * 4, 16)

    def forward(self, image: Tensor) -> Tensor:
        *levels, coarsest = (side(level) for side, level in zip(self.sides, self.backbone(image), strict=True))
        return self.decoder([*levels, self.wide(coarsest)])


def gauge() -> nn.Module:
    """Per column of a strip: offset, half width, the log of the error of each, and two logits (within, inked)."""
    return nn.Sequential(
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


def build(name: str, pretrained: bool) -> nn.Module:
    """`marks` and `page` give each layer as four planes, one for each pixel of a 2 by 2 block."""
    if name == "marks":  # channels are made sixteen at a time, so other counts take as long as the next multiple
        return UNet(6, 4 * len(Layer), (32, 48, 64, 96, 128))
    if name == "board":
        return UNet(4, len(Plane), (16, 32, 48, 80))
    return gauge() if name == "gauge" else PageNet(pretrained)
