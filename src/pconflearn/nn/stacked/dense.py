"""A dense layer for many networks at once, on the quickest matrix multiply at hand.

Activations are [network, feature, row]. The first layer's inputs are [group, feature, row]:
consecutive networks that read the same group share one wide multiply.
"""

from pathlib import Path

import torch
from torch import Tensor

from pconflearn.nn.torch_internals import onednn_linear as linear

_SMALL_LAYER = 100_000
# Only in a layer so wide does skipping the ReLU's zeros repay the compiling.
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


def is_worth_compiling(weight: Tensor) -> bool:
    """Of a stack's first layer. A lone or a small network is trained too soon to repay that."""
    networks, _, features = weight.shape[:3]
    return _PREFERS_ONEDNN and weight.is_cpu and networks > 1 and features >= _SPARSE_MIN_WIDTH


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


def multiply(left: Tensor, right: Tensor, compiles: bool = False) -> Tensor:
    """`torch.bmm`; or where that is slow, oneDNN if it is large, and else perhaps our own loop."""
    if linear and _is_for_onednn(left, right.shape[2]):
        pairs = zip(left, right, strict=True)
        products: list[Tensor] = [linear(a, _packed(b.T), None, "none", [], "") for a, b in pairs]
        return products[0][None] if len(products) == 1 else torch.stack(products)
    if compiles:
        from pconflearn.nn.stacked.kernels import small

        if small.suits(left, right):
            return small.multiply(left, right)
    return torch.bmm(left, right)


def forward(weight: Tensor, bias: Tensor, inputs: Tensor, compiles: bool = False) -> Tensor:
    networks, outputs, features = weight.shape
    if inputs.shape[0] == networks:
        product = multiply(weight, inputs, compiles)
    else:
        product = multiply(weight.view(inputs.shape[0], -1, features), inputs)
        product = product.view(networks, outputs, -1)
    return product.add_(bias.unsqueeze(2))


def backward(
    weight: Tensor, inputs: Tensor, gradient: Tensor, to_inputs: bool, compiles: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of the weight, of the bias and, if asked for, of the inputs."""
    groups, _, rows = inputs.shape
    if weight.is_cpu and to_inputs and min(weight.shape[1:]) >= _SPARSE_MIN_WIDTH:
        from pconflearn.nn.stacked.kernels import sparse

        of_inputs = sparse.multiply(gradient.mT, weight).mT
        return sparse.multiply(gradient, inputs.mT), gradient.sum(2), of_inputs
    by_group = gradient.reshape(groups, -1, rows)
    if compiles and not to_inputs:
        from pconflearn.nn.stacked.kernels import sparse

        return sparse.multiply(by_group, inputs.mT).view(weight.shape), gradient.sum(2), gradient
    of_weight = multiply(by_group, inputs.mT, compiles).view(weight.shape)
    if not to_inputs:
        return of_weight, gradient.sum(2), gradient
    # A transposed left side is copied, which only a stack of small layers can afford.
    networks, outputs, features = weight.shape
    if networks == 1 or outputs * features > _SMALL_LAYER or _is_for_onednn(weight, rows):
        return of_weight, gradient.sum(2), multiply(gradient.mT, weight).mT
    return of_weight, gradient.sum(2), multiply(weight.mT, gradient, compiles)
