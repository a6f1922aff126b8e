"""Convolutions for many networks at once, which lie side by side along the channels."""

import torch.nn.functional as F
from torch import Tensor

from pconflearn.nn.architectures import Layer
from pconflearn.nn.torch_internals import convolution_backward


def forward(layer: Layer, weight: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
    convolve = F.conv_transpose2d if layer.kind == "deconv" else F.conv2d
    groups = inputs.shape[1] // layer.inputs
    return convolve(inputs, weight.flatten(0, 1), bias.flatten(), layer.stride, groups=groups)


def backward(
    layer: Layer, weight: Tensor, inputs: Tensor, gradient: Tensor, to_inputs: bool
) -> tuple[Tensor, Tensor]:
    """The gradients of the weight and, if asked for, of the inputs."""
    of_inputs, of_weight, _ = convolution_backward(
        gradient,
        inputs,
        weight.flatten(0, 1),
        bias_sizes=None,
        stride=[layer.stride] * 2,
        padding=[0, 0],
        dilation=[1, 1],
        transposed=layer.kind == "deconv",
        output_padding=[0, 0],
        groups=inputs.shape[1] // layer.inputs,
        output_mask=[to_inputs, True, False],
    )
    return of_weight.reshape(weight.shape), of_inputs


def bias_gradient(gradient: Tensor, networks: int) -> Tensor:
    # As a matrix, which a CPU sums many times more quickly.
    return gradient.permute(0, 2, 3, 1).flatten(0, 2).sum(0).view(networks, -1)
