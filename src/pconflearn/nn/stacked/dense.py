"""A dense layer for many networks at once, on the quickest matrix multiply at hand.

Activations are [network, feature, row]. The first layer's inputs are [group, feature, row]:
consecutive networks that read the same group share one wide multiply.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor

from pconflearn.nn.architectures import Architecture, Layer
from pconflearn.nn.stacked.activations import activate, before_activation
from pconflearn.nn.torch_internals import onednn_linear as linear

_SMALL_LAYER, _FEW_LAYERS = 100_000, 4
# The rows or features that our own dense loop takes at a time, and the most terms of a sum for
# which those stay in the cache.
_COMPILED_COLUMNS, _COMPILED_MAX_TERMS = 100, 2000
# Only in a layer so wide does skipping the ReLU's zeros repay listing them, and the compiling.
_SPARSE_MIN_WIDTH = 400
# Below this many multiply-adds, oneDNN's cost per call outweighs its speed.
_ONEDNN_MIN_WORK = 5_000_000
# On AMD processors the default multiply leaves AVX-512 unused, and oneDNN is twice as quick.
# On Intel's, and without AVX-512, the default is the quicker.
_CPU_INFO = Path("/proc/cpuinfo")
_PREFERS_ONEDNN = (
    torch.backends.cpu.get_cpu_capability() == "AVX512"
    and _CPU_INFO.exists()
    and "AuthenticAMD" in _CPU_INFO.read_text()
)


def is_worth_compiling(architecture: Architecture, networks: int, device: torch.device) -> bool:
    """A dense network that is narrow, or shallow and alone, ends too soon to repay that."""
    first, layers = architecture[0], networks * len(architecture)
    is_slow = first.kind == "conv" or (first.inputs >= _SPARSE_MIN_WIDTH and layers > _FEW_LAYERS)
    return _PREFERS_ONEDNN and device.type == "cpu" and is_slow


class Passes:
    """One layer's, each made on first use for its sizes. A call may overwrite its last results."""

    def __init__(self, layer: Layer, weight: Tensor, bias: Tensor, compiles: bool) -> None:
        self._layer, self._weight, self._bias = layer, weight, bias
        self._compiles = compiles
        self._forward: dict[torch.Size, Callable[[Tensor], Tensor]] = {}
        self._backward: dict[torch.Size, Callable[..., Sequence[Tensor]]] = {}

    def forward(self, inputs: Tensor) -> Tensor:
        if (shape := inputs.shape) not in self._forward:
            self._forward[shape] = self._forward_for(shape[0], shape[2])
        return self._forward[shape](inputs)

    def backward(
        self, inputs: Tensor, outputs: Tensor, gradient: Tensor, to_inputs: bool
    ) -> Sequence[Tensor]:
        """The gradients of the weight, of the bias and, if asked for, of the inputs."""
        if (shape := inputs.shape) not in self._backward:
            self._backward[shape] = self._backward_for(shape[0], shape[2], to_inputs)
        return self._backward[shape](inputs, outputs, gradient)

    def _forward_for(self, groups: int, rows: int) -> Callable[[Tensor], Tensor]:
        layer, weight, bias = self._layer, self._weight, self._bias
        if self._compiles and _fits_our_loop(rows, layer.inputs):
            from pconflearn.nn.stacked.kernels.dense import Forward  # late, as that compiles it

            return Forward(layer, weight, bias, groups, rows)
        return lambda inputs: activate(layer, forward(weight, bias, inputs))

    def _backward_for(
        self, groups: int, rows: int, to_inputs: bool
    ) -> Callable[..., Sequence[Tensor]]:
        layer, weight = self._layer, self._weight
        is_wide = layer.activation == "relu" and layer.inputs >= _SPARSE_MIN_WIDTH
        is_large = weight.is_cpu and to_inputs and layer.outputs >= _SPARSE_MIN_WIDTH
        is_sparse = is_wide and (self._compiles or is_large)
        fits = _fits_our_loop(rows, layer.outputs) and _fits_our_loop(layer.inputs, rows)
        if is_sparse or (self._compiles and fits):
            from pconflearn.nn.stacked.kernels.dense import Backward

            return Backward(layer, weight, groups, rows, to_inputs, is_sparse)
        return lambda inputs, outputs, gradient: backward(
            weight, inputs, before_activation(layer, outputs, gradient), to_inputs
        )


def _fits_our_loop(columns: int, terms: int) -> bool:
    return columns > 0 and columns % _COMPILED_COLUMNS == 0 and terms <= _COMPILED_MAX_TERMS


def _is_for_onednn(left: Tensor, columns: int) -> bool:
    return (
        _PREFERS_ONEDNN
        and left.is_cpu
        and left.shape[1] * left.shape[2] * columns >= _ONEDNN_MIN_WORK
        and left.dtype == torch.float32
    )


def _packed(matrix: Tensor) -> Tensor:
    """With no gaps between its lines, for which oneDNN has only a kernel 1,000 times slower."""
    return matrix.T.contiguous().T if matrix.stride(0) == 1 else matrix.contiguous()


def multiply(left: Tensor, right: Tensor) -> Tensor:
    """`torch.bmm`; or oneDNN, where that is slow and the product is large."""
    if linear and _is_for_onednn(left, right.shape[2]):
        pairs = zip(left, right, strict=True)
        products: list[Tensor] = [linear(a, _packed(b.T), None, "none", [], "") for a, b in pairs]
        return products[0][None] if len(products) == 1 else torch.stack(products)
    return torch.bmm(left, right)


def forward(weight: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
    networks, outputs, features = weight.shape
    if inputs.shape[0] == networks:
        product = multiply(weight, inputs)
    else:
        product = multiply(weight.view(inputs.shape[0], -1, features), inputs)
        product = product.view(networks, outputs, -1)
    return product.add_(bias.unsqueeze(2))


def backward(
    weight: Tensor, inputs: Tensor, gradient: Tensor, to_inputs: bool
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of the weight, of the bias and, if asked for, of the inputs."""
    groups, _, rows = inputs.shape
    by_group = gradient.reshape(groups, -1, rows)
    of_weight = multiply(by_group, inputs.mT).view(weight.shape)
    if not to_inputs:
        return of_weight, gradient.sum(2), gradient
    # A transposed left side is copied, which only a stack of small layers can afford.
    networks, outputs, features = weight.shape
    if networks == 1 or outputs * features > _SMALL_LAYER or _is_for_onednn(weight, rows):
        return of_weight, gradient.sum(2), multiply(gradient.mT, weight).mT
    return of_weight, gradient.sum(2), multiply(weight.mT, gradient)
