"""Several networks of one architecture, run as one.

The networks form groups. The members of a group read the same inputs and start from the same
weights. No operation mixes two networks' numbers, so one may diverge and leave the rest whole.
"""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from pconflearn.nn.architectures import Architecture, Layer
from pconflearn.nn.dense import dense

Parameters = list[NDArray[np.float32]]

# Rows in one pass when not training: few enough for a CNN's activations to stay in cache.
_ROWS_PER_PASS = 200


def initial_parameters(architecture: Architecture, seed: int) -> Parameters:
    """Weight, bias, weight, bias, and so on. Drawn by NumPy, so the same on every device."""
    rng = np.random.default_rng(seed)
    return [
        rng.uniform(-layer.initial_bound, layer.initial_bound, shape).astype(np.float32)
        for layer in architecture
        for shape in (layer.weight_shape, (layer.outputs,))
    ]


class Stack:
    def __init__(
        self,
        architecture: Architecture,
        groups: Sequence[Parameters],
        members: int,
        device: torch.device,
    ) -> None:
        self.architecture = architecture
        self.groups = len(groups)
        self.members = members
        self.networks = self.groups * members
        self.parameters = [
            torch.from_numpy(np.stack(arrays).repeat(members, axis=0)).to(device).requires_grad_()
            for arrays in zip(*groups, strict=True)
        ]

    def copy_network(self, network: int) -> list[Tensor]:
        return [parameter.detach()[network].clone() for parameter in self.parameters]

    def __call__(self, inputs: Tensor, dropout: Tensor | None = None) -> Tensor:
        """Map [group, row, height, width, channel] to [group, member, row, output].

        `dropout` is [group, row, hidden dense unit]: the factor on each unit's activation.
        """
        rows = inputs.shape[1]
        spatial = self.architecture[0].kind != "dense"
        if spatial:
            # One channels-last batch, with the groups side by side along the channels.
            x = inputs.permute(1, 2, 3, 0, 4).flatten(3).permute(0, 3, 1, 2)
        else:
            x = inputs.flatten(2).mT
        if dropout is not None:
            dropout = dropout.mT.repeat_interleave(self.members, dim=0)

        layers = zip(self.architecture, self.parameters[::2], self.parameters[1::2], strict=True)
        for layer, weight, bias in layers:
            if layer.kind == "dense":
                if spatial:
                    x, spatial = x.reshape(rows, self.networks, -1).permute(1, 2, 0), False
                x = dense(weight, bias.unsqueeze(-1), x)
            else:
                x = _convolve(layer, weight, bias, x)
            if layer.activation == "relu":
                x = x.relu()
            elif layer.activation == "tanh":
                x = x.tanh()
            if dropout is not None and layer.is_hidden_dense:
                x, dropout = x * dropout[:, : layer.outputs], dropout[:, layer.outputs :]

        if spatial:
            x = x.unflatten(1, (self.networks, -1)).permute(1, 0, 3, 4, 2).flatten(2)
        else:
            x = x.mT
        return x.unflatten(0, (self.groups, self.members))

    @torch.no_grad()
    def infer(self, inputs: Tensor) -> Tensor:
        return torch.cat([self(part) for part in inputs.split(_ROWS_PER_PASS, dim=1)], dim=2)


def _convolve(layer: Layer, weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
    groups = x.shape[1] // layer.inputs
    weight, bias = weight.flatten(0, 1), bias.flatten()
    if layer.kind == "deconv":
        return F.conv_transpose2d(x, weight, bias, stride=layer.stride, groups=groups)
    # Max-pooling commutes with ReLU, and pooling first leaves ReLU a quarter of the work.
    return F.max_pool2d(F.conv2d(x, weight, bias, groups=groups), 2)
