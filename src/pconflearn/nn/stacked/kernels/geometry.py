"""The sizes of a "conv" layer, which its compiled loops are specialised to."""

from typing import Any, NamedTuple

import numba
from torch import Tensor

from pconflearn.nn.stacked.kernels.vectors import Array, access


class Geometry(NamedTuple):
    """Each group of the input's channels is convolved into `outputs` channels of its own."""

    side: int
    kernel: int
    groups: int
    channels: int
    outputs: int

    @classmethod
    def of(cls, weight: Tensor, inputs: Tensor) -> "Geometry":
        networks, outputs, channels, kernel, _ = weight.shape
        _, depth, height, side = inputs.shape
        # The loops check no bounds.
        assert height == side and (side - kernel) % 2, "square images that pool with no remainder"
        groups = depth // channels
        return cls(side, kernel, groups, channels, networks * outputs // groups)

    @property
    def convolved_side(self) -> int:
        return self.side - self.kernel + 1

    def image_copier(self) -> Any:
        """Copies one group's channels of one row, from `channels_last` into a workspace."""
        pixels, groups, channels = self.side**2, self.groups, self.channels
        load, store = access(channels)

        @numba.njit(inline="always")
        def copy_image(images: Array, row: int, group: int, image: Array) -> None:
            for pixel in range(pixels):
                at = ((row * pixels + pixel) * groups + group) * channels
                store(image, pixel * channels, load(images, at))

        return copy_image


def channels_last(images: Tensor) -> Array:
    """Flat, in the order [row, y, x, channel]. It is a view if the tensor lies so already."""
    return images.permute(0, 2, 3, 1).contiguous().view(-1).numpy()
