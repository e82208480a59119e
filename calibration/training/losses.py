"""What each network is shown, and how its answer is marked."""

import torch
from torch import Tensor
from torch.nn import functional

from calibration.simulator.board_scenes import EITHER_WAY
from calibration.training import dash_examples
from calibration.training import gauge_examples as truth
from calibration.training.mark_examples import UNKNOWN_LEVEL
from calibration.training.object_examples import DASH_WEIGHT, TANK_WEIGHT
from referee.grid.reader.planes import Plane
from referee.vision.ink import objects
from referee.vision.page.light import BLACK_OFFSET, PAPER_LEVEL

CROSS_ENTROPY_WEIGHT, DICE_SMOOTHING = 12.0, 20.0
TANK_CHANCE_WEIGHT, DASH_CHANCE_WEIGHT = 18.0, 12.0  # against the layers
TANK_SHAPE_WEIGHT, DASH_SHAPE_WEIGHT = 30.0, 9.0
MARK_WEIGHT = 3.0  # against the board's lines: its discs are small


def _recoloured(images: Tensor) -> Tensor:
    """Other saturations and contrasts, grey included, alike for the two pictures of a pair."""
    dice, same = (
        torch.rand(3, len(images), 1, 1, device=images.device),
        torch.eye(images.shape[1], device=images.device),
    )
    grey = same[::3, ::3].repeat_interleave(3, 0).repeat_interleave(3, 1) / 3
    mixing = (grey + (same - grey) * (0.5 + 0.8 * dice[0]) * (dice[1] > 0.06)) * (0.7 + 0.55 * dice[2])
    return (images.flatten(2).transpose(1, 2) @ mixing).transpose(1, 2).unflatten(2, images.shape[2:])


def _is_stroke(pixels: Tensor) -> Tensor:
    return (pixels[:, 0, :1, 6] > 0).float()


def shown(name: str, pixels: Tensor, varied: bool) -> Tensor:
    """The planes that the referee makes of the same pixels."""
    images = pixels.permute(0, 3, 1, 2).float()
    if name != "board":
        images = torch.log((images[:, :6] + BLACK_OFFSET) / (PAPER_LEVEL + BLACK_OFFSET))
    if varied and name != "board":
        images = _recoloured(images)
    if name == "page":
        images = images - images.mean((2, 3), keepdim=True)
        images = images / (images.std((1, 2, 3), keepdim=True) + 0.05)
    if name == "gauge":
        flag = _is_stroke(pixels)[..., None, None]
        images = torch.cat([images, flag.expand(-1, 1, *images.shape[2:])], 1)
    return images.contiguous(memory_format=torch.channels_last)


def _segmentation_loss(logits: Tensor, answers: Tensor) -> Tensor:
    """Cross-entropy and Dice. `answers` has its channels last.

    In training it gives something that only has the same slope: deriving that takes longer than the network's step.
    """
    rows = logits.permute(0, 2, 3, 1).flatten(0, 2)
    levels = torch.stack([answers[:, row::2, column::2] for row in (0, 1) for column in (0, 1)], -1).view(rows.shape)
    known = (levels != UNKNOWN_LEVEL).to(rows.dtype)
    wanted, said = levels * known / (UNKNOWN_LEVEL - 1), rows.detach().sigmoid() * known
    products = (said * wanted, said.square() + wanted.square())
    shared, total = (part.sum(0).view(-1, 4).sum(1).repeat_interleave(4) for part in products)
    dice = (2 * shared + DICE_SMOOTHING) / (total + DICE_SMOOTHING)
    if not rows.requires_grad:
        return CROSS_ENTROPY_WEIGHT * functional.binary_cross_entropy_with_logits(rows, wanted, known) + 1 - dice.mean()
    slope = (said * dice - wanted) * (8 / len(dice) / (total + DICE_SMOOTHING)) * said * (1 - said)
    return (rows * (slope + (said - wanted) * (CROSS_ENTROPY_WEIGHT / said.numel()))).sum()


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


def _dash_loss(said: Tensor, answers: Tensor) -> Tensor:
    """Plain cross-entropy, so that the chances of a beginning add up along a stretch to that of a break in it."""
    wanted, counts = answers[..., : dash_examples.COUNTS].transpose(1, 2), answers[:, None, :, dash_examples.COUNTS]
    return 10 * functional.binary_cross_entropy_with_logits(said[:, :, 0], wanted, counts)


def _object_loss(said: Tensor, wanted: Tensor) -> Tensor:
    """Chances are marked by plain cross-entropy, so that they mean what they say. Both have their channels last."""

    # Few cells hold an object, so only those are asked about its shape.
    described = (wanted[..., TANK_WEIGHT] + wanted[..., DASH_WEIGHT]).flatten().topk(said[..., 0].numel() // 16).indices
    shape, true_shape = (part.flatten(0, 2).index_select(0, described) for part in (said, wanted))

    def surprise(logits: Tensor, truth: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(logits, truth, (truth >= 0).float(), reduction="none")

    def misfit(own: int | slice) -> Tensor:
        return functional.smooth_l1_loss(shape[:, own], true_shape[:, own], reduction="none", beta=0.03)

    tank = misfit(objects.TANK_MIDDLE).mean(-1) + 5 * misfit(objects.LOG_RADII).mean(-1)
    for own, weight in ((objects.FILLED, 1), (objects.ROUND, 0.5)):
        tank += weight * surprise(shape[:, own], true_shape[:, own])
    dash = misfit(objects.DASH_MIDDLE).sum(-1) + objects.LENGTH_UNIT_MM * misfit(objects.DASH_LENGTH)
    shapes = (
        TANK_SHAPE_WEIGHT * tank @ true_shape[:, TANK_WEIGHT] + DASH_SHAPE_WEIGHT * dash @ true_shape[:, DASH_WEIGHT]
    )
    tanks, dashes = (surprise(said[..., own], wanted[..., own]).sum() for own in (objects.TANK, objects.DASH))
    found = TANK_CHANCE_WEIGHT * tanks + DASH_CHANCE_WEIGHT * dashes
    return (shapes + found) / said[..., 0].numel()


def loss_of(name: str, said: list[Tensor], pixels: Tensor, answers: list[Tensor]) -> Tensor:
    if name == "gauge":
        return _gauge_loss(said[0], answers[0], _is_stroke(pixels))
    if name == "dash":
        return _dash_loss(said[0], answers[0])
    if name in ("portrait", "cross"):
        wanted = answers[0].flatten(1).split(3, dim=1)[name == "cross"]  # the two share their examples
        return 10 * functional.binary_cross_entropy_with_logits(said[0].flatten(1), wanted, (wanted >= 0).float())
    if name == "board":
        return _board_loss(said[0], answers[0].permute(0, 3, 1, 2) / 255)
    loss = _segmentation_loss(said[0], answers[0])
    return loss + _object_loss(said[1].permute(0, 2, 3, 1), answers[1].float()) if name == "marks" else loss
