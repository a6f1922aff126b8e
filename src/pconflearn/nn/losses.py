"""Losses for a stack of networks: outputs [group, member, row, output] to a loss for each row."""

from collections.abc import Callable

import torch.nn.functional as F
from torch import Tensor

# Called with the outputs, the scaled inputs [group, row, ...] and the targets [group, row, ...].
Loss = Callable[[Tensor, Tensor, Tensor], Tensor]


def weighted_logistic(scores: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """The terms of `pconflearn.risk.logistic_risk`, differentiable."""
    return -(positive * F.logsigmoid(scores) + negative * F.logsigmoid(-scores))


def classification(outputs: Tensor, inputs: Tensor, targets: Tensor) -> Tensor:
    """The targets are each row's two `RiskWeights`."""
    return weighted_logistic(outputs.squeeze(-1), *targets[:, None].unbind(-1))


def reconstruction(outputs: Tensor, inputs: Tensor, targets: Tensor) -> Tensor:
    return (outputs - inputs.flatten(2)[:, None]).square().mean(-1)
