"""A "conv" layer's forward pass on a CPU: convolution, max-pool and ReLU in one compiled loop.

Down the image, the convolution is a product of Fourier components, a band of lines at a time.
Across it, it is the direct sum. That equals `conv2d` up to rounding, with 50 to 70% of its work.
"""

from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
import torch
import torch.nn.functional as F
from numba import uintp
from torch import Tensor

from pconflearn.nn.stacked.geometry import Geometry, channels_last
from pconflearn.nn.stacked.vectors import Array, access, add_product, if_greater, padded, workspace


class _Transforms(NamedTuple):
    """Along one axis, the convolution is `result.T @ ((image @ x) * (kernel @ w))`."""

    image: Tensor
    kernel: Tensor
    result: Tensor


@cache
def _transforms(size: int, kernel: int, dtype: torch.dtype) -> _Transforms:
    # A complex product is three real ones, at phases a third of a turn apart.
    components = []
    for cycles in range(size // 2 + 1):
        frequency = 2 * np.pi * cycles / size
        if 2 * cycles in (0, size):
            components.append((frequency, 0.0, 1 / size))
        else:
            components += [(frequency, 2 * np.pi * turn / 3, 8 / (3 * size)) for turn in range(3)]
    frequencies, phases, scales = np.array(components).T[..., None]
    matrices = (
        np.cos(phases - frequencies * np.arange(size)),
        np.cos(phases + frequencies * np.arange(kernel)),
        scales * np.cos(frequencies * np.arange(size - kernel + 1) - 2 * phases),
    )
    return _Transforms(*(torch.tensor(matrix, dtype=dtype) for matrix in matrices))


def _cheapest_transforms(geometry: Geometry, dtype: torch.dtype) -> _Transforms:
    """A taller band has fewer products a line, but each result sums more components."""
    lines, kernel = geometry.convolved_side, geometry.kernel

    def cost(transforms: _Transforms) -> float:
        components, band = transforms.result.shape
        return components * (kernel * geometry.channels / band + 1)

    bands = [band for band in range(2, lines + 1, 2) if lines % band == 0]
    return min((_transforms(band + kernel - 1, kernel, dtype) for band in bands), key=cost)


def forward(weight: Tensor, bias: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The outputs, and the place of each: the y * side + x of the patch that won its pool."""
    geometry = Geometry.of(weight, inputs)
    _, _, groups, _, outputs = geometry
    transforms = _cheapest_transforms(geometry, inputs.dtype)
    padding = (0, padded(outputs) - outputs)
    kernels = F.pad(weight.view(groups, outputs, *weight.shape[2:]).permute(0, 3, 4, 2, 1), padding)
    pooled = geometry.convolved_side // 2
    both = inputs.new_empty(2, len(inputs), pooled, pooled, groups * outputs)
    _compiled(geometry, *transforms.result.shape)(
        channels_last(inputs),
        (transforms.kernel @ kernels.flatten(2)).numpy(),
        F.pad(bias.view(groups, outputs), padding).numpy(),
        transforms.image.numpy(),
        transforms.result.numpy(),
        *both.numpy(),
    )
    results, places = both.permute(0, 1, 4, 2, 3)
    return results, places


@cache
def _compiled(geometry: Geometry, components: int, band: int) -> Any:
    side, kernel, groups, channels, outputs = geometry
    across, pitch, run = geometry.convolved_side, side * channels, kernel * channels
    width, length = padded(outputs), padded(pitch)
    copy_image = geometry.image_copier()
    load_line, store_line = access(length)
    load, store = access(width)
    _, store_outputs = access(outputs)

    @numba.njit
    def convolve(
        images: Array,
        kernels: Array,
        biases: Array,
        to_spectrum: Array,
        to_result: Array,
        results: Array,
        places: Array,
    ) -> None:
        image = workspace(side * pitch + length, images)
        line, zeros = workspace(length, images), workspace(length + width, images)
        products = workspace(across * components * width, images)
        for group in range(groups):
            for row in range(len(results)):
                copy_image(images, row, group, image)
                for top in range(0, across, band):
                    for component in range(components):
                        total = load_line(zeros, 0)
                        for y in range(band + kernel - 1):
                            share = to_spectrum[component, y]
                            total = add_product(total, load_line(image, (top + y) * pitch), share)
                        store_line(line, 0, total)
                        first = (group * components + component) * run
                        for x in range(0, across, 2):
                            left = right = load(zeros, 0)
                            for tap in range(run):
                                weights = load(kernels, (first + tap) * width)
                                at = x * channels + tap
                                left = add_product(left, weights, line[uintp(at)])
                                right = add_product(right, weights, line[uintp(at + channels)])
                            store(products, (x * components + component) * width, left)
                            store(products, ((x + 1) * components + component) * width, right)
                    for x in range(0, across, 2):
                        for y in range(0, band, 2):
                            a = b = c = d = load(biases, group * width)
                            for component in range(components):
                                left = load(products, (x * components + component) * width)
                                right = load(products, ((x + 1) * components + component) * width)
                                a = add_product(a, left, to_result[component, y])
                                b = add_product(b, right, to_result[component, y])
                                c = add_product(c, left, to_result[component, y + 1])
                                d = add_product(d, right, to_result[component, y + 1])
                            best, place = _pool(a, b, c, d, (top + y) * side + x, side)
                            window = (row * across + top + y) * across // 4 + x // 2
                            store_outputs(results, (window * groups + group) * outputs, best)
                            store_outputs(places, (window * groups + group) * outputs, place)

    return convolve


@numba.njit(inline="always")
def _pool(a: Any, b: Any, c: Any, d: Any, corner: int, side: int) -> tuple[Any, Any]:
    """The ReLU of the greatest of a window, and its place. A diverged network's NaN stays NaN."""
    upper, in_upper = if_greater(b, a, b, a), if_greater(b, a, corner + 1, corner)
    lower, in_lower = if_greater(d, c, d, c), if_greater(d, c, corner + side + 1, corner + side)
    best = if_greater(lower, upper, lower, upper)
    return if_greater(0, best, 0, best), if_greater(lower, upper, in_lower, in_upper)
