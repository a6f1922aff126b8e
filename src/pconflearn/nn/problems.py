"""What the trainer is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pconflearn.nn.stack import Parameters

# How good an epoch is; the lowest is kept.
Rank = tuple[float, ...]


class Scaling(NamedTuple):
    """A network sees `(pixel - offset) / scale`, with one value of each for a channel."""

    offset: NDArray[np.float32]
    scale: NDArray[np.float32]

    def apply(self, images: NDArray[Any], device: torch.device) -> Tensor:
        # Repeated along a row, so that the innermost loop is long enough to vectorise.
        offset, scale = (
            torch.tensor(np.tile(v, (images.shape[2], 1)), device=device) for v in self
        )
        return torch.tensor(images, device=device).float().sub_(offset).div_(scale)


@dataclass(frozen=True)
class Validation:
    inputs: NDArray[Any]
    # From the epoch, counted from 1, and one network's finite scores on the inputs.
    rank: Callable[[int, NDArray[np.float32]], Rank]


@dataclass(frozen=True)
class Problem:
    """One training set. With no validation, the last epoch is the one kept."""

    inputs: NDArray[Any]
    targets: NDArray[Any]
    scaling: Scaling
    seed: int
    validation: Validation | None = None


@dataclass(frozen=True)
class Schedule:
    """Each problem is trained once for each weight decay."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decays: Sequence[float]
    dropout: float = 0.0


@dataclass(frozen=True)
class Trained:
    """One network at its best epoch. It has no parameters if it diverged."""

    parameters: Parameters | None
    weight_decay: float
    epoch: int
    ranks: list[Rank]
