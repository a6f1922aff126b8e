"""The gradients of a convolutional network on a CPU, from the outputs that mattered.

A pool passes on one output in four, and a ReLU half or fewer. A library would multiply by all the
zeros that this leaves in the gradient. These compiled loops skip them.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
import torch
import torch.nn.functional as F
from numba import uintp
from torch import Tensor

from pconflearn.nn.stacked.kernels.geometry import Geometry, channels_last
from pconflearn.nn.stacked.kernels.vectors import (
    LANES,
    Array,
    access,
    add_product,
    at_once,
    few,
    if_greater,
    padded,
    prefetcher,
    workspace,
)


def weight_gradients(
    weight: Tensor, inputs: Tensor, places: Tensor, gradient: Tensor
) -> tuple[Tensor, Tensor]:
    """Of a "conv" layer's weight and bias, with the places that `spectral.forward` gave."""
    geometry = Geometry.of(weight, inputs)
    run = padded(geometry.kernel * geometry.channels)
    of_bias = weight.new_zeros(weight.shape[:2])
    lines = weight.new_zeros(of_bias.numel(), geometry.kernel, run)
    arrays = map(channels_last, (inputs, places, gradient))
    _sum_patches(geometry)(len(inputs), *arrays, lines.numpy(), of_bias.view(-1).numpy())
    kernels = lines[..., : geometry.kernel * geometry.channels].unflatten(2, (geometry.kernel, -1))
    return torch.reshape(kernels.permute(0, 3, 1, 2), weight.shape), of_bias


def input_gradient(weight: Tensor, inputs: Tensor, places: Tensor, gradient: Tensor) -> Tensor:
    found = torch.empty_like(inputs, memory_format=torch.channels_last)
    arrays = map(channels_last, (places, gradient, found))
    _spread_kernels(Geometry.of(weight, inputs))(len(inputs), _lines(weight).numpy(), *arrays)
    return found


def _lines(weight: Tensor) -> Tensor:
    """[output, y, x and channel]: each line meets an unbroken run of a channels-last image."""
    lines = weight.flatten(0, 1).permute(0, 2, 3, 1).flatten(2)
    return F.pad(lines, (0, padded(lines.shape[2]) - lines.shape[2])).contiguous()


@cache
def _sum_patches(geometry: Geometry) -> Any:
    side, kernel, groups, channels, outputs = geometry
    run, windows = padded(kernel * channels), geometry.convolved_side**2 // 4
    copy_image, width = geometry.image_copier(), padded(outputs)
    lines = at_once(kernel, few(kernel, run // LANES))
    load_patch, _ = access(run, lines, side * channels)
    load_kernel, store_kernel = access(lines * run)
    load_outputs, store_outputs = access(outputs)
    ask_for_image = prefetcher(side * side * groups * channels, outputs)
    ask_for_windows = prefetcher(windows * groups * outputs, outputs)

    @numba.njit
    def sum_patches(
        rows: int, images: Array, places: Array, gradient: Array, sums: Array, of_bias: Array
    ) -> None:
        image = workspace(side * side * channels + run, images)
        passed = workspace(windows * width, images)
        live, slopes = np.empty(windows, np.int32), np.empty(windows, images.dtype)
        for group in range(groups):
            for row in range(rows):
                copy_image(images, row, group, image)
                first = (row * windows * groups + group) * outputs
                bias = load_outputs(of_bias, group * outputs)
                for window in range(windows):
                    at = first + window * groups * outputs
                    slope = if_greater(load_outputs(places, at), -1, load_outputs(gradient, at), 0)
                    store_outputs(passed, window * width, slope)
                    bias = add_product(bias, slope, 1)
                store_outputs(of_bias, group * outputs, bias)
                for output in range(outputs):
                    ask_for_image(images, row + 1, output)
                    ask_for_windows(places, row + 1, output)
                    ask_for_windows(gradient, row + 1, output)
                    # Listed without a branch, which would be mispredicted half of the time.
                    count = 0
                    for window in range(windows):
                        one = passed[uintp(window * width + output)]
                        live[uintp(count)], slopes[uintp(count)] = window * groups * outputs, one
                        count += one != 0
                    for y in range(0, kernel if count else 0, lines):
                        to = ((group * outputs + output) * kernel + y) * run
                        total = load_kernel(sums, to)
                        for n in range(count):
                            place = np.int32(places[uintp(first + output + live[n])])
                            patch = load_patch(image, (place + y * side) * channels)
                            total = add_product(total, patch, slopes[n])
                        store_kernel(sums, to, total)

    return sum_patches


@cache
def _spread_kernels(geometry: Geometry) -> Any:
    side, kernel, groups, channels, outputs = geometry
    run, pooled = padded(kernel * channels), geometry.convolved_side // 2
    load_line, store_line = access(run)
    load_pixel, store_pixel = access(channels)
    ask_for_image = prefetcher(side * side * groups * channels, pooled * outputs)
    ask_for_windows = prefetcher(pooled * pooled * groups * outputs, pooled * outputs)

    @numba.njit
    def spread(rows: int, lines: Array, places: Array, gradient: Array, images: Array) -> None:
        # Patches overlap, and adding to them where they lie stalls the processor. So those of one x
        # are summed in a strip of their own, a column of windows at a time.
        strips, zeros = workspace(2 * side * run, images), workspace(run, images)
        image = workspace(side * side * channels + run, images)
        sources, targets = np.empty((2, outputs * pooled), np.int32)
        slopes = np.empty(outputs * pooled, images.dtype)
        for group in range(groups):
            for row in range(rows):
                image[:] = 0
                for column in range(pooled):
                    count = 0
                    for output in range(group * outputs, (group + 1) * outputs):
                        part = column * outputs + output % outputs
                        ask_for_image(images, row, part)
                        ask_for_windows(places, row + 1, part)
                        ask_for_windows(gradient, row + 1, part)
                        for y in range(row * pooled, (row + 1) * pooled):
                            at = uintp((y * pooled + column) * groups * outputs + output)
                            n = uintp(count)
                            sources[n], targets[n], slopes[n] = output, places[at], gradient[at]
                            count += (places[at] >= 0) & (gradient[at] != 0)
                    for entry in range(count):
                        top, x = divmod(targets[entry], side)
                        source, slope = sources[entry] * kernel, slopes[entry]
                        for y in range(kernel):
                            to = (x % 2 * side + top + y) * run
                            line = load_line(lines, (source + y) * run)
                            store_line(strips, to, add_product(load_line(strips, to), line, slope))
                    for x in range(2):
                        for y in range(side):
                            to = (y * side + 2 * column + x) * channels
                            line = load_line(strips, (x * side + y) * run)
                            store_line(image, to, add_product(load_line(image, to), line, 1))
                            store_line(strips, (x * side + y) * run, load_line(zeros, 0))
                for pixel in range(side * side):
                    to = ((row * side * side + pixel) * groups + group) * channels
                    store_pixel(images, to, load_pixel(image, pixel * channels))

    return spread
