"""Products of matrices too small to repay a call of oneDNN, for a processor with AVX-512."""

import numba
from numba import uintp
from torch import Tensor

from pconflearn.nn.stacked.kernels.vectors import (
    Array,
    access,
    add_product,
    padded,
    workspace,
    zeros_like,
)

# The protocol's batch, and the width of its hidden layers. Three such lines fill the registers.
_COLUMNS, _LINES = 100, 3
_PITCH = padded(_COLUMNS)
_load, _store = access(_COLUMNS)


def suits(left: Tensor, right: Tensor) -> bool:
    return left.shape[1] >= _LINES and right.shape[2] == _COLUMNS


def multiply(left: Tensor, right: Tensor) -> Tensor:
    """`torch.bmm`. Either side may be transposed."""
    assert suits(left, right), "the loop checks no bounds"
    products = left.new_empty(*left.shape[:2], _COLUMNS)
    _multiply(left.numpy(), right.numpy(), products.numpy())
    return products


# One signature for every order in memory, so that it is compiled once.
@numba.njit("void(float32[:, :, :], float32[:, :, :], float32[:, :, ::1])")
def _multiply(left: Array, right: Array, products: Array) -> None:
    networks, lines, inner = left.shape
    table = workspace(inner * _PITCH, products)
    for network in range(networks):
        for pick in range(inner):
            if right.strides[2] == right.itemsize:
                _store(table, pick * _PITCH, _load(right[network, pick], 0))
            else:
                for column in range(_COLUMNS):
                    table[uintp(pick * _PITCH + column)] = right[network, pick, column]
        for start in range(0, lines, _LINES):
            line = min(start, lines - _LINES)  # the last lines overlap those before
            a = b = c = zeros_like(_load(table, 0))
            for pick in range(inner):
                picked = _load(table, pick * _PITCH)
                a = add_product(a, picked, left[network, uintp(line), pick])
                b = add_product(b, picked, left[network, uintp(line + 1), pick])
                c = add_product(c, picked, left[network, uintp(line + 2), pick])
            to = (network * lines + line) * _COLUMNS
            _store(products, to, a)
            _store(products, to + _COLUMNS, b)
            _store(products, to + 2 * _COLUMNS, c)
