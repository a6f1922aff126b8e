"""The protocol's networks and objectives as anyone would write them in PyTorch.

They share no code with the package, so the tests use them as independent answers too.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def _conv_stages() -> list[nn.Module]:
    return [
        *(nn.Conv2d(3, 18, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(18, 48, 5), nn.ReLU(), nn.MaxPool2d(2)),
    ]


def _hidden(widths: list[int], dropout: float = 0.0) -> list[nn.Module]:
    layers: list[nn.Module] = [nn.Flatten()]
    for index in range(len(widths) - 1):
        layers += [nn.Linear(widths[index], widths[index + 1]), nn.ReLU()]
        if dropout:
            layers.append(nn.Dropout(dropout))
    return layers


def classifier(network: str, pixels: int, dropout: float = 0.0) -> nn.Sequential:
    if network == "cnn":
        hidden = _hidden([1200, 800, 400], dropout)
        return nn.Sequential(*_conv_stages(), *hidden, nn.Linear(400, 1), nn.Flatten(0))
    hidden = _hidden([pixels, 100, 100, 100], dropout)
    return nn.Sequential(*hidden, nn.Linear(100, 1), nn.Flatten(0))


def autoencoder(network: str, pixels: int) -> nn.Sequential:
    if network == "cnn":
        return nn.Sequential(
            *_conv_stages(),
            *(nn.ConvTranspose2d(48, 18, 5, stride=2), nn.ReLU()),
            *(nn.ConvTranspose2d(18, 5, 5, stride=2), nn.ReLU()),
            *(nn.ConvTranspose2d(5, 3, 4), nn.Tanh()),
        )
    return nn.Sequential(*_hidden([pixels] + [100] * 7), nn.Linear(100, pixels), nn.Tanh())


def row_losses(method: str, scores: Tensor, targets: Tensor) -> Tensor:
    """The targets are confidences, or for Supervised the labels 0 and 1."""
    if method == "pconf":
        return F.softplus(-scores) + (1 - targets) / targets * F.softplus(scores)
    return F.binary_cross_entropy_with_logits(scores, targets, reduction="none")


def row_errors(method: str, scores: Tensor, targets: Tensor) -> Tensor:
    if method == "pconf":
        return torch.where(scores > 0, (1 - targets) / targets, 1.0)
    return torch.where(scores > 0, 1 - targets, targets)
