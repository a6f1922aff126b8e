"""What a trainer is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pconflearn.core.logits import Floats
from pconflearn.core.scaling import Scaling
from pconflearn.nn.selection import EpochMetrics

# From scores [network, row], to one value a network. Lower is better.
Metric = Callable[[NDArray[np.float32]], Floats]


def scaled(inputs: NDArray[Any], scaling: Scaling, device: torch.device) -> Tensor:
    offset, scale = scaling_tensor(scaling, inputs.shape[1:], device)
    return (
        torch.tensor(np.ascontiguousarray(inputs), device=device).float().sub_(offset).div_(scale)
    )


def scaling_tensor(scaling: Scaling, shape: tuple[int, ...], device: torch.device) -> Tensor:
    """The offset, then the scale: each in a row's whole shape, so that loops over it vectorise."""
    return torch.tensor(np.stack([np.broadcast_to(part, shape) for part in scaling]), device=device)


@dataclass(frozen=True)
class Validation:
    inputs: NDArray[Any]
    error: Metric
    loss: Metric
    # Of scores on the training rows, for the learning curve alone.
    training_loss: Metric
    # For a loss of whole batches: those of the first rows. The other rows are unlabelled.
    targets: NDArray[Any] | None = None

    def measure(
        self, scores: NDArray[np.float32], training_scores: NDArray[np.float32]
    ) -> list[EpochMetrics]:
        with np.errstate(invalid="ignore", over="ignore"):
            error = np.where(np.isfinite(scores).all(axis=1), self.error(scores), np.nan)
            columns = (error, self.loss(scores), self.training_loss(training_scores))
        return [EpochMetrics(*map(float, network)) for network in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Problem:
    """One training set. With no validation, every rule keeps the final epoch."""

    inputs: NDArray[Any]
    targets: NDArray[Any]
    scaling: Scaling
    seed: int
    validation: Validation | None = None
    unlabelled: NDArray[Any] | None = None


@dataclass(frozen=True)
class Schedule:
    """Each problem is trained once for each weight decay, whatever the number of rules."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decays: Sequence[float]
    dropout: float = 0.0
    rules: Sequence[str] = ("loss",)


def epoch_rng(seed: int, epoch: int) -> np.random.Generator:
    """Draws an epoch's row order, then its dropout, so a checkpoint needs no generator state."""
    return np.random.default_rng([seed, epoch])
