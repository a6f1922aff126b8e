"""The protocol's networks, as plain descriptions of their layers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod
from typing import Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Layer:
    kind: Literal["dense", "conv", "deconv"]
    inputs: int
    outputs: int
    kernel: int = 1
    stride: int = 1
    activation: Literal["relu", "tanh", "none"] = "relu"

    @property
    def weight_shape(self) -> tuple[int, ...]:
        """As in `torch.nn.Linear`, `Conv2d` and `ConvTranspose2d`."""
        if self.kind == "dense":
            return (self.outputs, self.inputs)
        if self.kind == "conv":
            return (self.outputs, self.inputs, self.kernel, self.kernel)
        return (self.inputs, self.outputs, self.kernel, self.kernel)

    @property
    def initial_bound(self) -> float:
        """PyTorch's default: weights and biases start uniform within this of zero."""
        return float(prod(self.weight_shape[1:]) ** -0.5)

    @property
    def is_hidden_dense(self) -> bool:
        return self.kind == "dense" and self.activation == "relu"


Architecture = tuple[Layer, ...]
Parameters = list[NDArray[np.float32]]

# Each "conv" layer is followed by a 2x2 max-pool, so a 32x32 image comes out as 48x5x5.
_CONV_STAGES = (Layer("conv", 3, 18, kernel=5), Layer("conv", 18, 48, kernel=5))


def initial_parameters(architecture: Architecture, seed: int) -> Parameters:
    """Weight, bias, weight, bias, and so on. Drawn by NumPy, so the same on every device."""
    rng = np.random.default_rng(seed)
    return [
        rng.uniform(-layer.initial_bound, layer.initial_bound, shape).astype(np.float32)
        for layer in architecture
        for shape in (layer.weight_shape, (layer.outputs,))
    ]


def _dense(*widths: int, last: Literal["tanh", "none"]) -> Architecture:
    *hidden, output = (Layer("dense", inputs, outputs) for inputs, outputs in pairwise(widths))
    return (*hidden, replace(output, activation=last))


def classifier(network: str, features: int, hidden: Sequence[int] | None = None) -> Architecture:
    """It has one output, whose sign is the prediction. With `hidden`, it is just dense layers."""
    if hidden is not None:
        return _dense(features, *hidden, 1, last="none")
    if network == "cnn":
        return _CONV_STAGES + _dense(48 * 5 * 5, 800, 400, 1, last="none")
    return _dense(features, 100, 100, 100, 1, last="none")


def autoencoder(network: str, features: int) -> Architecture:
    if network == "cnn":
        return (
            *_CONV_STAGES,
            Layer("deconv", 48, 18, kernel=5, stride=2),
            Layer("deconv", 18, 5, kernel=5, stride=2),
            Layer("deconv", 5, 3, kernel=4, activation="tanh"),
        )
    return _dense(features, *[100] * 7, features, last="tanh")
