"""What each network is shown, and how its answer is marked."""

import torch
from torch import Tensor
from torch.nn import functional

from calibration.simulator.board_scenes import EITHER_WAY
from calibration.training import gauge_examples as truth
from calibration.training.mark_examples import UNKNOWN_LEVEL
from referee.grid.reader.planes import Plane
from referee.vision.page.light import BLACK_OFFSET, PAPER_LEVEL
from referee.vision.page.outline import PHOTO_MEAN, PHOTO_SPREAD

MARK_WEIGHT = 3.0  # against the board's lines: its discs are small


def _recoloured(images: Tensor) -> Tensor:
    """Other saturations and contrasts, grey included, alike for the two pictures of a pair."""
    colours = images.unflatten(1, (-1, 3))
    grey, dice = colours.mean(2, keepdim=True), torch.rand(3, len(images), 1, 1, 1, 1, device=images.device)
    saturation = (0.5 + 0.8 * dice[0]) * (dice[1] > 0.06)
    return ((grey + (colours - grey) * saturation) * (0.7 + 0.55 * dice[2])).flatten(1, 2)


def _is_stroke(pixels: Tensor) -> Tensor:
    return (pixels[:, 0, :1, 6] > 0).float()


def shown(name: str, pixels: Tensor, varied: bool) -> Tensor:
    """The planes that the referee makes of the same pixels."""
    images = pixels.permute(0, 3, 1, 2).float()
    if name == "page":
        images = (images.flip(1) - PHOTO_MEAN) / PHOTO_SPREAD
    elif name != "board":
        images = torch.log((images[:, :6] + BLACK_OFFSET) / (PAPER_LEVEL + BLACK_OFFSET))
    if varied and name != "board":
        images = _recoloured(images)
    if name == "gauge":
        flag = _is_stroke(pixels)[..., None, None]
        images = torch.cat([images[:, :3], images[:, 3:] * flag, flag.expand(-1, 1, *images.shape[2:])], 1)
    return images.contiguous(memory_format=torch.channels_last)


def _segmentation_loss(logits: Tensor, answers: Tensor) -> Tensor:
    levels = functional.pixel_unshuffle(answers, 2).contiguous(memory_format=torch.channels_last)
    known = (levels != UNKNOWN_LEVEL).float()
    wanted, said = levels * known / (UNKNOWN_LEVEL - 1), logits.sigmoid() * known
    shared, total = (part.sum((0, 2, 3)).view(-1, 4).sum(1) for part in (said * wanted, said**2 + wanted**2))
    dice = 1 - (2 * shared + 20) / (total + 20)
    return 12 * functional.binary_cross_entropy_with_logits(logits, wanted, known) + dice.mean()


def _board_loss(said: Tensor, wanted: Tensor) -> Tensor:
    truth, planes = wanted[:, :EITHER_WAY], torch.arange(len(Plane), device=said.device)[:, None, None]
    counts = (1 - wanted[:, EITHER_WAY:] * (planes != Plane.LINE)) * (1 + (MARK_WEIGHT - 1) * (planes >= Plane.X))
    found = functional.binary_cross_entropy_with_logits(said, truth, counts)
    # Within a disc, which symbol it is matters more than where the disc ends.
    discs = truth[:, Plane.X :]
    named = -(discs * said[:, Plane.X :].log_softmax(1)).sum() / (discs.sum() + 50)
    return 10 * found + 0.5 * named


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
    planes = answers.permute(0, 3, 1, 2)
    return _board_loss(said, planes / 255) if name == "board" else _segmentation_loss(said, planes)
