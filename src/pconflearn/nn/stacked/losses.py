"""Losses for a stack of networks, each given by its slope: a row's d(loss) / d(output)."""

from collections.abc import Callable

from torch import Tensor

# From the outputs [group, member, row, output], the scaled inputs [group, row, ...] and the
# targets [group, row, ...], to a new tensor in the shape of the outputs.
Loss = Callable[[Tensor, Tensor, Tensor], Tensor]


def classification(outputs: Tensor, inputs: Tensor, targets: Tensor) -> Tensor:
    """Of the terms of `core.risk.logistic_risk`. The targets are the two `RiskWeights`."""
    positive, negative = targets.unsqueeze(1).chunk(2, dim=3)
    # Two sigmoids, because 1 - sigmoid(g) rounds to 0 long before sigmoid(-g) does.
    return outputs.sigmoid().mul_(negative).addcmul_(outputs.neg().sigmoid_(), positive, value=-1)


def reconstruction(outputs: Tensor, inputs: Tensor, targets: Tensor) -> Tensor:
    """Of the mean squared difference from the inputs."""
    return (outputs - inputs.flatten(2).unsqueeze(1)).mul_(2 / outputs.shape[3])
