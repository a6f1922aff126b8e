"""A "conv" layer on a GPU. A library takes the networks' few channels one network at a time."""

from math import ceil
from pathlib import Path

import torch
from torch import Tensor

from pconflearn.nn.stacked.gpu.launch import launch

SOURCE = Path(__file__).with_suffix(".cu")

_THREADS, _WARP = 128, 32
# Rows in each partial sum of a weight's gradient.
_SLICE_ROWS = 10
# How the work is dealt to threads, by the layer's outputs. Each tile fits the registers.
_TILES = {
    18: {
        "FORWARD_OUTPUTS": 18,
        "FORWARD_WINDOWS": 1,
        "FORWARD_BLOCKS": 3,
        "WARP_OUTPUTS": 1,
        "WEIGHT_BLOCKS": 3,
        "THREAD_CHANNELS": 1,
        "INPUT_BLOCKS": 1,
    },
    48: {
        "FORWARD_OUTPUTS": 16,
        "FORWARD_WINDOWS": 1,
        "FORWARD_BLOCKS": 4,
        "WARP_OUTPUTS": 2,
        "WEIGHT_BLOCKS": 1,
        "THREAD_CHANNELS": 2,
        "INPUT_BLOCKS": 4,
    },
}


def constants_of(weight: Tensor, side: int) -> dict[str, int]:
    _, outputs, channels, kernel, _ = weight.shape
    windows = ((side - kernel + 1) // 2) ** 2
    sizes = {"SIDE": side, "KERNEL": kernel, "CHANNELS": channels, "OUTPUTS": outputs}
    return sizes | _TILES[outputs] | {"THREADS": _THREADS, "BLOCK_ROWS": _THREADS // windows}


def forward(weight: Tensor, bias: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The outputs, and the place in its window that each came from."""
    (rows, depth, _, side), (networks, outputs, channels, kernel, _) = inputs.shape, weight.shape
    constants, pooled = constants_of(weight, side), (side - kernel + 1) // 2
    results = inputs.new_empty(rows, networks * outputs, pooled, pooled)
    places = torch.empty_like(results, dtype=torch.uint8)
    across = ceil(rows * pooled**2 / (_THREADS * constants["FORWARD_WINDOWS"]))
    blocks = across, outputs // constants["FORWARD_OUTPUTS"], networks
    arguments = inputs, weight, bias, results, places, rows, networks * channels // depth
    launch(SOURCE, "forward", constants, blocks, _THREADS, *arguments)
    return results, places


def weight_gradients(
    weight: Tensor, inputs: Tensor, places: Tensor, gradient: Tensor
) -> tuple[Tensor, Tensor]:
    """Of the weight and of the bias, from that of the outputs."""
    (rows, depth, _, side), (networks, outputs, channels, _, _) = inputs.shape, weight.shape
    constants, slices = constants_of(weight, side), ceil(rows / _SLICE_ROWS)
    sums = inputs.new_empty(slices, networks, outputs, weight[0, 0].numel() + 1)
    threads = _WARP * outputs // constants["WARP_OUTPUTS"]
    arguments = inputs, places, gradient, sums, rows, networks * channels // depth
    launch(SOURCE, "weight_gradient", constants, (slices, 1, networks), threads, *arguments)
    total = sums.sum(0)
    return total[..., :-1].reshape(weight.shape), total[..., -1]


def input_gradient(weight: Tensor, inputs: Tensor, places: Tensor, gradient: Tensor) -> Tensor:
    (rows, _, _, side), (networks, _, channels, _, _) = inputs.shape, weight.shape
    constants, found = constants_of(weight, side), torch.empty_like(inputs)
    across = ceil(rows / constants["BLOCK_ROWS"])
    blocks = across, channels // constants["THREAD_CHANNELS"], networks
    arguments = weight, places, gradient, found, rows
    launch(SOURCE, "input_gradient", constants, blocks, _THREADS, *arguments)
    return found
