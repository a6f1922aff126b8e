"""A layer's activation, and the gradient back through it."""

from torch import Tensor

from pconflearn.nn.architectures import Layer
from pconflearn.nn.torch_internals import tanh_backward, threshold_backward


def activate(layer: Layer, sums: Tensor) -> Tensor:
    if layer.activation == "none":
        return sums
    return sums.relu_() if layer.activation == "relu" else sums.tanh_()


def before_activation(layer: Layer, outputs: Tensor, gradient: Tensor) -> Tensor:
    if layer.activation == "relu":
        gradient = threshold_backward(gradient, outputs, 0)
    elif layer.activation == "tanh":
        gradient = tanh_backward(gradient, outputs)
    return gradient
