"""The Pconf objective as a module, for anyone's training loop."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pconflearn.confidence import DEFAULT_FLOOR, check_fraction


class PconfLoss(nn.Module):
    """`softplus(-g) + (1 - r) / r * softplus(g)`, for the logits g of positive examples.

    A confidence r under `floor` is raised to it. `reduction` is "mean", "sum" or "none".
    """

    def __init__(self, floor: float = DEFAULT_FLOOR, reduction: str = "mean") -> None:
        super().__init__()
        check_fraction("floor", floor)
        if reduction not in ("mean", "sum", "none"):
            raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}")
        self.floor = floor
        self.reduction = reduction

    def forward(self, logits: Tensor, confidence: Tensor) -> Tensor:
        if logits.shape != confidence.shape:
            raise ValueError(
                f"logits have shape {tuple(logits.shape)} and confidences "
                f"{tuple(confidence.shape)}: give one of each for an example, in the same shape. "
                "For a last layer with one output, use logits.squeeze(-1)"
            )
        if not confidence.is_floating_point():
            raise ValueError(
                f"confidences are {confidence.dtype}, like labels: give for each positive example "
                "the probability that such an example is positive, as a float"
            )
        if not ((confidence >= 0) & (confidence <= 1)).all():
            raise ValueError("confidences must be from 0 to 1, and not NaN")
        # A weight of 99 on a large logit would overflow half precision.
        scores = logits.to(torch.promote_types(logits.dtype, torch.float32))
        floored = confidence.to(scores.dtype).clamp(min=self.floor)
        losses = F.softplus(-scores) + (1 - floored) / floored * F.softplus(scores)
        if self.reduction == "none":
            return losses
        return losses.mean() if self.reduction == "mean" else losses.sum()
