"""Pconf under autograd, with the surrogate, the optimiser and the model that the task names."""

from functools import partial
from typing import TYPE_CHECKING

from pconflearn.experiments.methods.autograd import AutogradMethod, Parts, pconf_loss

if TYPE_CHECKING:
    from torch import nn

# The protocol's model and optimiser come first.
MODELS = ("protocol", "conv")
OPTIMIZERS = ("adam", "sgd")


class PconfAutograd(AutogradMethod):
    learners = ("network",)

    surrogate: str
    optimizer: str
    model: str

    def parts(self) -> Parts:
        from torch.optim import SGD

        return Parts(
            _small_convolutional if self.model == "conv" else None,
            pconf_loss(self.surrogate),
            partial(SGD, lr=0.01, momentum=0.9) if self.optimizer == "sgd" else None,
        )


def _small_convolutional(shape: tuple[int, ...]) -> "nn.Module":
    from torch import nn

    return nn.Sequential(
        *(nn.Conv2d(shape[0], 16, 3, stride=2), nn.BatchNorm2d(16), nn.ReLU()),
        *(nn.Conv2d(16, 32, 3, stride=2), nn.BatchNorm2d(32), nn.ReLU()),
        *(nn.Flatten(), nn.Dropout(0.5), nn.LazyLinear(1)),
    )
