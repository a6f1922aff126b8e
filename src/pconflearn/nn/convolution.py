"""Convolutions for many networks at once, which lie side by side along the channels."""

import torch
import torch.nn.functional as F
from torch import Tensor

from pconflearn.nn.architectures import Layer

_POOL = [2, 2]


def forward(layer: Layer, weight: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
    convolve = F.conv_transpose2d if layer.kind == "deconv" else F.conv2d
    groups = inputs.shape[1] // layer.inputs
    return convolve(inputs, weight.flatten(0, 1), bias.flatten(), layer.stride, groups=groups)


def backward(
    layer: Layer, weight: Tensor, inputs: Tensor, gradient: Tensor, to_inputs: bool
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of the weight, of the bias and, if asked for, of the inputs."""
    of_inputs, of_weight, of_bias = torch.ops.aten.convolution_backward.default(
        gradient,
        inputs,
        weight.flatten(0, 1),
        bias_sizes=[gradient.shape[1]],
        stride=[layer.stride] * 2,
        padding=[0, 0],
        dilation=[1, 1],
        transposed=layer.kind == "deconv",
        output_padding=[0, 0],
        groups=inputs.shape[1] // layer.inputs,
        output_mask=[to_inputs, True, True],
    )
    return of_weight.reshape(weight.shape), of_bias.view(len(weight), -1), of_inputs


def pool(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The largest of each 2x2 window, and where it was."""
    return F.max_pool2d_with_indices(inputs, _POOL)


def unpool(inputs: Tensor, places: Tensor, gradient: Tensor) -> Tensor:
    of_inputs: Tensor = torch.ops.aten.max_pool2d_with_indices_backward.default(
        gradient, inputs, _POOL, _POOL, [0, 0], [1, 1], False, places
    )
    return of_inputs
