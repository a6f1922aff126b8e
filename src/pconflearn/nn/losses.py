"""The objectives as modules, for anyone's training loop."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from pconflearn.confidence import DEFAULT_FLOOR, check_fraction

# Each is the loss of a margin: the logit of a positive, or minus that of a negative.
SURROGATES: dict[str, Callable[[Tensor], Tensor]] = {
    "logistic": lambda margins: F.softplus(-margins),
    "sigmoid": lambda margins: torch.sigmoid(-margins),
    "squared_hinge": lambda margins: F.relu(1 - margins).square(),
}


class PconfLoss(nn.Module):
    """`l(g) + (1 - r) / r * l(-g)`, for the logits g of positive examples.

    A confidence r under `floor` is raised to it. `reduction` is "mean", "sum", or "none" for each
    row's loss. The `surrogate` l is "logistic", "sigmoid" or "squared_hinge".
    """

    # For a module that was pickled before there was a choice.
    surrogate = "logistic"

    def __init__(
        self, floor: float = DEFAULT_FLOOR, reduction: str = "mean", surrogate: str = "logistic"
    ) -> None:
        super().__init__()
        check_fraction("floor", floor)
        if reduction not in ("mean", "sum", "none"):
            raise ValueError(f"reduction must be 'mean', 'sum' or 'none', not {reduction!r}")
        if surrogate not in SURROGATES:
            raise ValueError(f"surrogate must be one of {list(SURROGATES)}, not {surrogate!r}")
        self.floor = floor
        self.reduction = reduction
        self.surrogate = surrogate

    def forward(self, logits: Tensor, confidence: Tensor) -> Tensor:
        check_batch(logits, confidence)
        losses = self.row_losses(logits, confidence)
        if self.reduction == "none":
            return losses
        return losses.mean() if self.reduction == "mean" else losses.sum()

    def row_losses(self, logits: Tensor, confidence: Tensor) -> Tensor:
        """With no check of the confidences, which would make each step wait for a GPU."""
        # A weight of 99 on a large logit would overflow half precision.
        scores = logits.to(torch.promote_types(logits.dtype, torch.float32))
        floored = confidence.to(scores.dtype).clamp(min=self.floor)
        loss = SURROGATES[self.surrogate]
        # A sure row has no negative part, but 0 * inf is NaN, in the gradient too.
        overflows = (floored == 1) & loss(-scores.detach()).isinf()
        return loss(scores) + (1 - floored) / floored * loss(-scores.masked_fill(overflows, 0))


def check_batch(logits: Tensor, confidence: Tensor) -> None:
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


_HUGE_LOGIT = 1e6


class PopulationLoss(nn.Module):
    """For the logits of positives, their confidences, and the logits of a sample of everyone.

    One part is minus the log-likelihood of which sample each row is from, which makes the logits
    log-odds. The other, times `confidence_weight`, is the cross-entropy of the confidences and
    `sigmoid(scale * logit + offset)`. Give the optimiser `parameters()` too: the offset then takes
    up a bias in the confidences, and the scale falls toward 0 if they say nothing.
    """

    def __init__(self, positive_share: float, confidence_weight: float = 1.0) -> None:
        super().__init__()
        check_fraction("positive_share", positive_share)
        if not 0 <= confidence_weight < math.inf:
            raise ValueError(f"confidence_weight must be from 0 up, not {confidence_weight!r}")
        self.positive_share = positive_share
        self.confidence_weight = confidence_weight
        self.scale = nn.Parameter(torch.ones(()))
        self.offset = nn.Parameter(torch.zeros(()))

    def forward(self, logits: Tensor, confidence: Tensor, population_logits: Tensor) -> Tensor:
        check_batch(logits, confidence)
        if not (logits.numel() and population_logits.numel()):
            raise ValueError("a batch needs both positives and rows of the population")
        dtype = torch.promote_types(logits.dtype, torch.float32)
        positives = logits.to(dtype).flatten()
        scores = torch.cat([positives, population_logits.to(dtype).flatten()])
        ratio = len(positives) / population_logits.numel() / self.positive_share
        log_odds = F.logsigmoid(scores) + math.log(ratio)
        sources = F.softplus(log_odds).sum() - log_odds[: len(positives)].sum()
        # An infinite logit would make the scale's gradient NaN.
        finite = positives.nan_to_num(math.nan, _HUGE_LOGIT, -_HUGE_LOGIT)
        agreement = F.binary_cross_entropy_with_logits(
            self.scale * finite + self.offset, confidence.to(dtype).flatten(), reduction="sum"
        )
        return (sources + self.confidence_weight * agreement) / len(scores)


def pu_risks(
    logits: Tensor, unlabelled: Tensor, prior: float, surrogate: str
) -> tuple[Tensor, Tensor]:
    """The positives' part of the risk, and the negatives': everyone's, less the positives'."""
    loss = SURROGATES[surrogate]
    return prior * loss(logits).mean(), loss(-unlabelled).mean() - prior * loss(-logits).mean()
