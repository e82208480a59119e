"""What each network is shown, and how its answer is marked."""

import torch
from torch import Tensor
from torch.nn import functional

from calibration.training import gauge_examples as truth
from referee.vision.ink.layers import Layer
from referee.vision.page.light import BLACK_OFFSET, PAPER_LEVEL

RARE_WEIGHT = 2.5  # without it, scribbles, smoke and crosses are never said at all


def _recoloured(images: Tensor) -> Tensor:
    """Other saturations and contrasts, grey included, alike for the two pictures of a pair."""
    colours = images.unflatten(1, (-1, 3))
    grey, dice = colours.mean(2, keepdim=True), torch.rand(3, len(images), 1, 1, 1, 1, device=images.device)
    saturation = (0.5 + 0.8 * dice[0]) * (dice[1] > 0.06)
    return ((grey + (colours - grey) * saturation) * (0.7 + 0.55 * dice[2])).flatten(1, 2)


def _is_stroke(pixels: Tensor) -> Tensor:
    return (pixels[:, 0, :1, 6] > 0).float()


def shown(name: str, pixels: Tensor) -> Tensor:
    levels = torch.log((pixels.permute(0, 3, 1, 2).float() + BLACK_OFFSET) / (PAPER_LEVEL + BLACK_OFFSET))
    images = _recoloured(levels[:, :6])
    if name == "gauge":
        flag = _is_stroke(pixels)[..., None, None]
        images = torch.cat([images[:, :3], images[:, 3:] * flag, flag.expand(-1, 1, *images.shape[2:])], 1)
    if name == "page":
        images = images - images.mean((2, 3), keepdim=True)
        images = images / (images.std((1, 2, 3), keepdim=True) + 0.05)
    return images.contiguous(memory_format=torch.channels_last)


def _segmentation_loss(planes: Tensor, answers: Tensor) -> Tensor:
    wanted = functional.pixel_unshuffle(answers, 2).contiguous(memory_format=torch.channels_last).float() / 255
    logits = planes.float()
    said = logits.sigmoid()
    shared, total = ((part.sum((0, 2, 3)).view(-1, 4).sum(1)) for part in (said * wanted, said**2 + wanted**2))
    dice = 1 - (2 * shared + 20) / (total + 20)
    weights = torch.ones(logits.shape[1] // 4, device=logits.device)
    weights[Layer.SCRIBBLE : Layer.HIDDEN] = RARE_WEIGHT
    weights = weights.repeat_interleave(4).view(-1, 1, 1)
    return 12 * functional.binary_cross_entropy_with_logits(logits, wanted, pos_weight=weights) + dice.mean()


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


def loss_of(name: str, said: Tensor, pixels: Tensor, answers: Tensor) -> Tensor:
    if name == "gauge":
        return _gauge_loss(said, answers, _is_stroke(pixels))
    return _segmentation_loss(said, answers.permute(0, 3, 1, 2))
